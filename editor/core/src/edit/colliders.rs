//! Fits colliders to meshes. The result is stored as plain values, so a scene never changes by itself.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tenon_assets::{Aabb, AssetFiles, Assets, Model, primitive_mesh};
use tenon_engine::World;
use tenon_schema::{
    Attribute, BuiltinId, Collider, ColliderShape, Entity, Mesh, Path, Primitive, Value,
};

use super::{Destination, edit_field};
use crate::command::{Edit, Result, Target, refuse, refused};
use crate::reading::Reader;

/// What a flat mesh of a metre or more gets, in metres.
const MIN_THICKNESS: f32 = 0.01;

/// Fits an entity's collider to its mesh, or with none, to those of its descendants.
pub(super) fn fit(to: &mut dyn Destination, entity: Entity) -> Result<()> {
    let reader = to.reader();
    let name = reader.name_of(entity)?;
    let Some(collider) = reader.session.world().get::<Collider>(entity) else {
        refuse!("{name} has no Collider");
    };
    let (shape, meshes) = (collider.shape, MeshBounds::new(&reader));
    let bounds = match meshes.of(entity)? {
        None if shape != ColliderShape::Mesh => meshes.below(entity)?,
        own => own,
    };
    let bounds = bounds.ok_or_else(|| refused(format!("{name} has no mesh to fit")))?;
    resize(to, entity, fitted(shape, bounds))
}

/// Gives a collider that has just been added the size of its entity's mesh, and a primitive's shape.
pub(super) fn fit_new(to: &mut dyn Destination, entity: Entity) -> Result<()> {
    let reader = to.reader();
    // A model that cannot be read is reported where it is drawn, and is no reason to refuse this.
    let Ok(Some(bounds)) = MeshBounds::new(&reader).of(entity) else {
        return Ok(());
    };
    let world = reader.into_world();
    let is_primitive = |it: &&Mesh| it.model.path().is_none() && world.geometry(entity).is_none();
    let mesh = world.get::<Mesh>(entity).filter(is_primitive);
    let shape = match mesh.map(|it| it.primitive) {
        Some(Primitive::Sphere) => ColliderShape::Sphere,
        Some(Primitive::Capsule) => ColliderShape::Capsule,
        Some(Primitive::Cylinder) => ColliderShape::Cylinder,
        _ => ColliderShape::Box,
    };
    if shape != ColliderShape::default() {
        set(to, entity, "shape", shape.to_value())?;
    }
    resize(to, entity, fitted(shape, bounds))
}

pub(super) fn is_shape(to: &mut dyn Destination, target: &Target, path: &Path) -> bool {
    let position = to.reader().session.catalog().position(&target.type_name);
    position == Some(BuiltinId::Collider.position()) && *path == Path::field("shape")
}

/// A collider that fitted its mesh still does, although `size` stretches the shape `Mesh`.
pub(super) fn edit_shape(
    to: &mut dyn Destination,
    target: &Target,
    path: &Path,
    edit: Edit,
) -> Result<()> {
    let (entity, before) = (target.entity, collider_of(to, target.entity));
    edit_field(to, target, path, edit)?;
    let is_mesh = |it: &Collider| it.shape == ColliderShape::Mesh;
    if let Some((before, after)) = before.zip(collider_of(to, entity))
        && is_mesh(&before) != is_mesh(&after)
        && let Ok(Some(bounds)) = MeshBounds::new(&to.reader()).of(entity)
        && fitted(before.shape, bounds) == [before.size, before.offset]
    {
        resize(to, entity, fitted(after.shape, bounds))?;
    }
    Ok(())
}

fn collider_of(to: &mut dyn Destination, entity: Entity) -> Option<Collider> {
    to.reader().into_world().get::<Collider>(entity).cloned()
}

/// The size and the offset, rounded so that files hold short numbers.
fn fitted(shape: ColliderShape, bounds: Aabb) -> [Vec3; 2] {
    if shape == ColliderShape::Mesh {
        return [Vec3::ONE, Vec3::ZERO];
    }
    let size = bounds.half * 2.0;
    // A tiny mesh is usually scaled up, and then any fixed length would be far too much.
    let unit = size.max_element().clamp(1e-6, 1.0);
    let steps = 10f64.powi(4 - f64::from(unit).log10().round() as i32);
    let round = |metres: f32| ((f64::from(metres) * steps).round() / steps) as f32 + 0.0;
    let size = size.max(Vec3::splat(MIN_THICKNESS * unit));
    [size.map(round), bounds.center.map(round)]
}

/// Sets only what differs, so that the rest goes on following the default or the prefab.
fn resize(to: &mut dyn Destination, entity: Entity, [size, offset]: [Vec3; 2]) -> Result<()> {
    let now = collider_of(to, entity).unwrap_or_default();
    for (field, old, new) in [("size", now.size, size), ("offset", now.offset, offset)] {
        if old != new {
            set(to, entity, field, new.to_value())?;
        }
    }
    Ok(())
}

fn set(to: &mut dyn Destination, entity: Entity, field: &str, value: Value) -> Result<()> {
    let catalog = to.reader().session.catalog().clone();
    let target = Target::new(
        entity,
        &catalog.types()[BuiltinId::Collider.position()].name,
    );
    edit_field(to, &target, &Path::field(field), Edit::Set(value))
}

/// Measures meshes. It waits for models, so that a result never depends on what has loaded.
struct MeshBounds<'a> {
    world: &'a World,
    assets: Assets,
}

impl<'a> MeshBounds<'a> {
    fn new(reader: &'a Reader<'_>) -> Self {
        let root = reader.inputs.files.root().clone();
        Self {
            world: reader.session.world(),
            assets: Assets::new(move |path: &str| AssetFiles::read(&root, path)),
        }
    }

    /// The box round an entity's own mesh, in its own space.
    fn of(&self, entity: Entity) -> Result<Option<Aabb>> {
        let bounds = match (self.world.geometry(entity), self.world.get::<Mesh>(entity)) {
            (Some(geometry), _) => Aabb::around(geometry.positions.iter().copied()),
            (None, Some(mesh)) => Some(match mesh.model.path() {
                Some(path) => self.of_model(path)?,
                None => primitive_mesh(mesh.primitive).bounds(),
            }),
            (None, None) => None,
        };
        Ok(bounds.filter(|it| it.center.is_finite() && it.half.is_finite()))
    }

    fn of_model(&self, path: &str) -> Result<Aabb> {
        self.assets.model(path);
        self.assets.wait();
        match self.assets.model(path) {
            Some(model) if !Arc::ptr_eq(&model, &Model::placeholder()) => Ok(model.bounds()),
            _ => {
                let problems = self.assets.problems();
                let problems = Vec::from_iter(problems.iter().map(ToString::to_string));
                refuse!("the model cannot be measured: {}", problems.join("; "))
            }
        }
    }

    /// The box round the meshes of an entity's descendants, in the entity's space.
    fn below(&self, entity: Entity) -> Result<Option<Aabb>> {
        let (mut pending, mut all) = (vec![(entity, Affine3A::IDENTITY)], None::<Aabb>);
        while let Some((parent, top_from_parent)) = pending.pop() {
            for child in self.world.children(Some(parent)) {
                let transform = self.world.transform(child).unwrap_or_default();
                let top_from_child = top_from_parent * transform.to_affine();
                let bounds = self.of(child)?.map(|it| it.transformed(&top_from_child));
                all = all.into_iter().chain(bounds).reduce(Aabb::union);
                pending.push((child, top_from_child));
            }
        }
        Ok(all)
    }
}
