//! A world and the guests that are bound to it. The editor and the game both run one.

mod checkpoint;
mod data;
mod frame;
mod game;
mod guests;
mod host;
mod journal;
mod load;
mod origins;
mod reading;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenon_scene::{Document, Prefabs};
use tenon_schema::{
    Assignment, Binding, BuiltinId, Call, Catalog, Entity, FastMap, FastSet, Guest, HostError,
    Level, Marker, Mode, Setup, Signal, Sound, Status, TypeUsage, Value, unpack_value,
};

pub use self::checkpoint::Checkpoint;
use self::data::LoadedData;
pub use self::frame::FIXED_DT;
use self::frame::PlayTime;
pub(crate) use self::frame::engine_fault;
use self::guests::RunningGuest;
pub(crate) use self::host::WorldHost;
pub use self::journal::{CallJournal, RecordedChange};
use self::load::PrefabTemplate;
pub use self::load::{ResolvedComponent, ResolvedEntity};
pub use self::origins::{EntityOrigins, SourceDocument};
use crate::player::UpdateKind;
use crate::world::AnyBuiltin;
use crate::{AssetRoot, FaultReport, GameSettings, Note, Player, World};

pub(crate) type Faulted<T> = Result<T, Box<FaultReport>>;

/// A guest that has not begun yet.
pub struct NewGuest {
    /// The guest.
    pub guest: Box<dyn Guest>,
    /// In play, its fault ends only itself; see [`Session::take_contained`].
    pub isolated: bool,
}

/// The files that a session can reach.
#[derive(Clone, Default)]
pub struct ProjectContent {
    /// The project.
    pub root: AssetRoot,
    /// Its prefabs and data assets.
    pub prefabs: Prefabs,
    /// Its game's settings.
    pub game: Arc<GameSettings>,
    /// A scene's path, and the document that stands in for its file. An untitled scene's path is empty.
    pub unsaved_scene: Option<(String, Arc<Document>)>,
}

/// How a session runs.
#[derive(Clone, Default)]
pub struct SessionSettings {
    /// Whether time passes.
    pub mode: Mode,
    /// Where the seed, input and saves come from.
    pub player: Player,
    /// Types that are not bound, and whose hooks never run.
    pub switched_off: BTreeSet<String>,
    /// Whether guests measure each type's time.
    pub profile: bool,
    /// Whether its document is a data asset.
    pub shows_data: bool,
}

/// A world and its guests. Types are named by their position in the catalog.
///
/// After a call has returned a fault, only the world can still be used.
pub struct Session {
    pub(crate) world: World,
    guests: Vec<RunningGuest>,
    /// For each type in the catalog: its guest, and its index there.
    type_owners: Vec<Option<(usize, u32)>>,
    pub(crate) context: SessionContext,
    time: PlayTime,
    contained_faults: Vec<FaultReport>,
}

/// What host functions and features use, beside the world.
pub(crate) struct SessionContext {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) settings: SessionSettings,
    pub(crate) content: ProjectContent,
    /// The data assets that guests have, by path.
    data: BTreeMap<String, LoadedData>,
    /// Those that stand in for their files, by path.
    unsaved_data: BTreeMap<String, Arc<Document>>,
    /// Whether guests are asked for their layouts.
    lays_out: bool,
    templates: FastMap<String, Result<Arc<PrefabTemplate>, HostError>>,
    /// Instances of a prefab that belong to another guest than the one that spawned it.
    handed_over: Vec<(Entity, ResolvedComponent)>,
    next_scene: Option<Arc<SourceDocument>>,
    origins: EntityOrigins,
    pub(crate) status: Status,
    /// The update that is running.
    pub(crate) update_kind: Option<UpdateKind>,
    /// For the next update of either kind.
    pub(crate) signals: Vec<(Entity, Signal)>,
    /// Each with its bus.
    sounds: Vec<(Sound, String)>,
    journal: Option<CallJournal>,
    /// Whether hooks in edit mode have changed more than their own instances.
    has_derived: bool,
    selection: Vec<Entity>,
    drawn: Vec<Marker>,
    notes: Vec<Note>,
    /// The texts that have been noted, so that each is given once.
    noted: FastSet<String>,
}

impl SessionContext {
    pub(crate) fn note(&mut self, level: Level, text: String, entity: Option<Entity>) {
        if self.noted.len() < 10_000 && self.noted.insert(text.clone()) {
            self.notes.push(Note {
                level,
                text,
                entity,
            });
        }
    }
}

