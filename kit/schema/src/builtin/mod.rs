//! The components that the engine provides.

mod erased;
mod names;
mod transform;

pub use erased::{ErasedBuiltin, PackedLen};
pub use names::stored_plugin_name;
pub use transform::Transform;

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

/// Calls `$macro!` with the one list of built-ins. Only [`Transform`], which no entity lacks, is not in it.
///
/// A line is a module of this folder, and its components with the names of their columns. After `=>`
/// comes its part in the frame, a type in the engine's `features` module of the same name.
///
/// The inspector shows components in this order, and features run in it. A new one goes at the end.
#[macro_export]
macro_rules! with_builtins {
    ($macro:ident) => {
        $macro! {
            mesh { meshes: Mesh };
            material { materials: Material };
            light { lights: Light };
            camera { cameras: Camera };
            script { scripts: Script } => Scripts;
            animator { animators: Animator } => Animations;
            physics { bodies: RigidBody, colliders: Collider, characters: CharacterController } => Physics;
            speaker { speakers: Speaker } => SoundBuses;
            widget { widgets: Widget } => GameUi;
            disabled { disabled: Disabled };
            tween {} => Tweens;
            joint { joints: Joint };
            model_node { model_nodes: ModelNode } => ModelNodes;
            morphs { morphs: Morphs };
            clip_events { clip_events: ClipEvents };
            rendering { renderings: Rendering };
            environment { environments: Environment };
            sprite { sprites: Sprite } => Flipbooks;
            decal { decals: Decal };
            world_text { world_texts: WorldText };
            particles { particles: Particles } => Emitters;
        }
    };
}

macro_rules! declare {
    ($($module:ident { $($_column:ident: $ty:ident),* } $(=> $_feature:ident)?;)*) => {
        $(
            mod $module;
            pub use $module::*;
        )*
        declare!(Transform $($($ty)*)*);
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
with_builtins!(declare);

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
