//! The real `tenon open`, on an X server of its own, with the mouse and the keyboard.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Modifiers, Pos2};

use super::harness::Window;
use crate::support::{LIB, MAIN, PATIENCE, TestProject, run};

/// Has the starter's Spinner say what happens to it.
const NARRATION: &str = r#"impl ScenePlugin for Spinner {
    fn on_editor_changed(&mut self, _cx: &mut Context, _field: &str) { println!("changed to {}", self.speed); }
    fn on_start(&mut self, _cx: &mut Context) { println!("started at {}", self.speed); }
    fn on_stop(&mut self, _cx: &mut Context) { println!("stopped"); }
    fn on_fixed_update(&mut self, cx: &mut Context, _dt: f32) { cx.lock_cursor(true); }"#;

/// Has it add up the mouse's motion from when R is pressed, and tell the sum on L.
const LOOKING: &str = r#"fn on_update(&mut self, cx: &mut Context, dt: f32) {
    static LOOKED: std::sync::Mutex<Vec2> = std::sync::Mutex::new(Vec2::ZERO);
    let mut looked = LOOKED.lock().unwrap();
    *looked += cx.input().look;
    if cx.input().pressed(Key::R) { *looked = Vec2::ZERO; }
    if cx.input().released(Key::R) { println!("counting"); }
    if cx.input().released(Key::L) { println!("looked {looked}"); }"#;

const HERALD: &str = r#"
#[derive(EditorMenuPlugin)] struct Herald {}
impl MenuPlugin for Herald { fn on_load(&mut self, _cx: &mut Context) { println!("plugins are live"); } }"#;

#[test]
fn a_newcomer_adds_tunes_undoes_saves_and_plays() {
    let project = TestProject::new();
    project.replace(LIB, "impl ScenePlugin for Spinner {", NARRATION);
    let update = "fn on_update(&mut self, cx: &mut Context, dt: f32) {";
    project.replace(LIB, update, LOOKING);
    project.append(LIB, HERALD);
    let [cube, add, spinner, speed, reverse, play] = rehearse(&project);
    assert!(!project.read(MAIN).contains("Spinner"));

    let desktop = Desktop::open(&project);
    desktop.within(PATIENCE, "the build", || {
        desktop.logged("plugins are live") > 0
    });
    desktop.until_still();
    for place in [cube, add, spinner, speed] {
        desktop.click(place);
    }
    desktop.act(&["key", "4", "5", "Return"]);
    desktop.until_logged("changed to 45", 1);
    desktop.click(reverse);
    desktop.until_logged("changed to -45", 1);
    desktop.act(&["key", "ctrl+z"]);
    desktop.until_logged("changed to 45", 2);
    assert_eq!(desktop.title(), "main * - project - Tenon");

    desktop.act(&["key", "ctrl+s"]);
    desktop.until("the save", || desktop.title() == "main - project - Tenon");
    let saved = project.read(MAIN);
    assert!(saved.contains("\"speed\": 45"), "{saved}");

    desktop.click(play);
    desktop.until_logged("started at 45", 1);
    desktop.until("the Stop button", || desktop.title().contains("playing"));
    desktop.send(&["mousemove", "640", "300", "key", "r"]);
    desktop.until_logged("counting", 1);
    for by in ["70", "5", "5"] {
        desktop.send(&["mousemove_relative", by, "1"]);
    }
    desktop.send(&["key", "l"]);
    desktop.until_logged("looked", 1);
    assert_eq!(desktop.logged("looked [80, 3]"), 1, "{}", desktop.log());
    desktop.send(&["key", "Escape"]);
    desktop.click(play);
    desktop.until_logged("stopped", 1);
    desktop.until("edit mode", || desktop.title() == "main - project - Tenon");
    desktop.quit();
    assert_eq!(project.read(MAIN), saved);
}

#[test]
fn the_window_comes_back_with_its_edits_after_its_device_is_lost() {
    let project = TestProject::new();
    project.append(LIB, HERALD);
    let cube = Window::built(&project).row("Cube");
    let mut desktop = Desktop::open(&project);
    desktop.within(PATIENCE, "the build", || {
        desktop.logged("plugins are live") > 0
    });
    desktop.until_still();
    desktop.click(cube);
    desktop.act(&["key", "Delete"]);
    desktop.act(&["key", "ctrl+k"]);
    desktop.act(&["type", "restart graphics"]);
    desktop.send(&["key", "Return"]);
    desktop.focus_new_window();
    desktop.until_still();
    assert_eq!(desktop.title(), "main * - project - Tenon");
    desktop.act(&["key", "ctrl+z"]);
    desktop.until("the undo", || desktop.title() == "main - project - Tenon");
    assert_eq!(desktop.logged("plugins are live"), 1);
    desktop.quit();
}

