//! Reads components out for the inspector, and checks what they refer to.

use tenon_engine::Session;
use tenon_schema::{
    Assignment, Attribute, Body, Builtin, Entity, Field, Material, Path, Role, Script, Shape,
    Stored, Trigger, TypeDescriptor, Unused, UnusedReason, Value, category, fit, needs_upgrade,
    out_of_range,
};
use tenon_stage::Assets;

use crate::editing::is_removable;
use crate::editor::Editor;
use crate::{Block, Core, Error, Inspected};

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
    pub(crate) fn inspect(&mut self, entity: Entity) -> Result<Inspected, Error> {
        let catalog = self.session().catalog().clone();
        let mut positions = self.session_mut().types_on(entity)?;
        positions.extend(catalog.position(Material::NAME));
        let mut unavailable = Vec::new();
        let expanded = self.scene.expanded(entity, &self.prefabs);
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
            blocks.extend(self.block(entity, position)?);
        }
        blocks.extend(unavailable);
        Ok(Inspected { entity, blocks })
    }

    pub(crate) fn block(
        &mut self,
        entity: Entity,
        position: usize,
    ) -> Result<Option<Block>, Error> {
        let Some(values) = self.live_values(entity, position, self.play.is_some())? else {
            return Ok(None);
        };
        let descriptor = self.session().catalog().types()[position].clone();
        let layers = self.layers(entity, position)?;
        let own = layers.own.as_ref().map(|(_, stored)| stored);
        let mut flags = self.flags(&descriptor, &values);
        if descriptor.name == Script::NAME {
            flag_script(self.session_mut(), entity, &values[0], &mut flags)?;
        }
        Ok(Some(Block {
            type_name: descriptor.name.clone(),
            set: own
                .map(|own| set_paths(&descriptor, own))
                .unwrap_or_default(),
            tuned: self
                .tuned
                .of(entity, &descriptor)
                .filter(|_| self.play.is_some())
                .map(|tuned| set_paths(&descriptor, tuned))
                .unwrap_or_default(),
            unused: own
                .map(|own| fit(&descriptor, own, None).unused)
                .unwrap_or_default(),
            flags,
            from_prefab: layers.inherited.is_some()
                || self
                    .scene
                    .home(entity)
                    .and_then(|home| self.scene.document.get(home.record))
                    .is_some_and(|record| record.prefab.is_some()),
            removable: is_removable(position, &descriptor)
                && if self.play.is_some() {
                    self.session_mut().get(entity, position, false)?.is_some()
                } else {
                    layers.exists()
                },
            descriptor: Some(descriptor),
            values,
        }))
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
