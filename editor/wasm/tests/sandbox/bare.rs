//! The examples that use the WIT without the kit.

use std::{env, fs};

use tenon_schema::{Call, Entity, Guest, Value};
use tenon_wasm::GuestOptions;

use crate::build::{SANDBOX, cargo_build, repository};
use crate::rig::Rig;

/// Plain cargo's build, and any others that `examples/test-bare-guests` lists.
#[test]
fn bare_guests_behave_alike() {
    let built = cargo_build(&repository().join("examples/bare-rust"), "", &["--locked"]);
    let others = env::var_os("TENON_BARE_GUESTS");
    let others = others.iter().flat_map(env::split_paths);
    for path in [built.join("bare_rust.wasm")].into_iter().chain(others) {
        println!("exercising {}", path.display());
        exercise(&fs::read(path).unwrap());
    }
}

fn exercise(component: &[u8]) {
    let program = SANDBOX.compile(component).unwrap();
    let mut rig = Rig::playing(&program, GuestOptions::default());
    let names = rig.guest.type_names().unwrap();
    let [mover, menu] = rig.catalog.plugin_types() else {
        panic!("{names:?}")
    };
    assert_eq!(mover.fields[0].name, "speed");
    assert_eq!(mover.actions[0].name, "reverse");
    assert!(menu.menu_items[0].path.ends_with("/Reverse All"));
    let heights = |rig: &Rig| [0, 1].map(|slot| rig.space.transforms()[slot].translation.y);

    let first = rig.add(&names[0], None);
    let second = rig.add(&names[0], Some(Value::F32(4.0)));
    rig.update().unwrap();
    assert_eq!(heights(&rig), [0.5, 2.0]);

    rig.call(first, Call::Action(0)).unwrap();
    assert_eq!(rig.get(first), Some(vec![Value::F32(-1.0)]));

    let menu = rig.instance(Entity::NONE, &names[1]);
    rig.bind(&[menu], None);
    let touched = rig.with(|guest, scene| guest.call(scene, menu, Call::Action(0), true));
    let before = (touched.unwrap().into_iter()).map(|it| (it.instance, it.before.unwrap()));
    let expected = [(first, -1.0), (second, 4.0)].map(|(it, speed)| (it, vec![Value::F32(speed)]));
    assert_eq!(Vec::from_iter(before), expected);
    assert_eq!(rig.messages(), ["Reversed 2"]);

    rig.with(|guest, scene| guest.switch_off(scene, first))
        .unwrap();
    rig.update().unwrap();
    assert_eq!(heights(&rig), [0.5, 0.0]);

    let types = rig.with(|guest, scene| guest.types_on(scene, second.entity));
    assert_eq!(types, Ok(vec![0]));
    rig.with(|guest, scene| guest.unbind(scene, vec![second]))
        .unwrap();
    assert_eq!(rig.get(second), None);
    assert_eq!(rig.guest.snapshot(), Ok(None));
}
