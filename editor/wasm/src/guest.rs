//! The exported interfaces as a [`Guest`].

use tenon_schema::{
    Assignment, Binding, Call, Clock, ConditionalField, Cursor, ElementNode, Entity, Excerpt,
    ExcerptRequest, Fault, Guest, GuestScene, HookName, Instance, Pass, Role, Setup, Snapshot,
    Space, Touched, TypeDescriptor, TypeIndex, TypeUsage, Value,
};
use wasmtime::{Result, Store, Trap};

use crate::bindings::{OptionalExports, Plugin, Wire, lifecycle};
use crate::chunks::{self, ColumnSizes};
use crate::console::{MAX_MESSAGE_BYTES, cut};
use crate::imports::from_guest;
use crate::limits::{BudgetKind, CallTimer};
use crate::memory::TypeNames;
use crate::state::{StoreData, with_scene};
use crate::{GuestOptions, Program, brakes, check, fault};

/// One instance of a [`Program`]. A fault frees its memory, and every later call returns that fault.
///
/// It mirrors one [`Space`](tenon_schema::Space), so every call must be given the same one. Call it
/// from a thread with 1 MiB of stack to spare.
pub struct WasmGuest {
    program: Program,
    options: GuestOptions,
    type_names: Vec<String>,
    live: Result<(Store<StoreData>, Plugin), Fault>,
    optional: OptionalExports,
    column_sizes: ColumnSizes,
}

type Exports = lifecycle::Guest;

impl WasmGuest {
    pub(crate) fn new(program: &Program, options: &GuestOptions) -> Result<Self, Fault> {
        let _span = tracing::debug_span!("instantiate").entered();
        let mut store = StoreData::new_store(program, options)?;
        let mut optional = OptionalExports::default();
        let (plugin, type_names) =
            supervise(program, options, &mut store, BudgetKind::Slow, |store| {
                let instance = program.plugin.instance_pre().instantiate(&mut *store)?;
                if program.has_brakes {
                    let probe = instance.get_typed_func(&mut *store, brakes::MEMORY_PROBE)?;
                    let (TypeNames { memory, .. },) = probe.call(&mut *store, ())?;
                    store.data().watchdog_handle.hold().memory = Some(memory);
                }
                let plugin = Plugin::new(&mut *store, &instance)?;
                optional = OptionalExports::of(store, &instance);
                let exports = plugin.tenon_plugin_lifecycle();
                let cursor_address = exports.call_cursor_address(&mut *store)?;
                let type_names = exports.func_type_names().func().typed(&*store)?;
                let (TypeNames { names, memory },) = type_names.call(&mut *store, ())?;
                let state = store.data_mut();
                state.type_count = names.len() as u32;
                let mut watched = state.watchdog_handle.hold();
                (watched.cursor_address, watched.memory) = (cursor_address, Some(memory));
                Ok((plugin, names))
            })?;
        Ok(Self {
            program: program.clone(),
            options: options.clone(),
            type_names,
            live: Ok((store, plugin)),
            optional,
            column_sizes: ColumnSizes::default(),
        })
    }

    fn enter<R>(
        &mut self,
        budget_kind: BudgetKind,
        run: impl FnOnce(&Exports, &mut Store<StoreData>) -> Result<R>,
    ) -> Result<R, Fault> {
        let (store, plugin) = self.live.as_mut().map_err(|fault| fault.clone())?;
        let exports = plugin.tenon_plugin_lifecycle();
        supervise(&self.program, &self.options, store, budget_kind, |store| {
            run(exports, store)
        })
        .inspect_err(|fault| self.live = Err(fault.clone()))
    }

    fn enter_scene<R>(
        &mut self,
        scene: GuestScene<'_>,
        budget_kind: BudgetKind,
        run: impl FnOnce(&Exports, &mut Store<StoreData>) -> Result<R>,
    ) -> Result<R, Fault> {
        self.enter(budget_kind, |exports, store| {
            with_scene(store, scene, |store| run(exports, store))
        })
    }

    /// Where the guest's own cursor says nothing, names what it was asked to run.
    fn with_asked_cursor(&mut self, mut fault: Fault, asked: Cursor) -> Fault {
        if fault.cursor == Cursor::IDLE {
            fault.cursor = asked;
            self.live = Err(fault.clone());
        }
        fault
    }
}

