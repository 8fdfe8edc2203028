//! Reads accessors of any component type, checking first what the `gltf` crate takes on trust.

use std::cell::Cell;

use gltf::Accessor;
use gltf::accessor::{DataType, Item, Iter};

use super::malformed;
use crate::AssetErrorCause;

/// The elements that loading one file may go through, which bounds its time. Many primitives can name
/// one accessor, and one with no view can claim any count at no cost in file size.
const MAX_ELEMENTS: usize = 1 << 29;

/// A file's buffers, and how much has been read from them.
pub(super) struct Buffers {
    pub(super) bytes: Vec<Vec<u8>>,
    elements: Cell<usize>,
}

impl Buffers {
    pub(super) fn new(bytes: Vec<Vec<u8>>) -> Self {
        Self {
            bytes,
            elements: Cell::new(0),
        }
    }

    pub(super) fn spend(&self, elements: usize) -> Result<(), AssetErrorCause> {
        self.elements
            .set(self.elements.get().saturating_add(elements));
        if self.elements.get() > MAX_ELEMENTS {
            return Err(AssetErrorCause::Limit(format!(
                "its meshes and skins use more than {MAX_ELEMENTS} values in all"
            )));
        }
        Ok(())
    }
}

/// The accessor's elements, each as `N` numbers. Those that it lacks, such as alpha, are 1.
pub(super) fn floats<const N: usize>(
    accessor: &Accessor,
    buffers: &Buffers,
) -> Result<Vec<[f32; N]>, AssetErrorCause> {
    macro_rules! convert {
        ($number:ty, $item:ty) => {{
            let (scale, floor) = match accessor.normalized() {
                true => (<$number>::MAX as f32, -1.0),
                false => (1.0, f32::NEG_INFINITY),
            };
            let number = |n: &$number| (*n as f32 / scale).clamp(floor, f32::INFINITY);
            let items = items::<$item>(accessor, buffers)?;
            Ok(items
                .iter()
                .map(|item| bytemuck::cast_slice::<$item, $number>(std::slice::from_ref(item)))
                .map(|item| std::array::from_fn(|i| item.get(i).map_or(1.0, number)))
                .collect())
        }};
        ($number:ty) => {
            match accessor.dimensions().multiplicity() {
                1 if N == 1 => convert!($number, $number),
                2 => convert!($number, [$number; 2]),
                3 => convert!($number, [$number; 3]),
                _ => convert!($number, [$number; 4]),
            }
        };
    }
    match accessor.data_type() {
        DataType::I8 => convert!(i8),
        DataType::U8 => convert!(u8),
        DataType::I16 => convert!(i16),
        DataType::U16 => convert!(u16),
        DataType::U32 => convert!(u32),
        DataType::F32 => convert!(f32),
    }
}

/// The same, for an accessor that must have an element for each of `count` vertices.
pub(super) fn per_vertex<const N: usize>(
    accessor: &Accessor,
    count: usize,
    buffers: &Buffers,
) -> Result<Vec<[f32; N]>, AssetErrorCause> {
    if accessor.count() != count {
        let index = accessor.index();
        return Err(malformed(format!(
            "accessor {index} does not have one value a vertex"
        )));
    }
    floats(accessor, buffers)
}

pub(super) fn require_at_most(accessor: &Accessor, count: usize) -> Result<(), AssetErrorCause> {
    if accessor.count() > count {
        let index = accessor.index();
        return Err(malformed(format!("accessor {index} is too long")));
    }
    Ok(())
}

pub(super) fn indices(accessor: &Accessor, buffers: &Buffers) -> Result<Vec<u32>, AssetErrorCause> {
    fn widened(narrow: Vec<impl Into<u32>>) -> Vec<u32> {
        narrow.into_iter().map(Into::into).collect()
    }
    match accessor.data_type() {
        DataType::U8 => items::<u8>(accessor, buffers).map(widened),
        DataType::U16 => items::<u16>(accessor, buffers).map(widened),
        _ => items(accessor, buffers),
    }
}

/// The caller must have checked that it has room for the count.
pub(super) fn items<T: Item + Clone>(
    accessor: &Accessor,
    buffers: &Buffers,
) -> Result<Vec<T>, AssetErrorCause> {
    let bad = |what| malformed(format!("accessor {} {what}", accessor.index()));
    let stride = accessor.view().and_then(|view| view.stride());
    if accessor.size() != size_of::<T>() || stride.is_some_and(|stride| stride < size_of::<T>()) {
        return Err(bad("has the wrong type for its use"));
    }
    buffers.spend(accessor.count())?;
    match accessor.count() {
        0 => Ok(Vec::new()),
        count if accessor.view().is_none() && accessor.sparse().is_none() => {
            Ok(vec![T::zero(); count])
        }
        _ => Iter::new(accessor.clone(), |buffer| {
            buffers.bytes.get(buffer.index()).map(Vec::as_slice)
        })
        .map(Iterator::collect)
        .ok_or_else(|| bad("reaches past the end of its buffer")),
    }
}
