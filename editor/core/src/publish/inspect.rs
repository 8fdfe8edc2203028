//! Reads components out for the inspector, and checks what they refer to.

use std::sync::Arc;

use tenon_engine::Session;
use tenon_migrate::{
    Locate, Stored, Unused, UnusedReason, needs_upgrade, out_of_range, unset_required,
};
use tenon_schema::{
    Assignment, Attribute, Builtin, BuiltinId, Entity, Field, Material, Mode, Path, Role, Script,
    Shape, Step, Trigger, TypeDescriptor, Value, category,
};

use super::shaders;
use super::stored::StoredCache;
use crate::command::Result;
use crate::menus;
use crate::reading::{PARAMETERS, Reader, ShownPages, is_removable};
use crate::tuned::Tuned;
use crate::view::{Block, Inspected, Origin, Page};

/// One look at the session that is shown.
pub(super) struct Inspection<'a> {
    pub(super) reader: Reader<'a>,
    /// In play.
    pub(super) tuned: Option<&'a Tuned>,
    pub(super) cache: &'a mut StoredCache,
    /// As in [`Reader::read_instance`].
    pub(super) shown: Option<&'a ShownPages>,
}

impl Inspection<'_> {
    /// An entity's blocks, or else those of the menu plugins and the resources.
    pub(super) fn whole_blocks(&mut self, entity: Option<Entity>) -> Result<Vec<Block>> {
        let Some(entity) = entity else {
            let mut blocks = self.panel_blocks()?;
            blocks.extend(self.resource_blocks()?);
            return Ok(blocks);
        };
        self.reader.name_of(entity)?;
        Ok(self.inspect(entity)?.blocks)
    }

    pub(super) fn panel_blocks(&mut self) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for (position, _) in menus::plugins(self.reader.session) {
            blocks.extend(self.block(Entity::NONE, position)?);
        }
        Ok(blocks)
    }

    /// In play, the resources that exist.
    pub(super) fn resource_blocks(&mut self) -> Result<Vec<Block>> {
        let (catalog, mut blocks) = (self.reader.session.catalog().clone(), Vec::new());
        let is_resource = |position: usize| catalog.types()[position].role == Role::Resource;
        if self.reader.mode == Mode::Play && (0..catalog.types().len()).any(is_resource) {
            for (position, used) in self.reader.session.usage()? {
                if is_resource(position) && used.instances > 0 {
                    blocks.extend(self.block(Entity::NONE, position)?);
                }
            }
        }
        Ok(blocks)
    }

    pub(super) fn inspect(&mut self, entity: Entity) -> Result<Inspected> {
        let catalog = self.reader.session.catalog().clone();
        let mut positions = self.reader.session.types_on(entity)?;
        positions.extend(catalog.position(Material::NAME));
        if self.reader.mode == Mode::Edit && self.reader.inputs.document.is_data() {
            positions.clear();
        }
        let mut unavailable = Vec::new();
        let expanded = self.stored_layers(entity);
        let is_kind = |position: usize| matches!(catalog.types()[position].role, Role::Kind(_));
        let kind = positions.iter().copied().find(|&it| is_kind(it));
        let is_editing = self.reader.mode == Mode::Edit;
        for stack in expanded.iter().flat_map(|it| it.stacks(&catalog)) {
            let stored = || stack.layers.iter().filter_map(|it| it.stored.as_deref());
            // Values that a switched-off migrate function has not seen may mean something else.
            let readable = |&position: &usize| {
                let descriptor = &catalog.types()[position];
                self.reader.session.can_be_on_entity(position)
                    && (!is_kind(position) || kind.is_none_or(|kind| kind == position))
                    && (self.reader.session.is_available(position)
                        || !stored().any(|stored| needs_upgrade(descriptor, stored)))
            };
            match stack.position.filter(readable) {
                Some(position) => positions.push(position),
                None => unavailable.push(unavailable_block(stack.type_name, stored(), is_editing)),
            }
        }
        positions.sort_by_key(|&position| (!is_kind(position), position));
        positions.dedup();
        let mut blocks = Vec::new();
        for position in positions {
            blocks.extend(self.block(entity, position)?);
        }
        blocks.extend(unavailable);
        Ok(Inspected { entity, blocks })
    }

    fn block(&mut self, entity: Entity, position: usize) -> Result<Option<Block>> {
        let Some(read) = self.reader.read_instance(entity, position, self.shown)? else {
            return Ok(None);
        };
        let descriptor = self.reader.descriptor(position);
        let stored = self.stored_facts(entity, position)?;
        let mut flags = self.flags(&descriptor, &read.values);
        for page in &read.pages {
            flags.extend(self.page_flags(&descriptor, page));
        }
        let mut hidden = descriptor.hidden_fields(&read.values);
        hidden.extend(
            read.pages
                .iter()
                .flat_map(|page| hidden_on_page(&descriptor, page)),
        );
        flags.retain(|(path, _)| !hidden.iter().any(|it| path.starts_with(it)));
        if descriptor.name == Script::NAME {
            flag_script(self.reader.session, entity, &read.values[0], &mut flags)?;
        }
        let tuned = self.tuned.and_then(|it| it.of(entity, &descriptor));
        let origin = self.reader.inputs.document.origin(entity);
        let mut block = Block {
            hidden,
            layout: self.reader.session.lay_out(entity, position)?.map(Arc::new),
            type_name: descriptor.name.clone(),
            set: stored.set,
            tuned: tuned.map_or(Vec::new(), |it| it.set_paths(&descriptor)),
            unused: stored.unused,
            flags,
            from_prefab: stored.is_inherited
                || matches!(origin, Origin::Prefab(_) | Origin::InPrefab),
            removable: is_removable(position, &descriptor)
                && if self.reader.mode == Mode::Play {
                    self.reader.session.has(entity, position)?
                } else {
                    stored.exists
                },
            descriptor: Some(descriptor),
            values: read.values,
            cuts: read.cuts,
            pages: read.pages,
        };
        let builtin = self.reader.session.catalog().builtin(position);
        if let Some(BuiltinId::Material | BuiltinId::Environment) = builtin {
            self.add_shader(&mut block, entity, position);
        }
        Ok(Some(block))
    }

    fn add_shader(&self, block: &mut Block, entity: Entity, position: usize) {
        if let Some(in_use) = self.reader.shader_in_use(entity, position) {
            shaders::show_parameters(block, in_use);
            let flags = block
                .descriptor
                .iter()
                .flat_map(|it| self.flags(it, &block.values));
            let is_parameter =
                |(path, _): &(Path, String)| path.starts_with(&Path::field(PARAMETERS));
            block.flags.retain(|it| !is_parameter(it));
            block.flags.extend(flags.filter(is_parameter));
        }
        shaders::hide_unused_fields(block);
    }

    /// Checks a page as if it were the only attribute of its type.
    fn page_flags(&self, descriptor: &TypeDescriptor, page: &Page) -> Vec<(Path, String)> {
        // Runtime state has no flags.
        let Ok(location) = page.path.locate(descriptor) else {
            return Vec::new();
        };
        let alone = TypeDescriptor {
            fields: vec![Field {
                shape: location.shape.clone(),
                ..location.field.clone()
            }],
            definitions: descriptor.definitions.clone(),
            ..TypeDescriptor::default()
        };
        let mut flags = self.flags(&alone, std::slice::from_ref(&page.value));
        for (Path(steps), _) in &mut flags {
            if let Some(Step::Index(index)) = steps.get_mut(1) {
                *index += page.first as usize;
            }
            steps.splice(..1, page.path.0.iter().cloned());
        }
        flags
    }

    fn flags(&self, descriptor: &TypeDescriptor, values: &[Value]) -> Vec<(Path, String)> {
        let attributes = values
            .iter()
            .take(descriptor.fields.len())
            .cloned()
            .zip(0..);
        let assignments =
            Vec::from_iter(attributes.map(|(value, field)| Assignment { field, value }));
        let range_of = |path: &Path| path.locate(descriptor).ok()?.field.hints.range;
        let outside = out_of_range(descriptor, &assignments).into_iter();
        let mut flags: Vec<_> = outside
            .filter_map(|path| Some((range_of(&path)?, path)))
            .map(|(range, path)| (path, format!("Outside the range {range}")))
            .collect();
        let unset = unset_required(descriptor, &assignments).into_iter();
        flags.extend(unset.map(|path| (path, "This is required".into())));
        for (field, value) in descriptor.fields.iter().zip(values) {
            self.flag_missing(descriptor, value, &Path::field(&field.name), &mut flags);
        }
        flags
    }

    fn flag_missing(
        &self,
        descriptor: &TypeDescriptor,
        value: &Value,
        path: &Path,
        flags: &mut Vec<(Path, String)>,
    ) {
        if !value.any(&mut |part| matches!(part, Value::Entity(_) | Value::Asset(_))) {
            return;
        }
        match value.as_option().unwrap_or(value) {
            Value::Entity(entity) if !self.reader.session.world().contains(*entity) => {
                flags.push((path.clone(), "The entity is missing".into()))
            }
            Value::Asset(reference) => {
                let kind = path
                    .locate(descriptor)
                    .ok()
                    .and_then(|it| category_of(it.shape));
                let names_clip = || category::split_clip(reference).1.is_some();
                let is_clip = kind.map_or_else(names_clip, |it| it == "clip");
                let (files, catalog) = (self.reader.inputs.files, self.reader.session.catalog());
                let problem = files.reference_problem(is_clip, reference).or_else(|| {
                    let wanted = category::data_type(kind?)?;
                    let held = files.prefabs().data_type(catalog, reference);
                    (held.is_none_or(|it| it.name != wanted))
                        .then(|| format!("{reference} holds no {wanted}"))
                });
                flags.extend(problem.map(|problem| (path.clone(), problem)));
            }
            Value::List(items) => items.iter().enumerate().for_each(|(index, item)| {
                self.flag_missing(descriptor, item, &path.index(index), flags)
            }),
            Value::Map(entries) => entries
                .iter()
                .for_each(|(key, item)| self.flag_missing(descriptor, item, &path.key(key), flags)),
            _ => {}
        }
    }
}

