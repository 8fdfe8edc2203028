//! Runs an author's migrate function on stored values.

use super::{Stored, shortest_decimal};
use crate::{TypeDescriptor, Value};

/// Whether the author's migrate function must run before `stored` is fitted or edited.
pub fn needs_upgrade(descriptor: &TypeDescriptor, stored: &Stored) -> bool {
    descriptor.migrates && stored.version < descriptor.version
}

/// The block at the type's version. `run` gets the stored version and the values as a map, in the
/// form that a file gives them, and returns the new map.
///
/// `run` is called only if the block [needs it](needs_upgrade). Should it return anything but a
/// map, the block comes back as it was, and so still needs an upgrade.
pub fn upgrade<E>(
    descriptor: &TypeDescriptor,
    stored: &Stored,
    run: impl FnOnce(u32, Value) -> Result<Value, E>,
) -> Result<Stored, E> {
    if !needs_upgrade(descriptor, stored) {
        return Ok(stored.clone());
    }
    let values = run(
        stored.version,
        as_in_a_file(Value::Map(stored.values.clone())),
    )?;
    Ok(match as_in_a_file(values) {
        Value::Map(values) => Stored {
            version: descriptor.version,
            values,
            unused: stored.unused.clone(),
        },
        _ => stored.clone(),
    })
}

/// What saving and reading would make of `value`, so that a reload and a reopening agree.
fn as_in_a_file(mut value: Value) -> Value {
    value.visit_mut(&mut |value| match value {
        Value::F32(number) => *value = Value::F64(shortest_decimal(*number)),
        Value::Map(entries) => {
            // Of two entries with one key, the later wins.
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        _ => {}
    });
    value
}
