//! Values that the user sets during play. They stay in force until it ends, and can be kept afterwards.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use tenon_engine::{Checkpoint, ResolvedComponent, Session};
use tenon_migrate::{Locate, Location, Stored, apply_edit, fit, value_in};
use tenon_scene::Record;
use tenon_schema::{
    Assignment, Builtin, Entity, Level, Material, Path, Shape, TypeDescriptor, Value,
};

use crate::command::Faulted;
use crate::console::Console;

/// The values that the user set in this play, or the last.
#[derive(Default)]
pub(crate) struct Tuned {
    now: Tuning,
    /// What a fault goes back to, along with the game.
    at_checkpoint: Tuning,
}

#[derive(Clone, Default)]
struct Tuning {
    /// The path of the scene that the game is in, unless that is the open one.
    scene: Option<String>,
    blocks: BTreeMap<TunedComponent, Rc<TunedBlock>>,
}

/// The component that was tuned.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TunedComponent {
    /// As in [`Tuning`].
    scene: Option<String>,
    pub(crate) entity: Entity,
    pub(crate) type_name: String,
}

#[derive(Clone)]
pub(crate) struct TunedBlock {
    pub(crate) values: Stored,
    /// Its type when it was last tuned, which the code may have dropped since.
    pub(crate) descriptor: Arc<TypeDescriptor>,
    /// The paths that were edited, which may be finer than what is stored.
    edited: Vec<Path>,
    /// Only an entity of the open scene has somewhere to keep values.
    can_be_kept: bool,
}

impl Tuned {
    /// Replaces each block of tuned values for which `rewrite` has another. It is given a record
    /// with just that block, and may rename its type.
    pub(crate) fn rewrite(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        for tuning in [&mut self.now, &mut self.at_checkpoint] {
            for (mut owner, mut block) in std::mem::take(&mut tuning.blocks) {
                let mut record = Record {
                    id: owner.entity,
                    ..Record::default()
                };
                (record.components).insert(&owner.type_name, block.values.clone());
                if let Some(record) = rewrite(&record)
                    && let Some((name, values)) = record.components.iter().next()
                {
                    owner.type_name = name.into();
                    Rc::make_mut(&mut block).values = values.clone();
                }
                tuning.blocks.insert(owner, block);
            }
        }
    }

    /// How many values can be kept.
    pub(crate) fn count(&self) -> usize {
        let blocks = self.to_keep().map(|(_, block)| &block.values);
        blocks.map(|it| it.values.len() + it.unused.len()).sum()
    }

    pub(crate) fn to_keep(&self) -> impl Iterator<Item = (&TunedComponent, &Rc<TunedBlock>)> {
        (self.now.blocks.iter()).filter(|(_, block)| block.can_be_kept)
    }

    pub(crate) fn forget_kept(&mut self) {
        for tuning in [&mut self.now, &mut self.at_checkpoint] {
            tuning.blocks.retain(|_, block| !block.can_be_kept);
        }
    }

    /// The values of a component in the running game that can be kept.
    pub(crate) fn of(&self, entity: Entity, descriptor: &TypeDescriptor) -> Option<&Stored> {
        let block = self.block(entity, descriptor)?;
        block.can_be_kept.then_some(&block.values)
    }

    pub(crate) fn block(&self, entity: Entity, descriptor: &TypeDescriptor) -> Option<&TunedBlock> {
        let mut owners = self.owners(entity, descriptor).into_iter();
        owners.find_map(|owner| self.now.blocks.get(&owner).map(Rc::as_ref))
    }

    /// A component in the running game, under each name that its type has had.
    fn owners(&self, entity: Entity, descriptor: &TypeDescriptor) -> Vec<TunedComponent> {
        let owner = |name: &String| TunedComponent {
            scene: self.now.scene.clone(),
            entity,
            type_name: name.clone(),
        };
        let names = [&descriptor.name].into_iter().chain(&descriptor.was);
        names.map(owner).collect()
    }

