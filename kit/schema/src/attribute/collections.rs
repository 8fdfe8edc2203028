//! Options, tuples and collections as attributes.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use crate::{Attribute, ExcerptReader, ExcerptSource, Shape, Shapes, Value};

impl<T: Attribute> Attribute for Option<T> {
    fn shape(shapes: &mut Shapes) -> Shape {
        Shape::Option(Box::new(T::shape(shapes)))
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.is_some().pack(out);
        if let Some(value) = self {
            value.pack(out);
        }
    }

    fn unpack(input: &mut &[u8]) -> Self {
        bool::unpack(input).then(|| T::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.option(self.as_ref().map(source))
    }
}

fn source<T: Attribute>(value: &T) -> &dyn ExcerptSource {
    value
}

fn excerpt_items<'t, T: Attribute>(
    items: impl ExactSizeIterator<Item = &'t T>,
    reader: &mut ExcerptReader<'_>,
) -> Option<Value> {
    let chosen = reader.choose(items.len());
    let mut items = items.skip(chosen.start).map(|item| (source(item), None));
    reader.items(chosen, &mut items)
}

fn excerpt_entries<'t, K: Attribute, V: Attribute>(
    entries: impl ExactSizeIterator<Item = (&'t K, &'t V)>,
    reader: &mut ExcerptReader<'_>,
) -> Option<Value> {
    let chosen = reader.choose(entries.len());
    let mut entries =
        (entries.skip(chosen.start)).map(|(key, value)| (source(key), Some(source(value))));
    reader.items(chosen, &mut entries)
}

impl<T: Attribute, const N: usize> Attribute for [T; N] {
    fn shape(shapes: &mut Shapes) -> Shape {
        Shape::Array(Box::new(T::shape(shapes)), N as u32)
    }

    #[inline]
    fn pack(&self, out: &mut Vec<u8>) {
        // Vectors and matrices are quicker inline.
        if N <= 16 {
            self.iter().for_each(|item| item.pack(out));
        } else {
            T::pack_all(self, out);
        }
    }

    #[inline]
    fn unpack(input: &mut &[u8]) -> Self {
        std::array::from_fn(|_| T::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        excerpt_items(self.iter(), reader)
    }

    fn pack_all(items: &[Self], out: &mut Vec<u8>) {
        T::pack_all(items.as_flattened(), out);
    }
}

macro_rules! wrappers {
    ($($ty:ty, |$this:ident| $inner:expr, $wrap:expr;)*) => {$(
        impl<T: Attribute> Attribute for $ty {
            fn shape(shapes: &mut Shapes) -> Shape {
                T::shape(shapes)
            }

            fn pack(&self, out: &mut Vec<u8>) {
                let $this = self;
                T::pack($inner, out);
            }

            fn unpack(input: &mut &[u8]) -> Self {
                $wrap(T::unpack(input))
            }

            fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
                let $this = self;
                T::excerpt($inner, reader)
            }
        }
    )*};
}

wrappers! {
    Box<T>, |boxed| boxed, Box::new;
    RefCell<T>, |cell| &cell.borrow(), RefCell::new;
    Reverse<T>, |reverse| &reverse.0, Reverse;
}

impl<T: Attribute + Copy> Attribute for Cell<T> {
    fn shape(shapes: &mut Shapes) -> Shape {
        T::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.get().pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::new(T::unpack(input))
    }
}

impl<T: Attribute> Attribute for Range<T> {
    fn shape(shapes: &mut Shapes) -> Shape {
        <[T; 2]>::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.start.pack(out);
        self.end.pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        T::unpack(input)..T::unpack(input)
    }
}

/// Each type comes with the slices that its items lie in.
macro_rules! lists {
    ($([$($bounds:tt)*] $ty:ty, |$this:ident| $slices:expr;)*) => {$(
        impl<$($bounds)*> Attribute for $ty {
            fn shape(shapes: &mut Shapes) -> Shape {
                Shape::List(Box::new(T::shape(shapes)))
            }

            fn pack(&self, out: &mut Vec<u8>) {
                let $this = self;
                self.len().pack(out);
                for slice in $slices {
                    T::pack_all(slice, out);
                }
            }

            fn unpack(input: &mut &[u8]) -> Self {
                Self::from_iter(T::unpack_all(usize::unpack(input), input))
            }

            fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
                excerpt_items(self.iter(), reader)
            }
        }
    )*};
}

