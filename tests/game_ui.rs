//! Widgets, from the pointer to the hook and the picture.

use crate::support::{Drive, TestProject, json};

const MENU: &str = r#"
#[derive(ComponentPlugin)]
struct Counter {
    #[attribute]
    clicks: u32,
}

impl ScenePlugin for Counter {
    fn on_click(&mut self, cx: &mut Context) {
        self.clicks += 1;
        cx.edit_builtin(cx.entity(), |widget: &mut Widget| widget.clickable = self.clicks < 2);
    }
}
"#;

#[test]
fn a_button_shows_its_state_and_takes_clicks_until_it_is_dim_or_disabled() {
    let project = TestProject::with(MENU);
    let mut drive = project.drive_with("Button", "Widget");
    drive.ok(json!({"do": "add", "entity": "Button", "type": "Counter"}));
    drive.set("Button", "Widget", "kind", "Button");
    drive.set("Button", "Widget", "anchor", "TopLeft");
    drive.set("Button", "Widget", "color", json!([0.0, 0.0, 0.5, 1.0]));
    let after = |drive: &mut Drive, events| {
        drive.input(events);
        drive.step(1);
        let path = project.dir().join("picture.png");
        drive.ok(json!({"do": "screenshot", "path": path, "width": 160, "height": 90}));
        let pixel = image::open(path).unwrap().into_rgba8()[(15, 3)];
        (
            pixel.0,
            drive.get("Button", "Counter")["clicks"].as_u64().unwrap(),
        )
    };
    let over = json!({"pointer": [0.1, 0.04]});
    let (down, up) = (json!({"down": "MouseLeft"}), json!({"up": "MouseLeft"}));

    drive.just("play");
    let (plain, _) = after(&mut drive, json!([]));
    let is_blue = plain[..2] == [0, 0] && plain[2].abs_diff(188) <= 1;
    assert!(is_blue, "{plain:?}");
    let (hovered, _) = after(&mut drive, json!([over]));
    let (pressed, clicks) = after(&mut drive, json!([down]));
    assert!(pressed[2] < plain[2] && plain[2] < hovered[2] && clicks == 0);
    assert_eq!(after(&mut drive, json!([up])), (hovered, 1));
    after(&mut drive, json!([down, up]));
    let (dim, clicks) = after(&mut drive, json!([down, up]));
    assert!(dim[2] < pressed[2] && clicks == 2);
    drive.just("stop");

    drive.ok(json!({"do": "add", "entity": "Button", "type": "Disabled"}));
    drive.just("play");
    let (sky, clicks) = after(&mut drive, json!([over, down, up]));
    assert!(sky[0] > 50 && clicks == 0);
}

const SETTINGS: &str = r#"
use tenon_kit::schema::{Layout, Overflow};

#[derive(ComponentPlugin)]
struct Setting {}

impl ScenePlugin for Setting {
    fn on_click(&mut self, cx: &mut Context) {
        let it: Widget = cx.builtin(cx.entity()).unwrap();
        if it.kind == WidgetKind::Slider { cx.set_bus_volume("music", it.fill); }
        cx.play_sound_on("menu", Sound::new(""));
        println!("{:?} {:?} {} {}", it.kind, it.text, it.checked, cx.bus_volume("music"));
    }
}

#[derive(ComponentPlugin)]
struct Settings {}

impl ScenePlugin for Settings {
    fn on_start(&mut self, cx: &mut Context) {
        let layout = Some(Layout { overflow: Overflow::Fit, ..Layout::default() });
        cx.set_builtin(cx.entity(), Widget { kind: WidgetKind::Panel, layout, ..Widget::default() });
        for kind in [WidgetKind::Slider, WidgetKind::Toggle, WidgetKind::TextField] {
            let row = cx.spawn_child("Row");
            cx.set_builtin(row, Widget { kind, steps: 4, focused: kind == WidgetKind::Slider, ..Widget::default() });
            cx.add::<Setting>(row);
        }
    }
}
"#;

#[test]
fn a_settings_menu_is_worked_through_a_reload_and_replays_the_same_both_ways() {
    let project = TestProject::with(SETTINGS);
    let mut drive = project.drive_with("Menu", "Settings");
    drive.just("save");
    drive.play(1);
    let tap = |key: &str| [json!({"down": key}), json!({"up": key})];
    let first = [
        tap("PadLeft"),
        tap("ArrowDown"),
        tap("Space"),
        tap("Tab"),
        [json!({"text": "Z"}), json!({"compose": "´"})],
    ];
    drive.ok(json!({"do": "input", "events": first.concat()}));
    drive.step(1);
    drive.build_source(&project, &format!("{SETTINGS} fn _other() {{}}"));
    let second = [
        [json!({"compose": null}), json!({"text": "é"})],
        tap("Enter"),
    ];
    drive.ok(json!({"do": "input", "events": second.concat()}));
    drive.step(1);
    drive.assert_logged(&[
        r#"Slider "" false 0.75"#,
        r#"Toggle "" true 0.75"#,
        r#"TextField "Zé" false 0.75"#,
    ]);
    let recording = project.dir().join("menu.jsonl");
    drive.ok(json!({"do": "save_recording", "path": recording}));
    drive.finish();
    let recording = recording.to_str().unwrap();
    project.tenon("verify", &["--replay", recording]).ok();
    let played = project
        .tenon("run", &["--headless", "--replay", recording])
        .ok();
    assert!(played.contains("Zé"), "{played}");
}
