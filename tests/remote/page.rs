//! The page in Chromium, against `tenon drive`, in a network namespace.

use std::time::{Duration, Instant};

use tenon_schema::Color;

use super::browser::Browser;
use super::host::Host;
use super::native::CUBE;
use crate::support::{Drive, Json, LIB, TestProject, assert_mentions, items, json};

const PLUGINS: &str = r#"
#[derive(ComponentPlugin)]
struct Lift {
    #[attribute(default = 1.0, range = 0.5..=2.5)] size: f32,
    #[attribute(default = 15.0, range = -360.0..=360.0)] speed: f32,
    #[attribute] note: String,
    #[attribute] held: bool,
    #[attribute] screen: Vec2,
    #[attribute] ramp: tenon_kit::Curve,
    #[attribute] tint: tenon_kit::Gradient,
}
impl ScenePlugin for Lift {
    fn on_editor_changed(&mut self, cx: &mut Context, _: &str) { cx.transform_mut().scale = Vec3::splat(self.size); }
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        (self.held, self.screen) = (cx.input().held(Key::Space), cx.input().screen);
    }
}
#[actions]
impl Lift {
    fn shrink(&mut self, _cx: &mut Context) { self.size = 1.0; }
}
#[derive(EditorMenuPlugin)]
struct Cheats {
    #[menu(Debug, "God Mode")] god: bool,
}
"#;
const MARKUP: &str = "<img src=x onerror=alert(1)>";

struct Rig {
    page: Browser,
    drive: Drive,
    _host: Host,
    project: TestProject,
}

#[test]
fn the_page_shows_and_steers_the_editor() {
    let (project, host) = (TestProject::with(PLUGINS), Host::new(Some("192.168.77.1")));
    let mut drive = host.drive(&project);
    let color = json!(Color::hex(CUBE).to_array());
    drive.set("Cube", "Material", "color", color);
    drive.set("Cube", "Material", "unlit", true);
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Lift"}));
    drive.set("Cube", "Lift", "note", MARKUP);
    drive.ok(json!({"do": "select", "entity": []}));
    let mut rig = Rig {
        page: Browser::start(&host),
        drive,
        _host: host,
        project,
    };
    rig.a_wrong_secret_gets_nothing_and_the_right_one_the_picture();
    rig.a_drag_moves_the_cube_as_one_undo_step();
    rig.controls_and_the_editor_follow_each_other();
    rig.a_number_box_shows_and_sends_true_values();
    rig.rotations_and_colours_follow_a_whole_drag();
    rig.curves_and_gradients_follow_their_keys();
    rig.a_stale_address_costs_a_paired_tab_nothing();
    rig.the_top_bar_fits_a_small_phone();
    rig.a_source_edit_shows_in_the_picture_and_the_controls();
    rig.keys_reach_the_game_until_the_page_goes();
    rig.fingers_steer_a_phone_on_the_local_network();
    rig.a_disconnected_client_stays_out();
    assert_eq!(rig.page.complaints, [""; 0]);
}

impl Rig {
    fn a_wrong_secret_gets_nothing_and_the_right_one_the_picture(&mut self) {
        let url = self.drive.just("remote")["url"].take();
        let (address, _) = url.as_str().unwrap().split_once('#').unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        self.page.emulate([970, 556], false);
        self.page
            .open(&json!(format!("{address}#{}", "0".repeat(32))));
        self.page_shows("curtain.textContent.includes('wrong or has expired')");
        let is_blank = "!theVideo().srcObject && !document.querySelector('.control')";
        assert!(self.page.run(is_blank) == true);
        assert_eq!(self.drive.just("remote")["clients"], json!([]));

        self.page.open(&url);
        let color = self.page_shows("fits() && blob(CUBE)?.color");
        for (lane, wanted) in [220, 40, 180].into_iter().enumerate() {
            let is_near = color[lane].as_i64().unwrap().abs_diff(wanted) <= 4;
            assert!(is_near, "{color}");
        }
        self.page_shows("theVideo().videoWidth == 640 && theVideo().videoHeight == 500");
        self.page_shows("figures.textContent.includes(' ms ') && !location.hash");
        assert_eq!(
            self.drive.just("remote")["clients"][0]["name"],
            "Chrome on Linux"
        );
    }

