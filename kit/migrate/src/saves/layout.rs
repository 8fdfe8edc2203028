//! Where a save's version and displaced values go in the one value that the store holds.
//!
//! A save that has neither is the plain value. Otherwise they are under the key `tenon_save`: beside
//! a struct's fields, so that code which knows nothing of them still reads those, or else with the
//! value inside.

use super::{ROOT, block};
use crate::Stored;
use tenon_schema::Value;

const HEADER: &str = "tenon_save";
const VERSION: &str = "version";
const UNUSED: &str = "unused";

/// The block, with the whole value as its one attribute.
pub(super) fn read(saved: Value) -> Stored {
    let (Some(header), Some(entries)) = (header(&saved), saved.as_map()) else {
        return block(0, saved);
    };
    let beside = entries.iter().filter(|(key, _)| key != HEADER).cloned();
    let inside = saved.get(HEADER).and_then(|header| header.get(ROOT));
    let value = inside.map_or_else(|| Value::Map(beside.collect()), Value::clone);
    Stored {
        unused: header.unused,
        ..block(header.version, value)
    }
}

/// The inverse of [`read`].
pub(super) fn write(mut stored: Stored, is_struct: bool) -> Value {
    let (_, value) = stored.values.swap_remove(0);
    if stored.version == 0 && stored.unused.is_empty() && header(&value).is_none() {
        return value;
    }
    let pair = |(path, value)| Value::List(vec![Value::String(path), value]);
    let unused = stored.unused.into_iter().map(pair).collect();
    let mut header = vec![
        (VERSION.into(), Value::Int(stored.version.into())),
        (UNUSED.into(), Value::List(unused)),
    ];
    let mut entries = match value {
        Value::Map(fields) if is_struct && fields.iter().all(|(key, _)| key != HEADER) => fields,
        value => {
            header.push((ROOT.into(), value));
            Vec::new()
        }
    };
    entries.push((HEADER.into(), Value::Map(header)));
    Value::Map(entries)
}

struct Header {
    version: u32,
    unused: Vec<(String, Value)>,
}

/// Anything else under the header's key is the game's own data.
fn header(saved: &Value) -> Option<Header> {
    let header = saved.get(HEADER)?;
    let Value::Int(version) = header.get(VERSION)? else {
        return None;
    };
    let pair = |pair: &Value| match pair.as_list()? {
        [Value::String(path), value] => Some((path.clone(), value.clone())),
        _ => None,
    };
    let pairs = header.get(UNUSED)?.as_list()?.iter();
    Some(Header {
        version: u32::try_from(*version).ok()?,
        unused: pairs.map(pair).collect::<Option<_>>()?,
    })
}
