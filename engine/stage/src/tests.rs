//! Stages that follow real worlds.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use tenon_assets::Model;
use tenon_engine::{AssetRoot, World};
use tenon_schema::{
    Camera, Disabled, Entity, Geometry, Light, LightKind, Material, Mesh, Primitive, Transform,
};

use crate::{ColumnCursor, Lens, Ray, Stage, View, open_assets};

fn synced(world: &World) -> Stage {
    let mut stage = Stage::new(open_assets(AssetRoot::default()));
    stage.sync(world);
    stage
}

fn spawn(
    world: &mut World,
    primitive: Primitive,
    position: Vec3,
    parent: Option<Entity>,
) -> Entity {
    let entity = world.spawn("thing", parent).unwrap();
    world.set(entity, &Transform::from_translation(position));
    world.set(entity, &Mesh::from(primitive));
    entity
}

fn sun() -> Light {
    Light {
        kind: LightKind::Directional,
        ..Light::default()
    }
}

fn down_at(x: f32, z: f32) -> Ray {
    Ray {
        origin: Vec3::new(x, 10.0, z),
        direction: Vec3::NEG_Y,
    }
}

fn picked(stage: &Stage, ray: Ray) -> Option<Entity> {
    stage.pick(ray).map(|hit| hit.entity)
}

#[test]
fn any_run_of_edits_leaves_the_stage_like_the_world() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut world = World::default();
    let (mut stage, mut alive, mut hidden) = (synced(&world), Vec::new(), Vec::new());
    let everything = View::looking_at(Vec3::Z * 1000.0, Vec3::ZERO, 1.0).frustum();
    for _ in 0..250 {
        for _ in 0..random.u8(1..10) {
            let entity = random.choice(&alive).copied();
            let other = random.choice(&alive).copied().filter(|_| random.bool());
            let position = Vec3::new(random.f32(), random.f32(), random.f32());
            match (random.u8(..12), entity) {
                (0, Some(entity)) => world.remove(entity),
                // A cycle is refused, and changes nothing.
                (1..4, Some(entity)) => drop(world.set_parent(entity, other, None)),
                (4..7, Some(entity)) => {
                    let mut transform = Transform::from_translation(position.round());
                    transform.rotation = Quat::from_rotation_y(f32::from(random.u8(..2)));
                    world.set(entity, &transform);
                }
                (7, Some(entity)) => {
                    hidden = [Some(entity), other].into_iter().flatten().collect();
                    stage.set_hidden(hidden.iter().copied());
                }
                (8, Some(entity)) if random.u8(..4) == 0 => world.set(entity, &Disabled {}),
                _ => alive.push(spawn(&mut world, Primitive::Cube, position, other)),
            }
            alive.retain(|&entity| world.contains(entity));
        }
        stage.sync(&world);
        for &entity in &alive {
            let staged = stage.world_from_local(entity).unwrap();
            assert!(staged.abs_diff_eq(world.world_from_local(Some(entity)), 1e-4));
        }
        let shown = |entity: &Entity| {
            let mut lineage = std::iter::successors(Some(*entity), |&e| world.parent(e));
            world.is_enabled(*entity) && !lineage.any(|e| hidden.contains(&e))
        };
        let expected: Vec<_> = alive.iter().copied().filter(shown).collect();
        assert_eq!(stage.select(&everything), expected);
    }
    assert!(alive.len() > 64);
}

#[test]
fn what_is_under_a_disabled_entity_gives_no_light_and_is_no_camera() {
    let mut world = World::default();
    let [off, rig, spare] = ["off", "rig", "spare"].map(|name| world.spawn(name, None).unwrap());
    world.set(off, &Disabled {});
    world.set(rig, &sun());
    world.set(rig, &Camera::default());
    world.set(spare, &Camera::default());
    let mut stage = synced(&world);
    for (parent, camera, suns) in [(Some(off), spare, 0), (None, rig, 1)] {
        world.set_parent(rig, parent, None).unwrap();
        stage.sync(&world);
        assert_eq!(stage.game_camera(), Some(camera));
        assert_eq!(stage.suns().len(), suns);
    }
}

