//! Finds components by their own type, or by a trait that they implement.

use std::any::TypeId;

use tenon_schema::{Entity, Slot, Space};

use crate::runtime::{Row, RowIter, RuntimeState, TypeKey};
use crate::{Component, Context, Mut, Ref};

/// What [`Context::with`] and its kin look for: a component, or `dyn Trait` for a trait with
/// [`#[interface]`](macro@crate::interface).
///
/// If several of an entity's components implement the trait, it means the one whose hooks run first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor an interface",
    note = "derive `ComponentPlugin` or `EntityPlugin` for a struct, or put `#[tenon_kit::interface]` on a trait",
    note = "for a built-in component, use `cx.builtin` and `cx.set_builtin`"
)]
pub trait ComponentOrInterface: 'static {
    #[doc(hidden)]
    #[inline]
    fn is_on(cx: &Context<'_>, slot: Slot) -> bool {
        implementer(cx.state, slot, const { &TypeId::of::<Self>() }).is_some()
    }

    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn read_on<'w>(cx: &Context<'w>, slot: Slot) -> Option<Ref<'w, Self>> {
        let (row, cast) = cx.read_implementer(slot, const { &TypeId::of::<Self>() })?;
        // SAFETY: the cast is from the row's type to this one, and the call has marked the row as borrowed.
        Some(unsafe { Ref::from_parts(row.head, cast.apply(row.value)) })
    }

    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn write_on<'w>(cx: &Context<'w>, slot: Slot) -> Option<Mut<'w, Self>> {
        let (row, cast) = cx.write_implementer(slot, const { &TypeId::of::<Self>() })?;
        // SAFETY: as in `read_on`.
        Some(unsafe { Mut::from_parts(row.head, cast.apply(row.value)) })
    }

    #[doc(hidden)]
    fn entities<'w>(cx: &Context<'w>) -> impl Iterator<Item = Entity> + use<'w, Self> {
        entities_implementing(cx.state, &TypeId::of::<Self>()).into_iter()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> ComponentOrInterface for T {
    #[inline(always)]
    #[track_caller]
    fn is_on(cx: &Context<'_>, slot: Slot) -> bool {
        cx.find_row(TypeKey::component::<T>(), slot).is_some()
    }

    #[inline(always)]
    fn read_on<'w>(cx: &Context<'w>, slot: Slot) -> Option<Ref<'w, T>> {
        let row = cx.read_on(TypeKey::component::<T>(), slot)?;
        // SAFETY: the key is `T`'s, and the call has marked the row as borrowed.
        Some(unsafe { Ref::new(row) })
    }

    #[inline(always)]
    fn write_on<'w>(cx: &Context<'w>, slot: Slot) -> Option<Mut<'w, T>> {
        let row = cx.write_on(TypeKey::component::<T>(), slot)?;
        // SAFETY: as in `read_on`.
        Some(unsafe { Mut::new(row) })
    }

    #[inline(always)]
    fn entities<'w>(cx: &Context<'w>) -> impl Iterator<Item = Entity> + use<'w, T> {
        let pool = cx.pool(TypeKey::component::<T>());
        // SAFETY: the pool is `T`'s.
        let mut rows = unsafe { RowIter::<T>::new(pool, 0..pool.len(), Space::NO_SLOT) };
        // SAFETY: rows stay put while a hook runs.
        std::iter::from_fn(move || Some(unsafe { rows.next_row()?.as_ref() }.entity))
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __implementation {
    ($ty:ty, $interface:ty, $symbol:literal) => {
        const _: () = {
            fn cast(value: *mut u8) -> *mut $interface {
                value.cast::<$ty>()
            }
            // SAFETY: `cast` only adds the type's vtable.
            $crate::__private::inventory::submit!(unsafe {
                $crate::__private::Implementation::new::<$ty, $interface>(cast)
            });

            // See `register!`.
            #[unsafe(export_name = concat!("tenon_impl.", module_path!(), "::", $symbol, ".", line!()))]
            extern "C" fn keep() {}
        };
    };
}

/// Says that a component implements an interface.
#[derive(Clone, Copy)]
pub struct Implementation {
    component: TypeId,
    interface: TypeId,
    cast: Cast,
}

inventory::collect!(Implementation);

/// A `fn(*mut u8) -> *mut dyn Trait`, of any trait.
#[derive(Clone, Copy)]
pub(crate) struct Cast(fn());

impl Cast {
    /// # Safety
    /// `I` must be the interface that it was made for.
    #[inline(always)]
    unsafe fn apply<I: ?Sized>(self, value: *mut u8) -> *mut I {
        // SAFETY: this is the type that `Implementation::new` erased.
        unsafe { std::mem::transmute::<fn(), fn(*mut u8) -> *mut I>(self.0)(value) }
    }
}

impl Implementation {
    /// Only the macro calls this.
    ///
    /// # Safety
    /// `cast` must turn a pointer to a `T` into a pointer to that same value.
    pub const unsafe fn new<T: Component, I: ComponentOrInterface + ?Sized>(
        cast: fn(*mut u8) -> *mut I,
    ) -> Self {
        Self {
            component: TypeId::of::<T>(),
            interface: TypeId::of::<I>(),
            // SAFETY: function pointers are alike in size, and `apply` undoes this.
            cast: Cast(unsafe { std::mem::transmute::<fn(*mut u8) -> *mut I, fn()>(cast) }),
        }
    }

    /// All that are linked in, each with its component's type.
    pub(crate) fn all() -> impl Iterator<Item = (TypeId, Self)> {
        inventory::iter::<Self>().map(|it| (it.component, *it))
    }
}

/// The first instance on a slot that implements an interface.
#[inline]
fn implementer<'w>(
    state: &'w RuntimeState,
    slot: Slot,
    interface: &TypeId,
) -> Option<(Row<'w>, Cast)> {
    state.find_on(slot, |pool| {
        let mut implementations = pool.implementations.iter();
        Some(implementations.find(|it| it.interface == *interface)?.cast)
    })
}

fn entities_implementing(state: &RuntimeState, interface: &TypeId) -> Vec<Entity> {
    let pools = (state.pools.iter()).filter(|pool| {
        pool.implementations
            .iter()
            .any(|it| it.interface == *interface)
    });
    let is_first = |row: &Row<'_>| {
        implementer(state, row.head.slot, interface)
            .is_some_and(|(first, _)| first.value == row.value)
    };
    let rows = pools.flat_map(|pool| pool.rows()).filter(is_first);
    rows.map(|row| row.head.entity).collect()
}

impl<'w> Context<'w> {
    #[inline(never)]
    #[track_caller]
    fn read_implementer(&self, slot: Slot, interface: &TypeId) -> Option<(Row<'w>, Cast)> {
        let (row, cast) = implementer(self.state, slot, interface)?;
        self.read(row);
        Some((row, cast))
    }

    #[inline(never)]
    #[track_caller]
    fn write_implementer(&self, slot: Slot, interface: &TypeId) -> Option<(Row<'w>, Cast)> {
        let (row, cast) = implementer(self.state, slot, interface)?;
        self.write(row);
        Some((row, cast))
    }
}
