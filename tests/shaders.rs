//! Shaders, shared materials and effects: in the editor, through changes to their files, and in the game.

use crate::support::{Drive, Json, TestProject, assert_mentions, json};

pub const SHADER: &str = "assets/paint.wgsl";
const SHARED: &str = "assets/paint.data.json";

pub const PAINT: &str = "/// What it is painted.
@parameter @color var tint = vec3f(1.0, 0.0, 0.0);
@parameter @range(0, 1) var shine = 1.0;
@parameter var map: texture_2d<f32>;
fn surface(in: Surface) -> Surface {
    var out = in;
    out.color = vec4f(tint * shine, 1.0);
    return out;
}";

const SOURCE: &str = r#"
use tenon_kit::schema::{Particles, Sprite};

#[derive(ComponentPlugin)]
struct Painter {}

impl ScenePlugin for Painter {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        let (this, sprite) = (cx.entity(), cx.find("Coin").unwrap());
        cx.set_shader_parameter(this, "tint", Color::BLUE);
        let waiting = cx.builtin::<Particles>(sprite).unwrap().requested;
        cx.emit_particles(sprite, 5);
        if cx.frame() % 10 == 9 {
            println!("frame {}, {waiting} waiting", cx.builtin::<Sprite>(sprite).unwrap().frame);
        }
    }
}
"#;

/// The colour in the middle of the game's picture.
fn middle(project: &TestProject, drive: &mut Drive) -> [u8; 3] {
    let file = project.user_dir().join("shot.png");
    drive.ok(json!({"do": "screenshot", "path": file, "width": 32, "height": 32}));
    image::open(file).unwrap().into_rgb8()[(16, 16)].0
}

fn set(drive: &mut Drive, field: &str, value: impl Into<Json>) {
    drive.set("Cube", "Material", field, value.into());
}

/// With a large, unlit cube that has the shader.
fn painted(source: &str) -> (TestProject, Drive) {
    let project = TestProject::with(source);
    project.write(SHADER, PAINT);
    let mut drive = project.drive_built();
    drive.set("Cube", "Transform", "scale", json!([3, 3, 3]));
    set(&mut drive, "unlit", true);
    set(&mut drive, "shader", SHADER);
    (project, drive)
}

fn save_shader(project: &TestProject, drive: &mut Drive, text: &str) {
    project.write(SHADER, text);
    // It looks at every file, and finds no Rust to build.
    drive.build();
}

#[test]
fn parameters_are_edited_undone_and_migrated_like_attributes() {
    let (project, mut drive) = painted("");
    let revision = drive.build();
    assert_eq!(middle(&project, &mut drive), [255, 0, 0]);
    set(&mut drive, "parameters.tint", json!([0, 1, 0, 1]));
    let too_much = json!({"do": "set", "entity": "Cube", "type": "Material", "field": "parameters.shine", "value": 2});
    drive.fails_with(too_much, &[SHADER, "shine"]);
    set(&mut drive, "parameters.shine", 0);
    drive.just("undo");
    let block = drive.block("Cube", "Material");
    assert_eq!(
        block["value"]["parameters"],
        json!({"tint": [0.0, 1.0, 0.0, 1.0], "shine": 1.0, "map": null})
    );
    assert_mentions(&block["set"].to_string(), &["\"parameters.tint\""]);
    assert_eq!(middle(&project, &mut drive), [0, 255, 0]);

    save_shader(&project, &mut drive, &PAINT.replace("* shine", "* sheen"));
    assert_eq!(middle(&project, &mut drive), [0, 255, 0]);
    drive.assert_logged(&["assets/paint.wgsl:7: ", "sheen"]);
    assert_eq!(
        drive.block("Cube", "Material")["flags"][0]["field"],
        "shader"
    );

    let renamed = PAINT.replace("tint", "hue");
    save_shader(&project, &mut drive, &renamed);
    assert_eq!(middle(&project, &mut drive), [255, 0, 0]);
    drive.assert_logged(&["`assets/paint.wgsl` loads now"]);
    assert_eq!(
        drive.block("Cube", "Material")["unused"][0]["field"],
        "parameters.tint"
    );
    save_shader(
        &project,
        &mut drive,
        &renamed.replace("@color", "@color @was(tint)"),
    );
    assert_eq!(middle(&project, &mut drive), [0, 255, 0]);

    // A value that another type displaces comes back with its own.
    set(&mut drive, "parameters.shine", 0.0);
    save_shader(
        &project,
        &mut drive,
        &PAINT.replace("@range(0, 1) var shine = 1.0", "var shine = vec3f(1.0)"),
    );
    set(&mut drive, "parameters.shine", json!([1, 1, 1]));
    save_shader(&project, &mut drive, PAINT);
    assert_eq!(middle(&project, &mut drive), [0, 0, 0]);
    assert_eq!(drive.build(), revision);
}

