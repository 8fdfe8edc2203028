//! The processor's time for one frame of the whole window, in a large scene and a small one.

use eframe::egui_wgpu::RenderState;
use egui_kittest::Harness;
use tenon_core::{Command, Console, Edit, Target};
use tenon_schema::{Entity, Value};
use tenon_window::App;

use crate::measure::{compare, seconds};
use crate::movers::{self, block};
use crate::support::TestProject;

const IN_VIEW: usize = 1_000;

struct Window {
    harness: Harness<'static, App>,
    gpu: RenderState,
    selected: Entity,
    _project: TestProject,
}

impl Window {
    fn new(count: usize) -> Self {
        let project = movers::project();
        let scene = movers::scene(count, |index, record| {
            movers::add_mover(index, record);
            movers::add_cube(record);
            if index >= IN_VIEW {
                let overhead = Value::floats([
                    (index % 300) as f32 * 2.0,
                    5_000.0,
                    (index / 300) as f32 * 2.0,
                ]);
                record
                    .components
                    .insert("Transform", block([("translation", overhead)]));
            }
        });
        movers::save(&project, &scene);
        let mut gpu = None;
        let harness = Harness::builder()
            .with_size([1280.0, 800.0])
            .wgpu()
            .build_eframe(|context| {
                gpu = context.wgpu_render_state.clone();
                App::new(
                    context,
                    Some(project.open()),
                    Console::default(),
                    project.user_dir(),
                )
                .unwrap()
            });
        let core = harness.state().core().unwrap();
        core.ask(Command::Build).wait().unwrap();
        let selected = core.shown().view.outline.named("E0").next().unwrap();
        core.ask(Command::Select(vec![selected])).wait().unwrap();
        Self {
            harness,
            gpu: gpu.unwrap(),
            selected,
            _project: project,
        }
    }

    /// An entity moves before each frame, so that the viewport has to draw again.
    fn frame(&mut self, round: u32) -> f64 {
        let edit = Edit::Set(Value::F32(1.0 + round as f32 * 0.01));
        let command = Command::Edit {
            target: Target::new(self.selected, "Transform"),
            path: "translation.y".parse().unwrap(),
            edit,
        };
        self.after(command)
    }

    /// The last row is the hardest for the hierarchy to find.
    fn select(&mut self, round: u32) -> f64 {
        let last = *self
            .harness
            .state()
            .core()
            .unwrap()
            .shown()
            .view
            .outline
            .roots()
            .last()
            .unwrap();
        self.after(Command::Select(vec![
            [self.selected, last][round as usize % 2],
        ]))
    }

    fn after(&mut self, command: Command) -> f64 {
        self.harness
            .state()
            .core()
            .unwrap()
            .ask(command)
            .wait()
            .unwrap();
        let took = seconds(|| self.harness.step());
        self.gpu
            .device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        took
    }
}

pub fn run() {
    let [mut large, mut small] = [100_000, IN_VIEW].map(Window::new);
    compare(
        "The window's frame, among 100,000 / among 1,000",
        2.0,
        60,
        |round| large.frame(round),
        |round| small.frame(round),
    );
    compare(
        "  after a new selection",
        2.0,
        60,
        |round| large.select(round),
        |round| small.select(round),
    );
}
