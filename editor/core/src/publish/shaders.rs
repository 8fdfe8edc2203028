//! Shows a shader's parameters as fields of the component that holds them.

use std::sync::Arc;

use tenon_migrate::{Unused, fit, value_in};
use tenon_schema::{Body, Builtin, Definition, Material, Path, Shape, Value};
use tenon_shader::to_stored;

use crate::reading::{PARAMETERS, ShaderInUse};
use crate::view::Block;

/// Hides the fields of a `Material` or an `Environment` that have no effect.
pub(super) fn hide_unused_fields(block: &mut Block) {
    let fields = block
        .descriptor
        .iter()
        .flat_map(|it| &it.fields)
        .zip(&block.values);
    let is_shared =
        block.type_name == Material::NAME && matches!(block.values.first(), Some(Value::Asset(_)));
    let unused = fields.filter(|(field, value)| match &*field.name {
        PARAMETERS => value.as_map().is_some_and(<[_]>::is_empty),
        name => is_shared && name != "asset",
    });
    block
        .hidden
        .extend(unused.map(|(field, _)| Path::field(&field.name)));
}

/// Puts a struct of the shader's parameters in the place of the map that holds their values.
pub(super) fn show_parameters(block: &mut Block, in_use: ShaderInUse) {
    let Some((descriptor, index)) = block.descriptor.as_mut().and_then(|it| {
        let index = it.field(PARAMETERS)?.0;
        Some((Arc::make_mut(it), index))
    }) else {
        return;
    };
    let (parameters, whole) = (&in_use.shader.parameters, Path::field(PARAMETERS));
    let own = to_stored(&in_use.own);
    let fitted = fit(
        parameters,
        &own,
        Some(fit(parameters, &to_stored(&in_use.shared), None).values),
    );
    let values = |set| {
        let fields = parameters.fields.iter().enumerate();
        Value::Map(
            fields
                .map(|(index, it)| (it.name.clone(), value_in(parameters, set, index).clone()))
                .collect(),
        )
    };
    let field = &mut descriptor.fields[index];
    (field.shape, field.default) = (
        Shape::Defined(descriptor.definitions.len() as u32),
        values(&[]),
    );
    descriptor.definitions.push(Definition {
        name: "Parameters".into(),
        body: Body::Struct(parameters.fields.clone()),
    });
    block.values[index] = values(&fitted.values);

    let inside = |path: &Path| Path([&whole.0[..], &path.0].concat());
    for paths in [&mut block.set, &mut block.tuned] {
        if paths.extract_if(.., |it| it.starts_with(&whole)).count() > 0 {
            paths.extend(own.set_paths(parameters).iter().map(inside));
        }
    }
    block
        .unused
        .extend(fitted.unused.into_iter().map(|it| Unused {
            path: inside(&it.path),
            ..it
        }));
    let named = Path::field(if matches!(block.values[0], Value::Asset(_)) {
        "asset"
    } else {
        "shader"
    });
    block.flags.extend(in_use.problem.map(|it| (named, it)));
}