    fn a_drag_moves_the_cube_as_one_undo_step(&mut self) {
        let [x, y] = self.page.place("blob(CUBE)");
        let compass = self.page_shows("blob([130, 201, 74])?.area");
        self.page.click([x, y]);
        // The green arm of the gizmo, and the controls of what is now selected.
        self.page_shows(&format!(
            "blob([130, 201, 74]).area > {compass} + 60 && control('Size')"
        ));
        self.page.mouse("mousePressed", [x, y], true);
        for step in [30.0, 80.0, 150.0] {
            self.page.mouse("mouseMoved", [x + step, y], true);
            self.page_shows(&format!("Math.abs(blob(CUBE).x - {}) < 12", x + step));
        }
        self.page.mouse("mouseReleased", [x + 150.0, y], false);
        assert!(self.drive.translation("Cube")[0].as_f64() > Some(1.0));
        self.press("Undo");
        self.page_shows(&format!("Math.abs(blob(CUBE).x - {x}) < 12"));
        assert_eq!(self.drive.translation("Cube"), json!([0.0, 0.5, 0.0]));
    }

    fn controls_and_the_editor_follow_each_other(&mut self) {
        let area = self.page_shows("blob(CUBE)?.area");
        let [from, to] = [0.3, 0.75].map(|along| {
            (self.page).place(&format!(
                "placeOf(control('Size').querySelector('.track'), {along})"
            ))
        });
        self.page.mouse("mousePressed", from, true);
        self.page.mouse("mouseMoved", [to[0] - 20.0, to[1]], true);
        self.page.mouse("mouseReleased", to, false);
        self.page_shows(&format!("blob(CUBE).area > {area} * 3"));
        self.field_becomes("Lift", "size", |size| {
            size.as_f64().is_some_and(|it| (it - 2.0).abs() < 0.03)
        });
        self.drive.just("undo");
        self.page_shows("control('Size').querySelector('input').value == '1'");

        self.set("Lift", "size", 1.5);
        self.page_shows("control('Size').querySelector('input').value == '1.5'");
        self.press("Shrink");
        self.field_becomes("Lift", "size", |size| size == 1.0);
        let note = "control('Note').querySelector('output').textContent";
        assert_eq!(self.page.run(note), MARKUP);
        assert_eq!(self.page.run("document.images.length"), 0);

        self.press("Menus");
        self.press("God Mode");
        self.editor_reaches(json!({"do": "get", "type": "Cheats"}), |it| {
            it["value"]["god"] == true
        });
        self.drive
            .ok(json!({"do": "menu", "path": "Debug/God Mode"}));
        self.page_shows("!control('God Mode').querySelector('input').checked");
        self.press("Inspector");
    }

    fn a_number_box_shows_and_sends_true_values(&mut self) {
        self.set("Lift", "screen", json!([1.5e20, -4.371_139e-8]));
        self.page_shows(
            "box('Screen X').value == '1.50e+20' && box('Screen Y').value == '-4.37e-8'",
        );
        let at = self.page.place("placeOf(box('Speed'))");
        self.page.click(at);
        self.set("Lift", "speed", 123.456_79);
        self.page_shows("document.activeElement.value == '123.45679'");
        self.set("Lift", "speed", 200);
        self.page_shows("document.activeElement.value == '200'");
        self.page.key("ArrowUp", 0);
        self.field_becomes("Lift", "speed", |speed| speed == 201.0);
        for (key, modifiers, speed) in [("z", 2, 200.0), ("Z", 10, 201.0)] {
            self.page.key(key, modifiers);
            self.field_becomes("Lift", "speed", |now| now == speed);
            self.page_shows(&format!("box('Speed').value == {speed}"));
        }

        // Typed text outlasts another's edit, and goes to its own entity when the selection moves.
        self.page.run("box('Speed').select()");
        self.page.key("4", 0);
        self.set("Lift", "speed", 7);
        self.page_shows("track('Speed').ariaValueNow == 7");
        self.page.key("2", 0);
        self.drive.ok(json!({"do": "select", "entity": "Ground"}));
        self.field_becomes("Lift", "speed", |speed| speed == 42.0);
        self.drive.ok(json!({"do": "select", "entity": "Cube"}));
        self.page_shows("box('Speed').value == '42'");
    }

