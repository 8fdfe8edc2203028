//! What hooks do in edit mode: saved as one undo step, or derived and never saved.

use super::{choose, saved};
use crate::support::{Drive, Json, MAIN, TestProject, json};

const BUILDER: &str = r#"
#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Builder { built: u32, last: EntityRef }

#[derive(ComponentPlugin)]
struct Tag { #[attribute] code: u8 }

#[derive(ComponentPlugin)]
struct Brick { #[attribute] weight: u32 }
impl ScenePlugin for Brick {
    fn on_create(&mut self, _: &mut Context) { self.weight += 100; }
}

#[actions]
impl Builder {
    fn build(&mut self, cx: &mut Context) {
        self.built += 1;
        let wall = cx.spawn_child("Wall");
        self.last = wall.into();
        for name in ["Low", "High"] {
            let brick = cx.spawn_with(name, Brick { weight: 1 });
            cx.set_parent(brick, wall);
        }
        let copy = cx.instantiate("assets/brick.prefab.json").unwrap();
        cx.get_mut::<Brick>(copy).unwrap().weight = 7;
        cx.transform_of_mut(copy).translation.x = 2.0;
        cx.set_name(copy, "Copy");
        cx.set_parent(copy, wall);
        let [sun, cube, ground] = ["Sun", "Cube", "Ground"].map(|name| cx.find(name).unwrap());
        cx.set_parent(sun, wall);
        cx.remove_builtin::<Light>(sun);
        cx.edit_builtin(cube, |material: &mut Material| material.metallic = 1.0);
        cx.remove::<Tag>(cube);
        cx.destroy(ground);
        let scaffold = cx.spawn("Scaffold");
        cx.destroy(scaffold);
    }
    fn collapse(&mut self, cx: &mut Context) {
        self.build(cx);
        panic!("it fell");
    }
    fn warp(&mut self, cx: &mut Context) {
        self.build(cx);
        cx.transform_mut().translation.x = f32::NAN;
    }
    fn leave(&mut self, cx: &mut Context) { cx.destroy(cx.entity()); }
}
"#;

#[test]
fn all_that_an_action_does_is_one_undo_step_or_nothing() {
    let project = TestProject::with(BUILDER);
    let mut drive = project.drive_with("Model", "Brick");
    drive.ok(json!({"do": "make_prefab", "entity": "Model", "path": "assets/brick.prefab.json"}));
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Tag"}));
    drive.spawn_with("B", "Builder");
    let (before, names) = (saved(&project, &mut drive), drive.names());
    let action =
        |name: &str| json!({"do": "action", "entity": "B", "name": format!("Builder.{name}")});

    drive.ok(action("build"));
    let after = saved(&project, &mut drive);
    let check = |drive: &mut Drive| {
        let wall = [
            "B/Wall",
            "B/Wall/Low",
            "B/Wall/High",
            "B/Wall/Copy",
            "B/Wall/Sun",
        ];
        assert_eq!(drive.tree("B/Wall"), wall);
        assert_eq!(drive.names().len(), 9);
        let builder = json!({"built": 1, "last": {"$entity": drive.at("B/Wall")}});
        assert_eq!(drive.get("B", "Builder"), builder);
        let weights = ["Low", "Copy"].map(|name| drive.get(name, "Brick")["weight"].take());
        assert_eq!(weights, [101, 7]);
        let set = drive.block("Copy", "Transform")["set"].take();
        assert_eq!(set, json!(["translation"]));
        assert_eq!(drive.types("Sun"), ["Transform"]);
        assert_eq!(drive.types("Cube"), ["Transform", "Mesh", "Material"]);
        let set = drive.block("Cube", "Material")["set"].take();
        assert_eq!(set, json!(["color", "metallic"]));
    };
    check(&mut drive);
    drive.just("undo");
    let now = (saved(&project, &mut drive), drive.names());
    assert_eq!(now, (before.clone(), names.clone()));
    assert_eq!(drive.types("Cube")[3], "Tag");
    drive.just("redo");
    assert_eq!(saved(&project, &mut drive), after);
    check(&mut drive);
    drive.ok(action("leave"));
    assert_eq!(drive.names(), ["Camera", "Cube", "Model"]);
    drive.just("undo");
    check(&mut drive);
    drive.ok(json!({"do": "open", "path": MAIN}));
    check(&mut drive);

    project.write(MAIN, &before);
    drive.ok(json!({"do": "open", "path": MAIN}));
    drive.just("play");
    drive.ok(action("build"));
    assert_eq!(drive.get("B", "Builder")["built"], 1);
    drive.just("stop");
    for (name, cause) in [
        ("warp", "finite"),
        ("nap", "`build`, `collapse`"),
        ("collapse", "it fell"),
    ] {
        drive.fails_with(action(name), &[cause]);
        let now = (saved(&project, &mut drive), drive.names());
        assert_eq!(now, (before.clone(), names.clone()));
    }
    drive.fails(json!({"do": "undo"}));
}

const DERIVER: &str = r#"
#[derive(ComponentPlugin)]
struct Fence { #[attribute(default = 1)] posts: u32 }
impl Fence {
    fn raise(&self, cx: &mut Context) {
        cx.children(cx.entity()).into_iter().for_each(|post| cx.destroy(post));
        (0..self.posts).for_each(|_| { cx.spawn_child("Post"); });
    }
}
impl ScenePlugin for Fence {
    fn on_attach(&mut self, cx: &mut Context) {
        cx.spawn_child("Post");
        cx.transform_mut().translation.y += 1.0;
        cx.set_builtin(cx.entity(), Light::default());
    }
    fn on_editor_changed(&mut self, cx: &mut Context, _: &str) { self.raise(cx); }
}
#[actions]
impl Fence {
    fn widen(&mut self, _: &mut Context) { self.posts += 1; }
    fn shift(&mut self, cx: &mut Context) { cx.transform_mut().translation.z = 3.0; }
}
"#;

#[test]
fn what_other_hooks_do_is_never_saved_or_doubled() {
    let project = TestProject::with(DERIVER);
    let mut drive = project.drive_with("F", "Fence");
    let state = |drive: &mut Drive| json!([drive.tree("F").len() - 1, drive.translation("F")[1]]);
    assert_eq!(state(&mut drive), json!([1, 1.0]));
    let file = saved(&project, &mut drive);
    assert_eq!(file.matches("\"Light\"").count(), 1);
    assert!(!file.contains("Post"));
    let rename = json!({"do": "rename", "entity": "Post", "name": "X"});
    drive.fails_with(rename, &["not saved"]);

    drive.build_edited(&project, "y += 1.0", "y += 2.0");
    for command in ["status", "play", "stop"] {
        drive.just(command);
        assert_eq!(state(&mut drive), json!([1, 2.0]), "after {command}");
    }
    drive.set("F", "Fence", "posts", 3);
    assert_eq!(state(&mut drive), json!([3, 2.0]));
    drive.act("F", "Fence.widen");
    assert_eq!(state(&mut drive), json!([4, 2.0]));
    drive.repeat("undo", 2);
    assert_eq!(state(&mut drive), json!([1, 2.0]));

    let copy = drive.ok(json!({"do": "duplicate", "entity": "F"}))["id"].take();
    drive.ok(json!({"do": "rename", "entity": copy, "name": "G"}));
    assert_eq!(drive.tree("G"), ["G", "G/Post"]);
    drive.ok(json!({"do": "delete", "entity": "G"}));
    drive.ok(json!({"do": "remove", "entity": "F", "type": "Fence"}));
    assert_eq!(state(&mut drive), json!([0, 0.0]));
    assert_eq!(drive.types("F"), ["Transform"]);
    drive.just("undo");
    assert_eq!(state(&mut drive), json!([1, 2.0]));
    assert_eq!(saved(&project, &mut drive), file);

    // An edit of one lane must not store what the hook added to another.
    drive.act("F", "Fence.shift");
    drive.just("save");
    drive.ok(json!({"do": "open", "path": MAIN}));
    drive.set("F", "Transform", "translation.x", 5);
    drive.just("save");
    drive.ok(json!({"do": "open", "path": MAIN}));
    assert_eq!(drive.translation("F"), json!([5.0, 2.0, 3.0]));
}

const PAINTER: &str = r#"
#[derive(ComponentPlugin)]
struct Tree { #[attribute] height: u8 }

#[derive(EditorMenuPlugin)]
#[plugin(tool)]
struct Painter {
    #[attribute] prefab: PrefabRef,
    #[attribute(range = 0.0..=1.0)] lift: f32,
}
impl MenuPlugin for Painter {
    fn on_tool_input(&mut self, cx: &mut Context, input: &ToolInput) {
        if let Some(hit) = input.hit.filter(|_| input.phase != ToolPhase::Release) {
            let tree = cx.instantiate(&self.prefab).unwrap();
            cx.set_position(tree, hit.point + hit.normal * self.lift);
        }
    }
}
#[actions]
impl Painter {
    fn select_trees(&mut self, cx: &mut Context) { cx.select(cx.entities_with::<Tree>()); }
    #[menu(Tools, "Group", enabled = Self::has_selection)]
    fn group(&mut self, cx: &mut Context) {
        let group = cx.spawn("Group");
        cx.selection().into_iter().for_each(|entity| cx.set_parent(entity, group));
        cx.select([group]);
    }
    #[action(skip)]
    fn has_selection(&self, cx: &Context) -> bool { !cx.selection().is_empty() }
}
"#;

#[test]
fn a_tool_paints_and_a_command_edits_the_selection_in_one_step_each() {
    let (project, mut drive) = TestProject::with(PAINTER).driven();
    drive.spawn_set("Oak", "Tree", &json!({"height": 3}));
    drive.ok(json!({"do": "make_prefab", "entity": "Oak", "path": "assets/oak.prefab.json"}));
    drive.ok(json!({"do": "delete", "entity": "Oak"}));
    let tune = |field: &str, value: Json| json!({"do": "set", "type": "Painter", "field": field, "value": value});
    drive.ok(tune("prefab", json!("assets/oak.prefab.json")));
    drive.ok(tune("lift", json!(0.5)));
    drive.fails_with(tune("lift", json!(2)), &["0..=1"]);
    drive.ok(json!({"do": "move_asset", "from": "assets/oak.prefab.json", "to": "assets/trees/oak.prefab.json"}));
    let before = saved(&project, &mut drive);
    drive.finish();

    let mut drive = project.drive();
    for (phase, x) in [("press", 0), ("drag", 2), ("drag", 50), ("release", 3)] {
        drive.ok(json!({"do": "tool", "type": "Painter", "phase": phase, "origin": [x, 9, 0], "direction": [0, -1, 0]}));
    }
    drive.ok(json!({"do": "select", "entity": []}));
    drive.fails_with(json!({"do": "menu", "path": "Tools/Group"}), &["disabled"]);
    drive.ok(json!({"do": "action", "name": "Painter.select_trees"}));
    let trees = drive.status()["selection"].take();
    let places = [0, 1]
        .map(|index| drive.get(trees[index].as_str().unwrap(), "Transform")["translation"].take());
    assert_eq!(places, [json!([0.0, 1.5, 0.0]), json!([2.0, 0.5, 0.0])]);

    choose(&mut drive, "Tools/Group");
    assert_eq!(drive.tree("Group"), ["Group", "Group/Oak", "Group/Oak"]);
    assert_eq!(drive.status()["selection"], json!([drive.at("Group")]));
    drive.just("undo");
    assert_eq!(drive.status()["selection"], trees);
    assert_eq!(drive.names()[4..], ["Oak", "Oak"]);
    drive.just("undo");
    assert_eq!(saved(&project, &mut drive), before);
}
