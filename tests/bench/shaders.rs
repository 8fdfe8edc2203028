//! From a shader's save to the first frame that shows it, against a save of the sample's Rust.

use std::sync::{Arc, mpsc};

use tenon_core::{Command, Core, Edit, Target};
use tenon_render::{Gpu, Options, Quality, Renderer};
use tenon_schema::{Path, Value};

use crate::measure::{compare, seconds};
use crate::support::TestProject;

const SHADER: &str = "assets/own.wgsl";

/// It glows red in even rounds and green in odd ones. No driver's cache has seen it.
fn source(helpers: usize, round: u32) -> String {
    let unseen = f64::from(std::process::id() % 1000 * 100 + round);
    let helper = |it| {
        format!(
            "fn wave{it}(at: vec2f) -> f32 {{ return sin(at.x * {it}.0 + time) * cos(at.y + {unseen:?}); }}\n"
        )
    };
    let calls = String::from_iter(
        (0..helpers).map(|it| format!("out.roughness += 0.01 * wave{it}(in.uv);\n")),
    );
    format!(
        "{} fn surface(in: Surface) -> Surface {{ var out = in; {calls} out.color = vec4f(); out.emissive[{}] = 0.7; return out; }}",
        String::from_iter((0..helpers).map(helper)),
        round % 2
    )
}

pub fn run() {
    let project = TestProject::new();
    let (wake, woken) = mpsc::sync_channel(1);
    let wake = Arc::new(move || _ = wake.try_send(()));
    project.write(SHADER, source(1, 101));
    let core = Core::open(
        project.open(),
        tenon_core::Options {
            wake,
            ..project.options()
        },
    );
    core.ask(Command::Build).wait().unwrap();
    let (cube, view) = {
        let shown = core.shown();
        let view = shown.stage.game_view(16.0 / 9.0);
        let mut roots = shown.view.outline.roots().iter().copied();
        (
            roots
                .find(|&it| shown.view.outline.get(it).unwrap().name == "Cube")
                .unwrap(),
            view,
        )
    };
    let (target, path) = (Target::new(cube, "Material"), Path::field("shader"));
    let edit = Edit::Set(Value::Asset(SHADER.into()));
    core.ask(Command::Edit { target, path, edit })
        .wait()
        .unwrap();

    let gpu = Gpu::open(&wgpu::Instance::default(), None).unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
    let target = renderer.target([320, 180]);
    core.shown().stage.finish_loading();
    let center = core.shown().stage.bounds(cube).unwrap().center;
    let pixel: (u32, u32) = (view.project(center).unwrap()
        * tenon_schema::glam::vec2(320.0, 180.0))
    .as_uvec2()
    .into();
    let (mut rust_save, mut saves) = (crate::reload::sample_saves(), 0);
    let (mut round, mut drawn) = (0, 0);
    for helpers in [2, 100] {
        let shader_save = |_| {
            round += 1;
            seconds(|| {
                project.write(SHADER, source(helpers, round));
                loop {
                    woken.recv().unwrap();
                    let mut shown = core.shown();
                    shown.stage.take_loaded();
                    if std::mem::replace(&mut drawn, shown.stage.revision()) == drawn {
                        continue;
                    }
                    renderer.render(&shown.stage, &view, &Options::default(), &target);
                    let color = target.read(&gpu.device, &gpu.queue).unwrap()[pixel].0;
                    if color[round as usize % 2] > 180 && color[1 - round as usize % 2] < 100 {
                        break;
                    }
                }
            })
        };
        let label = format!("Save to drawn, a shader of {helpers} functions");
        compare(&label, 1.0, 10, shader_save, |_| {
            saves += 1;
            rust_save(saves)
        });
    }
}
