//! Embeds the SDK and the templates, so that the binary works without its checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs};

use toml_edit::DocumentMut;
use walkdir::{DirEntry, WalkDir};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What the SDK takes from the root of the repository.
const SDK: [&str; 9] = [
    "Cargo.toml",
    "Cargo.lock",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "wit",
    "kit",
    "engine",
    "native-shim",
    "test-world",
];

/// Projects commit the SDK. Git must keep its bytes, and reviews can fold it away.
const ATTRIBUTES: &str = "* -text linguist-generated linguist-vendored\n";

fn main() -> Result<()> {
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = here.ancestors().nth(2).ok_or("no repository above")?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut sdk = String::new();
    for file in SDK.iter().flat_map(|part| files_in(root, part)) {
        let file = file?;
        let name = file.strip_prefix(root)?;
        let mut contents = file.clone();
        if name.ends_with("Cargo.toml") {
            contents = out_dir.join(name);
            fs::create_dir_all(contents.parent().ok_or("no folder")?)?;
            fs::write(&contents, trim_manifest(name, &fs::read_to_string(&file)?)?)?;
        }
        embed(&mut sdk, name, &file, &contents)?;
    }
    let (name, source) = (Path::new(".gitattributes"), here.join("build.rs"));
    fs::write(out_dir.join(name), ATTRIBUTES)?;
    embed(&mut sdk, name, &source, &out_dir.join(name))?;
    fs::write(out_dir.join("sdk.rs"), format!("&[{sdk}]"))?;

    for folder in ["guest-template", "package-template"] {
        let mut list = String::new();
        for file in files_in(root, folder) {
            let file = file?;
            let name = file.strip_prefix(root.join(folder))?;
            embed(&mut list, name, &file, &file)?;
        }
        fs::write(out_dir.join(format!("{folder}.rs")), format!("&[{list}]"))?;
    }
    Ok(())
}

fn files_in(root: &Path, part: &str) -> impl Iterator<Item = Result<PathBuf>> + use<> {
    println!("cargo::rerun-if-changed=../../{part}");
    let is_wanted = |entry: &DirEntry| {
        let beside_manifest = entry.path().with_file_name("Cargo.toml").exists();
        let unwanted = [
            "tests",
            "benches",
            "examples",
            "target",
            ".tenon",
            "Cargo.lock",
        ];
        entry.depth() == 0 || !beside_manifest || !unwanted.iter().any(|n| entry.file_name() == *n)
    };
    let entries = WalkDir::new(root.join(part)).sort_by_file_name();
    (entries.into_iter().filter_entry(is_wanted)).filter_map(|entry| match entry {
        Ok(entry) => entry.path().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(error.into())),
    })
}

/// Leaves out what refers to the editor or to tests.
fn trim_manifest(name: &Path, text: &str) -> Result<String> {
    let mut manifest: DocumentMut = text.parse()?;
    for key in ["dev-dependencies", "test", "bench", "example", "profile"] {
        manifest.remove(key);
    }
    if let Some(package) = manifest.get_mut("package") {
        // Left to search, cargo prefers a workspace around the project that it has already read.
        package["workspace"] = toml_edit::value("../".repeat(name.components().count() - 1));
    }
    if let Some(workspace) = manifest.get_mut("workspace").and_then(|w| w.as_table_mut()) {
        let in_sdk = |path: &str| SDK.iter().any(|part| Path::new(path).starts_with(part));
        workspace.remove("exclude");
        workspace.remove("default-members");
        let members = workspace["members"].as_array_mut().ok_or("no members")?;
        members.retain(|member| member.as_str().is_some_and(in_sdk));
        let dependencies = workspace["dependencies"].as_table_mut();
        (dependencies.ok_or("no dependencies")?).retain(|_, source| {
            let path = source.get("path").and_then(|p| p.as_str());
            path.is_none_or(in_sdk)
        });
    }
    Ok(manifest.to_string())
}

fn embed(list: &mut String, name: &Path, source: &Path, contents: &Path) -> Result<()> {
    let modified = source.metadata()?.modified()?.duration_since(UNIX_EPOCH)?;
    let seconds = modified.as_secs() + 1;
    let name = name.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    writeln!(
        list,
        "Embedded {{ path: {name:?}, modified_seconds: {seconds}, \
         bytes: include_bytes!({contents:?}) }},"
    )?;
    Ok(())
}
