//! 100,000 moving, lit cubes at 1080p. It means something only on a real GPU.
//!
//! On a machine with no Rust, `TENON_BENCH_COMPONENT` names a component that was built elsewhere;
//! where that file is missing, this writes it.

use tenon_engine::{AssetRoot, FIXED_DT};
use tenon_render::{Gpu, Options, Quality, Renderer};
use tenon_schema::glam::Quat;
use tenon_schema::{Attribute, LightKind};
use tenon_stage::{Stage, open_assets};

use crate::measure::{Samples, report, seconds, time};
use crate::movers::{self, block};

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
    let mut session = movers::session(&component(), &scene);
    let gpu = Gpu::open(&wgpu::Instance::default(), None).unwrap();
    let adapter = gpu.adapter.get_info();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
    let (target, mut stage) = (
        renderer.target([1920, 1080]),
        Stage::new(open_assets(AssetRoot::default())),
    );
    stage.sync(session.world());
    let view = stage.overview(target.aspect());

    let frames = if adapter.device_type == wgpu::DeviceType::Cpu {
        5
    } else {
        600
    };
    let (mut held, mut visible) = (None, 0);
    // The editor overlaps these stages on two threads. Here they are added up.
    let mut frame = |index: u32| {
        [
            seconds(|| {
                if index.is_multiple_of(54) {
                    held = Some(session.checkpoint().unwrap());
                }
                session.frame(FIXED_DT).unwrap();
            }),
            seconds(|| stage.sync(session.world())),
            seconds(|| {
                visible = renderer
                    .render(&stage, &view, &Options::default(), &target)
                    .visible
            }),
            seconds(|| {
                gpu.device
                    .poll(wgpu::PollType::wait_indefinitely())
                    .unwrap()
            }),
        ]
    };
    let frames: Vec<[f64; 4]> = (0..frames).map(&mut frame).collect();
    report(
        "A frame of 100,000 moving cubes at 1080p / 1/60 s",
        &frames.iter().map(|stages| stages.iter().sum()).collect(),
        FIXED_DT.into(),
        1.0,
    );
    let [plugins, sync, submit, wait] = std::array::from_fn(|stage| {
        time(
            frames
                .iter()
                .map(|stages| stages[stage])
                .collect::<Samples>()
                .median(),
        )
    });
    println!(
        "  on {}, {visible} in view: plugins {plugins}, stage {sync}, cull and submit {submit}, GPU {wait}",
        adapter.name
    );
}
