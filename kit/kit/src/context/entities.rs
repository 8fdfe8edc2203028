//! Making, finding, naming and destroying entities.

use glam::Vec3;
use tenon_schema::{Entity, HostError};

use super::{Context, Target};
use crate::Component;

impl Context<'_> {
    /// The entity whose hook is running; [`Entity::NONE`] in a menu plugin.
    #[doc = example!("cx.destroy(cx.entity());")]
    #[inline]
    pub fn entity(&self) -> Entity {
        self.space
            .entities()
            .get(self.slot as usize)
            .copied()
            .unwrap_or_default()
    }

    /// Whether an entity exists and has not been destroyed.
    #[doc = example!("let goal = cx.exists(other).then(|| cx.position_of(other));")]
    #[inline]
    pub fn exists(&self, target: impl Target) -> bool {
        target
            .slot(self.space)
            .is_some_and(|slot| !self.space.is_doomed(slot))
    }

    /// The entity that a reference points at, if it exists.
    #[doc = example!("let head = cx.resolve(EntityRef::from(other)).unwrap_or(cx.entity());")]
    pub fn resolve(&self, target: impl Target) -> Option<Entity> {
        let entity = target.id();
        self.exists(target).then_some(entity)
    }

    /// This entity's name.
    #[doc = example!(r#"println!("{} is awake", cx.name());"#)]
    pub fn name(&self) -> String {
        self.name_of(self.entity())
    }

    /// An entity's name; empty if it does not exist.
    #[doc = example!(r#"let is_boss = cx.name_of(other) == "Boss";"#)]
    pub fn name_of(&self, target: impl Target) -> String {
        self.host
            .borrow_mut()
            .name(self.space, target.id())
            .unwrap_or_default()
    }

    /// Renames an entity, if it exists.
    #[doc = example!(r#"cx.set_name(other, "Wreck");"#)]
    #[track_caller]
    pub fn set_name(&mut self, target: impl Target, name: &str) {
        self.state.has_changed.set(true);
        expect_unless_gone(self.host.get_mut().set_name(self.space, target.id(), name));
    }

    /// The entity that has had `name` the longest.
    #[doc = example!(r#"let player = cx.find("Player").expect("the scene has a player");"#)]
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.host.borrow_mut().find(self.space, name, 1).pop()
    }

    /// Every entity called `name`.
    #[doc = example!(r#"let coins_left = cx.find_all("Coin").len();"#)]
    pub fn find_all(&self, name: &str) -> Vec<Entity> {
        self.host.borrow_mut().find(self.space, name, u32::MAX)
    }

    /// An entity's parent.
    #[doc = example!("let owner = cx.parent(other).unwrap_or(other);")]
    pub fn parent(&self, target: impl Target) -> Option<Entity> {
        let parent = self.space.parents()[target.slot(self.space)? as usize];
        self.space.entities().get(parent as usize).copied()
    }

    /// An entity's children, in order.
    #[doc = example!("cx.children(other).into_iter().for_each(|child| cx.destroy(child));")]
    pub fn children(&self, target: impl Target) -> Vec<Entity> {
        self.host
            .borrow_mut()
            .children(self.space, Some(target.id()))
    }

    /// This entity's descendant at a path of names, where `..` is a parent. Of several with one name, it
    /// takes the first.
    #[doc = example!(r#"let muzzle = cx.child("Arm/Gun/Muzzle").expect("the prefab has one");"#)]
    pub fn child(&self, path: &str) -> Option<Entity> {
        self.child_of(self.entity(), path)
    }

    /// Like [`child`](Self::child), from another entity.
    #[doc = example!(r#"let hat = cx.child_of(other, "Head/Hat");"#)]
    pub fn child_of(&self, target: impl Target, path: &str) -> Option<Entity> {
        self.follow_path(self.resolve(target)?, path)
    }

    fn follow_path(&self, from: Entity, path: &str) -> Option<Entity> {
        path.split('/').try_fold(from, |at, name| match name {
            ".." => self.parent(at),
            _ => (self.children(at).into_iter()).find(|&child| self.name_of(child) == name),
        })
    }

    /// The entities that have no parent, in order.
    #[doc = example!("let names: Vec<_> = cx.roots().into_iter().map(|root| cx.name_of(root)).collect();")]
    pub fn roots(&self) -> Vec<Entity> {
        self.host.borrow_mut().children(self.space, None)
    }

    /// Makes an entity the last child of `parent`, or a root with `None`. Its local transform stays.
    /// Nothing happens if either does not exist.
    #[doc = example!(
        "cx.set_parent(other, cx.entity()); // Pick it up.",
        "cx.set_parent(other, None); // Let it go."
    )]
    ///
    /// # Panics
    /// If that would make it its own ancestor.
    #[track_caller]
    pub fn set_parent(&mut self, target: impl Target, parent: impl Into<Option<Entity>>) {
        expect_unless_gone(
            self.host
                .get_mut()
                .set_parent(self.space, target.id(), parent.into()),
        );
    }

    /// Makes an empty entity at the origin. It can be used at once.
    #[doc = example!(
        r#"let ball = cx.spawn("Ball");"#,
        "cx.set_builtin(ball, Mesh::from(Primitive::Sphere));"
    )]
    ///
    /// # Panics
    /// If the world is full.
    #[track_caller]
    pub fn spawn(&mut self, name: &str) -> Entity {
        match self.host.get_mut().spawn(self.space, name) {
            Ok(entity) => entity,
            Err(error) => panic!("{error}"),
        }
    }

    /// Makes an empty child of this entity.
    #[doc = example!(
        r#"let lamp = cx.spawn_child("Lamp");"#,
        "cx.set_builtin(lamp, Light::default());"
    )]
    #[track_caller]
    pub fn spawn_child(&mut self, name: &str) -> Entity {
        let child = self.spawn(name);
        self.set_parent(child, self.entity().some());
        child
    }

    /// Makes an entity of a kind, or one with a component.
    #[doc = example!(r#"let boss = cx.spawn_with("Boss", Enemy { health: 500 });"#)]
    #[track_caller]
    pub fn spawn_with<T: Component>(&mut self, name: &str, instance: T) -> Entity {
        let entity = self.spawn(name);
        self.insert(entity, instance);
        entity
    }

    /// Makes a copy of a prefab, and returns its root. Its components can be changed at once; they
    /// attach and start when the current hook returns.
    #[doc = example!(
        r#"match cx.instantiate("assets/boss.prefab.json") {"#,
        "    Ok(boss) => cx.add::<Enemy>(boss).health *= 2,",
        r#"    Err(error) => tracing::warn!("{error}"),"#,
        "}"
    )]
    pub fn instantiate(&mut self, prefab: impl AsRef<str>) -> Result<Entity, HostError> {
        let spawned = self
            .host
            .get_mut()
            .instantiate(self.space, prefab.as_ref())?;
        spawned
            .bindings
            .iter()
            .for_each(|binding| self.state.bind(self.space, binding));
        Ok(spawned.root)
    }

    /// Makes a copy of a prefab at a point in the world. If that fails, it logs why.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, bullet: &PrefabRef) {
    /// if let Some(bullet) = cx.instantiate_at(bullet, cx.position()) {
    ///     cx.set_velocity(bullet, Vec3::X * 20.0);
    /// }
    /// # }
    /// ```
    pub fn instantiate_at(&mut self, prefab: impl AsRef<str>, position: Vec3) -> Option<Entity> {
        let root = self
            .instantiate(prefab)
            .inspect_err(|error| tracing::error!("{error}"))
            .ok()?;
        self.set_position(root, position);
        Some(root)
    }

    /// Destroys an entity and its descendants, if it exists. Nothing finds them from now on. Their
    /// instances stop and detach, children first, when the current hook returns.
    #[doc = example!(
        "cx.destroy(other);",
        "assert!(!cx.exists(other));"
    )]
    pub fn destroy(&mut self, target: impl Target) {
        self.destroy_entity(target.id());
    }

    fn destroy_entity(&mut self, entity: Entity) {
        for doomed in self.host.get_mut().destroy(self.space, entity) {
            if let Some(slot) = self.space.slot(doomed) {
                self.state.leave_all(slot);
            }
        }
    }
}

/// Changing an entity that was just destroyed is ordinary in a game; any other refusal is a mistake.
#[track_caller]
pub(super) fn expect_unless_gone(result: Result<(), HostError>) {
    if let Err(error @ (HostError::Refused(_) | HostError::Limit(_))) = result {
        panic!("{error}");
    }
}
