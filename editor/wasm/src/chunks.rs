//! The `snapshots` interface: copies a snapshot's long parts once, from the guest's values to their
//! places in the columns.

use std::cell::RefCell;
use std::ops::Range;

use tenon_schema::{FastMap, Snapshot, TypeIndex};
use wasmtime::component::{Linker, WasmList};
use wasmtime::{AsContext, Result};

use crate::CONTRACT_VERSION;
use crate::bindings::tenon::plugin::snapshots;
use crate::check::ensure;
use crate::fault::StopReason;
use crate::state::StoreData;

/// Counts against the budget for each chunk, so that empty ones cannot come without end.
const BOOKKEEPING_BYTES: usize = 256;

/// A type, and the index of one of its columns.
type ColumnKey = (TypeIndex, u32);

/// The sizes of the columns that had chunks in a guest's last snapshot.
pub(crate) type ColumnSizes = FastMap<ColumnKey, usize>;

thread_local! {
    /// There is one while a guest's `snapshot` runs on this thread.
    static ASSEMBLY: RefCell<Option<Assembly>> = const { RefCell::new(None) };
}

struct Assembly {
    columns: FastMap<ColumnKey, PartialColumn>,
    last_sizes: ColumnSizes,
    budget_bytes: usize,
    used_bytes: usize,
}

/// A column's chunks in their final places.
#[derive(Default)]
struct PartialColumn {
    bytes: Vec<u8>,
    /// The room between the chunks, for the bytes that `snapshot` will return.
    gaps: Vec<Range<usize>>,
    /// The last chunk's offset, which is also the size of all gaps.
    offset: usize,
}

/// Runs `take_snapshot`, and puts the chunks that the guest sends meanwhile into its result.
pub(crate) fn assemble(
    sizes: &mut ColumnSizes,
    budget_bytes: usize,
    take_snapshot: impl FnOnce() -> Result<Option<Snapshot>>,
) -> Result<Option<Snapshot>> {
    ASSEMBLY.set(Some(Assembly {
        columns: FastMap::default(),
        last_sizes: std::mem::take(sizes),
        budget_bytes,
        used_bytes: 0,
    }));
    let snapshot = take_snapshot();
    let mut partial = ASSEMBLY.take().expect("it was just set").columns;
    let mut snapshot = snapshot?;
    for table in snapshot.iter_mut().flat_map(|it| &mut it.tables) {
        for (column, index) in table.columns.iter_mut().zip(0..) {
            if let Some(chunks) = partial.remove(&(table.type_index, index)) {
                column.bytes = chunks.complete(&column.bytes)?;
                sizes.insert((table.type_index, index), column.bytes.len());
            }
        }
    }
    ensure(partial.is_empty(), || {
        "it sent a chunk for a column that its snapshot lacks".into()
    })?;
    Ok(snapshot)
}

/// Replaces the generated import, which would copy each chunk once more.
pub(crate) fn add_to_linker(linker: &mut Linker<StoreData>) -> Result<()> {
    let mut interface = linker.instance(&format!("tenon:plugin/snapshots@{CONTRACT_VERSION}"))?;
    interface.func_wrap(
        "insert-chunk",
        |store, (type_index, column, offset, chunk): (u32, u32, u32, WasmList<u8>)| {
            // Wasmtime has checked that the list lies inside the guest's memory.
            let chunk = chunk.as_le_slice(store.as_context());
            Ok(insert_chunk((type_index, column), offset, chunk)?)
        },
    )
}

impl snapshots::Host for StoreData {
    fn insert_chunk(&mut self, index: u32, column: u32, offset: u32, chunk: Vec<u8>) -> Result<()> {
        Ok(insert_chunk((index, column), offset, &chunk)?)
    }
}

fn insert_chunk(key: ColumnKey, offset: u32, chunk: &[u8]) -> Result<(), StopReason> {
    let outside = || StopReason::Invalid("it sent a chunk outside `snapshot`".into());
    ASSEMBLY.with_borrow_mut(|assembly| {
        let assembly = assembly.as_mut().ok_or_else(outside)?;
        assembly.insert(key, offset as usize, chunk)
    })
}

impl Assembly {
    fn insert(&mut self, key: ColumnKey, offset: usize, chunk: &[u8]) -> Result<(), StopReason> {
        let column = self.columns.entry(key).or_default();
        let gap = (offset.checked_sub(column.offset))
            .ok_or_else(|| StopReason::Invalid("it sent a column's chunks out of order".into()))?;
        self.used_bytes += gap + chunk.len() + BOOKKEEPING_BYTES;
        if self.used_bytes > self.budget_bytes {
            return Err(StopReason::OutOfMemory(self.budget_bytes));
        }
        if column.gaps.is_empty() {
            // Growing would copy the column again. The spare sixteenth is for values that have grown.
            let expected = (gap + chunk.len()).max(self.last_sizes.get(&key).map_or(0, |&it| it));
            column.bytes.reserve_exact(expected + expected / 16);
        }
        let start = column.bytes.len();
        column.gaps.push(start..start + gap);
        column.bytes.resize(start + gap, 0);
        column.bytes.extend_from_slice(chunk);
        column.offset = offset;
        Ok(())
    }
}

impl PartialColumn {
    /// The whole column, given its bytes that were in no chunk.
    fn complete(mut self, mut rest: &[u8]) -> Result<Vec<u8>, StopReason> {
        for gap in self.gaps {
            let filling = rest.split_off(..gap.len()).ok_or_else(|| {
                StopReason::Invalid("it sent a chunk with an offset past its column's end".into())
            })?;
            self.bytes[gap].copy_from_slice(filling);
        }
        self.bytes.extend_from_slice(rest);
        Ok(self.bytes)
    }
}
