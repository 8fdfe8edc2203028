//! The engine as guests see it. Nothing that they pass is trusted.

mod budget;

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_scene::{EntityAddress, FileError, SceneFile, new_entity_id};
use tenon_schema::{
    Binding, BuiltinId, Entity, ErasedBuiltin, Geometry, HookName, Host, HostError, Instance,
    Level, Marker, Mode, Shape, Slot, Space, Spawned, category, skip_value,
};

use super::origins::PrefabCopy;
use super::{SessionContext, SourceDocument};
use crate::world::memory::{MemoryUse, entity_bytes, marker_size, markers_bytes, mesh_bytes};
use crate::world::{AnyBuiltin, EntityStore, live_slot, no_such_entity};
use crate::{PathError, World};

const MAX_NAME_BYTES: usize = 1024;
const MAX_ASSET_BYTES: u64 = 256 << 20;
/// For one instance's representation, and for all that is drawn in one frame.
const MAX_MARKERS: usize = 20_000;
/// Points or bytes of text, in one marker.
const MAX_MARKER_SIZE: usize = 4096;
/// The same, in all the markers that `MAX_MARKERS` counts.
const MAX_MARKERS_SIZE: usize = 2_000_000;
/// The renames, or the changes of parent, that one stored call notes.
const MAX_JOURNALLED: usize = 4 * World::MAX_ENTITIES;

pub(crate) struct WorldHost<'a> {
    pub(crate) store: &'a mut EntityStore,
    pub(crate) context: &'a mut SessionContext,
    /// The calling guest's types.
    pub(super) positions: &'a [Option<usize>],
    pub(super) bound: Option<&'a mut BTreeSet<Instance>>,
}

impl WorldHost<'_> {
    /// The journal if this change will be stored; otherwise notes that it is derived.
    fn journal(&mut self) -> Option<&mut super::CallJournal> {
        self.context.has_derived |= self.context.journal.is_none();
        self.context.journal.as_mut()
    }

    fn new_id(&mut self) -> Entity {
        if self.journal().is_some() {
            new_entity_id()
        } else {
            self.store.next_spawned_id()
        }
    }

    fn insert(
        &mut self,
        space: &mut Space,
        entity: Entity,
        name: &str,
        parent: Option<Entity>,
    ) -> Result<Slot, HostError> {
        self.afford_entity(checked_name(name)?, 0)?;
        self.store.insert(space, entity, name, parent)
    }

    fn type_name(&self, instance: Instance) -> Option<String> {
        let position = (*self.positions.get(instance.type_index as usize)?)?;
        Some(self.context.catalog.types()[position].name.clone())
    }

    /// A journal notes every call, and an action in the window has no time limit.
    fn check_journal(&self) -> Result<(), HostError> {
        let journal = self.context.journal.as_ref();
        if journal.is_some_and(|it| it.renamed.len() + it.reparented.len() >= MAX_JOURNALLED) {
            let text = format!("one action renames or reparents at most {MAX_JOURNALLED} times");
            return Err(HostError::Limit(text));
        }
        Ok(())
    }

    /// Checks that a built-in of `packed_len` bytes can be set, or with none removed, and notes what
    /// it was before. Returns the entity's slot.
    fn admit_builtin(
        &mut self,
        space: &Space,
        entity: Entity,
        id: BuiltinId,
        packed_len: Option<usize>,
    ) -> Result<Slot, HostError> {
        let slot = live_slot(space, entity)?;
        packed_len.map_or(Ok(()), |len| self.afford_builtin(slot, id, len))?;
        self.journal();
        // Transforms are compared as a whole, once the call is over.
        let journal = self.context.journal.as_mut();
        if let Some(journal) = journal.filter(|_| id != BuiltinId::Transform) {
            let before = journal.builtins_before.entry((entity, id.position()));
            before.or_insert_with(|| self.store.builtins.get(space, slot, id));
        }
        Ok(slot)
    }

    fn queue_scene(&mut self, path: &str) -> Result<(), HostError> {
        let document = match &self.context.content.unsaved_scene {
            Some((open, document)) if open == path => document.clone(),
            _ => {
                let file = self.context.content.root.resolve_in_project(path)?;
                let not_found = |error: FileError| HostError::NotFound(error.to_string());
                Arc::new(SceneFile::open(file).map_err(not_found)?.1)
            }
        };
        let prefabs = Arc::new(self.context.content.prefabs.clone());
        self.context.next_scene = Some(Arc::new(SourceDocument::new(path, document, prefabs)));
        Ok(())
    }

    /// Whether a marker can join `others`, whose sizes add up to `total`. If so, its own is added.
    fn admit_marker(&mut self, marker: &Marker, others: usize, total: &mut usize) -> bool {
        let size = marker_size(marker);
        let fits =
            others < MAX_MARKERS && size <= MAX_MARKER_SIZE && *total + size <= MAX_MARKERS_SIZE;
        if fits {
            *total += size;
        } else {
            let text = format!(
                "Some markers are not drawn: the limit is {MAX_MARKERS} at a time, of {MAX_MARKER_SIZE} points or bytes each and {MAX_MARKERS_SIZE} in all."
            );
            self.context.note(Level::Warning, text, None);
        }
        fits
    }
}

