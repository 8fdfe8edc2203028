//! The inspector's edits, through the core.

use std::collections::BTreeMap;

use egui::{Key, vec2};
use tenon_schema::{ClipRef, Curve};
use tenon_widgets::ClipPreview;

use super::*;

const TUNED: &str = "#[derive(ComponentPlugin)]
    struct Tuned { #[attribute(default = 90.0)] speed: f32 }
    impl ScenePlugin for Tuned {}";

#[test]
fn half_typed_text_and_its_focus_outlast_a_reload() {
    let mut bench = Bench::new(TUNED, 1.0);
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Tuned")));
    bench.ask(Command::Select(vec![entity]));
    bench.choose("Speed");
    bench.harness.event(Event::Text("12".into()));
    bench.harness.run();

    let renamed =
        "#[attribute] first: bool, #[attribute(default = 90.0, was = \"speed\")] rate: f32";
    bench
        .project
        .write_plugins(&TUNED.replace("#[attribute(default = 90.0)] speed: f32", renamed));
    bench.ask(Command::Build);
    assert!(bench.harness.get_by_label("Rate").is_focused());
    assert_eq!(bench.get::<f32>(entity, "Tuned", "rate"), 90.0);
    bench.harness.event(Event::Text(".5".into()));
    bench.key(Key::Enter);
    assert_eq!(bench.get::<f32>(entity, "Tuned", "rate"), 12.5);
}

#[test]
fn dragging_x_of_two_entities_is_one_undo_step() {
    let mut bench = Bench::new(TUNED, 1.0);
    let places = [Vec3::new(1.0, 2.0, 3.0), Vec3::new(2.0, 5.0, 6.0)];
    let entities = places.map(|at| bench.spawn(Spawnable::Empty, None, at));
    bench.ask(Command::Select(entities.into()));
    let from = bench.harness.get_by_label("Translation X").rect().center();
    bench.hold(from, from + vec2(50.5, 0.0));
    bench.release(from + vec2(50.5, 0.0));
    let read = |bench: &mut Bench| {
        entities.map(|entity| bench.get::<Vec3>(entity, "Transform", "translation"))
    };
    assert_eq!(read(&mut bench), places.map(|at| at.with_x(2.5)));
    bench.ask(Command::Undo);
    assert_eq!(read(&mut bench), places);
}

#[test]
fn a_clip_is_picked_and_previewed_with_no_change_to_the_document() {
    let mut bench = Bench::new(TUNED, 1.0);
    bench
        .project
        .write("assets/a.gltf", crate::animation::roofs(false));
    bench.ask(Command::Build);
    let entity = bench.spawn(Spawnable::Model("assets/a.gltf".into()), None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Animator")));
    bench.ask(Command::Select(vec![entity]));
    for block in ["Transform", "Mesh"] {
        bench.choose(block);
    }
    bench.choose("Clip");
    bench.panels().core.shown().stage.finish_loading();
    bench.harness.run();
    bench.choose("a.gltf#wait");
    let clip: ClipRef = bench.get(entity, "Animator", "clip");
    assert_eq!(clip.path(), Some("assets/a.gltf#wait"));
    let core = &bench.harness.state().core;
    let problem = |reference| core.reference_problem("clip", reference);
    assert_eq!(problem("assets/a.gltf#wait"), None);
    let missing = problem("assets/b.gltf#wait").unwrap();
    assert_eq!(missing, "assets/b.gltf is missing");

    let state = |bench: &mut Bench| {
        let preview = ClipPreview::current(&bench.harness.ctx).map(|it| it.time);
        let panels = bench.panels();
        let renders = panels.viewport.renders();
        (preview, renders, panels.core.shown().view.revision)
    };
    let (_, renders, revision) = state(&mut bench);
    bench.harness.get_by_label("Play Preview").click();
    bench.harness.run_steps(10);
    let (time, rendered, _) = state(&mut bench);
    assert!(time > Some(0.1) && rendered > renders + 5, "{time:?}");
    let track = bench.harness.get_by_label("Preview Time").rect();
    bench.hold(track.center(), track.right_center());
    bench.release(track.right_center());
    let (time, _, same) = state(&mut bench);
    assert_eq!((time, same), (Some(2.0), revision));
    bench.choose("End Preview");
    assert_eq!(state(&mut bench).0, None);
}

#[test]
fn every_built_in_has_a_block_and_a_speaker_picks_among_sounds() {
    let mut bench = Bench::new(TUNED, 1.0);
    bench.project.write("assets/a.wav", "");
    bench.project.write("assets/a.png", "");
    bench.ask(Command::Build);
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Select(vec![entity]));
    for descriptor in &tenon_schema::builtin_descriptors()[1..] {
        bench.ask(Command::Add(Target::new(entity, &descriptor.name)));
        if descriptor.name == "Speaker" {
            bench.choose("Sound");
            assert!(bench.harness.query_by_label("a.png").is_none());
            bench.choose("a.wav");
        }
        let remove = format!("Remove {}", descriptor.label);
        bench.choose(&remove);
        assert!(bench.harness.query_by_label(&remove).is_none(), "{remove}");
    }
}

const LONG: &str = "#[derive(ComponentPlugin)]
    struct Long {
        #[attribute(range = 0..=248, default = Some((0..250).collect()))] marks: Option<Vec<u32>>,
        #[attribute] story: String,
        #[attribute] prices: std::collections::BTreeMap<String, u32>,
    }
    impl ScenePlugin for Long {}";

#[test]
fn long_values_show_a_page_at_a_time_and_are_never_written_back_cut() {
    let mut bench = Bench::new(LONG, 1.0);
    let entities = [(); 2].map(|()| bench.spawn(Spawnable::Empty, None, Vec3::ZERO));
    for entity in entities {
        bench.ask(Command::Add(Target::new(entity, "Long")));
    }
    let [empty, full] = entities;
    let mut marks = Vec::from_iter(0..250_u32);
    let prices = BTreeMap::from_iter((0..150).map(|n| (format!("p{n:03}"), n)));
    let story = "a".repeat(1024) + &"b".repeat(70_000);
    bench.set(empty, "Long", "marks", None::<Vec<u32>>);
    bench.set(full, "Long", "prices", prices.clone());
    bench.set(full, "Long", "story", story.clone());
    bench.ask(Command::Select(vec![full]));

    let enter = |bench: &mut Bench, label: &str, text: &str| {
        bench.choose(label);
        bench.harness.event(Event::Text(text.into()));
        bench.key(Key::Enter);
    };
    let value = |bench: &Bench, label: &str| bench.harness.get_by_label(label).value().unwrap();
    let block = |bench: &mut Bench| bench.panels().core.shown().view.inspected[0].blocks[1].clone();
    bench.choose("Transform");

    assert_eq!(value(&bench, "Story"), "a".repeat(1024));
    bench.choose("Next Page of Story");
    assert_eq!(value(&bench, "Story"), "b".repeat(1024));
    enter(&mut bench, "Story", "short");

    bench.choose("Prices:");
    bench.choose("Last Page of Prices");
    assert_eq!(value(&bench, "Prices p101"), "101");
    bench.choose("Prices:");

    bench.choose("Marks:");
    bench.choose("Next Page of Marks");
    enter(&mut bench, "Marks 103", "9");
    bench.choose("Remove Marks 101");
    marks[103] = 9;
    marks.remove(101);
    enter(&mut bench, "Marks From", "245");
    assert_eq!(value(&bench, "Marks 248"), "249");
    assert_eq!(block(&mut bench).flags[0].0.to_string(), "marks[248]");
    // A page is read only while it is drawn.
    bench.choose("Marks:");
    let pages = block(&mut bench).pages;
    assert!(pages.iter().map(|page| page.path.to_string()).eq(["story"]));

    // This gives one entity a list, and lets the other keep its own.
    bench.ask(Command::Select(entities.into()));
    bench.choose("Has Marks");
    let given = bench.get::<Option<Vec<u32>>>(empty, "Long", "marks");
    assert_eq!(given, Some(Vec::new()));
    let kept = bench.get::<Option<Vec<u32>>>(full, "Long", "marks");
    assert_eq!(kept, Some(marks));
    assert_eq!(
        bench.get::<BTreeMap<String, u32>>(full, "Long", "prices"),
        prices
    );
    assert!(bench.get::<String>(full, "Long", "story") == story);
}

#[test]
fn parts_that_the_view_has_no_room_for_are_read_when_they_are_opened() {
    let mut bench = Bench::new(
        "#[derive(ComponentPlugin)]
        struct Wood { #[attribute] tree: Tree }
        #[derive(Attribute, Default)]
        struct Tree { #[attribute(hidden)] roots: Vec<Vec<u8>>, leaves: Vec<u8>, next: Option<Box<Tree>> }
        impl ScenePlugin for Wood {}",
        1.0,
    );
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Wood")));
    bench.set(entity, "Wood", "tree.roots", vec![vec![0_u8; 100]; 100]);
    bench.set(entity, "Wood", "tree.leaves", vec![4_u8, 5]);
    let next = BTreeMap::from([("leaves".to_string(), vec![6_u8])]);
    bench.set(entity, "Wood", "tree.next", next);
    bench.ask(Command::Select(vec![entity]));
    let value = |bench: &Bench, label| bench.harness.query_by_label(label)?.value();
    assert_eq!(value(&bench, "Tree Leaves 1").unwrap(), "5");
    assert_eq!(value(&bench, "Tree Next Leaves 0"), None);
    bench.choose("Tree Next:");
    assert_eq!(value(&bench, "Tree Next Leaves 0").unwrap(), "6");
}

#[test]
fn a_layer_is_chosen_by_its_name() {
    let mut bench = Bench::new(TUNED, 1.0);
    bench
        .project
        .set_setting("game.layers = [\"scenery\", \"enemies\"]");
    bench.ask(Command::Build);
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Collider")));
    bench.ask(Command::Select(vec![entity]));
    bench.choose("Layer");
    bench.choose("enemies");
    assert_eq!(bench.get::<u8>(entity, "Collider", "layer"), 1);
}

#[test]
fn a_dragged_key_is_one_undo_step_and_overrides_the_prefab_until_it_is_reverted() {
    let mut bench = Bench::new(
        "#[derive(ComponentPlugin)] struct Flame { #[attribute] size: tenon_kit::Curve }
        impl ScenePlugin for Flame {}",
        1.0,
    );
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Flame")));
    let of_prefab = Curve::smooth([(0.0, 0.0), (1.0, 1.0)]);
    bench.set(entity, "Flame", "size", of_prefab.clone());
    let path = "assets/flame.prefab.json".into();
    bench.ask(Command::MakePrefab { entity, path });
    bench.ask(Command::Select(vec![entity]));
    bench.choose("Transform");
    bench.choose("Size");
    let size = |bench: &mut Bench| bench.get::<Curve>(entity, "Flame", "size");
    let [first, last] =
        ["Size Key 0", "Size Key 1"].map(|key| bench.harness.get_by_label(key).rect().center());
    bench.hold(last, first.lerp(last, 0.5));
    bench.release(first.lerp(last, 0.5));
    let dragged = Curve::smooth([(0.0, 0.0), (0.5, 0.5)]);
    assert_eq!(size(&mut bench), dragged);
    bench.ask(Command::Undo);
    assert_eq!(size(&mut bench), of_prefab);
    bench.ask(Command::Redo);
    assert_eq!(size(&mut bench), dragged);
    bench.choose("Revert Size");
    assert_eq!(size(&mut bench), of_prefab);
}
