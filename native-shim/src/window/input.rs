//! Turns a window's events into the game's.

use std::collections::HashMap;

use tenon_schema::glam::Vec2;
use tenon_schema::{InputEvent, Key};
use winit::dpi::PhysicalPosition;
use winit::event::Ime;
use winit::event::{MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// How far a touchpad scrolls for one line of a wheel.
const PIXELS_A_LINE: f32 = 40.0;

#[derive(Default)]
pub(super) struct InputTranslator {
    /// Two keys can stand for one, as the two Shifts do.
    held: HashMap<KeyCode, Key>,
    /// The system's id of each finger, at the index that the game knows it by.
    fingers: Vec<Option<u64>>,
}

impl InputTranslator {
    /// `size` is the window's, in pixels.
    pub(super) fn translate(&mut self, event: &WindowEvent, size: [u32; 2]) -> Option<InputEvent> {
        let size = Vec2::from(size.map(|side| side as f32));
        let pixels = |at: PhysicalPosition<f64>| Vec2::new(at.x as f32, at.y as f32);
        Some(match *event {
            // A synthetic press is of a key that went down for another window.
            WindowEvent::KeyboardInput {
                ref event,
                is_synthetic: false,
                ..
            } if !event.repeat => match event.physical_key {
                PhysicalKey::Code(code) => self.key(code, event.state.is_pressed())?,
                PhysicalKey::Unidentified(_) => return None,
            },
            WindowEvent::MouseInput { state, button, .. } => {
                let key = match button {
                    MouseButton::Left => Key::MouseLeft,
                    MouseButton::Right => Key::MouseRight,
                    MouseButton::Middle => Key::MouseMiddle,
                    _ => return None,
                };
                InputEvent::Key(key, state.is_pressed().into())
            }
            WindowEvent::CursorMoved { position, .. } => {
                InputEvent::Pointer(Some(pixels(position) / size))
            }
            WindowEvent::CursorLeft { .. } => InputEvent::Pointer(None),
            WindowEvent::MouseWheel { delta, .. } => InputEvent::Scroll(match delta {
                MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                MouseScrollDelta::PixelDelta(by) => pixels(by) / PIXELS_A_LINE,
            }),
            WindowEvent::Touch(touch) => {
                self.touch(touch.id, touch.phase, pixels(touch.location) / size)?
            }
            WindowEvent::Resized(_) => InputEvent::Screen(size),
            WindowEvent::Focused(false) => self.release_all(),
            _ => return None,
        })
    }

    pub(super) fn release_all(&mut self) -> InputEvent {
        *self = Self::default();
        InputEvent::ReleaseAll
    }

    fn key(&mut self, code: KeyCode, is_down: bool) -> Option<InputEvent> {
        let key = Key::from_code(&format!("{code:?}"))?;
        if is_down {
            self.held.insert(code, key);
        } else {
            self.held.remove(&code);
        }
        let is_held = self.held.values().any(|&held| held == key);
        Some(InputEvent::Key(key, is_held.into()))
    }

    fn touch(&mut self, id: u64, phase: TouchPhase, at: Vec2) -> Option<InputEvent> {
        if phase == TouchPhase::Started {
            match self.fingers.iter_mut().find(|finger| finger.is_none()) {
                Some(free) => *free = Some(id),
                None => self.fingers.push(Some(id)),
            }
        }
        let index = self.fingers.iter().position(|&finger| finger == Some(id))?;
        Some(match phase {
            TouchPhase::Started | TouchPhase::Moved => InputEvent::Touch(index as u32, Some(at)),
            TouchPhase::Ended => {
                self.fingers[index] = None;
                InputEvent::Touch(index as u32, None)
            }
            // The system took the finger for a gesture, so it must click nothing.
            TouchPhase::Cancelled => self.release_all(),
        })
    }
}

/// What an event types, or has an input method compose.
pub(super) fn typed(event: &WindowEvent) -> Vec<InputEvent> {
    let text = match event {
        WindowEvent::Ime(Ime::Preedit(text, _)) => return InputEvent::composing(text).collect(),
        WindowEvent::Ime(Ime::Disabled) => return vec![InputEvent::Compose(None)],
        WindowEvent::Ime(Ime::Commit(text)) => text,
        WindowEvent::KeyboardInput {
            event,
            is_synthetic: false,
            ..
        } if event.state.is_pressed() => match event.physical_key {
            PhysicalKey::Code(KeyCode::Backspace) => "\u{8}",
            PhysicalKey::Code(KeyCode::Delete) => "\u{7f}",
            _ => event.text.as_deref().unwrap_or_default(),
        },
        _ => "",
    };
    text.chars().map(InputEvent::Text).collect()
}

#[cfg(test)]
mod tests {
    use winit::event::{DeviceId, Touch};

    use super::*;

    #[test]
    fn shift_is_held_until_both_are_up() {
        let mut translator = InputTranslator::default();
        let (left, right) = (KeyCode::ShiftLeft, KeyCode::ShiftRight);
        let events = [(left, true), (right, true), (left, false), (right, false)];
        assert_eq!(
            events.map(|(code, is_down)| translator.key(code, is_down)),
            [1.0, 1.0, 1.0, 0.0].map(|value| Some(InputEvent::Key(Key::Shift, value)))
        );
    }

    #[test]
    fn fingers_get_small_ids_and_a_cancelled_one_clicks_nothing() {
        let mut translator = InputTranslator::default();
        let mut touch = |id, phase| {
            let event = WindowEvent::Touch(Touch {
                device_id: DeviceId::dummy(),
                phase,
                location: PhysicalPosition::new(50.0, 75.0),
                force: None,
                id,
            });
            translator.translate(&event, [200, 100])
        };
        let (first, second) = (1 << 32, 2 << 32);
        let down = |id| Some(InputEvent::Touch(id, Some(Vec2::new(0.25, 0.75))));
        assert_eq!(touch(first, TouchPhase::Started), down(0));
        assert_eq!(touch(second, TouchPhase::Started), down(1));
        let lifted = touch(first, TouchPhase::Ended);
        assert_eq!(lifted, Some(InputEvent::Touch(0, None)));
        assert_eq!(touch(second, TouchPhase::Moved), down(1));
        let cancelled = touch(second, TouchPhase::Cancelled);
        assert_eq!(cancelled, Some(InputEvent::ReleaseAll));
        assert_eq!(touch(second, TouchPhase::Moved), None);
    }
}
