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
optional_export!(
    with_forms,
    "package tenon:host; world optional { export tenon:plugin/forms@0.1.0; }"
);
optional_export!(
    with_data,
    "package tenon:host; world optional { export tenon:plugin/data-assets@0.1.0; }"
);

pub(crate) use self::exports::tenon::plugin::lifecycle;
pub(crate) use self::inspectable::exports::tenon::plugin::inspection;
pub(crate) use self::tenon::plugin::{
    actions, attributes, console, game, kinds, menus, physics, scene, tweens, types,
};
pub(crate) use self::tweenable::exports::tenon::plugin::tweened;
pub(crate) use self::with_data::exports::tenon::plugin::data_assets;
pub(crate) use self::with_forms::exports::tenon::plugin::forms;

/// The exports that a component may lack.
#[derive(Default)]
pub(crate) struct OptionalExports {
    pub(crate) inspection: Option<inspection::Guest>,
    pub(crate) tweened: Option<tweened::Guest>,
    pub(crate) forms: Option<forms::Guest>,
    pub(crate) data_assets: Option<data_assets::Guest>,
}

impl OptionalExports {
    pub(crate) fn of<T>(
        store: &mut wasmtime::Store<T>,
        instance: &wasmtime::component::Instance,
    ) -> Self {
        macro_rules! find {
            ($module:ident, $export:ident) => {
                ($module::Optional::new(&mut *store, instance).ok()).map(|it| it.$export().clone())
            };
        }
        Self {
            inspection: find!(inspectable, tenon_plugin_inspection),
            tweened: find!(tweenable, tenon_plugin_tweened),
            forms: find!(with_forms, tenon_plugin_forms),
            data_assets: find!(with_data, tenon_plugin_data_assets),
        }
    }
}

tenon_schema::wire_conversions!();
