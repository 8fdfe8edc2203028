//! Checks that a component's shader suits it, and takes its parameters.

use tenon_migrate::{fit, value_in};
use tenon_schema::{
    Assignment, Attribute, Builtin, BuiltinId, Material, Path, ShaderParameters, TypeDescriptor,
    Value,
};
use tenon_shader::to_stored;

use super::files::Files;
use super::finding::{Finding, FindingLocation, Kind};

/// A shader that does not compile is reported for its reference.
pub fn findings(
    files: &Files,
    place: &FindingLocation,
    descriptor: &TypeDescriptor,
    values: &[Assignment],
) -> Vec<Finding> {
    let is_for_screen = descriptor.path == BuiltinId::Environment.qualified_name();
    let check = || {
        let field =
            |values, name| Some(value_in(descriptor, values, descriptor.field(name)?.0).clone());
        let shared = match field(values, "asset") {
            Some(Value::Asset(path)) => {
                fit(
                    descriptor,
                    files.prefabs.get(&path).ok()?.data_block().ok()?.2,
                    None,
                )
                .values
            }
            _ => values.into(),
        };
        let Value::Asset(path) = field(&shared, "shader")? else {
            return None;
        };
        let (shader, set) = (
            files.shader(&path).ok()?,
            ShaderParameters::from_value(&field(values, "parameters")?)?,
        );
        let unsuited = shader.unsuited(is_for_screen).map(|it| {
            place
                .field(Path::field("shader"))
                .error(Kind::Reference, it)
        });
        let unused = fit(&shader.parameters, &to_stored(&set), None)
            .unused
            .into_iter()
            .map(|it| {
                let problem = format!("{} is unused by {path}: {}", it.value, it.reason);
                place
                    .field(format!("parameters.{}", it.path))
                    .warning(Kind::UnusedValue, problem)
            });
        Some(unsuited.into_iter().chain(unused).collect())
    };
    let has_shader = is_for_screen || descriptor.path == Material::ID.qualified_name();
    has_shader.then(check).flatten().unwrap_or_default()
}
