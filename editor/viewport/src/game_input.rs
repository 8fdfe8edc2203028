//! Hands the window's keys and pointer to the game, while the viewport shows its camera.

use egui::{
    Context, CursorGrab, Event, EventFilter, Id, MouseWheelUnit, PointerButton, Pos2, Rect,
    Response, TouchPhase, Ui, ViewportCommand,
};
use glam::Vec2;
use tenon_core::{Command, PlayStatus};
use tenon_devices::MouseMotion;
use tenon_schema::{InputEvent, Key};

const POINTS_PER_LINE: f32 = 40.0;

/// Whether the game has the keyboard, so that the editor's plain shortcuts should wait.
pub fn game_has_keys(ctx: &Context) -> bool {
    let game_view = ctx.data(|data| data.get_temp::<Id>(Id::unique("game view")));
    game_view.is_some_and(|id| ctx.memory(|memory| memory.has_focus(id)))
}

#[derive(Default)]
pub(crate) struct GameInput {
    /// The size that this play was last told; `None` while the game is not shown.
    screen: Option<Vec2>,
    frame: u64,
    had_keys: bool,
    is_locked: bool,
    /// The user has taken the cursor back with Escape, until the next click.
    is_freed: bool,
    mouse: MouseMotion,
}

impl GameInput {
    /// Passes on this frame's input. The game gets the keyboard as it appears, and on a click.
    pub fn forward(
        &mut self,
        ui: &Ui,
        response: &Response,
        play: &PlayStatus,
        commands: &mut Vec<Command>,
    ) {
        let (ctx, rect) = (ui.ctx(), response.rect);
        // Stop and Play can both happen between two of the window's frames.
        if play.frame < std::mem::replace(&mut self.frame, play.frame) {
            self.screen = None;
        }
        let is_clicked = response.hovered() && ui.input(|input| input.pointer.any_pressed());
        if is_clicked || self.screen.is_none() && !ctx.text_edit_focused() {
            response.request_focus();
            self.is_freed = false;
        }
        ctx.data_mut(|data| data.insert_temp(Id::unique("game view"), response.id));
        let all_keys = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: true,
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, all_keys));

        let mut events = Vec::new();
        let size = Vec2::from(<[f32; 2]>::from(rect.size() * ui.pixels_per_point())).round();
        if self.screen.replace(size) != Some(size) {
            events.push(InputEvent::Screen(size));
        }
        let has_keys = response.has_focus();
        let has_pointer =
            response.hovered() || response.is_pointer_button_down_on() || self.is_locked;
        ui.input(|input| {
            self.is_freed |= self.is_locked && input.key_pressed(egui::Key::Escape);
            for event in &input.events {
                if let Event::MouseMoved(by) = *event
                    && self.mouse.is_echo(Vec2::new(by.x, by.y), self.is_locked)
                {
                    continue;
                }
                let is_touched = input.any_touches();
                translate(event, rect, has_keys, has_pointer, is_touched, &mut events);
            }
        });
        if std::mem::replace(&mut self.had_keys, has_keys) && !has_keys {
            events.push(InputEvent::ReleaseAll);
        }
        self.lock(ctx, play.cursor_locked && has_keys && !self.is_freed);
        commands.extend((!events.is_empty()).then_some(Command::Input(events)));
    }

    /// Lets go of everything, once the game is no longer shown.
    pub fn withdraw(&mut self, response: &Response, commands: &mut Vec<Command>) {
        if self.screen.is_some() {
            commands.push(Command::Input(vec![InputEvent::ReleaseAll]));
            response.surrender_focus();
            let ctx = &response.ctx;
            ctx.data_mut(|data| data.remove::<Id>(Id::unique("game view")));
            self.lock(ctx, false);
            *self = Self::default();
        }
    }

    fn lock(&mut self, ctx: &Context, locked: bool) {
        if std::mem::replace(&mut self.is_locked, locked) != locked {
            // macOS can only lock the cursor, and X11 can only confine it.
            let grab = match locked {
                true if cfg!(target_os = "macos") => CursorGrab::Locked,
                true => CursorGrab::Confined,
                false => CursorGrab::None,
            };
            ctx.send_viewport_cmd(ViewportCommand::CursorGrab(grab));
        }
        if locked {
            ctx.set_cursor_icon(egui::CursorIcon::None);
        }
    }
}

