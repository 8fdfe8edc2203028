//! Reads components out for the inspector, and checks what they refer to.

mod stored;

use tenon_engine::Session;
use tenon_migrate::Locate;
use tenon_migrate::{Stored, Unused, UnusedReason, needs_upgrade, out_of_range};
use tenon_schema::{
    Assignment, Attribute, Body, Builtin, Entity, Field, Material, Path, Role, Script, Shape, Step,
    Trigger, TypeDescriptor, Value, category,
};
use tenon_stage::Assets;

pub(crate) use self::stored::StoredCache;
use crate::editing::is_removable;
use crate::editor::Editor;
use crate::pages::{Extent, Reading};
use crate::{Block, Core, Error, Inspected, Page};

impl Core {
    /// What is wrong with a reference to an asset of `category`, as the inspector would flag it: a
    /// missing file, or for `file#clip`, a clip that is missing or broken. This may read the file.
    pub fn reference_problem(&self, category: &str, reference: &str) -> Option<String> {
        let shown = self.shown();
        let (files, assets) = (shown.view.files.clone(), shown.stage.assets().clone());
        drop(shown);
        reference_problem(&files, &assets, category == "clip", reference)
    }
}

/// `files` is sorted.
fn reference_problem(
    files: &[String],
    assets: &Assets,
    is_clip: bool,
    reference: &str,
) -> Option<String> {
    let (file, clip) = if is_clip {
        category::split_clip(reference)
    } else {
        (reference, None)
    };
    if files.binary_search_by(|it| it.as_str().cmp(file)).is_err() {
        return Some(format!("{file} is missing"));
    }
    let clips = is_clip.then(|| assets.wait_for_clips(file))?;
    let error = clips.get(clip).err()?;
    Some(format!("{reference} cannot be played: {error}"))
}

impl Editor {
    /// An entity's blocks, or else those of the menu plugins and the resources.
    pub(crate) fn whole_blocks(&mut self, entity: Option<Entity>) -> Result<Vec<Block>, Error> {
        let Some(entity) = entity else {
            let mut blocks = self.panel_blocks(Extent::Whole)?;
            blocks.extend(self.resource_blocks(Extent::Whole)?);
            return Ok(blocks);
        };
        self.name_of(entity)?;
        self.prune_stored_cache();
        Ok(self.inspect(entity, Extent::Whole)?.blocks)
    }

