//! Menu items, their hooks, and where their values are kept.

use std::time::{Duration, Instant};

use tenon_core::{Command, Core, Options};

use super::{choose, menus};
use crate::support::{Drive, LIB, MAIN, PATIENCE, TestProject, assert_mentions, json};

const MENUS: &str = r#"
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Detail { #[default] Low, High }

#[derive(EditorMenuPlugin, Debug)]
struct Overlay {
    #[menu(View, "Overlay/Grid", shortcut = "Shift+Ctrl+G")] grid: bool,
    #[menu(View, "Overlay/Detail")] detail: Detail,
    #[menu(Debug, "Cheat", persist = false)] cheat: bool,
}
#[actions]
impl Overlay {
    #[menu(Debug, "Trace")]
    fn trace(&mut self, _: &mut Context, on: bool) { println!("trace {on}"); }
    #[menu(File, "Report", enabled = Self::has_grid)]
    fn report(&mut self, _: &mut Context) { println!("an editor-only report"); }
    #[action(skip)]
    fn has_grid(&self, _: &Context) -> bool { self.grid }
}
impl MenuPlugin for Overlay {
    fn on_load(&mut self, _: &mut Context) { println!("load {self:?}"); }
    fn on_unload(&mut self, _: &mut Context) { println!("unload"); }
    fn on_scene_reset(&mut self, _: &mut Context) { println!("reset"); }
    fn on_play_mode_changed(&mut self, cx: &mut Context, playing: bool) {
        println!("playing {playing}, in the {}", if cx.is_playing() { "game" } else { "editor" });
    }
    fn on_menu_did_change(&mut self, _: &mut Context, root: MenuRoot, path: &str) {
        println!("{root:?}/{path}");
    }
}

#[derive(EditorMenuPlugin)]
struct Census { #[menu(Tools, "Has Sun")] has_sun: bool }
impl MenuPlugin for Census {
    fn on_menu_will_open(&mut self, cx: &mut Context, root: MenuRoot) {
        if root == MenuRoot::Tools { self.has_sun = cx.find("Sun").is_some(); }
    }
}
"#;

/// What a freshly loaded Overlay says.
fn loading(fields: &str, trace: bool) -> Vec<String> {
    let load = format!("load Overlay {{ {fields} }}");
    let trace = format!("trace {trace}");
    let lines = [
        &load,
        "View/Overlay/Grid",
        "View/Overlay/Detail",
        "Debug/Cheat",
        &trace,
        "Debug/Trace",
    ];
    lines.map(String::from).into()
}

#[test]
fn items_keep_their_values_and_hooks_run_in_order() {
    let (project, mut drive) = TestProject::with(MENUS).driven();
    let hooks = |drive: &mut Drive| {
        let mut logs = drive.logs();
        logs.retain(|line| !line.starts_with("Revision"));
        logs
    };
    drive.build();
    let defaults = loading("grid: false, detail: Low, cheat: false", false);
    assert_eq!(hooks(&mut drive), defaults);
    let kinds = json!([
        ["Tools/Has Sun", "toggle"],
        ["View/Overlay/Grid", "toggle"],
        ["View/Overlay/Detail", "radio"],
        ["Debug/Cheat", "toggle"],
        ["Debug/Trace", "toggle"],
        ["File/Report", "command"],
    ]);
    assert_eq!(menus(&mut drive, "kind"), kinds);
    assert_eq!(menus(&mut drive, "shortcut")[1][1], "Ctrl+Shift+G");
    assert_eq!(menus(&mut drive, "enabled")[5][1], false);
    assert_eq!(menus(&mut drive, "value")[0][1], true);
    drive.ok(json!({"do": "delete", "entity": "Sun"}));
    assert_eq!(menus(&mut drive, "value")[0][1], false);
    drive.just("undo");

    let detail = |value: &str| json!({"do": "menu", "path": "View/Overlay/Detail", "value": value});
    drive.fails_with(detail("Ultra"), &["Low, High"]);
    let no_value = json!({"do": "menu", "path": "View/Overlay/Detail"});
    drive.fails_with(no_value, &["Low, High"]);
    drive.ok(detail("High"));
    for path in [
        "View/Overlay/Grid",
        "Debug/Cheat",
        "Debug/Trace",
        "File/Report",
    ] {
        choose(&mut drive, path);
    }
    assert_eq!(
        hooks(&mut drive),
        [
            "View/Overlay/Detail",
            "View/Overlay/Grid",
            "Debug/Cheat",
            "trace true",
            "Debug/Trace",
            "an editor-only report"
        ]
    );
    assert_eq!(drive.status()["scene"]["unsaved"], false);

    let source = project.read(LIB).replace("self.grid", "self.lines");
    let renamed = source.replace("grid: bool", "#[attribute(was = \"grid\")] lines: bool");
    project.write(LIB, renamed);
    drive.build();
    let load = loading("lines: true, detail: High, cheat: true", true);
    let around = |before: &[&str], after: &[&str]| {
        let lines = before
            .iter()
            .copied()
            .chain(load.iter().map(String::as_str));
        Vec::from_iter(lines.chain(after.iter().copied()).map(String::from))
    };
    assert_eq!(hooks(&mut drive), around(&["unload"], &[]));
    drive.just("play");
    let [before, after] = ["playing true, in the editor", "playing true, in the game"];
    assert_eq!(hooks(&mut drive), around(&[before], &[after]));
    drive.just("stop");
    assert_eq!(
        hooks(&mut drive),
        [
            "playing false, in the game",
            "unload",
            "playing false, in the editor"
        ]
    );
    drive.ok(json!({"do": "open", "path": MAIN}));
    assert_eq!(hooks(&mut drive), around(&["unload"], &["reset"]));

    let source = project
        .read(LIB)
        .replace("#[attribute(was = \"grid\")]", "");
    drive.build_source(&project, "");
    assert_eq!(hooks(&mut drive), ["unload"]);
    assert_eq!(menus(&mut drive, "kind"), json!([]));
    drive.finish();

    project.write(LIB, source);
    let mut drive = project.drive_built();
    let kept = loading("lines: true, detail: High, cheat: false", true);
    assert_eq!(hooks(&mut drive), kept);
    let said = drive.finish();
    let last: Vec<_> = said.lines().rev().take(2).collect();
    let is_in_order = last[1].contains("INFO reset") && last[0].contains("INFO unload");
    assert!(is_in_order, "{said}");
    assert_mentions(&project.read(".gitignore"), &[".tenon"]);
    assert_mentions(&project.read(".tenon/menus.json"), &["lines"]);
}

#[test]
fn a_clash_names_both_owners_and_the_game_has_no_menu_code() {
    let rival = |item: &str| {
        format!("{MENUS} #[derive(EditorMenuPlugin)] struct Rival {{ #[menu({item})] on: bool }}")
    };
    let (project, mut drive) = TestProject::with(MENUS).driven();
    let items = menus(&mut drive, "kind");
    for (item, what) in [
        (r#"View, "Overlay/Grid""#, "View/Overlay/Grid"),
        (r#"View, "Overlay""#, "View/Overlay"),
        (
            r#"Tools, "Mine", shortcut = "ctrl+shift+g""#,
            "Ctrl+Shift+G",
        ),
    ] {
        project.write_plugins(&rival(item));
        assert_mentions(&drive.build_fails(), &["`Overlay`", "`Rival`", what]);
        assert_eq!(menus(&mut drive, "kind"), items);
    }

    let finder = r#"#[derive(ComponentPlugin)] struct Finder;
        impl ScenePlugin for Finder {
            fn on_start(&mut self, _: &mut Context) {
                let game = std::fs::read(std::env::current_exe().unwrap()).unwrap();
                // Backwards, so that the search does not find itself.
                for text in ["redniF::snigulp", "troper ylno-rotide", "dirG/yalrevO"] {
                    let text: Vec<u8> = std::hint::black_box(text).bytes().rev().collect();
                    println!("{}", game.windows(text.len()).any(|part| part == text));
                }
            }
        }"#;
    drive.build_source(&project, &format!("{MENUS} {finder}"));
    drive.spawn_with("F", "Finder");
    drive.just("save");
    assert_eq!(project.run_native(1).ok(), "true\nfalse\nfalse\n");
}

#[test]
fn editor_updates_come_only_in_edit_mode() {
    let project = TestProject::with(
        r#"#[derive(EditorMenuPlugin)] struct Clock { #[attribute] ticks: u32 }
        impl MenuPlugin for Clock {
            fn on_editor_update(&mut self, cx: &mut Context, dt: f32) {
                assert!(dt > 0.0);
                self.ticks += 1;
                if cx.is_playing() { println!("updated in play"); }
            }
        }"#,
    );
    let options = Options {
        interactive: true,
        ..project.options()
    };
    let console = options.console.clone();
    let core = Core::open(project.open(), options);
    let until = |done: &dyn Fn(&tenon_core::View) -> bool| {
        let started = Instant::now();
        while !done(&core.shown().view) {
            assert!(started.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    core.ask(Command::Build).wait().unwrap();
    until(&|view| view.panels[0].values[0].as_f64() >= Some(3.0));
    core.ask(Command::Play).wait().unwrap();
    until(&|view| view.play.frame >= 10);
    let messages = &console.lock().list;
    assert!(messages.iter().all(|it| it.text != "updated in play"));
}
