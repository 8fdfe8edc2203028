//! A guest with its world and its log.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use tenon_schema::{
    Assignment, Binding, Call, Catalog, Clock, Entity, Fault, Guest, GuestScene, Host, Instance,
    LogRecord, Mode, Pass, Setup, Space, Value,
};
use tenon_wasm::{GuestOptions, Program, WasmGuest};

use crate::build::ROGUE;
use crate::host::MockHost;

pub struct Rig {
    pub guest: WasmGuest,
    pub space: Space,
    pub host: MockHost,
    pub catalog: Catalog,
    pub log: Receiver<LogRecord>,
}

impl Rig {
    /// A guest that has been described, but has not begun.
    pub fn new(program: &Program, options: GuestOptions) -> Self {
        let (sender, log) = mpsc::channel();
        let options = GuestOptions {
            log: Arc::new(move |record| drop(sender.send(record))),
            ..options
        };
        let mut guest = program.instantiate(&options).unwrap();
        let count = guest.type_names().unwrap().len() as u32;
        let types = (0..count).map(|index| guest.describe(index).unwrap());
        let catalog = Catalog::new(types.collect()).unwrap();
        Self {
            guest,
            space: Space::default(),
            host: MockHost::default(),
            catalog,
            log,
        }
    }

    /// The guest that makes mistakes, and its type on a new entity.
    pub fn rogue() -> (Self, Instance) {
        let mut rig = Self::new(&ROGUE, GuestOptions::default());
        let (entity, type_index) = (rig.spawn(), 0);
        (rig, Instance { entity, type_index })
    }

    pub fn playing(program: &Program, options: GuestOptions) -> Self {
        let mut rig = Self::new(program, options);
        let setup = Setup {
            mode: Mode::Play,
            ..Setup::default()
        };
        rig.guest.begin(setup).unwrap();
        rig
    }

    pub fn with<R>(&mut self, run: impl FnOnce(&mut WasmGuest, GuestScene<'_>) -> R) -> R {
        let (space, host) = (&mut self.space, &mut self.host);
        run(&mut self.guest, GuestScene { space, host })
    }

    pub fn spawn(&mut self) -> Entity {
        self.host.spawn(&mut self.space, "").unwrap()
    }

    pub fn instance(&self, entity: Entity, type_name: &str) -> Instance {
        let index = self.catalog.position(type_name).unwrap() - self.catalog.builtin_types().len();
        let type_index = index as u32;
        Instance { entity, type_index }
    }

    /// Makes instances, with `first` as their first attribute.
    pub fn bind(&mut self, instances: &[Instance], first: Option<Value>) {
        let values = Vec::from_iter(first.map(|value| Assignment { field: 0, value }));
        let bindings = instances.iter().map(|&instance| Binding {
            instance,
            values: values.clone(),
        });
        self.with(|guest, scene| guest.bind(scene, bindings.collect()))
            .unwrap();
        self.with(Guest::settle).unwrap();
    }

    /// Puts an instance on a new entity.
    pub fn add(&mut self, type_name: &str, first: Option<Value>) -> Instance {
        let entity = self.spawn();
        let instance = self.instance(entity, type_name);
        self.bind(&[instance], first);
        instance
    }

    pub fn add_doer(&mut self, deed: &str) -> Instance {
        self.add("Doer", Some(Value::String(deed.into())))
    }

    /// Half a second passes.
    pub fn update(&mut self) -> Result<(), Fault> {
        let clock = Clock {
            dt: 0.5,
            ..Clock::default()
        };
        self.with(|guest, scene| guest.run(scene, Pass::Update, clock).map(drop))
    }

    pub fn call(&mut self, instance: Instance, call: Call) -> Result<(), Fault> {
        self.with(|guest, scene| guest.call(scene, instance, call, true).map(drop))
    }

    pub fn get(&mut self, instance: Instance) -> Option<Vec<Value>> {
        self.with(|guest, scene| guest.get(scene, instance, false).unwrap())
    }

    pub fn messages(&self) -> Vec<String> {
        self.log.try_iter().map(|record| record.message).collect()
    }
}
