//! Selection, gizmos, handles, drops and tools.

use egui::{Key, vec2};
use tenon_schema::glam::Quat;
use tenon_schema::{Primitive, TextureRef};
use tenon_widgets::DragPayload;

use super::*;
use crate::support::MAIN;

const PLUGINS: &str = "
    #[derive(EntityPlugin)]
    struct Arrow { #[attribute(default = vec3(1.0, 0.5, 0.0))] tip: Vec3 }
    impl ScenePlugin for Arrow {
        fn markers(&self, markers: &mut Markers) {
            markers.icon(Icon::Flag, Color::GREEN);
            markers.handle(\"tip\", Color::RED);
        }
    }";

fn cube(bench: &mut Bench, at: Vec3) -> Entity {
    bench.spawn(Spawnable::Primitive(Primitive::Cube), None, at)
}

fn arrow(bench: &mut Bench, parent: Option<Entity>, at: Vec3) -> Entity {
    bench.spawn(Spawnable::Kind("Arrow".into()), parent, at)
}

fn translation(bench: &mut Bench, entity: Entity) -> Vec3 {
    bench.get(entity, "Transform", "translation")
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    let is_near = found.abs_diff_eq(expected, 0.03);
    assert!(is_near, "{found} is not near {expected}");
}

#[test]
fn clicks_and_boxes_select_meshes_and_markers_but_nothing_locked_or_covered() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let left = cube(&mut bench, Vec3::X * -3.0);
    let right = cube(&mut bench, Vec3::ZERO);
    let flag = arrow(&mut bench, None, Vec3::X * 3.0);
    let covered = arrow(&mut bench, None, EYE * -0.3);
    let [at_left, at_right, at_flag] = [-3.0, 0.0, 3.0].map(|x| bench.project(Vec3::X * x));
    bench.click(at_right);
    assert_eq!(bench.selection(), [right]);
    bench.click_with(at_flag, PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(bench.selection(), [right, flag]);
    bench.click(at_left - vec2(0.0, 120.0));
    assert_eq!(bench.selection(), []);

    bench.panels().hidden.locked.insert(left);
    bench.click(at_left);
    assert_eq!(bench.selection(), []);
    bench.hold(at_left - vec2(60.0, 60.0), at_flag + vec2(20.0, 40.0));
    bench.release(at_flag + vec2(20.0, 40.0));
    let mut expected = [right, flag, covered];
    expected.sort();
    assert_eq!(bench.selection(), expected);

    bench.panels().hidden.hidden.insert(right);
    bench.click(at_right);
    assert_eq!(bench.selection(), [covered]);
}

#[test]
fn gizmos_move_and_turn_the_selection_in_one_step_and_escape_cancels() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let places = [Vec3::Z, Vec3::NEG_Z];
    let cubes = places.map(|at| cube(&mut bench, at));
    bench.ask(Command::Select(cubes.into()));
    bench.drag(Vec3::X * 1.5, Vec3::X * 3.5);
    for (entity, at) in cubes.into_iter().zip(places) {
        assert_near(translation(&mut bench, entity), at.with_x(2.0));
    }
    bench.ask(Command::Undo);
    assert_eq!(cubes.map(|entity| translation(&mut bench, entity)), places);

    let [from, to] = [1.5, 3.0].map(|y| bench.project(Vec3::Y * y));
    bench.hold(from, to);
    assert_near(translation(&mut bench, cubes[0]), Vec3::new(0.0, 1.5, 1.0));
    bench.key(Key::Escape);
    bench.release(to);
    assert_eq!(cubes.map(|entity| translation(&mut bench, entity)), places);
    assert_eq!(bench.selection(), cubes);

    bench.key(Key::E);
    bench.choose("Snap");
    // Away from the axes, where two rings cross.
    bench.drag(Vec3::new(1.27, 0.0, 1.27), Vec3::new(1.3, 0.0, -1.2));
    assert_near(translation(&mut bench, cubes[0]), Vec3::X);
    let rotation: Quat = bench.get(cubes[1], "Transform", "rotation");
    assert!(rotation.abs_diff_eq(Quat::from_rotation_y(90f32.to_radians()), 1e-6));
}

#[test]
fn a_handle_is_picked_dragged_and_undone_under_a_turned_and_stretched_parent() {
    for density in [1.0, 2.0] {
        let mut bench = Bench::new(PLUGINS, density);
        let parent = bench.spawn(Spawnable::Empty, None, Vec3::X * -2.0);
        bench.set(parent, "Transform", "rotation", Quat::from_rotation_y(-0.6));
        bench.set(parent, "Transform", "scale", Vec3::new(3.0, 2.0, 1.0));
        let entity = arrow(&mut bench, Some(parent), Vec3::X * -2.0);
        let core = &bench.panels().core;
        let world_from_local = core.shown().stage.world_from_local(entity).unwrap();
        let tip = |bench: &mut Bench| {
            world_from_local.transform_point3(bench.get(entity, "Arrow", "tip"))
        };
        let start = tip(&mut bench);

        let dot = bench.project(start);
        let beyond = dot + vec2(0.0, 15.0);
        bench.click_with(beyond, PointerButton::Secondary, Modifiers::NONE);
        assert_eq!(bench.selection(), []);
        let within = dot + vec2(0.0, 13.0);
        bench.click_with(within, PointerButton::Secondary, Modifiers::NONE);
        assert_eq!(bench.selection(), [entity]);

        bench.drag(start + Vec3::X, start + Vec3::X * 2.5);
        assert_near(tip(&mut bench), start + Vec3::X * 1.5);
        assert_eq!(translation(&mut bench, entity), Vec3::ZERO);
        bench.ask(Command::Undo);
        assert_eq!(tip(&mut bench), start);

        // Scale goes back to the entity, whose gizmo's centre scales evenly.
        bench.key(Key::R);
        let origin = bench.project(Vec3::X * -2.0);
        bench.hold(origin, origin + vec2(84.0, 0.0));
        bench.release(origin + vec2(84.0, 0.0));
        let scale: Vec3 = bench.get(entity, "Transform", "scale");
        let is_even = scale.x > 1.9 && scale.abs_diff_eq(Vec3::splat(scale.x), 1e-5);
        assert!(is_even, "{scale}");
        assert_eq!(tip(&mut bench), start);
    }
}

#[test]
fn a_drop_rests_on_the_surface_under_the_pointer() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    cube(&mut bench, Vec3::Y);
    let top = bench.project(Vec3::new(0.2, 1.5, 0.1));
    bench.hold(egui::pos2(800.0, 400.0), top);
    let payload = DragPayload::Spawnable(Spawnable::Primitive(Primitive::Sphere));
    egui::DragAndDrop::set_payload(&bench.harness.ctx, payload);
    bench.release(top);
    let sphere = bench.selection()[0];
    assert_near(translation(&mut bench, sphere), Vec3::new(0.2, 2.0, 0.1));
}

