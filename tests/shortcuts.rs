//! The editor says which shortcuts a reload took, and goes on when they or its folders fail it.

use std::fs;

use crate::support::{Drive, Json, TestProject, assert_mentions, items, json};

fn gun(damage: u32) -> String {
    format!(
        "#[derive(ComponentPlugin)] struct Gun {{ #[attribute(default = {damage})] damage: u32 }}"
    )
}

/// Makes `source` live, and returns each shortcut's reason, or null where it was used.
#[track_caller]
fn save(project: &TestProject, drive: &mut Drive, source: &str) -> Json {
    project.write_plugins(source);
    drive.build();
    let mut shortcuts = drive.status()["build"]["shortcuts"].take();
    for shortcut in shortcuts.as_object_mut().unwrap().values_mut() {
        assert_eq!(shortcut["used"], shortcut["reason"].is_null());
        *shortcut = shortcut["reason"].take();
    }
    shortcuts
}

#[test]
fn status_names_each_shortcut_or_its_reason_and_a_setting_turns_them_all_off() {
    let (project, mut drive) = TestProject::with(&gun(1)).driven();
    let launch = save(&project, &mut drive, &gun(1));
    let reason = "cargo has not finished a build since the launch";
    assert_eq!(launch["replay"], reason);
    let reason = "cargo links in another order than a save does";
    assert_eq!(launch["patch"], reason);
    let reason = "no earlier launch compiled this component";
    assert_eq!(launch["code cache"], reason);
    let first = save(&project, &mut drive, &gun(2));
    assert_eq!(first["patch"], "there was no earlier save to compare with");
    let expected = json!({
        "kit cache": "the kit is in the target folder already",
        "code cache": "these are new sources",
        "replay": null, "quick link": null, "patch": null, "brakes": null,
    });
    assert_eq!(save(&project, &mut drive, &gun(3)), expected);

    let function = |n| {
        let lines = format!("x = std::hint::black_box(x) ^ {n};").repeat(30);
        format!("#[unsafe(no_mangle)] extern \"C\" fn f{n}(mut x: u32) -> u32 {{ {lines} x }}")
    };
    let code: String = (0..400).map(function).collect();
    let data = "#[used] #[unsafe(no_mangle)] static mut WIDE: [u8; 1 << 20] = [0; 1 << 20];";
    for (more, reason) in [(&*code, "KiB of code differs"), (data, "outgrew")] {
        let shortcuts = save(&project, &mut drive, &(gun(4) + more));
        assert_mentions(&shortcuts["patch"].to_string(), &[reason]);
    }

    project.set_setting("shortcuts = false");
    save(&project, &mut drive, &gun(6));
    let off = save(&project, &mut drive, &gun(7));
    let mut reasons = off.as_object().unwrap().values();
    assert_eq!(reasons.len(), 6);
    let are_all_off = reasons.all(|it| it == "the project sets `shortcuts = false`");
    assert!(are_all_off, "{off}");
    drive.spawn_with("G", "Gun");
    assert_eq!(drive.get("G", "Gun")["damage"], 7);
    assert!(!drive.finish().contains("slower"));
}

#[test]
fn a_component_that_fails_to_load_after_a_shortcut_is_built_again_before_any_error() {
    // Start-up code that writes where the brakes read, and so fails with them alone.
    let start_up = |body: &str| {
        format!(
            "#[used] #[unsafe(link_section = \".init_array\")] static START: extern \"C\" fn() = start;
            extern \"C\" fn start() {{ {body} }}"
        )
    };
    let clashing = start_up("unsafe { (4 as *mut u32).write_volatile(u32::MAX) }");
    let project = TestProject::with(&gun(1));
    let mut drive = project.drive_with("G", "Gun");
    drive.logs();

    let shortcuts = save(&project, &mut drive, &(gun(2) + &clashing));
    for name in ["replay", "patch", "brakes"] {
        let reason = shortcuts[name].as_str().unwrap();
        assert_mentions(reason, &["what the shortcuts made did not load"]);
    }
    assert_eq!(drive.get("G", "Gun")["damage"], 2);
    let console = drive.just("console")["messages"].take();
    let levels = items(&console).iter().map(|it| &it["level"]);
    assert_eq!(Vec::from_iter(levels), ["warning", "info"], "{console}");

    project.write_plugins(&(gun(3) + &start_up("panic!()")));
    assert_mentions(&drive.build_fails(), &["aborted", "lib.rs:2"]);
    assert!(save(&project, &mut drive, &gun(4))["replay"].is_null());
    assert_eq!(drive.get("G", "Gun")["damage"], 4);
}

#[test]
fn stop_makes_rejected_code_live_only_while_it_is_what_the_sources_say() {
    let panicking = |damage| {
        gun(damage)
            + "impl ScenePlugin for Gun { fn on_reload(&mut self, _: &mut Context) { panic!() } }"
    };
    let project = TestProject::with(&gun(1));
    let mut drive = project.drive_with("G", "Gun");
    let reject = |drive: &mut Drive, damage| {
        drive.play(1);
        project.write_plugins(&panicking(damage));
        assert_mentions(&drive.build_fails(), &["cannot take over"]);
    };

    reject(&mut drive, 2);
    for typo in ["a typo", "another typo"] {
        project.write_plugins(&(gun(3) + typo));
        drive.build_fails();
        drive.ask(json!({"do": "stop"}));
        let status = drive.status();
        assert_eq!(status["revision"], 1);
        let failure = status["build"]["failure"].as_str().unwrap();
        assert_mentions(failure, &["does not compile"]);
        assert_eq!(status["build"]["diagnostics"][0]["level"], "error");
    }
    project.write_plugins(&panicking(2));
    assert_eq!(drive.build(), 2);

    reject(&mut drive, 4);
    drive.just("stop");
    assert_eq!(drive.get("G", "Gun")["damage"], 4);
    assert!(drive.status()["build"]["failure"].is_null());
}

#[test]
fn deleting_tenons_folder_under_the_editor_costs_only_a_build() {
    let project = TestProject::with(&gun(1));
    let mut drive = project.drive_with("G", "Gun");
    save(&project, &mut drive, &gun(2));
    for (folder, damage) in [(".tenon", 3), (".tenon/build", 5)] {
        fs::remove_dir_all(project.dir().join(folder)).unwrap();
        drive.build();
        save(&project, &mut drive, &gun(damage));
        assert!(save(&project, &mut drive, &gun(damage + 1))["quick link"].is_null());
        assert_eq!(drive.get("G", "Gun")["damage"], damage + 1);
    }
}

/// A user namespace has limits of its own, so the machine's are left alone.
#[cfg(target_os = "linux")]
#[test]
fn running_out_of_watches_is_said_once_with_the_setting_to_raise() {
    let project = TestProject::with(&gun(1));
    for limit in ["watches", "instances"] {
        let mut limited = std::process::Command::new("unshare");
        let script = format!("echo 1 > /proc/sys/user/max_inotify_{limit} && exec \"$@\"");
        limited.args(["--user", "--map-root-user", "sh", "-c", &script, "sh"]);
        let tenon = project.command();
        limited.arg(tenon.get_program()).arg("drive");
        limited.envs((tenon.get_envs()).filter_map(|(name, value)| Some((name, value?))));
        let mut drive = Drive::start(limited.arg(project.dir()));
        drive.build();
        save(&project, &mut drive, &gun(limit.len() as u32));
        let mut said = drive.logs();
        said.retain(|text| text.contains("seen only on Build"));
        assert_eq!(said.len(), 1, "{said:?}");
        assert_mentions(&said[0], &[&format!("fs.inotify.max_user_{limit}")]);
    }
}
