//! The protocol of `tenon drive`.

use crate::support::{Drive, Json, MAIN, TestProject, assert_mentions, items, json};

#[test]
fn a_newcomer_tunes_undoes_saves_plays_and_stops() {
    let (project, mut drive) = TestProject::new().driven();
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Spinner"}));
    assert_eq!(drive.get("Cube", "Spinner"), json!({"speed": 90.0}));
    drive.set("Cube", "Spinner", "speed", 180);
    drive.act("Cube", "Spinner.reverse");
    assert_eq!(drive.get("Cube", "Spinner"), json!({"speed": -180.0}));
    drive.just("undo");
    assert_eq!(drive.get("Cube", "Spinner"), json!({"speed": 180.0}));
    drive.just("save");
    let (saved, at_rest) = (project.read(MAIN), drive.get("Cube", "Transform"));

    drive.just("play");
    let unmoved = drive.get("Cube", "Transform");
    assert_eq!(unmoved, at_rest, "time moves only on `step`");
    drive.step(30);
    let turned = drive.get("Cube", "Transform");
    let quarter_turn = turned["rotation"][1].as_f64().unwrap();
    let is_near = (quarter_turn - 0.5_f64.sqrt()).abs() < 1e-5;
    assert!(is_near, "{quarter_turn}");
    drive.set("Cube", "Spinner", "speed", 1);
    drive.ok(json!({"do": "spawn", "name": "Passing"}));
    drive.just("stop");
    assert_eq!(drive.get("Cube", "Transform"), at_rest);
    assert_eq!(drive.get("Cube", "Spinner"), json!({"speed": 180.0}));
    assert_eq!(drive.names(), ["Camera", "Sun", "Ground", "Cube"]);

    drive.just("redo");
    drive.finish();
    assert_eq!(project.read(MAIN), saved, "it ends without saving");
    let reopened = project.drive().get("Cube", "Spinner");
    assert_eq!(reopened, json!({"speed": 180.0}));
}

