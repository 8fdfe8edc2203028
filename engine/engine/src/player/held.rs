//! The part of the input that lasts from frame to frame, as the events gave it.

use std::collections::BTreeMap;

use tenon_schema::glam::Vec2;
use tenon_schema::{InputEvent, Key};

use super::controls::MAX_FINGERS;

/// The keys and fingers that are down, the pointer and the screen's size.
#[derive(Clone, Default)]
pub(super) struct HeldInput {
    /// Each with its gamepad's number, or else 0.
    keys: BTreeMap<(u8, Key), f32>,
    /// Oldest first.
    fingers: Vec<(u32, Vec2)>,
    pointer: Option<Vec2>,
    screen: Option<Vec2>,
    safe_area: [Vec2; 2],
}

impl HeldInput {
    pub(super) fn take(&mut self, events: &[InputEvent]) {
        for &event in events {
            match event {
                InputEvent::Key(key, value) => self.set_key((0, key), value),
                InputEvent::Pad(number, key, value) => self.set_key((number, key), value),
                InputEvent::Pointer(point) => self.pointer = point,
                InputEvent::Screen(size) => self.screen = Some(size),
                InputEvent::Touch(id, None) => self.fingers.retain(|finger| finger.0 != id),
                InputEvent::Touch(id, Some(point)) => match self.finger(id) {
                    Some(index) => self.fingers[index].1 = point,
                    None if self.fingers.len() < MAX_FINGERS => self.fingers.push((id, point)),
                    None => {}
                },
                InputEvent::ReleaseAll => {
                    self.keys.clear();
                    self.fingers.clear();
                }
                InputEvent::SafeArea(insets) => self.safe_area = insets,
                InputEvent::Look(_)
                | InputEvent::Scroll(_)
                | InputEvent::Text(_)
                | InputEvent::Compose(_) => {}
            }
        }
    }

    fn set_key(&mut self, key: (u8, Key), value: f32) {
        match value > 0.0 {
            true => self.keys.insert(key, value),
            false => self.keys.remove(&key),
        };
    }

    fn finger(&self, id: u32) -> Option<usize> {
        self.fingers.iter().position(|finger| finger.0 == id)
    }

    /// The events that turn this into `later`.
    pub(super) fn events_to(&self, later: &Self) -> Vec<InputEvent> {
        let mut events = Vec::new();
        let screen = later.screen.filter(|_| later.screen != self.screen);
        events.extend(screen.map(InputEvent::Screen));
        events.extend(
            (later.safe_area != self.safe_area).then_some(InputEvent::SafeArea(later.safe_area)),
        );
        events
            .extend((later.pointer != self.pointer).then_some(InputEvent::Pointer(later.pointer)));
        let released = self.keys.keys().filter(|key| !later.keys.contains_key(key));
        events.extend(released.map(|&(number, key)| InputEvent::on_gamepad(number, key, 0.0)));
        let lifted = (self.fingers.iter()).filter(|(id, _)| later.finger(*id).is_none());
        events.extend(lifted.map(|&(id, _)| InputEvent::Touch(id, None)));
        let pressed = (later.keys.iter()).filter(|&(key, value)| self.keys.get(key) != Some(value));
        events.extend(
            pressed.map(|(&(number, key), &value)| InputEvent::on_gamepad(number, key, value)),
        );
        let moved = (later.fingers.iter()).filter(|finger| !self.fingers.contains(finger));
        events.extend(moved.map(|&(id, point)| InputEvent::Touch(id, Some(point))));
        events
    }
}
