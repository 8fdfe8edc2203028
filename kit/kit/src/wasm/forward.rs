//! Forwards the schema's tables of host calls to the WIT's imports.

/// Implements the calls of one table.
macro_rules! call_imports {
    ($interface:ident: $(
        $(#[$_doc:meta])*
        fn $name:ident(
            $(&$space:ident $(,)?)?
            $($argument:ident: $(&$borrowed:ident)? $($owned:ident $(<$item:ident>)?)?),*
        ) $(-> $result:ty)?;
    )*) => {$(
        #[allow(unused_variables, reason = "the host has its own space")]
        fn $name(
            &mut self,
            $($space: &Space,)?
            $($argument: $(&$borrowed)? $($owned $(<$item>)?)?),*
        ) $(-> $result)? {
            from_host(super::$interface::$name($(
                $($argument as &$borrowed)?
                $(AsArgument::as_argument(&<$owned $(<$item>)?>::into_wit($argument)))?
            ),*))
        }
    )*};
}
pub(super) use call_imports;

/// Copies or borrows a value, whichever the generated function takes.
pub(super) trait AsArgument<'a, Argument> {
    fn as_argument(&'a self) -> Argument;
}

impl<T: Copy> AsArgument<'_, T> for T {
    fn as_argument(&self) -> T {
        *self
    }
}

impl<'a, T> AsArgument<'a, &'a T> for T {
    fn as_argument(&'a self) -> &'a T {
        self
    }
}

impl<'a, T> AsArgument<'a, &'a [T]> for Vec<T> {
    fn as_argument(&'a self) -> &'a [T] {
        self
    }
}

impl<'a, T> AsArgument<'a, Option<&'a [T]>> for Option<Vec<T>> {
    fn as_argument(&'a self) -> Option<&'a [T]> {
        self.as_deref()
    }
}