/// Runs guest code under its budgets, and explains a failure.
fn supervise<R>(
    program: &Program,
    options: &GuestOptions,
    store: &mut Store<StoreData>,
    budget_kind: BudgetKind,
    run: impl FnOnce(&mut Store<StoreData>) -> Result<R>,
) -> Result<R, Fault> {
    store.set_epoch_deadline(1);
    let watchdog_handle = store.data().watchdog_handle.clone();
    let timer = CallTimer::start(options.budgets, budget_kind, &options.watch);
    let watchdog = program.sandbox.watchdog();
    // SAFETY: `watchdog_handle` is this store's, and gets only its memory.
    let (result, stop) = unsafe { watchdog.watch(&watchdog_handle, timer, || run(store)) };
    let result = result.map_err(|error| match (stop, error.downcast_ref()) {
        (Some(stop), Some(Trap::Interrupt | Trap::MemoryOutOfBounds)) => error.context(stop),
        _ => error,
    });
    store.data().console.flush();
    let result = result.map_err(|error| fault::explain(store, &error));
    // A guest that warned of a trap and then went on must not have a later fault blamed on it.
    store.data_mut().panic = None;
    result
}

fn cursor_on(scene: &GuestScene<'_>, instance: Instance, hook: HookName) -> Cursor {
    let slot = scene.space.slot(instance.entity);
    Cursor::at(instance.type_index, slot.unwrap_or(Space::NO_SLOT), hook)
}

/// The hook that a call runs, and the index of its action if it is one.
fn hook_of(call: &Call) -> (HookName, u32) {
    match *call {
        Call::Action(action) | Call::Toggle((action, _)) => (HookName::Action, action),
        Call::Create => (HookName::Create, 0),
        Call::EditorChanged(_) => (HookName::EditorChanged, 0),
        Call::Load => (HookName::Load, 0),
        Call::Unload => (HookName::Unload, 0),
        Call::SceneReset => (HookName::SceneReset, 0),
        Call::PlayModeChanged(_) => (HookName::PlayModeChanged, 0),
        Call::EditorUpdate(_) => (HookName::EditorUpdate, 0),
        Call::MenuWillOpen(_) => (HookName::MenuWillOpen, 0),
        Call::MenuDidChange(_) => (HookName::MenuDidChange, 0),
        Call::Tool(_) => (HookName::Tool, 0),
    }
}

fn checked_types(store: &Store<StoreData>, types: Vec<TypeIndex>) -> Result<Vec<TypeIndex>> {
    (types.iter()).try_for_each(|&index| check::type_index(index, store.data().type_count))?;
    Ok(types)
}

impl Guest for WasmGuest {
    fn type_names(&mut self) -> Result<Vec<String>, Fault> {
        self.live.as_ref().map_err(Fault::clone)?;
        Ok(self.type_names.clone())
    }

    fn describe(&mut self, type_index: TypeIndex) -> Result<TypeDescriptor, Fault> {
        let listed = self.type_names.get(type_index as usize).cloned();
        let (forms, data_assets) = (
            self.optional.forms.clone(),
            self.optional.data_assets.clone(),
        );
        self.enter(BudgetKind::Slow, |exports, store| {
            let mut descriptor: TypeDescriptor = from_guest(exports.call_describe(&mut *store, type_index)?)?;
            check::ensure(listed.as_ref() == Some(&descriptor.name), || {
                format!("it described the type with index {type_index} as {}, which is not its name in `type-names`", descriptor.name)
            })?;
            if let Some(forms) = forms {
                let fields: Vec<ConditionalField> = from_guest(forms.call_conditions(&mut *store, type_index)?)?;
                check::ensure(fields.into_iter().all(|it| descriptor.add_condition(it)), || {
                    format!("it gave a condition for a field that {} lacks", descriptor.name)
                })?;
            }
            if let Some(data_assets) = data_assets.filter(|_| descriptor.role == Role::Component)
                && data_assets.call_is_data(&mut *store, type_index)?
            {
                descriptor.role = Role::Data;
            }
            store.data().declared_counts.note(type_index, &descriptor);
            Ok(descriptor)
        })
    }