lists! {
    [T: Attribute] Vec<T>, |list| [list.as_slice()];
    [T: Attribute] Box<[T]>, |list| [&**list];
    [T: Attribute] VecDeque<T>, |list| <[_; 2]>::from(list.as_slices());
    [T: Attribute] LinkedList<T>, |list| list.iter().map(std::slice::from_ref);
    [T: Attribute + Ord] BTreeSet<T>, |set| set.iter().map(std::slice::from_ref);
    [T: Attribute + Ord] BinaryHeap<T>, |heap| [heap.as_slice()];
    [T: Attribute + Eq + Hash] IndexSet<T>, |set| set.iter().map(std::slice::from_ref);
}

/// Packs the entries of a hash table sorted by their bytes, so that equal tables pack alike.
fn pack_unordered<'t, K: Attribute, V>(
    entries: impl Iterator<Item = (&'t K, V)>,
    out: &mut Vec<u8>,
    pack_value: impl Fn(&V, &mut Vec<u8>),
) {
    let mut keys = Vec::new();
    let mut entries = Vec::from_iter(entries.map(|(key, value)| {
        let start = keys.len();
        key.pack(&mut keys);
        (start..keys.len(), value)
    }));
    // Values can be large, so they are compared only where different keys pack alike.
    let packed = |value: &V| {
        let mut bytes = Vec::new();
        pack_value(value, &mut bytes);
        bytes
    };
    entries.sort_unstable_by(|(key, value), (other_key, other_value)| {
        (keys[key.clone()].cmp(&keys[other_key.clone()]))
            .then_with(|| packed(value).cmp(&packed(other_value)))
    });
    entries.len().pack(out);
    for (key, value) in entries {
        out.extend_from_slice(&keys[key]);
        pack_value(&value, out);
    }
}

impl<T: Attribute + Eq + Hash, S: BuildHasher + Default + 'static> Attribute for HashSet<T, S> {
    fn shape(shapes: &mut Shapes) -> Shape {
        Vec::<T>::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        pack_unordered(self.iter().map(|item| (item, ())), out, |(), _| ());
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::from_iter(Vec::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        let mut items = self.iter();
        reader.hash_table(self.len(), &mut |keys| {
            let item = items.next()?;
            item.pack(keys);
            Some((source(item), None))
        })
    }
}

/// A map with other keys than text is a list of pairs. Both pack alike.
fn map_shape<K: Attribute, V: Attribute>(shapes: &mut Shapes) -> Shape {
    if K::IS_TEXT {
        Shape::Map(Box::new(V::shape(shapes)))
    } else {
        Vec::<(K, V)>::shape(shapes)
    }
}

fn pack_entry<K: Attribute, V: Attribute>((key, value): (&K, &V), out: &mut Vec<u8>) {
    key.pack(out);
    value.pack(out);
}

impl<K: Attribute + Ord, V: Attribute> Attribute for BTreeMap<K, V> {
    fn shape(shapes: &mut Shapes) -> Shape {
        map_shape::<K, V>(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.len().pack(out);
        self.iter().for_each(|entry| pack_entry(entry, out));
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::from_iter(Vec::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        excerpt_entries(self.iter(), reader)
    }
}

/// Always a list of pairs, since an object's keys would not keep their order in a file.
impl<K: Attribute + Eq + Hash, V: Attribute> Attribute for IndexMap<K, V> {
    fn shape(shapes: &mut Shapes) -> Shape {
        Vec::<(K, V)>::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.len().pack(out);
        self.iter().for_each(|entry| pack_entry(entry, out));
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::from_iter(Vec::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        excerpt_entries(self.iter(), reader)
    }
}

impl<K: Attribute + Eq + Hash, V: Attribute, S: BuildHasher + Default + 'static> Attribute
    for HashMap<K, V, S>
{
    fn shape(shapes: &mut Shapes) -> Shape {
        map_shape::<K, V>(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        pack_unordered(self.iter(), out, |value, out| V::pack(value, out));
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::from_iter(Vec::unpack(input))
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        let mut entries = self.iter();
        reader.hash_table(self.len(), &mut |keys| {
            let (key, value) = entries.next()?;
            key.pack(keys);
            Some((source(key), Some(source(value))))
        })
    }
}

macro_rules! tuples {
    ($(($($item:ident $index:tt),+))*) => {$(
        impl<$($item: Attribute),+> Attribute for ($($item,)+) {
            fn shape(shapes: &mut Shapes) -> Shape {
                Shape::Tuple(vec![$($item::shape(shapes)),+])
            }

            fn pack(&self, out: &mut Vec<u8>) {
                $(self.$index.pack(out);)+
            }

            fn unpack(input: &mut &[u8]) -> Self {
                ($($item::unpack(input),)+)
            }

            fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
                reader.fields(&[$(&self.$index),+])
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
