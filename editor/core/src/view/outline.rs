//! The hierarchy, copied out of a world at the cost of what changed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use tenon_engine::World;
use tenon_schema::{Entity, FastMap, FastSet, Mesh, ModelNode, Slot, SlotIndex, Space, Stamp};

/// An index of names costs about as much to make as this many searches through all rows.
const SEARCHES_BEFORE_INDEX: u32 = 16;

/// The names and the tree of a world's entities.
#[derive(Default)]
pub struct Outline {
    revision: u64,
    occupants: SlotIndex,
    rows: Vec<Option<OutlineRow>>,
    /// By the parent's slot, which is [`Space::NO_SLOT`] for the roots.
    children: FastMap<Slot, Vec<Entity>>,
    /// By slot: where the entity is in its parent's list of `children`.
    sibling_indices: Vec<u32>,
    /// The path of each root of a prefab's instance.
    prefabs: FastMap<Slot, String>,
    /// The path of each entity's model.
    models: FastMap<Slot, String>,
    /// The name of the node that each entity stands for.
    model_nodes: FastMap<Slot, String>,
    lights_and_cameras: FastSet<Entity>,
    /// Made only once names are looked up often, as a script does.
    by_name: OnceLock<BTreeSet<(Arc<str>, Entity)>>,
    searches: AtomicU32,
    removed: Vec<Entity>,
    synced: Option<(u64, Stamp)>,
}

/// What every entity has. There can be millions, so all that only some have is kept apart.
#[derive(PartialEq)]
struct OutlineRow {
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
    /// A sprite.
    Sprite,
    /// Text in the world.
    Text,
    /// A decal.
    Decal,
    /// An emitter with no mesh.
    Particles,
    /// An environment.
    Environment,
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

    /// The path of an entity's model.
    pub fn model(&self, entity: Entity) -> Option<&str> {
        Some(self.models.get(&self.occupants.slot(entity)?)?)
    }

    /// The name in an entity's `ModelNode`.
    pub fn model_node(&self, entity: Entity) -> Option<&str> {
        Some(self.model_nodes.get(&self.occupants.slot(entity)?)?)
    }

    /// The entities called `name`, in no order.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Entity> + use<> {
        let rows = self.occupants.entities().iter().zip(&self.rows);
        let names = rows.filter_map(|(&entity, row)| Some((&row.as_ref()?.name, entity)));
        let found: Vec<_> = if self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX
        {
            let matching = names.filter(|(other, _)| ***other == *name);
            matching.map(|(_, entity)| entity).collect()
        } else {
            let index = || names.map(|(name, entity)| (name.clone(), entity)).collect();
            let from_first = self
                .by_name
                .get_or_init(index)
                .range((name.into(), Entity::NONE)..);
            let matching = from_first.take_while(|(other, _)| **other == *name);
            matching.map(|&(_, entity)| entity).collect()
        };
        found.into_iter()
    }

    /// The entities that the last sync took out. It may have put some of them back.
    pub(crate) fn removed(&self) -> &[Entity] {
        &self.removed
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
        self.removed = Vec::new();
        let since = match self.synced.replace((world.identity(), space.stamp())) {
            Some((identity, since)) if identity == world.identity() => since,
            _ => {
                *self = Self {
                    revision: self.revision + 1,
                    synced: self.synced,
                    removed: self.occupants.entities().to_vec(),
                    ..Self::default()
                };
                Stamp::default()
            }
        };
        self.rows.resize_with(space.entities().len(), || None);
        self.sibling_indices.resize(self.rows.len(), 0);
        let unchanged_children = self.count_unchanged_children(world, since);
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
                self.set_row(slot, before, None);
                self.removed.extend(before.some());
                self.children.remove(&slot);
                self.prefabs.remove(&slot);
                self.models.remove(&slot);
                self.model_nodes.remove(&slot);
                self.lights_and_cameras.remove(&before);
            }
        }
        for slot in slots() {
            if let Some(entity) = space.entities()[slot as usize].some() {
                changed |= self.read_row(world, slot, entity, origin_of(entity));
            }
        }
        for parent in world.regrouped_since(since) {
            let unchanged = unchanged_children.get(&parent).copied();
            changed |= self.read_children(world, parent, unchanged.unwrap_or(usize::MAX));
        }
        self.revision += u64::from(changed);
    }

    /// For each parent whose list of children may have changed before its end: how many at its
    /// start have not. Where two lists first differ, one of the two entities has been relinked.
    fn count_unchanged_children(&self, world: &World, since: Stamp) -> FastMap<Slot, usize> {
        let (space, mut counts) = (world.space(), FastMap::default());
        // The index after that of the entity in `slot`, if it is listed under `parent`.
        let index_after = |slot: Option<Slot>, parent: Slot| {
            let Some(slot) = slot else {
                return Some(0);
            };
            let index = self.sibling_indices[slot as usize] as usize;
            let is_listed =
                *self.children_of(parent).get(index)? == space.entities()[slot as usize];
            is_listed.then_some(index + 1)
        };
        for slot in space.relinked_since(since).flatten() {
            let old = self.rows[slot].as_ref();
            let old = old.map(|row| (row.parent, self.sibling_indices[slot] as usize));
            let (entity, parent) = (space.entities()[slot], space.parents()[slot]);
            let new = (entity != Entity::NONE && !space.is_doomed(slot as Slot))
                .then(|| index_after(world.hierarchy().previous_sibling(slot as Slot), parent))
                .flatten()
                .map(|index| (parent, index));
            if old != new || self.occupants.entities().get(slot) != Some(&entity) {
                for (parent, index) in old.into_iter().chain(new) {
                    let count = counts.entry(parent).or_insert(index);
                    *count = index.min(*count);
                }
            }
        }
        counts
    }

    /// Reads a list of children again, but for so many at its start. Returns whether it has changed.
    fn read_children(&mut self, world: &World, parent: Slot, unchanged: usize) -> bool {
        let (space, listed) = (world.space(), self.children_of(parent));
        let unchanged = unchanged.min(listed.len());
        let next = |slot| world.hierarchy().next_sibling(slot);
        let first = match listed[..unchanged].last() {
            Some(&last) => space.slot(last).and_then(next),
            None => world.hierarchy().first_child(parent),
        };
        if first.is_none() && unchanged == listed.len() {
            return false;
        }
        let listed = self.children.entry(parent).or_default();
        let old_end = listed.split_off(unchanged);
        for slot in std::iter::successors(first, |&slot| next(slot)) {
            self.sibling_indices[slot as usize] = listed.len() as u32;
            listed.push(space.entities()[slot as usize]);
        }
        listed[unchanged..] != old_end
    }

    /// Returns the row that was there.
    fn set_row(
        &mut self,
        slot: Slot,
        entity: Entity,
        row: Option<OutlineRow>,
    ) -> Option<OutlineRow> {
        let old = std::mem::replace(&mut self.rows[slot as usize], row);
        let names = [&old, &self.rows[slot as usize]].map(|row| row.as_ref().map(|it| &it.name));
        if let Some(by_name) = self.by_name.get_mut().filter(|_| names[0] != names[1]) {
            let [removed, added] = names.map(|name| Some((name?.clone(), entity)));
            removed.inspect(|key| _ = by_name.remove(key));
            by_name.extend(added);
        }
        old
    }

    /// Returns whether it has changed.
    fn read_row(&mut self, world: &World, slot: Slot, entity: Entity, origin: Origin<'_>) -> bool {
        let look = look(world, entity);
        match look {
            Look::Light | Look::Camera | Look::Particles | Look::Decal => {
                self.lights_and_cameras.insert(entity)
            }
            Look::Empty | Look::Mesh | Look::Sprite | Look::Text | Look::Environment => {
                self.lights_and_cameras.remove(&entity)
            }
        };
        let row = world.shared_name(entity).map(|name| OutlineRow {
            name: name.clone(),
            parent: world.space().parents()[slot as usize],
            look,
            disabled: world.space().is_disabled(slot),
            is_spawned: origin == Origin::Spawned,
            is_in_prefab: origin == Origin::InPrefab,
        });
        let prefab = match origin {
            Origin::Prefab(path) => Some(path),
            _ => None,
        };
        let model = world.get::<Mesh>(entity).and_then(|it| it.model.path());
        let node = world.get::<ModelNode>(entity).map(|it| it.name.as_str());
        let has_other_text = set_text(&mut self.prefabs, slot, prefab)
            | set_text(&mut self.models, slot, model)
            | set_text(&mut self.model_nodes, slot, node);
        let before = self.set_row(slot, entity, row);
        has_other_text || before != self.rows[slot as usize]
    }
}

