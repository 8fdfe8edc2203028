//! A failure says what is wrong, where, and what to do.

use tenon_build::Level;

use crate::fixture::{LIB, Workspace, library, manifest, saying};

#[test]
fn an_error_has_its_place_whether_or_not_cargo_ran() {
    let workspace = Workspace::new();
    let running = workspace.start();
    let good = running.build();
    workspace.write(LIB, &library("missing"));
    let replayed = running.sees_failure("cannot find value `missing`");
    let [error] = &replayed.diagnostics[..] else {
        panic!("{replayed:?}");
    };
    assert_eq!(error.level, Level::Error);
    let place = (&error.file, error.line, error.column);
    assert_eq!(place, (&workspace.path(LIB), 3, 5));
    assert!(error.rendered.contains("missing.as_ptr()") && !error.rendered.contains('\x1b'));
    running.assert_quiet();

    let by_cargo = workspace.fail();
    assert_eq!(by_cargo.message, replayed.message);
    assert_eq!(by_cargo.diagnostics, replayed.diagnostics);

    workspace.write(LIB, &saying("text-first"));
    assert_eq!(running.sees("text-first").inputs, good.inputs);
}

#[test]
fn an_error_inside_a_foreign_macro_points_at_its_call() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text");
    let source = "#[macro_export] macro_rules! bad { () => { const _: u8 = \"\"; } }";
    workspace.write("dep/src/lib.rs", source);
    workspace.write(LIB, "\ndep::bad!();");
    let error = &workspace.fail().diagnostics[0];
    assert_eq!((&error.file, error.line), (&workspace.path(LIB), 2));
}

#[test]
fn warnings_of_all_own_packages_last_through_a_replay() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text");
    workspace.write("dep/src/lib.rs", "fn idle() {}");
    workspace.write(LIB, "fn first() {}");
    let running = workspace.watch();
    workspace.write(LIB, &format!("fn second() {{}}\n{}", saying("text-second")));
    let built = running.sees("text-second");
    assert_eq!(built.shortcuts.replay, Ok(()));
    let messages: Vec<_> = built.warnings.iter().map(|w| &w.message).collect();
    let expected = ["idle", "second"].map(|name| format!("function `{name}` is never used"));
    assert_eq!(messages, expected.each_ref());
}

#[test]
fn a_broken_manifest_has_its_line() {
    let workspace = Workspace::new();
    workspace.write_manifest("plugins", "oops\n");
    let error = &workspace.fail().diagnostics[0];
    let file = workspace.path("plugins/Cargo.toml");
    assert_eq!((&error.file, error.line), (&file, 5));
}

#[test]
fn a_dependency_that_cannot_build_for_wasm_is_named() {
    let workspace = Workspace::new();
    let vendored = "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = 'vendor'";
    workspace.write(".cargo/config.toml", vendored);
    workspace.write("vendor/dep/Cargo.toml", &manifest("dep", ""));
    workspace.write("vendor/dep/.cargo-checksum.json", r#"{"files":{}}"#);
    let unix_only = "pub use std::os::unix::net::UnixStream;";
    workspace.write("vendor/dep/src/lib.rs", unix_only);
    workspace.use_dependency("\"0.1\"");
    let message = workspace.fail().message;
    let cause = "the dependency `dep` does not build for wasm32-wasip2";
    let advice = "cargo tree --target wasm32-wasip2 --invert dep";
    assert!(message.starts_with(cause), "{message}");
    assert!(message.contains(advice), "{message}");

    let game_only = "[target.'cfg(not(tenon_editor))'.dependencies]\ndep = \"0.1\"";
    workspace.write_manifest("plugins", game_only);
    workspace.write(LIB, &saying("text"));
    assert_eq!(workspace.build_listing().1, ["plugins"]);
}

#[test]
fn a_failed_build_script_is_named_with_what_it_said() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text");
    let script = "fn main() { panic!(\"needs a C library\") }";
    workspace.write("dep/build.rs", script);
    let message = workspace.fail().message;
    let cause = "the dependency `dep` does not build";
    assert!(message.starts_with(cause), "{message}");
    assert!(message.contains("needs a C library"), "{message}");
}

#[test]
fn missing_rust_says_where_to_get_it() {
    let mut workspace = Workspace::new();
    workspace.set_env("PATH", workspace.path("nothing"));
    let message = workspace.fail().message;
    let advice = "Install Rust from https://rustup.rs";
    assert!(message.contains(advice), "{message}");
}

#[cfg(unix)]
#[test]
fn a_missing_target_says_how_to_add_it() {
    let mut workspace = Workspace::new();
    let rustc = workspace.script("bare-rustc", "exec rustc --sysroot plugins \"$@\"");
    workspace.set_env("RUSTC", rustc);
    assert_eq!(
        workspace.fail().message,
        "the wasm32-wasip2 target is not installed. Run `rustup target add wasm32-wasip2`"
    );
}

#[test]
fn a_missing_linker_says_how_to_install_one() {
    let workspace = Workspace::new();
    let setting = "[target.'cfg(not(target_family = \"wasm\"))']\nlinker = 'no-such-cc'";
    workspace.write(".cargo/config.toml", setting);
    workspace.write("plugins/build.rs", "fn main() {}");
    let message = workspace.fail().message;
    let cause = "linker `no-such-cc` not found. ";
    assert!(message.starts_with(cause), "{message}");
    assert!(message.contains("install"), "{message}");
}
