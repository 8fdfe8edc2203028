//! The form of the tables that list host calls.
//!
//! A table is a macro that hands its calls to another macro. The one here makes the trait's
//! functions of them, the kit's `call_imports!` forwards those to the WIT's imports, and
//! `tenon-wasm`'s `answer_imports!` forwards the imports to the trait.
//!
//! A call has its name and arguments from the WIT. `&space` comes first if the host needs the
//! [`Space`](crate::Space). Any other argument is a `&str`, or a type that `wire.rs` converts.

macro_rules! declare_calls {
    ($_interface:ident: $(
        $(#[$doc:meta])*
        fn $name:ident(
            $(&$space:ident $(,)?)?
            $($argument:ident: $(&$borrowed:ident)? $($owned:ident $(<$item:ident>)?)?),*
        ) $(-> $result:ty)?;
    )*) => {$(
        $(#[$doc])*
        fn $name(
            &mut self,
            $($space: &$crate::Space,)?
            $($argument: $(&$borrowed)? $($owned $(<$item>)?)?),*
        ) $(-> $result)?;
    )*};
}
pub(crate) use declare_calls;
