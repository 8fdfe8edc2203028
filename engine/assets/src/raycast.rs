//! Rays against triangles, through a bounding volume hierarchy split at the median.

use std::ops::Range;

use glam::Vec3;
use tenon_schema::Ray;

use crate::{Aabb, MeshData};

const LEAF_TRIANGLES: usize = 16;

/// Where a ray met a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    /// Along the ray.
    pub distance: f32,
    /// The unit normal of the triangle's front.
    pub normal: Vec3,
}

#[derive(Debug)]
pub(crate) struct TriangleTree {
    /// Depth first, so that a node's first child follows it.
    nodes: Vec<BvhNode>,
    triangles: Vec<u32>,
}

#[derive(Debug)]
struct BvhNode {
    bounds: Aabb,
    /// Empty unless this is a leaf.
    triangles: Range<usize>,
    /// The first node after this one's subtree.
    skip: usize,
}

impl TriangleTree {
    pub(crate) fn new(mesh: &MeshData) -> Self {
        let boxes = mesh.triangles().filter_map(Aabb::around);
        let mut items: Vec<(u32, Aabb)> = (0..).zip(boxes).collect();
        let mut nodes = Vec::new();
        build(&mut nodes, &mut items, 0);
        Self {
            nodes,
            triangles: items.into_iter().map(|(index, _)| index).collect(),
        }
    }

    pub(crate) fn raycast(
        &self,
        mesh: &MeshData,
        ray: Ray,
        mut limit: f32,
        double_sided: bool,
    ) -> Option<TriangleHit> {
        let (mut nearest, mut at) = (None, 0);
        while let Some(node) = self.nodes.get(at) {
            if node.bounds.ray_entry(ray, limit).is_none() {
                at = node.skip;
                continue;
            }
            for &index in &self.triangles[node.triangles.clone()] {
                if let Some(hit) = intersect(ray, mesh.triangle(index as usize), limit)
                    && (double_sided || hit.normal.dot(ray.direction) < 0.0)
                {
                    limit = hit.distance;
                    nearest = Some(hit);
                }
            }
            at += 1;
        }
        nearest
    }
}

fn build(nodes: &mut Vec<BvhNode>, items: &mut [(u32, Aabb)], start: usize) {
    let Some(bounds) = Aabb::around(items.iter().flat_map(|(_, b)| [b.min(), b.max()])) else {
        return;
    };
    let at = nodes.len();
    nodes.push(BvhNode {
        bounds,
        triangles: 0..0,
        skip: 0,
    });
    if items.len() <= LEAF_TRIANGLES {
        nodes[at].triangles = start..start + items.len();
    } else {
        let (axis, middle) = (bounds.half.max_position(), items.len() / 2);
        items.select_nth_unstable_by(middle, |a, b| a.1.center[axis].total_cmp(&b.1.center[axis]));
        let (low, high) = items.split_at_mut(middle);
        build(nodes, low, start);
        build(nodes, high, start + middle);
    }
    nodes[at].skip = nodes.len();
}

/// Solves for the barycentric coordinates by Cramer's rule. A parallel ray gives NaN and misses.
fn intersect(ray: Ray, [a, b, c]: [Vec3; 3], limit: f32) -> Option<TriangleHit> {
    // Lets no ray slip between two triangles that share an edge.
    const OVERLAP: f32 = 1e-5;
    let (ab, ac, offset) = (b - a, c - a, ray.origin - a);
    let normal = ab.cross(ac);
    let determinant = -ray.direction.dot(normal);
    let side = offset.cross(ray.direction);
    let (u, v) = (ac.dot(side) / determinant, -ab.dot(side) / determinant);
    let distance = offset.dot(normal) / determinant;
    let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
    (inside && (0.0..=limit).contains(&distance)).then(|| TriangleHit {
        distance,
        normal: normal.normalize_or_zero(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::primitive_mesh;

    #[test]
    fn the_tree_agrees_with_trying_every_triangle() {
        let mesh = primitive_mesh(tenon_schema::Primitive::Capsule);
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        let mut hits = 0;
        for _ in 0..100 {
            let origin = point();
            let direction = point() * 0.5 - origin;
            let ray = Ray { origin, direction };
            let all = mesh
                .triangles()
                .filter_map(|t| intersect(ray, t, f32::INFINITY));
            let expected = all.map(|hit| hit.distance).min_by(f32::total_cmp);
            let hit = mesh.raycast(ray, f32::INFINITY, true);
            assert_eq!(hit.map(|hit| hit.distance), expected);
            hits += usize::from(expected.is_some());
        }
        assert!((20..100).contains(&hits), "{hits}");
    }
}
