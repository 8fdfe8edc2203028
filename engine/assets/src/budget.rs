//! The memory that assets may take. It is reserved before it is allocated.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::AssetErrorCause;

/// The most bytes that one asset's files may have together, and the most that it may take once loaded.
pub const MAX_ASSET_BYTES: u64 = 2 << 30;
/// For all that one store has loaded or is loading.
pub(crate) const MAX_STORE_BYTES: u64 = 8 << 30;

/// The bytes that a store's assets have reserved. Clones share the count.
#[derive(Clone, Default)]
pub(crate) struct AssetBudget(Arc<AtomicU64>);

impl AssetBudget {
    pub(crate) fn used(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn reservation(&self) -> Reservation {
        Reservation {
            budget: self.clone(),
            bytes: 0,
        }
    }
}

/// One asset's share of a budget, which dropping it gives back.
#[derive(Default)]
pub(crate) struct Reservation {
    budget: AssetBudget,
    bytes: u64,
}

impl Reservation {
    pub(crate) fn grow(&mut self, bytes: u64) -> Result<(), AssetErrorCause> {
        if bytes > MAX_ASSET_BYTES - self.bytes {
            let mib = MAX_ASSET_BYTES >> 20;
            return Err(AssetErrorCause::Limit(format!(
                "it needs more than {mib} MiB of memory"
            )));
        }
        let add = |used| Some(used + bytes).filter(|&sum| sum <= MAX_STORE_BYTES);
        if self.budget.0.fetch_update(Relaxed, Relaxed, add).is_err() {
            let mib = MAX_STORE_BYTES >> 20;
            return Err(AssetErrorCause::Limit(format!(
                "the assets in use would take more than {mib} MiB of memory"
            )));
        }
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_asset_has_a_limit_and_so_have_all_together() {
        let budget = AssetBudget::default();
        let mut full = [(); 4].map(|()| budget.reservation());
        full.iter_mut()
            .for_each(|it| it.grow(MAX_ASSET_BYTES).unwrap());
        let refusal = |it: &mut Reservation| it.grow(1).unwrap_err().to_string();
        assert!(refusal(&mut full[0]).contains("2048 MiB"));
        assert!(refusal(&mut budget.reservation()).contains("8192 MiB"));
        drop(full);
        assert_eq!(budget.used(), 0);
    }
}
