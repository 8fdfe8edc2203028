//! Translates a built-in, by the names of its fields and variants, for a guest that was built with
//! an earlier layout.

use tenon_schema::{
    Body, Definition, FastMap, Field, HostError, Shape, Value, Variant, count_values, pack_value,
    unpack_value,
};

const COMPONENT: Shape = Shape::Defined(0);
/// In one write. Unpacked, each takes many times its bytes.
const MAX_VALUES: usize = 1 << 22;
const FITS: &str = "the parser matched the earlier layout to the current one";

/// The definitions of two layouts. All that the earlier one has is in the current one.
pub(super) struct Translation<'a> {
    pub earlier: &'a [Definition],
    pub current: &'a [Definition],
}

impl Translation<'_> {
    /// The bytes that the guest gets for the component that the world holds.
    pub fn read(&self, held: &[u8]) -> Vec<u8> {
        let seen = self.as_seen(&COMPONENT, &COMPONENT, &self.unpack_held(held));
        packed(&COMPONENT, self.earlier, &seen)
    }

    /// The bytes that the world is to hold once the guest has written over `held`.
    pub fn write(&self, mut written: &[u8], held: Option<&[u8]>) -> Result<Vec<u8>, HostError> {
        let name = &self.current[0].name;
        let value = count_values(&COMPONENT, self.earlier, written, MAX_VALUES)
            .and_then(|_| unpack_value(&COMPONENT, self.earlier, &mut written).ok())
            .filter(|_| written.is_empty())
            .ok_or_else(|| {
                let text = format!("the bytes are no packed {name} of at most {MAX_VALUES} values");
                HostError::Refused(text)
            })?;
        let held = held.map_or_else(|| COMPONENT.blank(self.current), |it| self.unpack_held(it));
        let merged = self.merged(&COMPONENT, &COMPONENT, &value, &held);
        Ok(packed(&COMPONENT, self.current, &merged))
    }

    fn unpack_held(&self, mut held: &[u8]) -> Value {
        unpack_value(&COMPONENT, self.current, &mut held).expect("the world packs whole values")
    }

    /// A value of the shape `current`, as one of the shape `earlier`.
    pub fn as_seen(&self, earlier: &Shape, current: &Shape, held: &Value) -> Value {
        match (earlier, current, held) {
            (Shape::List(earlier), Shape::List(current), Value::List(items)) => {
                let items = items.iter().map(|it| self.as_seen(earlier, current, it));
                Value::List(items.collect())
            }
            (Shape::Map(earlier), Shape::Map(current), Value::Map(entries)) => {
                let seen =
                    |(key, it): &(String, _)| (key.clone(), self.as_seen(earlier, current, it));
                Value::Map(entries.iter().map(seen).collect())
            }
            (Shape::Option(earlier), Shape::Option(current), _) => (held.as_option())
                .map_or(Value::Null, |it| self.as_seen(earlier, current, it).some()),
            _ => match self.bodies(earlier, current) {
                Some((Body::Struct(known), Body::Struct(fields))) => {
                    let entries = known.iter().map(|known| {
                        let field = find_field(fields, &known.name).expect(FITS);
                        let held = held.get(&field.name).expect(FITS);
                        let seen = self.as_seen(&known.shape, &field.shape, held);
                        (known.name.clone(), seen)
                    });
                    Value::Map(entries.collect())
                }
                Some((Body::Enum { variants, default }, Body::Enum { variants: all, .. })) => {
                    let (name, data) = held.as_variant().expect(FITS);
                    let variant = find_variant(all, name).expect(FITS);
                    let is_it = |it: &&Variant| is_called(&variant.name, &variant.was, &it.name);
                    match variants.iter().find(is_it) {
                        Some(known) => variant_value(known, || {
                            let (earlier, current) = (known.data.as_ref()?, variant.data.as_ref()?);
                            Some(self.as_seen(earlier, current, data?))
                        }),
                        None => default.clone(),
                    }
                }
                _ => held.clone(),
            },
        }
    }

    /// `held`, with what the guest changed in the value that it has `written`.
    fn merged(&self, earlier: &Shape, current: &Shape, written: &Value, held: &Value) -> Value {
        if let (Shape::List(earlier), Shape::List(current)) = (earlier, current)
            && let (Value::List(written), Value::List(held)) = (written, held)
        {
            return Value::List(self.merged_items(earlier, current, written, held));
        }
        if let (Shape::Map(earlier), Shape::Map(current)) = (earlier, current)
            && let (Value::Map(written), Value::Map(held)) = (written, held)
        {
            let blank = current.blank(self.current);
            let held = FastMap::from_iter(held.iter().map(|(key, it)| (key, it)));
            let entries = written.iter().map(|(key, it)| {
                let held = held.get(key).copied().unwrap_or(&blank);
                (key.clone(), self.merged(earlier, current, it, held))
            });
            return Value::Map(entries.collect());
        }
        match (earlier, current) {
            (Shape::Option(earlier), Shape::Option(current)) => {
                let blank = current.blank(self.current);
                let held = held.as_option().unwrap_or(&blank);
                (written.as_option()).map_or(Value::Null, |it| {
                    self.merged(earlier, current, it, held).some()
                })
            }
            _ => match self.bodies(earlier, current) {
                Some((Body::Struct(known), Body::Struct(fields))) => {
                    let entries = fields.iter().map(|field| {
                        let held = held.get(&field.name).expect(FITS);
                        let is_it = |it: &&Field| is_called(&field.name, &field.was, &it.name);
                        let Some(known) = known.iter().find(is_it) else {
                            return (field.name.clone(), held.clone());
                        };
                        let written = written.get(&known.name).expect(FITS);
                        let value = self.merged(&known.shape, &field.shape, written, held);
                        (field.name.clone(), value)
                    });
                    Value::Map(entries.collect())
                }
                // A variant that the guest does not know stays, unless it chose another than it saw.
                Some(_) if self.as_seen(earlier, current, held) == *written => held.clone(),
                Some((Body::Enum { variants, .. }, Body::Enum { variants: all, .. })) => {
                    let (name, data) = written.as_variant().expect(FITS);
                    let variant = find_variant(all, name).expect(FITS);
                    variant_value(variant, || {
                        let earlier = find_variant(variants, name)?.data.as_ref()?;
                        let current = variant.data.as_ref()?;
                        let blank = current.blank(self.current);
                        let held = held.get(&variant.name).unwrap_or(&blank);
                        Some(self.merged(earlier, current, data?, held))
                    })
                }
                _ => written.clone(),
            },
        }
    }

    /// An item that the guest left unchanged is found wherever it has moved. Any other is laid over
    /// the one that had its index, unless that one was found elsewhere.
    fn merged_items(
        &self,
        earlier: &Shape,
        current: &Shape,
        written: &[Value],
        held: &[Value],
    ) -> Vec<Value> {
        let key = |seen: &Value| packed(earlier, self.earlier, seen);
        let mut indices: FastMap<Vec<u8>, Vec<usize>> = FastMap::default();
        for (index, item) in held.iter().enumerate().rev() {
            let seen = self.as_seen(earlier, current, item);
            indices.entry(key(&seen)).or_default().push(index);
        }
        let mut unclaimed = Vec::from_iter(held.iter().map(Some));
        let claim = |item| unclaimed[indices.get_mut(&key(item))?.pop()?].take();
        let unchanged = Vec::from_iter(written.iter().map(claim));
        let blank = current.blank(self.current);
        let items = written.iter().enumerate().map(|(index, item)| {
            let held = unchanged[index].or_else(|| *unclaimed.get(index)?);
            self.merged(earlier, current, item, held.unwrap_or(&blank))
        });
        items.collect()
    }

    fn bodies(&self, earlier: &Shape, current: &Shape) -> Option<(&Body, &Body)> {
        let (&Shape::Defined(earlier), &Shape::Defined(current)) = (earlier, current) else {
            return None;
        };
        let earlier = &self.earlier[earlier as usize];
        Some((&earlier.body, &self.current[current as usize].body))
    }
}

fn packed(shape: &Shape, definitions: &[Definition], value: &Value) -> Vec<u8> {
    let mut packed = Vec::new();
    pack_value(shape, definitions, value, &mut packed).expect(FITS);
    packed
}

pub(super) fn variant_value(variant: &Variant, data: impl FnOnce() -> Option<Value>) -> Value {
    match data() {
        Some(data) => Value::Map(vec![(variant.name.clone(), data)]),
        None => Value::String(variant.name.clone()),
    }
}

fn is_called(current: &str, was: &[String], name: &str) -> bool {
    current == name || was.iter().any(|was| was == name)
}

pub(super) fn find_field<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    fields.iter().find(|it| is_called(&it.name, &it.was, name))
}

pub(super) fn find_variant<'a>(variants: &'a [Variant], name: &str) -> Option<&'a Variant> {
    (variants.iter()).find(|it| is_called(&it.name, &it.was, name))
}
