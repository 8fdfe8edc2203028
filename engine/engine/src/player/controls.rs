//! From input events to the state that each kind of update sees.

use tenon_schema::glam::Vec2;
use tenon_schema::{Control, Entity, Input, InputEvent, Key, Touch};

use super::keys::Keys;
use crate::features::widget::{Interface, PointedWidget, UiEvent};
use crate::{Actions, UiPointer};

pub(super) const MAX_FINGERS: usize = 16;
/// The most presses that one turn of the wheel makes.
const MAX_WHEEL_LINES: f32 = 32.0;

/// One of the two kinds of update. Each is told of every change once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UpdateKind {
    Fixed,
    Frame,
}

/// What one kind of update has yet to see.
#[derive(Clone, Default)]
struct UnseenInput {
    look: Vec2,
    scroll: Vec2,
    began: Vec<u32>,
    ended: Vec<Touch>,
}

#[derive(Clone)]
pub(crate) struct Controls {
    pub(crate) keys: Keys,
    /// How far the wheel has turned since it last pressed a key.
    wheel: Vec2,
    pointer: Option<Vec2>,
    fingers: Vec<(u32, Vec2)>,
    /// The finger that acts as the mouse.
    lead_finger: Option<u32>,
    screen: Vec2,
    unseen: [UnseenInput; 2],
    /// The widget under the pointer.
    pointed: Option<PointedWidget>,
    /// The widget that the left button went down on.
    grabbed: Option<PointedWidget>,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            keys: Keys::default(),
            wheel: Vec2::ZERO,
            pointer: None,
            fingers: Vec::new(),
            lead_finger: None,
            screen: Vec2::new(1280.0, 720.0),
            unseen: Default::default(),
            pointed: None,
            grabbed: None,
        }
    }
}

/// What one frame's events are read against.
struct InputContext<'a> {
    actions: &'a Actions,
    ui: &'a mut dyn Interface,
    clicks: Vec<Entity>,
}

impl Controls {
    /// Takes in a frame's events, and returns the buttons that they clicked.
    pub(crate) fn take(
        &mut self,
        events: &[InputEvent],
        actions: &Actions,
        ui: &mut dyn Interface,
    ) -> Vec<Entity> {
        let mut frame = InputContext {
            actions,
            ui,
            clicks: Vec::new(),
        };
        events
            .iter()
            .for_each(|&event| self.apply(event, &mut frame));
        self.point(&mut frame);
        frame.clicks
    }

    fn apply(&mut self, event: InputEvent, frame: &mut InputContext<'_>) {
        if frame
            .ui
            .takes(UiEvent::Input(event, self.pointer), self.screen)
        {
            return;
        }
        match event {
            InputEvent::SafeArea(_) | InputEvent::Text(_) | InputEvent::Compose(_) => {}
            InputEvent::Key(key, value) => self.press(key, value.clamp(0.0, 1.0), frame),
            InputEvent::Pad(number, key, value) => {
                (self.keys).set(number, key, value.clamp(0.0, 1.0), frame.actions)
            }
            InputEvent::Pointer(point) => self.move_pointer(point, frame),
            InputEvent::Look(by) => self.unseen.iter_mut().for_each(|unseen| unseen.look += by),
            InputEvent::Scroll(by) => self.scroll(by, frame.actions),
            InputEvent::Touch(id, point) => self.touch(id, point, frame),
            InputEvent::Screen(size) => self.screen = size.max(Vec2::ONE),
            InputEvent::ReleaseAll => {
                self.grabbed = None;
                for (id, _) in self.fingers.clone() {
                    self.touch(id, None, frame);
                }
                self.keys.release_all(frame.actions);
            }
        }
    }

    fn point(&mut self, frame: &mut InputContext<'_>) {
        self.pointed = (self.pointer).and_then(|point| frame.ui.widget_at(point, self.screen));
    }

    fn move_pointer(&mut self, point: Option<Vec2>, frame: &mut InputContext<'_>) {
        self.pointer = point;
        if let Some((grabbed, point)) = self.grabbed.as_mut().zip(point) {
            grabbed.clickable &= !frame.ui.takes(UiEvent::Drag(point), self.screen);
        }
    }

