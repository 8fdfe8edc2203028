//! Entities, their hierarchy and their built-in components.

mod builtins;
mod materials;
pub(crate) mod memory;
mod meshes;
mod names;
mod store;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tenon_hierarchy::Hierarchy;
use tenon_schema::{
    Builtin, BuiltinId, Entity, ErasedBuiltin, Geometry, HostError, Marker, Slot, Space, Stamp,
    Transform, Value,
};

pub(crate) use self::builtins::AnyBuiltin;
pub use self::builtins::OptionalBuiltin;
pub(crate) use self::store::{EntityStore, live_slot, no_such_entity};

/// All that the engine knows of a scene. Plugins' instances are their guests' to keep.
pub struct World {
    identity: u64,
    pub(crate) space: Space,
    pub(crate) store: EntityStore,
}

fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for World {
    fn default() -> Self {
        Self {
            identity: new_identity(),
            space: Space::default(),
            store: EntityStore::default(),
        }
    }
}

/// A copy is another world: it has its own [identity](World::identity).
impl Clone for World {
    fn clone(&self) -> Self {
        let mut store = self.store.clone();
        // The guests that take a copy over generate their meshes again, and may do better.
        store.overspending = None;
        Self {
            identity: new_identity(),
            space: self.space.clone(),
            store,
        }
    }
}

impl World {
    /// The most entities that a world holds.
    pub const MAX_ENTITIES: usize = 2_000_000;

    /// Tells worlds apart, since a [`Stamp`] means nothing in another.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// Takes the identity of the world that this is a copy of, so that whoever follows that one goes
    /// on with this. The original must not have changed or been followed since the copy.
    pub fn take_identity_of(&mut self, original: &Self) {
        self.identity = original.identity;
    }

    /// Ids, parents and transforms.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Whether an entity exists.
    pub fn contains(&self, entity: Entity) -> bool {
        self.space.live_slot(entity).is_some()
    }

