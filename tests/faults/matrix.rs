//! Every kind of fault, in every place where an author's code runs.

use std::fmt::Write;

use super::configure;
use crate::support::{Drive, Json, LIB, MAIN, TestProject, assert_mentions, items, json};

/// The body of `fail`, and what a report says of it.
const KINDS: [(&str, &str); 6] = [
    ("panic!(\"oh no\")", "panicked: oh no"),
    (
        "loop { unsafe { (&raw mut SINK).write_volatile(1) } }",
        "ran for more than 0.5 s",
    ),
    (
        "fail(); unsafe { (&raw mut SINK).write_volatile(1) }",
        "stack overflow",
    ),
    (
        "loop { unsafe { (&raw mut SINK).write_volatile(Vec::<u8>::with_capacity(1 << 20).leak().as_ptr() as usize) } }",
        "memory budget of 32 MiB",
    ),
    (
        "std::thread::sleep(std::time::Duration::from_secs(9999))",
        "blocking call",
    ),
    ("std::process::exit(3)", "called exit"),
];

/// A hook, by its name in reports; its parameters; the modes that it runs in; and the commands that
/// reach it, of which the last faults. Each gets a type of its own.
type Place = (&'static str, &'static str, &'static str, &'static str);

const CX: &str = "(&mut self, cx: &mut Context)";
const TICK: &str = "(&mut self, cx: &mut Context, _: f32)";

const ON_ENTITIES: [Place; 13] = [
    ("on_create", CX, "edit play", "add"),
    ("on_attach", CX, "edit play", "add"),
    ("on_start", CX, "play", "add"),
    ("on_fixed_update", TICK, "play", "add step"),
    ("on_update", TICK, "play", "add step"),
    ("on_stop", CX, "play", "add remove"),
    ("on_detach", CX, "edit play", "add remove"),
    ("drop", "(&mut self)", "edit play", "add set remove"),
    (
        "on_editor_changing",
        "(&mut self, cx: &Context, _: &str) -> Result<(), String>",
        "edit play",
        "add set",
    ),
    (
        "on_editor_changed",
        "(&mut self, cx: &mut Context, _: &str)",
        "edit play",
        "add set",
    ),
    ("act", CX, "edit play", "add action"),
    ("markers", "(&self, _: &mut Markers)", "edit", "add"),
    (
        "geometry",
        "(&self) -> Option<Geometry>",
        "edit play",
        "spawn",
    ),
];

/// These are always loaded, so each faults only while an asset names it.
const IN_MENUS: [Place; 9] = [
    ("command", CX, "edit play", "menu"),
    (
        "enabled",
        "(&self, cx: &Context) -> bool",
        "edit play",
        "menu",
    ),
    (
        "on_menu_will_open",
        "(&mut self, cx: &mut Context, _: MenuRoot)",
        "edit play",
        "menus",
    ),
    (
        "on_menu_did_change",
        "(&mut self, cx: &mut Context, _: MenuRoot, _: &str)",
        "edit play",
        "menu",
    ),
    (
        "on_tool_input",
        "(&mut self, cx: &mut Context, _: &ToolInput)",
        "edit play",
        "tool",
    ),
    (
        "on_play_mode_changed",
        "(&mut self, cx: &mut Context, _: bool)",
        "edit",
        "play",
    ),
    ("on_scene_reset", CX, "edit", "save open"),
    ("on_load", CX, "edit", "save open"),
    ("on_unload", CX, "edit", "save open"),
];

fn type_name(hook: &str) -> String {
    format!("At_{hook}")
}

