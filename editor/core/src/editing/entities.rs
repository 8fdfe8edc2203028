//! Making, moving, copying and deleting entities.

use glam::{Affine3A, Quat, Vec3};
use tenon_migrate::Stored;
use tenon_scene::{Document, Home, Patch, Record};
use tenon_schema::{
    Attribute, Builtin, Entity, FastSet, LightKind, Path, Role, Transform, Value, category,
    label_of,
};

use crate::command::refused;
use crate::editor::{Answer, Editor};
use crate::{Edit, Error, Reply, Spawnable, Target};

impl Editor {
    pub(crate) fn spawn(
        &mut self,
        name: &str,
        what: &Spawnable,
        parent: Option<Entity>,
        at: Option<Vec3>,
    ) -> Answer {
        parent.map(|parent| self.name_of(parent)).transpose()?;
        let (mut record, kind) = self.record_for(what)?;
        if !name.is_empty() {
            record.name = name.into();
        }
        let id = record.id;
        if let Some(at) = at {
            let local = self
                .session()
                .world()
                .world_from_local(parent)
                .inverse()
                .transform_point3(at)
                .to_value();
            super::fields::require_finite("its position", &local)?;
            record
                .components
                .get_or_insert_with(Transform::NAME, Stored::default)
                .values
                .push(("translation".into(), local));
        }
        if let Some(play) = &mut self.play {
            play.session
                .load(&Document::from_records([record]).map_err(refused)?)?;
            play.session
                .world_mut()
                .set_parent(id, parent, None)
                .map_err(refused)?;
            play.session.settle()?;
        } else {
            self.apply(
                self.scene
                    .document
                    .insert(record, self.parent_home(parent)?, None)
                    .map_err(refused)?,
            );
        }
        self.selection = vec![id];
        kind.map(|position| self.add_instance(id, position))
            .transpose()?;
        Ok(Reply::Entities(vec![id]))
    }

    /// A new record, and the kind that it is to get.
    fn record_for(&self, what: &Spawnable) -> Result<(Record, Option<usize>), Error> {
        let with = |name: &str, blocks: Vec<(&str, Option<(&str, Value)>)>| {
            let mut record = Record::new(name);
            for (type_name, value) in blocks {
                let values = value
                    .map(|(field, value)| (field.into(), value))
                    .into_iter()
                    .collect();
                record.components.insert(
                    type_name,
                    Stored {
                        values,
                        ..Stored::default()
                    },
                );
            }
            record
        };
        let record = match what {
            Spawnable::Empty => Record::new("Entity"),
            Spawnable::Camera => with("Camera", vec![("Camera", None)]),
            Spawnable::Primitive(shape) => with(
                &format!("{shape:?}"),
                vec![
                    ("Mesh", Some(("primitive", shape.to_value()))),
                    ("Material", None),
                ],
            ),
            Spawnable::Light(kind) => {
                let mut blocks = vec![("Light", Some(("kind", kind.to_value())))];
                // One that lay level would light next to nothing.
                let tilt_degrees: Option<f32> = match kind {
                    LightKind::Directional => Some(-50.0),
                    LightKind::Spot => Some(-90.0),
                    LightKind::Point => None,
                };
                blocks.extend(tilt_degrees.map(|tilt| {
                    (
                        Transform::NAME,
                        Some((
                            "rotation",
                            Quat::from_rotation_x(tilt.to_radians()).to_value(),
                        )),
                    )
                }));
                with(&format!("{kind:?} Light"), blocks)
            }
            Spawnable::Model(path) => {
                if !category::accepts("model", path) {
                    return Err(refused(format!("`{path}` is not a glTF model")));
                }
                self.root.resolve(path).map_err(refused)?;
                with(
                    &file_label(path),
                    vec![("Mesh", Some(("model", Value::Asset(path.clone()))))],
                )
            }
            Spawnable::Prefab(path) => self.instance_record(&file_label(path), path)?,
            Spawnable::Kind(name) => {
                let (position, descriptor) = self.find_type(name)?;
                if !matches!(descriptor.role, Role::Kind(_)) {
                    return Err(refused(format!("`{name}` is not a kind of entity")));
                }
                return Ok((Record::new(&descriptor.label), Some(position)));
            }
        };
        Ok((record, None))
    }

    pub(super) fn instance_record(&self, name: &str, path: &str) -> Result<Record, Error> {
        self.prefabs.check(path).map_err(refused)?;
        if self.play.is_none()
            && self
                .scene
                .path
                .as_deref()
                .is_some_and(|open| self.prefabs.contains(path, open))
        {
            return Err(refused(format!(
                "`{path}` cannot go here: the prefab would contain itself"
            )));
        }
        Ok(Record::instance(name, path))
    }

    /// Where a child of `parent` is written. A prefab has one root, so all else goes under that.
    pub(super) fn parent_home(&self, parent: Option<Entity>) -> Result<Option<Home>, Error> {
        let only_root = || {
            let prefab = Some(&self.scene.document).filter(|_| self.scene.is_prefab())?;
            prefab.prefab_root().ok()
        };
        parent
            .or_else(only_root)
            .map(|parent| self.home(parent))
            .transpose()
    }