#[test]
fn a_shared_material_reaches_the_running_game_and_lies_under_an_entitys_parameters() {
    let (project, mut drive) = painted(SOURCE);
    set(&mut drive, "asset", SHARED);
    drive.ok(json!({"do": "new_data", "type": "Material", "path": SHARED}));
    let set_shared = |drive: &mut Drive, field: &str, value: Json| {
        drive.ok(json!({"do": "set", "type": "Material", "field": field, "value": value}));
    };
    for (field, value) in [
        ("unlit", json!(true)),
        ("shader", json!(SHADER)),
        ("parameters.tint", json!([1, 1, 0, 1])),
    ] {
        set_shared(&mut drive, field, value);
    }
    drive.just("save");
    drive.play(1);
    assert_eq!(middle(&project, &mut drive), [255, 255, 0]);
    set_shared(&mut drive, "parameters.tint", json!([0, 1, 1, 1]));
    assert_eq!(middle(&project, &mut drive), [0, 255, 255]);
    drive.just("stop");
    drive.ok(json!({"do": "close", "discard": true}));
    assert_mentions(
        &drive.block("Cube", "Material")["hidden"].to_string(),
        &["roughness"],
    );
    drive.ok(json!({"do": "move_asset", "from": SHADER, "to": "assets/fx/paint.wgsl"}));
    drive.ok(json!({"do": "move_asset", "from": SHARED, "to": "assets/fx/paint.data.json"}));
    assert_eq!(middle(&project, &mut drive), [255, 255, 0]);

    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Painter"}));
    drive.spawn_with("Coin", "tenon::Sprite");
    drive.set("Coin", "tenon::Sprite", "grid", json!([4, 1]));
    drive.set(
        "Coin",
        "tenon::Sprite",
        "flipbook",
        json!({"frames_per_second": 10}),
    );
    drive.ok(json!({"do": "add", "entity": "Coin", "type": "tenon::Particles"}));
    drive.play(5);
    drive.build_source(&project, &format!("{SOURCE} fn _other() {{}}"));
    assert_eq!(middle(&project, &mut drive), [0, 0, 255]);
    drive.just("stop");
    drive.save_and_finish();
    assert_eq!(
        project.both_ways(30),
        [1, 3, 0].map(|it| format!("frame {it}, 0 waiting"))
    );
    assert_mentions(
        &project.tenon("check", &[]).ok(),
        &["0 errors", "0 warnings"],
    );
}

#[test]
fn check_names_a_shaders_line_its_wrong_use_and_unused_values() {
    let (project, mut drive) = painted("");
    set(&mut drive, "parameters.shine", 0.5);
    drive.spawn_with("Air", "tenon::Environment");
    drive.set("Air", "tenon::Environment", "shader", SHADER);
    drive.save_and_finish();
    project.write(SHADER, PAINT.replace("shine", "gloss"));
    project.write(
        "assets/library.wgsl",
        "fn half(it: f32) -> f32 { return it * 0.5; }",
    );
    project.write(
        "assets/broken.wgsl",
        PAINT.replace("return out", "return 1.0"),
    );
    project.write("assets/broken.ttf", "no font");
    let report = project.tenon("check", &[]).failed_report();
    assert_mentions(
        &report,
        &[
            "has no `screen` function",
            "parameters.shine",
            "assets/broken.wgsl:8: ",
            "broken.ttf",
        ],
    );
    assert!(!report.contains("library.wgsl"), "{report}");
}

#[test]
fn imports_follow_a_move_and_its_undo() {
    let (project, mut drive) = painted("");
    project.write(
        "assets/util.wgsl",
        "fn blue() -> vec3f { return vec3f(0.0, 0.0, 1.0); }",
    );
    let text = format!(
        "import super::util::blue;\n{}",
        PAINT.replace("tint * shine", "blue()")
    );
    save_shader(&project, &mut drive, &text);
    let moved = |to| json!({"do": "move_asset", "from": "assets/util.wgsl", "to": to});
    drive.fails_with(moved("assets/my fx/util.wgsl"), &[SHADER, "my fx"]);
    drive.ok(moved("assets/fx/colors.wgsl"));
    assert_eq!(project.read(SHADER), text.replace("::util", "::fx::colors"));
    drive.build();
    assert_eq!(middle(&project, &mut drive), [0, 0, 255]);
    assert_eq!(drive.block("Cube", "Material")["flags"], json!([]));
    drive.just("undo");
    assert_eq!(project.read(SHADER), text);
}
