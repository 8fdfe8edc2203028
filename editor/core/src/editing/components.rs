//! Finding, reading, adding and removing an entity's components.

use std::sync::Arc;

use tenon_engine::Component;
use tenon_migrate::{Stored, fit};
use tenon_scene::{Home, Patch};
use tenon_schema::{Assignment, Builtin, Call, Entity, Material, Role, TypeDescriptor, Value};

use super::value_in;
use crate::command::refused;
use crate::editor::{Answer, Editor};
use crate::{Error, Reply, Target};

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

impl Editor {
    pub(crate) fn find_type(&self, name: &str) -> Result<(usize, Arc<TypeDescriptor>), Error> {
        let catalog = self.session().catalog();
        match (catalog.position(name), self.code.why_switched_off(name)) {
            (Some(position), _) => Ok((position, catalog.types()[position].clone())),
            (None, Some(report)) => Err(refused(format!(
                "`{name}` is switched off until the next revision. {report}"
            ))),
            (None, None) => Err(refused(format!(
                "no loaded code has a type called `{name}`"
            ))),
        }
    }

    pub(crate) fn require_available(&self, position: usize) -> Result<(), Error> {
        if self.session().is_available(position) {
            return Ok(());
        }
        let name = &self.session().catalog().types()[position].name;
        let why = self
            .code
            .why_switched_off(name)
            .map(|report| format!(" {report}"))
            .unwrap_or_default();
        Err(refused(format!(
            "`{name}` is switched off until the next revision.{why}"
        )))
    }

    pub(crate) fn name_of(&self, entity: Entity) -> Result<String, Error> {
        let world = self.session().world();
        world
            .name(entity)
            .filter(|_| world.contains(entity))
            .map(|name| format!("\"{name}\""))
            .ok_or_else(|| refused(format!("there is no entity {entity}")))
    }

    /// Where an edit of an entity is written.
    pub(crate) fn home(&self, entity: Entity) -> Result<Home, Error> {
        let name = self.name_of(entity)?;
        self.scene.home(entity).ok_or_else(|| {
            refused(format!(
                "{name} was spawned by a plugin's hook, so it is not saved and cannot be edited"
            ))
        })
    }

