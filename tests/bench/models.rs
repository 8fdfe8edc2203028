//! Frames with models' nodes, up to where the scene is ready to draw, against the nearest scenes without.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../models/tank.rs"]
mod tank;

use std::sync::Arc;

use tenon_engine::{AssetRoot, FIXED_DT, ProjectContent, Session, SessionSettings, World};
use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::{Animator, Catalog, Entity, Mesh, Mode, ModelNode, Primitive, Transform};
use tenon_stage::{Stage, open_assets};

use crate::measure::{compare, seconds};

const TANK: &str = "assets/tank.gltf";
const FRAMES: u32 = 20;

struct Army {
    session: Session,
    stage: Stage,
    /// Those that are turned in each frame.
    turrets: Vec<Entity>,
}

impl Army {
    /// `equip` fills one tank's entity, and gives its turret if that is to turn.
    fn new(
        root: &AssetRoot,
        count: u32,
        equip: impl Fn(&mut World, Entity) -> Option<Entity>,
    ) -> Self {
        let content = ProjectContent {
            root: root.clone(),
            ..ProjectContent::default()
        };
        let settings = SessionSettings {
            mode: Mode::Play,
            ..SessionSettings::default()
        };
        let catalog = Arc::new(Catalog::default());
        let mut session = Session::new(Vec::new(), catalog, content, settings).unwrap();
        let world = session.world_mut();
        let turrets = (0..count).filter_map(|index| {
            let tank = world.spawn("Tank", None).unwrap();
            let at = Vec3::new((index % 100) as f32, 0.0, (index / 100) as f32) * 4.0;
            world.set(tank, &Transform::from_translation(at));
            equip(world, tank)
        });
        let mut army = Self {
            turrets: turrets.collect(),
            stage: Stage::new(open_assets(root.clone())),
            session,
        };
        for _ in 0..2 {
            army.frame();
            army.stage.finish_loading();
        }
        assert!(army.session.take_notes().is_empty());
        army
    }

    fn frame(&mut self) {
        let (world, step) = (self.session.world_mut(), Quat::from_rotation_y(0.01));
        for &turret in &self.turrets {
            world.transform_mut(turret).unwrap().rotation *= step;
        }
        self.session.frame(FIXED_DT).unwrap();
        self.stage.sync(self.session.world());
    }

    fn time(&mut self) -> f64 {
        seconds(|| (0..FRAMES).for_each(|_| self.frame())) / f64::from(FRAMES)
    }
}

fn show_tank(world: &mut World, tank: Entity) {
    let model = TANK.into();
    world.set(
        tank,
        &Mesh {
            model,
            ..Mesh::default()
        },
    );
}

fn node(world: &mut World, tank: Entity, name: &str) -> Entity {
    let node = world.spawn(name, Some(tank)).unwrap();
    world.set(node, &ModelNode::from(name));
    node
}

fn cube(world: &mut World, parent: Entity) {
    let cube = world.spawn("Part", Some(parent)).unwrap();
    world.set(cube, &Mesh::from(Primitive::Cube));
}

fn animate(world: &mut World, tank: Entity) {
    show_tank(world, tank);
    let clip = TANK.into();
    world.set(
        tank,
        &Animator {
            clip,
            ..Animator::default()
        },
    );
}

pub fn run() {
    let project = tempfile::tempdir().unwrap();
    std::fs::create_dir(project.path().join("assets")).unwrap();
    std::fs::write(project.path().join(TANK), tank::tank().to_string()).unwrap();
    let root = AssetRoot::new(project.path());
    for count in [1000, 10_000] {
        let mut whole = Army::new(&root, count, |world, tank| {
            show_tank(world, tank);
            Some(node(world, tank, "Turret"))
        });
        let mut cut_up = Army::new(&root, count, |world, tank| {
            let turret = world.spawn("Turret", Some(tank)).unwrap();
            for parent in [tank, tank, turret, turret] {
                cube(world, parent);
            }
            Some(turret)
        });
        let label = format!("{count} turning nodes / an entity a part");
        compare(&label, 3.0, 9, |_| whole.time(), |_| cut_up.time());

        let mut held = Army::new(&root, count, |world, tank| {
            animate(world, tank);
            let muzzle = node(world, tank, "Muzzle");
            cube(world, muzzle);
            None
        });
        let mut fixed = Army::new(&root, count, |world, tank| {
            animate(world, tank);
            cube(world, tank);
            None
        });
        let label = format!("{count} clips that carry a thing / that do not");
        compare(&label, 2.0, 9, |_| held.time(), |_| fixed.time());
    }
}
