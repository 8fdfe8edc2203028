//! Meshes that blend between shapes.

use glam::Vec3;
use tenon_schema::FastMap;

use crate::{Aabb, Vertex};

/// How one target moves one vertex, laid out as the GPU reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MorphOffset {
    /// Added to the position.
    pub position: [f32; 3],
    /// Added to the normal.
    pub normal: [f32; 3],
}

/// A mesh's morph targets. Its own vertices already have the weights that it was saved with.
#[derive(Debug)]
pub struct MorphTargets {
    pub(crate) offsets: Vec<MorphOffset>,
    /// For each target, the box round the offsets of its positions.
    pub(crate) reaches: Vec<Aabb>,
}

impl MorphTargets {
    /// The most targets of a mesh.
    pub const MAX_TARGETS: usize = 256;
    /// The most targets times vertices: as many as the smallest storage buffer holds.
    pub const MAX_OFFSETS: usize = 5_000_000;

    /// How many targets there are.
    pub fn count(&self) -> usize {
        self.reaches.len()
    }

    /// For each vertex in turn, one for each target.
    pub fn offsets(&self) -> &[MorphOffset] {
        &self.offsets
    }

    /// The box round all that `weights` can add to a position.
    pub(crate) fn reach(&self, weights: &[f32]) -> Aabb {
        let add = |sum: Aabb, (reach, weight): (&Aabb, &f32)| Aabb {
            center: sum.center + reach.center * *weight,
            half: sum.half + reach.half * weight.abs(),
        };
        self.reaches.iter().zip(weights).fold(Aabb::default(), add)
    }

    /// Moves the positions by one weight for each target.
    pub(crate) fn displace(&self, vertices: &mut [Vertex], weights: &[f32]) {
        for (vertex, offsets) in vertices.iter_mut().zip(self.offsets.chunks(self.count())) {
            let shares = offsets.iter().zip(weights);
            let by: Vec3 = shares
                .map(|(it, &weight)| Vec3::from(it.position) * weight)
                .sum();
            vertex.position = (Vec3::from(vertex.position) + by).into();
        }
    }
}

/// What a mesh's targets are called.
#[derive(Debug)]
pub(crate) struct MorphNames {
    in_order: Vec<String>,
    indices: FastMap<String, usize>,
}

impl MorphNames {
    /// A target that `given` does not name, or names as an earlier one, is called by its number.
    pub(crate) fn new(count: usize, given: &[String]) -> Self {
        let (mut in_order, mut indices) = (Vec::new(), FastMap::default());
        for index in 0..count {
            let name = given.get(index).cloned();
            let name = name.filter(|name| !name.is_empty() && !indices.contains_key(name));
            let name = name.unwrap_or_else(|| index.to_string());
            indices.entry(name.clone()).or_insert(index);
            in_order.push(name);
        }
        Self { in_order, indices }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(String::as_str)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }
}