    /// The game's UI has the first say over mouse buttons.
    fn press(&mut self, key: Key, value: f32, frame: &mut InputContext<'_>) {
        if matches!(key, Key::MouseLeft | Key::MouseRight | Key::MouseMiddle) {
            self.point(frame);
            let is_down = value >= Control::HELD;
            if key == Key::MouseLeft {
                let before = std::mem::replace(&mut self.grabbed, self.pointed.filter(|_| is_down));
                let clicked =
                    before.filter(|it| !is_down && it.clickable && before == self.pointed);
                frame
                    .clicks
                    .extend(clicked.and_then(|it| frame.ui.click(it.entity)));
                if let Some(point) = self.pointer.filter(|_| is_down) {
                    frame
                        .ui
                        .takes(UiEvent::Press(self.pointed, point), self.screen);
                }
            }
            if is_down && self.pointed.is_some() {
                return;
            }
        }
        self.keys.set(0, key, value, frame.actions);
    }

    /// A touchpad turns the wheel by parts of a line, which add up until it turns back.
    fn scroll(&mut self, by: Vec2, actions: &Actions) {
        self.unseen.iter_mut().for_each(|it| it.scroll += by);
        let axes = [
            [Key::WheelRight, Key::WheelLeft],
            [Key::WheelDown, Key::WheelUp],
        ];
        for (axis, [negative, positive]) in axes.into_iter().enumerate() {
            let earlier = if self.wheel[axis] * by[axis] < 0.0 {
                0.0
            } else {
                self.wheel[axis]
            };
            let turned = (earlier + by[axis]).clamp(-MAX_WHEEL_LINES, MAX_WHEEL_LINES);
            self.wheel[axis] = turned.fract();
            let key = if turned < 0.0 { negative } else { positive };
            for _ in 0..turned.abs() as u32 {
                self.keys.set(0, key, 1.0, actions);
                self.keys.set(0, key, 0.0, actions);
            }
        }
    }

    fn touch(&mut self, id: u32, point: Option<Vec2>, frame: &mut InputContext<'_>) {
        let index = self.fingers.iter().position(|finger| finger.0 == id);
        match (index, point) {
            (Some(index), Some(point)) => self.fingers[index].1 = point,
            (None, Some(point)) if self.fingers.len() < MAX_FINGERS => {
                if self.fingers.is_empty() {
                    (self.lead_finger, self.pointer) = (Some(id), Some(point));
                    self.press(Key::MouseLeft, 1.0, frame);
                }
                self.fingers.push((id, point));
                self.unseen.iter_mut().for_each(|it| it.began.push(id));
            }
            (Some(index), None) => {
                let (_, position) = self.fingers.remove(index);
                for unseen in &mut self.unseen {
                    let began = unseen.began.contains(&id);
                    unseen.began.retain(|&other| other != id);
                    unseen.ended.push(Touch {
                        id,
                        position,
                        began,
                        ended: true,
                    });
                }
                if self.lead_finger.take_if(|lead| *lead == id).is_some() {
                    self.press(Key::MouseLeft, 0.0, frame);
                }
            }
            (None, _) => {}
        }
        if self.lead_finger == Some(id) {
            self.move_pointer(point, frame);
        }
    }

    /// Notes that one kind of update has seen all that has changed.
    pub(crate) fn seen_by(&mut self, update_kind: UpdateKind) {
        self.unseen[update_kind as usize] = UnseenInput::default();
        self.keys.seen_by(update_kind);
    }

    /// What `update_kind` sees. With none, nothing has changed.
    pub(crate) fn input(&self, update_kind: Option<UpdateKind>, actions: &Actions) -> Input {
        let nothing = UnseenInput::default();
        let unseen = update_kind.map_or(&nothing, |update_kind| &self.unseen[update_kind as usize]);
        let down = self.fingers.iter().map(|&(id, position)| Touch {
            id,
            position,
            began: unseen.began.contains(&id),
            ended: false,
        });
        Input {
            controls: self.keys.of_all(update_kind, actions),
            pointer: self.pointer,
            pointer_on_ui: self.pointed.or(self.grabbed).is_some(),
            look: unseen.look,
            scroll: unseen.scroll,
            touches: unseen.ended.iter().copied().chain(down).collect(),
            screen: self.screen,
        }
    }

