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
mod data;
mod field_probe;
mod guards;
mod hooks;
mod interfaces;
mod old_values;
mod panel;
mod plugin;
mod registry;
mod runtime;
mod scene_view;
mod serialized;
mod timer;
mod tween;
#[cfg(all(target_arch = "wasm32", tenon_editor))]
mod wasm;

#[cfg(feature = "exact-math")]
use tenon_math as _;

pub use context::{Context, RandomRange, Target};
pub use data::{DataAsset, DataRef};
pub use guards::{Mut, Ref};
pub use hooks::{MenuPlugin, ScenePlugin};
pub use interfaces::ComponentOrInterface;
pub use old_values::OldValues;
pub use panel::Panel;
pub use plugin::{ActionInfo, Component, Event, MenuInfo, Plugin, Resource, TypeInfo, type_of};
pub use runtime::Runtime;
pub use scene_view::SceneView;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(Attribute, Clone, Default, PartialEq)]
/// enum Loot {
///     #[default]
///     Nothing,
///     Gold { amount: u32 },
/// }
/// ```
pub use tenon_macros::Attribute;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(ComponentPlugin)]
/// struct Door {
///     /// Shown in the inspector, and saved.
///     #[attribute(default = 2.0, range = 0.0..=10.0, unit = "s")]
///     stays_open: f32,
///     closing: Timer,
/// }
/// ```
pub use tenon_macros::ComponentPlugin;
/// ```
/// #[derive(tenon_kit::DataAsset)]
/// struct Weapon {
///     #[attribute(default = 10, range = 1..)]
///     damage: u32,
///     title: String,
/// }
/// ```
pub use tenon_macros::DataAsset;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(EditorMenuPlugin)]
/// struct Aids {
///     #[menu(Debug, "Show Names", shortcut = "Ctrl+Shift+N")]
///     show_names: bool,
/// }
/// ```
pub use tenon_macros::EditorMenuPlugin;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(EntityPlugin)]
/// #[plugin(shelf = Entities)]
/// struct Checkpoint {
///     #[attribute(default = 3.0)]
///     radius: f32,
/// }
/// ```
pub use tenon_macros::EntityPlugin;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(Event)]
/// struct CoinTaken {
///     worth: u32,
/// }
/// ```
pub use tenon_macros::Event;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(Resource)]
/// struct Lives {
///     #[state(default = 3)]
///     left: u32,
/// }
/// ```
pub use tenon_macros::Resource;
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(ComponentPlugin)]
/// struct Crate;
///
/// #[actions]
/// impl Crate {
///     /// A button in the inspector.
///     fn drop_to_floor(&mut self, cx: &mut Context) {
///         cx.transform_mut().translation.y = 0.0;
///     }
/// }
/// ```
pub use tenon_macros::actions;
/// ```
/// # use tenon_kit::prelude::*;
/// use tenon_kit::interface;
///
/// #[interface]
/// trait Damageable {
///     fn hurt(&mut self, cx: &mut Context, damage: i32);
/// }
///
/// #[derive(ComponentPlugin)]
/// struct Barrel;
///
/// #[interface]
/// impl Damageable for Barrel {
///     fn hurt(&mut self, cx: &mut Context, _damage: i32) {
///         cx.destroy(cx.entity());
///     }
/// }
///
/// fn strike(cx: &mut Context, target: Entity) {
///     cx.with(target, |it: &mut dyn Damageable, cx| it.hurt(cx, 10));
/// }
/// ```
pub use tenon_macros::interface;
pub use tenon_schema as schema;
pub use tenon_schema::{Curve, Ease, Gradient};
pub use timer::Timer;
pub use tween::{Tween, TweenId, Tweenable};
pub use {glam, tracing};

/// A hash map that keeps the order of insertion, so that loops over it run alike in the editor and
/// the game. The standard `HashMap` has another order in every run.
///
/// ```
/// let mut prices = tenon_kit::StableMap::new();
/// prices.insert("cannon", 80);
/// prices.insert("arrow", 50);
/// assert!(prices.keys().eq(&["cannon", "arrow"]));
/// ```
pub type StableMap<K, V> = indexmap::IndexMap<K, V>;
/// A hash set that keeps the order of insertion; see [`StableMap`].
pub type StableSet<T> = indexmap::IndexSet<T>;

/// What a plugin's source file starts with: `use tenon_kit::prelude::*;`.
///
/// It never gains a name, since that could make one from another glob import ambiguous. Every
/// built-in is in [`schema`].
pub mod prelude {
    pub use glam::{
        self, Affine3A, EulerRot, FloatExt, IVec2, IVec3, Mat3, Mat4, Quat, UVec2, UVec3, Vec2,
        Vec3, Vec4, vec2, vec3, vec4,
    };
    pub use tenon_schema::{
        Align, Anchor, Animator, Attribute, Camera, CharacterController, ClipRef, Collider,
        ColliderShape, Color, Contact, Entity, EntityRef, FileRef, Geometry, Hit, Icon, Input, Key,
        Light, LightKind, Markers, Material, MenuRoot, Mesh, ModelRef, PrefabRef, Primitive, Probe,
        Ray, RigidBody, SceneRef, Sound, SoundRef, Speaker, TextureRef, ToolInput, ToolPhase,
        Transform, Widget, WidgetKind,
    };
    pub use tracing;

    pub use crate::{
        Attribute, ComponentPlugin, Context, EditorMenuPlugin, EntityPlugin, Event, MenuPlugin,
        OldValues, Resource, ScenePlugin, StableMap, StableSet, Timer, actions,
    };
}

/// What the macros' output uses.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::field_probe::{
        FieldProbe, NotAttribute, NotCarried, SerdeProbe, ThroughSerdeProbe, probed_field,
    };
    pub use crate::interfaces::Implementation;
    pub use crate::plugin::{Actions, NoActions};
    pub use crate::registry::{Alias, Fallback, Registration, TraitProbe};
    pub use crate::runtime::Batch;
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
        animation = "docs/animation.md",
        attributes = "docs/attributes.md",
        curves = "docs/curves.md",
        data_assets = "docs/data-assets.md",
        effects = "docs/effects.md",
        shaders = "docs/shaders.md",
        game_ui = "docs/game-ui.md",
        input = "docs/input.md",
        kinds = "docs/kinds.md",
        lifecycle = "docs/lifecycle.md",
        menus = "docs/menus.md",
        migration = "docs/migration.md",
        models = "docs/models.md",
        packages = "docs/packages.md",
        panels = "docs/panels.md",
        physics = "docs/physics.md",
        prefabs = "docs/prefabs.md",
        reload_and_faults = "docs/reload-and-faults.md",
        running = "docs/running.md",
        sound = "docs/sound.md",
        trust = "docs/trust.md",
        tweens = "docs/tweens.md",
    }
}
