//! An author's migrate function.

use super::PRINTS;
use crate::support::{Drive, LIB, MAIN, TestProject, assert_mentions, json};

fn turret(options: &str, fields: &str) -> String {
    format!(
        "{PRINTS} #[derive(ComponentPlugin, Debug)] #[plugin(expose_all, {options})]
        struct Turret {{ {fields} }} prints!(Turret);
        #[allow(dead_code)]
        fn migrate(from: u32, values: &mut OldValues) {{
            if from < 1 && let Some(centimetres) = values.take::<f32>(\"range\") {{
                values.set(\"range\", centimetres / 100.0);
            }}
        }}"
    )
}

#[test]
fn a_migrate_function_runs_once_on_each_value_and_its_panic_costs_none() {
    let project = TestProject::with(&turret("", "reach: f32, ammo: u8"));
    let mut drive = project.drive();
    for (name, reach) in [("Plain", 100), ("Prefab", 200), ("Displaced", 400)] {
        drive.spawn_set(name, "Turret", &json!({"reach": reach}));
    }
    let prefab = "assets/turret.prefab.json";
    drive.ok(json!({"do": "make_prefab", "entity": "Prefab", "path": prefab}));
    drive.ok(json!({"do": "spawn", "name": "Override", "prefab": prefab}));
    drive.set("Override", "Turret", "reach", 300);
    drive.just("save");
    // The prefab keeps the name `reach`, though the migrate function will know only `range`.
    let renamed = |ty: &str| format!("#[attribute(was = \"reach\")] range: {ty}, ammo: u8");
    drive.build_source(&project, &turret("", &renamed("String")));
    drive.set("Displaced", "Turret", "range", "far");
    drive.just("save");
    let files = || [MAIN, prefab].map(|path| project.read(path));
    let saved = files();

    project.write_plugins(&turret("version = 1, migrate = migrate", &renamed("f32")));
    let panicking = "assert!(from > 0, \"not ready\"); if from < 1";
    project.replace(LIB, "if from < 1", panicking);
    drive.ask(json!({"do": "build"}));
    drive.assert_logged(&["Turret", "migrate", "not ready"]);
    drive.fails(
        json!({"do": "set", "entity": "Plain", "type": "Turret", "field": "ammo", "value": 1}),
    );
    drive.fails(json!({"do": "migrate"}));
    drive.just("save");
    assert_mentions(&project.tenon("migrate", &[]).failed(), &["not ready"]);
    assert_mentions(&project.run_native(1).failed(), &["not ready"]);
    assert_eq!(files(), saved);

    drive.build_edited(&project, "assert!(from > 0, \"not ready\");", "");
    let check = |drive: &mut Drive| {
        let reaches = ["Plain", "Prefab", "Override", "Displaced"];
        let reaches = reaches.map(|name| drive.get(name, "Turret")["range"].take());
        assert_eq!(reaches, [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(drive.unused("Displaced", "Turret"), json!({"range": "far"}));
    };
    check(&mut drive);
    let in_editor = drive.played(1);
    assert_eq!(project.native_lines(1), in_editor);
    for name in ["Plain", "Prefab", "Displaced"] {
        drive.set(name, "Turret", "ammo", 1);
    }
    check(&mut drive);
    drive.just("undo");
    check(&mut drive);
    drive.just("save");
    drive.just("migrate");
    let migrated = ["\"range\": 2.0", "\"$version\": 1"];
    assert_mentions(&project.read(prefab), &migrated);
    drive.finish();
    check(&mut project.drive());
}
