//! Converts between canonical values and the packed bytes that snapshots hold.

use std::fmt;

use crate::{
    Attribute, Body, Definition, Entity, IntKind, MAX_DEPTH, MAX_STATE_DEPTH, Shape, Value, Variant,
};

/// A value or some bytes did not match their shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackError {
    /// The data is not what the shape describes.
    Mismatch,
    /// The data nests more than so many levels.
    TooDeep(usize),
}

impl fmt::Display for PackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch => f.write_str("a value does not match its described type"),
            Self::TooDeep(most) => write!(f, "a value nests more than {most} levels deep"),
        }
    }
}

impl std::error::Error for PackError {}

/// Appends a canonical `value`.
///
/// Numbers are little-endian. A bool is a byte, and so is the flag before an option's contents.
/// Text, lists and maps start with a `u32` count. An enum is a `u32` index, then its data. All
/// else is its parts in order, with no padding.
pub fn pack_value(
    shape: &Shape,
    definitions: &[Definition],
    value: &Value,
    out: &mut Vec<u8>,
) -> Result<(), PackError> {
    let pack = |shape, value, out: &mut Vec<u8>| pack_value(shape, definitions, value, out);
    match (shape, value) {
        (Shape::Bool, Value::Bool(on)) => on.pack(out),
        (Shape::Int(kind), _) => pack_int(*kind, value, out).ok_or(PackError::Mismatch)?,
        (Shape::F32, Value::F32(number)) => number.pack(out),
        (Shape::F64, Value::F64(number)) => number.pack(out),
        (Shape::String, Value::String(text)) | (Shape::Asset(_), Value::Asset(text)) => {
            text.pack(out)
        }
        (Shape::Asset(_), Value::Null) => String::new().pack(out),
        (Shape::Entity, Value::Entity(entity)) => entity.pack(out),
        (Shape::Entity, Value::Null) => Entity::NONE.pack(out),
        (Shape::Option(inner), _) => {
            let contents = value.as_option();
            contents.is_some().pack(out);
            contents.map_or(Ok(()), |value| pack(inner, value, out))?;
        }
        (_, Value::List(items)) if shape.lanes() == Some(items.len()) => {
            items
                .iter()
                .try_for_each(|lane| pack(&Shape::F32, lane, out))?;
        }
        (Shape::List(item), Value::List(items)) => {
            items.len().pack(out);
            items.iter().try_for_each(|value| pack(item, value, out))?;
        }
        (Shape::Array(item, len), Value::List(items)) if items.len() == *len as usize => {
            items.iter().try_for_each(|value| pack(item, value, out))?;
        }
        (Shape::Tuple(shapes), Value::List(items)) if items.len() == shapes.len() => {
            for (shape, value) in shapes.iter().zip(items) {
                pack(shape, value, out)?;
            }
        }
        (Shape::Map(item), Value::Map(entries)) => {
            entries.len().pack(out);
            for (key, value) in entries {
                key.pack(out);
                pack(item, value, out)?;
            }
        }
        (Shape::Defined(index), _) => match &definitions[*index as usize].body {
            Body::Struct(fields) => {
                for field in fields {
                    let value = value.get(&field.name).ok_or(PackError::Mismatch)?;
                    pack(&field.shape, value, out)?;
                }
            }
            Body::Enum { variants, .. } => {
                let (name, data) = value.as_variant().ok_or(PackError::Mismatch)?;
                let index = variants.iter().position(|v| v.name == name);
                let index = index.ok_or(PackError::Mismatch)?;
                index.pack(out);
                match (&variants[index].data, data) {
                    (Some(shape), Some(data)) => pack(shape, data, out)?,
                    (None, None) => {}
                    _ => return Err(PackError::Mismatch),
                }
            }
        },
        _ => return Err(PackError::Mismatch),
    }
    Ok(())
}

fn pack_int(kind: IntKind, value: &Value, out: &mut Vec<u8>) -> Option<()> {
    let (min, max) = kind.bounds();
    let bytes = match value {
        Value::Int(n) if *n >= min && (*n < 0 || *n as u128 <= max) => n.to_le_bytes(),
        Value::String(digits) if kind == IntKind::I128 => {
            digits.parse::<i128>().ok()?.to_le_bytes()
        }
        Value::String(digits) if kind == IntKind::U128 => {
            digits.parse::<u128>().ok()?.to_le_bytes()
        }
        _ => return None,
    };
    out.extend_from_slice(&bytes[..kind.size()]);
    Some(())
}