    pub(crate) fn ui_pointer(&self) -> UiPointer {
        let button = |widget: Option<PointedWidget>| Some(widget.filter(|it| it.clickable)?.entity);
        UiPointer {
            hovered: button(self.pointed),
            pressed: button(self.grabbed.filter(|_| self.grabbed == self.pointed)),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    fn actions() -> Actions {
        serde_json::from_str(r#"{"jump": ["Space", "PadSouth"]}"#).unwrap()
    }

    pub(crate) struct ButtonOnTheLeft;

    impl Interface for ButtonOnTheLeft {
        fn widget_at(&mut self, point: Vec2, _screen: Vec2) -> Option<PointedWidget> {
            (point.x < 0.5).then_some(PointedWidget {
                entity: Entity(7),
                clickable: true,
            })
        }

        fn takes(&mut self, _event: UiEvent, _screen: Vec2) -> bool {
            false
        }

        fn click(&mut self, control: Entity) -> Option<Entity> {
            Some(control)
        }
    }

    fn take(controls: &mut Controls, events: &[InputEvent]) -> Vec<Entity> {
        controls.take(events, &actions(), &mut ButtonOnTheLeft)
    }

    fn read(controls: &mut Controls, update_kind: UpdateKind) -> Input {
        let input = controls.input(Some(update_kind), &actions());
        controls.seen_by(update_kind);
        input
    }

    #[test]
    fn each_clock_sees_every_press_once_at_any_frame_rate() {
        let (mut random, mut controls) = (fastrand::Rng::with_seed(1), Controls::default());
        let (mut made, mut seen, mut is_down) = (0, [0, 0], false);
        for frame in 0..=2000 {
            for _ in 0..random.u8(0..4) {
                is_down = !is_down;
                made += u32::from(is_down);
                let event = InputEvent::Key(Key::Space, is_down.into());
                take(&mut controls, &[event]);
            }
            for _ in 0..random.u8(0..3).max((frame == 2000).into()) {
                seen[0] += read(&mut controls, UpdateKind::Fixed).presses("jump");
            }
            seen[1] += read(&mut controls, UpdateKind::Frame).presses(Key::Space);
        }
        assert_eq!(seen, [made, made]);
    }

    #[test]
    fn an_action_is_held_while_any_of_its_keys_is() {
        let mut controls = Controls::default();
        let space = |value| InputEvent::Key(Key::Space, value);
        let pad = InputEvent::Key(Key::PadSouth, 1.0);
        take(&mut controls, &[space(1.0), space(1.0), pad, space(0.0)]);
        let input = read(&mut controls, UpdateKind::Frame);
        assert_eq!(input.presses("jump"), 1);
        assert!(!input.released("jump") && input.held("jump"));
        take(&mut controls, &[InputEvent::ReleaseAll]);
        let input = read(&mut controls, UpdateKind::Frame);
        assert!(input.released("jump") && !input.held(Key::PadSouth));
    }

    #[test]
    fn a_button_takes_a_click_or_a_tap_that_starts_and_ends_on_it() {
        let (on, off) = (Some(Vec2::splat(0.2)), Some(Vec2::splat(0.8)));
        let mouse = |value| InputEvent::Key(Key::MouseLeft, value);
        let (at, finger) = (InputEvent::Pointer, |point| InputEvent::Touch(3, point));
        for (events, clicks, game_presses) in [
            (&[at(on), mouse(1.0), mouse(0.0)][..], 1, 0),
            (&[finger(on), finger(None)], 1, 0),
            (&[at(on), mouse(1.0), at(off), mouse(0.0)], 0, 0),
            (&[at(off), mouse(1.0), at(on), mouse(0.0)], 0, 1),
            (&[finger(on), InputEvent::ReleaseAll], 0, 0),
            (&[finger(off), finger(None)], 0, 1),
        ] {
            let mut controls = Controls::default();
            assert_eq!(take(&mut controls, events).len(), clicks, "{events:?}");
            let input = read(&mut controls, UpdateKind::Frame);
            assert_eq!(input.presses(Key::MouseLeft), game_presses, "{events:?}");
            assert!(!input.held(Key::MouseLeft), "{events:?}");
        }
    }
}
