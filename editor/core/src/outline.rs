//! The hierarchy, copied out of a world at the cost of what changed.

use tenon_engine::World;
use tenon_schema::{Entity, FastMap, FastSet, Space, Stamp};

/// The names and the tree of a world's entities.
#[derive(Default)]
pub struct Outline {
    revision: u64,
    /// Boxed, since half of a large table is empty.
    nodes: FastMap<Entity, Box<Node>>,
    roots: Vec<Entity>,
    lights_and_cameras: FastSet<Entity>,
    by_slot: Vec<Entity>,
    synced: Option<(u64, Stamp)>,
}

/// One row of an [`Outline`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// Its parent.
    pub parent: Option<Entity>,
    /// Its children, in order.
    pub children: Vec<Entity>,
    /// Where it comes from.
    pub origin: Origin,
    /// What it mainly is, for choosing an icon.
    pub look: Look,
    /// Whether it has `Disabled` itself; see [`Outline::is_disabled`].
    pub disabled: bool,
}

/// Where an entity comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The document holds it.
    #[default]
    Document,
    /// It is the root of an instance of the prefab at this path.
    Prefab(String),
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
        &self.roots
    }

    /// One entity's row.
    pub fn get(&self, entity: Entity) -> Option<&Node> {
        self.nodes.get(&entity).map(Box::as_ref)
    }

    /// Whether an entity or one of its ancestors is disabled.
    pub fn is_disabled(&self, entity: Entity) -> bool {
        std::iter::successors(self.get(entity), |node| self.get(node.parent?))
            .any(|node| node.disabled)
    }

    /// The entities called `name`, in no order. This visits every row.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Entity> + 'a {
        self.iter()
            .filter(move |(_, node)| node.name == name)
            .map(|(entity, _)| entity)
    }

    /// Every row, in no order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &Node)> {
        self.nodes.iter().map(|(&entity, node)| (entity, &**node))
    }

    /// The entities that look like a light or a camera, in no order.
    pub fn lights_and_cameras(&self) -> impl Iterator<Item = Entity> {
        self.lights_and_cameras.iter().copied()
    }

    /// Has the next sync read every row again.
    pub(crate) fn forget(&mut self) {
        self.synced = None;
    }

    pub(crate) fn sync(&mut self, world: &World, origin_of: impl Fn(Entity) -> Origin) {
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
        self.by_slot.resize(space.entities().len(), Entity::NONE);
        let slots = || {
            space
                .relinked_since(since)
                .chain(world.restyled_since(since))
                .flatten()
        };
        let mut changed = false;
        for slot in slots() {
            let before = std::mem::replace(&mut self.by_slot[slot], space.entities()[slot]);
            if space.slot(before).is_none() {
                changed |= self.nodes.remove(&before).is_some();
                self.lights_and_cameras.remove(&before);
            }
        }
        for entity in slots().filter_map(|slot| space.entities()[slot].some()) {
            let fresh = Node {
                name: world.name(entity).unwrap_or_default().into(),
                parent: world.parent(entity),
                children: Vec::new(),
                origin: origin_of(entity),
                look: look(world, entity),
                disabled: world.get::<tenon_schema::Disabled>(entity).is_some(),
            };
            match fresh.look {
                Look::Light | Look::Camera => self.lights_and_cameras.insert(entity),
                Look::Empty | Look::Mesh => self.lights_and_cameras.remove(&entity),
            };
            let node = self.nodes.entry(entity).or_insert_with(|| {
                changed = true;
                Box::default()
            });
            let children = std::mem::take(&mut node.children);
            changed |= **node != fresh;
            **node = Node { children, ..fresh };
        }
        let regrouped: FastSet<_> = world.regrouped_since(since).collect();
        for &slot in &regrouped {
            let parent = (slot != Space::NO_SLOT).then(|| space.entities()[slot as usize]);
            let list = match parent {
                Some(parent) => self.nodes.get_mut(&parent).map(|node| &mut node.children),
                None => Some(&mut self.roots),
            };
            if let Some(list) = list.filter(|list| !world.children(parent).eq(list.iter().copied()))
            {
                *list = world.children(parent).collect();
                changed = true;
            }
        }
        self.revision += u64::from(changed);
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
