//! How a guest fails.

use std::fmt;

use crate::{Slot, SourceLine, Space, TypeIndex};

/// A failure that ends a guest.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// What sort of failure it is.
    pub cause: FaultCause,
    /// What happened, in a sentence.
    pub message: String,
    /// What was running.
    pub cursor: Cursor,
    /// The author's line that was running.
    pub source: Option<SourceLine>,
    /// The calls that led there, innermost first.
    pub backtrace: Vec<String>,
}

impl Fault {
    /// A fault with no known place.
    pub fn new(cause: FaultCause, message: impl fmt::Display) -> Self {
        Self {
            cause,
            message: message.to_string(),
            cursor: Cursor::IDLE,
            source: None,
            backtrace: Vec::new(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.source
            .as_ref()
            .map_or(Ok(()), |source| write!(f, " (at {source})"))
    }
}

impl std::error::Error for Fault {}

/// What sort of failure a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultCause {
    /// The code panicked, trapped, hung, or ran out of something.
    Crash,
    /// The guest broke the contract.
    Invalid,
    /// The user stopped it.
    Cancelled,
}

/// What a guest is running. A wasm guest keeps it in memory, for the host to read after a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Cursor {
    /// The type, or `u32::MAX` outside authors' code.
    pub type_index: TypeIndex,
    /// The entity's slot, or [`Space::NO_SLOT`].
    pub slot: Slot,
    /// A [`HookName`], as its number.
    pub hook: u32,
    /// The index of the action, when the hook is one.
    pub action: u32,
}

impl Cursor {
    /// No author's code is running.
    pub const IDLE: Self = Self {
        type_index: u32::MAX,
        slot: Space::NO_SLOT,
        hook: u32::MAX,
        action: 0,
    };

    /// The cursor for one hook of one instance.
    pub fn at(type_index: TypeIndex, slot: Slot, hook: HookName) -> Self {
        Self {
            type_index,
            slot,
            hook: hook as u32,
            action: 0,
        }
    }

    /// The hook that is running.
    pub fn hook(self) -> Option<HookName> {
        HookName::ALL.get(self.hook as usize).copied()
    }
}

macro_rules! hook_names {
    ($($variant:ident = $name:literal,)*) => {
        /// The places where an author's code runs, numbered as the WIT's `hook-name`, and then `lay-out`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum HookName {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl HookName {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that an author knows it by.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

hook_names! {
    Default = "default",
    Migrate = "migrate",
    Action = "action",
    Create = "on_create",
    Attach = "on_attach",
    Start = "on_start",
    FixedUpdate = "on_fixed_update",
    Update = "on_update",
    Reload = "on_reload",
    Stop = "on_stop",
    Detach = "on_detach",
    Drop = "drop",
    EditorChanging = "on_editor_changing",
    EditorChanged = "on_editor_changed",
    Geometry = "geometry",
    Markers = "markers",
    Load = "on_load",
    Unload = "on_unload",
    SceneReset = "on_scene_reset",
    PlayModeChanged = "on_play_mode_changed",
    EditorUpdate = "on_editor_update",
    MenuWillOpen = "on_menu_will_open",
    MenuDidChange = "on_menu_did_change",
    MenuEnabled = "enabled",
    Tool = "on_tool_input",
    Click = "on_click",
    Contact = "on_contact",
    ContactEnd = "on_contact_end",
    Inspect = "on_inspect",
}