    fn rotations_and_colours_follow_a_whole_drag(&mut self) {
        // Pitched by 90°, where yaw and roll turn about one axis.
        let pitched = [0.690_345_5, 0.153_045_9, -0.153_045_9, 0.690_345_5];
        let is_pitched =
            |now: &Json| (0..4).all(|at| (now[at].as_f64().unwrap() - pitched[at]).abs() < 1e-6);
        self.set("Transform", "rotation", json!(pitched));
        self.page_shows("box('Rotation X').value == '90'");
        let offsets = [20.0, 72.0, 30.0, 0.0];
        self.drag("Rotation Z", ("Transform", "rotation"), &offsets);
        self.field_becomes("Transform", "rotation", is_pitched);
        self.page_shows(
            "['X', 'Y', 'Z'].map((lane) => box(`Rotation ${lane}`).value) == '90,25,0'",
        );
        self.set("Transform", "rotation", json!([0, 0, 0, 1]));

        let swatch = "control('Color').querySelector('input')";
        self.page_shows(&format!("{swatch}.value == '#{CUBE:06x}'"));
        self.set("Material", "color", json!([1.2, 0, 0, 1]));
        self.page_shows("box('Color R').value == '1.2'");
        let offsets = [-10.0, -40.0, 30.0, -70.0];
        self.drag("Color R", ("Material", "color"), &offsets);
        self.field_becomes("Material", "color", |color| color[0] == 0.5);
        self.drive.just("undo");
        self.page_shows("box('Color R').value == '1.2'");
        self.drive.just("undo");
        let pick = |hex: u32| {
            format!("{swatch}.value = '#{hex:06x}'; {swatch}.dispatchEvent(new Event('change'))")
        };
        self.page_shows("blob(CUBE) && box('Color R').value < 1");
        self.page.run(&pick(0x20d0e0));
        self.page_shows("blob([32, 208, 224]) && !blob(CUBE)");
        self.page.run(&pick(CUBE));
        self.page_shows("blob(CUBE)");
    }

    fn curves_and_gradients_follow_their_keys(&mut self) {
        self.page_shows("control('Ramp').querySelector('path').getBBox().width > 0.99");
        let at = self.page.place("placeOf(box('Ramp › 1 › Value'))");
        self.page.click(at);
        self.page.run("document.activeElement.select()");
        self.page.key("4", 0);
        self.page.key("Enter", 0);
        self.field_becomes("Lift", "ramp", |ramp| ramp["keys"][1]["value"] == 4.0);
        self.page_shows("control('Ramp').querySelector('output').textContent == '0 to 4'");
        self.set("Lift", "tint.keys[0].color", json!([1, 0, 0, 1]));
        self.page_shows(
            "getComputedStyle(control('Tint').lastChild).backgroundImage.includes('90deg, rgb(255, 0, 0)')",
        );
    }

    fn a_stale_address_costs_a_paired_tab_nothing(&mut self) {
        let stale = "0".repeat(32);
        self.page.run(&format!("location.hash = '{stale}'"));
        self.page_shows("!location.hash && document.body.dataset.state == 'connected'");
        let address = self.page.run("location.href");
        self.page
            .open(&json!(format!("{}#{stale}", address.as_str().unwrap())));
        self.page_shows("blob(CUBE) && control('Size')");
        let clients = self.drive.just("remote")["clients"].take();
        assert_eq!(items(&clients).len(), 1, "{clients}");
    }

