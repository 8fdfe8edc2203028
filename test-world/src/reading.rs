//! Reads a world back. What is asked for must be there, or the test fails at the line that asked.

use std::cell::Ref;

use tenon_kit::{Component, Resource};
use tenon_schema::glam::Vec3;
use tenon_schema::{Builtin, Entity, Sound, Transform};

use crate::TestWorld;

impl TestWorld {
    /// An entity's `T`, with its runtime state: `world.get::<Health>(hero).points`.
    #[track_caller]
    pub fn get<T: Component>(&self, entity: Entity) -> Ref<'_, T> {
        let (name, space) = (self.require(entity), self.session.world().space());
        match Ref::filter_map(self.shared.runtime(), |it| it.component(space, entity)) {
            Ok(component) => component,
            Err(_) => panic!("\"{name}\" has no {}", T::INFO.name),
        }
    }

    /// Whether an entity exists and has a `T`.
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        let space = self.session.world().space();
        let runtime = self.shared.runtime();
        runtime.component::<T>(space, entity).is_some()
    }

    /// The entities that have a `T`, in the order that they got it.
    pub fn entities_with<T: Component>(&self) -> Vec<Entity> {
        self.shared.runtime().entities_with::<T>().collect()
    }

    /// A resource. To change one, use `world.run(|cx| cx.resource_mut::<Score>().points = 9)`.
    pub fn resource<T: Resource>(&self) -> Ref<'_, T> {
        Ref::map(self.shared.runtime(), |runtime| runtime.resource())
    }

    /// A copy of an entity's built-in component: `world.builtin::<Light>(lamp).intensity`.
    #[track_caller]
    pub fn builtin<T: Builtin>(&self, entity: Entity) -> T {
        let name = self.require(entity);
        let value = self.session.world().builtin(entity, T::ID);
        match value.as_ref().and_then(T::from_value) {
            Some(component) => component,
            None => panic!("\"{name}\" has no {}", T::NAME),
        }
    }

    /// An entity's transform, relative to its parent.
    #[track_caller]
    pub fn transform(&self, entity: Entity) -> Transform {
        self.builtin(entity)
    }

    /// Where an entity is in the world.
    #[track_caller]
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.require(entity);
        let world_from_local = self.session.world().world_from_local(Some(entity));
        world_from_local.translation.into()
    }

    /// The entity that has had `name` the longest.
    #[track_caller]
    pub fn find(&self, name: &str) -> Entity {
        match self.session.world().named(name).next() {
            Some(entity) => entity,
            None => panic!("no entity is called \"{name}\""),
        }
    }

    /// Whether an entity has not been destroyed.
    pub fn exists(&self, entity: Entity) -> bool {
        self.session.world().contains(entity)
    }

    /// Whether an entity and all above it are enabled.
    #[track_caller]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.require(entity);
        self.session.world().is_enabled(entity)
    }

    /// Every sound that hooks have played, in order. None is heard.
    pub fn sounds(&self) -> &[Sound] {
        &self.sounds
    }

    /// Whether a hook has called `cx.quit()`.
    pub fn has_quit(&self) -> bool {
        self.session.status().quitting
    }

    /// The name of an entity that must exist.
    #[track_caller]
    pub(crate) fn require(&self, entity: Entity) -> &str {
        match self.session.world().name(entity) {
            Some(name) => name,
            None => panic!("the entity {entity} does not exist, or was destroyed"),
        }
    }
}
