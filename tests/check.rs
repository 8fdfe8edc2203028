//! `tenon check`, and the same checks in `tenon export`.

use crate::support::{Json, TestProject, assert_mentions, items, json};

const PLUGINS: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Wave { boss: Option<PrefabRef>, goal: EntityRef }

#[derive(ComponentPlugin)]
struct Level {
    #[attribute] waves: Vec<Wave>,
    #[attribute] music: SoundRef,
    #[attribute] next: SceneRef,
    #[attribute] dance: ClipRef,
}

#[derive(ComponentPlugin)]
#[plugin(version = 1, migrate = rename)]
struct Aged { #[attribute] picture: TextureRef }

fn rename(_from: u32, values: &mut OldValues) { 
    if let Some(image) = values.take::<FileRef>("image") { values.set("picture", image); }
}
"#;

fn document(entities: Json) -> String {
    json!({"format": 1, "entities": entities}).to_string()
}

fn entity(name: &str, components: Json) -> Json {
    json!({"name": name, "order": 0, "components": components})
}

fn asset(path: &str) -> Json {
    json!({ "$asset": path })
}

#[test]
fn each_problem_is_named_once_with_its_place_and_stops_an_export() {
    let project = TestProject::with(PLUGINS);
    assert_eq!(project.tenon("check", &[]).ok(), "0 errors, 0 warnings\n");

    let stale = entity("Stale", json!({"Level": {"speed": 3}}));
    let scene = document(json!({ "0000000000000001": stale }));
    project.write("scenes/stale.scene.json", scene);
    let warning = ["warning: scenes/stale.scene.json: \"Stale\": Level.speed: 3 is unused"];
    assert_mentions(&project.tenon("check", &[]).ok(), &warning);
    project.tenon("check", &["--strict"]).failed();

    let level = json!({
        "Level": {
            "waves": [
                {"boss": asset("assets/boss.prefab.json"), "goal": {"$entity": "0000000000000002"}},
                {"boss": asset("assets/gone.prefab.json"), "goal": {"$entity": "00000000000000ff"}},
            ],
            "music": asset("assets/noise.wav"),
            "next": asset("scenes/Stale.scene.json"),
            "dance": asset("assets/still.gltf#walk"),
        },
        "Aged": {"$version": 0, "image": asset("assets/noise.wav")},
        "Script": {"calls": [{"action": "Level.win"}]},
    });
    let instance =
        json!({"name": "Boss", "order": 1, "prefab": {"path": "assets/boss.prefab.json"}});
    project.write(
        "scenes/broken.scene.json",
        document(json!({"0000000000000001": entity("Rules", level), "0000000000000002": instance})),
    );
    let boss = json!({"Vanished": {}, "Aged": {"$version": 1, "picture": asset("../a.png")}});
    let prefab = document(json!({"0000000000000003": entity("Root", boss)}));
    project.write("assets/boss.prefab.json", prefab);
    project.write("assets/cut.prefab.json", "{\"format\": 1,");
    project.write("assets/still.gltf", r#"{"asset": {"version": "2.0"}}"#);
    project.write("assets/noise.wav", "not a sound");
    project.write("assets/spare.png", "not a picture");

    let checked = project.tenon("check", &["--json"]);
    let report: Json = checked.stdout.parse().unwrap();
    checked.failed();
    assert_eq!(report["ok"], false);
    let summary = |problem: &Json| {
        let parts = ["level", "kind", "file", "entity", "type", "field"];
        Vec::from_iter(parts.iter().filter_map(|part| problem[part].as_str())).join(" ")
    };
    assert_eq!(
        Vec::from_iter(items(&report["problems"]).iter().map(summary)),
        [
            "error asset assets/boss.prefab.json Root Aged picture",
            "error unknown-type assets/boss.prefab.json Root Vanished",
            "error file assets/cut.prefab.json",
            "warning asset assets/spare.png",
            "error asset scenes/broken.scene.json Rules Aged picture",
            "error asset scenes/broken.scene.json Rules Level waves[1].boss",
            "error reference scenes/broken.scene.json Rules Level waves[1].goal",
            "error asset scenes/broken.scene.json Rules Level music",
            "error asset scenes/broken.scene.json Rules Level next",
            "error asset scenes/broken.scene.json Rules Level dance",
            "error reference scenes/broken.scene.json Rules Script calls[0].action",
            "warning unused-value scenes/stale.scene.json Stale Level speed",
        ],
        "{report:#}"
    );

    assert_mentions(
        &project.tenon("export", &["--out", "out"]).failed(),
        &[
            "scenes/broken.scene.json: \"Rules\": Level.waves[1].boss: `assets/gone.prefab.json` is missing",
            "Level.dance: `assets/still.gltf#walk`",
            "nothing was exported, because of 10 errors",
        ],
    );
    assert!(!project.dir().with_file_name("out").exists());
}
