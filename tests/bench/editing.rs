//! Whether editing a large scene costs what editing a small one does.

use tenon_core::{Command, Core, Edit, Spawnable, Target};
use tenon_migrate::Stored;
use tenon_schema::glam::vec3;
use tenon_schema::{Entity, Path, Value};

use crate::measure::{compare, seconds};
use crate::movers;
use crate::support::TestProject;

const ROUNDS: u32 = 400;

/// A type with an action, and one that derives an entity, as most projects have.
const MORE_TYPES: &str = r#"
#[derive(ComponentPlugin)]
struct Lifter { #[attribute] lifts: u32 }
#[actions]
impl Lifter {
    fn lift(&mut self, cx: &mut Context) {
        self.lifts += 1;
        cx.transform_mut().translation.y += 1.0;
    }
}
#[derive(ComponentPlugin)]
struct Fence;
impl ScenePlugin for Fence {
    fn on_attach(&mut self, cx: &mut Context) { cx.spawn_child("Post"); }
}
"#;

/// An open project, and the entities `E0` and `E1`.
struct Open {
    core: Core,
    entities: [Entity; 2],
    _project: TestProject,
}

impl Open {
    fn new(
        project: TestProject,
        count: usize,
        dress: impl FnMut(usize, &mut tenon_scene::Record),
    ) -> Self {
        movers::save(&project, &movers::scene(count, dress));
        let core = project.core();
        core.ask(Command::Build).wait().unwrap();
        let entities =
            ["E0", "E1"].map(|name| core.shown().view.outline.named(name).next().unwrap());
        Self {
            core,
            entities,
            _project: project,
        }
    }

    /// From sending a command until the view and the stage show its effect.
    fn time(&self, command: Command) -> f64 {
        seconds(|| self.core.ask(command).wait().unwrap())
    }
}

fn both(
    label: &str,
    target: f64,
    [large, small]: &[Open; 2],
    command: impl Fn([Entity; 2], u32) -> Command,
) {
    compare(
        label,
        target,
        ROUNDS,
        |round| large.time(command(large.entities, round)),
        |round| small.time(command(small.entities, round)),
    );
}

pub fn run() {
    let splines = [10_000, 10].map(|others| {
        Open::new(TestProject::sample(), others + 1, |index, record| {
            let others = ["SpawnPoint", "Spinner", "Bobber", "SplinePath"];
            // Every hundredth is a spline too; the rest are as cheap to hold as most entities are.
            record.components.insert(
                others[if index % 100 == 0 { 3 } else { index % 3 }],
                Stored::default(),
            );
        })
    });
    for open in &splines {
        open.time(Command::Select(vec![open.entities[0]]));
        open.time(Command::BeginGesture);
    }
    both(
        "Drag a handle, among 10,000 / among 10",
        1.5,
        &splines,
        |[spline, _], round| Command::MoveHandle {
            target: Target::new(spline, "SplinePath"),
            path: Path::field("end"),
            to: vec3(2.0, 1.0 + round as f32 * 0.01, 0.0),
        },
    );
    drop(splines);

    let scenes = [100_000, 1_000].map(|count| {
        let (project, lib) = (movers::project(), "plugins/src/lib.rs");
        project.write(lib, project.read(lib) + MORE_TYPES);
        Open::new(project, count, |index, record| {
            if index == 2 {
                record.components.insert("Fence", Stored::default());
            }
            movers::add_mover(index, record);
            movers::add_cube(record);
        })
    });
    both(
        "Select, among 100,000 / among 1,000",
        2.0,
        &scenes,
        |entities, round| Command::Select(vec![entities[round as usize % 2]]),
    );
    for (what, type_name, path) in [
        ("a transform", "Transform", "translation.y"),
        ("an attribute", "Mover", "speed"),
    ] {
        both(
            &format!("Edit {what}, among 100,000 / among 1,000"),
            2.0,
            &scenes,
            |[entity, _], round| Command::Edit {
                target: Target::new(entity, type_name),
                path: path.parse().unwrap(),
                edit: Edit::Set(Value::F32(1.0 + round as f32 * 0.01)),
            },
        );
    }
    both("Undo, among 100,000 / among 1,000", 2.0, &scenes, |_, _| {
        Command::Undo
    });

    both(
        "Spawn, among 100,000 / among 1,000",
        2.0,
        &scenes,
        |_, _| Command::Spawn {
            name: String::new(),
            what: Spawnable::Empty,
            parent: None,
            at: None,
        },
    );
    // Each round takes another entity.
    let on_each = |what: &str, command: fn(Target) -> Command| {
        let [large, small] = scenes.each_ref().map(|open| {
            let entities = open.core.shown().view.outline.roots().to_vec();
            move |round| open.time(command(Target::new(entities[round as usize], "Lifter")))
        });
        let label = format!("{what}, among 100,000 / among 1,000");
        compare(&label, 2.0, ROUNDS, large, small);
    };
    on_each("Add a component", Command::Add);
    on_each("An action", |target| Command::Action {
        target,
        action: "lift".into(),
    });
    on_each("Remove a component", Command::Remove);
}