    pub(crate) fn layers(&mut self, entity: Entity, position: usize) -> Result<Layers, Error> {
        let (catalog, mut layers) = (self.session().catalog().clone(), Layers::default());
        let Some(expanded) = self.origin(entity) else {
            return Ok(layers);
        };
        let stack = expanded
            .stacks(&catalog)
            .into_iter()
            .find(|stack| stack.position == Some(position));
        for layer in stack.into_iter().flat_map(|stack| stack.layers) {
            let Some(stored) = layer.stored.as_deref() else {
                continue;
            };
            let stored = self.session_mut().upgraded(position, stored)?;
            // Of two blocks under an old name and a new one, the later lies over the earlier.
            let below = if layer.depth == 0 {
                layers
                    .own
                    .replace((layer.type_name.to_string(), stored.into_owned()))
                    .map(|(_, own)| own)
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

    /// Puts an entity's own block into a patch, under its type's current name.
    pub(crate) fn write_block(
        &self,
        patch: &mut Patch,
        home: Home,
        descriptor: &TypeDescriptor,
        was: Option<&str>,
        stored: Stored,
    ) {
        let layer = patch
            .own_layer(&self.scene.document, home)
            .expect("the home is the document's");
        let name = match was {
            Some(was) if !layer.components.rename(was, &descriptor.name) => was,
            _ => &descriptor.name,
        };
        layer.components.insert(name, stored);
    }

    /// A component's live attributes; or its stored ones, if its type is switched off.
    pub(crate) fn live_values(
        &mut self,
        entity: Entity,
        position: usize,
        with_state: bool,
    ) -> Result<Option<Vec<Value>>, Error> {
        if let Some(values) = self.session_mut().get(entity, position, with_state)? {
            return Ok(Some(values));
        }
        let descriptor = self.session().catalog().types()[position].clone();
        // A generated mesh always has a surface to edit.
        let implied =
            descriptor.name == Material::NAME && self.session().world().geometry(entity).is_some();
        if !implied && self.session().is_available(position) {
            return Ok(None);
        }
        let layers = self.layers(entity, position)?;
        Ok((implied || layers.exists()).then(|| layers.values(&descriptor)))
    }

    pub(crate) fn get(&mut self, target: &Target) -> Answer {
        let (position, descriptor) = self.find_type(&target.type_name)?;
        let values = self.whole_attributes(target, position)?;
        let mut value = Value::Map(
            descriptor
                .fields
                .iter()
                .map(|field| field.name.clone())
                .zip(values)
                .collect(),
        );
        let world = self.session().world();
        value.visit_mut(&mut |part| {
            if matches!(part, Value::Entity(entity) if !world.contains(*entity)) {
                *part = Value::Null;
            }
        });
        Ok(Reply::Value(value))
    }

    pub(crate) fn add(&mut self, target: &Target) -> Result<(), Error> {
        let (position, descriptor) = self.find_type(&target.type_name)?;
        match descriptor.role {
            Role::Component => self.add_instance(target.entity, position),
            Role::Kind(_) => Err(refused(format!(
                "`{}` is a kind of entity: spawn one instead of adding it",
                descriptor.name
            ))),
            _ => Err(refused(format!("`{}` is not a component", descriptor.name))),
        }
    }

    /// Adds a component or a kind, and runs its `on_create` before it attaches.
    pub(super) fn add_instance(&mut self, entity: Entity, position: usize) -> Result<(), Error> {
        let (name, descriptor) = (
            self.name_of(entity)?,
            self.session().catalog().types()[position].clone(),
        );
        let stored_already = self.play.is_none() && self.layers(entity, position)?.exists();
        if stored_already || self.session_mut().has(entity, position)? {
            return Err(refused(format!("{name} already has a {}", descriptor.name)));
        }
        self.require_available(position)?;
        if self.play.is_none() {
            let mut patch = Patch::default();
            self.write_block(
                &mut patch,
                self.home(entity)?,
                &descriptor,
                None,
                Stored::new(&descriptor),
            );
            self.scene.swap(&mut patch, &self.prefabs);
            self.history.pending().patch.absorb(patch);
        }
        self.session_mut().bind(vec![(
            entity,
            Component {
                position,
                values: Vec::new(),
            },
        )])?;
        self.perform(entity, position, Call::Create)
    }

    pub(crate) fn remove(&mut self, target: &Target) -> Result<(), Error> {
        let (name, catalog) = (
            self.name_of(target.entity)?,
            self.session().catalog().clone(),
        );
        let position = catalog.position(&target.type_name);
        // A second kind, which a change to the code can leave behind, is not live and can go.
        if let Some(position) = position
            && !is_removable(position, &catalog.types()[position])
            && self.has_instance(target.entity, position)?
        {
            return Err(refused(format!(
                "the {} is part of {name}, and cannot be removed",
                target.type_name
            )));
        }
        if self.play.is_some() {
            let (position, _) = self.find_type(&target.type_name)?;
            self.require_instance(target, position)?;
            self.session_mut().unbind(target.entity, position)?;
            return Ok(self.session_mut().settle()?);
        }
        let mut patch = Patch::default();
        if !self.remove_block(&mut patch, self.home(target.entity)?, &target.type_name) {
            return Err(refused(format!("{name} has no {}", target.type_name)));
        }
        self.apply(patch);
        Ok(())
    }

    /// Takes a type off an entity, whatever its layers call it. Returns whether it was there.
    pub(super) fn remove_block(&self, patch: &mut Patch, home: Home, type_name: &str) -> bool {
        let catalog = self.session().catalog();
        let type_name = catalog
            .get(type_name)
            .map_or(type_name, |descriptor| &descriptor.name);
        let Some(expanded) = self.scene.expanded(home.id(), &self.prefabs) else {
            return false;
        };
        let Some(stack) = expanded
            .stacks(catalog)
            .into_iter()
            .find(|stack| stack.type_name == type_name)
        else {
            return false;
        };
        let mut own = patch
            .own_layer(&self.scene.document, home)
            .expect("the home is the document's");
        for layer in &stack.layers {
            own.remove_component(&layer.type_name, false);
        }
        own.remove_component(type_name, stack.layers.iter().any(|layer| layer.depth > 0));
        true
    }

    pub(crate) fn action(&mut self, target: &Target, action: &str) -> Result<(), Error> {
        let (position, descriptor) = self.find_type(&target.type_name)?;
        let Some(index) = descriptor.action(action) else {
            let known: Vec<_> = descriptor
                .actions
                .iter()
                .map(|action| format!("`{}`", action.name))
                .collect();
            let known = if known.is_empty() {
                "none".into()
            } else {
                known.join(", ")
            };
            return Err(refused(format!(
                "`{}` has no action `{action}`; it has {known}",
                descriptor.name
            )));
        };
        self.require_available(position)?;
        self.require_instance(target, position)?;
        self.perform(target.entity, position, Call::Action(index as u32))
    }
}

pub(crate) fn is_removable(position: usize, descriptor: &TypeDescriptor) -> bool {
    position != 0 && !matches!(descriptor.role, Role::Kind(_))
}
