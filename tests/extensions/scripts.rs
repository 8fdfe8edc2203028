//! The built-in Script component.

use crate::support::{LIB, MAIN, TestProject, assert_mentions, json};

const BELL: &str = r#"
#[derive(Event)]
struct Rung;

#[derive(ComponentPlugin)]
struct Bell;
#[actions]
impl Bell {
    fn ring(&mut self, cx: &mut Context) {
        println!("{} rings in frame {}", cx.name(), cx.frame());
        cx.send(Rung);
    }
    fn echo(&mut self, cx: &mut Context) { println!("{} echoes in frame {}", cx.name(), cx.frame()); }
}
"#;

#[test]
fn scripts_call_actions_alike_in_the_editor_and_the_game_and_follow_renames() {
    let project = TestProject::with(BELL);
    let mut drive = project.drive_with("Far", "Bell");
    let timer =
        |seconds: f32, repeat: bool| json!({"Timer": {"seconds": seconds, "repeat": repeat}});
    let calls = json!([
        {"when": "Start", "action": "Bell.ring"},
        {"when": timer(0.25, false), "action": "Bell.ring"},
        {"when": timer(0.5, true), "action": "Bell.ring", "target": "Far"},
        {"when": {"Event": "Rung"}, "action": "Bell.echo", "target": "Far"},
    ]);
    drive.spawn_set("Near", "Script", &json!({"calls": calls}));
    let lacking = "The target has no Bell";
    let flags = json!({"calls[0].action": lacking, "calls[1].action": lacking});
    assert_eq!(drive.flags("Near", "Script"), flags);
    let warning = ["A script calls `Bell.ring` on an entity that has no Bell."];
    assert_eq!(drive.played(1), warning);
    drive.ok(json!({"do": "add", "entity": "Near", "type": "Bell"}));
    drive.just("save");
    let expected = [
        "Near rings in frame 0",
        "Far echoes in frame 1",
        "Near rings in frame 14",
        "Far echoes in frame 15",
        "Far rings in frame 29",
        "Far echoes in frame 30",
        "Far rings in frame 59",
    ];
    assert_eq!(drive.played(60), expected);

    let source = project
        .read(LIB)
        .replace("Bell", "Gong")
        .replace("Rung", "Struck");
    let renamed = source
        .replace("struct Gong", "#[plugin(was = \"Bell\")] struct Gong")
        .replace("struct Struck", "#[plugin(was = \"Rung\")] struct Struck")
        .replace("fn ring", "#[action(was = \"ring\")] fn strike");
    project.write(LIB, renamed);
    drive.build();
    assert_eq!(drive.flags("Near", "Script"), json!({}));
    assert_eq!(drive.played(60), expected);
    assert_eq!(project.native_lines(60), expected);
    drive.just("save");
    assert_mentions(&project.read(MAIN), &["Gong.strike", "Struck"]);

    drive.build_edited(&project, "fn echo", "fn hum");
    let flags = json!({"calls[3].action": "There is no action `Gong.echo`"});
    assert_eq!(drive.flags("Near", "Script"), flags);
    let broken = "A script calls `Gong.echo`, which does not exist.";
    assert_eq!(drive.played(2), [expected[0], broken]);
}
