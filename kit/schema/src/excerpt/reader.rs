//! Walks a live value beside its shape, and decides what to leave out.

use std::ops::Range;

use super::{Cut, Excerpt, ExcerptRequest, PackedValue, PageRange};
use crate::{Attribute, Body, Definition, MAX_DEPTH, Path, Shape, Step, Value};

/// How many items one excerpt holds for each that a page asks for, so that nesting cannot multiply them.
const ALLOWANCE_PER_ITEM: usize = 20;
/// The bytes of text that count as one item.
const BYTES_PER_ITEM: usize = 64;
/// An array of up to so many numbers is a vector or a matrix, and is never cut.
const SHORT_ARRAY: usize = 16;
/// The first items of a hash table cost a look at all its keys, so a longer one gives none unasked.
const SHORT_HASH_TABLE: usize = 1024;

/// Something that an excerpt can be taken of, such as any [`Attribute`].
pub trait ExcerptSource {
    /// Hands its parts to `reader`, and returns what that makes of them.
    fn offer(&self, reader: &mut ExcerptReader<'_>) -> Option<Value>;
}

impl<T: Attribute> ExcerptSource for T {
    fn offer(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        self.excerpt(reader)
    }
}

/// The fields of a tuple or of an enum's variant.
#[doc(hidden)]
pub struct Fields<'a>(pub &'a [&'a dyn ExcerptSource]);

impl ExcerptSource for Fields<'_> {
    fn offer(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.fields(self.0)
    }
}

/// A list's item, or a map's key and value.
pub(crate) type CollectionItem<'a> = (&'a dyn ExcerptSource, Option<&'a dyn ExcerptSource>);

/// Makes an [`Excerpt`] of the parts that [`Attribute::excerpt`] hands it.
///
/// Above the requested part it follows only the request's path, and passes the part's value up as it is.
pub struct ExcerptReader<'a> {
    request: &'a ExcerptRequest,
    pub(super) definitions: &'a [Definition],
    /// The shape and the path of the part that is being read.
    pub(super) shape: &'a Shape,
    path: Path,
    /// The shapes around it, outermost first.
    around: Vec<&'a Shape>,
    /// How many more items may be given unasked.
    allowance: usize,
    first: usize,
    cuts: Vec<Cut>,
    scratch: Vec<u8>,
}

impl<'a> ExcerptReader<'a> {
    pub(super) fn run(
        request: &'a ExcerptRequest,
        field: &dyn ExcerptSource,
        shape: &'a Shape,
        definitions: &'a [Definition],
    ) -> Option<Excerpt> {
        let asked = request.page.and_then(|page| page.count).unwrap_or(0) as usize;
        let mut reader = Self {
            request,
            definitions,
            shape,
            path: Path(vec![request.path.0.first()?.clone()]),
            around: Vec::new(),
            allowance: (asked.max(PageRange::ITEMS)).saturating_mul(ALLOWANCE_PER_ITEM),
            first: 0,
            cuts: Vec::new(),
            scratch: Vec::new(),
        };
        Some(Excerpt {
            value: field.offer(&mut reader)?,
            first: reader.first as u32,
            cuts: reader.cuts,
        })
    }

