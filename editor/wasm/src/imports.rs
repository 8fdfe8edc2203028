//! The `scene` and `console` interfaces, over the [`tenon_schema::Host`] of the call now running.

mod layouts;
mod translate;

use tenon_migrate::fit_value;
use tenon_schema::{
    BuiltinId, Changes, Entity, Geometry, GuestScene, HostError, Instance, Level, LogRecord,
    Marker, Shape, Space, Transform, Value, bytemuck, pack_value, unpack_value, with_scene_calls,
};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use self::layouts::Layout;
use crate::bindings::{Plugin, Wire, actions, attributes, console, kinds, menus, scene, types};
use crate::console::{MAX_MESSAGE_BYTES, cut, cut_source};
use crate::fault::StopReason;
use crate::game_imports::answer_imports;
use crate::memory::Floats;
use crate::state::{StoreData, with_store_and_scene};
use crate::{CONTRACT_VERSION, check};

type Refusable<T> = Result<Result<T, scene::HostError>>;

pub(crate) fn add_to_linker(linker: &mut Linker<StoreData>) -> Result<()> {
    Plugin::add_to_linker::<_, HasSelf<StoreData>>(linker, |state| state)?;
    // Every moving transform crosses here in every frame, in one copy from memory to memory.
    let mut scene = linker.instance(&format!("tenon:plugin/scene@{CONTRACT_VERSION}"))?;
    scene.func_wrap(
        "write-transforms",
        |store, (first_slot, numbers): (u32, Floats)| {
            Ok(with_store_and_scene(store, |store, scene| {
                write_run(scene.space, first_slot, numbers.as_slice(store))
            })?)
        },
    )
}

fn write_run(space: &mut Space, first_slot: u32, numbers: &[f32]) -> Result<(), StopReason> {
    let run: &[Transform] = bytemuck::try_cast_slice(numbers).map_err(|_| {
        let count = numbers.len();
        let text = format!("it wrote {count} numbers as transforms, which take ten each");
        StopReason::Invalid(text)
    })?;
    let slots = first_slot as usize..first_slot as usize + run.len();
    let count = space.entities().len();
    let past_the_end = || {
        let text = format!("it wrote the transforms of slots {slots:?}, but there are {count}");
        StopReason::Invalid(text)
    };
    let transforms = space.transforms_mut(slots.clone());
    transforms.ok_or_else(past_the_end)?.copy_from_slice(run);
    Ok(())
}

pub(crate) fn from_guest<T: Wire>(wit: T::Wit) -> Result<T, StopReason> {
    Ok(T::from_wit(wit)?)
}

fn answer<T>(result: Result<T, HostError>) -> Refusable<T> {
    Ok(result.map_err(Wire::into_wit))
}

/// The layout with this name, if it needs translating.
fn earlier_layout(name: &str) -> Result<Option<&'static Layout>, StopReason> {
    match BuiltinId::with_layout(name) {
        Some(_) => Ok(None),
        None => Layout::named(name),
    }
}

/// Packs a built-in component, with defaults for the fields that `value` leaves out.
fn pack_completed(layout: &Layout, value: &Value) -> Result<Vec<u8>, HostError> {
    let (shape, definitions) = (Shape::Defined(0), &layout.definitions);
    let pack = |value: &Value| {
        let mut packed = Vec::new();
        pack_value(&shape, definitions, value, &mut packed).ok()?;
        Some(packed)
    };
    let completed =
        || fit_value(&shape, definitions, value).filter(|(_, left_out)| left_out.is_empty());
    pack(value)
        .or_else(|| pack(&completed()?.0))
        .ok_or_else(|| HostError::Refused(format!("the value does not fit a {}", layout.name)))
}

impl StoreData {
    fn instance(&self, instance: types::Instance) -> Result<Instance, StopReason> {
        check::type_index(instance.type_index, self.type_count)?;
        from_guest(instance)
    }

    /// A ragged mesh is reported and not drawn, as the host does with other bad ones.
    fn whole_geometry(&self, mesh: kinds::Geometry) -> Result<Option<Geometry>, StopReason> {
        let lists = [
            ("positions", &mesh.positions, 3),
            ("normals", &mesh.normals, 3),
            ("uvs", &mesh.uvs, 2),
        ];
        let is_ragged =
            |(_, list, lanes): &&(_, &Vec<f32>, usize)| !list.len().is_multiple_of(*lanes);
        if let Some((name, list, lanes)) = lists.iter().find(is_ragged) {
            let message = format!(
                "a mesh is not drawn: its {name} hold {} numbers, which is no multiple of {lanes}",
                list.len()
            );
            self.console.log(LogRecord {
                level: Level::Error,
                message,
                source: None,
            });
            return Ok(None);
        }
        from_guest(Some(mesh))
    }
}

impl scene::Host for StoreData {
    with_scene_calls!(answer_imports);

    fn read_changes(&mut self) -> Result<scene::Changes> {
        let (seen, synced) = (self.seen, self.synced);
        let GuestScene { space, .. } = self.scene()?;
        // During a call, only the guest changes the scene.
        let changes = if synced {
            Changes::default()
        } else {
            Changes::read(space, space.relinked_since(seen), space.moved_since(seen))
        };
        self.synced = true;
        Ok(changes.into_wit())
    }

    // The generated bindings need this. `add_to_linker` replaces it with one that copies less.
    fn write_transforms(&mut self, first_slot: u32, numbers: Vec<f32>) -> Result<()> {
        Ok(write_run(self.scene()?.space, first_slot, &numbers)?)
    }

