//! Tweens as data, and the calls that start and cancel them. `wit/tweens.wit` specifies them.

use tenon_macros::Attribute;

use crate::contract::declare_calls;
use crate::{Entity, HostError, Value};

/// The table of the `tweens` calls; see `contract/calls.rs`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_tween_calls {
    ($macro:ident) => {
        $macro! {
            tweens:

            /// Starts a tween, and returns its id. That is 0 if nothing runs.
            fn start_tween(&space, plan: TweenPlan) -> Result<u64, HostError>;

            /// Ends a tween where it is.
            fn cancel_tween(id: u64);

            /// Ends every tween that an entity owns.
            fn cancel_tweens(&space, owner: Entity);

            /// Whether a tween has neither ended nor been cancelled.
            fn is_tweening(&space, id: u64) -> bool;
        }
    };
}

/// The `tweens` interface.
pub trait TweenHost {
    with_tween_calls!(declare_calls);
}

/// How a change speeds up and slows down. `In` starts slowly, and `Out` ends slowly.
///
/// `Sine`, `Quad`, `Cubic` and `Expo` do so ever more sharply. `Back` and `Elastic` go past their ends.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the usual easing curves")]
pub enum Ease {
    #[default]
    Linear,
    InSine,
    OutSine,
    InOutSine,
    InQuad,
    OutQuad,
    InOutQuad,
    InCubic,
    OutCubic,
    InOutCubic,
    InExpo,
    OutExpo,
    InOutExpo,
    InBack,
    OutBack,
    InOutBack,
    InElastic,
    OutElastic,
    InOutElastic,
    InBounce,
    OutBounce,
    InOutBounce,
}

/// A whole tween.
#[derive(Clone, Debug, PartialEq)]
pub struct TweenPlan {
    /// It waits while this entity is disabled, and ends with it.
    pub owner: Entity,
    /// What happens, in order.
    pub steps: Vec<TweenStep>,
    /// How often the steps run; `None` is for ever.
    pub rounds: Option<u32>,
    /// Whether it ignores the time scale.
    pub real_time: bool,
}

/// One step of a [`TweenPlan`].
#[derive(Clone, Debug, PartialEq)]
pub enum TweenStep {
    /// Eases a value.
    Change(TweenChange),
    /// Lets seconds pass.
    Wait(f32),
    /// Sends an event.
    Send(TweenEvent),
    /// Runs `Type.action` on an entity.
    Action((Entity, String)),
    /// Destroys an entity.
    Destroy(Entity),
}

/// Eases a value from what it is when the change begins.
#[derive(Clone, Debug, PartialEq)]
pub struct TweenChange {
    /// Whose value it is.
    pub entity: Entity,
    /// A type's name, a dot and a path in its attributes.
    pub property: String,
    /// One number for each lane.
    pub to: Vec<f64>,
    /// Whether `to` is added to the first value. For a rotation it is then an axis times an angle.
    pub relative: bool,
    /// How long it takes.
    pub seconds: f32,
    /// How it speeds up and slows down.
    pub ease: Ease,
    /// Whether it begins with the change before it.
    pub together: bool,
}

/// An event that is yet to be sent.
#[derive(Clone, Debug, PartialEq)]
pub struct TweenEvent {
    /// Its type's stored name.
    pub type_name: String,
    /// A map of its fields.
    pub fields: Value,
}
