//! The built-in components of every entity, by Rust type and by id.

use std::any::Any;
use std::sync::Arc;

use tenon_schema::*;

use super::memory::builtin_bytes;

/// A built-in component that an entity may lack: any but `Transform`.
pub trait OptionalBuiltin: Builtin {
    #[doc(hidden)]
    fn column(builtins: &Builtins) -> &FastMap<Slot, Self>;
}

macro_rules! columns {
    ($($_module:ident { $($column:ident: $ty:ident),* } $(=> $_feature:ident)?;)*) => {
        columns!($($($column: $ty,)*)*);
    };
    ($($column:ident: $ty:ident,)*) => {
        /// One map for each type, shared with checkpoints until it changes.
        #[derive(Clone, Default)]
        pub struct Builtins {
            $($column: Arc<FastMap<Slot, $ty>>,)*
            memory: u64,
        }

        $(impl OptionalBuiltin for $ty {
            fn column(builtins: &Builtins) -> &FastMap<Slot, Self> {
                &builtins.$column
            }
        })*

        /// One built-in of any type, or its absence.
        #[derive(Clone)]
        pub(crate) enum AnyBuiltin {
            Transform(Option<Transform>),
            $($ty(Option<$ty>),)*
        }

        impl AnyBuiltin {
            pub(crate) fn unpack(id: BuiltinId, packed: Option<&[u8]>) -> Self {
                match id {
                    BuiltinId::Transform => Self::Transform(packed.map(|mut it| Transform::unpack(&mut it))),
                    $(BuiltinId::$ty => Self::$ty(packed.map(|mut it| $ty::unpack(&mut it))),)*
                }
            }

            pub(crate) fn erased(&mut self) -> &mut dyn ErasedBuiltin {
                match self {
                    Self::Transform(it) => it,
                    $(Self::$ty(it) => it,)*
                }
            }
        }

        impl Builtins {
            /// The component as a canonical struct.
            pub(crate) fn get(&self, space: &Space, slot: Slot, id: BuiltinId) -> Option<Value> {
                match id {
                    BuiltinId::Transform => Some(space.transforms()[slot as usize].to_value()),
                    $(BuiltinId::$ty => self.$column.get(&slot).map(Attribute::to_value),)*
                }
            }

            pub(crate) fn packed(&self, space: &Space, slot: Slot, id: BuiltinId) -> Option<Vec<u8>> {
                let mut packed = Vec::with_capacity(128);
                match id {
                    BuiltinId::Transform => space.transforms()[slot as usize].pack(&mut packed),
                    $(BuiltinId::$ty => self.$column.get(&slot)?.pack(&mut packed),)*
                }
                Some(packed)
            }

            pub(crate) fn copy_into(&self, space: &Space, slot: Slot, component: &mut dyn ErasedBuiltin) {
                match component.id() {
                    BuiltinId::Transform => *typed(component) = Some(space.transforms()[slot as usize]),
                    $(BuiltinId::$ty => *typed(component) = self.$column.get(&slot).cloned(),)*
                }
            }

            /// Moves a component into the slot, or removes the slot's.
            pub(crate) fn take_from(&mut self, space: &mut Space, slot: Slot, component: &mut dyn ErasedBuiltin) {
                match component.id() {
                    BuiltinId::Transform => set_transform(space, slot, typed(component).take()),
                    $(BuiltinId::$ty => replace(&mut self.$column, slot, typed(component).take(), &mut self.memory),)*
                }
            }

            /// Appends every component of a slot but its transform.
            pub(crate) fn pack_all(&self, slot: Slot, out: &mut Vec<u8>) {
                $(self.$column.get(&slot).cloned().pack(out);)*
            }

            pub(crate) fn clear(&mut self, slot: Slot) {
                $(replace(&mut self.$column, slot, None, &mut self.memory);)*
            }

            /// What they all count as, against the memory budget.
            pub(crate) fn bytes(&self) -> u64 {
                self.memory
            }

            /// What one counts as; nothing if the slot lacks it.
            pub(crate) fn bytes_of(&self, slot: Slot, id: BuiltinId) -> u64 {
                match id {
                    BuiltinId::Transform => 0,
                    $(BuiltinId::$ty => self.$column.get(&slot).map_or(0, counted_bytes),)*
                }
            }
        }
    };
}
with_builtins!(columns);

impl AnyBuiltin {
    /// From the canonical `values` of a file or an edit, laid over `current` or else the defaults.
    pub(crate) fn from_values(
        id: BuiltinId,
        values: &[Assignment],
        current: Option<&Value>,
    ) -> Self {
        let (descriptor, mut packed) = (id.descriptor(), Vec::with_capacity(64));
        for (field, index) in descriptor.fields.iter().zip(0..) {
            let given = values.iter().find(|it| it.field == index);
            let value = given
                .map(|it| &it.value)
                .or_else(|| current?.get(&field.name))
                .unwrap_or(&field.default);
            pack_value(&field.shape, &descriptor.definitions, value, &mut packed)
                .expect("a canonical value");
        }
        Self::unpack(id, Some(&packed))
    }
}

fn typed<T: Builtin>(component: &mut dyn ErasedBuiltin) -> &mut Option<T> {
    let component: &mut dyn Any = component;
    component.downcast_mut().expect("an id names one type")
}

/// A transform cannot be removed.
fn set_transform(space: &mut Space, slot: Slot, transform: Option<Transform>) {
    if let Some(transform) = transform {
        *space.transform_mut(slot) = transform;
    }
}

#[inline]
fn replace<T: Builtin>(
    column: &mut Arc<FastMap<Slot, T>>,
    slot: Slot,
    new: Option<T>,
    memory: &mut u64,
) {
    *memory += new.as_ref().map_or(0, counted_bytes);
    let old = match new {
        Some(new) => Arc::make_mut(column).insert(slot, new),
        None if column.contains_key(&slot) => Arc::make_mut(column).remove(&slot),
        None => return,
    };
    *memory -= old.as_ref().map_or(0, counted_bytes);
}

fn counted_bytes<T: Builtin>(component: &T) -> u64 {
    builtin_bytes(T::NAME, component.packed_len())
}
