//! Finds the shader whose parameters a component holds.

use std::sync::Arc;

use tenon_assets::Shader;
use tenon_schema::{BuiltinId, Entity, Environment, Material, ShaderParameters};
use tenon_shader::ShaderLoader;

use super::Reader;

/// The field of `Material` and of `Environment` that holds them.
pub(crate) const PARAMETERS: &str = "parameters";

/// A component's shader, and the values for it.
pub(crate) struct ShaderInUse {
    pub(crate) shader: Arc<Shader>,
    /// Why it is not what its file holds, or does not suit the component.
    pub(crate) problem: Option<String>,
    pub(crate) own: ShaderParameters,
    /// Those of a shared material, which lie below.
    pub(crate) shared: ShaderParameters,
}

impl Reader<'_> {
    /// It waits for a shader that is being compiled, so that no edit goes by an old one.
    pub(crate) fn shader_in_use(&self, entity: Entity, position: usize) -> Option<ShaderInUse> {
        let (world, none) = (self.session.world(), &ShaderParameters::new());
        let id = self.session.catalog().builtin(position)?;
        let (shader, own, shared) = match id {
            BuiltinId::Material => {
                let own = world.get::<Material>(entity)?;
                match own.asset.path().map(|it| world.shared_material(it)) {
                    Some(shared) => (&shared?.shader, &own.parameters, &shared?.parameters),
                    None => (&own.shader, &own.parameters, none),
                }
            }
            BuiltinId::Environment => world
                .get::<Environment>(entity)
                .map(|it| (&it.shader, &it.parameters, none))?,
            _ => return None,
        };
        let (assets, path) = (self.inputs.files.assets(), shader.path()?);
        let shader = assets.wait_for::<ShaderLoader>(path);
        let problem = assets
            .problem::<ShaderLoader>(path)
            .map(|it| it.cause.to_string());
        Some(ShaderInUse {
            problem: problem.or_else(|| shader.unsuited(id == BuiltinId::Environment)),
            shader,
            own: own.clone(),
            shared: shared.clone(),
        })
    }
}