    /// The next step towards the requested part, until that is reached.
    pub(super) fn next_step(&self) -> Option<&'a Step> {
        self.request.path.0.get(self.path.0.len())
    }

    /// The range that was asked of this very part.
    fn page(&self) -> Option<PageRange> {
        let is_requested = self.path.0.len() == self.request.path.0.len();
        self.request.page.filter(|_| is_requested)
    }

    fn cut(&mut self, total: usize) {
        self.cuts.push(Cut {
            path: self.path.clone(),
            total: total as u32,
        });
    }

    /// Reads a part of this one. The contents of an option have no step of their own.
    fn inside(
        &mut self,
        step: Option<Step>,
        shape: &'a Shape,
        part: &dyn ExcerptSource,
    ) -> Option<Value> {
        // One level is kept for the lanes of a vector.
        if self.around.len() + 1 >= MAX_DEPTH {
            return None;
        }
        let steps = self.path.0.len();
        self.path.0.extend(step);
        self.around.push(std::mem::replace(&mut self.shape, shape));
        // A type that contains itself can be large without any list.
        let recurs = matches!(shape, Shape::Defined(_))
            && self.path.0.len() > self.request.path.0.len()
            && self.around.contains(&shape);
        let value = if recurs && self.allowance == 0 {
            self.cut(1);
            Some(Value::Null)
        } else {
            self.allowance -= usize::from(recurs);
            part.offer(self)
        };
        self.shape = self.around.pop()?;
        self.path.0.truncate(steps);
        value
    }

    /// Reads a value that can only be packed whole.
    pub(crate) fn packed(&mut self, pack: &dyn Fn(&mut Vec<u8>)) -> Option<Value> {
        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        pack(&mut bytes);
        let value = PackedValue(&bytes).offer(self);
        self.scratch = bytes;
        value
    }

    pub(crate) fn text(&mut self, text: &str) -> Option<Value> {
        if self.next_step().is_some() {
            return None;
        }
        let (len, page) = (text.len(), self.page());
        let cost = len.saturating_sub(PageRange::BYTES) / BYTES_PER_ITEM;
        let is_short = len <= PageRange::WHOLE_TEXT && (page.is_some() || cost <= self.allowance);
        let usual = if is_short { len } else { PageRange::BYTES };
        if is_short {
            self.allowance = self.allowance.saturating_sub(cost);
        }
        let bytes = page.map_or(0..usual, |page| range_of(page, usual, len));
        let [start, end] = [bytes.start, bytes.end].map(|at| text.ceil_char_boundary(at.min(len)));
        if page.is_some() {
            self.first = start;
        }
        if end - start < len {
            self.cut(len);
        }
        Some(Value::String(text[start..end].into()))
    }

    pub(crate) fn option(&mut self, contents: Option<&dyn ExcerptSource>) -> Option<Value> {
        let Shape::Option(shape) = self.shape else {
            return None;
        };
        let Some(contents) = contents else {
            return self.next_step().is_none().then_some(Value::Null);
        };
        let value = self.inside(None, shape, contents)?;
        let looks_through = self.next_step().is_some() || self.page().is_some();
        Some(if looks_through { value } else { value.some() })
    }

    /// Reads a struct or a tuple.
    #[doc(hidden)]
    pub fn fields(&mut self, parts: &[&dyn ExcerptSource]) -> Option<Value> {
        let fields = match self.shape {
            Shape::Tuple(shapes) => {
                if let Some(step) = self.next_step() {
                    let index = index_of(step)?;
                    return self.inside(Some(step.clone()), shapes.get(index)?, *parts.get(index)?);
                }
                let items = shapes.iter().zip(parts).enumerate();
                let items = items.map(|(index, (shape, part))| {
                    self.inside(Some(Step::Index(index)), shape, *part)
                });
                return items.collect::<Option<_>>().map(Value::List);
            }
            _ => match self.body()? {
                Body::Struct(fields) => fields,
                Body::Enum { .. } => return None,
            },
        };
        let mut fields = fields.iter().zip(parts);
        if let Some(step) = self.next_step() {
            let (field, part) = fields.find(|(field, _)| is_key(step, &field.name))?;
            return self.inside(Some(step.clone()), &field.shape, *part);
        }
        let entries =
            fields.map(|(field, part)| self.entry(field.name.clone(), &field.shape, *part));
        entries.collect::<Option<_>>().map(Value::Map)
    }

    /// Reads an enum.
    #[doc(hidden)]
    pub fn variant(&mut self, index: u32, data: Option<&dyn ExcerptSource>) -> Option<Value> {
        let Body::Enum { variants, .. } = self.body()? else {
            return None;
        };
        let variant = variants.get(index as usize)?;
        match (variant.data.as_ref().zip(data), self.next_step()) {
            (None, None) => Some(Value::String(variant.name.clone())),
            (Some((shape, data)), None) => {
                let entry = self.entry(variant.name.clone(), shape, data)?;
                Some(Value::Map(vec![entry]))
            }
            (Some((shape, data)), Some(step)) if is_key(step, &variant.name) => {
                self.inside(Some(step.clone()), shape, data)
            }
            _ => None,
        }
    }

    pub(super) fn body(&self) -> Option<&'a Body> {
        match self.shape {
            Shape::Defined(index) => Some(&self.definitions.get(*index as usize)?.body),
            _ => None,
        }
    }

    fn entry(
        &mut self,
        key: String,
        shape: &'a Shape,
        part: &dyn ExcerptSource,
    ) -> Option<(String, Value)> {
        let value = self.inside(Some(Step::Key(key.clone())), shape, part)?;
        Some((key, value))
    }

    /// Whether it is looking for one key of a map, and so needs the entries in no order.
    fn seeks_key(&self) -> bool {
        matches!(self.shape, Shape::Map(_)) && self.next_step().is_some()
    }

    /// Which of a collection's `len` items to hand to [`ExcerptReader::items`].
    pub(crate) fn choose(&mut self, len: usize) -> Range<usize> {
        let is_short_array = len <= SHORT_ARRAY
            && matches!(self.shape, Shape::Array(item, _) if matches!(**item, Shape::F32 | Shape::Int(_)));
        let range = match (self.next_step(), self.page()) {
            (Some(_), _) if self.seeks_key() => return 0..len,
            (Some(step), _) => {
                let index = index_of(step).filter(|&index| index < len);
                return index.map_or(0..0, |index| index..index + 1);
            }
            (None, Some(page)) => {
                let range = range_of(page, PageRange::ITEMS, len);
                self.first = range.start;
                range
            }
            (None, None) if is_short_array => 0..len,
            (None, None) => {
                let count = len.min(PageRange::ITEMS).min(self.allowance);
                self.allowance -= count;
                0..count
            }
        };
        if range.len() < len {
            self.cut(len);
        }
        range
    }

    /// Reads the `chosen` items of a list, an array or a map. `items` starts at the first of them.
    pub(crate) fn items(
        &mut self,
        chosen: Range<usize>,
        items: &mut dyn Iterator<Item = CollectionItem<'_>>,
    ) -> Option<Value> {
        let mut items = chosen.zip(items);
        if let Shape::Map(shape) = self.shape {
            let mut entries = items.map(|(_, (key, value))| Some((whole_text(key)?, value?)));
            if let Some(step) = self.next_step() {
                let (_, value) =
                    entries.find_map(|entry| entry.filter(|it| is_key(step, &it.0)))?;
                return self.inside(Some(step.clone()), shape, value);
            }
            let entries = entries.map(|entry| entry.and_then(|it| self.entry(it.0, shape, it.1)));
            return entries.collect::<Option<_>>().map(Value::Map);
        }
        let (Shape::List(shape) | Shape::Array(shape, _)) = self.shape else {
            return None;
        };
        let next_step = self.next_step();
        let mut read = |(index, item): (usize, CollectionItem<'_>)| {
            let step = Some(next_step.cloned().unwrap_or(Step::Index(index)));
            match item {
                (item, None) => self.inside(step, shape, item),
                (key, Some(value)) => self.inside(step, shape, &Fields(&[key, value])),
            }
        };
        match next_step {
            Some(_) => read(items.next()?),
            None => items.map(read).collect::<Option<_>>().map(Value::List),
        }
    }

    /// Reads a hash table in the order of its canonical value, which edits count by. `entries`
    /// packs each key, and gives the entry that it belongs to.
    pub(crate) fn hash_table<'t>(
        &mut self,
        len: usize,
        entries: &mut dyn FnMut(&mut Vec<u8>) -> Option<CollectionItem<'t>>,
    ) -> Option<Value> {
        if self.next_step().is_none() && self.page().is_none() {
            if len > SHORT_HASH_TABLE || len > self.allowance {
                self.cut(len);
                return self.items(0..0, &mut std::iter::empty());
            }
            self.allowance -= len.saturating_sub(PageRange::ITEMS);
        }
        let chosen = self.choose(len);
        // Text keys sort without the count that they are packed behind.
        let count_bytes = match self.shape {
            Shape::Map(_) => size_of::<u32>(),
            _ => 0,
        };
        let (mut keys, mut rows, mut start) = (Vec::new(), Vec::with_capacity(len), 0);
        while let Some(item) = entries(&mut keys) {
            rows.push((start + count_bytes..keys.len(), item));
            start = keys.len();
        }
        let key = |(span, _): &(Range<usize>, CollectionItem<'t>)| &keys[span.clone()];
        if !self.seeks_key() && !chosen.is_empty() {
            rows.select_nth_unstable_by_key(chosen.start, key);
            rows[chosen.start..].select_nth_unstable_by_key(chosen.len() - 1, key);
            rows[chosen.clone()].sort_unstable_by_key(key);
        }
        self.items(chosen.clone(), &mut rows[chosen].iter().map(|row| row.1))
    }
}

fn range_of(page: PageRange, usual: usize, len: usize) -> Range<usize> {
    let first = len.min(page.first as usize);
    let count = page.count.map_or(usual, |count| count as usize);
    first..len.min(first.saturating_add(count))
}

/// As elsewhere, `waves.2` means `waves[2]`.
fn index_of(step: &Step) -> Option<usize> {
    match step {
        Step::Index(index) => Some(*index),
        Step::Key(key) => key.parse().ok(),
    }
}

fn is_key(step: &Step, name: &str) -> bool {
    matches!(step, Step::Key(key) if key == name)
}

/// A map's key, which names its entry and so is never cut.
fn whole_text(key: &dyn ExcerptSource) -> Option<String> {
    let request = ExcerptRequest {
        path: Path::field(""),
        page: Some(PageRange {
            first: 0,
            count: Some(u32::MAX),
        }),
    };
    match request.answer(key, &Shape::String, &[])?.value {
        Value::String(text) => Some(text),
        _ => None,
    }
}
