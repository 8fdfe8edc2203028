//! Gamepads, as keys. Each takes the lowest free number when it is first used.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use tenon_schema::glam::Vec2;
use tenon_schema::{Input, InputEvent, Key};

/// Added to the dead zone that a device states for itself, which is often none.
const DEAD_ZONE: f32 = 0.1;

/// Each stick's keys: right, left, up and down.
const STICKS: [[Key; 4]; 2] = {
    use Key::*;
    [
        [LeftStickRight, LeftStickLeft, LeftStickUp, LeftStickDown],
        [
            RightStickRight,
            RightStickLeft,
            RightStickUp,
            RightStickDown,
        ],
    ]
};

/// A `Gilrs` starts a thread that never ends, so each is kept for the next play.
static IDLE: Mutex<Vec<(Gilrs, PadStates)>> = Mutex::new(Vec::new());

fn idle() -> MutexGuard<'static, Vec<(Gilrs, PadStates)>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The system's gamepads, including those that are plugged in later.
pub struct Gamepads {
    gilrs: Option<Gilrs>,
    pads: PadStates,
}

impl Drop for Gamepads {
    fn drop(&mut self) {
        if let Some(gilrs) = self.gilrs.take() {
            idle().push((gilrs, std::mem::take(&mut self.pads)));
        }
    }
}

impl Default for Gamepads {
    fn default() -> Self {
        Self::new()
    }
}

impl Gamepads {
    /// Starts to listen. Where the system has no gamepads to offer, there are never any events.
    pub fn new() -> Self {
        let kept = idle().pop();
        if let Some((gilrs, pads)) = kept {
            let gilrs = Some(gilrs);
            let mut gamepads = Self { gilrs, pads };
            gamepads.poll().for_each(drop);
            gamepads.pads.announce_held();
            return gamepads;
        }
        let gilrs = GilrsBuilder::new().with_force_feedback(false).build();
        Self {
            gilrs: gilrs
                .inspect_err(|error| tracing::debug!("there are no gamepads: {error}"))
                .ok(),
            pads: PadStates::default(),
        }
    }

    /// What has changed since the last call. A gamepad that is unplugged lets go of its keys.
    pub fn poll(&mut self) -> impl Iterator<Item = InputEvent> + use<> {
        while let Some(event) = self.gilrs.as_mut().and_then(Gilrs::next_event) {
            self.pads.take(event.id.into(), event.event);
        }
        std::mem::take(&mut self.pads.events).into_iter()
    }
}

#[derive(Default)]
struct PadStates {
    pads: BTreeMap<usize, PadState>,
    events: Vec<InputEvent>,
}

#[derive(Default)]
struct PadState {
    sticks: [Vec2; 2],
    number: Option<u8>,
    values: BTreeMap<Key, f32>,
}

impl PadStates {
    fn take(&mut self, id: usize, event: EventType) {
        match event {
            EventType::ButtonChanged(button, value, _) => {
                if let Some(key) = key_of(button) {
                    self.set(id, key, past_dead_zone(value));
                }
            }
            EventType::AxisChanged(axis, value, _) => {
                let (stick, lane) = match axis {
                    Axis::LeftStickX => (0, 0),
                    Axis::LeftStickY => (0, 1),
                    Axis::RightStickX => (1, 0),
                    Axis::RightStickY => (1, 1),
                    _ => return,
                };
                let raw = &mut self.pads.entry(id).or_default().sticks[stick];
                raw[lane] = value;
                let tilt = raw.normalize_or_zero() * past_dead_zone(raw.length());
                let values = [tilt.x, -tilt.x, tilt.y, -tilt.y];
                for (key, value) in STICKS[stick].into_iter().zip(values) {
                    self.set(id, key, if value > 0.0 { value } else { 0.0 });
                }
            }
            EventType::Disconnected => {
                let held = self.pads.get(&id).map(|pad| pad.values.clone());
                for key in held.unwrap_or_default().into_keys() {
                    self.set(id, key, 0.0);
                }
                self.pads.remove(&id);
            }
            _ => {}
        }
    }

    /// Tells a new listener what is held now.
    fn announce_held(&mut self) {
        self.events.clear();
        for pad in self.pads.values() {
            let held = pad.values.iter().filter(|(_, value)| **value > 0.0);
            let event = |(&key, &value)| Some(InputEvent::on_gamepad(pad.number?, key, value));
            self.events.extend(held.filter_map(event));
        }
    }

