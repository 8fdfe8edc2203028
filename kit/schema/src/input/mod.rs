//! The player's input: the events that a platform sends, and the state that hooks read.
//!
//! Points on the screen run from (0, 0) at the top left to (1, 1) at the bottom right.

mod key;

use glam::Vec2;

pub use self::key::Key;

/// One thing that the player or the platform did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    /// How far a key is down now: 0 or 1, or between for a stick or a trigger.
    /// A gamepad's key counts as that of gamepad 0.
    Key(Key, f32),
    /// The same for the gamepad with this number, which is below [`Input::MAX_GAMEPADS`].
    Pad(u8, Key, f32),
    /// Where the pointer is, or `None` once it has left.
    Pointer(Option<Vec2>),
    /// The mouse moved by so many pixels, also while the cursor is locked.
    Look(Vec2),
    /// The wheel turned by so many lines; Y is positive away from the player.
    Scroll(Vec2),
    /// Where the finger with this id is, or `None` once it has lifted. A lone finger also acts as
    /// the pointer and [`Key::MouseLeft`].
    Touch(u32, Option<Vec2>),
    /// The picture's size in pixels.
    Screen(Vec2),
    /// The parts of the picture's width and height that a notch or the like covers: on the left and
    /// at the top, then on the right and at the bottom.
    SafeArea([Vec2; 2]),
    /// A character for the text field that has the focus. U+0008 and U+007F delete before and after the caret.
    Text(char),
    /// A character that an input method is still composing, or `None` to forget those so far.
    Compose(Option<char>),
    /// The game lost its keys and fingers, as when its window loses the focus. This clicks nothing.
    ReleaseAll,
}

impl InputEvent {
    /// The events that show what an input method is composing now.
    pub fn composing(text: &str) -> impl Iterator<Item = Self> {
        [None]
            .into_iter()
            .chain(text.chars().map(Some))
            .map(Self::Compose)
    }

    /// The shorter of the two events that set a gamepad's key.
    pub fn on_gamepad(number: u8, key: Key, value: f32) -> Self {
        match number {
            0 => Self::Key(key, value),
            _ => Self::Pad(number, key, value),
        }
    }
}

/// The player's input during one update or fixed update.
///
/// Each press is seen by exactly one update and one fixed update. The functions take a [`Key`], or
/// the name of an action from the project's settings.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// # let input = Input::default();
/// let sideways = input.axis(Key::A, Key::D);
/// let jumps = input.pressed(Key::Space) || input.pressed(Key::PadSouth);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Every action, and the keys that are down or have changed.
    pub controls: Vec<Control>,
    /// Where the pointer is, if it is on the screen.
    pub pointer: Option<Vec2>,
    /// Whether a panel or a button has the pointer. Mouse buttons pressed there reach only it.
    pub pointer_on_ui: bool,
    /// The pixels that the mouse moved, also while the cursor is locked.
    pub look: Vec2,
    /// The lines that the wheel turned; Y is positive away from the player.
    pub scroll: Vec2,
    /// The fingers on the screen, and those that have just lifted, oldest first.
    pub touches: Vec<Touch>,
    /// The picture's size in pixels.
    pub screen: Vec2,
}

/// The state of a key or an action.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Control {
    /// The key's or the action's name.
    pub name: String,
    /// How far it is down, from 0 to 1. It counts as held from [`Control::HELD`].
    pub value: f32,
    /// How often it went down.
    pub presses: u32,
    /// How often it came up.
    pub releases: u32,
}

impl Control {
    /// The value from which a stick or a trigger counts as held.
    pub const HELD: f32 = 0.5;
}

/// A finger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The same for as long as the finger is down.
    pub id: u32,
    /// Where it is.
    pub position: Vec2,
    /// Whether it just came down.
    pub began: bool,
    /// Whether it just lifted.
    pub ended: bool,
}

impl Input {
    /// How many gamepads are told apart.
    pub const MAX_GAMEPADS: u8 = 8;

    /// The message for a name that the settings lack.
    #[doc(hidden)]
    pub fn no_such_action(name: &str) -> String {
        format!(
            "there is no action `{name}`; declare it under [workspace.metadata.tenon.game.actions] in Cargo.toml"
        )
    }

    /// # Panics
    /// For a name that is neither a key's nor an action's, which would otherwise never fire.
    #[track_caller]
    fn read<T: Default>(&self, name: &str, part: impl FnOnce(&Control) -> T) -> T {
        let control = self.controls.iter().find(|control| control.name == name);
        assert!(
            control.is_some() || Key::named(name).is_some(),
            "{}",
            Self::no_such_action(name)
        );
        control.map(part).unwrap_or_default()
    }

    /// Whether it is down.
    #[track_caller]
    pub fn held(&self, control: impl AsRef<str>) -> bool {
        self.value(control) >= Control::HELD
    }

    /// Whether it just went down, even if it is up again.
    #[track_caller]
    pub fn pressed(&self, control: impl AsRef<str>) -> bool {
        self.presses(control) > 0
    }

    /// How often it just went down: more than once only if the player was quicker than a step.
    #[track_caller]
    pub fn presses(&self, control: impl AsRef<str>) -> u32 {
        self.read(control.as_ref(), |control| control.presses)
    }

    /// Whether it just came up.
    #[track_caller]
    pub fn released(&self, control: impl AsRef<str>) -> bool {
        self.read(control.as_ref(), |control| control.releases > 0)
    }

    /// How far it is down, from 0 to 1.
    #[track_caller]
    pub fn value(&self, control: impl AsRef<str>) -> f32 {
        self.read(control.as_ref(), |control| control.value)
    }

    /// From -1 to 1: `input.axis("left", "right")`.
    #[track_caller]
    pub fn axis(&self, negative: impl AsRef<str>, positive: impl AsRef<str>) -> f32 {
        self.value(positive) - self.value(negative)
    }

    /// Two axes, at most 1 long, so that a diagonal is no quicker: `input.vector("left", "right", "down", "up")`.
    #[track_caller]
    pub fn vector(
        &self,
        negative_x: impl AsRef<str>,
        positive_x: impl AsRef<str>,
        negative_y: impl AsRef<str>,
        positive_y: impl AsRef<str>,
    ) -> Vec2 {
        Vec2::new(
            self.axis(negative_x, positive_x),
            self.axis(negative_y, positive_y),
        )
        .clamp_length_max(1.0)
    }

    /// A key that just went down, for a menu that asks which to bind.
    pub fn pressed_key(&self) -> Option<Key> {
        let mut pressed = self.controls.iter().filter(|control| control.presses > 0);
        pressed.find_map(|control| Key::named(&control.name))
    }
}
