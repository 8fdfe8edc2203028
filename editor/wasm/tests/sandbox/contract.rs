//! What a guest hands over is checked.

use tenon_schema::{
    Assignment, Call, Cursor, Fault, FaultCause, Guest, GuestScene, HookName, Instance, Level,
    Setup, Value,
};
use tenon_wasm::{GuestOptions, WasmGuest};

use crate::build::ROGUE;
use crate::rig::Rig;

/// Returns what the fault says was running.
#[track_caller]
fn check<T>(
    expected: &str,
    call: impl FnOnce(&mut WasmGuest, GuestScene<'_>, Instance) -> Result<T, Fault>,
) -> Cursor {
    let (mut rig, instance) = Rig::rogue();
    let outcome = rig.with(|guest, scene| call(guest, scene, instance));
    let fault = outcome.err().expect(expected);
    assert!(fault.message.contains(expected), "{fault:#?}");
    assert_eq!(fault.cause, FaultCause::Invalid);
    assert_eq!(rig.guest.type_names().as_ref(), Err(&fault));
    fault.cursor
}

#[test]
fn bad_arguments_to_imports_are_faults() {
    let mistakes = [
        "11 numbers",
        "but there are 1",
        "index 9",
        "no tree",
        "index 9",
        "1 values for the 0 fields",
    ];
    for (mistake, expected) in (0..).zip(mistakes) {
        let cursor = check(expected, |guest, scene, instance| {
            guest.call(scene, instance, Call::Action(mistake), true)
        });
        // This guest keeps no cursor, so the host names what it asked for.
        assert_eq!(cursor.hook(), Some(HookName::Action));
        assert_eq!(cursor.action, mistake);
    }
    let cursor = check("a call that has none", |guest, _, _| {
        guest.begin(Setup::default())
    });
    assert_eq!(cursor, Cursor::IDLE);
}

#[test]
fn bad_results_are_faults() {
    let edit = Assignment {
        field: 0,
        value: Value::Null,
    };
    check("no tree", |guest, scene, instance| {
        guest.review_edit(scene, instance, edit)
    });
    check("no tree", |guest, _, _| {
        guest.migrate(0, 0, Value::Map(Vec::new()))
    });
    check("not its name", |guest, _, _| guest.describe(1));
    check("index 1", |guest, scene, instance| {
        guest.types_on(scene, instance.entity)
    });
    check("index 1", |guest, scene, _| {
        guest.run(scene, tenon_schema::Pass::Update, Default::default())
    });
    check("0 fields of Rogue", |guest, scene, instance| {
        guest.get(scene, instance, true)
    });
    check("1 answers to 0 requests", |guest, scene, instance| {
        guest.read(scene, instance, Vec::new())
    });
    check("0 fields of Rogue", |guest, _, _| guest.snapshot());
    check("0 menu items", |guest, scene, _| {
        guest.menu_enabled(scene, 0)
    });
    check("usage of 2 types", |guest, _, _| guest.usage());
}

#[test]
fn bad_chunks_of_a_snapshot_are_faults() {
    let mistakes = [
        "past its column's end",
        "a column that its snapshot lacks",
        "out of order",
        "out of bounds",
        "memory budget of 8 MiB",
        "memory budget of 8 MiB",
    ];
    for (type_index, expected) in (0..).zip(mistakes) {
        let mut options = GuestOptions::default();
        options.budgets.memory_bytes = 8 << 20;
        let mut rig = Rig::new(&ROGUE, options);
        let entity = rig.spawn();
        rig.with(|guest, scene| guest.switch_off(scene, Instance { entity, type_index }))
            .unwrap();
        let fault = rig.guest.snapshot().unwrap_err();
        assert!(fault.message.contains(expected), "{fault:#?}");
    }
    check("outside `snapshot`", |guest, scene, _| {
        guest.restore(scene, Default::default())
    });
}

#[test]
fn a_ragged_mesh_is_reported_and_not_drawn() {
    let (mut rig, instance) = Rig::rogue();
    rig.call(instance, Call::Action(6)).unwrap();
    assert_eq!(rig.host.geometries, [None]);
    let record = rig.log.try_recv().unwrap();
    assert_eq!(record.level, Level::Error);
    assert!(record.message.contains("positions hold 10 numbers"));
}
