//! Types are found with no list, wherever they are, and never go missing in silence.

use crate::support::{LIB, TestProject, assert_mentions, json};

/// A component that prints where it is declared.
fn crier(name: &str) -> String {
    format!(
        r#"#[derive(tenon_kit::ComponentPlugin)]
        pub struct {name};
        impl tenon_kit::ScenePlugin for {name} {{
            fn on_start(&mut self, _: &mut tenon_kit::Context) {{ println!("{{}}", std::any::type_name::<Self>()); }}
        }}"#
    )
}

fn save_scene_with(project: &TestProject, types: &[&str]) {
    let mut drive = project.drive();
    for name in types {
        drive.spawn_with(name, name);
    }
    drive.just("save");
}

#[test]
fn types_are_found_in_any_module_and_dependency_in_every_build() {
    let nested = format!("mod private {{ mod deeper {{ {} }} }}", crier("B"));
    let project = TestProject::with(&format!("{} {nested} mod file;", crier("A")));
    project.write("plugins/src/file.rs", crier("C"));
    // No source names either package, and only `near` depends on `far`.
    project.add_package("far", &format!("mod inner {{ {} }}", crier("E")));
    project.replace("plugins/Cargo.toml", "far = ", "# far = ");
    project.add_package("near", &format!("mod inner {{ {} }}", crier("D")));
    let dependency = "[dependencies]\nfar.path = \"../far\"";
    project.replace("packages/near/Cargo.toml", "[dependencies]", dependency);
    save_scene_with(&project, &["A", "B", "C", "D", "E"]);

    let expected = [
        "plugins::A",
        "plugins::private::deeper::B",
        "plugins::file::C",
        "near::inner::D",
        "far::inner::E",
    ];
    assert_eq!(project.both_ways(1), expected);
    for build in ["--debug", "--lto"] {
        let printed = project
            .tenon("run", &["--headless", "--frames", "1", build])
            .ok();
        assert_eq!(printed.lines().collect::<Vec<_>>(), expected, "{build}");
    }
}

#[test]
fn two_types_with_one_name_are_an_error_that_an_alias_settles() {
    let project = TestProject::with(&crier("Door"));
    project.add_package("castle", &crier("Door"));
    let both = ["plugins::Door", "castle::Door", "alias!"];
    assert_mentions(&project.tenon("build", &[]).failed(), &both);
    assert_mentions(&project.run_native(1).failed(), &both);

    project.write_plugins(&(crier("Door") + r#"tenon_kit::alias!(castle::Door as "Gate");"#));
    save_scene_with(&project, &["Door", "Gate"]);
    assert_eq!(project.both_ways(1), ["plugins::Door", "castle::Door"]);
}

#[test]
fn a_crate_with_no_derive_is_a_project_with_no_types() {
    let project = TestProject::new();
    for source in [
        "",
        "use tenon_kit::prelude::*; pub const UP: Vec3 = Vec3::Y;",
    ] {
        project.write(LIB, source);
        let described = project.describe();
        assert_eq!(described["types"], json!([]));
        assert_eq!(project.both_ways(2), [""; 0]);
    }
}

#[test]
fn a_package_that_would_go_unlinked_is_an_error_with_the_line_to_add() {
    let project = TestProject::with(&crier("Own"));
    project.add_package("door-kit", &crier("Door"));
    let mut drive = project.drive_with("Door", "Door");
    drive.just("save");

    project.write(LIB, "");
    let fix = ["plugins/src/lib.rs", "`use door_kit as _;`"];
    assert_mentions(&drive.build_fails(), &fix);
    drive.finish();
    // The second time, cargo has nothing to compile.
    for _ in 0..2 {
        assert_mentions(&project.tenon("build", &[]).failed(), &fix);
        assert_mentions(&project.run_native(1).failed(), &fix);
    }

    project.write(LIB, "use door_kit as _;");
    assert_eq!(project.both_ways(1), ["door_kit::Door"]);
}

#[test]
fn editor_only_code_is_left_out_of_the_game() {
    let project = TestProject::with(
        r#"
        #[derive(ComponentPlugin)]
        struct Where;
        impl ScenePlugin for Where {
            fn on_start(&mut self, _: &mut Context) { println!("editor: {}", cfg!(tenon_editor)); }
        }
        #[derive(EditorMenuPlugin)]
        struct Menu;
        impl MenuPlugin for Menu {
            fn on_load(&mut self, _: &mut Context) { println!("menu loaded"); }
        }"#,
    );
    let mut drive = project.drive_with("A", "Where");
    drive.just("save");
    drive.just("play");
    assert_mentions(&drive.finish(), &["editor: true", "menu loaded"]);
    assert_eq!(project.run_native(1).ok(), "editor: false\n");
}