/// `fail` is on line 2.
fn source(fault: &str) -> String {
    let mut source = format!(
        "static mut SINK: usize = 0;
        #[inline(never)] #[allow(unconditional_recursion)] fn fail() {{ {fault} }}
        #[derive(ComponentPlugin)] struct Witness {{ #[attribute] value: u32 }}
        impl ScenePlugin for Witness {{}}
        #[derive(ComponentPlugin)] struct At_default {{ #[attribute(default = {{ fail(); 1 }})] value: u32 }}
        impl ScenePlugin for At_default {{}}
        #[derive(ComponentPlugin)] #[plugin(version = 1, migrate = |_, _| fail())] struct At_migrate {{ #[attribute] value: u32 }}
        impl ScenePlugin for At_migrate {{}}
        #[derive(ComponentPlugin)] struct At_on_reload;
        impl ScenePlugin for At_on_reload {{ fn on_reload(&mut self, _: &mut Context) {{ fail() }} }}\n"
    );
    let ending = |parameters: &str| match parameters.split_once(" -> ") {
        Some((_, "bool")) => "true",
        Some((_, "Option<Geometry>")) => "None",
        Some(_) => "Ok(())",
        None => "",
    };
    for (hook, parameters, ..) in ON_ENTITIES {
        let name = type_name(hook);
        // Describing a type drops its default value.
        let when = if hook == "drop" {
            "if self.value > 0"
        } else {
            ""
        };
        let function = format!(
            "fn {hook}{parameters} {{ {when} {{ fail() }} {} }}",
            ending(parameters)
        );
        let derive = if hook == "geometry" {
            "EntityPlugin"
        } else {
            "ComponentPlugin"
        };
        let blocks = match hook {
            "act" => format!("impl ScenePlugin for {name} {{}} #[actions] impl {name}"),
            "drop" => format!("impl ScenePlugin for {name} {{}} impl Drop for {name}"),
            _ => format!("impl ScenePlugin for {name}"),
        };
        let item = format!("#[derive({derive})] struct {name} {{ #[attribute] value: u32 }}");
        writeln!(source, "{item} {blocks} {{ {function} }}").unwrap();
    }
    for (hook, parameters, ..) in IN_MENUS {
        let name = type_name(hook);
        let function = format!(
            "fn {hook}{parameters} {{ if cx.read_asset(\"assets/armed\").unwrap() == b\"{hook}\" {{ fail() }} {} }}",
            ending(parameters)
        );
        let item = format!("#[menu(Debug, \"{hook}\"");
        let actions = format!("; impl MenuPlugin for {name} {{}} #[actions] impl {name}");
        let rest = match hook {
            "command" => format!("{actions} {{ {item})] {function} }}"),
            "enabled" => format!(
                "{actions} {{ {item}, enabled = Self::enabled)] fn go{CX} {{}} #[action(skip)] {function} }}"
            ),
            _ => format!("{{ {item})] on: bool }} impl MenuPlugin for {name} {{ {function} }}"),
        };
        let option = if hook == "on_tool_input" {
            "#[plugin(tool)]"
        } else {
            ""
        };
        source += &format!("#[derive(EditorMenuPlugin)] {option} struct {name} {rest}\n");
    }
    format!("#![allow(warnings)] use tenon_kit::prelude::*; {source}")
}

fn command(word: &str, hook: &str) -> Json {
    let name = type_name(hook);
    match word {
        "add" | "remove" => json!({"do": word, "entity": "Victim", "type": name}),
        "set" => {
            json!({"do": word, "entity": "Victim", "type": name, "field": "value", "value": 5})
        }
        "action" => json!({"do": word, "entity": "Victim", "name": format!("{name}.{hook}")}),
        "spawn" => {
            json!({"do": word, "name": "Victim of a kind", "kind": name, "parent": "Victim"})
        }
        "menu" => json!({"do": word, "path": format!("Debug/{hook}")}),
        "tool" => {
            json!({"do": word, "type": name, "phase": "press", "origin": [0, 9, 0], "direction": [0, -1, 0]})
        }
        "open" => json!({"do": word, "path": "scenes/main.scene.json"}),
        _ => json!({"do": word}),
    }
}

struct Trial<'a> {
    project: &'a TestProject,
    drive: Drive,
    cause: &'static str,
    /// The latest unsaved edit.
    witness: u32,
}

