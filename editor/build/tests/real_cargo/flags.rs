//! The flags that parity needs hold beside the user's own.

use std::process::Command;

use tenon_build::{NativeBuild, Optimisation, build_native};

use crate::fixture::{Workspace, holds};

const USERS_FLAGS: &str = "--cfg=mine -Cdebug-assertions=on -Coverflow-checks=off";

const DEPENDENCY: &str = r#"
    #[cfg(any(debug_assertions, not(mine)))]
    compile_error!("wrong flags");
    pub const TEXT: &str = if cfg!(tenon_editor) { "text-editor" } else { "text-game" };
    #[unsafe(no_mangle)]
    pub extern "C" fn next(n: u8) -> u8 { n + 1 }
"#;

const MAIN: &str = r#"fn main() {
    print!("{}", dep::TEXT);
    print!("{:?}", std::panic::catch_unwind(|| std::hint::black_box(255u8) + 1).is_err());
}"#;

fn check_both_ways(workspace: &Workspace) {
    workspace.depend_on("dep", "");
    workspace.write("dep/src/lib.rs", DEPENDENCY);
    workspace.write("plugins/src/main.rs", MAIN);
    let built = workspace.build();
    assert!(holds(&built, "text-editor") && holds(&built, "attempt to add with overflow"));
    assert!(holds(&built, ".debug_line"));

    let program = NativeBuild {
        package: "plugins".into(),
        default_features: false,
        optimisation: Optimisation::Debug,
    };
    let path = build_native(&workspace.config, &program, |_| {}).unwrap();
    let printed = Command::new(path).output().unwrap().stdout;
    assert_eq!(printed, b"text-gametrue");
}

#[test]
fn rustflags_are_kept_but_cannot_undo_parity_or_break_the_wasm_link() {
    let mut workspace = Workspace::new();
    let for_the_host = "-C target-cpu=native -C link-arg=-pthread";
    workspace.set_env("RUSTFLAGS", format!("{USERS_FLAGS} {for_the_host}"));
    check_both_ways(&workspace);
}

#[test]
fn flags_from_cargos_settings_are_kept_too() {
    let workspace = Workspace::new();
    let setting = format!("build.rustflags = {USERS_FLAGS:?}");
    workspace.write(".cargo/config.toml", &setting);
    check_both_ways(&workspace);
}
