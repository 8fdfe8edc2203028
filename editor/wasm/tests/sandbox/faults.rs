//! Whatever an author's code does comes back as a fault that says what and where.

use std::thread;
use std::time::Duration;

use tenon_schema::{Call, Cursor, Fault, FaultCause, Guest, HookName, Value};
use tenon_wasm::{Budgets, GuestOptions, Program};

use crate::build::{KIT, OWN_KIT, assert_at};
use crate::rig::Rig;

const SHORT: Duration = Duration::from_millis(250);

/// Makes two tests of each function, for the two ways that code is stopped.
macro_rules! both_ways {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            fn with_epochs() {
                super::$test(&super::KIT);
            }

            #[test]
            fn with_brakes() {
                super::$test(&super::OWN_KIT);
            }
        }
    )+};
}

both_ways!(
    a_fault_names_its_cause_and_the_authors_line,
    an_endless_loop_is_a_hang,
    so_is_endless_branching,
    a_loop_that_is_inlined_into_the_pass_names_its_entity,
    either_stack_can_overflow,
    many_healthy_instances_are_no_hang,
    an_action_has_the_slow_budget,
    cancelling_ends_only_the_running_call,
    a_guest_that_cannot_start_is_a_fault
);

/// The default options, with a `change` to their budgets.
fn within(change: impl FnOnce(&mut Budgets)) -> GuestOptions {
    let mut options = GuestOptions::default();
    change(&mut options.budgets);
    options
}

/// The fault of the second of three instances.
fn fault_of(kit: &Program, deed: &str, options: GuestOptions) -> Fault {
    let mut rig = Rig::playing(kit, options);
    let [_, culprit, _] = ["", deed, ""].map(|deed| rig.add_doer(deed));
    let fault = rig.update().unwrap_err();
    assert_eq!(fault.cause, FaultCause::Crash, "{fault:#?}");
    let running = Cursor::at(culprit.type_index, 1, HookName::Update);
    assert_eq!(fault.cursor, running, "{fault:#?}");
    assert!((1..=33).contains(&fault.backtrace.len()), "{fault:#?}");
    assert_eq!(rig.update().as_ref(), Err(&fault));
    assert_eq!(rig.guest.snapshot().as_ref(), Err(&fault));
    fault
}

fn a_fault_names_its_cause_and_the_authors_line(kit: &Program) {
    for (deed, message) in [
        ("panic", "panicked: out of cheese"),
        ("misuse", "panicked: capacity overflow"),
        ("hoard", "needed more than its memory budget of 32 MiB"),
        ("sleep", "made a blocking call: it tried to sleep"),
        (
            "stdin",
            "made a blocking call: it tried to read standard input",
        ),
        ("exit", "called exit, reporting failure"),
    ] {
        let fault = fault_of(kit, deed, within(|it| it.memory_bytes = 32 << 20));
        assert_eq!(fault.message, message);
        assert_at(fault.source.as_ref(), deed);
        assert!(fault.backtrace[1].contains("act"), "{fault:#?}");
    }
}

fn an_endless_loop_is_a_hang(kit: &Program) {
    let fault = fault_of(kit, "hang", within(|it| it.frame = SHORT));
    assert_eq!(fault.message, "ran for more than 0.25 s");
    assert!(fault.backtrace[0].starts_with("kit::hang"), "{fault:#?}");
    assert!(fault.source.is_some_and(|at| at.file.ends_with("kit.rs")));
}

fn so_is_endless_branching(kit: &Program) {
    let fault = fault_of(kit, "branch", within(|it| it.frame = SHORT));
    assert_eq!(fault.message, "ran for more than 0.25 s");
    assert!(fault.backtrace[0].starts_with("kit::branch"), "{fault:#?}");
}

fn a_loop_that_is_inlined_into_the_pass_names_its_entity(kit: &Program) {
    let mut rig = Rig::playing(kit, within(|it| it.frame = SHORT));
    let [.., culprit, _] =
        [false, false, true, false].map(|stuck| rig.add("Stuck", Some(Value::Bool(stuck))));
    let running = Cursor::at(culprit.type_index, 2, HookName::Update);
    assert_eq!(rig.update().unwrap_err().cursor, running);
}

fn either_stack_can_overflow(kit: &Program) {
    for deed in ["recurse", "recurse-wide"] {
        let fault = fault_of(kit, deed, GuestOptions::default());
        assert!(fault.message.contains("stack overflow"), "{fault:#?}");
        assert!(fault.backtrace.len() < 6, "{fault:#?}");
    }
}

fn many_healthy_instances_are_no_hang(kit: &Program) {
    let mut rig = Rig::playing(kit, within(|it| it.frame = Duration::from_secs(1)));
    for _ in 0..750 {
        rig.add_doer("work");
    }
    assert_eq!(rig.update(), Ok(()));
}

fn an_action_has_the_slow_budget(kit: &Program) {
    let options = within(|it| (it.frame, it.slow) = (Duration::ZERO, Some(Duration::from_secs(1))));
    let mut rig = Rig::playing(kit, options);
    let doer = rig.add_doer("hang");
    let fault = rig.call(doer, Call::Action(0)).unwrap_err();
    assert_eq!(fault.message, "ran for more than 1 s");
    assert_eq!(fault.cursor.hook(), Some(HookName::Action));
}

fn cancelling_ends_only_the_running_call(kit: &Program) {
    let options = within(|it| it.slow = None);
    let watch = options.watch.clone();
    let mut rig = Rig::playing(kit, options);
    let [working, hanging] = ["work", "hang"].map(|deed| rig.add_doer(deed));
    watch.cancel();
    (0..50).for_each(|_| rig.call(working, Call::Action(0)).unwrap());
    assert_eq!(watch.busy_for(), None);
    assert!(watch.memory_bytes() >= 1 << 20);

    let fault = thread::scope(|scope| {
        let call = scope.spawn(|| rig.call(hanging, Call::Action(0)));
        while watch.busy_for().is_none() {
            thread::yield_now();
        }
        watch.cancel();
        call.join().unwrap().unwrap_err()
    });
    assert_eq!(fault.cause, FaultCause::Cancelled);
    assert_eq!((watch.busy_for(), watch.memory_bytes()), (None, 0));
}

fn a_guest_that_cannot_start_is_a_fault(kit: &Program) {
    let options = within(|it| it.memory_bytes = 1 << 20);
    let fault = kit.instantiate(&options).err().unwrap();
    assert_eq!(fault.message, "needed more than its memory budget of 1 MiB");
}
