//! Exports the runtime through the WIT. This only converts; the game links none of it.

#[rustfmt::skip]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks, missing_docs, unused)]
mod bindings;
mod exports;
mod forward;
mod host;
mod logging;

use bindings::exports::tenon::plugin::{data_assets, forms, inspection, lifecycle, tweened};
use bindings::tenon::plugin::{
    actions, attributes, console, game, kinds, menus, physics, scene, tweens, types,
};

tenon_schema::wire_conversions!();

fn from_host<T: Wire>(wit: T::Wit) -> T {
    T::from_wit(wit).expect("the host sends well-formed values")
}