    fn migrate(&mut self, type_index: TypeIndex, from: u32, values: Value) -> Result<Value, Fault> {
        self.enter(BudgetKind::Slow, |exports, store| {
            let values: Value =
                from_guest(exports.call_migrate(store, type_index, from, &values.into_wit())?)?;
            check::ensure(matches!(values, Value::Map(_)), || {
                "`migrate` returned something other than `entries`".into()
            })?;
            Ok(values)
        })
    }

    fn begin(&mut self, setup: Setup) -> Result<(), Fault> {
        self.enter(BudgetKind::Slow, |exports, store| {
            exports.call_begin(store, &setup.into_wit())
        })
    }

    fn bind(&mut self, scene: GuestScene<'_>, bindings: Vec<Binding>) -> Result<(), Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            exports.call_bind(store, &bindings.into_wit())
        })
    }

    fn unbind(&mut self, scene: GuestScene<'_>, instances: Vec<Instance>) -> Result<(), Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            exports.call_unbind(store, &instances.into_wit())
        })
    }

    fn settle(&mut self, scene: GuestScene<'_>) -> Result<bool, Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            exports.call_settle(store)
        })
    }

    fn run(
        &mut self,
        scene: GuestScene<'_>,
        pass: Pass,
        clock: Clock,
    ) -> Result<Vec<TypeIndex>, Fault> {
        let budget_kind = match pass {
            Pass::FixedUpdate | Pass::Update => BudgetKind::Frame,
            _ => BudgetKind::Slow,
        };
        self.enter_scene(scene, budget_kind, |exports, store| {
            let events = exports.call_run(&mut *store, pass.into_wit(), clock.into_wit())?;
            checked_types(store, events)
        })
    }

    fn call(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        call: Call,
        record: bool,
    ) -> Result<Vec<Touched>, Fault> {
        let budget_kind = match call {
            Call::EditorUpdate(_) => BudgetKind::Frame,
            _ => BudgetKind::Slow,
        };
        let (hook, action) = hook_of(&call);
        let asked = Cursor {
            action,
            ..cursor_on(&scene, instance, hook)
        };
        self.enter_scene(scene, budget_kind, |exports, store| {
            let touched =
                exports.call_call(&mut *store, instance.into_wit(), call.into_wit(), record)?;
            let touched: Vec<Touched> = from_guest(touched)?;
            let (declared_counts, type_count) =
                (&store.data().declared_counts, store.data().type_count);
            for Touched { instance, before } in &touched {
                check::type_index(instance.type_index, type_count)?;
                // An instance that the call removed has no values to give.
                if let Some(values) = before.as_ref().filter(|values| !values.is_empty()) {
                    declared_counts.values(instance.type_index, values.len(), false)?;
                }
            }
            Ok(touched)
        })
        .map_err(|fault| self.with_asked_cursor(fault, asked))
    }

    fn review_edit(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        edit: Assignment,
    ) -> Result<Result<Value, String>, Fault> {
        let asked = cursor_on(&scene, instance, HookName::EditorChanging);
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            match exports.call_review_edit(store, instance.into_wit(), &edit.into_wit())? {
                Ok(value) => Ok(Ok(from_guest(value)?)),
                Err(reason) => Ok(Err(cut(reason, MAX_MESSAGE_BYTES))),
            }
        })
        .map_err(|fault| self.with_asked_cursor(fault, asked))
    }

    fn menu_enabled(
        &mut self,
        scene: GuestScene<'_>,
        type_index: TypeIndex,
    ) -> Result<Vec<bool>, Fault> {
        self.enter_scene(scene, BudgetKind::Frame, |exports, store| {
            let states = exports.call_menu_enabled(&mut *store, type_index)?;
            let declared_counts = &store.data().declared_counts;
            declared_counts.menu_states(type_index, states.len())?;
            Ok(states)
        })
    }

    fn get(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        with_state: bool,
    ) -> Result<Option<Vec<Value>>, Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            let values = exports.call_get(&mut *store, instance.into_wit(), with_state)?;
            if let Some(values) = &values {
                let declared_counts = &store.data().declared_counts;
                declared_counts.values(instance.type_index, values.len(), with_state)?;
            }
            Ok(from_guest(values)?)
        })
    }

    fn read(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        requests: Vec<ExcerptRequest>,
    ) -> Result<Option<Vec<Option<Excerpt>>>, Fault> {
        let (Some(inspection), asked) = (self.optional.inspection.clone(), requests.len()) else {
            return Ok(None);
        };
        self.enter_scene(scene, BudgetKind::Slow, |_, store| {
            let answers = inspection.call_read(store, instance.into_wit(), &requests.into_wit())?;
            let given = answers.as_ref().map_or(asked, Vec::len);
            check::ensure(given == asked, || {
                format!("it gave {given} answers to {asked} requests for excerpts")
            })?;
            Ok(from_guest(answers)?)
        })
    }

    fn read_packed(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        column: u32,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let Some(inspection) = self.optional.inspection.clone() else {
            return Ok(None);
        };
        self.enter_scene(scene, BudgetKind::Slow, |_, store| {
            inspection.call_read_packed(store, instance.into_wit(), column)
        })
    }

    fn write_attribute(
        &mut self,
        scene: GuestScene<'_>,
        type_index: TypeIndex,
        field: u32,
        entities: &[u64],
        packed: &[u8],
    ) -> Result<bool, Fault> {
        let Some(tweened) = self.optional.tweened.clone() else {
            return Ok(false);
        };
        self.enter_scene(scene, BudgetKind::Slow, |_, store| {
            tweened.call_write_attribute(store, type_index, field, entities, packed)?;
            Ok(true)
        })
    }

    fn set_data(
        &mut self,
        type_index: TypeIndex,
        path: &str,
        values: Option<Vec<Assignment>>,
    ) -> Result<(), Fault> {
        let Some(data_assets) = self.optional.data_assets.clone() else {
            return Ok(());
        };
        self.enter(BudgetKind::Slow, |_, store| {
            data_assets.call_set_data(store, type_index, path, values.into_wit().as_deref())
        })
    }

    fn lay_out(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
    ) -> Result<Option<Vec<ElementNode>>, Fault> {
        let Some(forms) = self.optional.forms.clone() else {
            return Ok(None);
        };
        let asked = cursor_on(&scene, instance, HookName::Inspect);
        self.enter_scene(scene, BudgetKind::Frame, |_, store| {
            Ok(from_guest(forms.call_lay_out(store, instance.into_wit())?)?)
        })
        .map_err(|fault| self.with_asked_cursor(fault, asked))
    }

    fn types_on(&mut self, scene: GuestScene<'_>, entity: Entity) -> Result<Vec<TypeIndex>, Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            let types = exports.call_types_on(&mut *store, entity.0)?;
            checked_types(store, types)
        })
    }

    fn usage(&mut self) -> Result<Vec<TypeUsage>, Fault> {
        self.enter(BudgetKind::Slow, |exports, store| {
            let usage = exports.call_usage(&mut *store)?;
            let (given, types) = (usage.len(), store.data().type_count as usize);
            check::ensure(given == 0 || given == types, || {
                format!("it gave the usage of {given} types, but has {types}")
            })?;
            Ok(from_guest(usage)?)
        })
    }

    fn switch_off(&mut self, scene: GuestScene<'_>, instance: Instance) -> Result<(), Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            exports.call_switch_off(store, instance.into_wit())
        })
    }

    fn snapshot(&mut self) -> Result<Option<Snapshot>, Fault> {
        let mut sizes = std::mem::take(&mut self.column_sizes);
        let budget = self.options.budgets.memory_bytes;
        let snapshot = self.enter(BudgetKind::Slow, |exports, store| {
            let snapshot = chunks::assemble(&mut sizes, budget, || {
                Ok(from_guest(exports.call_snapshot(&mut *store)?)?)
            })?;
            if let Some(snapshot) = &snapshot {
                let state = store.data();
                state.declared_counts.snapshot(snapshot, state.type_count)?;
            }
            Ok(snapshot)
        });
        self.column_sizes = sizes;
        snapshot
    }

    fn restore(&mut self, scene: GuestScene<'_>, snapshot: Snapshot) -> Result<(), Fault> {
        self.enter_scene(scene, BudgetKind::Slow, |exports, store| {
            exports.call_restore(store, &snapshot.into_wit())
        })
    }
}
