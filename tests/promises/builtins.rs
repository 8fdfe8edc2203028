//! A built-in never breaks a project that has a type of its name.

use crate::support::{Json, MAIN, TestProject, json};

const NAMESAKES: &str = r#"
use tenon_kit::schema as builtin;

#[derive(ComponentPlugin)]
struct Speaker { #[attribute] line: String, #[attribute] volume: u32 }

#[derive(ComponentPlugin)]
struct Light { #[attribute] range: u32 }

#[derive(ComponentPlugin)]
#[plugin(was = "Widget")]
struct Gadget { #[attribute] layer: u32 }

impl ScenePlugin for Speaker {
    fn on_start(&mut self, cx: &mut Context) {
        let me = cx.entity();
        cx.edit_builtin(me, |it: &mut builtin::Speaker| it.pitch *= 2.0);
        let speaker = cx.builtin::<builtin::Speaker>(me).unwrap();
        println!("{} {} beside {} {}", self.line, self.volume, speaker.volume, speaker.pitch);
        let own = cx.get::<Light>(me).unwrap().range;
        println!("{own} beside {}", cx.builtin::<builtin::Light>(me).unwrap().range);
        let own = cx.get::<Gadget>(me).unwrap().layer;
        println!("{own} beside {:?}", cx.builtin::<Widget>(me));
    }
}"#;

fn blocks(project: &TestProject) -> Json {
    let scene: Json = serde_json::from_str(&project.read(MAIN)).unwrap();
    let (_, entity) = (scene["entities"].as_object().unwrap().iter())
        .find(|(_, entity)| entity["name"] == "Both")
        .unwrap();
    entity["components"].clone()
}

#[test]
fn types_called_like_builtins_keep_their_values_and_run_beside_them() {
    let project = TestProject::with(NAMESAKES);
    let components = json!({
        "Speaker": {"line": "Hello", "volume": 3},
        "Widget": {"layer": 4},
        "Light": {"range": 5.5},
    });
    let entity = json!({"name": "Both", "components": components});
    let scene = json!({"format": 1, "entities": {"1": entity}}).to_string();
    project.write(MAIN, scene);

    let mut drive = project.drive_built();
    let speaker = json!({"line": "Hello", "volume": 3});
    assert_eq!(drive.get("Both", "Speaker"), speaker);
    for (name, field, value) in [
        ("tenon::Speaker", "volume", json!(0.5)),
        ("plugins::Light", "range", json!(6)),
    ] {
        drive.ok(json!({"do": "add", "entity": "Both", "type": name}));
        drive.set("Both", name, field, value);
    }
    assert_eq!(drive.get("Both", "tenon::Light")["range"], 5.5);
    drive.save_and_finish();
    let saved = blocks(&project);
    assert_eq!(saved["Speaker"]["line"], "Hello");
    assert_eq!(saved["tenon::Speaker"]["volume"], 0.5);
    assert_eq!(saved["Light"]["range"], 5.5);
    assert_eq!(saved["plugins::Light"]["range"], 6);
    let expected = ["Hello 3 beside 0.5 2", "6 beside 5.5", "4 beside None"];
    assert_eq!(project.both_ways(1), expected);
}

/// A name that the prelude gained would be ambiguous beside a project's own glob import of it.
#[test]
fn the_prelude_gains_no_name() {
    let source = include_str!("../../kit/kit/src/lib.rs");
    let (_, prelude) = source.split_once("pub mod prelude {").unwrap();
    let (prelude, _) = prelude.split_once("\n}").unwrap();
    let words = prelude.split(|it: char| !it.is_alphanumeric() && !"_*".contains(it));
    let released = "Affine3A Align Anchor Animator Attribute Camera CharacterController ClipRef Collider \
        ColliderShape Color ComponentPlugin Contact Context EditorMenuPlugin Entity \
        EntityPlugin EntityRef EulerRot Event FileRef FloatExt Geometry Hit IVec2 IVec3 Icon \
        Input Key Light LightKind Markers Mat3 Mat4 Material MenuPlugin MenuRoot Mesh \
        ModelRef OldValues PrefabRef Primitive Probe Quat Ray Resource RigidBody ScenePlugin \
        SceneRef Sound SoundRef Speaker StableMap StableSet TextureRef Timer ToolInput \
        ToolPhase Transform UVec2 UVec3 Vec2 Vec3 Vec4 Widget WidgetKind actions crate glam \
        pub self tenon_schema tracing use vec2 vec3 vec4";
    let is_new = |word: &&str| !word.is_empty() && !released.split(' ').any(|it| it == *word);
    assert_eq!(Vec::from_iter(words.filter(is_new)), [""; 0]);
}
