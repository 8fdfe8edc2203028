//! Opening, saving and recovering documents, going through their history, and following their files.

use tenon_scene::{DocumentDelta, is_data_file};
use tenon_schema::{Call, Entity, Level};

use super::{EditorMode, Workspace};
use crate::command::{Answer, Error, Faulted, Reply, Result, refuse, refused};
use crate::documents::{Direction, Orphan, UndoChange};
use crate::files::PREBUILT_DIR;
use crate::view::DocumentId;

impl Workspace {
    /// Opens a file, or else an untitled scene, in place of the active document.
    pub(crate) fn open_in_place(&mut self, path: Option<&str>, discard: bool) -> Result<()> {
        self.require_editing("another scene")?;
        let is_another = path != self.documents.active().path();
        if is_another && path.is_some_and(|it| self.documents.find(it).is_some()) {
            return self.open_beside(path);
        }
        let document = self.documents.active_mut();
        document.require_closable(discard)?;
        document.load(path, &self.files)?;
        if is_another {
            self.tuned.remove(&document.id());
            self.console.forget_said();
        }
        self.show_active_document();
        Ok(())
    }

    pub(crate) fn open_beside(&mut self, path: Option<&str>) -> Result<()> {
        let is_played =
            path.and_then(|it| self.documents.find(it)) == Some(self.played_or_active());
        if !is_played && !path.is_some_and(is_data_file) {
            self.require_editing("another scene")?;
        }
        self.switch_document(|it| it.documents.open_beside(path, &it.files))
    }

    pub(crate) fn activate(&mut self, id: DocumentId) -> Result<()> {
        let is_data = self.documents.get(id).is_some_and(|it| it.is_data());
        if id != self.played_or_active() && !is_data {
            self.require_editing("another scene")?;
        }
        self.switch_document(|it| it.documents.activate(id))
    }

    pub(crate) fn close_document(&mut self, id: DocumentId, discard: bool) -> Result<()> {
        let (played, is_active) = (self.played_or_active(), id == self.documents.active().id());
        if id == played {
            self.require_editing("closing its scene")?;
        }
        self.switch_document(|it| {
            it.documents.close(id, discard)?;
            match is_active && it.game().is_some() {
                true => it.documents.activate(played),
                false => Ok(()),
            }
        })?;
        self.tuned.remove(&id);
        Ok(())
    }

    fn switch_document(&mut self, switch: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.documents.active().id();
        switch(self)?;
        if self.documents.active().id() != before {
            self.console.forget_said();
            self.show_active_document();
        }
        Ok(())
    }

    /// After the active document has become another, or was loaded again.
    pub(super) fn show_active_document(&mut self) {
        let document = self.documents.active_mut();
        match document.is_data() {
            true => {
                document.selection =
                    Vec::from_iter(document.records().children(Entity::NONE).take(1))
            }
            false => self.last_scene = Some(document.id()),
        }
        self.renew_edit_session();
        if let EditorMode::Editing = self.mode {
            // A fault switches its plugin off and is in the console.
            let _ = self.editing().tell_menus(&Call::SceneReset);
        }
    }

    /// Writes the active document to its own file, or to a new one at `path`.
    pub(crate) fn save(&mut self, path: Option<&str>, overwrite: bool) -> Result<()> {
        (self.documents).save(path, overwrite, self.code.live().catalog(), &mut self.files)?;
        if self.documents.active().is_prefab() || self.documents.active().is_data() {
            self.reload_prefabs()?;
        }
        Ok(())
    }

    pub(crate) fn take_file_changes(&mut self) {
        let Some(changes) = self.files.take_changes() else {
            return;
        };
        if let EditorMode::Playing { game, .. } = &mut self.mode {
            changes.assets().for_each(|path| game.asset_changed(path));
        }
        if changes.paths.iter().any(|it| it.starts_with(PREBUILT_DIR)) {
            self.code.prebuilt_changed();
        }
        if changes.may_affect_prefabs {
            // A fault is in the console.
            let _ = self.reload_prefabs();
        }
        self.follow_document_files();
    }