#[test]
fn bad_commands_fail_clearly_and_change_nothing() {
    let (_project, mut drive) = TestProject::new().driven();
    let twin = drive.spawn_with("Twin", "Spinner");
    drive.ok(json!({"do": "spawn", "name": "Twin"}));
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Spinner"}));
    drive.just("save");

    let set = |field: &str, value: Json| {
        json!({"do": "set", "entity": "Cube", "type": "Spinner", "field": field, "value": value})
            .to_string()
    };
    let cases: &[(&str, &[&str])] = &[
        ("play", &["JSON object"]),
        (r#"["play"]"#, &["JSON object"]),
        (r#"{"do":"play""#, &["EOF"]),
        (r#"{"do":"undo"} {"do":"undo"}"#, &["trailing"]),
        ("{}", &["missing key `do`"]),
        (r#"{"do":"dance"}"#, &["`dance`", "`play`"]),
        (r#"{"do":"play","fast":true}"#, &["unknown key `fast`"]),
        (r#"{"do":"spawn","nmae":"A"}"#, &["unknown key `nmae`"]),
        (r#"{"do":"spawn","primitive":"Blob"}"#, &["Blob", "Sphere"]),
        (r#"{"do":"spawn","kind":"Spinner"}"#, &["Spinner"]),
        (
            r#"{"do":"spawn","camera":true,"light":"Spot"}"#,
            &["only one"],
        ),
        (r#"{"do":"step","frames":-1}"#, &["-1"]),
        (r#"{"do":"add","entity":"Cube"}"#, &["missing key `type`"]),
        (
            r#"{"do":"add","entity":"Cube","type":"Spiner"}"#,
            &["Spiner"],
        ),
        (
            r#"{"do":"get","type":"Spinner"}"#,
            &["missing key `entity`"],
        ),
        (
            r#"{"do":"get","entity":"Nobody","type":"Spinner"}"#,
            &["Nobody"],
        ),
        (
            r#"{"do":"get","entity":"Twin","type":"Spinner"}"#,
            &["2 entities", &twin],
        ),
        (
            r#"{"do":"get","entity":"Sun","type":"Spinner"}"#,
            &["Spinner"],
        ),
        (
            r#"{"do":"set","entity":"Cube","type":"Spinner","field":"speed"}"#,
            &["missing key `value`"],
        ),
        (
            r#"{"do":"action","entity":"Cube","name":"reverse"}"#,
            &["Type.action"],
        ),
        (
            r#"{"do":"action","entity":"Cube","name":"Spinner.fly"}"#,
            &["fly"],
        ),
        (r#"{"do":"menu","path":"Edit/Undo"}"#, &["Debug/"]),
        (r#"{"do":"batch","commands":[{"do":"status"}]}"#, &["batch"]),
        (&set("sped", json!(1)), &["sped", "speed"]),
        (&set("turned", json!(1)), &["turned"]),
        (&set("speed", json!("fast")), &["speed"]),
        (&set("speed", json!(361)), &["-360..=360"]),
    ];
    for (line, parts) in cases {
        let answer = drive.line(line);
        assert_eq!(answer["ok"], false, "{line}");
        assert_mentions(answer["error"].as_str().unwrap(), parts);
    }
    assert_eq!(drive.line(b"{\"do\":\"\xff\"}")["ok"], false);

    let status = drive.line("\n{\"do\":\"status\"}\r");
    assert_eq!(status["scene"]["unsaved"], false);
    assert_eq!(status["play"]["state"], "editing");
    assert_eq!(drive.get(&twin, "Spinner"), json!({"speed": 90.0}));
    drive.finish();
}

#[test]
fn values_are_plain_json_and_references_take_names() {
    let project = TestProject::with(
        r#"
        #[derive(Attribute, Clone, Default, PartialEq)]
        enum Order { #[default] Rest, Guard { post: EntityRef } }
        #[derive(ComponentPlugin)]
        struct All {
            #[attribute] on: bool,
            #[attribute] big: u64,
            #[attribute] tenth: f32,
            #[attribute] text: String,
            #[attribute] offset: Vec3,
            #[attribute] maybe: Option<i32>,
            #[attribute] friend: EntityRef,
            #[attribute] orders: Vec<Order>,
            #[attribute] stock: std::collections::BTreeMap<String, u8>,
        }"#,
    );
    let mut drive = project.drive();
    let id = drive.spawn_with("A", "All");
    let mut values = json!({
        "on": true, "big": u64::MAX, "tenth": 0.1, "text": "Sun \"é\"\n", "offset": [1.0, 2.5, -3.0],
        "maybe": 4, "friend": "A", "orders": ["Rest", {"Guard": {"post": id}}], "stock": {"nails": 3},
    });
    for (field, value) in values.as_object().unwrap() {
        drive.set("A", "All", field, value.clone());
    }
    values["friend"] = json!({"$entity": id});
    values["orders"][1]["Guard"]["post"] = json!({"$entity": id});
    assert_eq!(drive.get(&id, "All"), values);
    let stranger =
        json!({"do": "set", "entity": "A", "type": "All", "field": "friend", "value": "Nobody"});
    drive.fails_with(stranger, &["Nobody"]);

    for mut edit in [
        json!({"do": "set", "field": "maybe", "value": null}),
        json!({"do": "unset", "field": "on"}),
        json!({"do": "insert_item", "field": "orders", "index": 2}),
        json!({"do": "move_item", "field": "orders", "from": 1, "to": 2}),
        json!({"do": "remove_item", "field": "orders", "index": 0}),
        json!({"do": "insert_key", "field": "stock", "key": "rope"}),
        json!({"do": "insert_key", "field": "stock", "key": "glue"}),
        json!({"do": "rename_key", "field": "stock", "from": "nails", "to": "pins"}),
        json!({"do": "remove_key", "field": "stock", "key": "rope"}),
    ] {
        (edit["entity"], edit["type"]) = ("A".into(), "All".into());
        drive.ok(edit);
    }
    (values["maybe"], values["on"]) = (Json::Null, false.into());
    values["stock"] = json!({"glue": 0, "pins": 3});
    assert_eq!(drive.get("A", "All"), values);
}

#[test]
fn the_hierarchy_is_edited_by_name() {
    let (_project, mut drive) = TestProject::new().driven();
    drive.ok(json!({"do": "spawn", "name": "Ball", "primitive": "Sphere", "parent": "Cube", "at": [0, 2, 0]}));
    assert_eq!(drive.translation("Ball"), json!([0.0, 1.5, 0.0]));
    let copy = drive.ok(json!({"do": "duplicate", "entity": "Ball"}))["id"].take();
    drive.ok(json!({"do": "rename", "entity": copy, "name": "Moon"}));
    drive.ok(json!({"do": "reparent", "entity": "Moon", "before": "Sun"}));
    drive.ok(json!({"do": "place", "entity": "Ball", "translation": [1, 1, 1]}));
    assert_eq!(drive.translation("Ball"), json!([1.0, 0.5, 1.0]));
    let names = ["Camera", "Moon", "Sun", "Ground", "Cube", "Ball"];
    assert_eq!(drive.names(), names);

    let inspected = drive.ok(json!({"do": "inspect", "entity": "Ball"}));
    let mut blocks = items(&inspected["components"]).iter();
    let mesh = blocks.find(|it| it["type"] == "Mesh");
    assert_eq!(mesh.unwrap()["set"], json!(["primitive"]));
    assert_eq!(drive.status()["selection"], json!([copy]));

    let commands = json!([{"do": "delete", "entity": ["Cube", "Sun"]}, {"do": "rename", "entity": "Moon", "name": "Io"}]);
    drive.ok(json!({"do": "batch", "commands": commands}));
    assert_eq!(drive.names(), ["Camera", "Io", "Ground"]);
    drive.just("undo");
    assert_eq!(drive.names(), names);
}

#[test]
fn a_screenshot_shows_the_scene_through_its_camera() {
    let (project, mut drive) = TestProject::new().driven();
    let middle = |drive: &mut Drive| {
        drive.ok(json!({"do": "screenshot", "path": "shot.png", "width": 160, "height": 90}));
        let image = image::open(project.dir().join("../shot.png"))
            .unwrap()
            .into_rgb8();
        assert_eq!(image.dimensions(), (160, 90));
        image.get_pixel(80, 45).0
    };
    let [red, _, blue] = middle(&mut drive);
    assert!(red / 2 > blue, "the cube is orange");
    drive.set("Cube", "Material", "color", json!([0, 0, 1, 1]));
    let [red, _, blue] = middle(&mut drive);
    assert!(blue / 2 > red, "the cube is blue");

    let nowhere = json!({"do": "screenshot", "path": "no/folder.png", "width": 8, "height": 8});
    drive.fails_with(nowhere, &["no/folder.png"]);
    drive.fails(json!({"do": "screenshot", "path": "shot.png", "width": 0}));
}

#[test]
fn moving_under_a_stretched_parent_keeps_rotation_and_scale() {
    let (_project, mut drive) = TestProject::new().driven();
    drive.set("Cube", "Transform", "scale", json!([4, 1, 1]));
    drive.ok(json!({"do": "spawn", "name": "Tilted", "parent": "Cube"}));
    drive.set("Tilted", "Transform", "rotation", json!([0, 0.6, 0, 0.8]));
    drive.ok(json!({"do": "place", "entity": "Tilted", "translation": [2, 0.5, 0]}));
    let expected = json!({"translation": [0.5, 0.0, 0.0], "rotation": [0.0, 0.6, 0.0, 0.8], "scale": [1.0, 1.0, 1.0]});
    assert_eq!(drive.get("Tilted", "Transform"), expected);
}

#[test]
fn copies_get_names_of_their_own() {
    let (_project, mut drive) = TestProject::new().driven();
    drive.ok(json!({"do": "duplicate", "entity": "Cube"}));
    drive.ok(json!({"do": "duplicate", "entity": ["Cube", "Cube 2"]}));
    assert_eq!(drive.names()[3..], ["Cube", "Cube 3", "Cube 2", "Cube 4"]);
}
