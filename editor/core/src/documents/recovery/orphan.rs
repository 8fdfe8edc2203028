//! The journals of editors that did not close.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tenon_engine::AssetRoot;
use tenon_scene::{Document, DocumentDelta, Edits, SceneFile};

use super::journal::{self, Contents};
use super::{LOCK, project_relative, remove_all};
use crate::command::{Error, Result, refused};
use crate::files::{JOURNAL, RECOVERY_DIR, Rewrite, SAVED_COPY, Transaction};

/// The orphans that are on offer.
pub(crate) struct Orphans {
    root: AssetRoot,
    /// Newest last.
    files: Vec<PathBuf>,
}

impl Orphans {
    /// This also removes the files of a killed editor that had no edits.
    pub(crate) fn find(root: &AssetRoot) -> Self {
        let entries = fs::read_dir(root.project().join(RECOVERY_DIR));
        let mut files = Vec::new();
        for file in entries.into_iter().flatten().flatten().map(|it| it.path()) {
            let journal = file.with_extension(JOURNAL);
            let lock = fs::File::open(file.with_extension(LOCK));
            if lock.is_ok_and(|lock| lock.try_lock_shared().is_err()) {
                continue;
            }
            let has_edits = journal.metadata().is_ok_and(|it| it.len() > 0);
            if has_edits && file == journal {
                files.push(file);
            } else if !has_edits && file.extension().is_some_and(|it| it == LOCK) {
                remove_all(&journal);
            }
        }
        files.sort_by_key(|file| file.metadata().and_then(|it| it.modified()).ok());
        let root = root.clone();
        Self { root, files }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The newest. An error names its file.
    pub(crate) fn offered(&self) -> Option<io::Result<Orphan>> {
        let file = self.files.last()?;
        Some(Orphan::read(file, &self.root).map_err(|error| {
            io::Error::other(format!("{} cannot be read: {error}", file.display()))
        }))
    }

    pub(crate) fn discard_offered(&mut self) {
        self.files.pop().inspect(|file| remove_all(file));
    }

    /// Has a transaction rewrite each that can be read: its records, and the path of its scene.
    pub(crate) fn rewrite(
        &self,
        transaction: &mut Transaction,
        moved: &dyn Fn(&str) -> String,
        rewrite: &mut Rewrite<'_>,
    ) -> Result<()> {
        let orphans = self
            .files
            .iter()
            .flat_map(|it| Orphan::read(it, &self.root));
        (orphans.into_iter()).try_for_each(|orphan| orphan.rewrite(transaction, moved, rewrite))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Orphan {
    file: PathBuf,
    /// Project-relative; `None` for an untitled scene.
    pub(crate) scene: Option<String>,
    pub(crate) edits: Edits,
    /// The file did not say what the edits were based on, so that is judged by its age.
    pub(crate) has_guessed_base: bool,
}

impl Orphan {
    fn read(file: &Path, root: &AssetRoot) -> io::Result<Self> {
        let (scene, contents) = journal::parse(&fs::read(file)?)?;
        let has_guessed_base = matches!(contents, Contents::Document(_));
        let edits = match contents {
            Contents::Edits(edits) => edits,
            Contents::Document(document) => {
                // With no base, every record counts as new, and nothing as deleted.
                let base = (scene.as_ref()).and_then(|path| scene_older_than(file, path, root));
                Edits::between(&base.unwrap_or_default(), &document)
            }
        };
        Ok(Self {
            file: file.into(),
            scene,
            edits,
            has_guessed_base,
        })
    }

    /// The scene as the edits found it, unless the editor was killed before it had a copy.
    pub(crate) fn saved_copy(&self) -> Option<Document> {
        let opened = SceneFile::open(self.file.with_extension(SAVED_COPY));
        opened.ok().map(|(_, document)| document)
    }

    fn rewrite(
        &self,
        transaction: &mut Transaction,
        moved: &dyn Fn(&str) -> String,
        rewrite: &mut Rewrite<'_>,
    ) -> Result<()> {
        let mut rewritten = |delta: &DocumentDelta| {
            let mut new = delta.clone();
            for record in delta.iter().filter_map(|(_, record)| record) {
                rewrite(record)?.into_iter().for_each(|it| new.put(it));
            }
            Ok::<_, Error>(new)
        };
        let edits = Edits {
            before: rewritten(&self.edits.before)?,
            after: rewritten(&self.edits.after)?,
        };
        let scene = self.scene.as_deref().map(moved);
        // A guess by age would not hold once the transaction has written the scene.
        if (&scene, &edits) != (&self.scene, &self.edits) || self.has_guessed_base {
            let text = journal::whole(scene.as_deref(), &edits).map_err(refused)?;
            transaction.overwrite(&project_relative(&self.file), text);
        }
        if self.saved_copy().is_some() {
            let copy = project_relative(&self.file.with_extension(SAVED_COPY));
            transaction.rewrite_document(&copy, rewrite)?;
        }
        Ok(())
    }
}

fn scene_older_than(recovery_file: &Path, scene: &str, root: &AssetRoot) -> Option<Document> {
    let scene = root.resolve_in_project(scene).ok()?;
    let modified = |file: &Path| file.metadata().ok()?.modified().ok();
    let is_older = modified(&scene)? < modified(recovery_file)?;
    Some(SceneFile::open(scene).ok().filter(|_| is_older)?.1)
}
