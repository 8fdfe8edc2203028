//! Writes a document in a layout that suits git.
//!
//! Git merges two changes only if an untouched line lies between them. So fields have blank lines
//! between them, and fixed dividers split the range of ids into gaps for new entities.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use serde::ser::Error;
use tenon_migrate::Stored;
use tenon_schema::{Entity, Value};

use super::value::{SerializedValue, in_key_order};
use super::{FORMAT_VERSION, escape};
use crate::document::check_forest;
use crate::{Document, Override, PrefabInstance, Record, StoredComponents, TreeError};

/// Why a document cannot be written: it could not be read back.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// Its records do not form a forest.
    #[error(transparent)]
    Tree(#[from] TreeError),
    /// A value of this entity nests too deeply, or repeats a key.
    #[error("entity {0} cannot be saved: {1}")]
    Value(Entity, serde_json::Error),
}

/// A divider stands before each multiple of this in an id's first byte.
const DIVIDER_STEP: usize = 2;

impl Document {
    /// The text of the document's file.
    pub fn to_text(&self) -> Result<String, WriteError> {
        Ok(String::from_utf8(self.to_bytes()?).expect("JSON is UTF-8"))
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        check_forest(self.records())?;
        let mut out = DocumentWriter {
            bytes: Vec::with_capacity(self.len() * 512),
            indent: 2,
            is_first: true,
        };
        out.text(&format!(
            "{{\n  \"format\": {FORMAT_VERSION},\n  \"entities\": {{"
        ));
        let mut records = self.records().peekable();
        for start in (0..0x80).step_by(DIVIDER_STEP) {
            out.line();
            out.text(&format!("\"#{start:02x}\": 0"));
            while let Some(record) =
                records.next_if(|record| ((record.id.0 >> 56) as usize) < start + DIVIDER_STEP)
            {
                out.record(record)
                    .map_err(|error| WriteError::Value(record.id, error))?;
            }
        }
        out.line();
        out.text("\"#end\": 0\n  }\n}\n");
        Ok(out.bytes)
    }
}

impl Record {
    /// Records as one line of JSON, like a file's `entities`. They need not form a forest.
    pub fn to_line<'a>(records: impl IntoIterator<Item = &'a Self>) -> Result<String, WriteError> {
        let mut out = DocumentWriter {
            bytes: Vec::new(),
            indent: 0,
            is_first: true,
        };
        out.text("{");
        for record in records {
            out.record(record)
                .map_err(|error| WriteError::Value(record.id, error))?;
        }
        out.text("}");
        let text = String::from_utf8(out.bytes).expect("JSON is UTF-8");
        // A line break inside a string is escaped, so each one here is layout.
        Ok(text.lines().map(str::trim_start).collect())
    }
}

type WriteResult = serde_json::Result<()>;

struct DocumentWriter {
    bytes: Vec<u8>,
    indent: usize,
    /// Whether the open object or list has no entry yet.
    is_first: bool,
}

impl DocumentWriter {
    fn text(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn json(&mut self, value: &(impl Serialize + ?Sized)) -> WriteResult {
        let mut serializer = serde_json::Serializer::with_formatter(&mut self.bytes, OneLine);
        value.serialize(&mut serializer)
    }

    fn start_line(&mut self, separator: &str) {
        let separator = if self.is_first { "\n" } else { separator };
        self.text(separator);
        self.bytes.resize(self.bytes.len() + 2 * self.indent, b' ');
        self.is_first = false;
    }

    /// Starts the next entry.
    fn line(&mut self) {
        self.start_line(",\n");
    }

    /// Starts the next entry, after a blank line unless it is the first.
    fn spaced_line(&mut self) {
        self.start_line(",\n\n");
    }

    fn entry(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> WriteResult {
        self.line();
        self.text(key);
        self.json(value)
    }

    fn nested(
        &mut self,
        [open, close]: [&str; 2],
        entries: impl FnOnce(&mut Self) -> WriteResult,
    ) -> WriteResult {
        self.text(open);
        (self.indent, self.is_first) = (self.indent + 1, true);
        entries(self)?;
        self.indent -= 1;
        if !std::mem::take(&mut self.is_first) {
            self.start_line("\n");
        }
        self.text(close);
        Ok(())
    }

    /// Writes the object that follows a key.
    fn object(&mut self, entries: impl FnOnce(&mut Self) -> WriteResult) -> WriteResult {
        self.nested([": {", "}"], entries)
    }

    fn record(&mut self, record: &Record) -> WriteResult {
        self.line();
        self.json(&format_args!("{}", record.id))?;
        self.object(|out| {
            out.entry("\"name\": ", &record.name)?;
            out.spaced_line();
            if let Some(parent) = record.parent.or(record.missing_parent) {
                out.text("\"parent\": ");
                match parent.inner {
                    Some(inner) => out.json(&format_args!("{}/{inner}", parent.record))?,
                    None => out.json(&format_args!("{}", parent.record))?,
                }
                out.line();
            }
            out.text("\"order\": ");
            match record.order.parts().nth(1) {
                Some(_) => out.json(&record.order.parts().collect::<Vec<_>>())?,
                None => out.json(&record.order.parts().next())?,
            }
            if let Some(instance) = &record.prefab {
                out.instance(instance)?;
            }
            out.components(&record.components)
        })
    }

    fn instance(&mut self, instance: &PrefabInstance) -> WriteResult {
        self.line();
        self.text("\"prefab\"");
        self.object(|out| {
            out.entry("\"path\": ", &instance.path)?;
            out.without(&instance.without)?;
            out.line();
            out.text("\"overrides\"");
            let mut changes = instance.overrides.iter().filter(|(_, it)| !it.is_empty());
            out.object(|out| changes.try_for_each(|(id, change)| out.change(*id, change)))
        })
    }

    fn change(&mut self, id: Entity, change: &Override) -> WriteResult {
        self.line();
        self.json(&format_args!("{id}"))?;
        self.object(|out| {
            if let Some(name) = &change.name {
                out.entry("\"name\": ", name)?;
            }
            if change.removed {
                out.entry("\"removed\": ", &true)?;
            }
            out.without(&change.without)?;
            out.components(&change.components)
        })
    }

    fn without(&mut self, types: &BTreeSet<String>) -> WriteResult {
        if types.is_empty() {
            Ok(())
        } else {
            self.entry("\"without\": ", types)
        }
    }

    fn components(&mut self, components: &StoredComponents) -> WriteResult {
        self.line();
        self.text("\"components\"");
        self.object(|out| {
            components.iter().try_for_each(|(name, stored)| {
                out.entry("", name)?;
                out.object(|out| out.block(stored))
            })
        })
    }

    fn block(&mut self, stored: &Stored) -> WriteResult {
        fn written(value: &Value) -> SerializedValue<'_> {
            SerializedValue {
                value,
                depth_in_file: Some(0),
            }
        }
        let values = in_key_order(&stored.values).map_err(serde_json::Error::custom)?;
        for (name, value) in values.iter() {
            self.spaced_line();
            self.json(&escape(name))?;
            self.text(": ");
            self.json(&written(value))?;
        }
        if !stored.unused.is_empty() {
            self.line();
            self.nested(["\"$unused\": [", "]"], |out| {
                let mut unused = stored.unused.iter();
                unused.try_for_each(|(path, value)| out.entry("", &(path, written(value))))
            })?;
        }
        self.entry("\"$version\": ", &stored.version)
    }
}

/// JSON on one line, with a space after each comma and colon.
struct OneLine;

impl serde_json::ser::Formatter for OneLine {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