#[test]
fn a_drop_passes_through_what_is_locked() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let locked = cube(&mut bench, Vec3::Y * 0.5);
    bench.panels().hidden.locked.insert(locked);
    let behind = Vec3::new(-0.2, 0.0, -0.6);
    let payloads = [
        DragPayload::File("assets/wall.png".into()),
        DragPayload::Spawnable(Spawnable::Empty),
    ];
    for payload in payloads {
        let at = bench.project(behind);
        bench.hold(egui::pos2(800.0, 400.0), at);
        egui::DragAndDrop::set_payload(&bench.harness.ctx, payload);
        bench.release(at);
    }
    let dropped = bench.selection()[0];
    assert_near(translation(&mut bench, dropped), behind);
    let texture: TextureRef = bench.get(locked, "Material", "texture");
    assert_eq!(texture.path(), None);
}

/// How many lines of the last frame have the colour of a solid collider, at full strength or faded.
fn outline_segments(bench: &Bench) -> usize {
    let is_outline = |shape: &&egui::epaint::ClippedShape| match shape.shape {
        egui::Shape::LineSegment { stroke, .. } => {
            stroke.width <= 1.25 && stroke.color.g() > stroke.color.r().saturating_add(30)
        }
        _ => false,
    };
    bench
        .harness
        .output()
        .shapes
        .iter()
        .filter(is_outline)
        .count()
}

