//! Compiled functions, kept so that a reload compiles only those that changed.

use std::borrow::Cow;
use std::sync::Mutex;

use tenon_schema::FastMap;

use crate::lock;

/// A function that this many components in a row did not have is forgotten.
const KEPT_FOR: u64 = 8;
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug, Default)]
pub(crate) struct FunctionCache(Mutex<CachedFunctions>);

#[derive(Debug, Default)]
struct CachedFunctions {
    entries: FastMap<Vec<u8>, CachedFunction>,
    bytes: usize,
    /// How many components have been compiled.
    round: u64,
    /// The last round that compiled a whole program. A patch does not look up its base's functions.
    whole_round: u64,
}

#[derive(Debug)]
struct CachedFunction {
    code: Vec<u8>,
    used_in: u64,
}

impl FunctionCache {
    /// Notes that a component was compiled, and forgets what has gone out of use.
    pub fn end_round(&self) {
        let cache = &mut *lock(&self.0);
        let entries = &mut cache.entries;
        let in_use = entries.values().filter(|it| it.used_in == cache.round);
        if in_use.count() * 3 > entries.len() {
            cache.whole_round = cache.round;
        }
        cache.round += 1;
        let (round, whole_round) = (cache.round, cache.whole_round);
        entries.retain(|_, it| round - it.used_in <= KEPT_FOR || it.used_in == whole_round);
        cache.bytes = entries.values().map(|entry| entry.code.len()).sum();
    }
}

impl wasmtime::CacheStore for FunctionCache {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let CachedFunctions { entries, round, .. } = &mut *lock(&self.0);
        let entry = entries.get_mut(key)?;
        entry.used_in = *round;
        Some(Cow::Owned(entry.code.clone()))
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        let cache = &mut *lock(&self.0);
        let fits = cache.bytes + code.len() <= MAX_BYTES;
        if fits {
            cache.bytes += code.len();
            let used_in = cache.round;
            (cache.entries).insert(key.to_vec(), CachedFunction { code, used_in });
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::CacheStore;

    use super::*;

    #[test]
    fn it_stays_level_and_keeps_what_is_in_use() {
        let cache = FunctionCache::default();
        cache.insert(b"unchanged", vec![1; 10]);
        for edit in 0..500_u32 {
            assert!(cache.get(b"unchanged").is_some());
            assert!(cache.insert(&edit.to_le_bytes(), vec![2; 100]));
            cache.end_round();
        }
        assert_eq!(lock(&cache.0).bytes, 10 + 100 * (KEPT_FOR as usize + 1));
        assert!(!cache.insert(b"huge", vec![0; MAX_BYTES]));
    }
}