impl Session {
    /// Begins the guests, whose types `catalog` describes, on an empty world.
    pub fn new(
        hosted: Vec<NewGuest>,
        catalog: Arc<Catalog>,
        content: ProjectContent,
        settings: SessionSettings,
    ) -> Faulted<Self> {
        let mut type_owners = vec![None; catalog.types().len()];
        let mut guests = Vec::new();
        for hosted in hosted {
            let (mut guest, isolated) = (hosted.guest, hosted.isolated);
            let names = guest.type_names()?;
            let usable = |name: &String| {
                let position = catalog.position(name)?;
                let is_current = catalog.types()[position].name == *name;
                (is_current && !settings.switched_off.contains(name)).then_some(position)
            };
            let positions: Vec<_> = names.iter().map(usable).collect();
            let mut disabled = Vec::new();
            for (position, index) in positions.iter().zip(0..) {
                match position {
                    Some(position) => type_owners[*position] = Some((guests.len(), index)),
                    None => disabled.push(index),
                }
            }
            guest.begin(Setup {
                mode: settings.mode,
                seed: settings.player.seed(),
                disabled,
                profile: settings.profile,
            })?;
            guests.push(RunningGuest {
                guest: Some(guest),
                isolated,
                names,
                positions,
                bound: BTreeSet::new(),
            });
        }
        let context = SessionContext {
            catalog,
            settings,
            content: ProjectContent::default(),
            data: BTreeMap::new(),
            unsaved_data: BTreeMap::new(),
            lays_out: true,
            templates: FastMap::default(),
            handed_over: Vec::new(),
            next_scene: None,
            origins: EntityOrigins::default(),
            status: Status::default(),
            update_kind: None,
            signals: Vec::new(),
            sounds: Vec::new(),
            journal: None,
            has_derived: false,
            selection: Vec::new(),
            drawn: Vec::new(),
            notes: Vec::new(),
            noted: FastSet::default(),
        };
        let mut session = Self {
            world: World::default(),
            guests,
            type_owners,
            context,
            time: PlayTime::default(),
            contained_faults: Vec::new(),
        };
        session.set_content(content)?;
        Ok(session)
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for changes that no guest needs to hear of: not for removing entities.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The types.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.context.catalog
    }

    /// Whether a type is built in, or has a guest that runs it.
    pub fn is_available(&self, position: usize) -> bool {
        self.context.catalog.builtin(position).is_some() || self.running_owner(position).is_some()
    }

    /// The guest that runs a type, and the type's index there.
    fn running_owner(&self, position: usize) -> Option<(usize, u32)> {
        self.type_owners[position]
            .filter(|&(guest_index, _)| self.guests[guest_index].guest.is_some())
    }

    /// Makes the components that do not exist yet, and sets the given values. No hook runs.
    pub fn bind(&mut self, components: Vec<(Entity, ResolvedComponent)>) -> Faulted<()> {
        let mut bindings = vec![Vec::new(); self.guests.len()];
        for (entity, ResolvedComponent { position, values }) in components {
            if let Some(id) = self.context.catalog.builtin(position) {
                let current = self.world.builtin(entity, id);
                let mut component = AnyBuiltin::from_values(id, &values, current.as_ref());
                self.world.set_builtin(entity, component.erased());
            } else if let Some((guest_index, instance)) = self.instance(entity, position) {
                bindings[guest_index].push(Binding { instance, values });
            }
        }
        self.bind_in_guests(bindings)
    }

    /// Sets one attribute of each entity's instance, from packed values of one size. No hook runs.
    pub(crate) fn write_attribute(
        &mut self,
        position: usize,
        field: u32,
        entities: &[u64],
        packed: &[u8],
    ) -> Faulted<()> {
        let Some((guest_index, type_index)) = self.running_owner(position) else {
            return Ok(());
        };
        if self.with_guest(guest_index, |guest, scene| {
            guest.write_attribute(scene, type_index, field, entities, packed)
        })? {
            return Ok(());
        }
        let (descriptor, mut packed) = (self.context.catalog.types()[position].clone(), packed);
        let mut components = Vec::new();
        for &entity in entities {
            let shape = &descriptor.fields[field as usize].shape;
            let value = unpack_value(shape, &descriptor.definitions, &mut packed)
                .expect("the engine packed it");
            if self.has(Entity(entity), position)? {
                let values = vec![Assignment { field, value }];
                components.push((Entity(entity), ResolvedComponent { position, values }));
            }
        }
        self.bind(components)
    }

    /// Removes a component. Its last hooks wait for [`Session::settle`].
    pub fn unbind(&mut self, entity: Entity, position: usize) -> Faulted<()> {
        if let Some(id) = self.context.catalog.builtin(position) {
            self.world
                .set_builtin(entity, AnyBuiltin::unpack(id, None).erased());
        } else if let Some((guest_index, instance)) = self.instance(entity, position) {
            self.guests[guest_index].bound.remove(&instance);
            self.with_guest(guest_index, |guest, scene| {
                guest.unbind(scene, vec![instance])
            })?;
        }
        Ok(())
    }