#[test]
fn an_edit_beside_a_large_group_leaves_the_group_alone() {
    let mut world = World::default();
    let group = world.spawn("group", None).unwrap();
    let neighbour = spawn(&mut world, Primitive::Cube, Vec3::ZERO, None);
    for i in 0..2000 {
        spawn(&mut world, Primitive::Cube, Vec3::X * i as f32, Some(group));
    }
    let (mut stage, mut seen) = (synced(&world), ColumnCursor::default());
    stage.placements().catch_up(&mut seen);
    let revision = stage.revision();
    stage.sync(&world);
    assert_eq!(stage.revision(), revision);

    world.set(neighbour, &Transform::from_translation(Vec3::Y));
    stage.sync(&world);
    let changed = stage.placements().catch_up(&mut seen);
    assert_eq!(changed.into_iter().flatten().count(), 256);
    assert!(stage.revision() > revision);
    assert_eq!(stage.subtree_bounds(group).unwrap().max().x, 1999.5);
}

#[test]
fn another_world_replaces_the_first() {
    let mut edited = World::default();
    let first = spawn(&mut edited, Primitive::Cube, Vec3::ZERO, None);
    let mut played = edited.clone();
    played.remove(first);
    let second = spawn(&mut played, Primitive::Cube, Vec3::X * 5.0, None);
    let mut stage = synced(&edited);
    for (world, expected) in [
        (&played, [None, Some(second)]),
        (&edited, [Some(first), None]),
    ] {
        stage.sync(world);
        let found = [0.0, 5.0].map(|x| picked(&stage, down_at(x, 0.0)));
        assert_eq!(found, expected);
    }
}

#[test]
fn a_pick_meets_the_nearest_visible_triangle() {
    let mut world = World::default();
    let floor = spawn(&mut world, Primitive::Plane, Vec3::ZERO, None);
    let mut flattened = Transform::IDENTITY;
    flattened.scale = Vec3::new(-8.0, 0.0, 8.0);
    world.set(floor, &flattened);
    let ball = spawn(&mut world, Primitive::Sphere, Vec3::Y * 2.0, None);
    // The rays start inside this cube, where it is not drawn.
    spawn(&mut world, Primitive::Cube, Vec3::Y * 10.0, None);
    let stage = synced(&world);

    let hit = stage.pick(down_at(0.0, 0.0)).unwrap();
    assert!(hit.entity == ball && hit.point.abs_diff_eq(Vec3::Y * 2.5, 1e-4));
    assert!((hit.distance - 7.5).abs() < 1e-4);
    let past_the_corner = stage.pick(down_at(0.45, 0.45)).unwrap();
    assert!(past_the_corner.entity == floor && past_the_corner.normal.abs_diff_eq(Vec3::Y, 1e-4));
    let past_the_ball = stage.pick_where(down_at(0.0, 0.0), |entity| entity != ball);
    assert_eq!(past_the_ball.unwrap().entity, floor);
}

#[test]
fn a_box_selects_by_triangles_and_not_by_bounds() {
    let mut world = World::default();
    let ball = spawn(&mut world, Primitive::Sphere, Vec3::ZERO, None);
    let view = View {
        lens: Lens::Orthographic { height: 1.0 },
        ..View::looking_at(Vec3::Z * 3.0, Vec3::ZERO, 1.0)
    };
    let stage = synced(&world);
    let select = |from, to| stage.select(&view.frustum_between(Vec2::splat(from), Vec2::splat(to)));
    assert_eq!(select(0.0, 0.1), []);
    assert_eq!(select(0.0, 0.2), [ball]);
    assert_eq!(select(0.401, 0.402), [ball]);
}