    /// Notes an edit of an entity in `session`. `before` and `after` are the values of the whole
    /// attribute, and `None` for `after` forgets it.
    pub(crate) fn note(
        &mut self,
        session: &mut Session,
        (entity, position): (Entity, usize),
        location: &Location<'_>,
        before: &Value,
        after: Option<&Value>,
        is_in_document: bool,
    ) -> Faulted {
        let descriptor = session.catalog().types()[position].clone();
        let (values, edited) = match self.block(entity, &descriptor) {
            Some(earlier) => (
                session.upgraded(position, &earlier.values)?.into_owned(),
                earlier.edited.clone(),
            ),
            None => (Stored::new(&descriptor), Vec::new()),
        };
        let mut owners = self.owners(entity, &descriptor);
        let can_be_kept = self.now.scene.is_none() && is_in_document;
        let mut block = TunedBlock {
            values,
            descriptor,
            edited,
            can_be_kept,
        };
        block.note(location, before, after);
        for owner in &owners {
            self.now.blocks.remove(owner);
        }
        self.now
            .blocks
            .insert(owners.swap_remove(0), Rc::new(block));
        Ok(())
    }

    /// Says once that a tuned value does not fit the code that has taken the game over.
    pub(crate) fn say_unused(&self, session: &mut Session, console: &Console) -> Faulted {
        let catalog = session.catalog().clone();
        for (_, position, block) in self.in_game(session) {
            let descriptor = &catalog.types()[position];
            let values = session.upgraded(position, &block.values)?;
            for unused in fit(descriptor, &values, None).unused {
                let text = format!(
                    "The tuned value of `{}.{}` is unused: {}. It returns if it fits again.",
                    descriptor.name, unused.path, unused.reason
                );
                console.say_once(Level::Warning, text);
            }
        }
        Ok(())
    }

    pub(crate) fn take_checkpoint(&mut self) {
        self.at_checkpoint = self.now.clone();
    }

    pub(crate) fn roll_back(&mut self) {
        self.now = self.at_checkpoint.clone();
    }

    /// The game has loaded the scene at `path`, or with `None` the open one.
    pub(crate) fn enter_scene(&mut self, path: Option<&str>) {
        self.now.scene = path.map(Into::into);
    }

    /// The blocks of the scene that the game is in, each with its type's position in the catalog.
    fn in_game(&self, session: &Session) -> Vec<(&TunedComponent, usize, &TunedBlock)> {
        let blocks = self.now.blocks.iter();
        blocks
            .filter(|(it, _)| it.scene == self.now.scene && session.world().contains(it.entity))
            .filter_map(|(it, block)| {
                Some((it, session.catalog().position(&it.type_name)?, &**block))
            })
            .collect()
    }

    /// Gives a scene that has just been loaded all that was tuned in it. No hook runs.
    pub(crate) fn apply(&self, session: &mut Session) -> Faulted {
        for (owner, position, block) in self.in_game(session) {
            block.apply(session, owner.entity, position, &|_| true)?;
        }
        Ok(())
    }

    /// Gives a game that goes on from `checkpoint`, or starts again, the values that it lacks: those
    /// that were tuned later, and those that the checkpoint's code had no place for.
    pub(crate) fn apply_missing_from(
        &self,
        checkpoint: Option<&Checkpoint>,
        session: &mut Session,
    ) -> Faulted {
        let catalog = session.catalog().clone();
        for (owner, position, block) in self.in_game(session) {
            let (new, earlier) = (
                &catalog.types()[position],
                self.at_checkpoint.blocks.get(owner),
            );
            let mut old_types = checkpoint.into_iter().flat_map(Checkpoint::tables);
            let old = old_types.find(|(old, _)| catalog.position(&old.name) == Some(position));
            let is_builtin = catalog.builtin(position).is_some();
            let old = old.map(|(old, _)| old).or(is_builtin.then_some(&**new));
            let revived = old
                .filter(|_| earlier.is_some_and(|earlier| earlier.values == block.values))
                .map(|old| block.unused_only_by(old, new));
            let is_missing = |path: &Path| {
                (revived.as_ref()).is_none_or(|all| all.iter().any(|it| overlap(it, path)))
            };
            block.apply(session, owner.entity, position, &is_missing)?;
        }
        Ok(())
    }
}

