//! What a world's contents count as, against its memory budget.
//!
//! The figures are formulas and not measurements, so that the editor and the game agree on every
//! platform. They allow for the copies that physics and drawing make.

use tenon_schema::{Geometry, Marker, MarkerShape};

use crate::features::{Feature, Features};

/// An entity, or a built-in component that holds no long text or list.
const RECORD_BYTES: u64 = 256;

/// The bytes that each kind of content counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MemoryUse {
    pub(crate) entities: u64,
    pub(crate) builtins: u64,
    pub(crate) meshes: u64,
    pub(crate) markers: u64,
}

impl MemoryUse {
    pub(crate) fn total(self) -> u64 {
        self.entities + self.builtins + self.meshes + self.markers
    }

    /// The kind that takes most, in words.
    pub(crate) fn largest(self) -> &'static str {
        let kinds = [
            (self.entities, "entities and their names"),
            (self.builtins, "built-in components"),
            (self.meshes, "generated meshes"),
            (self.markers, "markers"),
        ];
        kinds.into_iter().max().map_or("", |(_, kind)| kind)
    }
}

pub(crate) fn entity_bytes(name: &str) -> u64 {
    RECORD_BYTES + name.len() as u64
}

pub(crate) fn builtin_bytes(type_name: &str, packed_len: usize) -> u64 {
    let own = Features::component_bytes(type_name).unwrap_or(RECORD_BYTES);
    // Unpacked, a list of short texts takes several times the room.
    own + 4 * (packed_len as u64).saturating_sub(RECORD_BYTES)
}

pub(crate) fn mesh_bytes(mesh: &Geometry) -> u64 {
    let (positions, normals) = (mesh.positions.len() as u64, mesh.normals.len() as u64);
    let (uvs, indices) = (mesh.uvs.len() as u64, mesh.indices.len() as u64);
    let own = 12 * (positions + normals) + 8 * uvs + 4 * indices;
    let drawn = size_of::<tenon_assets::Vertex>() as u64 * positions + 4 * indices;
    4 * RECORD_BYTES + own + drawn
}

/// Its points, or the bytes of its text.
pub(crate) fn marker_size(marker: &Marker) -> usize {
    match &marker.shape {
        MarkerShape::Polyline(points) => points.len(),
        MarkerShape::Text((_, text)) | MarkerShape::Handle(text) => text.len(),
        MarkerShape::Icon(_) | MarkerShape::Point(_) => 1,
    }
}

pub(crate) fn markers_bytes(markers: &[Marker]) -> u64 {
    (markers.iter().map(|it| 128 + 24 * marker_size(it) as u64)).sum()
}
