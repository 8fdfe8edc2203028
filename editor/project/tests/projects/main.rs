//! Projects on a real disk, built by the real cargo.

mod init;
mod packages;
mod versions;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;
use tenon_build::{BuildConfig, build_native, build_once};
use tenon_project::{Error, GameOptions, Project};
use walkdir::{DirEntry, WalkDir};

fn new_project() -> (TempDir, Project) {
    let temp = TempDir::new().unwrap();
    let project = Project::create(temp.path().join("1 jeu d'été (v2)")).unwrap();
    (temp, project)
}

fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(dir).into_iter().map(Result::unwrap);
    entries.map(DirEntry::into_path).filter(|it| it.is_file())
}

/// Every file's bytes, and every folder.
fn contents(dir: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = WalkDir::new(dir).into_iter().map(Result::unwrap);
    entries
        .map(|entry| (entry.path().into(), fs::read(entry.path()).ok()))
        .collect()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn write(path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn replace(path: impl AsRef<Path>, old: &str, new: &str) {
    let text = read(&path);
    assert!(text.contains(old), "{old:?} is not in:\n{text}");
    write(path, text.replacen(old, new, 1));
}

/// The packages, with their versions, that cargo resolves for the whole workspace in `dir`.
#[track_caller]
fn resolve(dir: &Path) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--workspace", "--prefix=none"]);
    let output = cargo.current_dir(dir).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    assert!(!said.contains("warning"), "{said}");
    String::from_utf8(output.stdout).unwrap()
}

/// Asserts that each registry package in the lock file has a version that Tenon was tested with.
#[track_caller]
fn assert_pinned(dir: &Path) {
    let pins = |path: &str| -> Vec<String> {
        let lock: toml::Table = read(dir.join(path)).parse().unwrap();
        let packages = lock["package"].as_array().unwrap().iter();
        let pins = packages.filter(|it| it.get("source").is_some());
        let pins = pins.map(|it| ["name", "version"].map(|key| it[key].as_str().unwrap()));
        pins.map(|pin| pin.join(" ")).collect()
    };
    let (tested, mut pinned) = (pins(".tenon/sdk/Cargo.lock"), pins("Cargo.lock"));
    assert!(!pinned.is_empty());
    pinned.retain(|pin| !tested.contains(pin));
    assert_eq!(pinned, [""; 0]);
}

fn append(path: &Path, text: &str) {
    fs::write(path, read(path) + text).unwrap();
}

/// Builds in a folder that outlives the test, so that later runs are short.
fn shared_target(project: &Project) -> BuildConfig {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects");
    let mut config = project.build_config();
    config.env.push(("CARGO_TARGET_DIR".into(), target.into()));
    config
}

#[test]
fn a_new_project_holds_no_path_of_this_machine() {
    let (temp, project) = new_project();
    assert!(project.main_scene().is_file() && project.assets_dir().is_dir());
    assert!(project.plugins_dir().join("src/lib.rs").is_file());
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for file in files(project.dir()) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        for path in [temp.path(), checkout] {
            assert!(!text.contains(path.to_str().unwrap()), "{file:?}");
        }
    }
}

#[test]
fn a_clone_needs_only_cargo_and_stays_clean() {
    let (temp, project) = new_project();
    let git = |dir: &Path, line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
        git.env("GIT_CONFIG_GLOBAL", temp.path().join("no-settings"));
        let output = git.args(line.split(' ')).current_dir(dir).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    resolve(project.dir());
    assert_pinned(project.dir());
    for ignored in ["target/a", ".tenon/build/a.wasm", ".tenon/menus.json"] {
        write(project.dir().join(ignored), "");
    }
    for line in ["init", "add .", "commit -m first", "clone . ../clone"] {
        git(project.dir(), line);
    }

    let clone = temp.path().join("clone");
    assert!(!clone.join("target").exists());
    assert_eq!(fs::read_dir(clone.join(".tenon")).unwrap().count(), 1);
    assert!(resolve(&clone).contains("tenon-test v"));
    Project::open(&clone).unwrap();
    assert_eq!(git(&clone, "status --porcelain"), "");
}

