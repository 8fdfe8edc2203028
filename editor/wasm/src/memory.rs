//! Two direct views of a guest's linear memory, which wasmtime's component API does not offer.
//!
//! Each wraps a type that wasmtime knows how to lift. The traits' methods are hidden from its
//! documentation, so look here first when moving to a new major version.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

use tenon_schema::{Cursor, bytemuck};
use wasmtime::component::__internal::{CanonicalAbiInfo, InstanceType, InterfaceType, LiftContext};
use wasmtime::component::{ComponentType, Lift, WasmList};
use wasmtime::{Result, StoreContext};

use crate::brakes::BRAKE_POINTER_ADDRESS;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "floats are copied as wasm lays them out"
);

/// Implements lifting for `$ty`, which has the WIT type of `$checked` and is made from a `$lifted`.
macro_rules! lift_as {
    ($ty:ty, $checked:ty, $lifted:ty, $make:expr) => {
        // SAFETY: the layout is that of the type that does the lifting, and `$checked` has the same.
        unsafe impl ComponentType for $ty {
            type Lower = <$lifted as ComponentType>::Lower;
            const ABI: CanonicalAbiInfo = <$lifted>::ABI;

            fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
                <$checked>::typecheck(ty, types)
            }
        }

        // SAFETY: as above.
        unsafe impl Lift for $ty {
            fn linear_lift_from_flat(
                cx: &mut LiftContext<'_>,
                ty: InterfaceType,
                flat: &Self::Lower,
            ) -> Result<Self> {
                let lifted = <$lifted>::linear_lift_from_flat(cx, ty, flat)?;
                Ok($make(lifted, cx.memory()))
            }

            fn linear_lift_from_memory(
                cx: &mut LiftContext<'_>,
                ty: InterfaceType,
                bytes: &[u8],
            ) -> Result<Self> {
                let lifted = <$lifted>::linear_lift_from_memory(cx, ty, bytes)?;
                Ok($make(lifted, cx.memory()))
            }
        }
    };
}

/// A `list<f32>` that is still in the guest's memory. Wasmtime lends only lists of integers.
pub(crate) struct Floats(WasmList<u32>);

lift_as!(Floats, WasmList<f32>, WasmList<u32>, |list, _| Floats(list));

impl Floats {
    pub fn as_slice<'a, T>(&self, store: StoreContext<'a, T>) -> &'a [f32] {
        bytemuck::cast_slice(self.0.as_le_slice(store))
    }
}

/// The result of `type-names`, and the memory that it came from.
pub(crate) struct TypeNames {
    pub names: Vec<String>,
    pub memory: MemoryView,
}

lift_as!(
    TypeNames,
    Vec<String>,
    Vec<String>,
    |names, memory: &[u8]| TypeNames {
        names,
        memory: MemoryView(NonNull::from(memory)),
    }
);

/// As much of a linear memory as there was when this was made.
pub(crate) struct MemoryView(NonNull<[u8]>);

// SAFETY: it is only an address. Its functions say when it may be used.
unsafe impl Send for MemoryView {}
// SAFETY: as above.
unsafe impl Sync for MemoryView {}

impl MemoryView {
    /// Its parts may be from different moments, since the guest may be running on another thread.
    ///
    /// # Safety
    /// The memory's store must be alive.
    pub unsafe fn cursor(&self, address: u32) -> Cursor {
        // SAFETY: the engine is set never to move a memory, and none shrinks.
        let memory = unsafe { &*(self.0.as_ptr() as *const [AtomicU8]) };
        cursor_in(memory, address, |byte| byte.load(Relaxed))
    }

    /// # Safety
    /// The memory's store must be alive.
    pub unsafe fn set_brake_pointer(&self, value: u32) {
        let address = BRAKE_POINTER_ADDRESS as usize;
        if self.0.len() > address {
            // SAFETY: as in `cursor`. A memory is whole pages, so the word is inside and aligned.
            let pointer = unsafe { self.0.cast::<AtomicU32>().byte_add(address).as_ref() };
            pointer.store(value, Relaxed);
        }
    }
}

/// What a guest says that it is running. The numbers are not checked.
pub(crate) fn cursor_in<T>(memory: &[T], address: u32, read: fn(&T) -> u8) -> Cursor {
    let rest = memory.get(address as usize..).filter(|_| address != 0);
    let Some(bytes) = rest.and_then(<[T]>::first_chunk::<16>) else {
        return Cursor::IDLE;
    };
    let [type_index, slot, hook, action] = bytemuck::cast(bytes.each_ref().map(read));
    Cursor {
        type_index,
        slot,
        hook,
        action,
    }
}
