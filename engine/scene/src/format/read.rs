//! Reads a document straight from its text, with no tree in between.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use tenon_migrate::Stored;
use tenon_schema::{Entity, FastSet};

use super::value::{BorrowedText, SortedEntries, duplicate_key, parse_id};
use super::{FORMAT_VERSION, Json, unescape};
use crate::{
    Document, EntityAddress, Override, PrefabInstance, Record, SiblingOrder, StoredComponents,
    TreeError,
};

/// Text that is not a document.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl Document {
    /// Reads the text of a scene or a prefab.
    pub fn from_text(text: &str) -> Result<Self, ParseError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let file: FileJson = serde_json::from_str(text).map_err(|error| explain(text, &error))?;
        check_format(text, file.format.0)?;
        let EntitiesJson { mut records, keys } = file.entities;
        // One branch deletes an entity, another gives it a child, and git merges them with no conflict.
        let ids: FastSet<_> = records.iter().map(|record| record.id).collect();
        for record in &mut records {
            if record.parent.is_some_and(|it| !ids.contains(&it.record)) {
                let record = Arc::make_mut(record);
                record.missing_parent = record.parent.take();
            }
        }
        Self::from_shared(records).map_err(|error| {
            let (TreeError::NoSuchEntity(id)
            | TreeError::DuplicateId(id)
            | TreeError::BadId(id)
            | TreeError::Cycle(id)
            | TreeError::MissingParent { child: id, .. }) = error;
            // A key that is borrowed from the text tells where it stood.
            let key = keys.iter().rfind(|key| key.parse() == Ok(id));
            let offset = key.and_then(|key| key.as_ptr().addr().checked_sub(text.as_ptr().addr()));
            at_offset(text, offset, error.to_string())
        })
    }
}

impl Record {
    /// Reads what [`Record::to_line`] wrote. No parent counts as missing.
    pub fn from_line(text: &str) -> Result<Vec<Arc<Self>>, ParseError> {
        let entities = serde_json::from_str::<EntitiesJson>(text);
        Ok(entities.map_err(|error| explain(text, &error))?.records)
    }
}

fn at_offset(text: &str, offset: Option<usize>, cause: String) -> ParseError {
    let before = offset.and_then(|offset| text.get(..offset));
    let line = 1 + before.unwrap_or_default().matches('\n').count();
    ParseError { line, cause }
}

fn check_format(text: &str, format: u64) -> Result<(), ParseError> {
    let cause = match format {
        0 => "there is no format 0".into(),
        _ if format > FORMAT_VERSION.into() => {
            format!(
                "the file is from a newer Tenon: it has format {format}, and this version reads up to {FORMAT_VERSION}"
            )
        }
        _ => return Ok(()),
    };
    Err(at_offset(text, text.find("\"format\""), cause))
}

/// Finds the cause behind a syntax error.
fn explain(text: &str, error: &serde_json::Error) -> ParseError {
    #[derive(Deserialize)]
    struct FileHeader {
        format: WholeNumber<u64>,
    }
    if let Ok(FileHeader { format }) = serde_json::from_str(text)
        && let Err(newer) = check_format(text, format.0)
    {
        return newer;
    }
    let markers = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
    let is_marker = |line: &str| markers.iter().any(|marker| line.starts_with(marker));
    if let Some(index) = text.lines().position(is_marker) {
        return ParseError {
            line: index + 1,
            cause: "a merge conflict marker is left in the file; resolve the conflict first".into(),
        };
    }
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(message, _)| message);
    let kind = if error.is_data() { "" } else { "broken JSON: " };
    ParseError {
        line: error.line().max(1),
        cause: format!("{kind}{message}"),
    }
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `format` and `entities`"
)]
struct FileJson<'a> {
    format: WholeNumber<u64>,
    #[serde(borrow)]
    entities: EntitiesJson<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entity's object")]
struct RecordJson {
    #[serde(default)]
    name: String,
    parent: Option<ParentJson>,
    #[serde(default)]
    order: OrderJson,
    #[serde(default)]
    components: ComponentsJson,
    prefab: Option<Box<InstanceJson>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the prefab's `path`")]
struct InstanceJson {
    path: String,
    #[serde(default)]
    without: BTreeSet<String>,
    #[serde(default)]
    overrides: OverridesJson,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an override's object")]
struct OverrideJson {
    name: Option<String>,
    #[serde(default)]
    removed: bool,
    #[serde(default)]
    without: BTreeSet<String>,
    #[serde(default)]
    components: ComponentsJson,
}

impl RecordJson {
    fn into_record(self, id: Entity) -> Record {
        let prefab = self.prefab.map(|form| {
            Box::new(PrefabInstance {
                path: form.path,
                without: form.without,
                overrides: form.overrides.0,
            })
        });
        let parent = self.parent.map(|parent| parent.0);
        Record {
            id,
            name: self.name,
            parent,
            missing_parent: None,
            order: self.order.0,
            components: self.components.0,
            prefab,
        }
    }
}

/// Implements `Deserialize` through a visitor with the given methods.
macro_rules! visited {
    ($ty:ty, $expecting:literal, $($methods:tt)*) => {
        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct JsonVisitor;
                impl<'de> Visitor<'de> for JsonVisitor {
                    type Value = $ty;

                    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                        f.write_str($expecting)
                    }

                    $($methods)*
                }
                deserializer.deserialize_any(JsonVisitor)
            }
        }
    };
}

