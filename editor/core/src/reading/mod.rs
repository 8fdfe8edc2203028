//! Finds and reads entities and components, in the document's world or in the game's.

mod pages;
mod shaders;

use std::sync::Arc;

use tenon_engine::{Session, World};
use tenon_migrate::{Stored, fit, value_in};
use tenon_scene::{EntityAddress, ExpandedEntity, Record};
use tenon_schema::{
    Assignment, Builtin, BuiltinId, Entity, FastSet, Material, Mode, Role, TypeDescriptor, Value,
};

pub(crate) use self::pages::ShownPages;
pub(crate) use self::shaders::{PARAMETERS, ShaderInUse};
use crate::command::{Answer, Error, Reply, Result, Target, refuse, refused};
use crate::session_inputs::SessionInputs;

/// A session, and what it was made from. Reading calls its guests, so it can fault.
pub(crate) struct Reader<'a> {
    pub(crate) session: &'a mut Session,
    pub(crate) mode: Mode,
    pub(crate) inputs: SessionInputs<'a>,
}

/// What the document says about one component of one entity, at its type's version.
#[derive(Default)]
pub(crate) struct Layers {
    /// The entity's own block, with the name that it is stored under.
    pub(crate) own: Option<(String, Stored)>,
    /// What its prefabs set, if they have the component.
    pub(crate) inherited: Option<Vec<Assignment>>,
}

impl Layers {
    pub(crate) fn exists(&self) -> bool {
        self.own.is_some() || self.inherited.is_some()
    }

    /// The entity's own block or a new one, and the name that it was stored under.
    pub(crate) fn take_own(&mut self, descriptor: &TypeDescriptor) -> (Option<String>, Stored) {
        let (name, stored) = self.own.take().unzip();
        (name, stored.unwrap_or_else(|| Stored::new(descriptor)))
    }

    /// Every attribute's value.
    pub(crate) fn values(&self, descriptor: &TypeDescriptor) -> Vec<Value> {
        let inherited = self.inherited.clone();
        let set = match &self.own {
            Some((_, stored)) => fit(descriptor, stored, inherited).values,
            None => inherited.unwrap_or_default(),
        };
        (0..descriptor.fields.len())
            .map(|field| value_in(descriptor, &set, field).clone())
            .collect()
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn into_world(self) -> &'a World {
        self.session.world()
    }

    pub(crate) fn descriptor(&self, position: usize) -> Arc<TypeDescriptor> {
        self.session.catalog().types()[position].clone()
    }

    pub(crate) fn find_type(&self, name: &str) -> Result<(usize, Arc<TypeDescriptor>)> {
        match self.session.catalog().position(name) {
            Some(position) => Ok((position, self.descriptor(position))),
            None if self.inputs.code.live().why_switched_off(name).is_some() => {
                Err(self.switched_off(name))
            }
            None => refuse!("no loaded code has a type called `{name}`"),
        }
    }

    pub(crate) fn require_available(&self, position: usize) -> Result<()> {
        match self.session.is_available(position) {
            true => Ok(()),
            false => Err(self.switched_off(&self.descriptor(position).name)),
        }
    }

    fn switched_off(&self, name: &str) -> Error {
        let report = self.inputs.code.live().why_switched_off(name);
        let why = report.map(|it| format!(" {it}")).unwrap_or_default();
        refused(format!(
            "`{name}` is switched off until the next revision.{why}"
        ))
    }

    pub(crate) fn name_of(&self, entity: Entity) -> Result<String> {
        let world = self.session.world();
        world
            .name(entity)
            .filter(|_| world.contains(entity))
            .map(|name| format!("\"{name}\""))
            .ok_or_else(|| refused(format!("there is no entity {entity}")))
    }

    /// Whether the document holds an edit of `entity`. Those in play or of a menu plugin are only live.
    pub(crate) fn stores(&self, entity: Entity) -> bool {
        self.mode == Mode::Edit && entity != Entity::NONE
    }

    /// A new instance of a prefab. A prefab that is open cannot take one that contains it.
    pub(crate) fn instance_record(&self, name: &str, path: &str) -> Result<Record> {
        let prefabs = self.inputs.files.prefabs();
        if tenon_scene::is_data_file(path) {
            refuse!("`{path}` is a data asset, not a prefab");
        }
        prefabs.check(path).map_err(refused)?;
        let open = self.inputs.document.path();
        if self.mode == Mode::Edit && open.is_some_and(|open| prefabs.contains(path, open)) {
            refuse!("`{path}` cannot go here: the prefab would contain itself");
        }
        Ok(Record::instance(name, path))
    }

