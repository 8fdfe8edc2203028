//! A runtime that the engine drives, and that the test can still reach by Rust types.

use std::cell::{Cell, Ref, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use tenon_engine::{FaultReport, Session};
use tenon_kit::{Context, Runtime};
use tenon_schema::{
    Assignment, Binding, Call, Clock, Entity, Fault, Guest, GuestScene, Instance, Pass, Setup,
    Snapshot, Touched, TypeDescriptor, TypeIndex, TypeUsage, Value,
};

type TestCode<'a> = dyn FnMut(&mut Context<'_>) + 'a;

#[derive(Clone, Default)]
pub(crate) struct SharedRuntime(Rc<RuntimeAndPendingCode>);

#[derive(Default)]
struct RuntimeAndPendingCode {
    runtime: RefCell<Runtime>,
    /// Set only during [`SharedRuntime::enter`].
    pending_code: Cell<Option<NonNull<TestCode<'static>>>>,
}

impl SharedRuntime {
    pub fn runtime(&self) -> Ref<'_, Runtime> {
        self.0.runtime.borrow()
    }

    /// Runs `code` inside `session`, whose guest this is. A session lends its world only to a
    /// guest that it calls, so the code waits for the call to `settle`.
    pub fn enter(
        &self,
        session: &mut Session,
        code: &mut TestCode<'_>,
    ) -> Result<(), Box<FaultReport>> {
        struct Withdraw<'a>(&'a RuntimeAndPendingCode);
        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                self.0.pending_code.set(None);
            }
        }

        // SAFETY: only the lifetime changes, and the pointer is withdrawn before this returns.
        let code: NonNull<TestCode<'static>> = unsafe { std::mem::transmute(NonNull::from(code)) };
        let _withdraw = Withdraw(&self.0);
        self.0.pending_code.set(Some(code));
        session.settle()
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        fn $name(&mut self, $($argument: $ty),*) -> Result<$result, Fault> {
            self.0.runtime.borrow_mut().$name($($argument),*)
        }
    )*};
}

impl Guest for SharedRuntime {
    fn settle(&mut self, scene: GuestScene<'_>) -> Result<bool, Fault> {
        let mut runtime = self.0.runtime.borrow_mut();
        match self.0.pending_code.take() {
            // SAFETY: `enter` is still running, and has lent its only borrow of the code.
            Some(mut code) => runtime
                .enter(scene, unsafe { code.as_mut() })
                .map(|()| true),
            None => runtime.settle(scene),
        }
    }

    forward! {
        type_names() -> Vec<String>;
        describe(type_index: TypeIndex) -> TypeDescriptor;
        migrate(type_index: TypeIndex, from: u32, values: Value) -> Value;
        begin(setup: Setup) -> ();
        bind(scene: GuestScene<'_>, bindings: Vec<Binding>) -> ();
        unbind(scene: GuestScene<'_>, instances: Vec<Instance>) -> ();
        run(scene: GuestScene<'_>, pass: Pass, clock: Clock) -> Vec<TypeIndex>;
        call(scene: GuestScene<'_>, instance: Instance, call: Call, record: bool) -> Vec<Touched>;
        review_edit(scene: GuestScene<'_>, instance: Instance, edit: Assignment) -> Result<Value, String>;
        menu_enabled(scene: GuestScene<'_>, type_index: TypeIndex) -> Vec<bool>;
        get(scene: GuestScene<'_>, instance: Instance, with_state: bool) -> Option<Vec<Value>>;
        write_attribute(scene: GuestScene<'_>, type_index: TypeIndex, field: u32, entities: &[u64], packed: &[u8]) -> bool;
        set_data(type_index: TypeIndex, path: &str, values: Option<Vec<Assignment>>) -> ();
        types_on(scene: GuestScene<'_>, entity: Entity) -> Vec<TypeIndex>;
        usage() -> Vec<TypeUsage>;
        switch_off(scene: GuestScene<'_>, instance: Instance) -> ();
        snapshot() -> Option<Snapshot>;
        restore(scene: GuestScene<'_>, snapshot: Snapshot) -> ();
    }
}
