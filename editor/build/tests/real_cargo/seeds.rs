//! A first build starts with the kit that another project compiled.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::fixture::{Workspace, holds};

/// Which crates the first build of a new project compiles. Its kit must have `text`.
#[track_caller]
fn first_build(cache: &Path, text: &str) -> Vec<String> {
    let mut workspace = Workspace::new();
    workspace.depend_on("sdk/dep", text);
    workspace.config.sdk = Some(workspace.path("sdk"));
    workspace.config.kit = Some("dep".into());
    workspace.config.cache = Some(cache.into());
    let (built, compiled) = workspace.build_listing();
    assert!(holds(&built, text));
    compiled
}

fn files_in(cache: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(cache).into_iter();
    files
        .map(|it| it.unwrap().path().display().to_string())
        .collect()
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
    let seeds = fs::read_dir(cache).unwrap();
    assert_eq!(
        seeds
            .filter(|it| it.as_ref().unwrap().path().is_dir())
            .count(),
        3
    );
    assert_eq!(first_build(cache, "text-second"), ["plugins"]);
}

#[test]
fn a_cache_that_is_incomplete_or_unusable_costs_only_time() {
    let cache = TempDir::new().unwrap();
    let cache = cache.path();
    first_build(cache, "text-first");
    let libraries = files_in(cache)
        .into_iter()
        .filter(|it| it.ends_with(".rlib"));
    libraries.for_each(|library| fs::remove_file(library).unwrap());
    assert_eq!(first_build(cache, "text-first"), ["dep", "plugins"]);
    assert_eq!(first_build(cache, "text-first"), ["plugins"]);

    fs::write(cache.join("file"), "").unwrap();
    assert_eq!(
        first_build(&cache.join("file/inside"), "text-first"),
        ["dep", "plugins"]
    );
}
