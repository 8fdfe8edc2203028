//! Lets components and built-ins be listed together.

use tenon_kit::{Component, Context};
use tenon_schema::{Builtin, Entity};

/// What an entity can be given: a component, a built-in, or a tuple of up to eight of them.
///
/// The compiler infers `Kind`.
#[diagnostic::on_unimplemented(
    note = "pass a component, a built-in such as `Transform`, a tuple of them, or `()` for none"
)]
pub trait Parts<Kind> {
    /// Adds them to `entity`, in place of any of the same types.
    fn add_to(self, cx: &mut Context<'_>, entity: Entity);
}

pub enum IsComponent {}
pub enum IsBuiltin {}

impl<T: Component> Parts<IsComponent> for T {
    fn add_to(self, cx: &mut Context<'_>, entity: Entity) {
        cx.insert(entity, self);
    }
}

impl<T: Builtin> Parts<IsBuiltin> for T {
    fn add_to(self, cx: &mut Context<'_>, entity: Entity) {
        cx.set_builtin(entity, self);
    }
}

impl Parts<()> for () {
    fn add_to(self, _: &mut Context<'_>, _: Entity) {}
}

/// Implements it for a tuple of these, and for each shorter one.
macro_rules! tuples {
    () => {};
    (@one $([$part:ident $ty:ident $kind:ident])*) => {
        impl<$($kind, $ty: Parts<$kind>),*> Parts<($($kind,)*)> for ($($ty,)*) {
            fn add_to(self, cx: &mut Context<'_>, entity: Entity) {
                let ($($part,)*) = self;
                $($part.add_to(cx, entity);)*
            }
        }
    };
    ($first:tt $($rest:tt)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples!([a A KA] [b B KB] [c C KC] [d D KD] [e E KE] [f F KF] [g G KG] [h H KH]);
