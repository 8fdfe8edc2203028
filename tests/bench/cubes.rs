//! 100,000 moving, lit cubes at 1080p: the core plays in real time, and this thread draws each new
//! frame as the window would. It means something only on a real GPU.
//!
//! On a machine with no Rust, `TENON_BENCH_COMPONENT` names a component that was built elsewhere;
//! where that file is missing, this writes it.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tenon_core::{Command, Console, Core, Project};
use tenon_render::{Gpu, Quality, Renderer};
use tenon_scene::SceneFile;
use tenon_schema::glam::Quat;
use tenon_schema::{Attribute, LightKind};

use crate::measure::{Samples, time};
use crate::movers::{self, block};

const DURATION: Duration = Duration::from_secs(10);
const COUNT: usize = 100_000;

fn component() -> Vec<u8> {
    let Some(path) = std::env::var_os("TENON_BENCH_COMPONENT") else {
        return movers::component(&movers::project());
    };
    if !std::fs::exists(&path).unwrap() {
        std::fs::write(&path, movers::component(&movers::project())).unwrap();
    }
    std::fs::read(path).unwrap()
}

pub fn run() {
    let scene = movers::scene(COUNT + 1, |index, record| {
        if index < COUNT {
            movers::add_mover(index, record);
            movers::add_cube(record);
        } else {
            record.components.insert(
                "Light",
                block([("kind", LightKind::Directional.to_value())]),
            );
            record.components.insert(
                "Transform",
                block([("rotation", Quat::from_rotation_x(-1.0).to_value())]),
            );
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("cubes")).unwrap();
    SceneFile::new(project.main_scene())
        .overwrite(&scene)
        .unwrap();
    tenon_scene::write_atomically(&project.dir().join("prebuilt/movers.wasm"), &component())
        .unwrap();

    let (wake, woken) = mpsc::sync_channel(1);
    let options = tenon_core::Options {
        interactive: true,
        consented: true,
        user_dir: folder.path().join("user"),
        console: Console::default(),
        // A full channel means that the window is about to draw anyway.
        wake: Arc::new(move || _ = wake.try_send(())),
    };
    let core = Core::open(project, options);
    // With no Rust, the project's own build fails, and the prebuilt component loads all the same.
    let _ = core.ask(Command::Build).wait();
    core.ask(Command::Play).wait().unwrap();
    assert_eq!(core.shown().view.usage["Mover"].instances as usize, COUNT);

    let gpu = Gpu::open(&wgpu::Instance::default(), None).unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
    let target = renderer.target([1920, 1080]);
    let view = core.shown().stage.overview(target.aspect());
    let (mut finished, mut last_frame, mut visible) = (Vec::<Instant>::new(), 0, 0);
    while finished
        .first()
        .is_none_or(|first| first.elapsed() < DURATION)
    {
        woken.recv().unwrap();
        let shown = core.shown();
        if std::mem::replace(&mut last_frame, shown.view.play.frame) == last_frame {
            continue;
        }
        visible = renderer
            .render(
                &shown.stage,
                &view,
                &tenon_render::Options::default(),
                &target,
            )
            .visible;
        drop(shown);
        gpu.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        finished.push(Instant::now());
    }
    let gaps: Vec<f64> = finished
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).as_secs_f64())
        .collect();
    let rate = gaps.len() as f64 / gaps.iter().sum::<f64>();
    let gaps: Samples = gaps.into_iter().collect();
    let [median, slow] = [0.5, 0.95].map(|fraction| time(gaps.quantile(fraction)));
    println!(
        "{:<52} {median:>10} {slow:>10}",
        "A frame of 100,000 moving cubes at 1080p"
    );
    println!(
        "  {rate:.1} frames a second, of at most 60, with {visible} in view, on {}",
        gpu.adapter.get_info().name
    );
}
