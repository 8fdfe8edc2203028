//! The JSON form of values and documents. `docs/file-formats.md` describes it.

mod read;
mod value;
mod write;

use std::borrow::Cow;

pub use read::ParseError;
pub use value::{Json, from_json, to_json};
pub use write::WriteError;

/// The version of the format that is written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 1;

/// Keys with a meaning of their own, without their `$`.
const RESERVED: [&str; 5] = ["entity", "asset", "float", "version", "unused"];

/// How deeply a file's values may nest: room for any field's value, within serde_json's limit.
const MAX_VALUE_DEPTH: usize = tenon_schema::MAX_DEPTH + 10;

/// Whether `key` is one or more `$` and then a reserved word.
fn looks_reserved(key: &str) -> bool {
    key.starts_with('$') && RESERVED.contains(&key.trim_start_matches('$'))
}

/// A user's key as it is written: with one more `$` if it could be taken for a reserved one.
fn escape(key: &str) -> Cow<'_, str> {
    if looks_reserved(key) {
        format!("${key}").into()
    } else {
        key.into()
    }
}

/// The user's key that a written one stands for, or `None` for a reserved key.
fn unescape(key: &str) -> Option<&str> {
    if looks_reserved(key) {
        Some(&key[1..]).filter(|key| key.starts_with('$'))
    } else {
        Some(key)
    }
}
