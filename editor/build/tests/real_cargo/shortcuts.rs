//! Each shortcut applies or gives its reason, and without it the build is still right.

use std::fs;

use tenon_build::BuildShortcutReason::{
    self, CommandUnknown, CompilerChanged, DidNotLoad, Failed, FirstBuild, InputChanged,
    KitNotCached, LinkedByCargo, OutputChanged, OwnLinker, SwitchedOff,
};
use tenon_build::Built;

use crate::fixture::{LIB, Running, Workspace, holds, library, saying};

#[track_caller]
fn save(workspace: &Workspace, running: &Running, text: &str) -> Built {
    workspace.write(LIB, &saying(text));
    running.sees(text)
}

#[track_caller]
fn assert_quick(built: Built) {
    let shortcuts = built.shortcuts;
    assert_eq!((shortcuts.replay, shortcuts.quick_link), (Ok(()), Ok(())));
}

#[test]
fn what_only_cargo_can_follow_goes_to_cargo_and_a_setting_sends_everything_there() {
    let workspace = Workspace::new();
    let running = workspace.start();
    assert_eq!(running.build().shortcuts.replay, Err(FirstBuild));
    assert_quick(save(&workspace, &running, "text-second"));

    workspace.write_manifest("plugins", "# changed");
    let shortcuts = running.build().shortcuts;
    let changed = InputChanged("plugins/Cargo.toml".into());
    assert_eq!(shortcuts.replay, Err(changed));
    assert_eq!(shortcuts.quick_link, Err(LinkedByCargo));

    fs::remove_dir_all(workspace.path("target")).unwrap();
    let replay = save(&workspace, &running, "text-third").shortcuts.replay;
    assert!(matches!(replay, Err(OutputChanged(_))), "{replay:?}");
    assert_quick(save(&workspace, &running, "text-fourth"));

    running.builder.build_plainly("why".into());
    let replay = running.sees("text-fourth").shortcuts.replay;
    assert_eq!(replay, Err(DidNotLoad("why".into())));

    let root = fs::read_to_string(workspace.path("Cargo.toml")).unwrap();
    workspace.write("Cargo.toml", &(root + "\nmetadata.tenon.shortcuts = false"));
    running.build();
    let shortcuts = save(&workspace, &running, "text-fifth").shortcuts;
    for (_, outcome) in shortcuts.named() {
        assert_eq!(*outcome, Err(SwitchedOff));
    }
}

#[test]
fn a_users_wrapper_gets_every_compilation_and_no_secret_is_kept() {
    let mut workspace = Workspace::new();
    let log = workspace.path("wrapped");
    let script = format!("echo \"$SECRET $*\" >> \"{}\"\nexec \"$@\"", log.display());
    let wrapper = workspace.script("wrapper", &script);
    let setting = format!("build.rustc-wrapper = {:?}", wrapper.to_str().unwrap());
    workspace.write(".cargo/config.toml", &setting);
    workspace.set_env("SECRET", "hunter2");
    let running = workspace.watch();
    assert_quick(save(&workspace, &running, "text-second"));

    let log = fs::read_to_string(log).unwrap();
    let compilations = log.lines().filter(|it| it.contains("--crate-name plugins"));
    assert_eq!(compilations.filter(|it| it.contains("hunter2")).count(), 2);
    let kept = ["target", ".state"].map(|dir| walkdir::WalkDir::new(workspace.path(dir)));
    for entry in kept.into_iter().flatten().map(Result::unwrap) {
        let bytes = fs::read(entry.path()).unwrap_or_default();
        assert!(!bytes.windows(7).any(|it| it == b"hunter2"), "{entry:?}");
    }
}

#[test]
fn a_shortcut_that_fails_gives_way_to_the_plain_step() {
    let mut workspace = Workspace::new();
    // Only cargo gives the compiler a job server.
    let script = r#"case "$(cat refuse):${CARGO_MAKEFLAGS:+cargo}:$*" in
        replay::* | link:*-Clinker=*) echo refused >&2; exit 1 ;;
        esac
        exec "$@""#;
    workspace.write("refuse", "");
    let wrapper = workspace.script("wrapper", script);
    workspace.set_env("RUSTC_WRAPPER", wrapper);
    let running = workspace.watch();
    let is_refused = |outcome: Result<(), BuildShortcutReason>| matches!(outcome, Err(Failed(why)) if why.contains("refused"));

    workspace.write("refuse", "link");
    for text in ["text-second", "text-third"] {
        let shortcuts = save(&workspace, &running, text).shortcuts;
        assert_eq!(shortcuts.replay, Ok(()));
        assert!(is_refused(shortcuts.quick_link));
    }
    workspace.write("refuse", "replay");
    let shortcuts = save(&workspace, &running, "text-fourth").shortcuts;
    assert!(is_refused(shortcuts.replay));
    workspace.write("refuse", "");
    assert_quick(save(&workspace, &running, "text-fifth"));
}

