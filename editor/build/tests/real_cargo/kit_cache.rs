//! A first build starts with the kit that another project compiled.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tenon_build::BuildShortcutReason::{self, CacheUnusable, KitNotCached};

use crate::fixture::{Workspace, holds};

/// Which crates the first build of a new project compiles. Its kit must have `text`.
#[track_caller]
fn first_build(cache: &Path, text: &str) -> Vec<String> {
    first_build_and_reason(cache, text).0
}

#[track_caller]
fn first_build_and_reason(cache: &Path, text: &str) -> (Vec<String>, Option<BuildShortcutReason>) {
    let mut workspace = Workspace::new();
    workspace.depend_on("sdk/dep", text);
    workspace.write_backdated("sdk/dep/build.rs", "fn main() {}");
    workspace.config.sdk = Some(workspace.path("sdk"));
    workspace.config.kit = Some("dep".into());
    workspace.config.cache = Some(cache.into());
    let (built, compiled) = workspace.build_listing();
    assert!(holds(&built, text));
    let reason = built.shortcuts.kit_cache.err();
    let compiled_kit = compiled.contains(&"dep".into());
    assert_eq!(reason.is_some(), compiled_kit, "{reason:?}");
    (compiled, reason)
}

fn files_in(cache: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(cache).into_iter().map(Result::unwrap);
    files.map(|it| it.path().display().to_string()).collect()
}

#[test]
fn only_the_same_kit_is_shared_and_nothing_of_the_project() {
    let cache = TempDir::new().unwrap();
    let cache = cache.path();
    assert_eq!(first_build(cache, "text-first"), ["dep", "plugins"]);
    assert_eq!(first_build(cache, "text-first"), ["plugins"]);
    assert!(files_in(cache).iter().all(|file| !file.contains("plugins")));
    for text in ["text-second", "text-third", "text-fourth"] {
        assert_eq!(first_build(cache, text), ["dep", "plugins"]);
    }
    let entries = fs::read_dir(cache).unwrap().map(Result::unwrap);
    assert_eq!(entries.filter(|it| it.path().is_dir()).count(), 3);
    assert_eq!(first_build(cache, "text-second"), ["plugins"]);
}

#[test]
fn a_cache_that_is_incomplete_damaged_or_unusable_costs_only_time() {
    let cache = TempDir::new().unwrap();
    let cache = cache.path();
    let reason = |cache: &Path| first_build_and_reason(cache, "text-first").1;
    assert_eq!(reason(cache), Some(KitNotCached));
    let harms: [fn(String); 2] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "damaged").unwrap(),
    ];
    for harm in harms {
        let files = files_in(cache).into_iter();
        files.filter(|it| it.ends_with(".rlib")).for_each(harm);
        assert!(matches!(reason(cache), Some(CacheUnusable(_))));
        assert_eq!(reason(cache), None);
    }

    fs::write(cache.join("file"), "").unwrap();
    let inside_a_file = reason(&cache.join("file/inside"));
    assert!(matches!(inside_a_file, Some(CacheUnusable(_))));
}