fn translate(
    event: &Event,
    rect: Rect,
    has_keys: bool,
    has_pointer: bool,
    is_touched: bool,
    out: &mut Vec<InputEvent>,
) {
    let on_screen = |at: Pos2| Vec2::from(<[f32; 2]>::from((at - rect.min) / rect.size()));
    out.extend(typed(event).into_iter().filter(|_| has_keys));
    match *event {
        Event::Key {
            key,
            physical_key,
            pressed,
            repeat: false,
            ..
        } if has_keys => {
            let key = game_key(physical_key.unwrap_or(key));
            out.extend(key.map(|key| InputEvent::Key(key, pressed.into())));
        }
        Event::Touch { id, phase, pos, .. } => match phase {
            TouchPhase::End | TouchPhase::Cancel => out.push(InputEvent::Touch(id.0 as u32, None)),
            _ if has_pointer => out.push(InputEvent::Touch(id.0 as u32, Some(on_screen(pos)))),
            _ => {}
        },
        // egui also reports a finger as the pointer, and the engine does that itself.
        Event::PointerMoved(_) | Event::PointerButton { .. } if is_touched => {}
        Event::PointerMoved(at) => {
            out.push(InputEvent::Pointer(has_pointer.then(|| on_screen(at))))
        }
        Event::PointerGone => out.push(InputEvent::Pointer(None)),
        Event::PointerButton {
            pos,
            button,
            pressed,
            ..
        } if has_pointer || !pressed => {
            let key = match button {
                PointerButton::Primary => Key::MouseLeft,
                PointerButton::Secondary => Key::MouseRight,
                PointerButton::Middle => Key::MouseMiddle,
                _ => return,
            };
            out.extend(has_pointer.then(|| InputEvent::Pointer(Some(on_screen(pos)))));
            out.push(InputEvent::Key(key, pressed.into()));
        }
        Event::MouseMoved(by) if has_pointer => out.push(InputEvent::Look(Vec2::new(by.x, by.y))),
        Event::MouseWheel { unit, delta, .. } if has_pointer => {
            let lines = match unit {
                MouseWheelUnit::Point => delta / POINTS_PER_LINE,
                _ => delta,
            };
            out.push(InputEvent::Scroll(Vec2::new(lines.x, lines.y)));
        }
        _ => {}
    }
}

/// What an event types, or has an input method compose.
fn typed(event: &Event) -> Vec<InputEvent> {
    let text = match event {
        Event::Ime(egui::ImeEvent::Preedit { text, .. }) => {
            return InputEvent::composing(text).collect();
        }
        Event::Ime(egui::ImeEvent::Commit(text)) => {
            return InputEvent::composing("")
                .chain(text.chars().map(InputEvent::Text))
                .collect();
        }
        Event::Text(text) => text,
        Event::Key {
            key: egui::Key::Backspace,
            pressed: true,
            ..
        } => "\u{8}",
        Event::Key {
            key: egui::Key::Delete,
            pressed: true,
            ..
        } => "\u{7f}",
        _ => "",
    };
    text.chars().map(InputEvent::Text).collect()
}

/// Has the system's input method type into the game's text field, if one has the focus.
pub(crate) fn show_input_method(
    response: &Response,
    stage: &tenon_stage::Stage,
    view: &tenon_stage::View,
) {
    let area = stage.typing_area(view, <[f32; 2]>::from(response.rect.size()).into());
    if let Some((corner, size)) = area.filter(|_| response.has_focus()) {
        let rect = Rect::from_min_size(
            response.rect.min + corner.to_array().into(),
            size.to_array().into(),
        );
        let ime = egui::output::IMEOutput {
            purpose: Default::default(),
            rect,
            cursor_rect: rect,
            should_interrupt_composition: false,
        };
        response.ctx.output_mut(|output| output.ime = Some(ime));
    }
}

fn game_key(key: egui::Key) -> Option<Key> {
    let is_it = |ours: &Key| egui::Key::from_name(ours.name()) == Some(key);
    let named = Key::ALL.iter().copied().find(is_it);
    named.or_else(|| Key::from_code(key.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_can_press_every_key_of_the_keyboard() {
        let reached = Vec::from_iter(egui::Key::ALL.iter().filter_map(|&key| game_key(key)));
        let keyboard = Key::ALL.iter().filter(|&&key| key < Key::MouseLeft);
        let missed: Vec<_> = keyboard.filter(|key| !reached.contains(key)).collect();
        assert_eq!(missed, [&Key::A; 0]);
    }
}
