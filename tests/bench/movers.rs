//! The scene that several parts play: many instances that turn and move.

use tenon_engine::{ProjectContent, Session};
use tenon_migrate::Stored;
use tenon_scene::{Document, Record, SceneFile};
use tenon_schema::Value;
use tenon_wasm::{GuestOptions, Sandbox};

use crate::support::TestProject;

const SOURCE: &str = "
#[derive(ComponentPlugin)]
struct Mover {
    #[attribute(default = 90.0)]
    speed: f32,
    #[attribute(default = vec3(0.1, 0.0, 0.05))]
    velocity: Vec3,
    turned: f32,
}

impl ScenePlugin for Mover {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.turned += self.speed * dt;
        let transform = cx.transform_mut();
        transform.rotation = Quat::from_rotation_y(self.turned.to_radians());
        transform.translation += self.velocity * dt;
    }
}
";

pub fn project() -> TestProject {
    TestProject::with(&format!("{SOURCE}{}", crate::both_ways::STOPWATCH))
}

/// Degrees per second, different for neighbours, so that no branch is always taken.
pub fn speed(index: usize) -> f32 {
    (index * 37 % 360) as f32 - 179.5
}

pub fn block<const N: usize>(values: [(&str, Value); N]) -> Stored {
    Stored {
        values: values.map(|(name, value)| (name.into(), value)).into(),
        ..Stored::default()
    }
}

/// Entities called `E0`, `E1` and so on, in a square around the origin, nearest first.
pub fn scene(count: usize, mut dress: impl FnMut(usize, &mut Record)) -> Document {
    let records = (0..count).map(|index| {
        let ring = index.isqrt();
        let along = index - ring * ring;
        let [x, z] = [along.min(ring), (2 * ring - along).min(ring)]
            .map(|cell| cell.div_ceil(2) as f32 * if cell % 2 == 0 { 2.0 } else { -2.0 });
        let mut record = Record {
            order: (index as i64).into(),
            ..Record::new(format!("E{index}"))
        };
        record.components.insert(
            "Transform",
            block([("translation", Value::floats([x, 0.5, z]))]),
        );
        dress(index, &mut record);
        record
    });
    Document::from_records(records).unwrap()
}

pub fn add_mover(index: usize, record: &mut Record) {
    record
        .components
        .insert("Mover", block([("speed", Value::F32(speed(index)))]));
}

pub fn add_cube(record: &mut Record) {
    record.components.insert("Mesh", Stored::default());
}

pub fn save(project: &TestProject, scene: &Document) {
    SceneFile::new(project.open().main_scene())
        .overwrite(scene)
        .unwrap();
}

pub fn component(project: &TestProject) -> Vec<u8> {
    std::fs::read(project.tenon("build", &[]).ok().trim()).unwrap()
}

/// A scene playing on a wasm guest, as the editor sets one up.
pub fn session(component: &[u8], scene: &Document) -> Session {
    let program = Sandbox::new().unwrap().compile(component).unwrap();
    let guest = program.instantiate(&GuestOptions::default()).unwrap();
    Session::start_scene(
        Box::new(guest),
        ProjectContent::default(),
        scene,
        Default::default(),
    )
    .unwrap()
}