/// Finds where to click, in a window of the same size whose widgets can be found by name.
fn rehearse(project: &TestProject) -> [Pos2; 6] {
    let mut window = Window::built(project);
    let cube = window.row("Cube");
    window.click_row("Cube");
    let [add, spinner] = ["Add Component", "Spinner"].map(|label| {
        let at = window.node(label).rect().center();
        window.click_at(at, Modifiers::NONE);
        at
    });
    let [speed, reverse, play] =
        ["Speed", "Reverse", "Play"].map(|label| window.node(label).rect().center());

    [cube, add, spinner, speed, reverse, play]
}

/// Ends its process when dropped.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop {
    editor: Owned,
    _server: Owned,
    display: String,
    window: String,
    screen: PathBuf,
    log: PathBuf,
}

impl Desktop {
    fn open(project: &TestProject) -> Self {
        let dir = project.user_dir();
        let mut xvfb = Command::new("Xvfb");
        let flags = "-displayfd 1 -nolisten tcp -noreset -screen 0 1280x800x24 -fbdir";
        xvfb.args(flags.split(' ')).arg(&dir);
        xvfb.stdout(Stdio::piped());
        let mut server = Owned(xvfb.spawn().expect("this test needs Xvfb"));
        let mut said = BufReader::new(server.0.stdout.as_mut().unwrap()).lines();
        let number = said.next().unwrap().unwrap();
        let (display, log) = (format!(":{number}"), dir.join("log"));
        fs::write(dir.join("window.json"), r#"{"window_size": [1280, 800]}"#).unwrap();
        let mut tenon = project.command();
        tenon
            .arg("open")
            .arg(project.dir())
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY");
        let editor = Owned(tenon.stderr(File::create(&log).unwrap()).spawn().unwrap());
        let mut desktop = Self {
            editor,
            _server: server,
            display,
            window: String::new(),
            screen: dir.join("Xvfb_screen0"),
            log,
        };
        desktop.focus_new_window();
        desktop
    }

    fn focus_new_window(&mut self) {
        let search = ["search", "--onlyvisible", "--name", "project - Tenon"];
        let mut found = String::new();
        self.until("the window", || {
            found = run(&mut self.xdotool(&search)).stdout.trim().to_owned();
            !found.is_empty() && !found.lines().any(|it| it == self.window)
        });
        self.window = found;
        run(&mut self.xdotool(&["windowfocus", "--sync", &self.window])).ok();
    }

    fn xdotool(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("xdotool");
        command.args(arguments).env("DISPLAY", &self.display);
        command
    }

    fn title(&self) -> String {
        let title = run(&mut self.xdotool(&["getwindowname", &self.window])).ok();
        title.trim().into()
    }

    #[track_caller]
    fn until(&self, what: &str, done: impl FnMut() -> bool) {
        self.within(Duration::from_secs(60), what, done);
    }

    #[track_caller]
    fn within(&self, patience: Duration, what: &str, mut done: impl FnMut() -> bool) {
        let started = Instant::now();
        while !done() {
            assert!(
                started.elapsed() < patience,
                "waited in vain for {what}:\n{}",
                self.log()
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    fn until_logged(&self, text: &str, times: usize) {
        self.until(text, || self.logged(text) >= times);
        self.until_still();
    }

    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    fn logged(&self, text: &str) -> usize {
        self.log().matches(text).count()
    }

    /// Waits as a person would, for the picture to stop changing. A running game never does.
    fn until_still(&self) {
        let (mut picture, mut since) = (Vec::new(), Instant::now());
        self.until("a still picture", || {
            let now = fs::read(&self.screen).unwrap();
            if now != picture {
                (picture, since) = (now, Instant::now());
            }
            since.elapsed() > Duration::from_secs(2) || self.title().contains("playing")
        });
    }

    #[track_caller]
    fn send(&self, arguments: &[&str]) {
        run(&mut self.xdotool(arguments)).ok();
    }

    /// Sends input, and waits for the window to show its effect.
    #[track_caller]
    fn act(&self, arguments: &[&str]) {
        let before = fs::read(&self.screen).unwrap();
        self.send(arguments);
        self.until("the picture to change", || {
            fs::read(&self.screen).unwrap() != before
        });
        self.until_still();
    }

    #[track_caller]
    fn click(&self, at: Pos2) {
        let [x, y] = [at.x, at.y].map(|along| along.round().to_string());
        self.act(&["mousemove", &x, &y, "click", "1"]);
    }

    fn quit(mut self) {
        self.send(&["key", "ctrl+q"]);
        let started = Instant::now();
        while self.editor.0.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < PATIENCE, "the window stays open");
            std::thread::sleep(Duration::from_millis(50));
        }
        assert!(self.editor.0.wait().unwrap().success());
    }
}
