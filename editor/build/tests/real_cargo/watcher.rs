//! Every kind of save reaches the component with no request.

use std::fs;
use std::sync::Arc;

use tenon_build::{BuildEvent, BuildOutcome};

use crate::fixture::{Gate, LIB, Workspace, holds, library, manifest, saying};

#[test]
fn a_save_is_compiled_without_cargo_and_nothing_else_wakes_it() {
    let workspace = Workspace::new();
    let running = workspace.start();
    let ticket = running.builder.build();
    assert!(matches!(running.next(), BuildEvent::Started));
    let BuildEvent::Progress(progress) = running.next() else {
        panic!("no progress");
    };
    let progress = (progress.done, progress.total, &*progress.name);
    assert_eq!(progress, (0, 1, "plugins"));
    let BuildOutcome::Built(first) = running.answer(ticket) else {
        panic!("not built");
    };
    assert_eq!(first.component[..8], *b"\0asm\x0d\0\x01\0");
    assert!(first.rustc_version.starts_with("rustc 1."));

    workspace.write(LIB, &saying("text-second"));
    let second = running.sees("text-second");
    assert_eq!(second.shortcuts.replay, Ok(()));
    assert_ne!(second.inputs, first.inputs);
    assert_eq!(fs::read(&second.path).unwrap(), *second.component);

    workspace.write("plugins/src/notes.txt", "no input");
    workspace.write("scenes/main.scene.json", "{}");
    running.assert_idle();
    let again = running.build();
    assert!(Arc::ptr_eq(&again.component, &second.component));
    assert_eq!(workspace.build().inputs, second.inputs);
}

#[test]
fn saves_by_rename_are_seen_each_time() {
    let workspace = Workspace::new();
    let running = workspace.watch();
    for text in ["text-second", "text-third", "text-first"] {
        let new = "plugins/src/.lib.rs.new";
        workspace.write_backdated(new, &saying(text));
        fs::rename(workspace.path(LIB), workspace.path("plugins/src/lib.rs~")).unwrap();
        fs::rename(workspace.path(new), workspace.path(LIB)).unwrap();
        running.sees(text);
    }
}

#[test]
fn a_checkout_that_replaces_the_source_folder_is_seen_and_so_are_later_saves() {
    let workspace = Workspace::new();
    let running = workspace.watch();
    for text in ["text-second", "text-third"] {
        fs::remove_dir_all(workspace.path("plugins/src")).unwrap();
        let modules: String = (0..30).map(|n| format!("pub mod m{n};\n")).collect();
        workspace.write(LIB, &(modules + &library("m29::TEXT")));
        for n in 0..30 {
            let source = format!("pub const TEXT: &str = \"{text}-{n}\";");
            workspace.write(&format!("plugins/src/m{n}/mod.rs"), &source);
        }
        running.sees(&format!("{text}-29"));
    }
    let source = "pub const TEXT: &str = \"text-last\";";
    workspace.write("plugins/src/m29/mod.rs", source);
    running.sees("text-last");
}

#[test]
fn a_missing_module_is_found_in_folders_made_later() {
    let workspace = Workspace::new();
    let running = workspace.watch();
    let source = format!("mod a {{ pub mod b; }}\n{}", library("a::b::TEXT"));
    workspace.write(LIB, &source);
    running.sees_failure("file not found for module `b`");
    let module = "pub const TEXT: &str = \"text-deep\";";
    workspace.write("plugins/src/a/b/mod.rs", module);
    running.sees("text-deep");
}

#[test]
fn included_files_are_inputs_even_outside_the_package() {
    let workspace = Workspace::new();
    let running = workspace.watch();
    workspace.write(LIB, &library("include_str!(\"../../data/a b.txt\")"));
    running.sees_failure("couldn't read");
    for text in ["text-included", "text-changed"] {
        workspace.write_backdated("data/a b.txt", text);
        running.sees(text);
    }
}

#[test]
fn a_path_dependency_added_while_running_is_watched() {
    let workspace = Workspace::new();
    let running = workspace.watch();
    workspace.use_dependency("{ path = \"../../outside\" }");
    running.sees_failure("outside");
    workspace.depend_on("../outside", "text-dependency");
    running.sees("text-dependency");
    workspace.set_dependency_text("../outside", "text-changed");
    assert_eq!(running.sees("text-changed").shortcuts.replay, Ok(()));

    workspace.write("../outside/Cargo.toml", "[package");
    running.sees_failure("Cargo.toml");
    workspace.write("../outside/Cargo.toml", &manifest("dep", "# mended"));
    running.sees("text-changed");
}

#[test]
fn a_manifest_edit_is_seen() {
    let workspace = Workspace::new();
    workspace.write(LIB, &library("env!(\"CARGO_PKG_DESCRIPTION\")"));
    let running = workspace.watch();
    workspace.write_manifest("plugins", "description = \"it's\\ntext-described\"");
    running.sees("it's\ntext-described");

    // The replay has cargo's environment.
    let longer = library("concat!(env!(\"CARGO_PKG_DESCRIPTION\"), \"-more\")");
    workspace.write(LIB, &longer);
    let built = running.sees("it's\ntext-described-more");
    assert_eq!(built.shortcuts.replay, Ok(()));
}

