//! What checkpoints add to a frame.

use tenon_core::{Command, Core, Edit, Reply, Spawnable, Target};
use tenon_engine::{FIXED_DT, Session};
use tenon_schema::{Attribute, PageRange, Path};

use crate::measure::{Samples, compare, seconds, time};
use crate::movers;
use crate::support::TestProject;

/// The editor takes one for each 0.9 s of game time.
const FRAMES_APART: u32 = 54;
const FRAMES: u32 = 10 * FRAMES_APART;

const LARGE: &str = "
#[derive(Resource)]
struct Voxels { cells: Vec<u8> }

#[derive(ComponentPlugin)]
struct Terrain {
    #[attribute] in_resource: usize,
    #[attribute] in_component: usize,
    cells: Vec<u8>,
}

impl ScenePlugin for Terrain {
    fn on_start(&mut self, cx: &mut Context) {
        cx.resource_mut::<Voxels>().cells = vec![1; self.in_resource];
        self.cells = vec![1; self.in_component];
    }
}
";
const LARGE_BYTES: usize = 16 << 20;

pub fn run() {
    many_instances();
    large_values();
}

/// What 16 MiB add to the frames from one checkpoint to the next, with the view kept up to date.
fn large_values() {
    let project = TestProject::with(LARGE);
    let other = TestProject::with(LARGE);
    let small = playing(&other, "in_resource", 0);
    let third = TestProject::with(LARGE);
    // A copy into fresh memory, as a checkpoint's is while the last one is still held.
    let (cells, mut held) = (vec![1_u8; LARGE_BYTES], Vec::new());
    for (label, field) in [
        (
            "A 16 MiB resource, per checkpoint / its copy",
            "in_resource",
        ),
        ("The same in a selected component", "in_component"),
    ] {
        let large = playing(&project, field, LARGE_BYTES);
        compare(
            label,
            1.0,
            75,
            |_| between_checkpoints(&large) - between_checkpoints(&small),
            |_| seconds(|| held = std::hint::black_box(&cells).clone()),
        );
        // The view reads a list's first page after each frame, however long the list is.
        let one_page = playing(&third, field, 2 * PageRange::ITEMS);
        compare(
            "  less what showing any list costs",
            1.0,
            75,
            |_| between_checkpoints(&large) - between_checkpoints(&one_page),
            |_| seconds(|| held = std::hint::black_box(&cells).clone()),
        );
    }
    std::hint::black_box(held);
}

/// An editor that plays a selected `Terrain`, whose `field` is `bytes`.
fn playing(project: &TestProject, field: &str, bytes: usize) -> Core {
    let core = project.core();
    let ask = |command| core.ask(command).wait().unwrap();
    ask(Command::Build);
    ask(Command::NewScene { discard: true });
    let Reply::Entities(made) = ask(Command::Spawn {
        name: String::new(),
        what: Spawnable::Empty,
        parent: None,
        at: None,
    }) else {
        panic!("no entity")
    };
    let target = Target::new(made[0], "Terrain");
    ask(Command::Add(target.clone()));
    ask(Command::Edit {
        target,
        path: Path::field(field),
        edit: Edit::Set(bytes.to_value()),
    });
    ask(Command::Play);
    core
}

/// Each frame is a command of its own, so that each is published.
fn between_checkpoints(core: &Core) -> f64 {
    let step = |_| _ = core.ask(Command::Step { frames: 1 }).wait().unwrap();
    seconds(|| (0..FRAMES_APART).for_each(step))
}

fn many_instances() {
    let component = movers::component(&movers::project());
    let scene = movers::scene(10_000, |index, record| {
        movers::add_mover(index, record);
        movers::add_cube(record);
    });
    let [mut with, mut without] = [(); 2].map(|()| movers::session(&component, &scene));
    let (mut held, mut worst) = (None, Vec::new());
    let frame = |session: &mut Session| session.frame(FIXED_DT).unwrap();
    compare(
        "Mean frame with checkpoints, 10,000 / without",
        1.1,
        15,
        |_| {
            let times: Vec<f64> = (0..FRAMES)
                .map(|index| {
                    seconds(|| {
                        if index % FRAMES_APART == 0 {
                            with.renew_checkpoint(&mut held).unwrap();
                        }
                        frame(&mut with);
                    })
                })
                .collect();
            worst.push(times.iter().copied().fold(0.0, f64::max));
            times.iter().sum::<f64>() / f64::from(FRAMES)
        },
        |_| {
            (0..FRAMES)
                .map(|_| seconds(|| frame(&mut without)))
                .sum::<f64>()
                / f64::from(FRAMES)
        },
    );
    println!(
        "  the worst frame in {FRAMES}: {}",
        time(worst.into_iter().collect::<Samples>().median())
    );
}
