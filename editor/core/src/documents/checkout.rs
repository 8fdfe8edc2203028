//! Tells a change of branch, which brings code and scenes together, from an edit of the code.
//!
//! After an edit, the names in the open scene mean what the live code says. After a checkout or a
//! pull, they mean what the code that is being built says.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times come from a clock that lags a little behind the system's.
const CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct CheckoutDetector {
    project: PathBuf,
    live_since: Option<SystemTime>,
    /// When the open scene was read, both it and the sources had changed since `live_since`.
    scene_is_ahead: bool,
}

impl CheckoutDetector {
    pub(crate) fn new(project: &Path) -> Self {
        Self {
            project: project.into(),
            live_since: None,
            scene_is_ahead: false,
        }
    }

    pub(crate) fn note_code_live(&mut self) {
        (self.live_since, self.scene_is_ahead) = (Some(SystemTime::now() - CLOCK_LAG), false);
    }

    /// `file` is `None` for an untitled scene.
    pub(super) fn note_scene_read(&mut self, file: Option<&Path>) {
        self.scene_is_ahead =
            self.is_new(file.and_then(modified)) && self.is_new(self.sources_modified());
    }

    /// Whether the open scene belongs to the sources that are on disk now, and not to the live code.
    pub(super) fn scene_is_ahead(&self, has_unsaved_edits: bool) -> bool {
        self.scene_is_ahead || !has_unsaved_edits && self.has_switched_branch()
    }

    /// Two branches can have the same scene. But git writes `HEAD` just after the files.
    fn has_switched_branch(&self) -> bool {
        let head = git_dir(&self.project).and_then(|dir| modified(&dir.join("HEAD")));
        self.is_new(head) && {
            let sources = self.sources_modified();
            self.is_new(sources) && sources <= head
        }
    }

    fn is_new(&self, time: Option<SystemTime>) -> bool {
        self.live_since.is_some() && time > self.live_since
    }

    fn sources_modified(&self) -> Option<SystemTime> {
        let sources = crate::files::rust_sources(&self.project);
        sources.filter_map(|file| modified(&file)).max()
    }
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
        let mut detector = CheckoutDetector::new(dir.path());
        detector.note_code_live();
        for (&change, seconds) in changes.iter().zip(1..) {
            match change {
                READ => detector.note_scene_read(Some(&dir.path().join(SCENE))),
                path => touch(path, SystemTime::now() + Duration::from_secs(seconds)),
            }
        }
        detector.scene_is_ahead(false)
    }

    const SCENE: &str = "scenes/main.scene.json";
    const SOURCE: &str = "plugins/src/lib.rs";
    const HEAD: &str = ".git/HEAD";
    const READ: &str = "the editor reads the scene";

    #[test]
    fn a_scene_that_comes_with_sources_is_ahead_of_the_live_code() {
        assert!(is_ahead_after(&[SOURCE, SCENE, READ]));
        assert!(is_ahead_after(&[SOURCE, HEAD]));
    }

    #[test]
    fn an_edit_of_the_code_is_no_checkout() {
        assert!(!is_ahead_after(&[SOURCE, READ]));
        assert!(!is_ahead_after(&[SCENE, HEAD, READ, SOURCE]));
        assert!(!is_ahead_after(&[HEAD]));
    }
}
