//! The WIT's types, and their conversions to and from the schema's.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    imports: { default: trappable },
});

pub(crate) use self::exports::tenon::plugin::lifecycle;
pub(crate) use self::tenon::plugin::{
    actions, attributes, console, game, kinds, menus, physics, scene, types,
};

tenon_schema::wire_conversions!();