    /// Takes in what has changed on disk, also where the watcher has not spoken yet.
    pub(crate) fn look_at_all_files(&mut self) {
        self.files.watcher().note_everything();
        self.take_file_changes();
    }

    pub(super) fn follow_document_files(&mut self) {
        if self.documents.follow_files(&self.files) {
            self.show_active_document();
        }
    }

    fn reload_prefabs(&mut self) -> Faulted {
        let Some(old) = self.files.reload_prefabs() else {
            return Ok(());
        };
        let Ok(mut playing) = self.playing() else {
            return self.editing().sync(&DocumentDelta::default(), Some(&old));
        };
        // The game's fault pauses it, and is no failure of what changed the prefab.
        let _ = playing.renew_content();
        self.renew_edit_session();
        Ok(())
    }

    pub(crate) fn make_prefab(&mut self, entity: Entity, path: &str) -> Answer {
        self.require_editing("Make Prefab")?;
        (self.editing()).step("Make Prefab", |step| {
            step.make_prefab(entity, path).map(|()| Reply::Done)
        })?
    }

    /// A step whose files cannot be written stays where it is, and nothing changes. The errors are
    /// as in [`Workspace::edit`].
    pub(crate) fn travel(&mut self, direction: Direction) -> Result<Faulted> {
        if !self.edits_document() {
            self.require_editing("undo and redo")?;
        }
        let mut step = self.documents.active_mut().history.take(direction)?;
        let result = self.guarded(|workspace| match &mut step.change {
            UndoChange::Edit(edit) => workspace.editing().swap_edit(edit, direction),
            UndoChange::Move(moved) => {
                workspace.require_editing("moving a file")?;
                workspace.move_files(moved)?;
                moved.reverse();
                Ok(Ok(()))
            }
        });
        (self.documents.active_mut().history).put_back(step, direction, result.is_ok());
        result
    }

    pub(crate) fn cancel_gesture(&mut self) -> Result<()> {
        if !self.documents.active_mut().history.take_gesture() {
            return Ok(());
        }
        let followed = self.travel(Direction::Undo)?;
        self.documents.active_mut().history.forget_last_undone();
        Ok(followed?)
    }

    /// Takes up or drops the edits of an editor that was killed.
    pub(crate) fn recover(&mut self, accept: bool) -> Answer {
        let offered = self.documents.orphans.offered();
        let offered = offered.ok_or_else(|| refused("there are no edits to recover"))?;
        let answer = match accept {
            true => self.take_up(&offered.map_err(refused)?)?,
            false => Ok(Reply::Done),
        };
        self.documents.orphans.discard_offered();
        answer
    }

    /// The edits come back as one undo step over what the scene's file holds now.
    fn take_up(&mut self, orphan: &Orphan) -> Result<Answer> {
        self.require_editing("another scene")?;
        // Unsaved edits to another document, such as those that were recovered last, stay open.
        let open = |workspace: &mut Self, path| {
            if workspace.documents.active().history.is_unsaved() {
                workspace.open_beside(path)?;
            }
            workspace.open_in_place(path, false)
        };
        let mut copy = None;
        match open(self, orphan.scene.as_deref()) {
            Ok(()) => {}
            Err(Error::Unsaved) => return Err(Error::Unsaved),
            Err(error) => {
                copy = orphan.saved_copy();
                let exists = |path: &String| self.files.project().dir().join(path).exists();
                let needs_file = copy.is_none() && !orphan.has_guessed_base;
                if needs_file && orphan.scene.as_ref().is_some_and(exists) {
                    refuse!("{error}. The edits stay on offer until the file can be read");
                }
                let text = format!("{error}. The edits come back in an untitled scene.");
                self.console.say(Level::Warning, text);
                open(self, None)?;
            }
        }
        self.documents.active().require_closable(false)?;
        let answer = (self.editing()).step("Recover", |step| {
            step.recover(orphan, copy).map(|()| Reply::Done)
        })?;
        // The orphan may go only once this editor's own journal has its edits.
        self.documents.active_mut().sync_journal()?;
        Ok(answer)
    }
}
