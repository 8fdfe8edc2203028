//! What rows are called, and which of them show.

use glam::Vec3;
use tenon_kit::Timer;
use tenon_schema::Role;

use super::*;

#[derive(Attribute, Clone, Default, PartialEq)]
struct Weapon {
    sound: String,
    name: String,
    spread: f32,
}

#[derive(Attribute, Clone, PartialEq)]
struct Soldier {
    seconds_between_two_heavy_attacks: f32,
    fires_while_running_away_from_the_player: bool,
    attack_cooldown_time: f32,
    speed: f32,
    aim: Vec3,
    #[attribute(default = vec![Weapon { sound: "bang".into(), name: "Pistol".into(), spread: 0.0 }, Weapon::default()])]
    weapons: Vec<Weapon>,
    #[attribute(default = Timer::every(2.0))]
    reload: Timer,
}

#[test]
fn a_label_takes_the_room_that_its_control_can_spare() {
    let mut rig = Rig::of(&probe::<Soldier>());
    let long = [
        "Seconds Between Two Heavy Attacks",
        "Fires While Running Away From The Player",
    ];
    assert!(long.iter().all(|label| rig.paints_whole(label)));
    let left = |rig: &Rig, label| rig.0.get_by_label(label).rect().left();
    assert_eq!(left(&rig, "Speed"), left(&rig, "Attack Cooldown Time"));
    assert!(left(&rig, "Speed") < left(&rig, long[0]));

    rig.0.set_size(vec2(220.0, 900.0)).run();
    assert!(!rig.paints_whole(long[0]));
    assert!(rig.0.get_by_label(long[0]).rect().width() >= 48.0);
}

#[test]
fn an_item_shows_its_name_if_every_entity_agrees() {
    let soldier = block(&probe::<Soldier>());
    let mut rig = Rig::new(view(vec![vec![soldier.clone()]; 2]));
    assert!(rig.paints_whole("0: Pistol") && rig.paints_whole("1"));
    rig.view().inspected[0].blocks[0].values[5] = vec![Weapon::default()].to_value();
    rig.0.run();
    assert!(!rig.paints_whole("0: Pistol") && rig.paints_whole("0"));
}

#[test]
fn a_timer_says_what_it_will_do_and_is_still_stored_as_a_pair() {
    let mut rig = Rig::of(&probe::<Soldier>());
    assert!(rig.shows("Every 2 s, next in 2 s"));
    let sent = rig.click("Reload:").enter("Reload Period", "0.5 s");
    assert_eq!(sent, [set("reload[1]", Value::F32(0.5))]);
    for (pair, text) in [
        ((None, 0.0), "Stopped"),
        ((Some(1.5_f32), 0.0_f32), "Once, in 1.5 s"),
    ] {
        assert!(Timer::from_value(&pair.to_value()).is_some_and(|it| it.left() == pair.0));
        rig.view().inspected[0].blocks[0].values[6] = pair.to_value();
        rig.0.run();
        assert!(rig.shows(text), "{text}");
    }

    #[derive(Attribute, Default)]
    struct Plain {
        pair: (Option<f32>, f32),
    }
    assert!(Rig::of(&probe::<Plain>()).paints_whole("(Option<f32>, f32)"));
}

#[test]
fn what_is_hidden_for_the_active_entity_is_left_out_at_any_depth() {
    let hiding = |paths: &[&str]| {
        vec![Block {
            hidden: paths.iter().map(|path| path.parse().unwrap()).collect(),
            ..block(&probe::<Soldier>())
        }]
    };
    let rig = Rig::new(view(vec![
        hiding(&["aim"]),
        hiding(&["speed", "weapons[1].spread"]),
    ]));
    assert!(rig.shows("Aim X") && rig.shows("Weapons 0 Spread") && rig.shows("Weapons 1 Name"));
    assert!(!rig.shows("Speed") && !rig.shows("Weapons 1 Spread"));
}

#[test]
fn a_data_asset_has_only_its_form_even_once_its_type_is_gone() {
    let mut rig = Rig::of(&TypeDescriptor {
        role: Role::Data,
        ..probe::<Weapon>()
    });
    let is_entity =
        |rig: &Rig| rig.shows("Add Component") || rig.0.query_by_label_contains("Remove").is_some();
    assert!(!is_entity(&rig));
    assert_eq!(rig.enter("Spread", "2"), [set("spread", Value::F32(2.0))]);
    rig.view().scene.path = Some("assets/pistol.data.json".into());
    rig.view().inspected[0].blocks[0].descriptor = None;
    rig.0.run();
    assert!(rig.shows("Probe (unavailable)") && !is_entity(&rig));
}

#[test]
fn a_reference_to_data_takes_no_other_file() {
    let gun = field("gun", Shape::Asset("data:Weapon".into()), Value::Null);
    let mut rig = Rig::of(&probe_of(vec![gun]));
    rig.view().files = Arc::new(vec!["assets/a.png".into()]);
    assert_eq!(
        rig.drop_on("Gun", DragPayload::File("assets/a.png".into())),
        []
    );
    assert!(rig.click("Gun").shows("None") && !rig.shows("a.png"));
}
