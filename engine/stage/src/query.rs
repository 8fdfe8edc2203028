//! Where entities are, and which of them a ray or a box meets.

use glam::{Affine3A, Vec3};
use tenon_assets::{Aabb, Placing};
use tenon_schema::{Billboard, Entity, Ray, Slot};

use crate::frustum::ALL_PLANES;
use crate::{Frustum, Stage, View};

/// Where a ray met an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PickHit {
    /// The entity.
    pub entity: Entity,
    /// The point, in world space.
    pub point: Vec3,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vec3,
    /// Along the ray.
    pub distance: f32,
}

impl Stage {
    /// The matrix from an entity's space to the world's.
    pub fn world_from_local(&self, entity: Entity) -> Option<Affine3A> {
        Some(self.scene.matrix(self.scene.slot(entity)?))
    }

    /// An entity's parent.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        let scene = &self.scene;
        Some(scene.entity(scene.hierarchy.parent(scene.slot(entity)?)?))
    }

    /// Whether an entity or one of its ancestors is hidden or disabled.
    pub fn is_hidden(&self, entity: Entity) -> bool {
        let slot = self.scene.slot(entity);
        slot.is_some_and(|slot| self.scene.states[slot as usize].hidden)
    }

    /// The world-space box round an entity's own mesh, if it has one that is loaded.
    pub fn bounds(&self, entity: Entity) -> Option<Aabb> {
        self.slot_bounds(self.scene.slot(entity)?)
    }

    /// The box round the meshes of an entity and all below it; with none, just its position.
    pub fn subtree_bounds(&self, entity: Entity) -> Option<Aabb> {
        let root = self.scene.slot(entity)?;
        let slots = self.scene.hierarchy.subtree(root);
        let boxes = slots.filter_map(|slot| self.slot_bounds(slot));
        boxes
            .reduce(Aabb::union)
            .or_else(|| Aabb::around([self.scene.matrix(root).translation.into()]))
    }

    /// The box round all that is visible. This visits every entity.
    pub fn total_bounds(&self) -> Option<Aabb> {
        let slots = 0..self.scene.states.len() as Slot;
        slots
            .filter_map(|slot| self.scene.meshes.bounds(slot))
            .reduce(Aabb::union)
    }

    /// The nearest visible triangle along `ray`.
    pub fn pick(&self, ray: Ray) -> Option<PickHit> {
        self.pick_where(ray, |_| true)
    }

    /// The same, seeing through the entities that `accept` turns down, such as locked ones.
    pub fn pick_where(&self, ray: Ray, mut accept: impl FnMut(Entity) -> bool) -> Option<PickHit> {
        let mut nearest = None;
        self.scene.meshes.raycast(ray, |slot, limit| {
            let entity = Some(self.scene.entity(slot)).filter(|&entity| accept(entity))?;
            let shape = self.scene.shape(slot)?;
            let matrix = match shape.parts().first()?.surface.placing {
                Placing::Decal => return None,
                Placing::Mesh | Placing::Sprite(Billboard::Fixed) => self.scene.matrix(slot),
                Placing::Sprite(_) => {
                    let (scale, _, origin) =
                        self.scene.matrix(slot).to_scale_rotation_translation();
                    let facing = View::looking_at(Vec3::ZERO, ray.direction, 1.0).rotation;
                    Affine3A::from_scale_rotation_translation(scale, facing, origin)
                }
            };
            let hit = shape.raycast(&matrix, ray, limit)?;
            nearest = Some(PickHit {
                entity,
                point: ray.at(hit.distance),
                normal: hit.normal,
                distance: hit.distance,
            });
            Some(hit.distance)
        });
        nearest
    }

    /// The visible entities with any part of a triangle inside `frustum`, in order of id.
    pub fn select(&self, frustum: &Frustum) -> Vec<Entity> {
        let mut selected = Vec::new();
        self.scene.meshes.cull(frustum, |slot, bounds| {
            if frustum.cutting(bounds, ALL_PLANES) == Some(0) || self.touches(slot, frustum) {
                selected.push(self.scene.entity(slot));
            }
        });
        selected.sort_unstable();
        selected
    }

    fn touches(&self, slot: Slot, frustum: &Frustum) -> bool {
        let parts = self
            .scene
            .shape(slot)
            .map_or(&[][..], |model| model.parts());
        parts.iter().any(|part| {
            let local = frustum.in_local(&(self.scene.matrix(slot) * part.model_from_part));
            part.mesh.triangles().any(|it| local.touches(it))
        })
    }

    fn slot_bounds(&self, slot: Slot) -> Option<Aabb> {
        let matrix = Some(self.scene.matrix(slot)).filter(|matrix| matrix.is_finite())?;
        let bounds = self.scene.local_bounds(slot, self.scene.model(slot)?);
        Some(bounds.transformed(&matrix))
    }
}
