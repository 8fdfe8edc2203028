//! The hierarchy, copied out of a world at the cost of what changed.

use std::sync::Arc;

use tenon_engine::World;
use tenon_schema::{Entity, FastMap, FastSet, Occupants, Slot, Space, Stamp};

/// The names and the tree of a world's entities.
#[derive(Default)]
pub struct Outline {
    revision: u64,
    occupants: Occupants,
    rows: Vec<Option<Row>>,
    /// By the parent's slot, which is [`Space::NO_SLOT`] for the roots.
    children: FastMap<Slot, Vec<Entity>>,
    /// The path of each root of a prefab's instance.
    prefabs: FastMap<Slot, String>,
    lights_and_cameras: FastSet<Entity>,
    synced: Option<(u64, Stamp)>,
}

/// What every entity has. There can be millions, so all that only some have is kept apart.
#[derive(PartialEq)]
struct Row {
    name: Arc<str>,
    parent: Slot,
    look: Look,
    disabled: bool,
    is_spawned: bool,
    is_in_prefab: bool,
}

/// One row of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its parent.
    pub parent: Option<Entity>,
    /// Its children, in order.
    pub children: &'a [Entity],
    /// Where it comes from.
    pub origin: Origin<'a>,
    /// What it mainly is, for choosing an icon.
    pub look: Look,
    /// Whether it has `Disabled` itself; see [`Outline::is_disabled`].
    pub disabled: bool,
}

/// Where an entity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<'a> {
    /// The document holds it.
    Document,
    /// It is the root of an instance of the prefab at this path.
    Prefab(&'a str),
    /// It is inside an instance of a prefab.
    InPrefab,
    /// Code spawned it, and it is never saved.
    Spawned,
}

/// What an entity mainly is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    /// None of the below.
    #[default]
    Empty,
    /// It has a mesh, built-in or generated.
    Mesh,
    /// It has a light.
    Light,
    /// It has a camera.
    Camera,
}

impl Outline {
    /// Rises whenever a row has changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The entities that have no parent, in order.
    pub fn roots(&self) -> &[Entity] {
        self.children_of(Space::NO_SLOT)
    }

    /// One entity's row.
    pub fn get(&self, entity: Entity) -> Option<Node<'_>> {
        let slot = self.occupants.slot(entity)?;
        let row = self.rows[slot as usize].as_ref()?;
        Some(Node {
            name: &row.name,
            parent: self.occupants.entities().get(row.parent as usize).copied(),
            children: self.children_of(slot),
            origin: match self.prefabs.get(&slot) {
                Some(path) => Origin::Prefab(path),
                None if row.is_spawned => Origin::Spawned,
                None if row.is_in_prefab => Origin::InPrefab,
                None => Origin::Document,
            },
            look: row.look,
            disabled: row.disabled,
        })
    }

    fn children_of(&self, slot: Slot) -> &[Entity] {
        self.children.get(&slot).map_or(&[], Vec::as_slice)
    }

    /// Whether an entity or one of its ancestors is disabled.
    pub fn is_disabled(&self, entity: Entity) -> bool {
        std::iter::successors(self.get(entity), |node| self.get(node.parent?))
            .any(|node| node.disabled)
    }

    /// The entities called `name`, in no order. This visits every row.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Entity> + 'a {
        let rows = self.occupants.entities().iter().zip(&self.rows);
        rows.filter(move |(_, row)| row.as_ref().is_some_and(|row| *row.name == *name))
            .map(|(&entity, _)| entity)
    }

    /// The entities that look like a light or a camera, in no order.
    pub fn lights_and_cameras(&self) -> impl Iterator<Item = Entity> {
        self.lights_and_cameras.iter().copied()
    }

    /// Has the next sync read every row again.
    pub(crate) fn forget(&mut self) {
        self.synced = None;
    }

    pub(crate) fn sync<'a>(&mut self, world: &World, origin_of: impl Fn(Entity) -> Origin<'a>) {
        let space = world.space();
        let since = match self.synced.replace((world.identity(), space.stamp())) {
            Some((identity, since)) if identity == world.identity() => since,
            _ => {
                *self = Self {
                    revision: self.revision + 1,
                    synced: self.synced,
                    ..Self::default()
                };
                Stamp::default()
            }
        };
        self.rows.resize_with(space.entities().len(), || None);
        let slots = || {
            let runs = space
                .relinked_since(since)
                .chain(world.restyled_since(since));
            runs.flatten().map(|slot| slot as Slot)
        };
        let mut changed = false;
        // First all that have gone, since an entity can come back in another slot.
        for slot in slots() {
            let entity = space.entities()[slot as usize];
            let before = self.occupants.put(slot, entity);
            if before != entity {
                changed = true;
                self.rows[slot as usize] = None;
                self.children.remove(&slot);
                self.prefabs.remove(&slot);
                self.lights_and_cameras.remove(&before);
            }
        }
        for slot in slots() {
            if let Some(entity) = space.entities()[slot as usize].some() {
                changed |= self.read_row(world, slot, entity, origin_of(entity));
            }
        }
        for slot in world.regrouped_since(since) {
            let parent = space.entities().get(slot as usize).copied();
            if !world
                .children(parent)
                .eq(self.children_of(slot).iter().copied())
            {
                self.children.insert(slot, world.children(parent).collect());
                changed = true;
            }
        }
        self.revision += u64::from(changed);
    }

    /// Returns whether it has changed.
    fn read_row(&mut self, world: &World, slot: Slot, entity: Entity, origin: Origin<'_>) -> bool {
        let look = look(world, entity);
        match look {
            Look::Light | Look::Camera => self.lights_and_cameras.insert(entity),
            Look::Empty | Look::Mesh => self.lights_and_cameras.remove(&entity),
        };
        let row = world.shared_name(entity).map(|name| Row {
            name: name.clone(),
            parent: world.space().parents()[slot as usize],
            look,
            disabled: world.space().is_disabled(slot),
            is_spawned: origin == Origin::Spawned,
            is_in_prefab: origin == Origin::InPrefab,
        });
        let is_other_prefab = match origin {
            Origin::Prefab(path) => self.prefabs.insert(slot, path.into()).as_deref() != Some(path),
            _ => self.prefabs.remove(&slot).is_some(),
        };
        let before = std::mem::replace(&mut self.rows[slot as usize], row);
        is_other_prefab || before != self.rows[slot as usize]
    }
}

fn look(world: &World, entity: Entity) -> Look {
    if world.get::<tenon_schema::Camera>(entity).is_some() {
        Look::Camera
    } else if world.get::<tenon_schema::Light>(entity).is_some() {
        Look::Light
    } else if world.get::<tenon_schema::Mesh>(entity).is_some() || world.geometry(entity).is_some()
    {
        Look::Mesh
    } else {
        Look::Empty
    }
}