/// Takes one canonical value from the front of `input`, which need not be trusted.
pub fn unpack_value(
    shape: &Shape,
    definitions: &[Definition],
    input: &mut &[u8],
) -> Result<Value, PackError> {
    // Values of no bytes, such as unit structs, could otherwise make a few bytes unpack to gigabytes.
    let for_its_bytes = input.len().saturating_mul(MAX_DEPTH);
    let values_left = for_its_bytes.saturating_add(1 << 20);
    Unpacker {
        definitions,
        input,
        values_left,
        max_depth: MAX_DEPTH,
    }
    .value(shape, 0)
}

/// Passes over one value at the front of `input`, which need not be trusted, without allocating.
pub fn skip_value(
    shape: &Shape,
    definitions: &[Definition],
    input: &mut &[u8],
) -> Result<(), PackError> {
    skip_items(shape, 1, definitions, input)
}

pub(crate) fn skip_items(
    shape: &Shape,
    count: u32,
    definitions: &[Definition],
    input: &mut &[u8],
) -> Result<(), PackError> {
    Unpacker {
        definitions,
        input,
        values_left: usize::MAX,
        max_depth: MAX_DEPTH,
    }
    .skip(shape, count, 0)
}

/// How many values [`unpack_value`] would make of `input`, unless that is more than `limit` or it
/// cannot be read. Nothing is allocated.
pub fn count_values(
    shape: &Shape,
    definitions: &[Definition],
    mut input: &[u8],
    limit: usize,
) -> Option<usize> {
    let mut unpacker = Unpacker {
        definitions,
        input: &mut input,
        values_left: limit,
        max_depth: MAX_DEPTH,
    };
    unpacker.skip(shape, 1, 0).ok()?;
    Some(limit - unpacker.values_left)
}

/// Like [`unpack_value`], to a depth of [`MAX_STATE_DEPTH`], for which the thread needs 32 MiB of stack.
/// Returns the value and how many values it is made of, or `None` if those are more than `limit`.
pub fn unpack_state(
    shape: &Shape,
    definitions: &[Definition],
    input: &mut &[u8],
    limit: usize,
) -> Result<Option<(Value, usize)>, PackError> {
    let mut counter = Unpacker {
        definitions,
        input: &mut { *input },
        values_left: usize::MAX,
        max_depth: MAX_STATE_DEPTH,
    };
    counter.skip(shape, 1, 0)?;
    let count = usize::MAX - counter.values_left;
    let mut unpacker = Unpacker {
        definitions,
        input,
        values_left: count,
        max_depth: MAX_STATE_DEPTH,
    };
    let value = (count <= limit)
        .then(|| unpacker.value(shape, 0))
        .transpose()?;
    Ok(value.map(|value| (value, count)))
}

struct Unpacker<'a, 'b> {
    definitions: &'a [Definition],
    input: &'a mut &'b [u8],
    values_left: usize,
    max_depth: usize,
}

