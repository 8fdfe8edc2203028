//! Each shape's control sends the exact value, and nothing else sends any.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat, Vec2, Vec3, Vec4};
use tenon_schema::{Color, EntityRef, IntKind, TextureRef};

use super::*;

#[derive(Attribute, Clone, Default, PartialEq)]
struct Wave {
    count: u8,
    #[attribute(read_only)]
    seen: bool,
}

#[derive(Attribute, Clone, Default, PartialEq)]
enum Attack {
    #[default]
    Melee,
    Ranged(f32),
    Swarm {
        size: u16,
    },
}

#[derive(Attribute, Clone, PartialEq)]
struct Everything {
    alive: bool,
    #[attribute(range = 0.0..=10.0, step = 0.5, unit = "m")]
    reach: f32,
    precise: f64,
    title: String,
    #[attribute(multiline)]
    notes: String,
    size: Vec2,
    place: Vec3,
    plane: Vec4,
    turn: Quat,
    glow: Color,
    friend: EntityRef,
    skin: TextureRef,
    #[attribute(range = 3..=9)]
    lives: Option<i32>,
    maybe: Option<Option<bool>>,
    waves: Vec<Wave>,
    pair: [i8; 2],
    drops: BTreeMap<String, u32>,
    attack: Attack,
}

impl Default for Everything {
    fn default() -> Self {
        Self {
            alive: false,
            reach: 2.0,
            precise: 0.1 + 0.2,
            title: "Boss".into(),
            notes: String::new(),
            size: Vec2::ONE,
            place: Vec3::splat(1.0 / 3.0),
            plane: Vec4::W,
            turn: Quat::from_rotation_y(30f32.to_radians()),
            glow: Color::rgba(4.0, 2.0, 1.0, 0.5),
            friend: Entity(77).into(),
            skin: TextureRef::default(),
            lives: None,
            maybe: Some(None),
            waves: vec![Wave::default(); 3],
            pair: [1, 2],
            drops: [("gold.coin".into(), 5)].into(),
            attack: Attack::Swarm { size: 4 },
        }
    }
}

fn everything() -> Rig {
    Rig::of(&probe::<Everything>())
}

#[test]
fn every_integer_width_is_exact_at_both_ends() {
    use IntKind::*;
    for kind in [I8, I16, I32, I64, I128, U8, U16, U32, U64, U128] {
        let mut rig = Rig::of(&probe_of(vec![field(
            "count",
            Shape::Int(kind),
            Value::Int(1),
        )]));
        let (least, most) = kind.bounds();
        for digits in [least.to_string(), (most - 1).to_string()] {
            let value = match digits.parse() {
                Ok(whole) if digits.len() <= 20 => Value::Int(whole),
                _ => Value::String(digits.clone()),
            };
            assert_eq!(rig.enter("Count", &digits), [set("count", value.clone())]);
            rig.view().inspected[0].blocks[0].values[0] = value;
            rig.0.run();
            assert_eq!(rig.value("Count"), digits);
        }
    }
}

#[test]
fn typed_numbers_reach_their_own_paths() {
    let mut rig = everything();
    for (label, text, path, value) in [
        ("Reach", "7.0000005 m", "reach", Value::F32(7.000_000_5)),
        (
            "Precise",
            "1.0000000000000002",
            "precise",
            Value::F64(1.0 + f64::EPSILON),
        ),
        ("Size Y", "-0", "size.y", Value::F32(-0.0)),
        ("Place X", "1e-9", "place.x", Value::F32(1e-9)),
        ("Plane W", "2", "plane.w", Value::F32(2.0)),
        ("Waves 2 Count", "9", "waves[2].count", Value::Int(9)),
        ("Pair 1", "-7", "pair[1]", Value::Int(-7)),
        (
            "Drops gold.coin",
            "6",
            "drops[\"gold.coin\"]",
            Value::Int(6),
        ),
        ("Attack Size", "12", "attack.Swarm.size", Value::Int(12)),
    ] {
        assert_eq!(rig.enter(label, text), [set(path, value)], "{label}");
    }
}

#[test]
fn a_number_out_of_range_is_explained_and_left_for_the_core_to_refuse() {
    let mut rig = everything();
    rig.click("Reach").write("11");
    rig.0.get_by_label_contains("0..=10");
    assert_eq!(rig.key(Key::Enter).sent(), [set("reach", Value::F32(11.0))]);
}

