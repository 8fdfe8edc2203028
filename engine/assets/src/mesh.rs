//! Checked triangle meshes.

use std::sync::OnceLock;

use glam::Vec3;
use tenon_schema::{Geometry, Ray};

use crate::raycast::TriangleTree;
use crate::{Aabb, MeshError, MorphTargets, Skin, TriangleHit};

/// The largest buffer that every GPU accepts.
const MAX_BUFFER_BYTES: usize = 256 << 20;
const _: () = assert!(MeshData::MAX_VERTICES * size_of::<Vertex>() <= MAX_BUFFER_BYTES);
const _: () = assert!(MeshData::MAX_INDICES * size_of::<u32>() <= MAX_BUFFER_BYTES);

/// One corner of a triangle, laid out as the GPU reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    /// In metres.
    pub position: [f32; 3],
    /// Zero where the triangle's own plane is to be used, which shades it flat.
    pub normal: [f32; 3],
    /// Two sets of texture coordinates, with the origin at the top left of the image.
    pub uv: [[f32; 2]; 2],
    /// The direction of growing u, then the handedness. Zero where it is to be derived from `uv`.
    pub tangent: [f32; 4],
    /// Linear RGBA, multiplied into the base colour. `u16::MAX` stands for 1.
    pub color: [u16; 4],
}

impl Vertex {
    /// A white, flat-shaded vertex.
    pub fn at(position: [f32; 3]) -> Self {
        Self {
            position,
            normal: [0.0; 3],
            uv: [[0.0; 2]; 2],
            tangent: [0.0; 4],
            color: [u16::MAX; 4],
        }
    }
}

/// Counter-clockwise triangles whose indices are in range and whose positions are finite.
#[derive(Debug)]
pub struct MeshData {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    bounds: Aabb,
    pub(crate) skin: Option<Skin>,
    pub(crate) morph_targets: Option<MorphTargets>,
    /// Built by the first ray, as most meshes never meet one.
    tree: OnceLock<TriangleTree>,
}

impl MeshData {
    /// The most vertices in a mesh, whether it is generated or read from a file.
    pub const MAX_VERTICES: usize = Geometry::MAX_VERTICES;
    /// The most indices.
    pub const MAX_INDICES: usize = Geometry::MAX_INDICES;

    /// Checks the data and measures it.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self, MeshError> {
        if vertices.len() > Self::MAX_VERTICES || indices.len() > Self::MAX_INDICES {
            return Err(MeshError::TooLarge);
        }
        if !indices.len().is_multiple_of(3) {
            return Err(MeshError::PartialTriangle(indices.len()));
        }
        if let Some(&index) = indices.iter().find(|&&i| i as usize >= vertices.len()) {
            let vertices = vertices.len();
            return Err(MeshError::IndexOutOfRange { index, vertices });
        }
        let position = |vertex: &Vertex| Vec3::from(vertex.position);
        if let Some(i) = vertices.iter().position(|v| !position(v).is_finite()) {
            return Err(MeshError::NotFinite(i));
        }
        // Only indexed vertices count: exporters share one vertex list between several meshes.
        let used = indices.iter().map(|&i| position(&vertices[i as usize]));
        let bounds = Aabb::around(used).unwrap_or_default();
        Ok(Self {
            vertices,
            indices,
            bounds,
            skin: None,
            morph_targets: None,
            tree: OnceLock::new(),
        })
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// How it bends, if joints move it. Its own vertices are in the pose that it was saved in.
    pub fn skin(&self) -> Option<&Skin> {
        self.skin.as_ref()
    }

    /// The shapes that it can blend towards, if there are any.
    pub fn morph_targets(&self) -> Option<&MorphTargets> {
        self.morph_targets.as_ref()
    }

    /// Three vertex indices a triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The box round all triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The corners of each triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        (0..self.indices.len() / 3).map(|i| self.triangle(i))
    }

    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        let vertex = |corner| &self.vertices[self.indices[index * 3 + corner] as usize];
        [0, 1, 2].map(|corner: usize| vertex(corner).position.into())
    }

    /// The nearest triangle that `ray` meets within `limit`: from the front, unless `double_sided`.
    pub fn raycast(&self, ray: Ray, limit: f32, double_sided: bool) -> Option<TriangleHit> {
        self.bounds.ray_entry(ray, limit)?;
        let tree = self.tree.get_or_init(|| TriangleTree::new(self));
        tree.raycast(self, ray, limit, double_sided)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_geometry_makes_a_mesh() {
        let vertices = vec![Vertex::at([0.0; 3]); Geometry::MAX_VERTICES];
        assert!(MeshData::new(vertices, vec![0, 1, 2]).is_ok());
    }

    #[test]
    fn bad_data_is_refused_with_its_cause() {
        let check = |x, indices: &[u32]| {
            let vertices = vec![Vertex::at([0.0; 3]), Vertex::at([x; 3])];
            MeshData::new(vertices, indices.to_vec()).unwrap_err()
        };
        assert_eq!(check(1.0, &[0, 1]), MeshError::PartialTriangle(2));
        assert_eq!(
            check(1.0, &[0, 1, 2]),
            MeshError::IndexOutOfRange {
                index: 2,
                vertices: 2
            }
        );
        assert_eq!(check(f32::NAN, &[0, 1, 1]), MeshError::NotFinite(1));
    }
}
