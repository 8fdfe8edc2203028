//! Moves an asset, and the references to it.

use tenon_scene::SceneFile;

use crate::Error;
use crate::command::refused;
use crate::editor::Editor;

/// Where `path` is once `from`, a file or a folder, has moved to `to`.
fn moved(path: &str, from: &str, to: &str) -> String {
    let rest = path
        .strip_prefix(from)
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    rest.map_or(path.into(), |rest| format!("{to}{rest}"))
}

impl Editor {
    /// This changes files, so it is no undo step; moving the asset back undoes it.
    pub(crate) fn move_asset(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.require_editing("moving a file")?;
        let (source, target) = (self.data_file(from)?, self.new_file(to)?);
        let main_scene = self.project.main_scene();
        if main_scene.starts_with(self.project.dir().join(from)) {
            return Err(refused(
                "the game starts with the main scene, so it must stay where it is",
            ));
        }
        if from.starts_with("assets/") != to.starts_with("assets/")
            && !tenon_schema::category::accepts("scene", from)
        {
            return Err(refused("only a scene can move between assets/ and scenes/"));
        }
        if self
            .scene
            .file
            .as_mut()
            .is_some_and(SceneFile::changed_on_disk)
        {
            return Err(Error::ChangedOnDisk(
                self.scene.path.clone().unwrap_or_default(),
            ));
        }
        // All are read first: one that cannot be would be left with a broken reference.
        let mut documents = Vec::new();
        for path in self.files.documents() {
            documents.push((
                SceneFile::open(self.data_file(&path)?).map_err(refused)?,
                moved(&path, from, to),
            ));
        }
        let rename = || {
            std::fs::create_dir_all(target.parent().unwrap_or(&target))
                .and_then(|()| std::fs::rename(&source, &target))
        };
        rename()
            .map_err(|error| refused(format!("`{from}` cannot be moved to `{to}`: {error}")))?;

        self.scene.path = self.scene.path.as_deref().map(|path| moved(path, from, to));
        let mut failures = Vec::new();
        for ((mut file, mut document), path) in documents {
            document.swap(&mut document.retarget_asset(from, to));
            file.moved_to(self.project.dir().join(&path));
            failures.extend(file.save(&document).err().map(|error| error.to_string()));
            if self.scene.path.as_ref() == Some(&path) {
                self.scene.file = Some(file);
            }
        }
        self.files.moves.push((from.into(), to.into()));
        self.files.list_again();
        self.prefabs = tenon_scene::Prefabs::load(self.project.dir());
        self.scene.swap(
            &mut self.scene.document.retarget_asset(from, to),
            &self.prefabs,
        );
        self.renew_edit_session();
        if failures.is_empty() {
            Ok(())
        } else {
            Err(refused(format!(
                "`{from}` was moved, but some files still name it: {}",
                failures.join("; ")
            )))
        }
    }

    /// Undo may have brought back a record from before a move.
    pub(crate) fn follow_moved_assets(&mut self) {
        for (from, to) in self.files.moves.clone() {
            let mut patch = self.scene.document.retarget_asset(&from, &to);
            if !patch.is_empty() && !self.project.dir().join(&from).exists() {
                self.scene.swap(&mut patch, &self.prefabs);
                self.sync(&patch, None, crate::editing::Changer::History);
            }
        }
    }
}
