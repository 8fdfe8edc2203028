//! The editor's window in egui_kittest.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use tenon_core::{Command, Console, Core, Project, Reply, Target, View};
use tenon_schema::{Entity, Value};
use tenon_window::App;

use crate::support::{PATIENCE, TestProject};

pub struct Window {
    pub harness: Harness<'static, App>,
    pub console: Console,
}

impl Window {
    pub fn start(project: Option<Project>, user_dir: &Path) -> Self {
        // Vulkan loaders have crashed when two threads make their first device at once.
        static STARTING: Mutex<()> = Mutex::new(());
        let _starting = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        let console = Console::default();
        let builder = Harness::builder()
            .with_size([1280.0, 800.0])
            .with_step_dt(1.0 / 60.0)
            .wgpu();
        let harness = builder.build_eframe(|context| {
            App::new(context, project, console.clone(), user_dir.into()).unwrap()
        });
        Self { harness, console }
    }

    /// Opens a trusted project, and waits for its plugins.
    pub fn built(project: &TestProject) -> Self {
        let mut window = Self::start(Some(project.open()), &project.user_dir());
        window.until_built("the first build", |view| view.build.revision > 0);
        window
    }

    /// Opens a project with no code running, which saves a build.
    pub fn unbuilt(project: &TestProject) -> Self {
        std::fs::remove_dir_all(project.user_dir()).unwrap();
        let mut window = Self::start(Some(project.open()), &project.user_dir());
        window.click("Not Now");
        window
    }

    pub fn core(&self) -> &Core {
        self.harness.state().core().unwrap()
    }

