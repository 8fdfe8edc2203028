//! A client's input as the game's.

use tenon_core::Command;
use tenon_schema::glam::Vec2;
use tenon_schema::{InputEvent, Key};

use super::changed_buttons;
use crate::message::Incoming;

/// In the order of their bits in a message.
const BUTTONS: [Key; 3] = [Key::MouseLeft, Key::MouseRight, Key::MouseMiddle];

#[derive(Default)]
pub(super) struct GameInputSender {
    /// The size that this play was last told.
    screen: Option<Vec2>,
    frame: u64,
    buttons: u8,
    /// Whether this client has pressed anything. One that only watches releases nobody's keys.
    has_pressed: bool,
}

impl GameInputSender {
    /// Tells each play the picture's size. `screen` is `None` while the game is not shown.
    pub fn show(&mut self, screen: Option<Vec2>, frame: u64, commands: &mut Vec<Command>) {
        // Stop and Play can both happen between two calls.
        let restarted = frame < std::mem::replace(&mut self.frame, frame);
        if std::mem::replace(&mut self.screen, screen) != screen || restarted {
            commands.extend(screen.map(|size| Command::Input(vec![InputEvent::Screen(size)])));
        }
    }

    pub fn handle(&mut self, message: &Incoming, commands: &mut Vec<Command>) {
        let events = match *message {
            Incoming::Pointer { at, buttons, .. } => {
                let keys = changed_buttons(BUTTONS, &mut self.buttons, buttons);
                let keys = keys.map(|(key, down)| InputEvent::Key(key, down.into()));
                let pointer = InputEvent::Pointer(at.map(Vec2::from));
                [pointer].into_iter().chain(keys).collect()
            }
            Incoming::Touch { id, at, .. } => vec![InputEvent::Touch(id, at.map(Vec2::from))],
            Incoming::Wheel { by } => vec![InputEvent::Scroll(by.into())],
            Incoming::Look { by } => vec![InputEvent::Look(by.into())],
            Incoming::Key { ref code, down } => {
                Vec::from_iter(Key::from_code(code).map(|key| InputEvent::Key(key, down.into())))
            }
            _ => return,
        };
        let presses = |event: &_| matches!(event, InputEvent::Key(..) | InputEvent::Touch(..));
        self.has_pressed |= events.iter().any(presses);
        match commands.last_mut() {
            Some(Command::Input(earlier)) => earlier.extend(events),
            _ => commands.push(Command::Input(events)),
        }
    }

    pub fn release(&mut self, commands: &mut Vec<Command>) {
        self.buttons = 0;
        if std::mem::take(&mut self.has_pressed) {
            commands.push(Command::Input(vec![InputEvent::ReleaseAll]));
        }
    }
}
