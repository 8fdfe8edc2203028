//! Turns colliders into rapier's shapes. Equal meshes share one.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use rapier3d::parry::shape::{Shape, SharedShape, TriMeshFlags};
use tenon_assets::{AssetFiles, Assets, MeshData, Model};
use tenon_schema::glam::{Affine3A, Vec3};
use tenon_schema::{ColliderShape, FastMap, Geometry, Primitive};

use crate::hull::hull;
use crate::input::ColliderSettings;
use crate::scaled_pose::is_in_range;

/// Metres, along any side of a shape.
const MIN_SIZE: f32 = 1e-3;
const MAX_SIZE: f32 = 1e6;
const MAX_TRIANGLES: usize = 1_000_000;
/// For the shapes that are in use, each counted once however many colliders share it.
pub(crate) const MAX_TRIANGLES_IN_ALL: usize = 8_000_000;
/// A hull is this many times quicker to build than a mesh of the same triangles, and far smaller.
const HULL_DISCOUNT: usize = 8;
/// The models whose triangles are kept.
const MAX_MODELS: usize = 4096;

/// Where a mesh collider's triangles come from.
#[derive(Clone)]
pub(crate) enum MeshSource {
    Primitive(Primitive),
    Generated(Arc<Geometry>),
    Model(Arc<str>),
}

impl PartialEq for MeshSource {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Primitive(a), Self::Primitive(b)) => a == b,
            (Self::Model(a), Self::Model(b)) => a == b,
            // A reload generates the same mesh again, which must disturb nothing.
            (Self::Generated(a), Self::Generated(b)) => {
                Arc::ptr_eq(a, b) || a.positions == b.positions && a.indices == b.indices
            }
            _ => false,
        }
    }
}

/// A shape at its final size. Round ones have a radius and a whole height.
#[derive(Clone, PartialEq)]
pub(crate) enum ShapeSpec {
    Cuboid(Vec3),
    Ball(f32),
    Capsule(f32, f32),
    Cylinder(f32, f32),
    Mesh {
        source: MeshSource,
        scale: Vec3,
        is_convex: bool,
    },
}

impl ShapeSpec {
    /// `None` for a mesh collider with no mesh.
    pub(crate) fn of(collider: &ColliderSettings, scale: Vec3, is_dynamic: bool) -> Option<Self> {
        let signed = collider.size * scale;
        let size = usable_size(signed);
        let radius = size.x.max(size.z) / 2.0;
        Some(match (collider.shape, &collider.source) {
            (ColliderShape::Box, _) | (_, Some(MeshSource::Primitive(Primitive::Cube))) => {
                Self::Cuboid(size)
            }
            (ColliderShape::Sphere, _) => Self::Ball(size.max_element() / 2.0),
            (ColliderShape::Capsule, _) => Self::Capsule(radius, size.y),
            (ColliderShape::Cylinder, _) => Self::Cylinder(radius, size.y),
            (ColliderShape::Mesh, source) => Self::Mesh {
                source: source.clone()?,
                scale: size.copysign(signed),
                // Bare triangles have no inside: no mass, and nothing to be within.
                is_convex: is_dynamic || collider.surface.trigger,
            },
        })
    }
}

pub(crate) fn usable_size(size: Vec3) -> Vec3 {
    size.abs()
        .clamp(Vec3::splat(MIN_SIZE), Vec3::splat(MAX_SIZE))
}

pub(crate) fn capsule(radius: f32, height: f32) -> SharedShape {
    match height / 2.0 - radius {
        half if half > MIN_SIZE => SharedShape::capsule_y(half, radius),
        _ => SharedShape::ball(radius),
    }
}

pub(crate) fn cuboid(size: Vec3) -> SharedShape {
    SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
}

/// Why a mesh gives no collider.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ShapeError {
    #[error("{0}")]
    Model(String),
    #[error("its mesh has no triangle with an area")]
    Empty,
    #[error("its mesh has more than {MAX_TRIANGLES} triangles")]
    TooMany,
    #[error("its mesh has more than {} vertices", Geometry::MAX_VERTICES)]
    TooManyVertices,
    #[error("the mesh colliders have more than {MAX_TRIANGLES_IN_ALL} triangles in all")]
    OverBudget,
    #[error("its mesh is too large")]
    TooLarge,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum SharedMesh {
    Primitive(Primitive),
    Model(Arc<str>),
}

