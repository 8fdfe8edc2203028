//! Keeps unsaved edits on disk, for when the editor is killed.
//!
//! Each open document appends to a journal of its own, and holds a lock beside it. A journal whose lock is
//! free is an orphan. What is slow happens on another thread: flushing the journal to the disk, and
//! writing a copy of the saved scene, which is read only if the scene's own file is gone.

mod journal;
mod orphan;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tenon_engine::AssetRoot;
use tenon_scene::{Document, DocumentDelta, Edits, Record, new_entity_id, write_atomically};

pub(crate) use self::orphan::{Orphan, Orphans};
use crate::files::{JOURNAL, RECOVERY_DIR, SAVED_COPY, Transaction};

/// The extensions of a journal's other files.
const LOCK: &str = "lock";

const PARTIAL_COPY: &str = "partial";

/// The most work that a power cut, or a kill during a drag, can lose.
const UPKEEP_DELAY: Duration = Duration::from_millis(500);
/// How often a journal that has failed, or that may be deleted, is looked after.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// A journal is written afresh once it has grown by this much, and has also doubled.
const SLACK_BYTES: usize = 1 << 20;

type Records = Arc<[Arc<Record>]>;

pub(crate) struct RecoveryJournal {
    root: AssetRoot,

    file: PathBuf,
    lock: Option<File>,
    /// The open scene's path, and its file's records in the order of ids.
    scene: Option<String>,
    saved: Records,
    edits: Edits,
    /// The journal's length when it was last written whole, and now; `None` if there is no journal.
    lengths: Option<[usize; 2]>,
    /// A write has failed, so the journal lacks some of `edits`.
    is_behind: bool,
    /// The journal has lines that may not be on the disk yet.
    needs_sync: bool,
    /// Once a copy of `saved` has been started: whether it is still wanted.
    copy: Option<Arc<Mutex<bool>>>,
    worker: Option<JoinHandle<io::Result<()>>>,
    due: Option<Instant>,
}

impl RecoveryJournal {
    pub(crate) fn open(root: &AssetRoot) -> Self {
        let dir = root.project().join(RECOVERY_DIR);
        Self {
            root: root.clone(),

            file: dir.join(format!("{}.{JOURNAL}", new_entity_id())),
            lock: None,
            scene: None,
            saved: Records::default(),
            edits: Edits::default(),
            lengths: None,
            is_behind: false,
            needs_sync: false,
            copy: None,
            worker: None,
            due: None,
        }
    }

    /// Starts over, for a scene that has just been opened or saved.
    pub(crate) fn restart(&mut self, scene: Option<String>, saved: Records) {
        self.clear();
        self.rebase(scene, saved);
    }

    /// Goes on with the same edits, once a transaction has rewritten the scene and the journal.
    pub(crate) fn rebase(&mut self, scene: Option<String>, saved: Records) {
        self.drop_copy();
        (self.scene, self.saved) = (scene, saved);
        let after = std::mem::take(&mut self.edits).after;
        self.edits = self.new_edits(&after);
        if self.lengths.is_some() {
            self.schedule_upkeep();
        }
    }

    /// Forgets the edits, as the document is what its file holds again.
    pub(crate) fn clear(&mut self) {
        (self.edits, self.is_behind, self.due) = (Edits::default(), false, None);
        if self.lengths.take().is_some() {
            // One that cannot be removed is merely offered.
            let _ = fs::remove_file(&self.file);
        }
    }

    /// Adds the records that have changed since the last call, at a cost that follows their number.
    ///
    /// After a failure, this keeps them in memory until [`RecoveryJournal::keep_up`] has caught up.
    pub(crate) fn record(&mut self, changes: &DocumentDelta) -> io::Result<()> {
        let new = self.new_edits(changes);
        if new.after.is_empty() {
            return Ok(());
        }
        add(&mut self.edits, &new);
        self.needs_sync = true;
        self.schedule_upkeep();
        if self.is_behind {
            return Ok(());
        }
        self.append(&new).inspect_err(|_| self.is_behind = true)
    }

    /// Makes sure that all that was recorded is on the disk.
    pub(crate) fn write_whole(&mut self) -> io::Result<()> {
        if !self.edits.after.is_empty() {
            let text = journal::whole(self.scene.as_deref(), &self.edits)?;
            self.take_lock()?;
            write_atomically(&self.file, &text)?;
            (self.lengths, self.is_behind) = (Some([text.len(); 2]), false);
        }
        Ok(())
    }

    /// Has a transaction write the journal as it is to be afterwards: with `changes`, with its
    /// scene's path `moved`, and with the records that `rewrite` gives.
    pub(crate) fn stage(
        &mut self,
        transaction: &mut Transaction,
        changes: &DocumentDelta,
        moved: &dyn Fn(&str) -> String,
        rewrite: &dyn Fn(&Record) -> Option<Record>,
    ) -> io::Result<()> {
        let mut edits = self.edits.clone();
        add(&mut edits, &self.new_edits(changes));
        if !edits.after.is_empty() {
            edits.rewrite(rewrite);
            let text = journal::whole(self.scene.as_deref().map(moved).as_deref(), &edits)?;
            self.take_lock()?;
            self.lengths.get_or_insert([text.len(); 2]);
            transaction.overwrite(&project_relative(&self.file), text);
        }
        Ok(())
    }

