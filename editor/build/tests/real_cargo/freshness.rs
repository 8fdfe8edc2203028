//! Old code is never reported as new, whatever the timestamps say.

use std::fs;
use std::process::Command;

use tenon_build::{NativeBuild, Optimisation, build_native, build_once};

use crate::fixture::{Gate, LIB, Workspace, holds, library, saying};

#[test]
fn an_edit_with_an_old_time_is_compiled_by_a_later_run() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text-first");
    workspace.build();
    assert_eq!(workspace.build_listing().1, [""; 0]);

    workspace.set_dependency_text("dep", "text-second");
    assert!(holds(&workspace.build(), "text-second"));
    workspace.write_backdated(LIB, &saying("text-third"));
    assert!(holds(&workspace.build(), "text-third"));
}

#[test]
fn an_edit_with_an_old_time_is_compiled_whichever_layouts_the_target_folder_has_held() {
    let mut workspace = Workspace::new();
    workspace.depend_on("dep", "text-0");
    for (step, is_new) in [false, true, true, false, true].into_iter().enumerate() {
        workspace.use_new_layout(is_new);
        workspace.set_dependency_text("dep", &format!("text-{step}"));
        assert!(holds(&workspace.build(), &format!("text-{step}")));
    }
    // This layout's outputs are from an earlier text, and nothing has changed since the last build.
    workspace.use_new_layout(false);
    assert!(holds(&workspace.build(), "text-4"));

    fs::remove_dir_all(workspace.path("target")).unwrap();
    workspace.use_new_layout(true);
    workspace.build();
    let mut made = walkdir::WalkDir::new(workspace.path("target")).into_iter();
    assert!(made.all(|it| it.unwrap().file_name() != ".fingerprint"));
}

#[test]
fn outputs_whose_commands_are_not_known_are_cleaned_by_cargo() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text-first");
    workspace.build();
    fs::remove_dir_all(workspace.path("target/tenon/editor/commands")).unwrap();
    workspace.set_dependency_text("dep", "text-second");
    assert!(holds(&workspace.build(), "text-second"));
}

#[test]
fn a_file_that_a_macro_opens_is_read_again_by_every_launch_and_request() {
    let workspace = Workspace::new();
    let source = r#"#[proc_macro]
        pub fn text(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            format!("{:?}", std::fs::read_to_string("text.txt").unwrap()).parse().unwrap()
        }"#;
    workspace.depend_on("dep", "");
    workspace.write_manifest("embed", "[lib]\nproc-macro = true");
    workspace.write("embed/src/lib.rs", source);
    let dependencies = "[dependencies]\nembed.path = '../embed'";
    workspace.write_manifest("dep", dependencies);
    workspace.write("dep/src/lib.rs", "pub const TEXT: &str = embed::text!();");
    workspace.write("text.txt", "text-first");
    workspace.build();

    workspace.write("text.txt", "text-second");
    let running = workspace.start();
    let launched = running.build();
    assert!(holds(&launched, "text-second"));
    assert!(running.build().component == launched.component);
    workspace.write("text.txt", "text-third");
    assert!(holds(&running.build(), "text-third"));

    workspace.write(LIB, &format!("\n{}", library("dep::TEXT")));
    let saved = running.build();
    assert!(running.build().component == saved.component);
    workspace.write("text.txt", "text-fourth");
    let asked = running.build();
    assert!(holds(&asked, "text-fourth") && asked.shortcuts.replay.is_ok());
    // Cargo's own output for `dep` still has the third text.
    workspace.write_manifest("dep", &format!("{dependencies}\n# more"));
    assert!(running.sees("text-fourth").shortcuts.replay.is_err());
}

#[test]
fn a_dependency_compiled_in_a_failed_build_is_not_trusted() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text-first");
    workspace.write(LIB, "broken");
    workspace.fail();
    workspace.set_dependency_text("dep", "text-second");
    workspace.write(LIB, &library("dep::TEXT"));
    assert!(holds(&workspace.build(), "text-second"));
}

#[test]
fn a_save_during_the_first_build_is_compiled_with_no_watcher() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    gate.shut("build");
    std::thread::scope(|scope| {
        let build = scope.spawn(|| workspace.build());
        gate.reached();
        workspace.write_backdated(LIB, &Gate::source("text-late"));
        gate.open();
        assert!(holds(&build.join().unwrap(), "text-late"));
    });
}

#[test]
fn text_that_was_there_only_while_the_compiler_read_it_is_not_reported() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    gate.shut("build");
    let mut swapped = false;
    std::thread::scope(|scope| {
        let build = scope.spawn(|| {
            build_once(&workspace.config, |_| {
                // The macro is compiled first, and the library is read after that.
                if !std::mem::replace(&mut swapped, true) {
                    gate.save("text-fleeting");
                }
            })
        });
        gate.reached();
        workspace.write_backdated(LIB, &Gate::source("text-first"));
        gate.open();
        assert!(holds(&build.join().unwrap().unwrap(), "text-first"));
    });
}

fn sharing_a_target_folder() -> (Workspace, Workspace) {
    let (one, mut two) = (Workspace::new(), Workspace::new());
    two.set_env("CARGO_TARGET_DIR", one.path("target"));
    (one, two)
}

#[test]
fn two_projects_in_one_target_folder_each_get_their_own_code() {
    let (one, two) = sharing_a_target_folder();
    one.depend_on("dep", "text-one");
    two.depend_on("dep", "text-two");
    let running = one.watch();
    assert!(holds(&two.build(), "text-two"));

    // The compiler command that the first builder kept now names the other's library.
    one.write(LIB, &format!("\n{}", library("dep::TEXT")));
    assert!(holds(&running.build(), "text-one"));
    assert!(holds(&two.build(), "text-two"));
}

#[test]
fn a_dependency_added_later_is_not_taken_for_another_projects() {
    let (one, two) = sharing_a_target_folder();
    one.depend_on("dep", "text-one");
    one.build();
    two.build();
    two.depend_on("dep", "text-two");
    assert!(holds(&two.build(), "text-two"));
}

#[test]
fn projects_share_the_sdk_only_while_their_copies_agree() {
    let (mut one, mut two) = sharing_a_target_folder();
    for workspace in [&mut one, &mut two] {
        workspace.depend_on("sdk/dep", "text-sdk");
        workspace.config.sdk = Some(workspace.path("sdk"));
    }
    assert_eq!(one.build_listing().1, ["dep", "plugins"]);
    assert_eq!(two.build_listing().1, ["plugins"]);
    two.set_dependency_text("sdk/dep", "text-newer");
    assert!(holds(&two.build(), "text-newer"));
    assert!(holds(&one.build(), "text-sdk"));
}

#[test]
fn native_programs_are_guarded_too() {
    let (one, two) = sharing_a_target_folder();
    let program = NativeBuild {
        package: "plugins".into(),
        default_features: true,
        optimisation: Optimisation::Release,
    };
    let build = |workspace: &Workspace, text: &str| {
        workspace.write_manifest("plugins", "");
        let main = format!("fn main() {{ print!({text:?}) }}");
        workspace.write_backdated("plugins/src/main.rs", &main);
        build_native(&workspace.config, &program, |_| {}).unwrap()
    };
    let run = |path| Command::new(path).output().unwrap().stdout;
    assert_eq!(run(build(&one, "first")), b"first");
    let second = build(&one, "second");
    assert_eq!(run(build(&two, "other")), b"other");
    assert_eq!(run(second), b"second");
}