    pub(crate) fn panel_blocks(&mut self, extent: Extent) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        for (position, _) in crate::menus::plugins(self.session()) {
            blocks.extend(self.block(Entity::NONE, position, extent)?);
        }
        Ok(blocks)
    }

    /// In play, the resources that exist.
    pub(crate) fn resource_blocks(&mut self, extent: Extent) -> Result<Vec<Block>, Error> {
        let (catalog, mut blocks) = (self.session().catalog().clone(), Vec::new());
        let is_resource = |position: usize| catalog.types()[position].role == Role::Resource;
        if self.play.is_some() && (0..catalog.types().len()).any(is_resource) {
            for (position, used) in self.session_mut().usage()? {
                if is_resource(position) && used.instances > 0 {
                    blocks.extend(self.block(Entity::NONE, position, extent)?);
                }
            }
        }
        Ok(blocks)
    }

    pub(crate) fn inspect(&mut self, entity: Entity, extent: Extent) -> Result<Inspected, Error> {
        let catalog = self.session().catalog().clone();
        let mut positions = self.session_mut().types_on(entity)?;
        positions.extend(catalog.position(Material::NAME));
        let mut unavailable = Vec::new();
        let expanded = self.stored_layers(entity);
        let is_kind = |position: usize| matches!(catalog.types()[position].role, Role::Kind(_));
        let kind = positions
            .iter()
            .copied()
            .find(|&position| is_kind(position));
        for stack in expanded
            .iter()
            .flat_map(|expanded| expanded.stacks(&catalog))
        {
            let stored = || {
                stack
                    .layers
                    .iter()
                    .filter_map(|layer| layer.stored.as_deref())
            };
            // Values that a switched-off migrate function has not seen may mean something else.
            let readable = |&position: &usize| {
                let descriptor = &catalog.types()[position];
                descriptor.role.is_on_entities()
                    && (!is_kind(position) || kind.is_none_or(|kind| kind == position))
                    && (self.session().is_available(position)
                        || !stored().any(|stored| needs_upgrade(descriptor, stored)))
            };
            match stack.position.filter(readable) {
                Some(position) => positions.push(position),
                None => unavailable.push(unavailable_block(
                    stack.type_name,
                    stored(),
                    self.play.is_none(),
                )),
            }
        }
        positions.sort_by_key(|&position| (!is_kind(position), position));
        positions.dedup();
        let mut blocks = Vec::new();
        for position in positions {
            blocks.extend(self.block(entity, position, extent)?);
        }
        blocks.extend(unavailable);
        Ok(Inspected { entity, blocks })
    }

    fn block(
        &mut self,
        entity: Entity,
        position: usize,
        extent: Extent,
    ) -> Result<Option<Block>, Error> {
        let Some(Reading {
            values,
            cuts,
            pages,
        }) = self.read_instance(entity, position, extent)?
        else {
            return Ok(None);
        };
        let descriptor = self.session().catalog().types()[position].clone();
        let stored = self.stored_facts(entity, position)?;
        let mut flags = self.flags(&descriptor, &values);
        for page in &pages {
            flags.extend(self.page_flags(&descriptor, page));
        }
        if descriptor.name == Script::NAME {
            flag_script(self.session_mut(), entity, &values[0], &mut flags)?;
        }
        Ok(Some(Block {
            type_name: descriptor.name.clone(),
            set: stored.set,
            tuned: self
                .tuned
                .of(entity, &descriptor)
                .filter(|_| self.play.is_some())
                .map(|tuned| set_paths(&descriptor, tuned))
                .unwrap_or_default(),
            unused: stored.unused,
            flags,
            from_prefab: stored.is_inherited
                || self
                    .scene
                    .home(entity)
                    .and_then(|home| self.scene.document.get(home.record))
                    .is_some_and(|record| record.prefab.is_some()),
            removable: is_removable(position, &descriptor)
                && if self.play.is_some() {
                    self.session_mut().has(entity, position)?
                } else {
                    stored.exists
                },
            descriptor: Some(descriptor),
            values,
            cuts,
            pages,
        }))
    }

    /// Checks a page as if it were the only attribute of its type.
    fn page_flags(&self, descriptor: &TypeDescriptor, page: &Page) -> Vec<(Path, String)> {
        // Runtime state has no flags.
        let Ok(place) = page.path.locate(descriptor) else {
            return Vec::new();
        };
        let alone = TypeDescriptor {
            fields: vec![Field {
                shape: place.shape.clone(),
                ..place.field.clone()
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
        let attributes = values.iter().take(descriptor.fields.len());
        let assignments: Vec<_> = attributes
            .zip(0..)
            .map(|(value, field)| Assignment {
                field,
                value: value.clone(),
            })
            .collect();
        let range_of = |path: &Path| path.locate(descriptor).ok()?.field.hints.range;
        let outside = out_of_range(descriptor, &assignments).into_iter();
        let mut flags: Vec<_> = outside
            .filter_map(|path| Some((range_of(&path)?, path)))
            .map(|(range, path)| (path, format!("Outside the range {range}")))
            .collect();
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
            Value::Entity(entity) if !self.session().world().contains(*entity) => {
                flags.push((path.clone(), "The entity is missing".into()))
            }
            Value::Asset(reference) => {
                let names_clip = |_| category::split_clip(reference).1.is_some();
                let is_clip =
                    (path.locate(descriptor)).map_or_else(names_clip, |it| is_clip(it.shape));
                let problem = reference_problem(&self.files.list, &self.assets, is_clip, reference);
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

fn is_clip(shape: &Shape) -> bool {
    match shape {
        Shape::Option(inner) => is_clip(inner),
        shape => matches!(shape, Shape::Asset(category) if category == "clip"),
    }
}

fn flag_script(
    session: &mut Session,
    owner: Entity,
    calls: &Value,
    flags: &mut Vec<(Path, String)>,
) -> Result<(), Error> {
    let calls = Vec::<tenon_schema::ScriptCall>::from_value(calls).unwrap_or_default();
    for (index, call) in calls.iter().enumerate() {
        let path = Path::field("calls").index(index);
        let target = call.target.id().some().unwrap_or(owner);
        let problem = match Session::find_action(session.catalog(), &call.action) {
            None => Some(format!("There is no action `{}`", call.action)),
            Some((position, _)) => {
                let can_tell = session.world().contains(target) && session.is_available(position);
                (can_tell && !session.types_on(target)?.contains(&position)).then(|| {
                    format!(
                        "The target has no {}",
                        session.catalog().types()[position].name
                    )
                })
            }
        };
        flags.extend(problem.map(|problem| (path.key("action"), problem)));
        if let Trigger::Event(name) = &call.when
            && session
                .catalog()
                .get(name)
                .is_none_or(|descriptor| descriptor.role != Role::Event)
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

/// The paths that a block sets, down to the values that are stored whole.
pub(crate) fn set_paths(descriptor: &TypeDescriptor, stored: &Stored) -> Vec<Path> {
    let mut paths = Vec::new();
    let mut stack: Vec<(Path, &Field)> = descriptor
        .fields
        .iter()
        .rev()
        .map(|field| (Path::field(&field.name), field))
        .collect();
    while let Some((path, field)) = stack.pop() {
        if !stored.is_set(descriptor, &path) {
            continue;
        }
        if let Shape::Defined(index) = field.shape
            && let Body::Struct(fields) = &descriptor.definitions[index as usize].body
        {
            stack.extend(
                fields
                    .iter()
                    .rev()
                    .map(|field| (path.key(&field.name), field)),
            );
        } else {
            paths.push(path);
        }
    }
    paths
}
