//! Spreads a burst of input over several frames.
//!
//! egui takes all of a frame's input at once. When a frame is slow, a whole drag would then read as
//! a click, and text typed after a shortcut would miss the dialog that the shortcut opens.

use egui::{Event, Key};

#[derive(Default)]
pub struct InputPacer {
    held: Vec<Event>,
    /// Frames to let pass, in which what was just opened appears and takes the focus.
    pause: u8,
}

impl InputPacer {
    /// Leaves in `events` those for this frame. Gives whether more are waiting.
    pub fn pace(&mut self, events: &mut Vec<Event>) -> bool {
        self.held.append(events);
        if self.pause > 0 {
            self.pause -= 1;
            return true;
        }
        let (mut pressed, mut moved, mut released, mut command) = (false, false, false, None);
        let end = self.held.iter().position(|event| {
            match *event {
                // A key that repeats must not queue up, and go on after it is let go.
                Event::Key {
                    key, pressed: true, ..
                } if command == Some(key) => {}
                Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_)
                    if command.is_some() || released =>
                {
                    return true;
                }
                Event::Key {
                    key,
                    pressed: true,
                    modifiers,
                    ..
                } if modifiers.command || is_command(key) => command = Some(key),
                Event::PointerMoved(_) if pressed || released => return true,
                Event::PointerMoved(_) => moved = true,
                Event::PointerButton { .. } if moved || command.is_some() => return true,
                Event::PointerButton { pressed: true, .. } => pressed = true,
                Event::PointerButton { .. } => released = true,
                _ => {}
            }
            false
        });
        events.extend(self.held.drain(..end.unwrap_or(self.held.len())));
        self.pause = u8::from(command.is_some() && !self.held.is_empty());
        !self.held.is_empty()
    }
}

fn is_command(key: Key) -> bool {
    matches!(key, Key::Enter | Key::Escape | Key::Tab | Key::F2)
}

#[cfg(test)]
mod tests {
    use egui::{Modifiers, PointerButton, pos2};

    use super::*;

    /// How many of `events` each frame gets. None may be lost or change places.
    fn frames(events: &[Event]) -> Vec<usize> {
        let (mut pacing, mut frames) = (InputPacer::default(), vec![events.to_vec()]);
        while pacing.pace(frames.last_mut().unwrap()) {
            frames.push(Vec::new());
        }
        assert_eq!(frames.concat(), events);
        frames.iter().map(Vec::len).collect()
    }

    fn button(pressed: bool) -> Event {
        Event::PointerButton {
            pos: pos2(0.0, 0.0),
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }
    }

    fn key(modifiers: Modifiers, key: Key) -> Event {
        Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers,
        }
    }

    #[test]
    fn a_drag_stays_a_drag_and_a_double_click_stays_together() {
        let to = |x| Event::PointerMoved(pos2(x, 0.0));
        let drag = [to(0.0), button(true), to(5.0), to(9.0), button(false)];
        assert_eq!(frames(&drag), [1, 1, 2, 1]);
        assert_eq!(frames(&[true, false, true, false].map(button)), [4]);
    }

    #[test]
    fn text_waits_for_what_a_shortcut_opens_and_repeats_do_not_wait() {
        let text = || Event::Text("a".into());
        let shortcut = key(Modifiers::COMMAND, Key::K);
        let events = [shortcut, key(Modifiers::NONE, Key::A), text(), text()];
        assert_eq!(frames(&events), [1, 0, 3]);
        assert_eq!(frames(&vec![key(Modifiers::COMMAND, Key::Z); 5]), [5]);
    }
}
