//! Packs long lists and texts in chunks, which a snapshot hands to the host without copying them first.
//!
//! [`Attribute::pack`] gets only a `Vec`, also where an author wrote it. So the columns of a snapshot
//! are told from other buffers by their addresses.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::{Attribute, Column, Table, TypeIndex};

/// Anything shorter costs less to copy twice than to call the host for.
const MIN_CHUNK_BYTES: usize = 4 << 10;
/// Items that must be converted go through a buffer of this size, which stays in the cache.
const BUFFER_BYTES: usize = 16 << 10;

type ChunkSink = fn(TypeIndex, u32, u32, &[u8]);

#[derive(Clone, Copy)]
struct DivertedTable {
    type_index: TypeIndex,
    columns: *const [Column],
    sink: ChunkSink,
}

thread_local! {
    static DIVERTED: Cell<Option<DivertedTable>> = const { Cell::new(None) };
}

/// Ends [`Table::divert_chunks`] when it is dropped, which must be on the same thread.
struct Diversion(PhantomData<*const ()>);

impl Drop for Diversion {
    fn drop(&mut self) {
        DIVERTED.set(None);
    }
}

impl Table {
    /// Until the result is dropped, the long chunks that are packed into these columns go to `sink`
    /// instead. It gets the arguments of the WIT's `snapshots.insert-chunk`. No column may be added
    /// or removed meanwhile.
    #[doc(hidden)]
    #[must_use]
    pub fn divert_chunks(&self, sink: ChunkSink) -> impl Sized + use<> {
        DIVERTED.set(Some(DivertedTable {
            type_index: self.type_index,
            columns: self.columns.as_slice(),
            sink,
        }));
        Diversion(PhantomData)
    }
}

/// The table and the column that `out` belongs to, if its chunks are diverted.
fn diverted_column(out: &Vec<u8>) -> Option<(DivertedTable, u32)> {
    let table = DIVERTED.get()?;
    let offset = (std::ptr::from_ref(out).addr()).checked_sub(table.columns.addr())?;
    let column = offset / size_of::<Column>();
    (column < table.columns.len()).then_some((table, column as u32))
}

/// Appends bytes that are already in their packed form.
#[inline]
pub(super) fn append(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.len() < MIN_CHUNK_BYTES {
        out.extend_from_slice(bytes);
    } else {
        append_chunk(bytes, out);
    }
}

fn append_chunk(chunk: &[u8], out: &mut Vec<u8>) {
    match diverted_column(out) {
        Some((table, column)) => (table.sink)(table.type_index, column, out.len() as u32, chunk),
        None => out.extend_from_slice(chunk),
    }
}

/// Packs items one by one.
pub(super) fn pack_items<T: Attribute>(items: &[T], out: &mut Vec<u8>) {
    let pack = |items: &[T], out: &mut Vec<u8>| {
        out.reserve(size_of_val(items));
        items.iter().for_each(|item| item.pack(out));
    };
    // Their chunks are best sent from where they lie.
    let may_hold_chunks = std::mem::needs_drop::<T>() || size_of::<T>() >= MIN_CHUNK_BYTES;
    if may_hold_chunks || size_of_val(items) < MIN_CHUNK_BYTES || diverted_column(out).is_none() {
        return pack(items, out);
    }
    let mut buffer = Vec::new();
    for batch in items.chunks(BUFFER_BYTES / size_of::<T>().max(1)) {
        buffer.clear();
        pack(batch, &mut buffer);
        append(&buffer, out);
    }
}

/// Packs items by way of the type `S`. A long list is converted in batches, each packed in one copy.
pub(super) fn pack_items_as<T, S: Attribute>(items: &[T], to: impl Fn(&T) -> S, out: &mut Vec<u8>) {
    const MIN_BATCH_LEN: usize = 256;
    if items.len() < MIN_BATCH_LEN {
        return items.iter().for_each(|item| to(item).pack(out));
    }
    if diverted_column(out).is_none() {
        out.reserve(items.len() * size_of::<S>());
    }
    let mut converted = Vec::new();
    for batch in items.chunks(BUFFER_BYTES / size_of::<S>()) {
        converted.clear();
        converted.extend(batch.iter().map(&to));
        S::pack_all(&converted, out);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::{HashMap, VecDeque};

    use super::*;

    thread_local! {
        static CHUNKS: RefCell<Vec<(usize, Vec<u8>)>> = RefCell::default();
    }

    /// Checks that the chunks and the rest make the packed value, and returns the size of the rest.
    #[track_caller]
    fn bytes_left(value: impl Attribute) -> usize {
        let mut table = Table {
            type_index: 7,
            columns: vec![Column::default(); 2],
            ..Table::default()
        };
        let diversion = table.divert_chunks(|type_index, column, offset, chunk| {
            assert_eq!((type_index, column), (7, 1));
            CHUNKS.with_borrow_mut(|chunks| chunks.push((offset as usize, chunk.into())));
        });
        let mut expected = Vec::new();
        value.pack(&mut expected);
        value.pack(&mut table.columns[1].bytes);
        drop(diversion);
        value.pack(&mut table.columns[0].bytes);
        assert!(table.columns[0].bytes == expected);

        let bytes = &mut table.columns[1].bytes;
        let left = bytes.len();
        for (offset, chunk) in CHUNKS.take().into_iter().rev() {
            bytes.splice(offset..offset, chunk);
        }
        assert!(*bytes == expected);
        left
    }

    #[test]
    fn long_parts_are_diverted_wherever_they_lie() {
        let cells = |seed: u8| Vec::from_iter((0..5000).map(|n| (n % 251) as u8 ^ seed));
        assert_eq!(bytes_left(cells(0)), 4);
        assert_eq!(bytes_left("é".repeat(5000)), 4);
        assert_eq!(bytes_left((1_u8, Some(cells(1)), 2_u8, cells(2))), 11);
        assert_eq!(bytes_left(vec![cells(1), vec![3], cells(2)]), 17);
        assert_eq!(bytes_left(vec![(1_u8, [0.5_f32; 2000]); 2]), 6);
        assert_eq!(bytes_left(VecDeque::from(cells(0))), 4);
        let map = HashMap::from([(1_u8, cells(1)), (2, cells(2))]);
        assert_eq!(bytes_left(map), 14);
    }

    #[test]
    fn long_lists_that_need_converting_are_diverted_in_batches() {
        fn check<T: Attribute>(item: impl Fn(u32) -> T) {
            assert!(bytes_left(Vec::from_iter((0..100_000).map(item))) < 4 + MIN_CHUNK_BYTES);
        }
        check(|n| n % 3 == 0);
        check(|n| glam::vec3(n as f32, 0.5, -1.0));
        check(|n| (n as u8, n));
    }

    #[test]
    fn short_parts_stay() {
        assert_eq!(bytes_left(vec![1_u8; 4000]), 4004);
    }
}
