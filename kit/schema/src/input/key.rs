//! Everything that a player can press or tilt.

use crate::{Attribute, Shape, Shapes, Variant};

macro_rules! keys {
    ($($key:ident)*) => {
        /// A key by its place on a US keyboard, a mouse button, or a part of any gamepad.
        ///
        /// Each direction of a stick is a key of its own, with a value from 0 to 1. A direction of the wheel
        /// is pressed and released once for each line that it turns.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[expect(missing_docs, reason = "each is named after its key")]
        pub enum Key {
            $($key,)*
        }

        impl Key {
            /// Every key.
            pub const ALL: &[Self] = &[$(Self::$key),*];

            /// Its name in settings and recordings, which is the variant's.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$key => stringify!($key),)*
                }
            }
        }
    };
}

keys! {
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    ArrowUp ArrowDown ArrowLeft ArrowRight
    Space Enter Escape Tab Backspace Delete Insert Home End PageUp PageDown
    Shift Control Alt
    Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Backquote Comma Period Slash
    MouseLeft MouseRight MouseMiddle
    PadSouth PadEast PadWest PadNorth PadStart PadSelect
    PadUp PadDown PadLeft PadRight
    PadLeftBumper PadRightBumper PadLeftTrigger PadRightTrigger
    LeftStickPress LeftStickUp LeftStickDown LeftStickLeft LeftStickRight
    RightStickPress RightStickUp RightStickDown RightStickLeft RightStickRight
    WheelUp WheelDown WheelLeft WheelRight
}

impl Key {
    /// The key with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|key| key.name() == name)
    }

    /// Whether it is part of a gamepad.
    pub fn is_on_gamepad(self) -> bool {
        (Self::PadSouth..=Self::RightStickRight).contains(&self)
    }

    /// The key with a W3C `KeyboardEvent.code`, such as `KeyA` or `ShiftLeft`.
    pub fn from_code(code: &str) -> Option<Self> {
        let modifier = [Self::Shift, Self::Control, Self::Alt]
            .into_iter()
            .find(|key| matches!(code.strip_prefix(key.name()), Some("Left" | "Right")));
        modifier.or_else(|| {
            Self::named(code.strip_prefix("Key").unwrap_or(code))
                .filter(|&key| key < Self::MouseLeft)
        })
    }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

/// [`Key::Space`], for a field that nobody has set.
impl Default for Key {
    fn default() -> Self {
        Self::Space
    }
}

impl Attribute for Key {
    fn shape(shapes: &mut Shapes) -> Shape {
        let variants = |_: &mut Shapes| {
            Vec::from_iter(
                Self::ALL
                    .iter()
                    .map(|key| Variant::new(key.name(), "", &[], None)),
            )
        };
        shapes.define_enum::<Self>("Key", variants)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        (*self as u32).pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::ALL[u32::unpack(input) as usize]
    }
}
