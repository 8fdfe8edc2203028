//! Data assets as documents: making them, keeping commands to their values, and editing them in play.

use std::sync::Arc;

use tenon_engine::MAIN_SCENE;
use tenon_migrate::Stored;
use tenon_scene::{DATA_ENDING, Document, Outranked, Record, SceneFile};
use tenon_schema::Entity;

use super::Workspace;
use crate::command::{Answer, Command, Faulted, Reply, Result, refuse, refused};
use crate::edit;

impl Workspace {
    pub(crate) fn new_data(&mut self, type_name: &str, path: &str) -> Result<()> {
        let (_, descriptor) = self.reader().0.find_type(type_name)?;
        if !descriptor.is_in_files() {
            refuse!("`{type_name}` is neither a data asset, nor a resource, nor `Material`");
        }
        let name = path
            .strip_suffix(DATA_ENDING)
            .filter(|_| path.starts_with("assets/"));
        let name = name.ok_or_else(|| {
            refused(format!(
                "`{path}` is not a {DATA_ENDING} file under assets/"
            ))
        })?;
        self.look_at_all_files();
        let (library, catalog) = (self.files.prefabs(), self.code.live().catalog());
        if let Some(Outranked::ByRival(other)) = library.outranked(catalog, &descriptor, path) {
            refuse!("`{type_name}` takes its first values from {other} already");
        }
        let mut record = Record::new(name.rsplit('/').next().unwrap_or_default());
        record
            .components
            .insert(&descriptor.name, Stored::new(&descriptor));
        let document = Document::from_records([record]).expect("one root is a tree");
        let mut file = self
            .files
            .staged(SceneFile::new(self.files.new_file(path)?));
        file.save(&document).map_err(refused)?;
        self.look_at_all_files();
        self.open_beside(Some(path))
    }

    /// Runs a command where it belongs. While a data asset is active, one that is about entities goes
    /// to the game, and outside play is refused.
    pub(crate) fn dispatch(
        &mut self,
        mut command: Command,
        run: impl FnOnce(&mut Self, Command) -> Answer,
    ) -> Answer {
        if !self.documents.active().is_data() || self.aim_at_data(&mut command) {
            return run(self, command);
        }
        let (data, played) = (self.documents.active().id(), self.played_or_active());
        if self.game().is_none() {
            match command {
                Command::Select(_) => return Ok(Reply::Done),
                Command::Get(_)
                | Command::GetPage { .. }
                | Command::Inspect(_)
                | Command::Copy(_) => return run(self, command),
                // Menu plugins have settings of their own, but the data asset is no scene for their actions.
                Command::Edit { ref target, .. } if target.entity == Entity::NONE => {
                    return run(self, command);
                }
                Command::MenuWillOpen(_) => return run(self, command),
                Command::Menu { .. } | Command::Action { .. } => {
                    self.go_to_last_scene()?;
                    return run(self, command);
                }
                _ => refuse!("a data asset holds only its values; open a scene to do that"),
            }
        }
        if matches!(command, Command::Select(_) | Command::KeepTuned) {
            self.activate(played)?;
            return run(self, command);
        }
        // The game has a session of its own, so the data asset's can stay as it is.
        self.documents.activate(played)?;
        let answer = run(self, command);
        self.documents.activate(data)?;
        answer
    }

    /// Whether a command is about the active data asset, or about no entity at all. It may leave the asset's entity out.
    fn aim_at_data(&self, command: &mut Command) -> bool {
        let (catalog, records) = (
            self.code.live().catalog(),
            self.documents.active().records(),
        );
        let own = records
            .data_block()
            .ok()
            .map(|(record, name, _)| (record.id, name));
        match command {
            Command::Edit { target, .. }
            | Command::Get(target)
            | Command::GetPage { target, .. }
            | Command::Action { target, .. } => {
                let Some((entity, name)) = own else {
                    return false;
                };
                let is_own = catalog.position(name) == catalog.position(&target.type_name)
                    && [entity, Entity::NONE].contains(&target.entity);
                if is_own {
                    target.entity = entity;
                }
                is_own
            }
            Command::Inspect(entity) => entity.is_some() && *entity == own.map(|it| it.0),
            Command::Batch(commands) => commands.iter_mut().all(|it| self.aim_at_data(it)),
            Command::Copy(_)
            | Command::MakePrefab { .. }
            | Command::KeepTuned
            | Command::Tool { .. }
            | Command::Menu { .. }
            | Command::MenuWillOpen(_) => false,
            other => edit::label(other).is_none(),
        }
    }

    fn go_to_last_scene(&mut self) -> Result<()> {
        let is_scene = |id: &_| self.documents.get(*id).is_some_and(|it| !it.is_data());
        match self.last_scene.filter(is_scene) {
            Some(scene) => self.activate(scene),
            None => self.open_beside(Some(MAIN_SCENE)),
        }
    }

    /// Plays the scene that was last active, and comes back to the data asset.
    pub(super) fn play_beside_data(&mut self) -> Result<()> {
        let data = self.documents.active().id();
        self.go_to_last_scene()?;
        let started = self.start_or_resume();
        self.activate(data).and(started)
    }

    /// Gives the game the unsaved edits of the open data assets.
    pub(super) fn show_data_to_game(&mut self) -> Faulted {
        if self.game().is_none() {
            return Ok(());
        }
        let unsaved = self
            .documents
            .iter_mut()
            .filter(|it| it.is_data() && it.history.is_unsaved());
        let unsaved =
            unsaved.filter_map(|it| Some((it.path()?.to_owned(), Arc::new(it.records().clone()))));
        let unsaved = unsaved.collect();
        self.game_parts()
            .map_or(Ok(()), |mut it| it.set_unsaved_data(unsaved))
    }
}