impl Unpacker<'_, '_> {
    fn value(&mut self, shape: &Shape, depth: usize) -> Result<Value, PackError> {
        if depth > self.max_depth {
            return Err(PackError::TooDeep(self.max_depth));
        }
        self.values_left = self.values_left.checked_sub(1).ok_or(PackError::Mismatch)?;
        let depth = depth + 1;
        Ok(match shape {
            Shape::Bool => Value::Bool(self.fixed()?),
            Shape::Int(kind) => self.int(*kind)?,
            Shape::F32 => Value::F32(self.fixed()?),
            Shape::F64 => Value::F64(self.fixed()?),
            Shape::String => Value::String(self.text()?.into()),
            Shape::Vec2 | Shape::Vec3 | Shape::Vec4 | Shape::Quat | Shape::Color => {
                self.list(&Shape::F32, shape.lanes().unwrap_or(0) as u32, depth)?
            }
            Shape::Entity => self
                .fixed::<Entity>()?
                .some()
                .map_or(Value::Null, Value::Entity),
            Shape::Asset(_) => Some(self.text()?)
                .filter(|path| !path.is_empty())
                .map_or(Value::Null, |path| Value::Asset(path.into())),
            Shape::Option(inner) if self.fixed()? => self.value(inner, depth)?.some(),
            Shape::Option(_) => Value::Null,
            Shape::List(item) => {
                let len = self.fixed()?;
                self.list(item, len, depth)?
            }
            Shape::Array(item, len) => self.list(item, *len, depth)?,
            Shape::Tuple(shapes) => {
                let items = shapes.iter().map(|shape| self.value(shape, depth));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            Shape::Map(item) => {
                let entries = (0..self.fixed::<u32>()?)
                    .map(|_| Ok((self.text()?.to_owned(), self.value(item, depth)?)));
                let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
                entries.sort_by(|(a, _), (b, _)| a.cmp(b));
                Value::Map(entries)
            }
            Shape::Defined(index) => match &self.definitions[*index as usize].body {
                Body::Struct(fields) => {
                    let entries = fields
                        .iter()
                        .map(|f| Ok((f.name.clone(), self.value(&f.shape, depth)?)));
                    Value::Map(entries.collect::<Result<_, _>>()?)
                }
                Body::Enum { variants, .. } => {
                    let variant = self.variant(variants)?;
                    match &variant.data {
                        None => Value::String(variant.name.clone()),
                        Some(data) => {
                            Value::Map(vec![(variant.name.clone(), self.value(data, depth)?)])
                        }
                    }
                }
            },
        })
    }

    /// Passes over `count` values of one shape.
    fn skip(&mut self, shape: &Shape, count: u32, depth: usize) -> Result<(), PackError> {
        if depth > self.max_depth && count > 0 {
            return Err(PackError::TooDeep(self.max_depth));
        }
        let lanes = shape.lanes().unwrap_or(0);
        let times = |each: usize| each.checked_mul(count as usize).ok_or(PackError::Mismatch);
        let values_left = self.values_left.checked_sub(times(1 + lanes)?);
        self.values_left = values_left.ok_or(PackError::Mismatch)?;
        let size = match shape {
            Shape::Bool => 1,
            Shape::Int(kind) => kind.size(),
            Shape::F32 => 4,
            Shape::F64 | Shape::Entity => 8,
            _ if lanes > 0 => 4 * lanes,
            _ => return (0..count).try_for_each(|_| self.skip_parts(shape, depth + 1)),
        };
        self.bytes(times(size)?).map(drop)
    }

    /// Passes over one value of a shape that has no fixed size.
    fn skip_parts(&mut self, shape: &Shape, depth: usize) -> Result<(), PackError> {
        match shape {
            Shape::Option(inner) => {
                let is_some: bool = self.fixed()?;
                self.skip(inner, is_some.into(), depth)
            }
            Shape::List(item) => {
                let len = self.fixed()?;
                self.skip(item, len, depth)
            }
            Shape::Array(item, len) => self.skip(item, *len, depth),
            Shape::Tuple(shapes) => shapes.iter().try_for_each(|it| self.skip(it, 1, depth)),
            Shape::Map(item) => (0..self.fixed::<u32>()?).try_for_each(|_| {
                self.text()?;
                self.skip(item, 1, depth)
            }),
            Shape::Defined(index) => match &self.definitions[*index as usize].body {
                Body::Struct(fields) => {
                    (fields.iter()).try_for_each(|field| self.skip(&field.shape, 1, depth))
                }
                Body::Enum { variants, .. } => {
                    let variant = self.variant(variants)?;
                    (variant.data.as_ref()).map_or(Ok(()), |data| self.skip(data, 1, depth))
                }
            },
            // Text, and the path of an asset.
            _ => self.text().map(drop),
        }
    }

    fn list(&mut self, item: &Shape, len: u32, depth: usize) -> Result<Value, PackError> {
        let items = (0..len).map(|_| self.value(item, depth));
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn variant<'v>(&mut self, variants: &'v [Variant]) -> Result<&'v Variant, PackError> {
        let index: u32 = self.fixed()?;
        variants.get(index as usize).ok_or(PackError::Mismatch)
    }

    fn bytes(&mut self, len: usize) -> Result<&[u8], PackError> {
        self.input.split_off(..len).ok_or(PackError::Mismatch)
    }

    /// A type whose packed size is its size in memory.
    fn fixed<T: Attribute>(&mut self) -> Result<T, PackError> {
        Ok(T::unpack(&mut self.bytes(size_of::<T>())?))
    }

    fn text(&mut self) -> Result<&str, PackError> {
        let len: u32 = self.fixed()?;
        str::from_utf8(self.bytes(len as usize)?).map_err(|_| PackError::Mismatch)
    }