/// Returns whether it has changed.
fn set_text(texts: &mut FastMap<Slot, String>, slot: Slot, text: Option<&str>) -> bool {
    let has_changed = texts.get(&slot).map(String::as_str) != text;
    match text {
        _ if !has_changed => {}
        Some(text) => _ = texts.insert(slot, text.into()),
        None => _ = texts.remove(&slot),
    }
    has_changed
}

fn look(world: &World, entity: Entity) -> Look {
    if world.get::<tenon_schema::Camera>(entity).is_some() {
        Look::Camera
    } else if world.get::<tenon_schema::Light>(entity).is_some() {
        Look::Light
    } else if world.get::<tenon_schema::Sprite>(entity).is_some() {
        Look::Sprite
    } else if world.get::<tenon_schema::WorldText>(entity).is_some() {
        Look::Text
    } else if world.get::<tenon_schema::Decal>(entity).is_some() {
        Look::Decal
    } else if world.get::<Mesh>(entity).is_some() || world.geometry(entity).is_some() {
        Look::Mesh
    } else if world.get::<tenon_schema::Particles>(entity).is_some() {
        Look::Particles
    } else if world.get::<tenon_schema::Environment>(entity).is_some() {
        Look::Environment
    } else {
        Look::Empty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_any_changes_to_a_world() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut world, mut outline) = (World::default(), Outline::default());
            for round in 0..150 {
                for _ in 0..rng.usize(1..6) {
                    // Ids are used again, as after an undo.
                    let [one, other, before] = [(); 3].map(|()| Entity(rng.u64(1..150)));
                    let parent = Some(other).filter(|_| rng.u8(..3) == 0);
                    let name = rng.char('a'..='d').to_string();
                    // One that names an entity which is not there changes nothing.
                    let _ = match rng.u8(..8) {
                        0 => {
                            world.remove(one);
                            continue;
                        }
                        1 => world.set_name(one, &name),
                        2 | 3 => world.set_parent(one, parent, Some(before)),
                        _ => world.insert(one, &name, parent),
                    };
                }
                outline.sync(&world, |_| Origin::Document);
                let context = format!("seed {seed}, round {round}");
                assert_eq!(
                    outline.roots(),
                    Vec::from_iter(world.children(None)),
                    "{context}"
                );
                for entity in (1..150).map(Entity) {
                    let children = world.contains(entity).then(|| world.children(Some(entity)));
                    let listed = outline.get(entity).map(|node| node.children.to_vec());
                    assert_eq!(listed, children.map(Vec::from_iter), "{context}");
                }
                let named = BTreeSet::from_iter(outline.named("b"));
                assert_eq!(named, world.named("b").collect(), "{context}");
            }
        }
    }
}