#[test]
fn generated_geometry_gets_normals_and_outlasts_a_material_edit() {
    let mut world = World::default();
    let entity = world.spawn("ramp", None).unwrap();
    let triangle = |size: f32| Geometry {
        positions: vec![Vec3::ZERO, Vec3::Z * size, Vec3::X * size],
        indices: vec![0, 1, 2],
        ..Geometry::default()
    };
    let mesh = |stage: &Stage| {
        let drawn = stage.drawn_under(&[entity]).next().unwrap();
        let model = stage.appearance(drawn.appearance).unwrap();
        model.parts()[0].mesh.clone()
    };
    world.set_geometry(entity, Some(triangle(1.0))).unwrap();
    let mut stage = synced(&world);
    let first = mesh(&stage);
    assert_eq!(first.vertices()[0].normal, [0.0, 1.0, 0.0]);

    let unlit = Material {
        unlit: true,
        ..Material::default()
    };
    world.set(entity, &unlit);
    stage.sync(&world);
    assert!(Arc::ptr_eq(&mesh(&stage), &first));
    world.set_geometry(entity, Some(triangle(4.0))).unwrap();
    stage.sync(&world);
    assert_eq!(picked(&stage, down_at(1.5, 1.5)), Some(entity));
    assert_eq!(Arc::strong_count(&first), 1, "the old mesh is let go");
}

#[test]
fn the_game_looks_through_the_camera_of_highest_priority() {
    let mut world = World::default();
    assert!(synced(&world).game_view(1.0).frustum().contains(Vec3::ZERO));
    for (x, priority) in [(1.0, 0), (2.0, 5), (3.0, 5)] {
        let entity = spawn(&mut world, Primitive::Cube, Vec3::X * x, None);
        let camera = Camera {
            priority,
            orthographic: true,
            ..Camera::default()
        };
        world.set(entity, &camera);
    }
    let view = synced(&world).game_view(1.0);
    assert_eq!(view.position, Vec3::X * 2.0);
    assert_eq!(view.lens, Lens::Orthographic { height: 10.0 });
}

#[test]
fn lights_follow_their_parents_and_go_out_when_hidden() {
    let mut world = World::default();
    let parent = spawn(&mut world, Primitive::Cube, Vec3::X, None);
    let light = spawn(&mut world, Primitive::Cube, Vec3::Y, Some(parent));
    let mut stage = synced(&world);
    let frustum = stage.game_view(1.0).frustum();
    assert_eq!(stage.suns().len(), 1, "the default sun");

    world.set(light, &Light::default());
    stage.sync(&world);
    assert_eq!(stage.suns().len(), 0);
    assert_eq!(stage.lamps(&frustum)[0].position, Vec3::X + Vec3::Y);
    world.set(light, &sun());
    stage.sync(&world);
    assert_eq!(stage.suns()[0].direction, Vec3::NEG_Z);
    assert_eq!(stage.lamps(&frustum).len(), 0);
    stage.set_hidden([parent]);
    assert_eq!(stage.suns(), []);
}

#[test]
fn no_path_from_a_scene_or_a_model_leaves_the_assets() {
    let project = tempfile::tempdir().unwrap();
    let file = |name| project.path().join(name);
    std::fs::create_dir(file("assets")).unwrap();
    std::fs::write(file("private.glb"), "").unwrap();
    let climber =
        r#"{"asset":{"version":"2.0"},"buffers":[{"uri":"../private.glb","byteLength":1}]}"#;
    std::fs::write(file("assets/climber.gltf"), climber).unwrap();
    let absolute = file("private.glb");
    let cases = [
        ("assets/../private.glb", "not a path inside assets/"),
        ("assets/climber.gltf", "not a path inside assets/"),
        (absolute.to_str().unwrap(), "outside the assets folder"),
        #[cfg(unix)]
        ("assets/link.glb", "is a link"),
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink(&absolute, file("assets/link.glb")).unwrap();

    for (path, expected) in cases {
        let mut world = World::default();
        let entity = world.spawn("model", None).unwrap();
        let mesh = Mesh {
            model: path.into(),
            ..Mesh::default()
        };
        world.set(entity, &mesh);
        let mut stage = Stage::new(open_assets(AssetRoot::new(project.path())));
        stage.sync(&world);
        stage.finish_loading();
        let problem = stage.assets().problems()[0].to_string();
        assert!(problem.contains(path), "{problem}");
        assert!(problem.contains(expected), "{problem}");
        assert_eq!(stage.bounds(entity), Some(Model::placeholder().bounds()));
    }
}