impl Host for WorldHost<'_> {
    fn spawn(&mut self, space: &mut Space, name: &str) -> Result<Entity, HostError> {
        let entity = self.new_id();
        let slot = self.insert(space, entity, name, None)?;
        if let Some(journal) = self.journal() {
            journal.spawned.push((entity, None));
            journal.note_start(space, slot);
        }
        Ok(entity)
    }

    fn instantiate(&mut self, space: &mut Space, prefab: &str) -> Result<Spawned, HostError> {
        let missing = || {
            HostError::NotFound(match prefab {
                "" => "the reference to a prefab is unset".into(),
                _ => format!("there is no prefab `{prefab}`"),
            })
        };
        let template = self.context.templates.get(prefab);
        let template = template.ok_or_else(missing)?.clone()?;
        self.store.check_room(template.entities.len())?;
        self.afford_prefab()?;
        let (root, is_stored) = (self.new_id(), self.context.journal.is_some());
        let id = |&(_, inner): &(_, Option<Entity>)| match inner {
            Some(_) if !is_stored => self.store.next_spawned_id(),
            Some(inner) => EntityAddress::inside(root, inner).id(),
            None => root,
        };
        let entities: Vec<Entity> = template.entities.iter().map(id).collect();
        let copy = Arc::new(PrefabCopy { template, entities });
        let (catalog, mut bindings) = (self.context.catalog.clone(), Vec::new());
        for (index, (resolved, _)) in copy.template.entities.iter().enumerate() {
            let (entity, parent) = (copy.entities[index], resolved.parent);
            let parent = parent.map(|parent| copy.copy_of(parent));
            let slot = self.store.insert(space, entity, &resolved.name, parent)?;
            self.context.origins.note_spawned(slot, &copy, index);
            for mut ready in copy.template.builtins[index].iter().cloned() {
                self.store.set_builtin(space, slot, ready.erased());
            }
            for mut component in resolved.components.iter().cloned() {
                for assignment in &mut component.values {
                    copy.repoint(&mut assignment.value);
                }
                let position = Some(component.position);
                if let Some(id) = catalog.builtin(component.position) {
                    let mut builtin = AnyBuiltin::from_values(id, &component.values, None);
                    self.store.set_builtin(space, slot, builtin.erased());
                } else if let Some(index) = self.positions.iter().position(|&it| it == position) {
                    let (type_index, values) = (index as u32, component.values);
                    let instance = Instance { entity, type_index };
                    bindings.push(Binding { instance, values });
                } else {
                    self.context.handed_over.push((entity, component));
                }
            }
            if let Some(journal) = self.journal() {
                journal.note_start(space, slot);
            }
        }
        if let Some(journal) = self.journal() {
            journal.spawned.push((root, Some(prefab.into())));
        }
        if let Some(bound) = &mut self.bound {
            bound.extend(bindings.iter().map(|binding| binding.instance));
        }
        Ok(Spawned {
            root,
            entities: copy.entities.clone(),
            bindings,
        })
    }

    fn destroy(&mut self, space: &mut Space, entity: Entity) -> Vec<Entity> {
        let doomed = self.store.destroy(space, entity);
        if !doomed.is_empty()
            && let Some(journal) = self.journal()
        {
            journal.destroyed.push(entity);
        }
        doomed
    }

    fn set_parent(
        &mut self,
        space: &mut Space,
        entity: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HostError> {
        self.check_journal()?;
        self.store.set_parent(space, entity, parent, None)?;
        self.journal()
            .into_iter()
            .for_each(|journal| journal.reparented.push(entity));
        Ok(())
    }

    fn children(&mut self, space: &Space, parent: Option<Entity>) -> Vec<Entity> {
        self.store.children(space, parent).collect()
    }

    fn name(&mut self, space: &Space, entity: Entity) -> Option<String> {
        self.store.name(space, entity).map(ToString::to_string)
    }

    fn set_name(&mut self, space: &Space, entity: Entity, name: &str) -> Result<(), HostError> {
        self.check_journal()?;
        let old = self.store.name(space, entity);
        let old = old.ok_or_else(|| no_such_entity(entity))?;
        self.afford_entity(checked_name(name)?, entity_bytes(old))?;
        self.store.set_name(space, entity, name)?;
        self.journal()
            .into_iter()
            .for_each(|journal| journal.renamed.push(entity));
        Ok(())
    }

    fn find(&mut self, space: &Space, name: &str, limit: u32) -> Vec<Entity> {
        self.store.named(space, name).take(limit as usize).collect()
    }

    fn builtin(&mut self, space: &Space, entity: Entity, layout: &str) -> Option<Vec<u8>> {
        let (slot, id) = (space.slot(entity)?, BuiltinId::with_layout(layout)?);
        self.store.builtins.packed(space, slot, id)
    }

    fn set_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        layout: &str,
        packed: Option<&[u8]>,
    ) -> Result<(), HostError> {
        let id = BuiltinId::with_layout(layout)
            .ok_or_else(|| HostError::Refused(format!("`{layout}` is no built-in component")))?;
        let definitions = &id.descriptor().definitions;
        let fits = |mut rest: &[u8]| {
            skip_value(&Shape::Defined(0), definitions, &mut rest).is_ok() && rest.is_empty()
        };
        if !packed.is_none_or(fits) {
            let text = format!("the bytes are no packed {layout}");
            return Err(HostError::Refused(text));
        }
        let slot = self.admit_builtin(space, entity, id, packed.map(<[u8]>::len))?;
        self.store
            .set_builtin(space, slot, AnyBuiltin::unpack(id, packed).erased());
        Ok(())
    }

    fn read_builtin(&mut self, space: &Space, entity: Entity, component: &mut dyn ErasedBuiltin) {
        match space.slot(entity) {
            Some(slot) => self.store.builtins.copy_into(space, slot, component),
            None => component.set_packed(None),
        }
    }

    fn write_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        component: &mut dyn ErasedBuiltin,
    ) -> Result<(), HostError> {
        let (id, packed_len) = (component.id(), component.packed_len());
        let slot = self.admit_builtin(space, entity, id, packed_len)?;
        self.store.set_builtin(space, slot, component);
        Ok(())
    }

    fn set_geometry(&mut self, space: &Space, instance: Instance, mut geometry: Option<Geometry>) {
        // One that is past the limit for a single mesh gets that error instead.
        if let Some(mesh) = &geometry
            && mesh.positions.len() <= Geometry::MAX_VERTICES
        {
            let wanted = MemoryUse {
                meshes: mesh_bytes(mesh),
                ..MemoryUse::default()
            };
            let replaced = |store: &EntityStore| {
                let slot = space.slot(instance.entity);
                let old = slot.and_then(|slot| store.geometry.get(&slot));
                old.map_or(0, |old| mesh_bytes(old))
            };
            if let Err(error) = self.afford(wanted, replaced) {
                self.report_overspending(space, instance, HookName::Geometry, &error);
                geometry = None;
            }
        }
        if let Err(error) = self.store.set_geometry(space, instance.entity, geometry) {
            let type_name = self.type_name(instance).unwrap_or_default();
            let text = format!("The geometry of a {type_name} cannot be drawn: {error}.");
            self.context.note(Level::Error, text, Some(instance.entity));
        }
    }

    fn set_markers(&mut self, space: &Space, instance: Instance, markers: Vec<Marker>) {
        let (slot, type_name) = (space.slot(instance.entity), self.type_name(instance));
        let (Some(slot), Some(type_name), Mode::Edit) =
            (slot, type_name, self.context.settings.mode)
        else {
            return;
        };
        let mut total = 0;
        let markers: Vec<_> = markers
            .into_iter()
            .enumerate()
            .filter(|(index, marker)| self.admit_marker(marker, *index, &mut total))
            .map(|(_, marker)| marker)
            .collect();
        let wanted = MemoryUse {
            markers: markers_bytes(&markers),
            ..MemoryUse::default()
        };
        self.store.remove_markers(space, slot, &type_name);
        match self.afford(wanted, |_| 0) {
            Ok(()) => self.store.add_markers(slot, type_name, markers),
            Err(error) => self.report_overspending(space, instance, HookName::Markers, &error),
        }
    }

    fn draw(&mut self, marker: Marker) {
        let others = self.context.drawn.len();
        let drawn_size = self.store.drawn_size;
        let mut total = if others == 0 { 0 } else { drawn_size };
        if self.admit_marker(&marker, others, &mut total) {
            self.context.drawn.push(marker);
            self.store.drawn_size = total;
        }
    }

    fn read_asset(&mut self, path: &str) -> Result<Vec<u8>, HostError> {
        let file = self.context.content.root.resolve(path)?;
        let io = |error| HostError::from(PathError::Io(path.into(), error));
        let metadata = file.metadata().map_err(io)?;
        // Reading a pipe or a device could wait for ever.
        if !metadata.is_file() || metadata.len() > MAX_ASSET_BYTES {
            let mib = MAX_ASSET_BYTES >> 20;
            let text = format!("`{path}` is not a file of at most {mib} MiB");
            return Err(HostError::Limit(text));
        }
        std::fs::read(file).map_err(io)
    }

    fn load_scene(&mut self, path: &str) -> Result<(), HostError> {
        if self.context.settings.mode != Mode::Play || !category::accepts("scene", path) {
            return Err(HostError::Refused(format!(
                "`{path}` cannot be loaded: only a .scene.json file can, and only in play"
            )));
        }
        self.queue_scene(path)
    }

    fn reload_scene(&mut self) -> Result<(), HostError> {
        let context = &self.context;
        if context.settings.mode != Mode::Play {
            return Err(HostError::Refused(
                "a scene is reloaded only in play".into(),
            ));
        }
        let path = match (context.origins.scene(), &context.content.unsaved_scene) {
            (Some(scene), _) => scene.path().into(),
            (None, Some((untitled, _))) if untitled.is_empty() => String::new(),
            (None, _) => context.settings.player.scene(),
        };
        self.queue_scene(&path)
    }

    fn selection(&mut self) -> Vec<Entity> {
        self.context.selection.clone()
    }

    fn select(&mut self, space: &Space, mut entities: Vec<Entity>) {
        let mut seen = BTreeSet::new();
        entities.retain(|&entity| space.live_slot(entity).is_some() && seen.insert(entity));
        self.context.selection = entities;
    }
}

fn checked_name(name: &str) -> Result<&str, HostError> {
    if name.len() > MAX_NAME_BYTES {
        let text = format!("an entity's name has at most {MAX_NAME_BYTES} bytes");
        return Err(HostError::Limit(text));
    }
    Ok(name)
}

impl From<PathError> for HostError {
    fn from(error: PathError) -> Self {
        match error {
            PathError::Io(..) => Self::NotFound(error.to_string()),
            PathError::Outside(..) | PathError::Link(..) => Self::Refused(error.to_string()),
        }
    }
}
