//! The engine's own components.

use std::fmt::Display;

use tenon_schema::{Builtin, Entity, ErasedBuiltin, Transform, Widget};

use super::entities::expect_unless_gone;
use super::{Context, Target};

impl Context<'_> {
    /// A copy of an entity's built-in component.
    #[doc = example!("let is_lit = cx.builtin::<Light>(other).is_some_and(|light| light.intensity > 0.0);")]
    pub fn builtin<T: Builtin>(&self, target: impl Target) -> Option<T> {
        let mut component = None;
        (self.host.borrow_mut()).read_builtin(self.space, target.id(), &mut component);
        component
    }

    /// Adds or replaces a built-in component, if the entity exists.
    #[doc = example!("cx.set_builtin(other, Material::from(Color::RED));")]
    #[track_caller]
    pub fn set_builtin<T: Builtin>(&mut self, target: impl Target, component: T) {
        self.write_builtin(target.id(), &mut Some(component));
    }

    /// Changes a built-in component, which is added if the entity lacks it. An edit that changes
    /// nothing costs little, so it can be made in every frame.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, lamp: Entity) {
    /// cx.edit_builtin(lamp, |light: &mut Light| light.intensity = 2.0);
    /// # }
    /// ```
    #[track_caller]
    pub fn edit_builtin<T: Builtin>(&mut self, target: impl Target, edit: impl FnOnce(&mut T)) {
        let before = self.builtin(target.id());
        let mut component = before.clone().unwrap_or_default();
        edit(&mut component);
        if before.as_ref() != Some(&component) {
            self.set_builtin(target, component);
        }
    }

    /// Sets what an entity's widget says.
    #[doc = example!(r#"cx.set_text(other, format_args!("Wave {}", 3));"#)]
    pub fn set_text(&mut self, target: impl Target, text: impl Display) {
        self.edit_builtin(target, |widget: &mut Widget| widget.text = text.to_string());
    }

    /// Removes a built-in component.
    #[doc = example!("cx.remove_builtin::<Light>(other);")]
    ///
    /// # Panics
    /// For [`Transform`], which every entity has.
    #[track_caller]
    pub fn remove_builtin<T: Builtin>(&mut self, target: impl Target) {
        assert!(T::ID != Transform::ID, "every entity has a Transform");
        self.write_builtin(target.id(), &mut None::<T>);
    }

    #[track_caller]
    fn write_builtin(&mut self, entity: Entity, component: &mut dyn ErasedBuiltin) {
        self.state.has_changed.set(true);
        let host = self.host.get_mut();
        expect_unless_gone(host.write_builtin(self.space, entity, component));
    }
}
