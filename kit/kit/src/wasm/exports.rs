//! The exported interfaces, over the runtime.

use std::cell::RefCell;
use std::sync::atomic::AtomicU8;

use tenon_schema::{Fault, Guest, GuestScene, Role, Space};

use super::bindings::tenon::plugin::snapshots::insert_chunk;
use super::host::WasmHost;
use super::inspection::{self, Excerpt, ExcerptRequest};
use super::lifecycle::{
    self, Assignment, Binding, Clock, HookCall, Instance, Pass, Setup, State, Touched,
    TypeDescriptor, TypeUsage, Value,
};
use super::{Wire, bindings, from_host, logging};
use crate::Runtime;

struct Exports {
    runtime: Runtime,
    mirror: Space,
    host: WasmHost,
}

/// The writable data lies behind the constants, which grow with most edits. Aligning it keeps its
/// addresses, and so the code that uses them, the same from one save to the next.
#[repr(align(16384))]
struct Aligned(AtomicU8);
static INITIALISED: Aligned = Aligned(AtomicU8::new(1));
static ZEROED: Aligned = Aligned(AtomicU8::new(0));

unsafe extern "C" {
    /// Made by the linker. It registers every type.
    fn __wasm_call_ctors();
}

thread_local! {
    static EXPORTS: RefCell<Exports> = {
        std::hint::black_box((&INITIALISED.0, &ZEROED.0));
        // Through a pointer, or each new type would change the code of every export.
        let construct = std::hint::black_box(__wasm_call_ctors as unsafe extern "C" fn());
        // SAFETY: this runs once, and the bindings are set not to run it.
        unsafe { construct() };
        logging::install();
        RefCell::new(Exports { runtime: Runtime::default(), mirror: Space::default(), host: WasmHost::default() })
    };
}

const TRAPS: &str = "in wasm, a fault is a trap";

fn call<R>(run: impl FnOnce(&mut Runtime) -> Result<R, Fault>) -> R {
    EXPORTS
        .with_borrow_mut(|exports| run(&mut exports.runtime))
        .expect(TRAPS)
}

fn call_in_scene<R>(run: impl FnOnce(&mut Runtime, GuestScene<'_>) -> Result<R, Fault>) -> R {
    EXPORTS.with_borrow_mut(
        |Exports {
             runtime,
             mirror,
             host,
         }| {
            host.pull(mirror);
            let result = run(
                runtime,
                GuestScene {
                    space: mirror,
                    host,
                },
            )
            .expect(TRAPS);
            host.flush(mirror);
            result
        },
    )
}

impl lifecycle::Guest for Exports {
    fn type_names() -> Vec<String> {
        call(Runtime::type_names)
    }

    fn cursor_address() -> u32 {
        call(|runtime| Ok(runtime.cursor_address() as u32))
    }

    fn describe(type_index: u32) -> TypeDescriptor {
        call(|runtime| runtime.describe(type_index)).into_wit()
    }

    fn migrate(type_index: u32, from_version: u32, values: Value) -> Value {
        call(|runtime| runtime.migrate(type_index, from_version, from_host(values))).into_wit()
    }

    fn begin(setup: Setup) {
        call(|runtime| runtime.begin(from_host(setup)));
    }

    fn bind(bindings: Vec<Binding>) {
        call_in_scene(|runtime, scene| runtime.bind(scene, from_host(bindings)));
    }

    fn unbind(instances: Vec<Instance>) {
        call_in_scene(|runtime, scene| runtime.unbind(scene, from_host(instances)));
    }

    fn settle() -> bool {
        call_in_scene(Runtime::settle)
    }

    fn run(pass: Pass, clock: Clock) -> Vec<u32> {
        call_in_scene(|runtime, scene| runtime.run(scene, from_host(pass), from_host(clock)))
    }

    fn call(instance: Instance, hook: HookCall, recorded: bool) -> Vec<Touched> {
        call_in_scene(|runtime, scene| {
            runtime.call(scene, from_host(instance), from_host(hook), recorded)
        })
        .into_wit()
    }

    fn review_edit(instance: Instance, edit: Assignment) -> Result<Value, String> {
        call_in_scene(|runtime, scene| {
            runtime.review_edit(scene, from_host(instance), from_host(edit))
        })
        .map(Wire::into_wit)
    }

    fn menu_enabled(type_index: u32) -> Vec<bool> {
        call_in_scene(|runtime, scene| runtime.menu_enabled(scene, type_index))
    }

    fn get(instance: Instance, with_state: bool) -> Option<Vec<Value>> {
        call_in_scene(|runtime, scene| runtime.get(scene, from_host(instance), with_state))
            .into_wit()
    }

    fn types_on(entity: u64) -> Vec<u32> {
        call_in_scene(|runtime, scene| runtime.types_on(scene, from_host(entity)))
    }

    fn usage() -> Vec<TypeUsage> {
        call(Runtime::usage).into_wit()
    }

    fn switch_off(instance: Instance) {
        call_in_scene(|runtime, scene| runtime.switch_off(scene, from_host(instance)));
    }

    fn snapshot() -> Option<State> {
        Some(call(|runtime| runtime.snapshot_into(insert_chunk)).into_wit())
    }

    fn restore(state: State) {
        call_in_scene(|runtime, scene| runtime.restore(scene, from_host(state)));
    }
}

impl inspection::Guest for Exports {
    fn read(instance: Instance, requests: Vec<ExcerptRequest>) -> Option<Vec<Option<Excerpt>>> {
        call_in_scene(|runtime, scene| {
            runtime.read(scene, from_host(instance), from_host(requests))
        })
        .into_wit()
    }

    fn read_packed(instance: Instance, column: u32) -> Option<Vec<u8>> {
        call_in_scene(|runtime, scene| runtime.read_packed(scene, from_host(instance), column))
    }
}

impl super::tweened::Guest for Exports {
    fn write_attribute(type_index: u32, field: u32, entities: Vec<u64>, packed: Vec<u8>) {
        call_in_scene(|runtime, scene| {
            runtime.write_attribute(scene, type_index, field, &entities, &packed)
        });
    }
}

impl super::forms::Guest for Exports {
    fn conditions(type_index: u32) -> Vec<super::forms::ConditionalField> {
        call(|runtime| Ok(runtime.conditional_fields(type_index))).into_wit()
    }

    fn lay_out(instance: Instance) -> Option<Vec<super::forms::Element>> {
        call_in_scene(|runtime, scene| runtime.lay_out(scene, from_host(instance))).into_wit()
    }
}

impl super::data_assets::Guest for Exports {
    fn is_data(type_index: u32) -> bool {
        call(|runtime| Ok(runtime.role(type_index) == Role::Data))
    }

    fn set_data(type_index: u32, path: String, values: Option<Vec<Assignment>>) {
        call(|runtime| runtime.set_data(type_index, &path, from_host(values)));
    }
}

bindings::export!(Exports with_types_in bindings);