    pub fn view<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        read(&self.core().shown().view)
    }

    /// Sends a command past the window, to set a scene up.
    #[track_caller]
    pub fn run(&mut self, command: Command) -> Reply {
        let reply = self.core().ask(command).wait().unwrap();
        self.settle();
        reply
    }

    /// Lets the core and the window each catch up with the other.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.harness.step();
            if let Some(core) = self.harness.state().core() {
                // Only the order of this answer matters.
                let _ = core.ask(Command::Copy(Vec::new())).wait();
            }
        }
        self.harness.step();
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        self.within(Duration::from_secs(60), what, done);
    }

    /// Waits for something that needs a build first.
    #[track_caller]
    pub fn until_built(&mut self, what: &str, done: impl Fn(&View) -> bool) {
        self.within(PATIENCE, what, |window| {
            window
                .view(|view| done(view) || view.build.failure.is_some() && view.build.revision == 0)
        });
        assert!(self.view(done), "no {what}: {:#?}", self.messages());
        self.settle();
    }

    #[track_caller]
    fn within(&mut self, patience: Duration, what: &str, done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !done(self) {
            let labels = || {
                self.harness
                    .query_all_by(|_| true)
                    .filter_map(|node| node.accesskit_node().label().or(node.value()))
                    .collect::<Vec<_>>()
            };
            assert!(
                started.elapsed() < patience,
                "waited in vain for {what}, among {:?}\n{:#?}",
                labels(),
                self.messages()
            );
            std::thread::sleep(Duration::from_millis(50));
            self.harness.step();
        }
    }

    pub fn messages(&self) -> Vec<String> {
        let messages = &self.console.lock().list;
        messages.iter().map(|it| it.text.clone()).collect()
    }

    pub fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    pub fn shows_part(&self, part: &str) -> bool {
        let mut found = self.harness.query_all_by_label_contains(part);
        found.next().is_some()
    }

    /// Of several widgets with this label, a menu's item or else the last.
    #[track_caller]
    pub fn node<'a>(&'a mut self, label: &'a str) -> Node<'a> {
        self.until(label, |window| window.shows(label));
        // A popup finds its size in its first frame.
        self.harness.run_steps(2);
        let nodes = self.harness.query_all_by_label(label);
        nodes
            .max_by_key(|node| node.accesskit_node().role() == Role::MenuItem)
            .unwrap()
    }

    /// The middle of a row of the hierarchy, or of the asset browser's list of places.
    #[track_caller]
    pub fn row(&self, name: &str) -> Pos2 {
        let row = self.harness.get_by_role_and_label(Role::TreeItem, name);
        row.rect().center()
    }

    pub fn has_row(&self, name: &str) -> bool {
        let row = self.harness.query_by_role_and_label(Role::TreeItem, name);
        row.is_some()
    }

    /// The middle of an asset, a message or another item of a list.
    #[track_caller]
    pub fn item(&mut self, name: &str) -> Pos2 {
        self.until(name, |window| {
            let item = window.harness.query_by_role_and_label(Role::ListItem, name);
            item.is_some()
        });
        let item = self.harness.get_by_role_and_label(Role::ListItem, name);
        item.rect().center()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let at = self.node(label).rect().center();
        self.click_at(at, Modifiers::NONE);
    }

    #[track_caller]
    pub fn click_row(&mut self, name: &str) {
        self.click_at(self.row(name), Modifiers::NONE);
    }

    /// Clicks each of `labels`, as when going down a menu.
    #[track_caller]
    pub fn choose(&mut self, labels: &[&str]) {
        labels.iter().for_each(|label| self.click(label));
    }

    pub fn click_at(&mut self, at: Pos2, modifiers: Modifiers) {
        self.press(at, PointerButton::Primary, modifiers, 1);
        self.settle();
    }

    pub fn double_click(&mut self, at: Pos2) {
        self.press(at, PointerButton::Primary, Modifiers::NONE, 2);
        self.settle();
    }

    pub fn right_click(&mut self, at: Pos2) {
        self.press(at, PointerButton::Secondary, Modifiers::NONE, 1);
        self.settle();
    }

    /// Clicks without waiting for the core, which may be busy.
    pub fn press(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers, times: usize) {
        // A second passes, so that this is no double click with the one before.
        self.harness.input_mut().time = Some(self.harness.ctx.time() + 1.0);
        self.harness.step();
        self.harness.input_mut().time = None;
        self.harness.hover_at(pos);
        for pressed in [true, false].repeat(times) {
            let event = Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            };
            self.harness.event_modifiers(event, modifiers);
        }
        self.harness.step();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        for at in [from + vec2(12.0, 0.0), from.lerp(to, 0.5), to, to] {
            self.harness.hover_at(at);
        }
        self.harness.event(Event::PointerButton {
            pos: to,
            button: PointerButton::Primary,
            pressed: false,
            modifiers: Modifiers::NONE,
        });
        self.settle();
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.settle();
    }

    /// Types over what is selected in the focused field, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.type_text(text);
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// Types over all of the focused field, and presses Enter.
    pub fn enter_whole(&mut self, text: &str) {
        self.key(Modifiers::COMMAND, Key::A);
        self.enter(text);
    }

    #[track_caller]
    pub fn entity(&self, name: &str) -> Entity {
        self.view(|view| view.outline.named(name).next())
            .expect(name)
    }

    pub fn names(&self, pick: impl FnOnce(&View) -> Vec<Entity>) -> Vec<String> {
        self.view(|view| {
            pick(view)
                .into_iter()
                .map(|entity| view.outline.get(entity).unwrap().name.into())
                .collect()
        })
    }

    pub fn roots(&self) -> Vec<String> {
        self.names(|view| view.outline.roots().into())
    }

    pub fn children(&self, name: &str) -> Vec<String> {
        let parent = self.entity(name);
        self.names(|view| view.outline.get(parent).unwrap().children.into())
    }

    pub fn selected(&self) -> Vec<String> {
        self.names(|view| view.selection.clone())
    }

    #[track_caller]
    pub fn rename(&mut self, old: &str, new: &str) {
        self.run(Command::Rename {
            entity: self.entity(old),
            name: new.into(),
        });
    }

    /// Adds a component to the starter scene's cube.
    #[track_caller]
    pub fn add_to_cube(&mut self, type_name: &str) -> Target {
        let target = Target::new(self.entity("Cube"), type_name);
        self.run(Command::Add(target.clone()));
        target
    }

    #[track_caller]
    pub fn field(&mut self, target: &Target, name: &str) -> Value {
        let Reply::Value(Value::Map(fields)) = self.run(Command::Get(target.clone())) else {
            panic!("{target:?} has no fields")
        };
        let found = fields.into_iter().find(|(field, _)| field == name);
        found.expect(name).1
    }

    /// Makes the code editor a program that writes down its arguments, and gives the way to read them.
    pub fn fake_code_editor(&mut self, project: &TestProject) -> impl Fn() -> String + use<> {
        let opened = project.user_dir().join("opened");
        self.choose(&["Edit", "Code Editor…"]);
        self.enter_whole(&format!(
            r#"sh -c 'echo "$1" > "$0"' '{}' {{file}}:{{line}}"#,
            opened.display()
        ));
        move || {
            let written = std::fs::read_to_string(&opened).unwrap_or_default();
            written.trim_end().into()
        }
    }
}
