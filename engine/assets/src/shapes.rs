//! The built-in shapes.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use tenon_schema::Primitive;

use crate::{MeshData, Vertex};

const SEGMENTS: u32 = 40;
const RINGS_A_QUARTER: u32 = 10;

/// A primitive's mesh, which all callers share. Each is centred on the origin, upright along Y, and
/// fits a one-metre cube; the capsule is half as wide.
pub fn primitive_mesh(primitive: Primitive) -> Arc<MeshData> {
    static MESHES: [OnceLock<Arc<MeshData>>; 6] = [const { OnceLock::new() }; 6];
    MESHES[primitive as usize]
        .get_or_init(|| Arc::new(build(primitive)))
        .clone()
}

fn build(primitive: Primitive) -> MeshData {
    let mut mesh = MeshBuilder::default();
    let (top, bottom) = (Vec2::new(0.0, 0.5), Vec2::new(0.0, -0.5));
    let rim = Vec2::new(0.5, 0.0);
    match primitive {
        Primitive::Cube => {
            for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                mesh.square(normal * 0.5, normal, Vec3::Y);
            }
            mesh.square(Vec3::Y * 0.5, Vec3::Y, Vec3::NEG_Z);
            mesh.square(Vec3::Y * -0.5, Vec3::NEG_Y, Vec3::Z);
        }
        Primitive::Plane => mesh.square(Vec3::ZERO, Vec3::Y, Vec3::NEG_Z),
        Primitive::Sphere => mesh.rounded(0.5),
        Primitive::Capsule => mesh.rounded(0.25),
        Primitive::Cylinder => {
            mesh.lathe(&[(top + rim, Vec2::X, 0.0), (bottom + rim, Vec2::X, 1.0)]);
            mesh.cap(&[(top, Vec2::Y, 0.0), (top + rim, Vec2::Y, 0.0)]);
        }
        Primitive::Cone => {
            // Several rings, as one fan of triangles cannot interpolate the normals at the tip.
            let normal = Vec2::new(2.0, 1.0).normalize();
            let rings = [0.0, 0.02, 0.06, 0.15, 0.3, 0.6, 1.0];
            mesh.lathe(&rings.map(|v| (top.lerp(bottom + rim, v), normal, v)));
        }
    }
    if matches!(primitive, Primitive::Cylinder | Primitive::Cone) {
        mesh.cap(&[(bottom + rim, Vec2::NEG_Y, 0.0), (bottom, Vec2::NEG_Y, 0.0)]);
    }
    MeshData::new(mesh.vertices, mesh.indices).expect("built-in shapes are well formed")
}

/// A point of an outline to revolve: radius and height, the normal in that plane, and texture v.
type Ring = (Vec2, Vec2, f32);

#[derive(Default)]
struct MeshBuilder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl MeshBuilder {
    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: [f32; 2]) {
        self.vertices.push(Vertex {
            normal: normal.into(),
            uv: [uv; 2],
            ..Vertex::at(position.into())
        });
    }

    fn square(&mut self, center: Vec3, normal: Vec3, up: Vec3) {
        let (first, right) = (self.vertices.len() as u32, up.cross(normal));
        for [u, v] in [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]] {
            self.vertex(center + right * (u - 0.5) + up * (0.5 - v), normal, [u, v]);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|i| first + i));
    }

    /// Revolves an outline, listed from top to bottom, with the texture's seam at the back.
    fn lathe(&mut self, rings: &[Ring]) {
        let first = self.vertices.len() as u32;
        for &(point, normal, v) in rings {
            for segment in 0..=SEGMENTS {
                let around = -Vec2::from_angle((segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU);
                let turn = |p: Vec2| Vec3::new(p.x * around.y, p.y, p.x * around.x);
                let u = segment as f32 / SEGMENTS as f32;
                self.vertex(turn(point), turn(normal), [u, v]);
            }
        }
        for (ring, pair) in (0..).zip(rings.windows(2)) {
            for segment in 0..SEGMENTS {
                let upper = first + ring * (SEGMENTS + 1) + segment;
                let lower = upper + SEGMENTS + 1;
                if pair[1].0.x > 0.0 {
                    self.indices.extend([upper, lower, lower + 1]);
                }
                if pair[0].0.x > 0.0 {
                    self.indices.extend([upper, lower + 1, upper + 1]);
                }
            }
        }
    }

    /// A disc, with the texture laid flat on it.
    fn cap(&mut self, rings: &[Ring]) {
        let first = self.vertices.len();
        self.lathe(rings);
        for vertex in &mut self.vertices[first..] {
            let [x, _, z] = vertex.position;
            vertex.uv = [[0.5 + x, 0.5 + z * vertex.normal[1]]; 2];
        }
    }

    /// Two hemispheres, as far apart as makes the whole one metre tall.
    fn rounded(&mut self, radius: f32) {
        let offset = 0.5 - radius;
        let length = 2.0 * (radius * FRAC_PI_2 + offset);
        let upper = (0..=RINGS_A_QUARTER).map(|ring| {
            let angle = ring as f32 / RINGS_A_QUARTER as f32 * FRAC_PI_2;
            let direction = Vec2::from_angle(angle);
            let normal = Vec2::new(direction.y, direction.x);
            let point = normal * radius + Vec2::Y * offset;
            (point, normal, angle * radius / length)
        });
        let flip = Vec2::new(1.0, -1.0);
        let mirrored = |(point, normal, v): Ring| (point * flip, normal * flip, 1.0 - v);
        let lower = upper.clone().rev().map(mirrored);
        // A sphere's halves share their equator.
        let rings = upper.chain(lower.skip(usize::from(offset == 0.0)));
        self.lathe(&rings.collect::<Vec<_>>());
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    const ALL: [Primitive; 6] = [
        Primitive::Cube,
        Primitive::Sphere,
        Primitive::Plane,
        Primitive::Cylinder,
        Primitive::Cone,
        Primitive::Capsule,
    ];

    #[test]
    fn shapes_enclose_their_volume() {
        let capsule = PI / 32.0 + PI / 48.0;
        let volumes = [1.0, PI / 6.0, 0.0, PI / 4.0, PI / 12.0, capsule];
        for (shape, expected) in ALL.into_iter().zip(volumes) {
            let mesh = primitive_mesh(shape);
            let tetrahedra = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0);
            let volume: f32 = tetrahedra.sum();
            let error = (volume - expected).abs();
            assert!(error <= expected * 0.015, "{shape:?}: {volume}");
            let reach = mesh.bounds().half.max_element();
            assert!((reach - 0.5).abs() < 1e-6, "{shape:?}");
        }
    }

    #[test]
    fn normals_agree_with_the_winding() {
        for shape in ALL {
            let mesh = primitive_mesh(shape);
            for ([a, b, c], corners) in mesh.triangles().zip(mesh.indices().chunks(3)) {
                let face = (b - a).cross(c - a).normalize();
                for &corner in corners {
                    let normal = mesh.vertices()[corner as usize].normal;
                    assert!(face.dot(normal.into()) > 0.98, "{shape:?}");
                }
            }
        }
    }
}