struct EntitiesJson<'a> {
    records: Vec<Arc<Record>>,
    keys: Vec<Cow<'a, str>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for EntitiesJson<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self {
            records: Vec::new(),
            keys: Vec::new(),
        })
    }
}

impl<'de: 'a, 'a> Visitor<'de> for EntitiesJson<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of entities by id")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(BorrowedText(key)) = map.next_key()? {
            if key.starts_with('#') {
                // A divider holds nothing, so anything but a number here would be lost.
                map.next_value::<WholeNumber<u64>>()?;
                continue;
            }
            let id = parse_id(&key)?;
            self.records
                .push(Arc::new(map.next_value::<RecordJson>()?.into_record(id)));
            self.keys.push(key);
        }
        Ok(self)
    }
}

/// A whole number, which may be typed as `1.0`.
struct WholeNumber<T>(T);

impl<'de, T: TryFrom<i128>> Deserialize<'de> for WholeNumber<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let pointed = || Some(number.as_f64().filter(|float| float.fract() == 0.0)? as i128);
        let whole = number.as_i128().or_else(pointed);
        let whole = whole.and_then(|whole| whole.try_into().ok());
        whole.map(Self).ok_or_else(|| {
            let name = std::any::type_name::<T>();
            de::Error::custom(format!(
                "expected a whole number that fits {name}, not {number}"
            ))
        })
    }
}

struct ParentJson(EntityAddress);

visited! { ParentJson, "the parent's id",
    fn visit_str<E: de::Error>(self, text: &str) -> Result<ParentJson, E> {
        Ok(ParentJson(match text.split_once('/') {
            Some((record, inner)) => EntityAddress { record: parse_id(record)?, inner: Some(parse_id(inner)?) },
            None => parse_id::<E>(text)?.into(),
        }))
    }
}

#[derive(Default)]
struct OrderJson(SiblingOrder);

visited! { OrderJson, "a whole number, or a list of them",
    fn visit_i64<E>(self, number: i64) -> Result<OrderJson, E> {
        Ok(OrderJson(number.into()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<OrderJson, E> {
        self.visit_i64(number.try_into().map_err(E::custom)?)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<OrderJson, E> {
        self.visit_i64(WholeNumber::deserialize(de::value::F64Deserializer::new(number))?.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<OrderJson, A::Error> {
        let parts = Vec::deserialize(de::value::SeqAccessDeserializer::new(seq))?;
        Ok(OrderJson(SiblingOrder::from_parts(parts.into_iter().map(|WholeNumber(part)| part))))
    }
}

#[derive(Default)]
struct OverridesJson(BTreeMap<Entity, Override>);

visited! { OverridesJson, "an object of overrides by id",
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<OverridesJson, A::Error> {
        let mut overrides = BTreeMap::new();
        while let Some(BorrowedText(key)) = map.next_key()? {
            let id = parse_id(&key)?;
            if overrides.contains_key(&id) {
                return Err(de::Error::custom(duplicate_key(&key)));
            }
            let OverrideJson { name, removed, without, components } = map.next_value()?;
            overrides.insert(id, Override { name, removed, without, components: components.0 });
        }
        // These are never written, so a document that held one would differ from its own file.
        overrides.retain(|_, change| !change.is_empty());
        Ok(OverridesJson(overrides))
    }
}

#[derive(Default)]
struct ComponentsJson(StoredComponents);

visited! { ComponentsJson, "an object of components by type",
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ComponentsJson, A::Error> {
        let mut blocks = SortedEntries::new();
        while let Some(BorrowedText(name)) = map.next_key()? {
            blocks.add(&name, || map.next_value().map(|BlockJson(stored)| stored))?;
        }
        Ok(ComponentsJson(StoredComponents(blocks.finish())))
    }
}

struct BlockJson(Stored);

visited! { BlockJson, "an object of a component's fields",
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<BlockJson, A::Error> {
        let (mut values, mut version, mut unused) = (SortedEntries::new(), None, None);
        while let Some(BorrowedText(key)) = map.next_key()? {
            match (unescape(&key), &*key) {
                (Some(key), _) => values.add(key, || map.next_value().map(|Json(value)| value))?,
                (_, "$version") if version.is_none() => version = Some(map.next_value::<WholeNumber<_>>()?.0),
                (_, "$unused") if unused.is_none() => unused = Some(map.next_value::<Vec<(String, Json)>>()?),
                (_, "$version" | "$unused") => return Err(de::Error::custom(duplicate_key(&key))),
                _ => return Err(de::Error::custom(format!("`{key}` cannot be a field's name"))),
            }
        }
        let unused = unused.into_iter().flatten().map(|(path, Json(value))| (path, value)).collect();
        Ok(BlockJson(Stored { version: version.unwrap_or(0), values: values.finish(), unused }))
    }
}