#[test]
fn a_folder_with_files_is_left_alone() {
    let temp = TempDir::new().unwrap();
    fs::write(temp.path().join("Cargo.toml"), "# mine").unwrap();
    let created = Project::create(temp.path());
    assert!(matches!(created, Err(Error::NotEmpty(_))));
    let message = Project::open(temp.path()).unwrap_err().to_string();
    let cause = "it has no plugins/Cargo.toml";
    assert!(message.contains(cause), "{message}");
    assert_eq!(fs::read_dir(temp.path()).unwrap().count(), 1);
    assert_eq!(fs::read(temp.path().join("Cargo.toml")).unwrap(), b"# mine");
    let opened = Project::open(temp.path().join("absent"));
    assert!(matches!(opened, Err(Error::NoFolder(_))));
}

#[test]
fn opening_mends_the_sdk_and_touches_nothing_else() {
    let (_temp, project) = new_project();
    let sdk = project.sdk_dir();
    let changed = sdk.join("kit/kit/src/lib.rs");
    let lost = sdk.join("kit/math/src/lib.rs");
    let state = || -> Vec<_> {
        let mut files: Vec<_> = files(project.dir()).collect();
        files.retain(|file| !file.ends_with("sdk.lock"));
        files.sort();
        let time = |file: &PathBuf| file.metadata().unwrap().modified().unwrap();
        let kept_time = |file| (file != &changed && file != &lost).then(|| time(file));
        (files.iter())
            .map(|file| (file.clone(), fs::read(file).unwrap(), kept_time(file)))
            .collect()
    };
    append(&project.dir().join("Cargo.lock"), "# the user's");
    let before = state();

    append(&changed, "// an edit");
    fs::remove_file(&lost).unwrap();
    fs::create_dir(sdk.join("kit/retired")).unwrap();
    fs::write(sdk.join("kit/retired/Cargo.toml"), "").unwrap();
    Project::open(project.dir()).unwrap();
    assert!(state() == before);
    assert!(!sdk.join("kit/retired").exists());
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_the_sdk_out_of_the_project() {
    use std::os::unix::fs::symlink;

    let (temp, project) = new_project();
    let outside = temp.path().join("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("precious"), "").unwrap();

    fs::remove_dir_all(project.sdk_dir().join("kit")).unwrap();
    symlink(&outside, project.sdk_dir().join("kit")).unwrap();
    Project::open(project.dir()).unwrap();
    for folder in [project.sdk_dir(), project.state_dir()] {
        fs::remove_dir_all(&folder).unwrap();
        symlink(&outside, &folder).unwrap();
        let opened = Project::open(project.dir());
        assert!(matches!(opened, Err(Error::StateIsLink(_))));
    }
    assert_eq!(Vec::from_iter(files(&outside)), [outside.join("precious")]);
}

#[test]
fn settings_come_from_the_root_manifest() {
    #[derive(Debug, Default, Deserialize, PartialEq)]
    #[serde(default, deny_unknown_fields)]
    struct Settings {
        budget: u32,
    }

    let (_temp, project) = new_project();
    assert_eq!(project.metadata::<Settings>().unwrap(), Settings::default());
    let with = |text: &str| {
        fs::write(project.dir().join("Cargo.toml"), text).unwrap();
        project.metadata::<Settings>()
    };
    assert_eq!(with("[workspace]").unwrap(), Settings::default());
    let set = with("[workspace.metadata.tenon]\nbudget = 3");
    assert_eq!(set.unwrap().budget, 3);
    let misspelt = with("[workspace.metadata.tenon]\nbudgte = 3");
    let message = misspelt.unwrap_err().to_string();
    assert!(message.contains("line 2"), "{message}");
    assert!(message.contains("budgte"), "{message}");
}

#[test]
fn the_template_builds_for_the_editor_and_a_second_project_reuses_the_sdk() {
    let (_first, project) = new_project();
    let built = build_once(&shared_target(&project), |_| {}).unwrap();
    assert_eq!(built.warnings, []);
    assert!(built.component.windows(7).any(|bytes| bytes == b"Spinner"));

    let (_second, project) = new_project();
    let (config, mut compiled) = (shared_target(&project), Vec::new());
    build_once(&config, |progress| compiled.push(progress.name)).unwrap();
    assert_eq!(compiled, ["plugins"]);
}

#[test]
fn the_templates_game_plays_its_scene_after_a_move() {
    let (temp, project) = new_project();
    fs::rename(project.dir(), temp.path().join("moved")).unwrap();
    let project = Project::open(temp.path().join("moved")).unwrap();
    let config = shared_target(&project);
    let game = build_native(&config, &GameOptions::default().into(), |_| {});
    let mut game = Command::new(game.unwrap());
    game.args(["--headless", "--frames", "3", "--data"]);
    let output = game.arg(project.dir()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
