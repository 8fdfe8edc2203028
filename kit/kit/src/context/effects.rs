//! Shaders' parameters, and particles.

use tenon_schema::{Environment, Material, Particles, ShaderValue};

use super::{Context, Target};

impl Context<'_> {
    /// Sets a parameter of the shader in an entity's `Material`, or if it has none, in its `Environment`.
    ///
    /// Over a shared material, it holds for this entity alone.
    #[doc = example!(r#"cx.set_shader_parameter(cx.entity(), "melt", 0.5);"#)]
    #[track_caller]
    pub fn set_shader_parameter(
        &mut self,
        target: impl Target,
        name: &str,
        value: impl Into<ShaderValue>,
    ) {
        let (name, value) = (name.to_owned(), value.into());
        if self.builtin::<Material>(target.id()).is_none()
            && self.builtin::<Environment>(target.id()).is_some()
        {
            self.edit_builtin(target, |it: &mut Environment| {
                drop(it.parameters.insert(name, value))
            });
        } else {
            self.edit_builtin(target, |it: &mut Material| {
                drop(it.parameters.insert(name, value))
            });
        }
    }

    /// Has an entity's `Particles` send out `count` more at once, whether or not it is emitting.
    #[doc = example!("cx.emit_particles(cx.entity(), 20);")]
    #[track_caller]
    pub fn emit_particles(&mut self, target: impl Target, count: u32) {
        self.edit_builtin(target, |it: &mut Particles| {
            it.requested = it.requested.saturating_add(count)
        });
    }
}