    /// A gamepad for which no number is left is not heard.
    fn set(&mut self, id: usize, key: Key, value: f32) {
        let is_free = |&number: &u8| self.pads.values().all(|pad| pad.number != Some(number));
        let free = (0..Input::MAX_GAMEPADS).find(is_free);
        let pad = self.pads.entry(id).or_default();
        if pad.values.insert(key, value).unwrap_or(0.0) != value {
            pad.number = pad.number.or(free);
            (self.events).extend(pad.number.map(|it| InputEvent::on_gamepad(it, key, value)));
        }
    }
}

fn past_dead_zone(value: f32) -> f32 {
    ((value - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

fn key_of(button: Button) -> Option<Key> {
    Some(match button {
        Button::South => Key::PadSouth,
        Button::East => Key::PadEast,
        Button::West => Key::PadWest,
        Button::North => Key::PadNorth,
        Button::Start => Key::PadStart,
        Button::Select => Key::PadSelect,
        Button::DPadUp => Key::PadUp,
        Button::DPadDown => Key::PadDown,
        Button::DPadLeft => Key::PadLeft,
        Button::DPadRight => Key::PadRight,
        Button::LeftTrigger => Key::PadLeftBumper,
        Button::RightTrigger => Key::PadRightBumper,
        Button::LeftTrigger2 => Key::PadLeftTrigger,
        Button::RightTrigger2 => Key::PadRightTrigger,
        Button::LeftThumb => Key::LeftStickPress,
        Button::RightThumb => Key::RightStickPress,
        Button::C | Button::Z | Button::Mode | Button::Unknown => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn button(button: Button, value: f32) -> EventType {
        EventType::ButtonChanged(button, value, button.to_nec().unwrap())
    }

    fn axis(axis: Axis, value: f32) -> EventType {
        EventType::AxisChanged(axis, value, Button::South.to_nec().unwrap())
    }

    fn check(events: &[(usize, EventType)], expected: &[(Key, f32)]) {
        let mut pads = PadStates::default();
        events.iter().for_each(|&(id, event)| pads.take(id, event));
        let expected = expected.iter().map(|&(key, to)| InputEvent::Key(key, to));
        assert_eq!(pads.events, expected.collect::<Vec<_>>());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn many_plays_share_one_thread() {
        (0..20).for_each(|_| drop(Gamepads::new()));
        let threads = std::fs::read_dir("/proc/self/task").unwrap().flatten();
        let names = threads.filter_map(|it| std::fs::read_to_string(it.path().join("comm")).ok());
        assert!(names.filter(|name| name.trim() == "gilrs").count() <= 1);
    }

    #[test]
    fn the_next_play_hears_only_what_is_still_held() {
        let mut pads = PadStates::default();
        pads.take(0, button(Button::East, 1.0));
        pads.take(0, button(Button::South, 1.0));
        pads.take(0, button(Button::East, 0.0));
        pads.announce_held();
        assert_eq!(pads.events, [InputEvent::Key(Key::PadSouth, 1.0)]);
    }

    #[test]
    fn a_stick_rests_in_its_dead_zone_and_reaches_one() {
        check(
            &[0.05, -0.09, 1.0, -1.0, 0.02].map(|y| (0, axis(Axis::LeftStickY, y))),
            &[
                (Key::LeftStickUp, 1.0),
                (Key::LeftStickUp, 0.0),
                (Key::LeftStickDown, 1.0),
                (Key::LeftStickDown, 0.0),
            ],
        );
    }

    #[test]
    fn an_unplugged_gamepad_lets_go_and_leaves_its_number_to_the_next() {
        let mut pads = PadStates::default();
        for (id, event) in [
            (5, axis(Axis::LeftStickX, 0.01)),
            (7, button(Button::South, 1.0)),
            (5, button(Button::South, 1.0)),
            (7, EventType::Disconnected),
            (9, button(Button::South, 1.0)),
        ] {
            pads.take(id, event);
        }
        let south = |(number, value)| InputEvent::on_gamepad(number, Key::PadSouth, value);
        assert_eq!(
            pads.events,
            [(0, 1.0), (1, 1.0), (0, 0.0), (0, 1.0)].map(south)
        );
    }
}
