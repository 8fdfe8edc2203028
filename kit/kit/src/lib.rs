//! Everything that the author of a Tenon plugin imports, and the runtime that runs their types.
//!
//! ```
//! use tenon_kit::prelude::*;
//!
//! #[derive(ComponentPlugin)]
//! struct Spinner {
//!     /// Degrees per second.
//!     #[attribute(default = 90.0, range = -360.0..=360.0)]
//!     speed: f32,
//! }
//!
//! impl ScenePlugin for Spinner {
//!     fn on_update(&mut self, cx: &mut Context, dt: f32) {
//!         cx.transform_mut().rotation *= Quat::from_rotation_y(self.speed.to_radians() * dt);
//!     }
//! }
//! ```

mod context;
mod guards;
mod hooks;
mod old_values;
mod plugin;
mod registry;
mod runtime;
#[cfg(all(target_arch = "wasm32", tenon_editor))]
mod wasm;

#[cfg(feature = "exact-math")]
use tenon_math as _;

pub use context::{Context, RandomRange, Target};
pub use guards::{Mut, Ref};
pub use hooks::{MenuPlugin, ScenePlugin};
pub use old_values::OldValues;
pub use plugin::{ActionInfo, Component, Event, MenuInfo, Plugin, Resource, TypeInfo, type_of};
pub use runtime::Runtime;
pub use tenon_macros::{
    Attribute, ComponentPlugin, EditorMenuPlugin, EntityPlugin, Event, Resource, actions,
};
pub use tenon_schema as schema;
pub use {glam, tracing};

/// What a plugin's source file starts with: `use tenon_kit::prelude::*;`.
pub mod prelude {
    pub use glam::{
        self, Affine3A, EulerRot, FloatExt, IVec2, IVec3, Mat3, Mat4, Quat, UVec2, UVec3, Vec2,
        Vec3, Vec4, vec2, vec3, vec4,
    };
    pub use tenon_schema::{
        Attribute, Camera, Color, Entity, EntityRef, FileRef, Geometry, Icon, Light, LightKind,
        Markers, Material, MenuRoot, Mesh, ModelRef, PrefabRef, Primitive, SceneRef, TextureRef,
        ToolInput, ToolPhase, Transform,
    };
    pub use tracing;

    pub use crate::{
        Attribute, ComponentPlugin, Context, EditorMenuPlugin, EntityPlugin, Event, MenuPlugin,
        OldValues, Resource, ScenePlugin, actions,
    };
}

/// What the macros' output uses.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::plugin::{Actions, NoActions};
    pub use crate::registry::{Alias, Fallback, Probe, Registration};
}

/// Compiles the manual's code.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($module:ident = $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../../../", $path))]
            mod $module {}
        )*};
    }

    pages! {
        readme = "README.md",
        attributes = "docs/attributes.md",
        kinds = "docs/kinds.md",
        lifecycle = "docs/lifecycle.md",
        menus = "docs/menus.md",
        migration = "docs/migration.md",
        packages = "docs/packages.md",
        prefabs = "docs/prefabs.md",
        reload_and_faults = "docs/reload-and-faults.md",
        trust = "docs/trust.md",
    }
}
