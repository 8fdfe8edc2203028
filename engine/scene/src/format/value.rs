//! A [`Value`] to and from JSON.

use std::borrow::{Borrow, Cow};
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tenon_migrate::shortest_decimal;
use tenon_schema::{Entity, FastSet, Value};

use super::{MAX_VALUE_DEPTH, escape, unescape};

/// Gives a [`Value`], or a reference to one, the JSON form that scene files use.
///
/// Read back, floats are `F64`s and a map's keys are sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Json<T = Value>(pub T);

/// A value as JSON.
pub fn to_json(value: &Value) -> serde_json::Value {
    serde_json::to_value(Json(value)).expect("every value has a JSON form")
}

/// The value that some JSON stands for.
pub fn from_json(json: &serde_json::Value) -> Result<Value, serde_json::Error> {
    Json::deserialize(json).map(|Json(value)| value)
}

impl<T: Borrow<Value>> Serialize for Json<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SerializedValue {
            value: self.0.borrow(),
            depth_in_file: None,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ValueSeed { depth: 0 }.deserialize(deserializer).map(Self)
    }
}

pub(super) struct SerializedValue<'a> {
    pub value: &'a Value,
    /// In a file keys are sorted, and what could not be read back is refused.
    pub depth_in_file: Option<usize>,
}

fn too_deep() -> String {
    format!("a value nests more than {MAX_VALUE_DEPTH} levels deep")
}

/// The entries in the order of their keys, or a message if two share one.
pub(super) fn in_key_order(
    entries: &[(String, Value)],
) -> Result<Cow<'_, [(String, Value)]>, String> {
    if entries.is_sorted_by(|(a, _), (b, _)| a < b) {
        return Ok(entries.into());
    }
    let mut sorted = entries.to_vec();
    sorted.sort_by(|(a, _), (b, _)| a.cmp(b));
    match sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(duplicate_key(&pair[0].0)),
        None => Ok(sorted.into()),
    }
}

pub(super) fn duplicate_key(key: &str) -> String {
    format!("duplicate key `{key}`")
}

impl Serialize for SerializedValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let in_file = self.depth_in_file.is_some();
        let depth_in_file = self.depth_in_file.map(|depth| depth + 1);
        if self.depth_in_file > Some(MAX_VALUE_DEPTH) {
            return Err(ser::Error::custom(too_deep()));
        }
        let nested = |value| SerializedValue {
            value,
            depth_in_file,
        };
        match self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(on) => serializer.serialize_bool(*on),
            Value::Int(number) => match (i64::try_from(*number), u64::try_from(*number)) {
                (Ok(number), _) => serializer.serialize_i64(number),
                (_, Ok(number)) => serializer.serialize_u64(number),
                _ => serializer.collect_str(number),
            },
            // In this range an `f32` is spelt just as the `f64` that it is read back as.
            Value::F32(number)
                if in_file && (*number == 0.0 || (1e-4..1e9).contains(&number.abs())) =>
            {
                serializer.serialize_f32(*number)
            }
            Value::F32(number) => Self::float(shortest_decimal(*number), serializer),
            Value::F64(number) => Self::float(*number, serializer),
            Value::String(text) => serializer.serialize_str(text),
            Value::Entity(entity) => {
                serializer.collect_map([("$entity", format_args!("{entity}"))])
            }
            Value::Asset(path) => serializer.collect_map([("$asset", path)]),
            Value::List(items) => serializer.collect_seq(items.iter().map(nested)),
            Value::Map(entries) => {
                let entries = if in_file {
                    in_key_order(entries).map_err(ser::Error::custom)?
                } else {
                    entries.into()
                };
                let mut map = serializer.serialize_map(Some(entries.len()))?;
                for (key, value) in entries.iter() {
                    map.serialize_entry(&escape(key), &nested(value))?;
                }
                map.end()
            }
        }
    }
}

impl SerializedValue<'_> {
    fn float<S: Serializer>(number: f64, serializer: S) -> Result<S::Ok, S::Error> {
        if number.is_finite() {
            serializer.serialize_f64(number)
        } else {
            serializer.collect_map([("$float", number.to_string())])
        }
    }
}

/// A string that is borrowed from the input where it can be.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct BorrowedText<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub(super) fn parse_id<E: de::Error>(text: &str) -> Result<Entity, E> {
    let id = text.parse().ok().filter(|_| !text.starts_with('+'));
    let refusal = || format!("`{text}` is not an entity id of up to 16 hexadecimal digits");
    id.ok_or_else(|| E::custom(refusal()))
}

/// Collects an object's entries in the order of their keys, and refuses a repeated key.
pub(super) struct SortedEntries<T> {
    entries: Vec<(String, T)>,
    /// Filled only once keys arrive out of order.
    seen: FastSet<String>,
}

impl<T> SortedEntries<T> {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            seen: FastSet::default(),
        }
    }

    /// The key is checked before `value` is read, so that an error has the key's line.
    pub fn add<E: de::Error>(
        &mut self,
        key: &str,
        value: impl FnOnce() -> Result<T, E>,
    ) -> Result<(), E> {
        let last = self.entries.last();
        if self.seen.is_empty() && last.is_some_and(|(last, _)| last.as_str() >= key) {
            self.seen
                .extend(self.entries.iter().map(|(key, _)| key.clone()));
        }
        if !self.seen.is_empty() && !self.seen.insert(key.into()) {
            return Err(E::custom(duplicate_key(key)));
        }
        self.entries.push((key.into(), value()?));
        Ok(())
    }

    pub fn finish(mut self) -> Vec<(String, T)> {
        if !self.seen.is_empty() {
            self.entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        self.entries
    }
}

#[derive(Clone, Copy)]
struct ValueSeed {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for ValueSeed {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > MAX_VALUE_DEPTH {
            return Err(de::Error::custom(too_deep()));
        }
        deserializer.deserialize_any(Self {
            depth: self.depth + 1,
        })
    }
}

impl<'de> Visitor<'de> for ValueSeed {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, on: bool) -> Result<Value, E> {
        Ok(Value::Bool(on))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Int(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::F64(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::String(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = SortedEntries::new();
        while let Some(BorrowedText(key)) = map.next_key()? {
            if let Some(key) = unescape(&key) {
                entries.add(key, || map.next_value_seed(self))?;
                continue;
            }
            let misused = || {
                de::Error::custom(format!(
                    "`{key}` cannot be used like this; as a map's key, write `${key}`"
                ))
            };
            let value = match &*key {
                _ if !entries.entries.is_empty() => return Err(misused()),
                "$entity" => Value::Entity(parse_id(&map.next_value::<BorrowedText>()?.0)?),
                "$asset" => Value::Asset(map.next_value()?),
                "$float" => {
                    let BorrowedText(text) = map.next_value()?;
                    Value::F64(text.parse().map_err(de::Error::custom)?)
                }
                _ => return Err(misused()),
            };
            return if map.next_key::<BorrowedText>()?.is_none() {
                Ok(value)
            } else {
                Err(misused())
            };
        }
        Ok(Value::Map(entries.finish()))
    }
}
