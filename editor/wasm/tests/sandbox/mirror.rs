//! Transforms and snapshots cross the boundary.

use tenon_schema::glam::Vec3;
use tenon_schema::{Call, Guest, Value};
use tenon_wasm::GuestOptions;

use crate::build::KIT;
use crate::rig::Rig;

#[test]
fn many_transforms_cross_both_ways() {
    let mut rig = Rig::playing(&KIT, GuestOptions::default());
    let entities: Vec<_> = (0..100_000).map(|_| rig.spawn()).collect();
    let movers = Vec::from_iter(entities.iter().map(|&entity| rig.instance(entity, "Mover")));
    rig.bind(&movers, None);
    rig.update().unwrap();
    rig.space.transform_mut(70_000).translation = Vec3::Y;
    rig.update().unwrap();
    for (slot, transform) in rig.space.transforms().iter().enumerate() {
        let expected = match slot {
            70_000 => Vec3::X + Vec3::Y,
            _ => Vec3::X * 2.0,
        };
        assert_eq!(transform.translation, expected, "slot {slot}");
    }
}

#[test]
fn a_guest_hears_only_of_changes_that_others_made() {
    let (mut rig, instance) = Rig::rogue();
    let has_news = |rig: &mut Rig| rig.with(Guest::settle).unwrap();
    assert!(has_news(&mut rig));
    assert!(!has_news(&mut rig));

    rig.call(instance, Call::Create).unwrap();
    assert_eq!(rig.space.transforms()[0].translation, Vec3::ONE);
    assert_eq!(rig.space.entities().len(), 2);
    assert!(!has_news(&mut rig));

    // A call that does not read the changes leaves them for one that does.
    rig.space.transform_mut(1).scale = Vec3::ZERO;
    rig.with(|guest, scene| guest.bind(scene, Vec::new()))
        .unwrap();
    assert!(has_news(&mut rig));
}

#[test]
fn spawned_entities_can_be_used_at_once() {
    let mut rig = Rig::playing(&KIT, GuestOptions::default());
    rig.add_doer("build");
    rig.update().unwrap();
    assert_eq!(rig.messages(), ["[5, 5, 1]"]);
    let translations = Vec::from_iter(rig.space.transforms().iter().map(|at| at.translation));
    let expected = [Vec3::ZERO, Vec3::Y, Vec3::X * 5.0, Vec3::new(0.0, 5.0, 1.0)];
    assert_eq!(translations, expected);
}

#[test]
fn a_snapshot_beyond_wasmtimes_default_cap_moves_to_a_new_guest() {
    const SIZE: usize = 130 << 20;
    let mut old = Rig::playing(&KIT, GuestOptions::default());
    let mover = old.add("Mover", Some(Value::F32(8.0)));
    let doer = old.add_doer(&format!("grow {SIZE}"));
    old.call(doer, Call::Action(0)).unwrap();
    old.bind(&[doer], Some(Value::String(String::new())));
    let snapshot = old.guest.snapshot().unwrap().unwrap();
    let columns = snapshot.tables.iter().flat_map(|table| &table.columns);
    assert!(columns.map(|column| column.bytes.len()).sum::<usize>() > SIZE);

    let mut new = Rig::playing(&KIT, GuestOptions::default());
    new.space = old.space.clone();
    drop(old);
    new.with(|guest, scene| guest.restore(scene, snapshot))
        .unwrap();
    new.update().unwrap();
    assert_eq!(new.get(mover), Some(vec![Value::F32(8.0)]));
    assert_eq!(new.space.transforms()[0].translation.x, 4.0);
}