    /// An entity that has a record to itself.
    pub(super) fn whole_record(&self, entity: Entity) -> Result<Entity, Error> {
        match self.home(entity)?.inner {
            None => Ok(entity),
            Some(_) => Err(refused(format!(
                "{} is part of a prefab; open the prefab to do that",
                self.name_of(entity)?
            ))),
        }
    }

    /// Those of `entities` that are under none of the others.
    fn topmost(&self, entities: &[Entity]) -> Result<Vec<Entity>, Error> {
        entities
            .iter()
            .try_for_each(|&entity| self.name_of(entity).map(drop))?;
        let (world, all) = (
            self.session().world(),
            entities.iter().copied().collect::<FastSet<_>>(),
        );
        let is_top = |entity: Entity| {
            !std::iter::successors(world.parent(entity), |&above| world.parent(above))
                .any(|above| all.contains(&above))
        };
        let mut seen = FastSet::default();
        Ok(entities
            .iter()
            .copied()
            .filter(|&entity| is_top(entity) && seen.insert(entity))
            .collect())
    }

    /// Swaps in one patch for each entity, then brings the world in line once.
    fn apply_each(
        &mut self,
        entities: Vec<Entity>,
        mut patch_for: impl FnMut(&Self, Entity) -> Result<Patch, Error>,
    ) -> Result<(), Error> {
        let mut undo = Patch::default();
        let result = entities.into_iter().try_for_each(|entity| {
            let mut patch = patch_for(self, entity)?;
            self.scene.swap(&mut patch, &self.prefabs);
            undo.absorb(patch);
            Ok(())
        });
        self.adopt(undo);
        result
    }

    pub(crate) fn delete(&mut self, entities: &[Entity]) -> Result<(), Error> {
        let roots = self.topmost(entities)?;
        if let Some(play) = &mut self.play {
            roots
                .into_iter()
                .try_for_each(|root| play.session.destroy(root))?;
            return Ok(play.session.settle()?);
        }
        self.apply_each(roots, |editor, root| {
            editor
                .scene
                .document
                .delete(editor.home(root)?, &editor.prefabs)
                .map_err(refused)
        })
    }

    pub(crate) fn duplicate(&mut self, entities: &[Entity]) -> Answer {
        self.require_editing("Duplicate")?;
        let (mut copies, mut given) = (Vec::new(), FastSet::<String>::default());
        self.apply_each(self.topmost(entities)?, |editor, root| {
            let (mut patch, copy) = editor
                .scene
                .document
                .duplicate(editor.whole_record(root)?, &editor.prefabs)
                .map_err(refused)?;
            let record = patch
                .edit(&editor.scene.document, copy)
                .expect("the patch adds the copy");
            record.name = next_name(&record.name, |name| {
                given.contains(name) || editor.edit.world().named(name).next().is_some()
            });
            given.insert(record.name.clone());
            copies.push(copy);
            Ok(patch)
        })?;
        self.selection.clone_from(&copies);
        Ok(Reply::Entities(copies))
    }

    pub(crate) fn copy(&mut self, entities: &[Entity]) -> Answer {
        let roots = self
            .topmost(entities)?
            .into_iter()
            .map(|root| self.whole_record(root))
            .collect::<Result<Vec<_>, _>>()?;
        self.scene
            .document
            .copy(&roots)
            .map_err(refused)?
            .to_text()
            .map(Reply::Text)
            .map_err(refused)
    }

    pub(crate) fn paste(&mut self, text: &str, parent: Option<Entity>) -> Answer {
        self.require_editing("Paste")?;
        let copied = Document::from_text(text)
            .map_err(|error| refused(format!("the clipboard holds no entities: {error}")))?;
        let open = self.scene.path.as_deref().unwrap_or_default();
        if copied
            .records()
            .filter_map(|record| record.prefab.as_ref())
            .any(|instance| self.prefabs.contains(&instance.path, open))
        {
            return Err(refused(
                "this cannot be pasted here: the prefab would contain itself",
            ));
        }
        let (patch, roots) = self
            .scene
            .document
            .paste(&copied, self.parent_home(parent)?, None, &self.prefabs)
            .map_err(refused)?;
        self.apply(patch);
        self.selection.clone_from(&roots);
        Ok(Reply::Entities(roots))
    }

    pub(crate) fn rename(&mut self, entity: Entity, name: &str) -> Result<(), Error> {
        if let Some(play) = &mut self.play {
            return play
                .session
                .world_mut()
                .set_name(entity, name)
                .map_err(refused);
        }
        let mut patch = Patch::default();
        patch
            .own_layer(&self.scene.document, self.home(entity)?)
            .expect("the home is the document's")
            .set_name(name);
        self.apply(patch);
        Ok(())
    }