    /// Destroys an entity and its descendants. Their last hooks wait for [`Session::settle`].
    pub fn destroy(&mut self, entity: Entity) -> Faulted<()> {
        let doomed = self.world.store.destroy(&mut self.world.space, entity);
        (0..self.guests.len()).try_for_each(|guest_index| self.unbind_all(guest_index, &doomed))
    }

    /// Runs one hook on one instance, and all that it makes due.
    pub fn call(&mut self, entity: Entity, position: usize, call: Call) -> Faulted<()> {
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(());
        };
        self.with_guest(guest_index, |guest, scene| {
            guest.call(scene, instance, call, false)
        })?;
        self.settle_if_due()
    }

    /// Lets an instance adjust or refuse a user's edit.
    pub fn review_edit(
        &mut self,
        entity: Entity,
        position: usize,
        edit: Assignment,
    ) -> Faulted<Result<Value, String>> {
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(Ok(edit.value));
        };
        let (field, proposed) = (edit.field as usize, edit.value.clone());
        let verdict = self.with_guest(guest_index, |guest, scene| {
            guest.review_edit(scene, instance, edit).map(Some)
        })?;
        let verdict = verdict.unwrap_or(Ok(proposed));
        if let Ok(value) = &verdict {
            self.check_values(position, std::iter::once((field, value)))?;
        }
        Ok(verdict)
    }

    /// Whether each item of a menu plugin can be chosen now. Items that are left out can.
    pub fn menu_enabled(&mut self, position: usize) -> Faulted<Vec<bool>> {
        let Some((guest_index, index)) = self.running_owner(position) else {
            return Ok(Vec::new());
        };
        self.with_guest(guest_index, |guest, scene| guest.menu_enabled(scene, index))
    }

    /// A component's live attributes, followed by its runtime state if `with_state`.
    pub fn get(
        &mut self,
        entity: Entity,
        position: usize,
        with_state: bool,
    ) -> Faulted<Option<Vec<Value>>> {
        let descriptor = self.context.catalog.types()[position].clone();
        if let Some(id) = self.context.catalog.builtin(position) {
            return Ok(journal::fields(self.world.builtin(entity, id)));
        }
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(None);
        };
        let Some(mut values) = self.with_guest(guest_index, |guest, scene| {
            guest.get(scene, instance, with_state)
        })?
        else {
            return Ok(None);
        };
        // A missing value becomes a null, which the check refuses unless it fits.
        let (fields, state) = (descriptor.fields.len(), descriptor.state.len());
        values.resize(fields + if with_state { state } else { 0 }, Value::Null);
        self.check_values(position, values.iter().enumerate().take(fields))?;
        Ok(Some(values))
    }

    /// The types that an entity has, in the catalog's order.
    pub fn types_on(&mut self, entity: Entity) -> Faulted<Vec<usize>> {
        let builtins =
            (BuiltinId::ALL.iter()).filter(|&&id| self.world.builtin(entity, id).is_some());
        let mut positions = Vec::from_iter(builtins.map(|id| id.position()));
        for guest_index in 0..self.guests.len() {
            let indices =
                self.with_guest(guest_index, |guest, scene| guest.types_on(scene, entity))?;
            positions.extend(self.guests[guest_index].positions_of(indices));
        }
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }

    /// How much each plugin type is used.
    pub fn usage(&mut self) -> Faulted<Vec<(usize, TypeUsage)>> {
        let mut usage = Vec::new();
        for guest_index in 0..self.guests.len() {
            let types = self.with_guest(guest_index, |guest, _| guest.usage())?;
            usage.extend(types.into_iter().zip(0..).filter_map(|(used, index)| {
                Some((self.guests[guest_index].position(index)?, used))
            }));
        }
        Ok(usage)
    }

    /// Stops running one instance's hooks, also if it is made only later.
    pub fn switch_off(&mut self, entity: Entity, position: usize) -> Faulted<()> {
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(());
        };
        self.with_guest(guest_index, |guest, scene| {
            guest.switch_off(scene, instance)
        })
    }

    /// Whether hooks in edit mode have changed the world or other instances. Only a new session
    /// takes that back.
    pub fn has_derived(&self) -> bool {
        self.context.has_derived
    }

    /// The editor's selection, which plugins can read and replace.
    pub fn selection_mut(&mut self) -> &mut Vec<Entity> {
        &mut self.context.selection
    }

    /// What hooks have drawn since the last frame began.
    pub fn drawn_mut(&mut self) -> &mut Vec<Marker> {
        &mut self.context.drawn
    }

    /// The problems that were found since the last call. A session gives each once.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.context.notes)
    }

    /// The faults that have ended isolated guests since the last call.
    pub fn take_contained(&mut self) -> Vec<FaultReport> {
        std::mem::take(&mut self.contained_faults)
    }
}
