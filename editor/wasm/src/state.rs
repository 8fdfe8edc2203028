//! What the host keeps in a guest's store.

use std::ptr::NonNull;
use std::sync::Arc;

use tenon_schema::{Fault, FaultCause, GuestScene, SourceLine, Stamp};
use wasmtime::component::ResourceTable;
use wasmtime::{AsContext, Store, StoreContext, StoreContextMut, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::check::DeclaredCounts;
use crate::console::Console;
use crate::fault::StopReason;
use crate::limits::MemoryMeter;
use crate::symbols::Symbols;
use crate::watchdog::WatchdogHandle;
use crate::{GuestOptions, Program, wasi};

pub(crate) struct StoreData {
    pub console: Console,
    pub table: ResourceTable,
    wasi: WasiCtx,
    meter: MemoryMeter,
    pub declared_counts: Arc<DeclaredCounts>,
    pub symbols: Arc<Symbols>,
    pub type_count: u32,
    /// How many slots the scene had when it was last lent.
    pub slot_count: u32,
    /// The guest's mirror has every change up to here.
    pub seen: Stamp,
    /// Whether the mirror was brought up to date during this call.
    pub synced: bool,
    /// The reason that the guest gave for its coming trap.
    pub panic: Option<(String, Option<SourceLine>)>,
    pub watchdog_handle: WatchdogHandle,
    scene: Option<LentScene>,
}

/// A store's data cannot borrow, so the scene's lifetime is kept by [`with_scene`] instead.
struct LentScene(NonNull<GuestScene<'static>>);

// SAFETY: it exists only inside `with_scene`, which holds the store on the lending thread.
unsafe impl Send for LentScene {}

impl StoreData {
    pub fn new_store(program: &Program, options: &GuestOptions) -> Result<Store<Self>, Fault> {
        let wasi = wasi::context(options)
            .map_err(|error| Fault::new(FaultCause::Invalid, format!("{error:#}")))?;
        let memory_bytes = options.budgets.memory_bytes;
        let epochs = (!program.has_brakes).then(|| program.plugin.engine().clone());
        let state = Self {
            console: Console::new(options.log.clone()),
            table: ResourceTable::new(),
            wasi,
            meter: MemoryMeter::new(memory_bytes, options.watch.clone()),
            declared_counts: Arc::clone(&program.declared_counts),
            symbols: Arc::clone(&program.symbols),
            type_count: 0,
            slot_count: 0,
            seen: Stamp::default(),
            synced: false,
            panic: None,
            watchdog_handle: WatchdogHandle::new(epochs),
            scene: None,
        };
        let mut store = Store::new(program.plugin.engine(), state);
        store.limiter(|state| &mut state.meter);
        // The cap counts the host's bytes, and records with pointers are twice as large here.
        store.set_hostcall_fuel(memory_bytes.saturating_mul(2));
        // An epoch is shared by all guests, and ends when any of them must stop.
        store.epoch_deadline_callback(|store| {
            Ok(match store.data().watchdog_handle.hold().stop {
                Some(_) => UpdateDeadline::Interrupt,
                None => UpdateDeadline::Continue(1),
            })
        });
        Ok(store)
    }

    /// The scene of the call now running.
    pub fn scene(&mut self) -> Result<GuestScene<'_>, StopReason> {
        LentScene::get(&mut self.scene)
    }
}

impl LentScene {
    fn get(lent: &mut Option<Self>) -> Result<GuestScene<'_>, StopReason> {
        let Some(Self(scene)) = lent else {
            let text = "it used the scene during a call that has none";
            return Err(StopReason::Invalid(text.into()));
        };
        // SAFETY: `with_scene` holds the only other reference, unused, for as long as this exists.
        // The result borrows `lent`, so there is one at a time and it ends with the import.
        Ok(unsafe { scene.as_mut() }.reborrow())
    }
}

/// Lets an import change the scene while it reads the guest's memory.
pub(crate) fn with_store_and_scene<R>(
    mut store: StoreContextMut<'_, StoreData>,
    run: impl FnOnce(StoreContext<'_, StoreData>, GuestScene<'_>) -> Result<R, StopReason>,
) -> Result<R, StopReason> {
    let mut lent = store.data_mut().scene.take();
    let result = LentScene::get(&mut lent).and_then(|scene| run(store.as_context(), scene));
    store.data_mut().scene = lent;
    result
}

/// Lets the guest's imports reach `scene` while `run` runs.
pub(crate) fn with_scene<R>(
    store: &mut Store<StoreData>,
    mut scene: GuestScene<'_>,
    run: impl FnOnce(&mut Store<StoreData>) -> R,
) -> R {
    struct SceneGuard<'a>(&'a mut Store<StoreData>);
    impl Drop for SceneGuard<'_> {
        fn drop(&mut self) {
            self.0.data_mut().scene = None;
        }
    }

    store.data_mut().scene = Some(LentScene(NonNull::from(&mut scene).cast()));
    let result = run(SceneGuard(store).0);
    let state = store.data_mut();
    state.slot_count = scene.space.entities().len() as u32;
    // All that changed since it caught up was its own doing, which its mirror already has.
    if std::mem::take(&mut state.synced) {
        state.seen = scene.space.stamp();
    }
    result
}

impl WasiView for StoreData {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}
