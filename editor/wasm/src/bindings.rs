//! The WIT's types, and their conversions to and from the schema's.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    imports: { default: trappable },
});

/// Declares an export that a plugin may leave out. Each is looked up apart from all others.
macro_rules! optional_export {
    ($module:ident, $world:literal) => {
        mod $module {
            wasmtime::component::bindgen!({
                path: "../../wit",
                inline: $world,
                world: "tenon:host/optional",
                with: {
                    "tenon:plugin/actions": super::tenon::plugin::actions,
                    "tenon:plugin/attributes": super::tenon::plugin::attributes,
                    "tenon:plugin/kinds": super::tenon::plugin::kinds,
                    "tenon:plugin/menus": super::tenon::plugin::menus,
                    "tenon:plugin/types": super::tenon::plugin::types,
                },
            });
        }
    };
}
optional_export!(
    inspectable,
    "package tenon:host; world optional { export tenon:plugin/inspection@0.1.0; }"
);
optional_export!(
    tweenable,
    "package tenon:host; world optional { export tenon:plugin/tweened@0.1.0; }"
);

pub(crate) use self::exports::tenon::plugin::lifecycle;
pub(crate) use self::inspectable::Optional as Inspectable;
pub(crate) use self::inspectable::exports::tenon::plugin::inspection;
pub(crate) use self::tenon::plugin::{
    actions, attributes, console, game, kinds, menus, physics, scene, tweens, types,
};
pub(crate) use self::tweenable::Optional as Tweenable;
pub(crate) use self::tweenable::exports::tenon::plugin::tweened;

tenon_schema::wire_conversions!();
