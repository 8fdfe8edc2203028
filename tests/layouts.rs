//! Custom inspectors, plugins' panels and conditional fields, from the code to the view.

use crate::support::{TestProject, assert_mentions, json};

pub const SOURCE: &str = r#"
use tenon_kit::{Panel, SceneView};

#[derive(Attribute, Clone, Default, PartialEq)]
struct Wave { boss: bool, #[attribute(show_if = boss)] title: String }

#[derive(ComponentPlugin)]
struct Camp {
    #[attribute(default = 2)] guards: u32,
    #[attribute] patrols: bool,
    #[attribute(required, show_if = patrols)] route: EntityRef,
    #[attribute] waves: Vec<Wave>,
}

impl ScenePlugin for Camp {
    fn on_update(&mut self, _: &mut Context, _: f32) { println!("tick") }

    fn on_inspect(&self, scene: &SceneView, panel: &mut Panel) {
        assert!(self.guards != 13);
        panel.heading(format!("{} of {}", scene.name_of(scene.entity()), scene.all::<Camp>().count()));
        panel.row(|row| { row.field("guards").button_setting("Full", "guards", 8_u32); });
        for _ in 0..self.guards / 1000 * 10_000 { panel.separator(); }
    }
}

#[derive(EditorMenuPlugin)]
struct Census { #[attribute(hidden)] chosen: EntityRef }

#[actions]
impl Census {
    fn reinforce(&mut self, cx: &mut Context) { cx.with(self.chosen, |it: &mut Camp, _| it.guards += 1); }
}

impl MenuPlugin for Census {
    fn on_inspect(&self, scene: &SceneView, panel: &mut Panel) {
        panel.plot("Guards", scene.all::<Camp>().map(|it| it.guards as f32));
        panel.table(&["Camp", ""], |table| for camp in scene.all::<Camp>() {
            table.row(|row| {
                row.label(scene.name_of(&camp)).button_with("More", "reinforce", "chosen", EntityRef::from(camp.entity()));
            });
        });
    }
}
"#;

#[test]
fn a_layout_follows_the_values_and_its_fault_is_named() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_with("North", "Camp");
    assert_eq!(
        drive.block("North", "Camp")["layout"],
        json!([{"heading": "North of 1"}, {"row": [{"field": "guards"}, {"button": "Full", "field": "guards", "value": 8}]}])
    );
    assert_eq!(drive.block("North", "Transform")["layout"], json!(null));
    drive.set("North", "Camp", "guards", 1000);
    assert_mentions(
        &drive.block("North", "Camp")["layout"].to_string(),
        &["more than 10000 elements", "attributes"],
    );
    drive.just("undo");

    drive.play(1);
    drive.set("North", "Camp", "guards", 13);
    assert_eq!(drive.status()["play"]["state"], "faulted");
    drive.assert_logged(&["Camp.on_inspect"]);
    assert_eq!(drive.block("North", "Camp")["layout"], json!(null));
    drive.step(1);
    drive.just("stop");
    assert_eq!(
        drive.block("North", "Camp")["layout"][0]["heading"],
        "North of 1"
    );
}

#[test]
fn a_panels_button_is_one_undo_step() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_with("North", "Camp");
    drive.spawn_with("South", "Camp");
    let layout =
        |drive: &mut crate::support::Drive| drive.just("inspect")["panels"][0]["layout"].clone();
    let button = layout(&mut drive)[1]["rows"][1][1].clone();
    drive.ok(json!({"do": "batch", "commands": [
        {"do": "set", "type": "Census", "field": button["field"], "value": button["value"]},
        {"do": "action", "name": format!("Census.{}", button["action"].as_str().unwrap())},
    ]}));
    assert_eq!(
        layout(&mut drive)[0],
        json!({"plot": "Guards", "values": [2.0, 3.0]})
    );
    drive.just("undo");
    assert_eq!(layout(&mut drive)[0]["values"], json!([2.0, 2.0]));
}

#[test]
fn a_hidden_field_keeps_its_value_and_is_not_required() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_with("North", "Camp");
    drive.set(
        "North",
        "Camp",
        "waves",
        json!([{"boss": true, "title": "a"}, {"boss": false, "title": "b"}]),
    );
    let block = drive.block("North", "Camp");
    assert_eq!(
        (&block["hidden"], &block["flags"]),
        (&json!(["route", "waves[1].title"]), &json!([]))
    );
    assert_eq!(block["value"]["waves"][1]["title"], "b");
    drive.just("save");
    project.tenon("check", &[]).ok();

    drive.set("North", "Camp", "patrols", true);
    assert_eq!(drive.block("North", "Camp")["flags"][0]["field"], "route");
    drive.save_and_finish();
    assert_mentions(
        &project.tenon("check", &[]).failed_report(),
        &["route", "it is required"],
    );
}
