//! Answers the imports that the schema's tables list, which are all of `game`, `physics` and `tweens`, from
//! the host of the call now running.

use tenon_schema::glam::Vec3;
use tenon_schema::*;

use crate::bindings::{Wire, game, physics, tweens};
use crate::imports::from_guest;
use crate::state::StoreData;

/// Implements the calls of one table.
macro_rules! answer_imports {
    ($_interface:ident: $(
        $(#[$_doc:meta])*
        fn $name:ident(
            $(&$space:ident $(,)?)?
            $($argument:ident: $(&$borrowed:ident)? $($owned:ident $(<$item:ident>)?)?),*
        ) $(-> $result:ty)?;
    )*) => {$(
        #[allow(unused_parens, reason = "with no result, they are the unit type")]
        fn $name(
            &mut self,
            $($argument: $(<$borrowed as ToOwned>::Owned)? $(<$owned $(<$item>)? as Wire>::Wit)?),*
        ) -> wasmtime::Result<<($($result)?) as Wire>::Wit> {
            let GuestScene { host, $(space: $space,)? .. } = self.scene()?;
            Ok(host.$name($($space,)? $(
                $(&$argument as &$borrowed)?
                $(from_guest::<$owned $(<$item>)?>($argument)?)?
            ),*).into_wit())
        }
    )*};
}
pub(crate) use answer_imports;

impl game::Host for StoreData {
    with_game_calls!(answer_imports);
}

impl physics::Host for StoreData {
    with_physics_calls!(answer_imports);
}

impl tweens::Host for StoreData {
    with_tween_calls!(answer_imports);
}
