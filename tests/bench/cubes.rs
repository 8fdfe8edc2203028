//! 100,000 moving, lit cubes, or a million particles, at 1080p: the core plays in real time, and this thread draws each new
//! frame as the window would. It means something only on a real GPU.
//!
//! On a machine with no Rust, `TENON_BENCH_COMPONENT` names a component that was built elsewhere;
//! where that file is missing, this writes it.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tenon_core::{Command, Console, Core, Project};
use tenon_render::{Gpu, Quality, Renderer};
use tenon_scene::{Record, SceneFile};
use tenon_schema::glam::Quat;
use tenon_schema::{
    Attribute, Bloom, Builtin, Environment, LightKind, Occlusion, Particles, Value,
};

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

const SHADER: &str = "@parameter @color var ember = vec3f(6.0, 2.0, 0.5);
    fn vertex(in: Vertex) -> Vertex { var out = in; out.position.y += 0.1 * sin(time + in.origin.x); return out; }
    fn surface(in: Surface) -> Surface {
        var out = in;
        out.emissive = ember * smoothstep(0.9, 1.0, sin(in.position.y * 3.0 + time));
        return out;
    }";

pub fn run() {
    play("100,000 moving cubes", COUNT, |_| {}, |_| {});
}

pub fn with_effects() {
    let asset = |path: &str| Value::Asset(path.into());
    let environment = block([
        ("sky", asset("assets/sky.png")),
        ("bloom", Some(Bloom::default()).to_value()),
        ("occlusion", Some(Occlusion::default()).to_value()),
    ]);
    let shaded = |it: &mut Record| {
        it.components
            .insert("Material", block([("shader", asset("assets/own.wgsl"))]))
    };
    let lit = |it: &mut Record| it.components.insert(Environment::NAME, environment.clone());
    play("the cubes with a shader and effects", COUNT, shaded, lit);

    let numbers = [
        ("rate", 5e5),
        ("lifetime", 2.0),
        ("variation", 0.0),
        ("spread_degrees", 360.0),
        ("size", 0.02),
        ("turbulence", 0.2),
    ];
    let particles = block(numbers.map(|(name, it)| (name, Value::F32(it))));
    play(
        "1,000,000 particles",
        0,
        |_| {},
        |it| it.components.insert(Particles::NAME, particles.clone()),
    );
}

/// The scene has `count` cubes and a sun, each with what a function adds to it.
fn play(
    label: &str,
    count: usize,
    dress_cube: impl Fn(&mut Record),
    dress_sun: impl Fn(&mut Record),
) {
    let scene = movers::scene(count + 1, |index, record| {
        if index < count {
            movers::add_mover(index, record);
            movers::add_cube(record);
            dress_cube(record);
        } else {
            dress_sun(record);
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

    tenon_scene::write_atomically(&project.dir().join("assets/own.wgsl"), SHADER.as_bytes())
        .unwrap();
    let sky = image::RgbImage::from_fn(2048, 1024, |x, y| {
        image::Rgb([(y / 4) as u8, (x / 16) as u8, 200])
    });
    sky.save(project.dir().join("assets/sky.png")).unwrap();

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
    assert_eq!(
        core.shown()
            .view
            .usage
            .get("Mover")
            .map_or(0, |it| it.instances as usize),
        count
    );
    core.shown().stage.finish_loading();
    // The first particles have lived their lives by then.
    while core.shown().stage.effect_seconds() < 2.0 {
        woken.recv().unwrap();
    }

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
        let stats = renderer.render(
            &shown.stage,
            &view,
            &tenon_render::Options::default(),
            &target,
        );
        visible = stats.visible + stats.particles;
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
        format!("A frame of {label}")
    );
    println!(
        "  {rate:.1} frames a second, of at most 60, with {visible} in view, on {}",
        gpu.adapter.get_info().name
    );

    core.ask(Command::Pause).wait().unwrap();
    let (shown, options) = (core.shown(), tenon_render::Options::default());
    let frames = [(); 11].map(|()| renderer.time_passes(&shown.stage, &view, &options, &target));
    for (index, (pass, _)) in frames[0].iter().enumerate() {
        let times: Samples = frames.iter().map(|it| it[index].1.as_secs_f64()).collect();
        println!("  {pass:<50} {:>10}", time(times.median()));
    }
}
