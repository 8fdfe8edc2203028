//! Tells a change of branch, which brings code and scenes together, from an edit of the code.
//!
//! After an edit, the names in the open scene mean what the live code says. After a checkout or a
//! pull, they mean what the code that is being built says.
//!
//! All times are the file system's, and count from when the live code's sources were read. Loading
//! that code takes a while, and a checkout may come meanwhile.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// When a scene's file and the sources had both changed last, as seen when the scene was read.
#[derive(Clone, Copy, Default)]
pub(super) struct ChangedTogether(Option<SystemTime>);

impl ChangedTogether {
    /// `scene` is `None` for an untitled one.
    pub(super) fn now(project: &Path, scene: Option<&Path>) -> Self {
        let scene = scene.and_then(modified);
        Self(scene.and_then(|scene| Some(scene.min(sources_modified(project)?))))
    }

    /// Whether the scene came with other sources than those that were read at `live`.
    pub(super) fn is_after(self, live: SystemTime) -> bool {
        self.0 > Some(live)
    }
}

/// Whether git has written the sources since `live`. Two branches can have the same scene.
pub(super) fn has_switched_branch(project: &Path, live: SystemTime) -> bool {
    let Some(git) = git_dir(project) else {
        return false;
    };
    // Git locks its index before it writes the files, and writes `HEAD` after them. The lock is
    // looked at first, so that git cannot finish unseen between the two.
    let locked = fs::metadata(git.join("index.lock")).and_then(|lock| lock.created());
    let head = modified(&git.join("HEAD"));
    sources_modified(project).is_some_and(|sources| {
        let is_under_way = locked.is_ok_and(|locked| live < locked && locked <= sources);
        is_under_way || live < sources && Some(sources) <= head
    })
}

fn sources_modified(project: &Path) -> Option<SystemTime> {
    let sources = crate::files::rust_sources(project);
    sources.filter_map(|file| modified(&file)).max()
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn git_dir(project: &Path) -> Option<PathBuf> {
    let top = project.ancestors().find(|it| it.join(".git").exists())?;
    // In a worktree or a submodule, it is a file that names the folder.
    match fs::read_to_string(top.join(".git")) {
        Ok(text) => Some(top.join(text.strip_prefix("gitdir:")?.trim())),
        Err(_) => Some(top.join(".git")),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Makes the changes in order, and says whether the scene is then ahead of the live code.
    fn is_ahead_after(changes: &[&str]) -> bool {
        let dir = tempfile::tempdir().unwrap();
        let touch = |path: &str, time| {
            let file = dir.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::File::create(file).unwrap().set_modified(time).unwrap();
        };
        for path in [SCENE, SOURCE, HEAD] {
            touch(path, SystemTime::UNIX_EPOCH);
        }
        let (mut live, mut read) = (SystemTime::now(), ChangedTogether::default());
        for (&change, seconds) in changes.iter().zip(1..) {
            let now = SystemTime::now() + Duration::from_secs(seconds);
            match change {
                READ => read = ChangedTogether::now(dir.path(), Some(&dir.path().join(SCENE))),
                BUILD => live = now,
                path => touch(path, now),
            }
        }
        read.is_after(live) || has_switched_branch(dir.path(), live)
    }

    const SCENE: &str = "scenes/main.scene.json";
    const SOURCE: &str = "plugins/src/lib.rs";
    const HEAD: &str = ".git/HEAD";
    const READ: &str = "the editor reads the scene";
    const BUILD: &str = "the build that goes live reads the sources";

    #[test]
    fn a_scene_that_comes_with_sources_is_ahead_of_the_live_code() {
        assert!(is_ahead_after(&[SOURCE, SCENE, READ]));
        assert!(is_ahead_after(&[SOURCE, HEAD]));
        assert!(is_ahead_after(&[SOURCE, BUILD, SOURCE, SCENE, READ]));
    }

    #[test]
    fn an_edit_of_the_code_is_no_checkout() {
        assert!(!is_ahead_after(&[SOURCE, READ]));
        assert!(!is_ahead_after(&[SCENE, HEAD, READ, SOURCE]));
        assert!(!is_ahead_after(&[HEAD]));
        assert!(!is_ahead_after(&[SOURCE, SCENE, READ, BUILD, HEAD, SOURCE]));
    }
}