    /// An entity's name.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.shared_name(entity).map(Arc::as_ref)
    }

    /// The same, to keep without copying it.
    pub fn shared_name(&self, entity: Entity) -> Option<&Arc<str>> {
        self.store.name(&self.space, entity)
    }

    /// The entities called `name`, in the order that they got it.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Entity> + use<'_> {
        self.store.named(&self.space, name)
    }

    /// An entity's parent.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        let parent = self.space.parents()[self.space.slot(entity)? as usize];
        self.space.entities().get(parent as usize).copied()
    }

    /// An entity's children, or the roots, in order.
    pub fn children(&self, parent: Option<Entity>) -> impl Iterator<Item = Entity> {
        self.store.children(&self.space, parent)
    }

    /// The tree of the live entities, by slot.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.store.hierarchy
    }

    /// An entity's transform, relative to its parent.
    pub fn transform(&self, entity: Entity) -> Option<Transform> {
        Some(self.space.transforms()[self.space.slot(entity)? as usize])
    }

    /// The same, to change as a hook does: the entity counts as moved, and not as restyled.
    pub fn transform_mut(&mut self, entity: Entity) -> Option<&mut Transform> {
        Some(self.space.transform_mut(self.space.slot(entity)?))
    }

    /// The matrix from an entity's space to the world's; the identity for no entity.
    pub fn world_from_local(&self, entity: Option<Entity>) -> tenon_schema::glam::Affine3A {
        let slot = entity.and_then(|entity| self.space.slot(entity));
        self.space.world_from_local(slot.unwrap_or(Space::NO_SLOT))
    }

    /// An entity's built-in component.
    pub fn get<T: OptionalBuiltin>(&self, entity: Entity) -> Option<&T> {
        T::column(&self.store.builtins).get(&self.space.slot(entity)?)
    }

    /// Every entity that has a built-in component, in no particular order.
    pub fn all<T: OptionalBuiltin>(&self) -> impl Iterator<Item = (Entity, &T)> {
        let column = T::column(&self.store.builtins).iter();
        column.map(|(&slot, component)| (self.space.entities()[slot as usize], component))
    }

    /// Whether an entity exists, and neither it nor an ancestor is disabled. When that changes, the
    /// entity counts as [restyled](World::restyled_since).
    pub fn is_enabled(&self, entity: Entity) -> bool {
        (self.space.live_slot(entity)).is_some_and(|slot| self.space.is_enabled(slot))
    }

    /// The enabled main camera with the highest priority, and then the lowest id.
    pub fn game_camera(&self) -> Option<Entity> {
        self.store.game_camera(&self.space)
    }

    /// An entity's built-in component, as a canonical struct.
    pub fn builtin(&self, entity: Entity, id: BuiltinId) -> Option<Value> {
        let slot = self.space.slot(entity)?;
        self.store.builtins.get(&self.space, slot, id)
    }

    /// The mesh that an entity's kind has generated. It is valid.
    pub fn geometry(&self, entity: Entity) -> Option<&Arc<Geometry>> {
        self.store.geometry.get(&self.space.slot(entity)?)
    }

    /// The editor representations of an entity's instances, each with its type's name.
    pub fn markers(&self, entity: Entity) -> &[(String, Vec<Marker>)] {
        self.space
            .slot(entity)
            .and_then(|slot| self.store.markers.get(&slot))
            .map_or(&[], Vec::as_slice)
    }

    /// The runs of slots whose name, built-ins, geometry or markers may have changed after `since`.
    pub fn restyled_since(&self, since: Stamp) -> impl Iterator<Item = Range<usize>> {
        let slot_count = self.space.entities().len();
        self.store.restyled.since(since, slot_count)
    }

    /// The slots whose list of children may have changed after `since`; [`Space::NO_SLOT`] for the roots.
    pub fn regrouped_since(&self, since: Stamp) -> impl Iterator<Item = Slot> {
        let slot_count = self.space.entities().len();
        let slots = self.store.regrouped.since(since, slot_count).flatten();
        let roots = (self.store.roots_regrouped > since).then_some(Space::NO_SLOT);
        slots.map(|slot| slot as Slot).chain(roots)
    }

    /// Adds an empty entity as the last child of `parent`.
    pub fn insert(
        &mut self,
        entity: Entity,
        name: &str,
        parent: Option<Entity>,
    ) -> Result<(), HostError> {
        self.store.insert(&mut self.space, entity, name, parent)?;
        Ok(())
    }

    /// Adds an entity that no document holds.
    pub fn spawn(&mut self, name: &str, parent: Option<Entity>) -> Result<Entity, HostError> {
        let entity = self.store.next_spawned_id();
        self.insert(entity, name, parent).map(|()| entity)
    }

    /// Renames an entity.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<(), HostError> {
        self.store.set_name(&self.space, entity, name)
    }

    /// Moves an entity under `parent`: just before the sibling `before`, or else last.
    pub fn set_parent(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<(), HostError> {
        self.store
            .set_parent(&mut self.space, entity, parent, before)
    }

    /// Adds or replaces a built-in component, if the entity exists.
    pub fn set<T: Builtin>(&mut self, entity: Entity, component: &T) {
        self.set_builtin(entity, &mut Some(component.clone()));
    }

    pub(crate) fn set_builtin(&mut self, entity: Entity, component: &mut dyn ErasedBuiltin) {
        if let Some(slot) = self.space.live_slot(entity) {
            self.store.set_builtin(&mut self.space, slot, component);
        }
    }

    /// Replaces an entity's generated mesh, if the entity exists.
    pub fn set_geometry(
        &mut self,
        entity: Entity,
        geometry: Option<Geometry>,
    ) -> Result<(), tenon_schema::GeometryError> {
        self.store.set_geometry(&self.space, entity, geometry)
    }

    /// Removes an entity and its descendants from a world that no guest is bound to.
    pub fn remove(&mut self, entity: Entity) {
        self.store.destroy(&mut self.space, entity);
        self.store.free_doomed(&mut self.space);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family() -> World {
        let mut world = World::default();
        for (id, name, parent) in [
            (1, "root", None),
            (2, "child", Some(1)),
            (3, "child", Some(1)),
            (4, "leaf", Some(2)),
        ] {
            world.insert(Entity(id), name, parent.map(Entity)).unwrap();
        }
        world
    }

    fn ids(entities: impl Iterator<Item = Entity>) -> Vec<u64> {
        entities.map(|entity| entity.0).collect()
    }

    #[test]
    fn siblings_and_namesakes_keep_their_order() {
        let mut world = family();
        world
            .set_parent(Entity(4), Some(Entity(1)), Some(Entity(3)))
            .unwrap();
        world.set_name(Entity(1), "child").unwrap();
        assert_eq!(ids(world.children(Some(Entity(1)))), [2, 4, 3]);
        assert_eq!(ids(world.named("child")), [2, 3, 1]);
    }

    #[test]
    fn all_that_is_counted_is_given_back() {
        let mut world = family();
        let label = |len| tenon_schema::Widget {
            text: "x".repeat(len),
            ..Default::default()
        };
        let mesh = |side| Geometry::surface(side, side, |_, _| Default::default());
        let mut markers = tenon_schema::Markers::default();
        markers.sphere(Default::default(), 1.0, Default::default());
        let mut totals = Vec::new();
        for size in [10, 90, 10] {
            world.set_name(Entity(4), &"x".repeat(size)).unwrap();
            world.set(Entity(2), &label(size * 100));
            world.set(Entity(3), &tenon_schema::Collider::default());
            world
                .set_geometry(Entity(2), Some(mesh(size as u32)))
                .unwrap();
            world.store.remove_markers(&world.space, 1, "Sail");
            world.store.add_markers(1, "Sail".into(), markers.0.clone());
            totals.push(world.store.memory_use().total());
        }
        assert!(
            totals[0] == totals[2] && totals[1] > totals[0] + 1_000_000,
            "{totals:?}"
        );
        world.remove(Entity(1));
        assert_eq!(world.store.memory_use(), memory::MemoryUse::default());
    }

    #[test]
    fn an_entity_cannot_be_its_own_ancestor() {
        let mut world = family();
        for parent in [1, 4] {
            let refused = world.set_parent(Entity(1), Some(Entity(parent)), None);
            assert!(matches!(refused, Err(HostError::Refused(_))));
        }
    }

    #[test]
    fn a_subtree_goes_children_first_and_its_slots_come_back_clean() {
        let mut world = family();
        world.set(Entity(2), &tenon_schema::Light::default());
        let doomed = world.store.destroy(&mut world.space, Entity(1));
        assert_eq!(ids(doomed.into_iter()), [4, 2, 3, 1]);
        assert_eq!(world.named("child").count(), 0);
        assert_eq!(world.name(Entity(4)), Some("leaf"));
        world.store.free_doomed(&mut world.space);
        let again: Vec<_> = (0..4).map(|_| world.spawn("new", None).unwrap()).collect();
        assert_eq!(world.space.entities().len(), 4);
        for entity in again {
            assert!(world.get::<tenon_schema::Light>(entity).is_none());
        }
    }
}