    fn spawn(&mut self, name: String) -> Refusable<(u64, u32)> {
        let GuestScene { space, host } = self.scene()?;
        let spawned = host.spawn(space, &name);
        let slot = |entity| space.slot(entity).expect("the host links what it spawns");
        answer(spawned.map(|entity| (entity.0, slot(entity))))
    }

    fn instantiate(&mut self, prefab: String) -> Refusable<scene::Spawned> {
        let GuestScene { space, host } = self.scene()?;
        answer(host.instantiate(space, &prefab).map(|spawned| {
            let slots = spawned.entities.iter().filter_map(|&it| space.slot(it));
            let runs = slots.map(|slot| slot as usize..slot as usize + 1);
            scene::Spawned {
                root: spawned.root.0,
                changes: Changes::read(space, runs.clone(), runs).into_wit(),
                bindings: spawned.bindings.into_wit(),
            }
        }))
    }

    fn destroy(&mut self, entity: u64) -> Result<Vec<u64>> {
        let GuestScene { space, host } = self.scene()?;
        Ok(host.destroy(space, Entity(entity)).into_wit())
    }

    fn destroy_leaf(&mut self, entity: u64) -> Result<bool> {
        let (GuestScene { space, host }, entity) = (self.scene()?, Entity(entity));
        let is_leaf = host.children(space, Some(entity)).is_empty();
        Ok(is_leaf && !host.destroy(space, entity).is_empty())
    }

    fn set_parent(&mut self, entity: u64, parent: Option<u64>) -> Refusable<()> {
        let GuestScene { space, host } = self.scene()?;
        answer(host.set_parent(space, Entity(entity), parent.map(Entity)))
    }

    fn builtin(&mut self, entity: u64, type_name: String) -> Result<Option<attributes::Value>> {
        let layout = Layout::named(&type_name)?;
        let packed = self.packed_builtin(entity, type_name)?;
        let unpack = |(layout, packed): (&Layout, Vec<u8>)| {
            unpack_value(&Shape::Defined(0), &layout.definitions, &mut &*packed).ok()
        };
        Ok(layout.zip(packed).and_then(unpack).into_wit())
    }

    fn set_builtin(
        &mut self,
        entity: u64,
        type_name: String,
        value: Option<attributes::Value>,
    ) -> Refusable<()> {
        let value: Option<Value> = from_guest(value)?;
        // The host refuses a name that has no layout.
        let packed = Layout::named(&type_name)?.zip(value.as_ref());
        let packed = packed.map(|(layout, value)| pack_completed(layout, value));
        match packed.transpose() {
            Ok(packed) => self.set_packed_builtin(entity, type_name, packed),
            Err(refusal) => answer(Err(refusal)),
        }
    }

    fn packed_builtin(&mut self, entity: u64, type_name: String) -> Result<Option<Vec<u8>>> {
        let (GuestScene { space, host }, entity) = (self.scene()?, Entity(entity));
        let Some(earlier) = earlier_layout(&type_name)? else {
            return Ok(host.builtin(space, entity, &type_name));
        };
        let held = host.builtin(space, entity, earlier.builtin.layout());
        Ok(held.map(|held| earlier.translation().read(&held)))
    }

    fn set_packed_builtin(
        &mut self,
        entity: u64,
        type_name: String,
        packed: Option<Vec<u8>>,
    ) -> Refusable<()> {
        let (GuestScene { space, host }, entity) = (self.scene()?, Entity(entity));
        let Some(earlier) = earlier_layout(&type_name)? else {
            return answer(host.set_builtin(space, entity, &type_name, packed.as_deref()));
        };
        let current = earlier.builtin.layout();
        let held = host.builtin(space, entity, current);
        let packed = packed.map(|packed| earlier.translation().write(&packed, held.as_deref()));
        let write =
            |packed: Option<Vec<u8>>| host.set_builtin(space, entity, current, packed.as_deref());
        answer(packed.transpose().and_then(write))
    }

    fn set_geometry(
        &mut self,
        instance: types::Instance,
        geometry: Option<kinds::Geometry>,
    ) -> Result<()> {
        let instance = self.instance(instance)?;
        let geometry = geometry.map_or(Ok(None), |mesh| self.whole_geometry(mesh))?;
        let GuestScene { space, host } = self.scene()?;
        host.set_geometry(space, instance, geometry);
        Ok(())
    }

    fn set_markers(
        &mut self,
        instance: types::Instance,
        markers: Vec<kinds::Marker>,
    ) -> Result<()> {
        let instance = self.instance(instance)?;
        let GuestScene { space, host } = self.scene()?;
        host.set_markers(space, instance, from_guest(markers)?);
        Ok(())
    }

    fn read_asset(&mut self, path: String) -> Refusable<Vec<u8>> {
        answer(self.scene()?.host.read_asset(&path))
    }
}

impl console::Host for StoreData {
    fn log(&mut self, entry: console::LogRecord) -> Result<()> {
        self.console.log(from_guest(entry)?);
        Ok(())
    }

    fn panicking(&mut self, message: String, source: Option<types::SourceLine>) -> Result<()> {
        let source = cut_source(from_guest(source)?);
        self.panic = Some((cut(message, MAX_MESSAGE_BYTES), source));
        Ok(())
    }
}

impl actions::Host for StoreData {}
impl attributes::Host for StoreData {}
impl kinds::Host for StoreData {}
impl menus::Host for StoreData {}
impl types::Host for StoreData {}