    /// Where an edit of an entity is written.
    pub(crate) fn address(&self, entity: Entity) -> Result<EntityAddress> {
        let name = self.name_of(entity)?;
        self.inputs.document.address(entity).ok_or_else(|| {
            refused(format!(
                "{name} was spawned by a plugin's hook, so it is not saved and cannot be edited"
            ))
        })
    }

    /// An entity that has a record to itself.
    pub(crate) fn whole_record(&self, entity: Entity) -> Result<Entity> {
        match self.address(entity)?.inner {
            None => Ok(entity),
            Some(_) => refuse!(
                "{} is part of a prefab; open the prefab to do that",
                self.name_of(entity)?
            ),
        }
    }

    /// Those of `entities` that are under none of the others.
    pub(crate) fn topmost(&self, entities: &[Entity]) -> Result<Vec<Entity>> {
        (entities.iter()).try_for_each(|&entity| self.name_of(entity).map(drop))?;
        let (world, all) = (self.session.world(), FastSet::from_iter(entities));
        let mut roots = self.selectable(entities.into());
        roots.retain(|&it| !lineage(world, it).skip(1).any(|it| all.contains(&it)));
        Ok(roots)
    }

    /// All that scenes and prefabs say about an entity.
    pub(crate) fn expanded(&self, entity: Entity) -> Option<ExpandedEntity<'static>> {
        match self.mode {
            Mode::Edit => self.inputs.expanded(entity),
            Mode::Play => {
                self.inputs
                    .expanded_in_game(self.session.origins(), self.session.world(), entity)
            }
        }
    }

    pub(crate) fn layers(&mut self, entity: Entity, position: usize) -> Result<Layers> {
        let (catalog, mut layers) = (self.session.catalog().clone(), Layers::default());
        let Some(expanded) = self.expanded(entity) else {
            return Ok(layers);
        };
        let mut stacks = expanded.stacks(&catalog).into_iter();
        let stack = stacks.find(|stack| stack.position == Some(position));
        for layer in stack.into_iter().flat_map(|stack| stack.layers) {
            let Some(stored) = layer.stored.as_deref() else {
                continue;
            };
            let stored = self.session.upgraded(position, stored)?;
            // Of two blocks under an old name and a new one, the later lies over the earlier.
            let below = if layer.depth == 0 {
                let own = (layer.type_name.to_string(), stored.into_owned());
                layers.own.replace(own).map(|(_, own)| own)
            } else {
                Some(stored.into_owned())
            };
            if let Some(below) = below {
                layers.inherited =
                    Some(fit(&catalog.types()[position], &below, layers.inherited.take()).values);
            }
        }
        Ok(layers)
    }

    /// A component's live attributes; or its stored ones, if its type is switched off.
    pub(crate) fn live_values(
        &mut self,
        entity: Entity,
        position: usize,
        with_state: bool,
    ) -> Result<Option<Vec<Value>>> {
        if let Some(values) = self.session.get(entity, position, with_state)? {
            return Ok(Some(values));
        }
        let descriptor = self.descriptor(position);
        // A generated mesh always has a surface to edit.
        let implied =
            descriptor.name == Material::NAME && self.session.world().geometry(entity).is_some();
        if !implied && self.session.is_available(position) {
            return Ok(None);
        }
        let layers = self.layers(entity, position)?;
        Ok((implied || layers.exists()).then(|| layers.values(&descriptor)))
    }

    pub(crate) fn get(&mut self, target: &Target) -> Answer {
        let (position, descriptor) = self.find_type(&target.type_name)?;
        let values = self.whole_attributes(target, position)?;
        let names = descriptor.fields.iter().map(|field| field.name.clone());
        let mut value = Value::Map(names.zip(values).collect());
        let world = self.session.world();
        value.visit_mut(&mut |part| {
            if matches!(part, Value::Entity(entity) if !world.contains(*entity)) {
                *part = Value::Null;
            }
        });
        Ok(Reply::Value(value))
    }

    /// The entities and their descendants, as text.
    pub(crate) fn copy(&self, entities: &[Entity]) -> Answer {
        let roots = self.topmost(entities)?;
        (roots.iter()).try_for_each(|&root| self.whole_record(root).map(drop))?;
        let records = self.inputs.document.records();
        let copied = records.copy(&roots).map_err(refused)?;
        copied.to_text().map(Reply::Text).map_err(refused)
    }

    /// Those of `entities` that exist, each once.
    pub(crate) fn selectable(&self, mut entities: Vec<Entity>) -> Vec<Entity> {
        let mut seen = FastSet::default();
        entities.retain(|&entity| self.session.world().contains(entity) && seen.insert(entity));
        entities
    }
}

/// An entity, its parent, and so on.
pub(crate) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&it| world.parent(it))
}

pub(crate) fn is_removable(position: usize, descriptor: &TypeDescriptor) -> bool {
    position != BuiltinId::Transform.position() && descriptor.role == Role::Component
}