#[test]
fn a_new_build_script_and_what_it_reads_are_inputs() {
    let workspace = Workspace::new();
    let source = library("option_env!(\"TEXT\").unwrap_or(\"text-none\")");
    workspace.write(LIB, &source);
    workspace.write("plugins/text.txt", "text-scripted");
    let running = workspace.watch();
    let script = r#"fn main() {
        println!("cargo::rustc-env=TEXT={}", std::fs::read_to_string("text.txt").unwrap());
    }"#;
    workspace.write("plugins/build.rs", script);
    running.sees("text-scripted");
    workspace.write_backdated("plugins/text.txt", "text-changed");
    running.sees("text-changed");
    running.assert_idle();
}

#[cfg(unix)]
#[test]
fn a_linked_source_is_watched_where_it_lies() {
    let workspace = Workspace::new();
    workspace.write("../shared/real.rs", &saying("text-linked"));
    fs::remove_file(workspace.path(LIB)).unwrap();
    std::os::unix::fs::symlink(workspace.path("../shared/real.rs"), workspace.path(LIB)).unwrap();
    let running = workspace.watch();
    workspace.write("../shared/real.rs", &saying("text-changed"));
    running.sees("text-changed");
}

#[test]
fn the_last_save_during_a_build_wins_even_if_it_goes_back() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    let running = workspace.start();
    let first = running.build();

    for last in ["text-first", "text-last"] {
        gate.shut("build");
        gate.save("text-overtaken");
        gate.reached();
        let ticket = running.builder.build();
        workspace.write_backdated("next.rs", &Gate::source(last));
        fs::rename(workspace.path("next.rs"), workspace.path(LIB)).unwrap();
        gate.open();
        let BuildOutcome::Built(built) = running.answer(ticket) else {
            panic!("not built");
        };
        assert!(holds(&built, last) && !holds(&built, "text-overtaken"));
        assert_eq!(built.inputs == first.inputs, last == "text-first");
    }
}

#[test]
fn with_rebuild_on_save_off_only_a_request_builds() {
    let workspace = Workspace::new();
    let running = workspace.start();
    running.builder.set_rebuild_on_save(false);
    running.build();
    workspace.write(LIB, &saying("text-second"));
    running.assert_quiet();
    workspace.write(LIB, &saying("text-first"));
    running.assert_idle();

    workspace.write(LIB, &saying("text-third"));
    assert!(holds(&running.build(), "text-third"));
    workspace.write(LIB, &saying("text-fourth"));
    running.builder.set_rebuild_on_save(true);
    running.sees("text-fourth");
}

#[test]
fn cargo_check_neither_blocks_nor_invalidates() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    let running = workspace.watch();
    // A save in the clock tick that ends a build would make the next cargo run distrust it all.
    running.assert_quiet();

    gate.shut("check");
    gate.save("text-second");
    let mut check = workspace.cargo_check().spawn().unwrap();
    gate.reached();
    running.sees("text-second");
    assert!(holds(&workspace.build(), "text-second"));
    gate.open();
    assert!(check.wait().unwrap().success());

    running.assert_quiet();
    // The gate is a macro, so the crate that uses it is compiled on every launch.
    assert_eq!(workspace.build_listing().1, ["plugins"]);
    gate.save("text-third");
    assert_eq!(running.sees("text-third").shortcuts.replay, Ok(()));
}

#[test]
fn a_change_deep_in_the_packages_reaches_the_root_without_cargo_also_after_a_launch() {
    let workspace = Workspace::new();
    let deep = |text: &str| format!("pub fn text() -> &'static str {{ {text:?} }}");
    workspace.depend_on("dep", "");
    workspace.write_manifest("deep", "");
    workspace.write("deep/src/lib.rs", &deep("text-first"));
    workspace.write_manifest("dep", "[dependencies]\ndeep.path = '../deep'");
    let passing_on = "pub fn text() -> &'static str { deep::text() }";
    workspace.write("dep/src/lib.rs", passing_on);
    workspace.write(LIB, &library("dep::text()"));
    workspace.build();

    let running = workspace.watch();
    for text in ["text-second", "text-first", "text-third"] {
        workspace.write("deep/src/lib.rs", "broken");
        running.sees_failure("`deep` does not build");
        workspace.write_backdated("deep/src/lib.rs", &deep(text));
        assert_eq!(running.sees(text).shortcuts.replay, Ok(()));
    }
    let more = "#[unsafe(no_mangle)] static MORE: [u8; 9] = *b\"text-more\";";
    workspace.write(LIB, &(library("dep::text()") + more));
    assert!(holds(&running.sees("text-more"), "text-third"));

    // Only the wrapping finds this, so the compiler's own link has to report it.
    workspace.write(
        LIB,
        "unsafe extern \"C\" { safe fn absent(); } #[unsafe(no_mangle)] fn run() { absent() }",
    );
    running.sees_failure("linking");
    workspace.write(LIB, &library("dep::text()"));
    running.sees("text-third");
    workspace.write("deep/src/lib.rs", &deep("text-fourth"));
    assert_eq!(running.sees("text-fourth").shortcuts.quick_link, Ok(()));
}