    fn int(&mut self, kind: IntKind) -> Result<Value, PackError> {
        let bytes = self.bytes(kind.size())?;
        let negative = kind.is_signed() && bytes[bytes.len() - 1] >= 0x80;
        let mut wide = [if negative { 0xff } else { 0 }; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        let (signed, unsigned) = (i128::from_le_bytes(wide), u128::from_le_bytes(wide));
        Ok(match negative {
            true if signed < i64::MIN.into() => Value::String(signed.to_string()),
            false if unsigned > u64::MAX.into() => Value::String(unsigned.to_string()),
            _ => Value::Int(signed),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};
    use std::fmt::Debug;

    use super::*;

    fn check<T: Attribute + PartialEq + Debug>(original: T, text: &str) {
        let value = original.to_value();
        assert_eq!(value.to_string(), text);
        let ((shape, definitions), mut bytes) = (crate::Shapes::of::<T>(), Vec::new());
        original.pack(&mut bytes);
        let mut rest = bytes.as_slice();
        assert_eq!(skip_value(&shape, &definitions, &mut rest), Ok(()));
        assert!(rest.is_empty());
        for cut in 0..bytes.len() {
            assert!(skip_value(&shape, &definitions, &mut &bytes[..cut]).is_err());
        }
        assert_eq!(T::from_value(&value), Some(original));
    }

    #[test]
    fn extreme_integers_come_back() {
        check(
            (i8::MIN, u64::MAX, i64::MIN),
            "[-128, 18446744073709551615, -9223372036854775808]",
        );
        check(u128::MAX, "\"340282366920938463463374607431768211455\"");
        check(i128::MIN, "\"-170141183460469231731687303715884105728\"");
    }

    #[test]
    fn nested_options_stay_apart() {
        check(
            vec![None, Some(None), Some(Some(1_u8))],
            r#"[null, {"$some": null}, 1]"#,
        );
        let lookalike = BTreeMap::from([("$some".to_string(), 1_u8)]);
        check(Some(lookalike), r#"{"$some": {"$some": 1}}"#);
    }

    #[test]
    fn only_text_keys_make_an_object() {
        check(
            HashMap::from([("b".to_string(), 1_u8), ("aa".into(), 2)]),
            r#"{"aa": 2, "b": 1}"#,
        );
        check(BTreeMap::from([(7_u8, true)]), "[[7, true]]");
    }

    #[test]
    fn characters_cells_and_ranges_come_back() {
        use std::cell::{Cell, RefCell};
        check(
            ('é', Cell::new(1_u8), RefCell::new(vec![true]), 2..5_u8),
            r#"["é", 1, [true], [2, 5]]"#,
        );
    }

    #[test]
    fn a_ray_is_its_origin_and_direction() {
        let (origin, direction) = (glam::Vec3::ONE, glam::Vec3::Y);
        check(
            crate::Ray { origin, direction },
            "[[1.0, 1.0, 1.0], [0.0, 1.0, 0.0]]",
        );
    }

    #[test]
    fn long_lists_pack_as_their_items_do() {
        fn check<T: Attribute + Clone + PartialEq + Debug>(item: impl Fn(u32) -> T) {
            let items = Vec::from_iter((0..3000).map(item));
            let mut ring = std::collections::VecDeque::from(items[1000..].to_vec());
            (items[..1000].iter().rev()).for_each(|item| ring.push_front(item.clone()));
            let (mut expected, mut list, mut from_ring) = (Vec::new(), Vec::new(), Vec::new());
            items.len().pack(&mut expected);
            items.iter().for_each(|item| item.pack(&mut expected));
            items.pack(&mut list);
            ring.pack(&mut from_ring);
            assert!(list == expected && from_ring == expected);
            assert_eq!(Vec::<T>::unpack(&mut list.as_slice()), items);
        }
        check(|n| n as u8);
        check(|n| -i128::from(n));
        check(|n| n % 3 == 0);
        check(|n| [n as u16; 17]);
        check(|n| glam::vec3(n as f32, 0.5, -1.0));
        check(|n| n.to_string());
    }

    #[test]
    fn values_are_counted_up_to_a_limit() {
        let value = (vec![glam::Vec3::X; 10], Some(String::new()), None::<u8>);
        let (shape, definitions) =
            crate::Shapes::of::<(Vec<glam::Vec3>, Option<String>, Option<u8>)>();
        let mut bytes = Vec::new();
        value.pack(&mut bytes);
        assert_eq!(count_values(&shape, &definitions, &bytes, 45), Some(45));
        assert_eq!(count_values(&shape, &definitions, &bytes, 44), None);
    }

    #[test]
    fn a_false_count_is_refused() {
        for item in [Shape::F32, Shape::Tuple(Vec::new())] {
            let list = Shape::List(Box::new(item));
            let unpacked = unpack_value(&list, &[], &mut &[0xff; 8][..]);
            assert_eq!(unpacked, Err(PackError::Mismatch));
        }
    }
}