#[test]
fn a_colliders_side_is_dragged_in_one_step_while_its_outline_shows() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let entity = cube(&mut bench, Vec3::ZERO);
    bench.set(entity, "Transform", "scale", Vec3::splat(2.0));
    bench.ask(Command::Add(Target::new(entity, "Collider")));
    bench.ask(Command::Select(vec![entity]));
    assert!(outline_segments(&bench) >= 12);
    let extent = |bench: &mut Bench| ["size", "offset"].map(|it| bench.get(entity, "Collider", it));
    // This side's handle lies on the gizmo's arm.
    bench.drag(Vec3::X, Vec3::X * 3.0);
    let [size, offset]: [Vec3; 2] = extent(&mut bench);
    assert_near(size, Vec3::new(2.0, 1.0, 1.0));
    assert_near(offset, Vec3::X * 0.5);
    assert_eq!(translation(&mut bench, entity), Vec3::ZERO);
    bench.ask(Command::Undo);
    assert_eq!(extent(&mut bench), [Vec3::ONE, Vec3::ZERO]);

    bench.ask(Command::Play);
    assert_eq!(outline_segments(&bench), 0);
    bench.choose("Editor Camera");
    assert!(outline_segments(&bench) >= 12);
    bench.ask(Command::Stop);
    bench.choose("Collider Outlines");
    assert_eq!(outline_segments(&bench), 0);
    bench.drag(Vec3::X, Vec3::X * 3.0);
    assert_near(translation(&mut bench, entity), Vec3::X * 2.0);
    assert_eq!(extent(&mut bench), [Vec3::ONE, Vec3::ZERO]);
}

#[test]
fn a_selected_camera_has_a_preview_outside_play() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let camera = bench.spawn(Spawnable::Camera, None, Vec3::Z * 4.0);
    let eye = |bench: &mut Bench| Some(bench.panels().viewport.camera_preview()?.position);
    assert_eq!(eye(&mut bench), None);
    bench.ask(Command::Select(vec![camera]));
    assert_eq!(eye(&mut bench), Some(Vec3::Z * 4.0));
    let renders = bench.panels().viewport.renders();
    bench.choose("Camera Preview");
    assert_eq!(bench.selection(), [camera]);
    assert_eq!(bench.panels().viewport.renders(), renders);
    bench.set(camera, "Transform", "translation", Vec3::Y);
    assert_eq!(eye(&mut bench), Some(Vec3::Y));

    let preview = |bench: &Bench| bench.harness.get_by_label("Camera Preview").rect();
    let (usual, behind_it) = (preview(&bench), Vec3::new(4.0, 0.0, 2.5));
    assert!(usual.contains(bench.project(behind_it)));
    bench.set(camera, "Transform", "translation", behind_it);
    assert!(!preview(&bench).intersects(usual));
    bench.ask(Command::Play);
    bench.choose("Editor Camera");
    assert_eq!(eye(&mut bench), None);
}

#[test]
fn each_open_document_has_its_own_camera() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let eye = |bench: &mut Bench| bench.panels().viewport.viewpoint().unwrap().view.position;
    let (untitled, path) = (bench.panels().core.shown().view.scene.id, MAIN.to_owned());
    bench.ask(Command::OpenBeside { path: path.clone() });
    assert!(eye(&mut bench).distance(EYE) > 1.0, "the scene is framed");
    bench.panels().viewport.look_at(Vec3::ONE, Vec3::ZERO);
    bench.ask(Command::Activate(untitled));
    assert_near(eye(&mut bench), EYE);
    bench.ask(Command::OpenBeside { path });
    assert_near(eye(&mut bench), Vec3::ONE);
}

