//! Where things are in a project. The paths here are project-relative.

use std::path::{Path, PathBuf};

use tenon_scene::is_library_file;
use tenon_schema::category;

pub(super) const DATA_DIRS: [&str; 2] = ["assets", "scenes"];
/// The project's folder of components that were built elsewhere.
pub const PREBUILT_DIR: &str = "prebuilt";
/// The folder of what has been deleted. The editor never empties it.
pub const TRASH_DIR: &str = ".tenon/trash";
pub(crate) const RECOVERY_DIR: &str = ".tenon/recovery/";
pub(crate) const MENU_VALUES_FILE: &str = ".tenon/menus.json";
/// The extension of a recovery journal.
pub(crate) const JOURNAL: &str = "edits";
/// The extension of the copy of the saved scene, beside a journal.
pub(crate) const SAVED_COPY: &str = "saved";

pub(super) fn is_document(path: &str) -> bool {
    category::accepts("scene", path) || path.starts_with("assets/") && is_library_file(path)
}

/// References are compared as text, and have no `./`, `//` or closing `/`.
pub(crate) fn plain_path(path: &str) -> String {
    let names = path.split('/').enumerate();
    let names = names.filter(|&(index, name)| index == 0 || !matches!(name, "" | "."));
    Vec::from_iter(names.map(|(_, name)| name)).join("/")
}

/// Whether a reference names `place`, a clip in it, or a file under it.
pub(crate) fn is_within(reference: &str, place: &str) -> bool {
    reference.strip_prefix(place).is_some_and(|rest| {
        rest.is_empty() || rest.starts_with('/') || category::split_clip(reference).0 == place
    })
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above `path`, from the top, and then `path` itself.
pub(super) fn from_the_top(path: &str) -> impl Iterator<Item = &str> {
    let above = path.match_indices('/').map(|(end, _)| &path[..end]);
    above.chain([path])
}

/// A file's name, split before its ending. The ending of a document has two dots.
pub(super) fn split_ending(name: &str) -> (&str, &str) {
    let mut dots = name.rmatch_indices('.').map(|(at, _)| at);
    let is_document = is_library_file(name) || category::accepts("scene", name);
    name.split_at(dots.nth(usize::from(is_document)).unwrap_or(name.len()))
}

/// Whether this is the name of a journal, or of the copy beside one.
pub(super) fn is_journal_name(name: &str) -> bool {
    let is_plain = |stem: &str| !stem.contains(['/', '\\', ':']);
    matches!(name.rsplit_once('.'), Some((stem, JOURNAL | SAVED_COPY)) if is_plain(stem))
}

/// A project's files, but for hidden ones, Cargo's output and the top-level folders `left_out`.
pub(super) fn project_files(project: &Path, left_out: &[&str]) -> impl Iterator<Item = PathBuf> {
    let is_listed = move |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_output = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let is_left_out = entry.depth() == 1 && (name == "target" || left_out.contains(&&*name));
        !(name.starts_with('.') || is_output || is_left_out)
    };
    let entries = walkdir::WalkDir::new(project).min_depth(1).into_iter();
    let entries = entries.filter_entry(is_listed).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path)
}

/// A file's project-relative path, with forward slashes.
pub(super) fn relative(project: &Path, file: &Path) -> Option<String> {
    let names = file.strip_prefix(project).ok()?.iter();
    let names: Option<Vec<_>> = names.map(|name| name.to_str()).collect();
    Some(names?.join("/"))
}

pub(crate) fn rust_sources(project: &Path) -> impl Iterator<Item = PathBuf> {
    project_files(project, &DATA_DIRS).filter(|file| file.extension().is_some_and(|it| it == "rs"))
}
