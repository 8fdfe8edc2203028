//! The built-in features: what the engine itself does with built-in components in play.
//!
//! The modules here are those that [`with_builtins`] names with a feature. A component that is only
//! read from outside the simulation, such as `Light`, needs none.

use tenon_schema::{InputEvent, Slot, with_builtins};

use crate::Session;
use crate::session::Faulted;

/// A piece of state that two runs must share: its name, and its exact value.
pub(crate) type Fact = (&'static str, String);

/// A feature's state, and its part in a frame. The steps are declared in the order that they run.
///
/// The state lives in the [`World`](crate::World), so `Clone` is its checkpoint: a clone must go on
/// exactly as the original does.
pub(crate) trait Feature: Clone + Default {
    /// Catches up with changes to the world: at both ends of a frame, and before every call into a
    /// guest, in edit mode too. How often it runs must not change any result.
    fn sync_with_world(_session: &mut Session) {}

    /// Runs first, with the frame's input.
    fn begin_frame(_session: &mut Session, _input: &[InputEvent]) {}

    /// Runs before each of the plugins' fixed updates.
    fn before_fixed_update(_session: &mut Session) {}

    /// Runs after each. Returns how much work it did, in bodies simulated or the like.
    fn after_fixed_update(_session: &mut Session) -> Faulted<usize> {
        Ok(0)
    }

    /// Runs before the plugins' update, which is of `dt` seconds, and `step_fraction` of the way to the
    /// next fixed one.
    fn before_update(_session: &mut Session, _dt: f32, _step_fraction: f32) -> Faulted<()> {
        Ok(())
    }

    /// Runs after it, with the catalog position of each event that it delivered.
    fn after_update(_session: &mut Session, _dt: f32, _events: &[usize]) -> Faulted<()> {
        Ok(())
    }

    /// Drops what it keeps for a slot whose entity is gone.
    fn free_slot(&mut self, _slot: Slot) {}

    /// Runs between two scenes, when every slot has been freed.
    fn end_scene(&mut self) {}

    /// Adds its state for one entity to what `tenon verify` compares.
    fn facts(&self, _slot: Slot, _facts: &mut Vec<Fact>) {}

    /// Adds its state that is no one entity's.
    fn shared_facts(&self, _facts: &mut Vec<Fact>) {}

    /// What one of its components counts as against the memory budget, if that is more than usual.
    fn component_bytes(_type_name: &str) -> Option<u64> {
        None
    }
}

macro_rules! features {
    ($($module:ident { $($_components:tt)* } $(=> $feature:ident)?;)*) => {
        features!($($($module: $module::$feature,)?)*);
    };
    ($($field:ident: $feature:ty,)*) => {
        $(pub(crate) mod $field;)*

        /// The state of every feature. As a [`Feature`], it passes each call on to all of them.
        #[derive(Clone, Default)]
        pub(crate) struct Features {
            $($field: $feature,)*
        }

        impl Feature for Features {
            fn sync_with_world(session: &mut Session) {
                $(<$feature>::sync_with_world(session);)*
            }

            fn begin_frame(session: &mut Session, input: &[InputEvent]) {
                $(<$feature>::begin_frame(session, input);)*
            }

            fn before_fixed_update(session: &mut Session) {
                $(<$feature>::before_fixed_update(session);)*
            }

            fn after_fixed_update(session: &mut Session) -> Faulted<usize> {
                Ok(0 $(+ <$feature>::after_fixed_update(session)?)*)
            }

            fn before_update(session: &mut Session, dt: f32, step_fraction: f32) -> Faulted<()> {
                $(<$feature>::before_update(session, dt, step_fraction)?;)*
                Ok(())
            }

            fn after_update(session: &mut Session, dt: f32, events: &[usize]) -> Faulted<()> {
                $(<$feature>::after_update(session, dt, events)?;)*
                Ok(())
            }

            fn free_slot(&mut self, slot: Slot) {
                $(self.$field.free_slot(slot);)*
            }

            fn end_scene(&mut self) {
                $(self.$field.end_scene();)*
            }

            fn facts(&self, slot: Slot, facts: &mut Vec<Fact>) {
                $(self.$field.facts(slot, facts);)*
            }

            fn shared_facts(&self, facts: &mut Vec<Fact>) {
                $(self.$field.shared_facts(facts);)*
            }

            fn component_bytes(type_name: &str) -> Option<u64> {
                None$(.or_else(|| <$feature>::component_bytes(type_name)))*
            }
        }
    };
}

with_builtins!(features);
