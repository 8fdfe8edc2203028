//! Where entities are.

use glam::{Affine3A, Vec3};
use tenon_schema::{Entity, EntityRef, Slot, Space, Transform};

use super::{Context, Target};

impl Context<'_> {
    #[inline]
    #[track_caller]
    fn own_slot(&self) -> Slot {
        if self.slot as usize >= self.space.transforms().len() {
            no_own_entity();
        }
        self.slot
    }

    #[inline]
    #[track_caller]
    fn slot_of(&self, target: impl Target) -> Slot {
        match target.slot(self.space) {
            Some(slot) => slot,
            None => no_such_entity(target.reference()),
        }
    }

    /// This entity's transform, relative to its parent.
    #[doc = example!("let ahead = cx.transform().forward();")]
    #[inline]
    #[track_caller]
    pub fn transform(&self) -> Transform {
        self.space.transforms()[self.own_slot() as usize]
    }

    /// This entity's transform, to change.
    #[doc = example!("cx.transform_mut().translation.x += 0.1;")]
    #[inline]
    #[track_caller]
    pub fn transform_mut(&mut self) -> &mut Transform {
        self.space.transform_mut(self.own_slot())
    }

    /// Another entity's transform, relative to its parent.
    #[doc = example!("*cx.transform_mut() = cx.transform_of(other);")]
    ///
    /// # Panics
    /// If it does not exist, like all the functions that end in `_of`; see [`exists`](Self::exists).
    #[inline]
    #[track_caller]
    pub fn transform_of(&self, target: impl Target) -> Transform {
        self.space.transforms()[self.slot_of(target) as usize]
    }

    /// Another entity's transform, to change.
    #[doc = example!("cx.transform_of_mut(other).scale *= 2.0;")]
    #[inline]
    #[track_caller]
    pub fn transform_of_mut(&mut self, target: impl Target) -> &mut Transform {
        self.space.transform_mut(self.slot_of(target))
    }

    /// This entity's transform in world space.
    #[doc = example!("let muzzle = cx.world_transform();")]
    #[track_caller]
    pub fn world_transform(&self) -> Transform {
        self.world_transform_of(self.entity())
    }

    /// An entity's transform in world space. Shear from a parent's uneven scale is lost.
    #[doc = example!("let facing = cx.world_transform_of(other).forward();")]
    #[track_caller]
    pub fn world_transform_of(&self, target: impl Target) -> Transform {
        let slot = self.slot_of(target);
        match self.world_from_parent(slot) {
            Some(_) => Transform::from_affine(self.space.world_from_local(slot)),
            None => self.space.transforms()[slot as usize],
        }
    }

    /// The matrix from an entity's own space to the world's.
    #[doc = example!("let tip = cx.world_matrix_of(other).transform_point3(Vec3::Y);")]
    #[track_caller]
    pub fn world_matrix_of(&self, target: impl Target) -> Affine3A {
        self.space.world_from_local(self.slot_of(target))
    }

    /// Where this entity is in world space.
    #[doc = example!("let is_under_water = cx.position().y < 0.0;")]
    #[inline]
    #[track_caller]
    pub fn position(&self) -> Vec3 {
        self.position_at(self.slot, None::<&Entity>)
    }

    /// Where an entity is in world space.
    #[doc = example!("let distance = cx.position_of(other).distance(cx.position());")]
    #[inline(always)]
    #[track_caller]
    pub fn position_of(&self, target: impl Target) -> Vec3 {
        let slot = target.slot(self.space).unwrap_or(Space::NO_SLOT);
        self.position_at(slot, Some(&target))
    }

    /// Moves an entity to a point in world space.
    #[doc = example!("cx.set_position(other, cx.position() + Vec3::Y);")]
    #[track_caller]
    pub fn set_position(&mut self, target: impl Target, position: Vec3) {
        self.move_to(self.slot_of(target), position);
    }

    fn move_to(&mut self, slot: Slot, position: Vec3) {
        let local = self.world_from_parent(slot).map_or(position, |parent| {
            parent.inverse().transform_point3(position)
        });
        self.space.transform_mut(slot).translation = local;
    }

    /// Moves this entity by an offset in world space.
    #[doc = example!("cx.translate(cx.world_transform().forward() * 0.1);")]
    #[track_caller]
    pub fn translate(&mut self, offset: Vec3) {
        let slot = self.own_slot();
        let local = (self.world_from_parent(slot))
            .map_or(offset, |parent| parent.inverse().transform_vector3(offset));
        self.space.transform_mut(slot).translation += local;
    }

    /// Turns this entity to face a point in world space, staying upright. Its own place changes nothing.
    #[doc = example!("cx.look_at(cx.position_of(other));")]
    #[track_caller]
    pub fn look_at(&mut self, point: Vec3) {
        let slot = self.own_slot();
        let Some(parent) = self.world_from_parent(slot) else {
            return self.space.transform_mut(slot).look_at(point);
        };
        // In the parent's space, so that an uneven scale there does not spoil the aim.
        let parent_from_world = parent.inverse();
        let ahead = parent_from_world.transform_vector3(point - self.position());
        let up = parent_from_world.transform_vector3(Vec3::Y);
        self.space.transform_mut(slot).look_along(ahead, up);
    }

    /// Places an entity in world space.
    #[doc = example!("cx.set_world_transform(other, cx.world_transform());")]
    #[track_caller]
    pub fn set_world_transform(&mut self, target: impl Target, world: Transform) {
        self.place(self.slot_of(target), world);
    }

    fn place(&mut self, slot: Slot, world: Transform) {
        let local = self
            .world_from_parent(slot)
            .map(|parent| Transform::from_affine(parent.inverse() * world.to_affine()));
        *self.space.transform_mut(slot) = local.unwrap_or(world);
    }

    /// `target` is the one to blame if there is no such slot; `None` for the hook's own.
    #[inline(always)]
    #[track_caller]
    fn position_at(&self, slot: Slot, target: Option<&impl Target>) -> Vec3 {
        // Numbers, unlike a `Vec3`, stay in registers where the two ways meet.
        let (x, y, z) = match self.space.root_transform(slot) {
            Some(Transform { translation, .. }) => (translation.x, translation.y, translation.z),
            None => {
                let Vec3 { x, y, z } = self.position_of_child(slot, target.map(Target::reference));
                (x, y, z)
            }
        };
        Vec3 { x, y, z }
    }

    #[inline(never)]
    #[track_caller]
    fn position_of_child(&self, slot: Slot, entity: Option<EntityRef>) -> Vec3 {
        let Some(local) = self.space.transforms().get(slot as usize) else {
            match entity {
                Some(entity) => no_such_entity(entity),
                None => no_own_entity(),
            }
        };
        let parent = self.space.parents()[slot as usize];
        self.space
            .world_from_local(parent)
            .transform_point3(local.translation)
    }

    #[inline]
    fn world_from_parent(&self, slot: Slot) -> Option<Affine3A> {
        let parent = self.space.parents()[slot as usize];
        (parent != Space::NO_SLOT).then(|| self.space.world_from_local(parent))
    }
}

#[cold]
#[track_caller]
fn no_own_entity() -> ! {
    panic!("a menu plugin has no entity of its own; use `cx.transform_of(entity)`")
}

#[cold]
#[track_caller]
fn no_such_entity(reference: EntityRef) -> ! {
    match (reference.id().some(), reference.field()) {
        (None, Some(field)) => panic!(
            "`{field}` is unset; choose its entity in the inspector, or check with `cx.exists` first"
        ),
        (None, None) => panic!("a reference to an entity is unset; check with `cx.exists` first"),
        (Some(_), Some(field)) => panic!(
            "the entity that `{field}` refers to does not exist; check with `cx.exists` first"
        ),
        (Some(entity), None) => {
            panic!("entity {entity} does not exist; check with `cx.exists(entity)` first")
        }
    }
}