#[test]
fn a_tool_gets_each_hit_of_a_drag_as_one_undo_step() {
    let source = "#[derive(EditorMenuPlugin)] #[plugin(tool)] struct Dropper {}
        impl MenuPlugin for Dropper {
            fn on_tool_input(&mut self, cx: &mut Context, input: &ToolInput) {
                let made = cx.spawn(\"Drop\");
                cx.transform_of_mut(made).translation = input.hit.unwrap().point;
            }
        }";
    let mut bench = Bench::new(source, 1.0);
    cube(&mut bench, Vec3::ZERO);
    bench.panels().tool = Some("Dropper");
    let (from, to) = (Vec3::new(-0.4, 0.5, 0.0), Vec3::new(0.4, 0.5, 0.0));
    bench.drag(from, to);
    let roots = |bench: &mut Bench| bench.panels().core.shown().view.outline.roots().to_vec();
    let made = roots(&mut bench);
    assert_eq!(
        made.len(),
        6,
        "the cube, a press, three moves and a release"
    );
    assert_near(translation(&mut bench, made[1]), from);
    assert_near(translation(&mut bench, made[5]), to);
    bench.ask(Command::Undo);
    assert_eq!(roots(&mut bench).len(), 1);
}

#[test]
fn only_a_change_is_rendered_and_play_looks_through_the_games_camera() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    let place = Vec3::new(2.0, 2.0, 4.0);
    let camera = bench.spawn(Spawnable::Camera, None, place);
    let icon = bench.project(place);
    bench.click(icon);
    assert_eq!(bench.selection(), [camera]);
    let (origin, renders) = (bench.project(Vec3::ZERO), bench.panels().viewport.renders());
    bench.harness.hover_at(origin);
    bench.harness.run_steps(5);
    assert_eq!(bench.panels().viewport.renders(), renders);

    bench.ask(Command::Play);
    assert!(bench.project(place.with_z(0.0)).distance(origin) < 0.1);
    assert!(bench.panels().viewport.renders() > renders);
    bench.choose("Editor Camera");
    assert_eq!(bench.project(Vec3::ZERO), origin);
}

#[test]
fn a_thumbnail_is_made_once_and_again_when_its_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("wall.png");
    let source = file.clone();
    let assets = tenon_stage::Assets::new(move |_: &str| std::fs::read(&source));
    let mut thumbnails = tenon_viewport::Thumbnails::new(&create_render_state(
        default_wgpu_setup(),
        Default::default(),
    ));
    let ctx = egui::Context::default();
    for (width, height, size) in [(400, 200, vec2(160.0, 80.0)), (10, 40, vec2(40.0, 160.0))] {
        image::RgbaImage::new(width, height).save(&file).unwrap();
        assets.file_changed("assets/wall.png");
        assets.texture("assets/wall.png");
        assets.wait();
        let made = thumbnails.get(&ctx, &assets, "assets/wall.png").unwrap();
        assert_eq!(made.size, size);
        assert_eq!(thumbnails.get(&ctx, &assets, "assets/wall.png"), Some(made));
    }
}

#[test]
fn a_vast_backdrop_does_not_shrink_a_scene_that_opens() {
    let mut bench = Bench::new(PLUGINS, 1.0);
    bench.project.write(
        "scenes/sea.scene.json",
        r#"{"format": 1, "entities": {
            "1": {"components": {"Mesh": {"primitive": "Plane"}, "Transform": {"scale": [900, 1, 900]}}},
            "2": {"components": {"Mesh": {}, "Transform": {"translation": [0, 1, 0]}}},
            "3": {"components": {"Camera": {}, "Transform": {"translation": [0, 1, 8]}}}}}"#,
    );
    cube(&mut bench, Vec3::ZERO);
    let path = "scenes/sea.scene.json".into();
    bench.ask(Command::Open {
        path,
        discard: true,
    });
    let eye = bench.panels().viewport.viewpoint().unwrap().view.position;
    assert!(eye.distance(Vec3::new(0.0, 1.0, 8.0)) < 3.0, "{eye}");
}