/// The mesh shapes that colliders use now. It counts no others, since which of those are alive
/// depends on the checkpoints that the editor keeps.
#[derive(Clone, Default)]
struct MeshesInUse {
    /// For each shape's address: its users, and the triangles that it counts as.
    shapes: FastMap<usize, (usize, usize)>,
    triangles: usize,
    /// Colliders that have no shape for lack of room.
    refused: usize,
}

fn address(shape: &SharedShape) -> usize {
    Arc::as_ptr(&shape.0).addr()
}

/// Apart from `in_use`, only a cache: no result depends on what it holds.
#[derive(Clone, Default)]
pub(crate) struct ShapeCache {
    pub(crate) files: Option<Arc<dyn AssetFiles>>,
    models: FastMap<Arc<str>, Result<Arc<Triangles>, ShapeError>>,
    built: FastMap<(SharedMesh, [u32; 3], bool), Weak<dyn Shape>>,
    /// The length of `built` at which its dead entries go.
    sweep_at: usize,
    in_use: MeshesInUse,
}

impl ShapeCache {
    /// The result must be [released](Self::release) with its collider.
    pub(crate) fn acquire(&mut self, form: &ShapeSpec) -> Result<SharedShape, ShapeError> {
        match *form {
            ShapeSpec::Cuboid(size) => Ok(cuboid(size)),
            ShapeSpec::Ball(radius) => Ok(SharedShape::ball(radius)),
            ShapeSpec::Capsule(radius, height) => Ok(capsule(radius, height)),
            ShapeSpec::Cylinder(radius, height) => Ok(SharedShape::cylinder(height / 2.0, radius)),
            ShapeSpec::Mesh {
                ref source,
                scale,
                is_convex,
            } => self.mesh(source, scale, is_convex),
        }
    }

    pub(crate) fn release(&mut self, acquired: &Result<SharedShape, ShapeError>) {
        let in_use = &mut self.in_use;
        match acquired {
            Ok(shape) => {
                if let Entry::Occupied(mut entry) = in_use.shapes.entry(address(shape)) {
                    entry.get_mut().0 -= 1;
                    if entry.get().0 == 0 {
                        in_use.triangles -= entry.remove().1;
                    }
                }
            }
            Err(ShapeError::OverBudget) => in_use.refused -= 1,
            Err(_) => {}
        }
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.in_use.refused > 0
    }

    fn mesh(
        &mut self,
        source: &MeshSource,
        scale: Vec3,
        is_convex: bool,
    ) -> Result<SharedShape, ShapeError> {
        let shared = match source {
            MeshSource::Primitive(primitive) => Some(SharedMesh::Primitive(*primitive)),
            MeshSource::Model(path) => Some(SharedMesh::Model(path.clone())),
            MeshSource::Generated(_) => None,
        };
        let key = shared.map(|mesh| (mesh, scale.to_array().map(f32::to_bits), is_convex));
        let built = (key.as_ref()).and_then(|key| self.built.get(key)?.upgrade().map(SharedShape));
        if let Some(shape) = &built
            && let Some((users, _)) = self.in_use.shapes.get_mut(&address(shape))
        {
            *users += 1;
            return Ok(shape.clone());
        }
        let triangles = self.triangles(source)?;
        let cost = triangles.corners.len() / if is_convex { HULL_DISCOUNT } else { 1 };
        if self.in_use.triangles + cost > MAX_TRIANGLES_IN_ALL {
            self.in_use.refused += 1;
            return Err(ShapeError::OverBudget);
        }
        let shape = built.map_or_else(|| triangles.shape(scale, is_convex), Ok)?;
        self.in_use.triangles += cost;
        self.in_use.shapes.insert(address(&shape), (1, cost));
        if self.built.len() >= self.sweep_at {
            self.built.retain(|_, shape| shape.strong_count() > 0);
            self.sweep_at = self.built.len() * 2 + 16;
        }
        (self.built).extend(key.map(|key| (key, Arc::downgrade(&shape.0))));
        Ok(shape)
    }

