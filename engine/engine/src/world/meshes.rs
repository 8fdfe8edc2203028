//! The meshes that plugins have generated.

use std::ops::Deref;
use std::sync::Arc;

use tenon_schema::{FastMap, Geometry, Slot};

use super::memory::mesh_bytes;

/// It reads as a map, and changes only through its own methods, which keep the count of bytes.
#[derive(Clone, Default)]
pub(crate) struct GeneratedMeshes {
    by_slot: FastMap<Slot, Arc<Geometry>>,
    bytes: u64,
}

impl Deref for GeneratedMeshes {
    type Target = FastMap<Slot, Arc<Geometry>>;

    fn deref(&self) -> &Self::Target {
        &self.by_slot
    }
}

impl GeneratedMeshes {
    /// What they count as, against the memory budget.
    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn set(&mut self, slot: Slot, mesh: Option<Geometry>) {
        self.bytes += mesh.as_ref().map_or(0, mesh_bytes);
        let old = match mesh {
            Some(mesh) => self.by_slot.insert(slot, Arc::new(mesh)),
            None => self.by_slot.remove(&slot),
        };
        self.bytes -= old.as_deref().map_or(0, mesh_bytes);
    }
}
