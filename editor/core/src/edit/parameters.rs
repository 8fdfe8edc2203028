//! Edits a shader's parameters as if they were attributes.

use tenon_migrate::{EditError, fit, value_in};
use tenon_schema::{Attribute, Path, Step};
use tenon_shader::{from_stored, to_stored};

use super::fields::change;
use crate::command::{Edit, Result, refused};
use crate::reading::{PARAMETERS, Reader, ShaderInUse};

/// The edit of a component's whole `parameters` that an edit of one of them comes to.
pub(super) fn as_whole_edit(
    reader: &Reader,
    (entity, position): (tenon_schema::Entity, usize),
    path: &Path,
    edit: &Edit,
) -> Result<Option<(Path, Edit)>> {
    let Some((path, in_use)) =
        inside(path).and_then(|it| Some((it, reader.shader_in_use(entity, position)?)))
    else {
        return Ok(None);
    };
    let (
        whole,
        ShaderInUse {
            shader,
            own,
            shared,
            ..
        },
    ) = (Path::field(PARAMETERS), in_use);
    let edit = match edit {
        Edit::ApplyToPrefab => return Ok(Some((whole, Edit::ApplyToPrefab))),
        Edit::TakeUnused(from) => Edit::TakeUnused(inside(from).unwrap_or_else(|| from.clone())),
        other => other.clone(),
    };
    let (descriptor, mut stored) = (&shader.parameters, to_stored(&own));
    let below = fit(descriptor, &to_stored(&shared), None).values;
    let fitted = fit(descriptor, &stored, Some(below)).values;
    let live = (0..descriptor.fields.len()).map(|it| value_in(descriptor, &fitted, it).clone());
    let invalid = |error: EditError| refused(format!("{}: {error}", shader.path));
    change(descriptor, &mut stored, &Vec::from_iter(live), &path, &edit).map_err(invalid)?;
    Ok(Some((
        whole,
        Edit::Set(from_stored(&shader, &stored).to_value()),
    )))
}

/// What follows `parameters` in a path that leads into them.
fn inside(path: &Path) -> Option<Path> {
    match &path.0[..] {
        [Step::Key(first), rest @ ..] if first == PARAMETERS && !rest.is_empty() => {
            Some(Path(rest.into()))
        }
        _ => None,
    }
}
