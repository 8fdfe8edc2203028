//! Builds the guests once, in a folder that lasts between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tenon_schema::SourceLine;
use tenon_wasm::{Program, Reuse, Sandbox};

pub static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::new().unwrap());
pub static KIT: LazyLock<Program> = LazyLock::new(|| SANDBOX.compile(&fixture("kit")).unwrap());
/// The same as a project's own code, which is stopped in another way.
pub static OWN_KIT: LazyLock<Program> = LazyLock::new(|| {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("own-kit");
    (SANDBOX.compile_reusing(&fixture("kit"), Reuse::LastSave(&file))).unwrap()
});
pub static ROGUE: LazyLock<Program> = LazyLock::new(|| SANDBOX.compile(&fixture("rogue")).unwrap());

/// As the editor builds: optimised dependencies, and line tables for the author's code.
const WORKSPACE: &str = r#"
[workspace]
resolver = "3"
members = ["kit", "rogue"]

[profile.dev]
opt-level = 1
debug = "line-tables-only"
debug-assertions = false
incremental = false

[profile.dev.package."*"]
debug = false

[profile.dev.build-override]
opt-level = 0
"#;

pub fn repository() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap()
}

/// The component built from `tests/guests/NAME.rs`.
pub fn fixture(name: &str) -> Vec<u8> {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        let workspace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sandbox-guests");
        let kit = repository().join("kit/kit");
        let tracing = "tracing = { version = '0.1', default-features = false }";
        let bindgen = "wit-bindgen = { version = '*', default-features = false, features = ['std', 'realloc'] }";
        for (name, dependencies) in [
            ("kit", format!("tenon-kit.path = {kit:?}\n{tracing}")),
            ("rogue", bindgen.into()),
        ] {
            let source = repository().join(format!("editor/wasm/tests/guests/{name}.rs"));
            let manifest = format!(
                "[package]\nname = '{name}'\nedition = '2024'\n\
                 [lib]\ncrate-type = ['cdylib']\npath = {source:?}\n\
                 [dependencies]\n{dependencies}\n"
            );
            fs::create_dir_all(workspace.join(name)).unwrap();
            fs::write(workspace.join(name).join("Cargo.toml"), manifest).unwrap();
        }
        fs::write(workspace.join("Cargo.toml"), WORKSPACE).unwrap();
        // This pins the same versions as the repository.
        let lock_file = repository().join("Cargo.lock");
        fs::copy(lock_file, workspace.join("Cargo.lock")).unwrap();
        cargo_build(&workspace, "--cfg=tenon_editor", &[])
    });
    fs::read(BUILT.join(format!("{name}.wasm"))).unwrap()
}

/// Builds a workspace, and returns the folder that holds its components.
pub fn cargo_build(workspace: &Path, rustflags: &str, options: &[&str]) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("sandbox-target")
        .join(workspace.file_name().unwrap());
    let output = Command::new(env!("CARGO"))
        .args(["build", "--target=wasm32-wasip2", "--target-dir"])
        .arg(&target)
        .args(options)
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags)
        .current_dir(workspace)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    target.join("wasm32-wasip2/debug")
}

/// Checks that `source` is the kit guest's line that ends in the comment `mark`.
#[track_caller]
pub fn assert_at(source: Option<&SourceLine>, mark: &str) {
    let source = source.unwrap_or_else(|| panic!("no source for {mark}"));
    let file = Path::new(&source.file);
    assert!(file.ends_with("guests/kit.rs"), "{mark}: {source}");
    let mut lines = include_str!("../guests/kit.rs").lines();
    let line = lines.nth(source.line as usize - 1).unwrap();
    let comment = format!("// {mark}");
    assert!(line.ends_with(&comment), "{mark}: {source} is `{line}`");
}