    fn triangles(&mut self, source: &MeshSource) -> Result<Arc<Triangles>, ShapeError> {
        let mut triangles = Triangles::default();
        match source {
            MeshSource::Model(path) => {
                let files = self.files.clone().expect("a sync has opened the files");
                // Missing files are not cached, since a plugin can name any number of them.
                if self.models.len() >= MAX_MODELS && !self.models.contains_key(path) {
                    self.models.clear();
                }
                let entry = self.models.entry(path.clone());
                return entry.or_insert_with(|| read_model(files, path)).clone();
            }
            MeshSource::Generated(geometry) => {
                triangles.add(geometry.positions.iter().copied(), &geometry.indices)?;
            }
            MeshSource::Primitive(primitive) => {
                let drawn = tenon_assets::primitive_mesh(*primitive);
                triangles.add_mesh(&drawn, &Affine3A::IDENTITY)?;
            }
        }
        Ok(Arc::new(triangles))
    }
}

/// Waits for the file, since the frame in which a collider appears must not depend on the disk.
fn read_model(files: Arc<dyn AssetFiles>, path: &str) -> Result<Arc<Triangles>, ShapeError> {
    let assets = Assets::new(move |path: &str| files.read(path));
    assets.model(path);
    assets.wait();
    let loaded = assets.model(path);
    let Some(model) = loaded.filter(|model| !Arc::ptr_eq(model, &Model::placeholder())) else {
        let problems: Vec<_> = assets.problems().iter().map(|it| it.to_string()).collect();
        return Err(ShapeError::Model(problems.join("; ")));
    };
    let mut triangles = Triangles::default();
    for part in model.parts() {
        triangles.add_mesh(&part.mesh, &part.model_from_part)?;
    }
    Ok(Arc::new(triangles))
}

#[derive(Default)]
struct Triangles {
    points: Vec<Vec3>,
    corners: Vec<[u32; 3]>,
}

impl Triangles {
    fn add_mesh(&mut self, mesh: &MeshData, model_from_mesh: &Affine3A) -> Result<(), ShapeError> {
        let points = mesh.vertices().iter();
        let points = points.map(|vertex| model_from_mesh.transform_point3(vertex.position.into()));
        self.add(points, mesh.indices())
    }

    fn add(
        &mut self,
        points: impl ExactSizeIterator<Item = Vec3>,
        indices: &[u32],
    ) -> Result<(), ShapeError> {
        if self.corners.len() + indices.len() / 3 > MAX_TRIANGLES {
            return Err(ShapeError::TooMany);
        }
        if self.points.len() + points.len() > Geometry::MAX_VERTICES {
            return Err(ShapeError::TooManyVertices);
        }
        let first = self.points.len() as u32;
        self.points.extend(points);
        let corners = indices.as_chunks::<3>().0.iter();
        (self.corners).extend(corners.map(|corners| corners.map(|corner| first + corner)));
        Ok(())
    }

    fn shape(&self, scale: Vec3, is_convex: bool) -> Result<SharedShape, ShapeError> {
        let points: Vec<_> = self.points.iter().map(|&point| point * scale).collect();
        if !points.iter().copied().all(is_in_range) {
            return Err(ShapeError::TooLarge);
        }
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            (b - a).cross(c - a).length_squared() > 1e-18
        };
        let corners: Vec<_> = self.corners.iter().copied().filter(has_area).collect();
        if corners.is_empty() {
            return Err(ShapeError::Empty);
        }
        if is_convex {
            let mut used = corners.into_flattened();
            used.sort_unstable();
            used.dedup();
            let used: Vec<_> = used.iter().map(|&index| points[index as usize]).collect();
            return Ok(hull(&used));
        }
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        SharedShape::trimesh_with_flags(points, corners, flags).map_err(|_| ShapeError::Empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meshes_in_use_share_one_budget_of_triangles() {
        let cone = |size: f32| ShapeSpec::Mesh {
            source: MeshSource::Primitive(Primitive::Cone),
            scale: Vec3::splat(size),
            is_convex: false,
        };
        let mut shapes = ShapeCache::default();
        let first = shapes.acquire(&cone(1.0));
        // Others have taken all the rest.
        shapes.in_use.triangles = MAX_TRIANGLES_IN_ALL;
        let [shared, refused] = [1.0, 2.0].map(|size| shapes.acquire(&cone(size)));
        assert!(shared.is_ok() && matches!(refused, Err(ShapeError::OverBudget)));
        assert!(shapes.is_over_budget());

        // The shapes are still alive here, as they are in a checkpoint.
        [&first, &shared, &refused]
            .into_iter()
            .for_each(|it| shapes.release(it));
        assert!(!shapes.is_over_budget() && shapes.acquire(&cone(2.0)).is_ok());
        let again = shapes.acquire(&cone(1.0));
        assert!(matches!(again, Err(ShapeError::OverBudget)));
    }
}
