use super::*;

#[test]
fn queries_follow_every_edit_with_no_step() {
    for is_editing in [true, false] {
        let mut rig = Rig {
            is_editing,
            ..Rig::default()
        };
        let (parent, cube) = (rig.spawn([5.0, 0.0, 0.0]), rig.cube([0.0; 3]));
        rig.adopt(parent, cube);
        let expected = Hit {
            entity: rig.entity(cube),
            point: Vec3::new(5.0, 0.5, 0.0),
            normal: Vec3::Y,
            distance: 49.5,
        };
        assert_eq!(rig.below(5.0, 0.0), Some(expected));
        rig.body(cube).kinematic = true;
        rig.transform(parent).translation.x = 7.0;
        rig.transform(parent).scale.y = 3.0;
        rig.collider(cube).offset.y = 1.0;
        assert_eq!(rig.below(5.0, 0.0), None);
        assert_eq!(rig.below(7.0, 0.0).unwrap().point.y, 4.5);
        rig.space.set_disabled(parent, true);
        assert_eq!(rig.below(7.0, 0.0), None);
        rig.space.set_disabled(parent, false);
        assert!(rig.below(7.0, 0.0).is_some());
        rig.physics.hide(&[expected.entity]);
        assert_eq!(rig.physics.overlap(Probe::sphere(Vec3::ZERO, 99.0)), []);
    }
}

#[test]
fn probes_find_what_their_filters_allow() {
    let mut rig = Rig::default();
    let [body, part, zone] = [0.0, 2.0, 4.0].map(|x| rig.block([x, 0.0, 0.0], [1.0; 3]));
    rig.body(body);
    rig.adopt(body, part);
    (rig.collider(part).layer, rig.collider(zone).trigger) = (4, true);
    let (physics, all) = (rig.sync(), Probe::cuboid(Vec3::ZERO, Vec3::splat(20.0)));
    let mut ids = |probe| Vec::from_iter(physics.overlap(probe).iter().map(|it| it.0));
    assert_eq!(ids(all), [1, 2]);
    assert_eq!(ids(all.on_layers(&[4])), [2]);
    assert_eq!(ids(all.with_triggers().except(Entity(1))), [3]);
    assert_eq!(ids(Probe::point(Vec3::X * 2.0)), [2]);
    assert_eq!(ids(Probe::sphere(Vec3::NAN, 1.0)), [0; 0]);

    let ball = Probe::sphere(Vec3::X * 9.0, 1.0);
    let hit = physics.cast(ball, Vec3::NEG_X * f32::MAX).unwrap();
    assert_eq!(hit.entity, Entity(2));
    assert!((hit.distance - 5.5).abs() < 1e-3);
    assert_near(hit.point, [2.5, 0.0, 0.0], 1e-2);
    assert_near(hit.normal, [1.0, 0.0, 0.0], 1e-2);
    assert_eq!(physics.cast(ball, Vec3::NEG_X * 5.0), None);
    let inside = physics.cast(Probe::point(Vec3::ZERO), Vec3::Z).unwrap();
    assert_eq!((inside.distance, inside.normal), (0.0, Vec3::NEG_Z));
}

#[test]
fn a_crowd_is_found_as_it_moves_and_thins() {
    let mut rig = Rig::default();
    let x = |slot: Slot| slot as f32 * 2.0;
    (0..200).for_each(|slot| _ = rig.cube([x(slot), 0.0, 0.0]));
    for round in 0..40 {
        rig.play(1);
        (round * 5..round * 5 + 5).for_each(|slot| rig.destroy(slot));
        for slot in 0..200 {
            let found = rig.below(x(slot), 0.0).map(|hit| hit.entity);
            assert_eq!(found, rig.entity(slot).some());
        }
    }
}

#[test]
fn a_crowd_with_hardly_any_shapes_is_searched_too() {
    let mut rig = Rig::default();
    for slot in 0..50 {
        rig.spawn([slot as f32 * 2.0, 0.0, 0.0]);
        rig.body(slot);
    }
    for slot in 0..4 {
        rig.play(2);
        assert_eq!(rig.below(slot as f32 * 2.0, 0.0), None);
        rig.collider(slot);
        rig.play(2);
        assert!(rig.below(slot as f32 * 2.0, 0.0).is_some());
    }
}

#[test]
fn primitives_generated_meshes_and_models_hold_a_body() {
    let mut rig = Rig::default();
    let [plane, generated, model] = [0.0, 20.0, 40.0].map(|x| rig.spawn([x, 0.0, 0.0]));
    rig.mesh(plane).primitive = Primitive::Plane;
    rig.mesh(generated);
    let sheet = Geometry::surface(4, 4, |u, v| (Vec3::new(u - 0.5, 1.0, v - 0.5), Vec3::Y));
    rig.geometry.insert(generated, Arc::new(sheet.clone()));
    rig.mesh(model).model = "assets/floor.gltf".into();
    for slot in [plane, generated, model] {
        rig.transform(slot).scale = Vec3::new(4.0, 1.0, -4.0);
        rig.cube([slot as f32 * 20.0, 4.0, 0.0]);
    }
    rig.play(200);
    for height in [0.0, 1.0, 2.0] {
        let expected = [height * 20.0, height + 0.5, 0.0];
        assert_near(rig.position(3 + height as Slot), expected, 0.02);
    }
    rig.restyle(generated);
    rig.geometry.insert(generated, Arc::new(sheet));
    rig.play(1);
    assert!(rig.physics.simulated(4).unwrap().is_sleeping());
    assert_eq!(rig.physics.take_problems(), []);

    rig.mesh(model).model = "assets/missing.glb".into();
    let problems = rig.sync().take_problems();
    assert!(matches!(&problems[..], [(Entity(3), text)] if text.contains("missing.glb")));
}

#[test]
fn outlines_cover_descendants_once_and_tell_triggers_apart() {
    let mut rig = Rig::floored();
    let (hero, aura) = (rig.spawn([5.0, 0.0, 0.0]), rig.spawn([0.0, 1.0, 0.0]));
    rig.character(hero);
    rig.collider(aura).trigger = true;
    rig.adopt(hero, aura);
    rig.sync();
    let lines = rig.physics.outlines(&rig.space, [hero, aura].into_iter());
    let colors = lines.chunk_by(|a, b| a.color == b.color).map(|lines| {
        let points = lines.iter().flat_map(|line| match &line.shape {
            MarkerShape::Polyline(points) => points.clone(),
            other => panic!("{other:?}"),
        });
        (lines.len(), points.reduce(Vec3::max).unwrap())
    });
    let [(6, aura), (4, hero)] = colors.collect::<Vec<_>>()[..] else {
        panic!("{lines:?}");
    };
    assert_near(hero, [5.3, 1.8, 0.3], 1e-3);
    assert_near(aura, [5.5, 1.5, 0.5], 1e-3);
}
