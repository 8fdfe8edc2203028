//! The built-in components of every entity, by Rust type and by name.

use std::sync::Arc;

use tenon_schema::*;

/// A built-in component that an entity may lack: any but `Transform`.
pub trait Optional: Builtin {
    #[doc(hidden)]
    fn column(builtins: &Builtins) -> &FastMap<Slot, Self>;
}

macro_rules! columns {
    ($($column:ident: $ty:ident),*) => {
        /// One map for each type, shared with checkpoints until it changes.
        #[derive(Clone, Default)]
        pub struct Builtins {
            $($column: Arc<FastMap<Slot, $ty>>,)*
        }

        $(impl Optional for $ty {
            fn column(builtins: &Builtins) -> &FastMap<Slot, Self> {
                &builtins.$column
            }
        })*

        impl Builtins {
            /// The component as a canonical struct.
            pub(crate) fn get(&self, space: &Space, slot: Slot, type_name: &str) -> Option<Value> {
                match type_name {
                    Transform::NAME => Some(space.transforms()[slot as usize].to_value()),
                    $($ty::NAME => self.$column.get(&slot).map(Attribute::to_value),)*
                    _ => None,
                }
            }

            pub(crate) fn packed(&self, space: &Space, slot: Slot, type_name: &str) -> Option<Vec<u8>> {
                let mut packed = Vec::with_capacity(128);
                match type_name {
                    Transform::NAME => space.transforms()[slot as usize].pack(&mut packed),
                    $($ty::NAME => self.$column.get(&slot)?.pack(&mut packed),)*
                    _ => return None,
                }
                Some(packed)
            }

            /// Sets a component from its packed form, or removes it.
            pub(crate) fn set(&mut self, space: &mut Space, slot: Slot, type_name: &str, packed: Option<&[u8]>) {
                match (type_name, packed) {
                    (Transform::NAME, Some(mut packed)) => *space.transform_mut(slot) = Transform::unpack(&mut packed),
                    $(
                        ($ty::NAME, Some(mut packed)) => drop(Arc::make_mut(&mut self.$column).insert(slot, $ty::unpack(&mut packed))),
                        ($ty::NAME, None) => remove(&mut self.$column, slot),
                    )*
                    _ => {}
                }
            }

            /// Appends every component of a slot but its transform.
            pub(crate) fn pack_all(&self, slot: Slot, out: &mut Vec<u8>) {
                $(self.$column.get(&slot).cloned().pack(out);)*
            }

            pub(crate) fn clear(&mut self, slot: Slot) {
                $(remove(&mut self.$column, slot);)*
            }
        }
    };
}
with_optional_builtins!(columns);

fn remove<T: Clone>(column: &mut Arc<FastMap<Slot, T>>, slot: Slot) {
    if column.contains_key(&slot) {
        Arc::make_mut(column).remove(&slot);
    }
}