#[test]
fn looking_at_every_control_sends_nothing() {
    let mut rig = everything();
    let block = &mut rig.view().inspected[0].blocks[0];
    block.values[1] = Value::F32(99.0);
    block
        .flags
        .push(("reach".parse().unwrap(), "99 is outside 0..=10".into()));
    rig.0.run();
    rig.0.get_by_label_contains("99 is outside");
    for label in [
        "Reach",
        "Precise",
        "Title",
        "Place Y",
        "Turn X",
        "Glow Intensity",
        "Drops gold.coin Key",
    ] {
        rig.click(label).key(Key::Enter);
    }
    for label in ["Notes", "Glow", "Friend", "Skin", "Attack"] {
        rig.click(label).key(Key::Escape);
    }
    rig.click("Glow:").click("Reach");
    for _ in 0..60 {
        rig.key(Key::Tab);
    }
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.value("Precise"), "0.30000000000000004");
}

#[test]
fn text_is_sent_once_when_it_is_finished_and_escape_drops_it() {
    let mut rig = everything();
    assert_eq!(rig.click("Title").key(Key::End).write(" \"2\"").sent(), []);
    assert_eq!(
        rig.key(Key::Tab).sent(),
        [set("title", Value::String("Boss \"2\"".into()))]
    );
    assert_eq!(
        rig.write("a")
            .key(Key::Enter)
            .write("b")
            .click("Alive")
            .sent(),
        [
            set("notes", Value::String("a\nb".into())),
            set("alive", Value::Bool(true))
        ]
    );
    assert_eq!(rig.click("Reach").write("5").key(Key::Escape).sent(), []);
}

#[test]
fn a_drag_is_one_gesture_in_steps_that_stops_at_the_range() {
    let mut rig = everything();
    let sent = rig.drag(
        rig.centre("Reach"),
        &[[8.0, 0.0], [12.0, 0.0], [120.0, 0.0], [130.0, 0.0]],
    );
    let values = [3.0, 3.5, 10.0].map(|reach| set("reach", Value::F32(reach)));
    assert_eq!(
        sent,
        [
            &[Command::BeginGesture],
            &values[..],
            &[Command::EndGesture]
        ]
        .concat()
    );

    rig.hold(rig.centre("Reach"), &[[20.0, 0.0]]);
    assert_eq!(
        rig.key(Key::Escape).sent().last(),
        Some(&Command::CancelGesture)
    );
}

#[test]
fn arrow_keys_step_without_waiting_for_the_view() {
    let mut rig = everything();
    rig.click("Reach")
        .key(Key::ArrowUp)
        .key(Key::ArrowUp)
        .key(Key::Enter);
    assert_eq!(
        rig.sent(),
        [2.5, 3.0].map(|reach| set("reach", Value::F32(reach)))
    );
}

#[test]
fn a_rotation_is_dragged_in_degrees_through_the_pole_without_drift() {
    let mut rig = everything();
    assert_eq!(rig.value("Turn Y"), "30");
    let from = rig.centre("Turn X");
    let last = rig.hold(from, &[[200.0, 0.0], [360.0, 0.0], [480.0, 0.0]]);
    rig.0.drop_at(last);
    let turn =
        Quat::from_euler(EulerRot::YXZ, 30f32.to_radians(), 120f32.to_radians(), 0.0).to_value();
    assert_eq!(
        rig.sent()[3..],
        [set("turn", turn.clone()), Command::EndGesture]
    );
    rig.view().inspected[0].blocks[0].values[8] = turn;
    rig.0.run();
    assert_eq!(
        ["Turn X", "Turn Y", "Turn Z"].map(|label| rig.value(label)),
        ["120", "30", "0"]
    );
}

#[test]
fn a_colour_keeps_its_alpha_and_its_intensity() {
    let mut rig = everything();
    assert_eq!(
        rig.enter("Glow Intensity", "8"),
        [set("glow", Value::floats([8.0, 4.0, 2.0, 0.5]))]
    );
    assert_eq!(
        rig.click("Glow:").enter("Glow A", "0.25"),
        [set("glow.a", Value::F32(0.25))]
    );

    let shade = rig.click("Glow").centre("Shade");
    let sent = rig.drag(shade, &[[15.0, 0.0]]);
    let [
        Command::BeginGesture,
        ..,
        Command::Edit {
            edit: Edit::Set(color),
            ..
        },
        Command::EndGesture,
    ] = &sent[..]
    else {
        panic!("{sent:?}");
    };
    let Color { r, a, .. } = Color::from_value(color).unwrap();
    assert!(r < 4.0 && a == 0.5, "{color}");

    rig.click("Glow").click("Glow").click("Hex");
    rig.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    let green = set("glow", Value::floats([0.0, 4.0, 0.0, 0.5]));
    assert_eq!(rig.write("00ff00").key(Key::Enter).sent(), [green]);
}

