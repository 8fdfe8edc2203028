//! What each folder's crates must never know, as docs/architecture.md has it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use crate::support::{Json, repository, run};

/// A name stands for a family too: `wgpu` for `wgpu-core`. One with a `/` is a folder of ours.
const RULES: &[Rule] = &[
    Rule::new(
        "kit/",
        &[
            WASM,
            GPU,
            UI,
            CARGO,
            &["engine/", "native-shim/", "editor/", "test-world/"],
        ],
    ),
    Rule::new("kit/schema/", &[&["tenon-kit"]]),
    Rule::new("kit/migrate/", &[&["tenon-kit"]]),
    Rule::new("kit/math/", &[&["kit/"]]),
    Rule::new(
        "engine/",
        &[WASM, UI, CARGO, &["tenon-kit", "native-shim/", "editor/"]],
    ),
    Rule::new("engine/hierarchy/", &[&["engine/"]]),
    Rule::new("engine/engine/", &[GPU, &["engine/devices/"]]),
    Rule::new("native-shim/", &[WASM, UI, CARGO, &["editor/"]]),
    Rule::new(
        "test-world/",
        &[WASM, GPU, UI, CARGO, &["editor/", "engine/devices/"]],
    ),
    Rule::new("editor/", &[&["tenon-kit", "tenon-math", "native-shim/"]]),
    Rule::new("editor/splice/", &[&["tenon"]]),
    Rule::new("editor/wasm/", &[&["engine/", "editor/"]]),
    Rule::new("editor/build/", &[&["tenon"]]),
    Rule::new("editor/core/", &[GPU, UI]),
    Rule::new("editor/form/", &[GPU, UI]),
];

const WASM: &[&str] = &["wasmtime", "cranelift", "wasmi", "wasmer"];
const GPU: &[&str] = &["wgpu", "winit"];
const UI: &[&str] = &["egui", "eframe"];
const CARGO: &[&str] = &["cargo", "cargo_metadata"];
/// Drivers and window systems are opened with these, so only direct use is ruled out.
const LOADERS: &[&str] = &["libloading", "dlopen2", "dlib"];

struct Rule {
    folder: &'static str,
    never: &'static [&'static [&'static str]],
}

impl Rule {
    const fn new(folder: &'static str, never: &'static [&'static [&'static str]]) -> Self {
        Self { folder, never }
    }
}

struct Package {
    name: String,
    /// With a `/` at its end. `None` for a library from a registry.
    folder: Option<String>,
    /// The ids of what it is built with on this machine, tests aside.
    uses: Vec<String>,
    /// The names of its own dependencies on every platform, tests aside.
    declares: Vec<String>,
}

impl Package {
    fn is(&self, pattern: &str) -> bool {
        is_named(&self.name, pattern)
            || self
                .folder
                .as_ref()
                .is_some_and(|it| pattern.contains('/') && it.starts_with(pattern))
    }
}

fn is_named(name: &str, family: &str) -> bool {
    (name.strip_prefix(family)).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn packages() -> BTreeMap<String, Package> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "metadata",
        "--locked",
        "--all-features",
        "--format-version=1",
    ]);
    cargo.args([
        "--filter-platform=host-tuple",
        "--filter-platform=wasm32-wasip2",
    ]);
    let metadata: Json = serde_json::from_str(&run(cargo.current_dir(repository())).ok()).unwrap();
    let list = |value: &Json| value.as_array().unwrap().clone();
    let text = |value: &Json| value.as_str().unwrap().to_owned();
    let is_built = |edge: &Json| edge["kind"] != "dev";

    let mut packages = BTreeMap::new();
    for package in list(&metadata["packages"]) {
        let manifest = text(&package["manifest_path"]);
        let folder = Path::new(&manifest)
            .parent()
            .unwrap()
            .strip_prefix(repository());
        let folder = folder.ok().filter(|_| package["source"].is_null());
        let declared = list(&package["dependencies"]).into_iter().filter(is_built);
        let entry = Package {
            name: text(&package["name"]),
            folder: folder.map(|it| {
                it.iter()
                    .map(|part| format!("{}/", part.display()))
                    .collect()
            }),
            uses: Vec::new(),
            declares: declared.map(|it| text(&it["name"])).collect(),
        };
        packages.insert(text(&package["id"]), entry);
    }
    for node in list(&metadata["resolve"]["nodes"]) {
        let used = list(&node["deps"]).into_iter();
        let used = used.filter(|it| list(&it["dep_kinds"]).iter().any(is_built));
        packages.get_mut(&text(&node["id"])).unwrap().uses =
            used.map(|it| text(&it["pkg"])).collect();
    }
    packages
}