impl Trial<'_> {
    #[track_caller]
    fn assert_reports(&self, report: &str, hook: &str) {
        let place = format!("{}.{hook}", type_name(hook));
        let (headline, backtrace) = report.split_once('\n').unwrap_or((report, ""));
        assert_mentions(headline, &[&place, self.cause, "plugins/src/lib.rs:2)"]);
        assert_mentions(backtrace, &["plugins::fail at "]);
    }

    /// The one error that the console has had, which a click takes to the line.
    #[track_caller]
    fn console_report(&mut self, hook: &str) -> Json {
        let console = self.drive.just("console");
        let messages = items(&console["messages"]).iter();
        let errors: Vec<_> = messages.filter(|it| it["level"] == "error").collect();
        let [error] = errors[..] else {
            panic!("{hook}, {}: {errors:#?}", self.cause)
        };
        self.assert_reports(error["text"].as_str().unwrap(), hook);
        let file = self.project.dir().join(error["file"].as_str().unwrap());
        let place = (self.project.dir().join(LIB), &json!(2));
        assert_eq!((file, &error["line"]), place);
        error.clone()
    }

    fn run(&mut self, (hook, _, _, words): Place, mode: &str, is_menu: bool) {
        let (context, drive) = (format!("{hook} in {mode}, {}", self.cause), &mut self.drive);
        self.witness += 1;
        drive.set("Cube", "Witness", "value", self.witness);
        drive.ok(json!({"do": "spawn", "name": "Victim"}));
        let mut off = drive.types_off();
        if mode == "play" {
            drive.just("play");
        }
        drive.logs();
        self.project.write("assets/armed", hook);
        let mut commands: Vec<_> = words.split(' ').map(|word| command(word, hook)).collect();
        let last = commands.pop().unwrap();
        commands.into_iter().for_each(|it| drop(drive.ok(it)));
        let answer = drive.ask(last.clone());
        self.project.write("assets/armed", "");

        let report = self.console_report(hook);
        let drive = &mut self.drive;
        // A scene opens whatever its plugins do.
        assert_eq!(answer["ok"], last["do"] == "open", "{context}: {answer}");
        if answer["ok"] == false {
            assert_eq!(answer["error"], report["text"], "{context}");
            assert_eq!(answer["fault"]["hook"], hook, "{context}");
        }
        if !is_menu {
            assert_mentions(report["text"].as_str().unwrap(), &[" on \"Victim"]);
            assert!(report["entity"].is_string(), "{context}");
        }
        if mode == "play" {
            assert_eq!(drive.play_state(), ("faulted".into(), 0), "{context}");
            // The instance is back, as at the checkpoint, so Stop runs its last hooks.
            let is_last = ["on_stop", "on_detach", "drop"].contains(&hook);
            assert_eq!(
                drive.ask(json!({"do": "stop"}))["ok"],
                !is_last,
                "{context}"
            );
            assert_eq!(drive.play_state().0, "editing");
        } else if !["on_unload", "act", "command", "on_tool_input"].contains(&hook) {
            off.push(type_name(hook));
            off.sort();
        }
        assert_eq!(drive.types_off(), off, "{context}");
        assert_eq!(drive.get("Cube", "Witness")["value"], self.witness);
        drive.ok(json!({"do": "delete", "entity": "Victim"}));
    }

    /// Takes the next kind of fault in as a reload in play, which `on_reload` refuses.
    fn switch_to(&mut self, (fault, cause): (&str, &'static str)) {
        self.drive.just("play");
        self.drive.spawn_with("Victim", "At_on_reload");
        self.cause = cause;
        // Only hangs get a short budget, which a busy machine could use up for any other hook.
        let seconds = if cause.starts_with("ran for") {
            0.5
        } else {
            60.0
        };
        let budgets =
            format!("frame-budget-seconds = {seconds}\naction-budget-seconds = {seconds}");
        configure(self.project, &format!("{budgets}\nmemory-budget-mib = 32"));
        self.project.write(LIB, source(fault));
        let error = self.drive.build_fails();
        self.assert_reports(&error, "on_reload");
        self.drive.step(1);
        self.drive.logs();
        self.drive.just("stop");
        self.console_report("default");
        assert_eq!(self.drive.types_off(), ["At_default"]);
    }

    fn open_old_scene(&mut self) {
        self.drive.just("save");
        self.drive
            .ok(json!({"do": "open", "path": "scenes/old.scene.json"}));
        self.console_report("migrate");
        assert_eq!(self.drive.get("Cube", "At_migrate")["value"], 7);
        let error = self.drive.fails(json!({"do": "play"}));
        self.assert_reports(&error, "migrate");
        self.drive.just("switch_off_faulty");
        self.drive.step(1);
        self.drive.just("stop");
        self.drive.ok(command("open", ""));
    }
}

#[test]
fn no_fault_anywhere_stops_the_editor_or_costs_an_edit() {
    let project = TestProject::new();
    project.write(LIB, source(""));
    project.write("assets/armed", "");
    let old = "\"At_migrate\": {\"value\": 7}, \"Material\"";
    let scene = project.read(MAIN);
    let (others, cube) = scene.split_at(scene.find("\"Cube\",").unwrap());
    let cube = cube.replacen("\"Material\"", old, 1);
    project.write("scenes/old.scene.json", format!("{others}{cube}"));

    let mut drive = project.drive();
    drive.ok(json!({"do": "rebuild_on_save", "on": false}));
    drive.build();
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Witness"}));
    // From here on, the game does without the type whose default faults.
    project.write(LIB, source("panic!()"));
    drive.build();
    let mut trial = Trial {
        project: &project,
        drive,
        cause: "",
        witness: 0,
    };
    for kind in KINDS {
        trial.switch_to(kind);
        for mode in ["play", "edit"] {
            let places = ON_ENTITIES.map(|place| (place, false)).into_iter();
            for (place, is_menu) in places.chain(IN_MENUS.map(|place| (place, true))) {
                if place.2.contains(mode) {
                    trial.run(place, mode, is_menu);
                }
            }
        }
        trial.open_old_scene();
    }
    trial.drive.finish();
}
