//! A value for each slot, with enough history for any number of copies to keep up.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// Slots that share a stamp. Scanning the stamps of 100,000 slots takes well under a microsecond.
const CHUNK: usize = 256;

/// A value for each slot, in the layout that a renderer copies to the GPU.
pub struct SlotColumn<T> {
    values: Vec<T>,
    /// The revision in which each chunk was last written.
    stamps: Vec<u64>,
    identity: u64,
    revision: u64,
}

/// How much of a [`SlotColumn`] a copy has seen. The default has seen nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnCursor {
    identity: u64,
    revision: u64,
}

impl<T> Default for SlotColumn<T> {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self {
            values: Vec::new(),
            stamps: Vec::new(),
            identity: NEXT.fetch_add(1, Ordering::Relaxed),
            revision: 0,
        }
    }
}

impl<T: Clone> SlotColumn<T> {
    /// Every slot's value.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The runs of slots that a copy lacks. `seen` then counts them as copied.
    pub fn catch_up(&self, seen: &mut ColumnCursor) -> Vec<Range<usize>> {
        let is_same_column = seen.identity == self.identity;
        let since = if is_same_column { seen.revision } else { 0 };
        *seen = ColumnCursor {
            identity: self.identity,
            revision: self.revision,
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        let stamps = self.stamps.iter().enumerate();
        for (chunk, _) in stamps.filter(|(_, stamp)| **stamp > since) {
            let run = chunk * CHUNK..((chunk + 1) * CHUNK).min(self.values.len());
            match runs.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => runs.push(run),
            }
        }
        runs
    }

    pub(crate) fn grow(&mut self, len: usize, value: T) {
        if len > self.values.len() {
            self.revision += 1;
            self.stamps.truncate(self.values.len() / CHUNK);
            self.stamps.resize(len.div_ceil(CHUNK), self.revision);
            self.values.resize(len, value);
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: u32, value: T) {
        self.revision += 1;
        self.values[slot as usize] = value;
        self.stamps[slot as usize / CHUNK] = self.revision;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_gets_only_what_it_lacks() {
        let (mut column, mut other) = (SlotColumn::default(), SlotColumn::default());
        let mut seen = ColumnCursor::default();
        column.grow(1000, 0);
        other.grow(10, 0);
        assert_eq!(column.catch_up(&mut seen), vec![0..1000; 1]);
        assert_eq!(column.catch_up(&mut seen), []);
        column.set(3, 1);
        column.set(999, 1);
        assert_eq!(column.catch_up(&mut seen), [0..256, 768..1000]);
        assert_eq!(other.catch_up(&mut seen), vec![0..10; 1]);
    }
}
