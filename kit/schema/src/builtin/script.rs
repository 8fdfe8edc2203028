//! Calling actions without code.

use tenon_macros::Attribute;

use crate::EntityRef;

/// Calls plugins' actions by name while the game plays.
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// What to call, and when.
    pub calls: Vec<ScriptCall>,
}

/// One line of a [`Script`].
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct ScriptCall {
    /// When the action is called.
    pub when: Trigger,
    /// The entity to call it on; the script's own if none is chosen.
    pub target: EntityRef,
    /// The action, as `Type.action`.
    pub action: String,
}

/// When a [`ScriptCall`] happens.
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub enum Trigger {
    /// Once, in the script's first frame.
    #[default]
    Start,
    /// After a delay.
    Timer {
        /// The delay.
        #[attribute(range = 0.0.., unit = "s")]
        seconds: f32,
        /// Whether it goes on at that interval.
        repeat: bool,
    },
    /// For each event of the named type.
    Event(String),
}
