//! The processor's time for the whole window's frame while the asset browser is used, among 20,000
//! files and among 200.

use std::fs;

use egui::{Event, Key, Modifiers, MouseWheelUnit, Role, TouchPhase, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tenon_core::{Command, Console};
use tenon_window::App;

use crate::measure::{compare, seconds};
use crate::support::TestProject;

struct Browser {
    harness: Harness<'static, App>,
    project: TestProject,
}

impl Browser {
    /// Half of the files are in `assets/all`, and the rest are in folders of five. They are sounds,
    /// since a thumbnail costs the same among any number.
    fn new(count: usize) -> Self {
        let project = TestProject::new();
        for index in 0..count {
            let folder = match index % 2 {
                0 => project.dir().join("assets/all"),
                _ => project.dir().join(format!("assets/set-{:04}", index / 10)),
            };
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("Step-{index:05}.wav")), "").unwrap();
        }
        project.write("../new.wav", "");
        let builder = Harness::builder().with_size([1280.0, 800.0]).wgpu();
        let harness = builder.build_eframe(|context| {
            let (opened, console) = (Some(project.open()), Console::default());
            App::new(context, opened, console, project.user_dir()).unwrap()
        });
        let mut browser = Self { harness, project };
        browser.ask(Command::Build);
        browser.harness.run_steps(4);
        browser.open("assets/all");
        browser
    }

    fn ask(&self, command: Command) {
        let core = self.harness.state().core().unwrap();
        core.ask(command).wait().unwrap();
    }

    /// Each event that has been queued gets a frame.
    fn frames(&mut self) -> f64 {
        seconds(|| self.harness.step())
    }

    fn open(&mut self, folder: &str) -> f64 {
        let row = self.harness.get_by_role_and_label(Role::TreeItem, folder);
        row.click();
        self.frames()
    }

    fn switch_folder(&mut self, round: u32) -> f64 {
        self.open(["assets", "assets/all"][(round as usize + 1) % 2])
    }

    fn scroll(&mut self, round: u32) -> f64 {
        let grid = self.harness.get_by_label("Assets background").rect();
        self.harness.hover_at(grid.center());
        self.harness.step();
        self.harness.event(Event::MouseWheel {
            source: egui::MouseWheelSource::Wheel,
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, [-300.0, 300.0][round as usize / 2 % 2]),
            phase: TouchPhase::Move,
            modifiers: Modifiers::NONE,
        });
        self.frames()
    }

    /// From the command until the frame that shows the file.
    fn import(&mut self) -> f64 {
        let files = vec![self.project.dir().join("../new.wav")];
        let folder = "assets/all".into();
        let took = seconds(|| self.ask(Command::ImportFiles { files, folder })) + self.frames();
        self.ask(Command::Undo);
        // This is answered once the browser's own question, about what has gone missing, nearly is.
        self.harness.step();
        self.ask(Command::MissingFiles);
        took
    }

    /// One letter, which every file has.
    fn search(&mut self) -> f64 {
        self.harness.get_by_label("Search assets").focus();
        self.harness.key_press(Key::Backspace);
        self.harness.run_steps(2);
        self.harness.event(Event::Text("s".into()));
        self.frames()
    }
}

pub fn run() {
    type Use = fn(&mut Browser, u32) -> f64;
    let uses: [(&str, Use); 4] = [
        (
            "Scrolling assets, among 20,000 files / among 200",
            Browser::scroll,
        ),
        ("  opening a folder", Browser::switch_folder),
        ("  importing a file", |browser, _| browser.import()),
        ("  typing in the search", |browser, _| browser.search()),
    ];
    let [mut large, mut small] = [20_000, 200].map(Browser::new);
    for (label, run) in uses {
        compare(
            label,
            1.5,
            40,
            |round| run(&mut large, round),
            |round| run(&mut small, round),
        );
    }
}
