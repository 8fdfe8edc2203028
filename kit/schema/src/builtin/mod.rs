//! The components that the engine provides.

mod animator;
mod camera;
mod disabled;
mod erased;
mod light;
mod material;
mod mesh;
mod names;
mod physics;
mod script;
mod speaker;
mod transform;
mod widget;

pub use animator::Animator;
pub use camera::{Camera, Projection, Ray};
pub use disabled::Disabled;
pub use erased::{ErasedBuiltin, PackedLen};
pub use light::{Light, LightKind};
pub use material::Material;
pub use mesh::{Mesh, Primitive};
pub use names::stored_plugin_name;
pub use physics::{CharacterController, Collider, ColliderShape, RigidBody};
pub use script::{Script, ScriptCall, Trigger};
pub use speaker::Speaker;
pub use transform::Transform;
pub use widget::{Align, Anchor, Widget, WidgetKind};

use std::sync::{Arc, LazyLock};

use crate::{Attribute, Body, Shapes, TypeDescriptor, label_of};

/// A component that the engine provides. It is a struct that derives [`Attribute`], so it is
/// inspected, saved and migrated like a plugin's.
pub trait Builtin: Attribute + PackedLen + Clone + Default + PartialEq {
    /// Which built-in this is.
    const ID: BuiltinId;
    /// Its [name](BuiltinId::name).
    const NAME: &'static str = Self::ID.name();
}

/// Calls `$macro!` with every built-in but [`Transform`], as `field: Type` pairs.
#[macro_export]
macro_rules! with_optional_builtins {
    ($macro:ident) => {
        $macro! {
            meshes: Mesh, materials: Material, lights: Light, cameras: Camera, scripts: Script,
            animators: Animator, bodies: RigidBody, colliders: Collider,
            characters: CharacterController, speakers: Speaker, widgets: Widget, disabled: Disabled
        }
    };
}

macro_rules! declare {
    ($($_column:ident: $ty:ident),*) => {
        declare!(Transform $($ty)*);
    };
    ($($ty:ident)*) => {
        /// Names a built-in component.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[expect(missing_docs, reason = "each is its type's name")]
        pub enum BuiltinId {
            $($ty),*
        }

        impl BuiltinId {
            /// Every built-in, in the order of their positions.
            pub const ALL: &[Self] = &[$(Self::$ty),*];

            /// Its position in every [`Catalog`](crate::Catalog).
            pub const fn position(self) -> usize {
                self as usize
            }

            /// Such as `tenon::Light`, which no plugin's type can be called.
            pub const fn qualified_name(self) -> &'static str {
                match self {
                    $(Self::$ty => concat!("tenon::", stringify!($ty)),)*
                }
            }
        }

        $(impl Builtin for $ty {
            const ID: BuiltinId = BuiltinId::$ty;
        })*

        /// The built-in types, in the order that the inspector shows them. `Transform` is first.
        pub fn builtin_descriptors() -> Vec<TypeDescriptor> {
            vec![$(describe::<$ty>()),*]
        }
    };
}
with_optional_builtins!(declare);

impl BuiltinId {
    /// Its descriptor. The first definition is the struct itself.
    pub fn descriptor(self) -> &'static Arc<TypeDescriptor> {
        static ALL: LazyLock<Vec<Arc<TypeDescriptor>>> =
            LazyLock::new(|| builtin_descriptors().into_iter().map(Arc::new).collect());
        &ALL[self.position()]
    }
}

fn describe<T: Builtin>() -> TypeDescriptor {
    let (_, definitions) = Shapes::of::<T>();
    let Body::Struct(fields) = definitions[0].body.clone() else {
        unreachable!("built-ins are structs");
    };
    TypeDescriptor {
        name: T::NAME.into(),
        label: label_of(&definitions[0].name),
        path: T::ID.qualified_name().into(),
        fields,
        definitions,
        ..TypeDescriptor::default()
    }
}