#[test]
fn a_users_linker_is_run_by_the_compiler() {
    let workspace = Workspace::new();
    let setting = "target.wasm32-wasip2.linker = 'wasm-component-ld'";
    workspace.write(".cargo/config.toml", setting);
    let running = workspace.watch();
    let shortcuts = save(&workspace, &running, "text-second").shortcuts;
    assert_eq!(shortcuts.replay, Ok(()));
    assert_eq!(shortcuts.quick_link, Err(OwnLinker));
}

#[test]
fn with_no_command_kept_the_next_save_goes_to_cargo() {
    let workspace = Workspace::new();
    workspace.build();
    fs::remove_dir_all(workspace.path("target/tenon/editor/commands")).unwrap();
    let running = workspace.watch();
    let replay = save(&workspace, &running, "text-second").shortcuts.replay;
    assert_eq!(replay, Err(CommandUnknown("plugins".into())));
    assert_quick(save(&workspace, &running, "text-third"));
}

/// Rustc itself can be told to give another version, and then refuses libraries from the last one.
#[test]
fn a_new_compiler_just_rebuilds_whether_the_builder_was_running_or_not() {
    let mut workspace = Workspace::new();
    let cache = tempfile::TempDir::new().unwrap();
    workspace.depend_on("sdk/dep", "text-kit");
    workspace.config.sdk = Some(workspace.path("sdk"));
    workspace.config.kit = Some("dep".into());
    workspace.config.cache = Some(cache.path().into());
    let update = |workspace: &Workspace, version: &str| {
        let script = format!(
            "RUSTC_OVERRIDE_VERSION_STRING={version} \\\n\
            RUSTC_FORCE_RUSTC_VERSION={version} exec rustc \"$@\""
        );
        fs::rename(workspace.script("new", &script), workspace.path("rustc")).unwrap();
    };
    let edit = |workspace: &Workspace, text: &str| {
        let more = format!("#[unsafe(no_mangle)] static MORE: [u8; 6] = *b{text:?};");
        workspace.write(LIB, &(library("dep::TEXT") + &more));
    };
    update(&workspace, "1.95.1");
    workspace.set_env("RUSTC", workspace.path("rustc"));
    let running = workspace.watch();

    update(&workspace, "1.95.2");
    edit(&workspace, "text-1");
    let built = running.sees("text-1");
    assert_eq!(built.shortcuts.replay, Err(CompilerChanged));
    assert_eq!(built.shortcuts.kit_cache, Err(KitNotCached));
    assert!(built.rustc_version.contains("1.95.2") && holds(&built, "text-kit"));
    edit(&workspace, "text-2");
    assert_quick(running.sees("text-2"));

    update(&workspace, "1.95.3");
    assert!(running.build().rustc_version.contains("1.95.3"));
    drop(running);
    update(&workspace, "1.95.1");
    let running = workspace.watch();
    edit(&workspace, "text-3");
    assert_quick(running.sees("text-3"));

    let toolchain = "[toolchain]\nprofile = 'minimal'\ntargets = []";
    workspace.write("rust-toolchain.toml", toolchain);
    let changed = InputChanged("rust-toolchain.toml".into());
    assert_eq!(running.sees("text-3").shortcuts.replay, Err(changed));
}

/// A newer cargo adds this option, which this one can be made to do only through the wrapper's caller.
#[test]
fn an_unlinked_package_is_an_error_even_if_cargo_silences_the_lint() {
    let mut workspace = Workspace::new();
    let cargo = r#"export REAL_WRAPPER="$RUSTC_WRAPPER" RUSTC_WRAPPER="${0%/*}/silencer"
        [ -n "$REAL_WRAPPER" ] || unset RUSTC_WRAPPER
        PATH="${PATH#*:}" exec cargo "$@""#;
    let silencer = r#"for argument; do
            case "$argument" in --json=*) argument="$argument,unused-externs-silent"; touch silenced ;; esac
            set -- "$@" "$argument"; shift
        done
        exec "$REAL_WRAPPER" "$@""#;
    workspace.script("bin/cargo", cargo);
    workspace.script("bin/silencer", silencer);
    let path = std::env::var("PATH").unwrap();
    let bin = workspace.path("bin");
    workspace.set_env("PATH", format!("{}:{path}", bin.display()));
    workspace.config.kit = Some("kit".into());
    workspace.write_manifest("kit", "");
    workspace.write("kit/src/lib.rs", "");
    workspace.depend_on("dep", "text-package");
    workspace.write_manifest("dep", "[dependencies]\nkit.path = '../kit'");
    let running = workspace.watch();
    assert!(workspace.path("silenced").exists());

    workspace.write(LIB, &saying("text-alone"));
    running.sees_failure("use dep as _;");
    assert!(workspace.fail().message.contains("use dep as _;"));
}

#[test]
fn a_command_that_cargo_moves_into_a_file_is_replayed() {
    let workspace = Workspace::new();
    workspace.depend_on("dep", "text-first");
    // This is more than Linux lets one argument have.
    let script = r#"fn main() { println!("cargo::rustc-cfg={}", "a".repeat(140_000)) }"#;
    workspace.write("plugins/build.rs", script);
    let running = workspace.watch();
    workspace.set_dependency_text("dep", "text-second");
    assert_quick(running.sees("text-second"));
}