impl TunedBlock {
    /// Each part that was tuned and fits, with its value. `values` are the block's, once upgraded.
    pub(crate) fn parts(&self, descriptor: &TypeDescriptor, values: &Stored) -> Vec<(Path, Value)> {
        let fitted = fit(descriptor, values, None).values;
        let set = values.set_paths(descriptor).into_iter();
        let with_value = |path: Path| {
            let whole = value_in(descriptor, &fitted, path.locate(descriptor).ok()?.attribute);
            let value = path.get(descriptor, whole)?.clone();
            Some((path, value))
        };
        set.flat_map(|path| self.lanes_or_whole(descriptor, path))
            .filter_map(with_value)
            .collect()
    }

    /// The lanes of a vector that were set one by one, since the game may have moved the others. Any
    /// other value counts whole.
    fn lanes_or_whole(&self, descriptor: &TypeDescriptor, whole: Path) -> Vec<Path> {
        let current =
            (self.edited.iter()).filter_map(|path| Some(path.locate(descriptor).ok()?.path));
        let related: Vec<_> = current.filter(|path| overlap(path, &whole)).collect();
        let only_lanes =
            !related.is_empty() && related.iter().all(|path| path.0.len() > whole.0.len());
        if only_lanes && has_free_lanes(descriptor, &whole) {
            related
        } else {
            vec![whole]
        }
    }

    /// The paths, in `new`'s names, of the values that `old` leaves unused and `new` does not.
    fn unused_only_by(&self, old: &TypeDescriptor, new: &TypeDescriptor) -> Vec<Path> {
        let still = fit(new, &self.values, None).unused;
        let unused = fit(old, &self.values, None).unused.into_iter();
        unused
            .filter(|it| {
                !(still.iter()).any(|still| still.path == it.path && still.value == it.value)
            })
            .filter_map(|it| Some(it.path.locate(new).ok()?.path))
            .collect()
    }

    fn apply(
        &self,
        session: &mut Session,
        entity: Entity,
        position: usize,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> Faulted {
        let descriptor = session.catalog().types()[position].clone();
        let mut parts = self.parts(&descriptor, &*session.upgraded(position, &self.values)?);
        parts.retain(|(path, _)| is_wanted(path));
        if parts.is_empty() {
            return Ok(());
        }
        let mut live = match session.get(entity, position, false)? {
            Some(live) => live,
            // A generated mesh has a surface to tune, with or without the component.
            None if descriptor.name == Material::NAME => {
                Vec::from_iter(descriptor.fields.iter().map(|it| it.default.clone()))
            }
            None => return Ok(()),
        };
        let mut changed = BTreeMap::new();
        for (path, value) in parts {
            if let Ok(Location { attribute, .. }) = path.locate(&descriptor)
                && let Ok(whole) = apply_edit(&descriptor, &path, value, &live[attribute])
            {
                live[attribute] = whole.clone();
                changed.insert(attribute as u32, whole);
            }
        }
        let assignment = |(field, value)| Assignment { field, value };
        let values = changed.into_iter().map(assignment).collect();
        session.bind(vec![(entity, ResolvedComponent { position, values })])
    }

    /// `before` and `after` are the values of the whole attribute. `None` for `after` forgets it.
    fn note(&mut self, location: &Location<'_>, before: &Value, after: Option<&Value>) {
        let (descriptor, field) = (&*self.descriptor, location.attribute);
        self.edited.retain(|path| !path.starts_with(&location.path));
        self.edited.extend(after.map(|_| location.path.clone()));
        let whole = Path(location.path.0[..location.stored_steps].to_vec());
        let is_lane = whole != location.path && has_free_lanes(descriptor, &whole);
        let path = if is_lane { &location.path } else { &whole };
        // These refuse only a block that its migrate function has left at an earlier version.
        let _ = match after {
            None => (self.values).unset(descriptor, &Path::field(&descriptor.fields[field].name)),
            Some(after) => match path.get(descriptor, after) {
                // The game may have changed it since, so what differs now is not what is new here.
                Some(value)
                    if self.values.is_set(descriptor, path) && (is_lane || before == after) =>
                {
                    self.values.set(descriptor, path, value.clone(), before)
                }
                _ => self.values.set_difference(descriptor, field, before, after),
            },
        };
    }
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn has_free_lanes(descriptor: &TypeDescriptor, path: &Path) -> bool {
    let location = path.locate(descriptor);
    location
        .is_ok_and(|location| location.shape.lanes().is_some() && *location.shape != Shape::Quat)
}