/// A chain of dependencies from `start` to something that `pattern` names.
fn chain(packages: &BTreeMap<String, Package>, start: &Package, pattern: &str) -> Option<String> {
    let (mut pending, mut seen) = (vec![(start, start.name.clone())], BTreeSet::new());
    while let Some((package, path)) = pending.pop() {
        let mut declared = package
            .declares
            .iter()
            .filter(|it| package.folder.is_some() && *it != "tenon-splice");
        if let Some(name) = declared.find(|name| is_named(name, pattern)) {
            return Some(format!("{path} -> {name}"));
        }
        for used in package.uses.iter().filter(|&id| seen.insert(id)) {
            let used = &packages[used];
            let path = format!("{path} -> {}", used.name);
            // It is there for the two crates that may use no other of the editor's.
            if used.is(pattern) && used.name != "tenon-splice" {
                return Some(path);
            }
            pending.push((used, path));
        }
    }
    None
}

#[test]
fn no_crate_depends_on_what_it_must_not_know() {
    let packages = packages();
    let ours: Vec<_> = packages.values().filter(|it| it.folder.is_some()).collect();
    let mut faults = Vec::new();
    for rule in RULES {
        let members: Vec<_> = ours.iter().filter(|it| it.is(rule.folder)).collect();
        assert!(!members.is_empty(), "there is no crate in {}", rule.folder);
        for member in members {
            let never = rule.never.concat().into_iter();
            faults.extend(never.filter_map(|pattern| chain(&packages, member, pattern)));
        }
    }
    for package in &ours {
        let has_rule = RULES.iter().any(|rule| package.is(rule.folder));
        assert!(has_rule, "no rule covers {}", package.name);
        let loaders = package
            .declares
            .iter()
            .filter(|it| LOADERS.contains(&it.as_str()));
        faults.extend(loaders.map(|loader| format!("{} -> {loader}", package.name)));
    }
    assert_eq!(faults, [""; 0]);

    // The search does find what is there, by family and by folder.
    let core = ours.iter().find(|it| it.name == "tenon-core").unwrap();
    for pattern in ["cranelift", "kit/schema/"] {
        assert!(chain(&packages, core, pattern).is_some(), "{pattern}");
    }
}

#[test]
fn the_contract_knows_no_rust() {
    for entry in std::fs::read_dir(repository().join("wit")).unwrap() {
        let path = entry.unwrap().path();
        assert!(
            path.extension()
                .is_some_and(|it| it == "wit" || it == "txt"),
            "{path:?}"
        );
        // That prefix is part of a stored name, and no path in the code.
        let text = std::fs::read_to_string(&path)
            .unwrap()
            .replace("`tenon::`", "")
            .replace("\ntenon::", "\n");
        assert!(!text.contains("Rust") && !text.contains("::"), "{path:?}");
    }
}

/// The modules of `editor/core`. Each may use only those before it.
const CORE_MODULES: &str = "console view options command settings trust files documents code tuned \
    session_inputs menus reading edit editing play workspace publish editor handle";

#[test]
fn the_modules_of_the_core_depend_one_way() {
    let (source, order) = (
        repository().join("editor/core/src"),
        Vec::from_iter(CORE_MODULES.split_whitespace()),
    );
    let rank = |name: &str| order.iter().position(|it| *it == name);
    let files = walkdir::WalkDir::new(&source)
        .into_iter()
        .map(Result::unwrap);
    for file in files.filter(|it| it.file_type().is_file() && it.file_name() != "lib.rs") {
        let top = file
            .path()
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap();
        let own = rank(top.to_str().unwrap().trim_end_matches(".rs")).expect("a listed module");
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for path in code.flat_map(|line| line.split("crate::").skip(1)) {
            // A name at the root would hide which module it comes from.
            let used = path
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
                .and_then(rank);
            assert!(
                used.is_some_and(|used| used <= own),
                "{file:?} uses crate::{path}"
            );
        }
    }
}