    pub(crate) fn reparent(
        &mut self,
        entities: &[Entity],
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<(), Error> {
        parent.map(|parent| self.name_of(parent)).transpose()?;
        let roots = self.topmost(entities)?;
        let world = self.session().world();
        if let Some(root) = std::iter::successors(parent, |&above| world.parent(above))
            .find(|above| roots.contains(above))
        {
            return Err(refused(format!(
                "{} cannot go under itself",
                self.name_of(root)?
            )));
        }
        // Among the entities that move, none can mark the place.
        let before = before.and_then(|before| {
            world
                .children(parent)
                .skip_while(|&sibling| sibling != before)
                .find(|sibling| !roots.contains(sibling))
        });
        let places: Vec<_> = roots
            .iter()
            .filter(|&&root| world.parent(root) != parent)
            .map(|&root| (root, world.world_from_local(Some(root))))
            .collect();
        if let Some(play) = &mut self.play {
            roots
                .into_iter()
                .try_for_each(|root| play.session.world_mut().set_parent(root, parent, before))
                .map_err(refused)?;
        } else {
            let (home, before) = (
                self.parent_home(parent)?,
                before.filter(|&before| self.scene.document.get(before).is_some()),
            );
            self.apply_each(roots, |editor, root| {
                editor
                    .scene
                    .document
                    .reparent(editor.whole_record(root)?, home, before)
                    .map_err(refused)
            })?;
        }
        places
            .into_iter()
            .try_for_each(|(entity, place)| self.place_matrix(entity, place))
    }

    pub(crate) fn place(&mut self, entity: Entity, world: Transform) -> Result<(), Error> {
        self.name_of(entity)?;
        let scene = self.session().world();
        let (Some(parent), Some(local)) = (scene.parent(entity), scene.transform(entity)) else {
            // With no parent, the numbers are used as they are, with no rounding on the way.
            return self.set_transform(entity, world);
        };
        let now = Transform::from_affine(scene.world_from_local(Some(entity)));
        if (now.rotation, now.scale) != (world.rotation, world.scale) {
            return self.place_matrix(entity, world.to_affine());
        }
        // Under a stretched parent the entity is sheared, which no transform in world space holds.
        let translation = scene
            .world_from_local(Some(parent))
            .inverse()
            .transform_point3(world.translation);
        self.set_transform(
            entity,
            Transform {
                translation,
                ..local
            },
        )
    }

    fn place_matrix(&mut self, entity: Entity, world_from_local: Affine3A) -> Result<(), Error> {
        let world = self.session().world();
        let local = world.world_from_local(world.parent(entity)).inverse() * world_from_local;
        // Under a parent that is scaled to nothing, no transform would keep the place.
        if local.is_finite() {
            self.set_transform(entity, Transform::from_affine(local))
        } else {
            Ok(())
        }
    }

    /// Sets the parts that differ by more than a matrix's rounding, so that the others stay as stored.
    fn set_transform(&mut self, entity: Entity, new: Transform) -> Result<(), Error> {
        const ROUNDING: f32 = 2e-6;
        let old = self.session().world().transform(entity).unwrap_or_default();
        let same = |old: Vec3, new: Vec3| {
            old.abs_diff_eq(new, ROUNDING * old.abs().max_element().max(1.0))
        };
        // A mirrored transform can be split into rotation and scale in several ways.
        let same_axes = old.to_affine().matrix3.abs_diff_eq(
            new.to_affine().matrix3,
            ROUNDING * old.scale.abs().max_element(),
        );
        let same_rotation = [old.rotation, -old.rotation]
            .iter()
            .any(|old| old.abs_diff_eq(new.rotation, ROUNDING));
        let parts = [
            (
                "translation",
                same(old.translation, new.translation),
                new.translation.to_value(),
            ),
            (
                "rotation",
                same_axes || same_rotation,
                new.rotation.to_value(),
            ),
            (
                "scale",
                same_axes || same(old.scale, new.scale),
                new.scale.to_value(),
            ),
        ];
        let target = Target::new(entity, Transform::NAME);
        parts
            .into_iter()
            .filter(|(_, same, _)| !same)
            .try_for_each(|(field, _, value)| {
                self.edit_field(&target, &Path::field(field), Edit::Set(value))
            })
    }
}

/// `Cube` and `Cube 2` both give `Cube 3`, if that is the first of them that is free.
fn next_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = name
        .rsplit_once(' ')
        .and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
    let (stem, number) = numbered.unwrap_or((name, 1));
    let mut names = (u64::from(number) + 1..).map(|number| format!("{stem} {number}"));
    names
        .find(|name| !is_taken(name))
        .expect("there are more numbers than entities")
}

/// `assets/models/oak-tree.glb` gives `Oak Tree`.
fn file_label(path: &str) -> String {
    let file = path.rsplit('/').next().unwrap_or(path);
    label_of(
        &file
            .split('.')
            .next()
            .unwrap_or(file)
            .replace(['-', ' '], "_"),
    )
}