    /// When [`RecoveryJournal::keep_up`] is to be called.
    pub(crate) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(crate) fn schedule_upkeep(&mut self) {
        let soon = Instant::now() + UPKEEP_DELAY;
        self.due = Some(self.due.map_or(soon, |due| due.min(soon)));
    }

    /// Does what no command should wait for.
    pub(crate) fn keep_up(&mut self) -> io::Result<()> {
        let has_journal = self.lengths.is_some() || self.is_behind;
        self.due = has_journal.then(|| Instant::now() + CHECK_INTERVAL);
        if !has_journal {
            return Ok(());
        }
        if self.worker.as_ref().is_some_and(|it| !it.is_finished()) {
            self.schedule_upkeep();
            return Ok(());
        }
        let earlier = self.finish_work();
        let is_bloated = |[whole, now]: [usize; 2]| now > whole + whole.max(SLACK_BYTES);
        // `git clean` removes it under an open editor.
        if (self.is_behind || self.lengths.is_some_and(is_bloated) || !self.file.exists())
            && let Err(error) = self.write_whole()
        {
            let was_reported = std::mem::replace(&mut self.is_behind, true);
            return if was_reported { Ok(()) } else { Err(error) };
        }
        let needs_copy = self.copy.is_none() && !self.saved.is_empty();
        if std::mem::take(&mut self.needs_sync) || needs_copy {
            let copy = needs_copy.then(|| {
                let is_wanted = self.copy.insert(Arc::new(Mutex::new(true)));
                (self.saved.clone(), is_wanted.clone())
            });
            let file = self.file.clone();
            self.worker = Some(std::thread::spawn(move || {
                // A save may have removed it by now.
                if let Ok(journal) = File::options().append(true).open(&file) {
                    journal.sync_data()?;
                }
                copy.map_or(Ok(()), |(saved, is_wanted)| {
                    write_copy(&file, &saved, &is_wanted)
                })
            }));
        }
        earlier
    }

    /// Removes the journal's files.
    pub(crate) fn close(&mut self) {
        self.restart(None, Records::default());
        // All that it wrote is about to go, so how that went does not matter.
        let _ = self.finish_work();
        if self.lock.take().is_some() {
            remove_all(&self.file);
        }
    }

    /// What the journal lacks of `changes`.
    fn new_edits(&self, changes: &DocumentDelta) -> Edits {
        let mut new = Edits::default();
        for (id, record) in changes.iter() {
            if !self.edits.after.touches(id) {
                let index = self.saved.binary_search_by_key(&id, |record| record.id);
                let saved = index.ok().map(|index| &self.saved[index]);
                if saved == record {
                    continue;
                }
                new.before.set(id, saved.cloned());
            }
            new.after.set(id, record.cloned());
        }
        new
    }

    fn append(&mut self, new: &Edits) -> io::Result<()> {
        match (
            File::options().append(true).open(&self.file),
            &mut self.lengths,
        ) {
            (Ok(mut file), Some([_, length])) => {
                let line = journal::entry(new)?;
                *length += line.len();
                file.write_all(line.as_bytes())
            }
            (Err(error), _) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => {
                let text = journal::whole(self.scene.as_deref(), &self.edits)?;
                self.take_lock()?;
                self.lengths = Some([text.len(); 2]);
                fs::write(&self.file, text)
            }
        }
    }

    fn take_lock(&mut self) -> io::Result<()> {
        let path = self.file.with_extension(LOCK);
        if self.lock.is_none() || !path.exists() {
            fs::create_dir_all(self.root.project().join(RECOVERY_DIR))?;
            let lock = File::create(path)?;
            lock.lock()?;
            self.lock = Some(lock);
            // What removed the lock has removed the copy too.
            self.drop_copy();
        }
        Ok(())
    }

    fn drop_copy(&mut self) {
        if let Some(is_wanted) = self.copy.take() {
            *is_wanted.lock().unwrap_or_else(PoisonError::into_inner) = false;
            // It may not have been written yet.
            let _ = fs::remove_file(self.file.with_extension(SAVED_COPY));
        }
    }

    fn finish_work(&mut self) -> io::Result<()> {
        let join = |worker: JoinHandle<_>| worker.join().expect("writing does not panic");
        self.worker.take().map_or(Ok(()), join)
    }
}

fn add(edits: &mut Edits, new: &Edits) {
    edits.before.absorb(new.before.clone());
    for (id, record) in new.after.iter() {
        edits.after.set(id, record.cloned());
    }
}

fn write_copy(journal: &Path, saved: &Records, is_wanted: &Mutex<bool>) -> io::Result<()> {
    let document = Document::from_shared(saved.to_vec()).map_err(io::Error::other)?;
    let partial = journal.with_extension(PARTIAL_COPY);
    let text = document.to_text().map_err(io::Error::other)?;
    write_atomically(&partial, text.as_bytes())?;
    // The lock is held to the end, so that the copy never lies beside edits to a later scene.
    match *is_wanted.lock().unwrap_or_else(PoisonError::into_inner) {
        true => fs::rename(partial, journal.with_extension(SAVED_COPY)),
        false => fs::remove_file(partial),
    }
}

/// A journal that cannot be removed is merely offered again.
fn remove_all(journal: &Path) {
    for extension in [JOURNAL, SAVED_COPY, PARTIAL_COPY, LOCK] {
        let _ = fs::remove_file(journal.with_extension(extension));
    }
}

fn project_relative(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    format!("{RECOVERY_DIR}{name}")
}
