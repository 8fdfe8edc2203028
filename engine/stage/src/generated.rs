//! Turns a plugin's geometry into a model.

use std::sync::Arc;

use glam::Vec3;
use tenon_assets::{MeshData, MeshError, Model, Surface, Vertex};
use tenon_schema::Geometry;

pub(crate) fn model(geometry: &Geometry) -> Result<Model, MeshError> {
    let computed = (geometry.normals.is_empty()).then(|| smooth_normals(geometry));
    let normals = computed.as_ref().unwrap_or(&geometry.normals);
    let vertex = |(i, position): (usize, &Vec3)| Vertex {
        normal: normals
            .get(i)
            .copied()
            .unwrap_or_default()
            .normalize_or_zero()
            .into(),
        uv: [geometry.uvs.get(i).copied().unwrap_or_default().into(); 2],
        ..Vertex::at(position.to_array())
    };
    let vertices = geometry.positions.iter().enumerate().map(vertex).collect();
    let mesh = MeshData::new(vertices, geometry.indices.clone())?;
    Ok(Model::of_mesh(Arc::new(mesh), Surface::default()))
}

/// Sums the normals of the triangles round each vertex, weighted by their areas.
fn smooth_normals(geometry: &Geometry) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; geometry.positions.len()];
    for corners in geometry.indices.as_chunks::<3>().0 {
        if let [Some(&a), Some(&b), Some(&c)] = corners.map(|i| geometry.positions.get(i as usize))
        {
            for &corner in corners {
                normals[corner as usize] += (b - a).cross(c - a);
            }
        }
    }
    normals
}