    fn the_top_bar_fits_a_small_phone(&mut self) {
        let longest = "state.textContent = 'Disconnected';
            figures.textContent = '1000 ms to frame · 1920×1080 · 12.0 Mbit/s'; topBarFits()";
        for size in [[320, 568], [568, 320], [970, 556]] {
            self.page.emulate(size, false);
            self.page_shows(&format!("innerWidth == {}", size[0]));
            assert_eq!(self.page.run(longest), true, "{size:?}");
        }
        self.page_shows("theVideo().videoWidth == 640 && fits() && blob(CUBE)");
    }

    fn a_source_edit_shows_in_the_picture_and_the_controls(&mut self) {
        self.page.run("window.before = control('Size'); null");
        let paint = "#[attribute] glow: bool }
            impl ScenePlugin for Lift {
            fn on_attach(&mut self, cx: &mut Context) {
                cx.set_builtin(cx.entity(), Material { unlit: true, ..Color::hex(0x20d0e0).into() });
            }";
        let revision = self.drive.build();
        self.project
            .replace(LIB, "}\nimpl ScenePlugin for Lift {", paint);
        self.drive.wait(revision + 1);
        self.page_shows("blob([32, 208, 224]) && !blob(CUBE)");
        self.page_shows("control('Glow') && control('Size') === before");
        self.project.write_plugins(PLUGINS);
        self.page_shows("blob(CUBE) && !control('Glow')");
    }

    fn keys_reach_the_game_until_the_page_goes(&mut self) {
        let area = self.page_shows("blob(CUBE)?.area");
        self.press("Play");
        // The game's camera is nearer than the editor's.
        self.page_shows(&format!(
            "blob(CUBE).area > {area} * 2 && document.activeElement === stage"
        ));
        let space = json!({"type": "keyDown", "code": "Space", "key": " "});
        self.page.call("Input.dispatchKeyEvent", space);
        assert_eq!(self.drive.status()["play"]["frame"], 0);
        self.step_until(|lift| lift["held"] == true && lift["screen"] == json!([640.0, 500.0]));

        // The address has lost its secret, so this comes back by its ticket.
        self.page.run("window.stale = true");
        self.page.call("Page.reload", json!({}));
        self.page_shows("!window.stale && blob(CUBE)");
        self.step_until(|lift| lift["held"] == false);
        assert_eq!(items(&self.drive.just("remote")["clients"]).len(), 1);
        self.press("Stop");
        self.page_shows("control('Play')");
    }

    fn fingers_steer_a_phone_on_the_local_network(&mut self) {
        let url = self.drive.ok(json!({"do": "remote", "share": true}))["url"].take();
        assert_mentions(url.as_str().unwrap(), &["http://192.168.77.1:"]);
        self.drive.ok(json!({"do": "select", "entity": []}));
        self.page.emulate([390, 760], true);
        self.page.open(&url);
        let area = self.page_shows("fits() && blob(CUBE)?.area");
        let [x, y] = self.page.place("blob(CUBE)");
        let spread = [[x - 75.0, y], [x + 75.0, y]];
        self.swipe(&[[x - 30.0, y], [x + 30.0, y]], &spread);
        self.page_shows(&format!("blob(CUBE).area > {area} * 5"));
        assert_eq!(self.drive.status()["selection"], json!([]));

        self.swipe(&[[x, y]], &[]);
        self.page_shows("control('Size')");
        // A finger need not be exactly on the arm.
        self.swipe(&[[x - 14.0, y - 95.0]], &[[x - 14.0, y - 195.0]]);
        self.page_shows(&format!("blob(CUBE).y < {y} - 70"));
        let lifted = self.drive.get("Cube", "Transform");

        // From straight above, it is back in the middle.
        self.swipe(&[[40.0, 150.0]], &[[40.0, 550.0]]);
        self.page_shows(&format!("Math.abs(blob(CUBE).y - {y}) < 25"));
        assert_eq!(self.drive.get("Cube", "Transform"), lifted);

        self.page.emulate([760, 390], true);
        self.page_shows("theVideo().videoWidth > theVideo().videoHeight && fits() && blob(CUBE)");
    }

    fn a_disconnected_client_stays_out(&mut self) {
        let before = self.drive.just("remote");
        let client = items(&before["clients"]).last().unwrap();
        assert_eq!(client["address"], "192.168.77.1");
        self.drive
            .ok(json!({"do": "remote_disconnect", "client": client["id"]}));
        self.page_shows("document.body.dataset.state == 'disconnected'");
        self.page.call("Page.reload", json!({}));
        self.page_shows("curtain.textContent.includes('wrong or has expired')");
        self.page.open(&before["url"]);
        self.page_shows("curtain.textContent.includes('wrong or has expired')");
    }

    #[track_caller]
    fn page_shows(&mut self, script: &str) -> Json {
        self.page.until(script)
    }

    /// Sets a field of the cube, in the editor.
    #[track_caller]
    fn set(&mut self, type_name: &str, field: &str, value: impl Into<Json>) {
        self.drive.set("Cube", type_name, field, value);
    }

    #[track_caller]
    fn press(&mut self, label: &str) {
        let at = self.page.place(&format!("placeOf(control({label:?}))"));
        self.page.click(at);
    }

    /// Drags a slider through these offsets, and waits at each until the editor's field has moved.
    fn drag(&mut self, slider: &str, (type_name, field): (&str, &str), offsets: &[f64]) {
        let [x, y] = self.page.place(&format!("placeOf(track({slider:?}))"));
        let mut at = [x, y];
        self.page.mouse("mousePressed", at, true);
        for offset in offsets {
            let before = self.drive.get("Cube", type_name)[field].take();
            at = [x + offset, y];
            self.page.mouse("mouseMoved", at, true);
            self.field_becomes(type_name, field, |now| *now != before);
        }
        self.page.mouse("mouseReleased", at, false);
    }

    /// Puts fingers down, moves them if there is somewhere to go, and lifts them.
    fn swipe(&mut self, from: &[[f64; 2]], to: &[[f64; 2]]) {
        for (kind, places) in [("touchStart", from), ("touchMove", to), ("touchEnd", &[])] {
            let points = (0..)
                .zip(places)
                .map(|(id, [x, y])| json!({"id": id, "x": x, "y": y}));
            if kind != "touchMove" || !to.is_empty() {
                let event = json!({"type": kind, "touchPoints": points.collect::<Json>()});
                self.page.call("Input.dispatchTouchEvent", event);
            }
        }
    }

    #[track_caller]
    fn editor_reaches(&mut self, question: Json, done: impl Fn(&Json) -> bool) {
        eventually(|| done(&self.drive.ok(question.clone())));
    }

    #[track_caller]
    fn field_becomes(&mut self, type_name: &str, field: &str, done: impl Fn(&Json) -> bool) {
        eventually(|| done(&self.drive.get("Cube", type_name)[field]));
    }

    #[track_caller]
    fn step_until(&mut self, done: impl Fn(&Json) -> bool) {
        eventually(|| {
            self.drive.step(1);
            done(&self.drive.get("Cube", "Lift"))
        });
    }
}

#[track_caller]
pub fn eventually(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        let is_in_time = started.elapsed() < Duration::from_secs(60);
        assert!(is_in_time, "waited in vain");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_plugins_own_inspector_is_shown_and_its_button_works() {
    let project = TestProject::with(crate::layouts::SOURCE);
    let host = Host::new(Some("192.168.77.1"));
    let mut drive = host.drive(&project);
    drive.spawn_with("North", "Camp");
    let mut page = Browser::start(&host);
    page.emulate([1400, 900], false);
    page.open(&drive.just("remote")["url"].take());
    page.until("document.body.innerText.includes('North of 1')");
    page.run("control('Full').click(); 1");
    page.until("box('Guards').value == 8");
    assert_eq!(drive.get("North", "Camp")["guards"], 8);
    assert_eq!(page.complaints, [""; 0]);
}