fn category_of(shape: &Shape) -> Option<&str> {
    match shape {
        Shape::Option(inner) => category_of(inner),
        Shape::Asset(category) => Some(category),
        _ => None,
    }
}

fn hidden_on_page(descriptor: &TypeDescriptor, page: &Page) -> Vec<Path> {
    let Ok(location) = page.path.locate(descriptor) else {
        return Vec::new();
    };
    let mut hidden = descriptor.hidden_fields_in(&page.path, location.shape, &page.value);
    for Path(steps) in &mut hidden {
        if let Some(Step::Index(index)) = steps.get_mut(page.path.0.len()) {
            *index += page.first as usize;
        }
    }
    hidden
}

fn flag_script(
    session: &mut Session,
    owner: Entity,
    calls: &Value,
    flags: &mut Vec<(Path, String)>,
) -> Result<()> {
    let calls = Vec::<tenon_schema::ScriptCall>::from_value(calls).unwrap_or_default();
    for (index, call) in calls.iter().enumerate() {
        let path = Path::field("calls").index(index);
        let target = call.target.id().some().unwrap_or(owner);
        let problem = match Session::find_action(session.catalog(), &call.action) {
            None => Some(format!("There is no action `{}`", call.action)),
            Some((position, _)) => {
                let can_tell = session.world().contains(target) && session.is_available(position);
                let is_missing = can_tell && !session.types_on(target)?.contains(&position);
                let name = &session.catalog().types()[position].name;
                is_missing.then(|| format!("The target has no {name}"))
            }
        };
        flags.extend(problem.map(|problem| (path.key("action"), problem)));
        if let Trigger::Event(name) = &call.when
            && (session.catalog().get(name)).is_none_or(|it| it.role != Role::Event)
        {
            flags.push((path.key("when"), format!("There is no event `{name}`")));
        }
    }
    Ok(())
}

fn unavailable_block<'a>(
    type_name: &str,
    layers: impl Iterator<Item = &'a Stored>,
    removable: bool,
) -> Block {
    let mut unused: Vec<Unused> = Vec::new();
    for (name, value) in layers.flat_map(|stored| stored.unused.iter().chain(&stored.values)) {
        let path = Path::field(name);
        unused.retain(|below| below.path != path);
        unused.push(Unused {
            path,
            value: value.clone(),
            reason: UnusedReason::NoField,
        });
    }
    Block {
        type_name: type_name.into(),
        unused,
        removable,
        ..Block::default()
    }
}
