//! The engine's own components.

use tenon_schema::{Builtin, Transform};

use super::entities::expect_unless_gone;
use super::{Context, Target};

impl Context<'_> {
    /// A copy of an entity's built-in component: `cx.builtin::<Light>(lamp)`.
    pub fn builtin<T: Builtin>(&self, target: impl Target) -> Option<T> {
        T::from_value(
            &self
                .host
                .borrow_mut()
                .builtin(self.space, target.id(), T::NAME)?,
        )
    }

    /// Adds or replaces a built-in component, if the entity exists.
    #[track_caller]
    pub fn set_builtin<T: Builtin>(&mut self, target: impl Target, component: T) {
        expect_unless_gone(self.host.get_mut().set_builtin(
            self.space,
            target.id(),
            T::NAME,
            Some(component.to_value()),
        ));
    }

    /// Changes a built-in component, which is added if the entity lacks it:
    /// `cx.edit_builtin(lamp, |light: &mut Light| light.intensity = 2.0)`.
    #[track_caller]
    pub fn edit_builtin<T: Builtin>(&mut self, target: impl Target, edit: impl FnOnce(&mut T)) {
        let mut component = self.builtin(target.id()).unwrap_or_default();
        edit(&mut component);
        self.set_builtin(target, component);
    }

    /// Removes a built-in component.
    ///
    /// # Panics
    /// For [`Transform`], which every entity has.
    #[track_caller]
    pub fn remove_builtin<T: Builtin>(&mut self, target: impl Target) {
        assert!(T::NAME != Transform::NAME, "every entity has a Transform");
        expect_unless_gone(
            self.host
                .get_mut()
                .set_builtin(self.space, target.id(), T::NAME, None),
        );
    }
}
