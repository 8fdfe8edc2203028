//! Adding Tenon to what exists.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tenon_project::{Error, InitOptions, Project, WrittenPath, init};

use crate::{assert_pinned, contents, read, replace, resolve, write};

fn write_crate(dir: &Path, name: &str) {
    let manifest =
        format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
    write(dir.join("Cargo.toml"), manifest);
    write(dir.join("src/lib.rs"), "");
}

fn plugins_in(dir: &str) -> InitOptions {
    InitOptions {
        plugins_dir: Some(dir.into()),
        ..InitOptions::default()
    }
}

/// Adds Tenon, and checks that every file still has its old characters in order.
#[track_caller]
fn init_adding(dir: &Path, options: &InitOptions) -> Project {
    let before = contents(dir);
    init(dir, options).unwrap();
    for (path, old) in before {
        let Some(old) = old else { continue };
        let new = fs::read(&path).unwrap();
        let may_grow = ["Cargo.toml", "Cargo.lock", ".gitignore"].map(|name| dir.join(name));
        assert!(new == old || may_grow.contains(&path), "{path:?}");
        let mut new = new.iter();
        let kept_all = old.iter().all(|old| new.any(|new| new == old));
        assert!(kept_all, "{}", read(path));
    }
    let after = contents(dir);
    assert_eq!(init(dir, options).unwrap(), []);
    assert!(contents(dir) == after, "a second run changed something");
    resolve(dir);
    assert_pinned(dir);
    Project::open(dir).unwrap()
}

#[test]
fn a_folder_keeps_its_files() {
    let temp = TempDir::new().unwrap();
    let dir = temp.path();
    for file in [
        "scenes/main.scene.json",
        "assets/a.png",
        "plugins/notes",
        ".gitignore",
    ] {
        write(dir.join(file), "mine");
    }
    let project = init_adding(dir, &InitOptions::default());
    assert!(project.plugins_dir().ends_with("tenon-plugins"));
    let ignored = read(dir.join(".gitignore"));
    assert_eq!(ignored, "mine\n/target\n/.tenon/*\n!/.tenon/sdk\n");
}

#[test]
fn a_package_becomes_the_root_of_a_workspace() {
    let temp = TempDir::new().unwrap();
    let (dir, manifest) = (temp.path(), temp.path().join("Cargo.toml"));
    write_crate(dir, "game");
    write(&manifest, read(&manifest).replace('\n', "\r\n"));
    resolve(dir);
    let old = read(&manifest);

    let project = init_adding(dir, &InitOptions::default());
    assert_eq!(project.game_package(), "tenon-game");
    let new = read(&manifest);
    assert!(new.starts_with(&old), "{new}");
    assert!(!new.replace("\r\n", "").contains('\n'), "{new}");
    assert!(!new.contains("profile.release") && !dir.join(".cargo").exists());
}

#[test]
fn a_workspace_keeps_its_members_and_settings() {
    let temp = TempDir::new().unwrap();
    let dir = temp.path();
    let manifest = "# Ours.\n[workspace]\nmembers = [\n    \"crates/*\", # all\n]\n\n\
        [workspace.lints.rust]\nunexpected_cfgs = { level = \"deny\", check-cfg = [\"cfg(a)\"] }\n";
    write(dir.join("Cargo.toml"), manifest);
    write_crate(&dir.join("crates/old"), "plugins");

    let project = init_adding(dir, &plugins_in("./crates/jeu d'été/"));
    assert!(project.plugins_dir().ends_with("crates/jeu d'été"));
    assert_eq!(project.build_config().package, "tenon-plugins");
    let file = dir.join("Cargo.toml");
    assert!(read(&file).contains(r#""deny", check-cfg = ["cfg(a)", "cfg(tenon_editor)"]"#));

    let plugins = contents(&project.plugins_dir());
    fs::remove_dir_all(project.plugins_dir()).unwrap();
    assert!(Project::lacks_only_plugins(dir));
    let made = init(dir, &InitOptions::default()).unwrap();
    assert_eq!(made, [WrittenPath::Created("crates/jeu d'été".into())]);
    assert_eq!(contents(&project.plugins_dir()), plugins);

    replace(file, "plugins-dir = \"", "plugins-dir = \"../");
    let message = Project::open(dir).unwrap_err().to_string();
    assert!(message.contains("`plugins-dir`"));
}

#[test]
fn what_cannot_finish_changes_nothing() {
    let temp = TempDir::new().unwrap();
    let root = temp.path();
    let manifest = "[workspace]\nresolver = \"2\"\nmembers = [\"*\"]\n";
    write(root.join("Cargo.toml"), manifest);
    write_crate(&root.join("old"), "old");
    write(root.join(".gitignore"), "target\n");
    let refusal = |dir: &Path, options: InitOptions| {
        let before = contents(root);
        let error = init(dir, &options).unwrap_err();
        assert!(contents(root) == before, "{error}");
        error
    };

    let in_member = refusal(&root.join("old"), InitOptions::default());
    assert!(matches!(in_member, Error::Member { .. }));
    assert!(matches!(refusal(root, plugins_in("old")), Error::Taken(_)));
    assert!(matches!(refusal(root, plugins_in("game")), Error::Taken(_)));
    for location in ["../out", "/out", ".", ".tenon/sdk"] {
        let error = refusal(root, plugins_in(location));
        assert!(matches!(error, Error::BadCrateFolder(_)), "{location}");
    }
    // Only cargo can tell that `*` now takes in the scenes folder, which is no package.
    let error = refusal(root, InitOptions::default());
    assert!(matches!(error, Error::Cargo(_)));
    write(root.join("Cargo.toml"), "[workspace");
    let error = refusal(root, InitOptions::default());
    assert!(matches!(error, Error::Settings { .. }));
}
