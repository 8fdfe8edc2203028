//! Hands a built-in of any type to a [`Host`](crate::Host), which cannot have generic functions.

use std::any::Any;

use glam::{Quat, Vec2, Vec3};

use super::{Builtin, BuiltinId};
use crate::category::Category;
use crate::{AssetRef, Color, EntityRef};

/// An `Option` of some built-in. The engine downcasts it, and only a wasm guest packs it.
pub trait ErasedBuiltin: Any {
    /// Its type.
    fn id(&self) -> BuiltinId;
    /// How many bytes [`ErasedBuiltin::packed`] would give.
    fn packed_len(&self) -> Option<usize>;
    /// The component's bytes, in its current [layout](BuiltinId::layout).
    fn packed(&self) -> Option<Vec<u8>>;
    /// Replaces the component with the one that these bytes hold.
    fn set_packed(&mut self, packed: Option<&[u8]>);
}

impl<T: Builtin> ErasedBuiltin for Option<T> {
    fn id(&self) -> BuiltinId {
        T::ID
    }

    fn packed_len(&self) -> Option<usize> {
        self.as_ref().map(T::packed_len)
    }

    fn packed(&self) -> Option<Vec<u8>> {
        let (component, mut packed) = (self.as_ref()?, Vec::with_capacity(128));
        component.pack(&mut packed);
        Some(packed)
    }

    fn set_packed(&mut self, packed: Option<&[u8]>) {
        *self = packed.map(|mut packed| T::unpack(&mut packed));
    }
}

/// Lets the memory budget count a built-in alike, whether it arrives packed or not.
/// `#[derive(Attribute)]` implements it for this crate's public types.
pub trait PackedLen {
    /// How many bytes it packs to.
    fn packed_len(&self) -> usize;
}

macro_rules! fixed_len {
    ($($ty:ty)*) => {$(
        impl PackedLen for $ty {
            fn packed_len(&self) -> usize {
                size_of::<Self>()
            }
        }
    )*};
}
fixed_len!(bool u8 i16 u32 i32 f32 glam::UVec2 glam::Vec4 Vec2 Vec3 Quat Color);

impl PackedLen for EntityRef {
    fn packed_len(&self) -> usize {
        size_of::<crate::Entity>()
    }
}

impl PackedLen for String {
    fn packed_len(&self) -> usize {
        4 + self.len()
    }
}

impl<C: Category> PackedLen for AssetRef<C> {
    fn packed_len(&self) -> usize {
        4 + self.as_ref().len()
    }
}

impl<T: PackedLen> PackedLen for Option<T> {
    fn packed_len(&self) -> usize {
        1 + self.as_ref().map_or(0, T::packed_len)
    }
}

impl<T: PackedLen> PackedLen for Vec<T> {
    fn packed_len(&self) -> usize {
        4 + self.iter().map(T::packed_len).sum::<usize>()
    }
}

impl<T: PackedLen> PackedLen for std::collections::BTreeMap<String, T> {
    fn packed_len(&self) -> usize {
        let entries = self
            .iter()
            .map(|(key, it)| key.packed_len() + it.packed_len());
        4 + entries.sum::<usize>()
    }
}

impl PackedLen for crate::Curve {
    fn packed_len(&self) -> usize {
        4 + self.keys().iter().map(PackedLen::packed_len).sum::<usize>()
    }
}

impl PackedLen for crate::Gradient {
    fn packed_len(&self) -> usize {
        4 + self.keys().iter().map(PackedLen::packed_len).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    fn check<T: Builtin>(component: T) {
        let erased: &dyn ErasedBuiltin = &Some(component);
        let packed = erased.packed().unwrap();
        assert_eq!(erased.packed_len(), Some(packed.len()), "{}", T::NAME);
    }

    #[test]
    fn the_length_is_that_of_the_packed_bytes() {
        macro_rules! defaults {
            ($($_module:ident { $($_column:ident: $ty:ident),* } $(=> $_feature:ident)?;)*) => {
                $($(check($ty::default());)*)*
            };
        }
        with_builtins!(defaults);
        check(Transform::default());
        check(Material {
            texture: "assets/é.png".into(),
            parameters: [("tint".into(), Color::RED.into())].into(),
            ..Material::default()
        });
        check(Joint::from(JointKind::Spring(Spring {
            length: Some(1.0),
            ..Spring::default()
        })));
        let timer = Trigger::Timer {
            seconds: 1.0,
            repeat: true,
        };
        let calls = [timer, Trigger::Event("Won".into())].map(|when| ScriptCall {
            when,
            ..ScriptCall::default()
        });
        check(Script {
            calls: calls.into(),
        });
    }
}