#[test]
fn options_and_variants_start_with_values_that_fit() {
    let mut rig = everything();
    assert_eq!(rig.click("Has Lives").sent(), [set("lives", Value::Int(3))]);
    assert_eq!(
        rig.click("Inner Has Maybe").sent(),
        [set("maybe", Some(Some(false)).to_value())]
    );
    assert_eq!(rig.click("Has Maybe").sent(), [set("maybe", Value::Null)]);
    assert_eq!(
        rig.click("Attack").click("Ranged").sent(),
        [set("attack", Attack::Ranged(0.0).to_value())]
    );
    assert_eq!(
        rig.click("Attack").click("Swarm").sent(),
        [set("attack", Attack::Swarm { size: 4 }.to_value())]
    );
}

#[test]
fn lists_and_maps_grow_shrink_and_reorder() {
    let mut rig = everything();
    let on = |path, edit| [edit_on(1, path, edit)];
    assert_eq!(
        rig.click("Add to Waves").sent(),
        on("waves", Edit::InsertItem(3))
    );
    assert_eq!(
        rig.click("Remove Waves 1").sent(),
        on("waves", Edit::RemoveItem(1))
    );
    let (first, end) = (rig.centre("Waves 0:"), rig.centre("Waves 2 Seen:"));
    assert_eq!(
        rig.drag(first, &[[0.0, 20.0], [0.0, end.y - first.y]]),
        on("waves", Edit::MoveItem(0, 2))
    );
    assert!(!rig.shows("Add to Pair") && !rig.shows("Remove Pair 0"));
    assert_eq!(rig.click("Waves 0 Seen").sent(), []);

    assert_eq!(
        rig.click("Add to Drops").sent(),
        on("drops", Edit::InsertKey("key1".into()))
    );
    rig.click("Drops gold.coin Key")
        .key(Key::End)
        .write("s")
        .key(Key::Enter);
    assert_eq!(
        rig.sent(),
        on(
            "drops",
            Edit::RenameKey("gold.coin".into(), "gold.coins".into())
        )
    );
}

#[test]
fn typed_text_is_sent_before_the_click_that_removes_an_earlier_item() {
    let sent = everything()
        .click("Waves 2 Count")
        .write("8")
        .click("Remove Waves 0")
        .sent();
    assert_eq!(
        sent,
        [
            set("waves[2].count", Value::Int(8)),
            edit_on(1, "waves", Edit::RemoveItem(0))
        ]
    );
}

#[test]
fn references_are_picked_or_dropped() {
    let mut rig = everything();
    rig.view().files = Arc::new(vec![
        "assets/bark.png".into(),
        "assets/moss.png".into(),
        "assets/tree.glb".into(),
    ]);
    let moss = || [set("skin", Value::Asset("assets/moss.png".into()))];
    assert!(!rig.click("Skin").shows("tree.glb"));
    assert_eq!(rig.write("MOS").key(Key::Enter).sent(), moss());
    assert_eq!(
        rig.drop_on("Skin", DragPayload::File("assets/moss.png".into())),
        moss()
    );
    assert_eq!(
        rig.drop_on("Skin", DragPayload::File("assets/tree.glb".into())),
        []
    );

    assert_eq!(rig.value("Friend"), "Missing");
    assert_eq!(
        rig.drop_on("Friend", DragPayload::Entities(vec![Entity(5)])),
        [set("friend", Value::Entity(Entity(5)))]
    );
    assert_eq!(
        rig.click("Friend").click("None").sent(),
        [set("friend", Value::Null)]
    );
}

#[test]
fn only_the_items_in_sight_are_drawn() {
    let points = Value::floats((0..100_000).map(|index| index as f32));
    let mut rig = Rig::of(&probe_of(vec![field(
        "points",
        Shape::List(Shape::F32.into()),
        points,
    )]));
    let drawn = |rig: &Rig| rig.0.query_all_by_role(egui::Role::SpinButton).count();
    assert_eq!(drawn(&rig), 0);
    assert!((30..50).contains(&drawn(rig.click("Points:"))));
    rig.scroll(egui::pos2(50.0, 400.0), 25_000.0);
    assert!(drawn(&rig) < 50);
    assert_eq!(
        rig.enter("Points 1010", "1"),
        [set("points[1010]", Value::F32(1.0))]
    );
}
