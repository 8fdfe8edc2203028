//! Holds the owners, and has the operations that involve several of them.

mod data;
mod documents;
mod menu_plugins;
mod migrate;
mod moving;
mod play;
mod reload;

use std::time::Instant;

use tenon_engine::{CallJournal, FaultReport, Player, Session};
use tenon_schema::{Call, FastMap};

use self::menu_plugins::MenuPluginState;
use crate::code::Code;
use crate::command::{Answer, Error, Result, refused_in_play};
use crate::console::Console;
use crate::documents::Documents;
use crate::edit::Destination;
use crate::editing::{Blame, Editing};
use crate::files::ProjectFiles;
use crate::menus::Menus;
use crate::play::{Game, Playing};
use crate::reading::Reader;
use crate::session_inputs::{SessionInputs, empty_session};
use crate::tuned::Tuned;
use crate::view::DocumentId;

/// An open project. What only one owner is needed for, callers ask of that owner.
pub(crate) struct Workspace {
    pub(crate) files: ProjectFiles,
    pub(crate) documents: Documents,
    pub(crate) code: Code,
    pub(crate) menus: Menus,
    pub(crate) console: Console,
    /// The active document's world.
    edit_session: Session,
    action_journal: CallJournal,
    mode: EditorMode,
    /// What was tuned in each document's last play.
    tuned: FastMap<DocumentId, Tuned>,
    /// The player of this play or the last, which has its recording.
    last_player: Option<Player>,
    menu_state: MenuPluginState,
    /// The last active document that was no data asset.
    last_scene: Option<DocumentId>,
}

enum EditorMode {
    Editing,
    Playing {
        game: Box<Game>,
        /// The document that is played. If it is not the active one, that is a data asset.
        scene: DocumentId,
        /// The revision of the menus' values that the edit session has. `None` once the document,
        /// the prefabs or the code have changed without it.
        edit_session_has: Option<u64>,
    },
}

/// The parts that the current mode may change.
enum Active<'a> {
    Editing(Editing<'a>),
    Playing(Playing<'a>),
}

impl Workspace {
    /// Opens the main scene.
    pub(crate) fn open(files: ProjectFiles, code: Code, console: Console) -> Self {
        let mut workspace = Self {
            documents: Documents::new(&files, console.clone()),
            menus: Menus::new(files.project().dir(), console.clone()),
            edit_session: empty_session(),
            action_journal: CallJournal::default(),
            mode: EditorMode::Editing,
            tuned: FastMap::default(),
            last_player: None,
            last_scene: None,
            menu_state: MenuPluginState::default(),
            files,
            code,
            console,
        };
        workspace.show_active_document();
        workspace
    }

    /// Does not save.
    pub(crate) fn close(mut self) {
        // Each hook's fault is in the console, and nothing is left to protect.
        let _ = self.stop();
        let _ = self.editing().tell_menus(&Call::SceneReset);
        self.editing().retire();
        self.documents.close_all();
    }

    /// The edit session's parts, also while it waits for Stop.
    fn editing(&mut self) -> Editing<'_> {
        Editing {
            session: &mut self.edit_session,
            action_journal: &mut self.action_journal,
            document: self.documents.active_mut(),
            files: &mut self.files,
            code: &mut self.code,
            menus: &mut self.menus,
            console: &self.console,
        }
    }

    /// The game's parts, in play.
    fn game_parts(&mut self) -> Option<Playing<'_>> {
        let EditorMode::Playing { game, scene, .. } = &mut self.mode else {
            return None;
        };
        let (files, code, console) = (&self.files, &self.code, &self.console);
        let document = self.documents.get(*scene)?;
        Some(Playing {
            game,
            tuned: self.tuned.entry(*scene).or_default(),
            menus: &mut self.menus,
            inputs: SessionInputs {
                files,
                document,
                code,
                console,
            },
        })
    }

    /// The document that is played, or else the active one.
    fn played_or_active(&self) -> DocumentId {
        match self.mode {
            EditorMode::Editing => self.documents.active().id(),
            EditorMode::Playing { scene, .. } => scene,
        }
    }

    /// Whether edits go to the active document: outside play, or while a data asset is open beside the game.
    fn edits_document(&self) -> bool {
        self.game().is_none() || self.played_or_active() != self.documents.active().id()
    }

    fn active(&mut self) -> Active<'_> {
        match self.edits_document() {
            true => Active::Editing(self.editing()),
            false => Active::Playing(self.game_parts().expect("the played document stays open")),
        }
    }

    fn require_editing(&self, what: &str) -> Result<()> {
        self.game().map_or(Ok(()), |_| Err(refused_in_play(what)))
    }

    /// The session that is shown: the game's in play, and otherwise the document's.
    pub(crate) fn session(&self) -> &Session {
        self.game().map_or(&self.edit_session, |game| &game.session)
    }

    /// Reads the active document's session, which in play is the game with its tuned values.
    pub(crate) fn reader(&mut self) -> (Reader<'_>, Option<&Tuned>) {
        let (files, code, console) = (&self.files, &self.code, &self.console);
        let document = self.documents.active();
        let (session, mode, tuned) = match &mut self.mode {
            EditorMode::Playing { game, scene, .. } if *scene == document.id() => (
                &mut game.session,
                tenon_schema::Mode::Play,
                self.tuned.get(scene),
            ),
            _ => (&mut self.edit_session, tenon_schema::Mode::Edit, None),
        };
        let inputs = SessionInputs {
            files,
            document,
            code,
            console,
        };
        (
            Reader {
                session,
                mode,
                inputs,
            },
            tuned,
        )
    }

    pub(crate) fn session_mut(&mut self) -> &mut Session {
        match &mut self.mode {
            EditorMode::Editing => &mut self.edit_session,
            EditorMode::Playing { game, .. } => &mut game.session,
        }
    }

    /// Runs something that may call a guest, and recovers from its fault.
    pub(crate) fn guarded<R>(&mut self, run: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let result = run(self);
        if let Err(Error::Fault(report)) = &result {
            match self.active() {
                Active::Editing(mut editing) => editing.recover_from(report, Blame::Type),
                Active::Playing(mut playing) => playing.recover_from(report),
            }
        }
        result
    }

    /// Reports the faults that have ended only a prebuilt component, and returns the last.
    pub(crate) fn report_contained_faults(&mut self) -> Option<FaultReport> {
        let mut reports = self.session_mut().take_contained();
        reports.iter().for_each(|it| self.console.say_fault(it));
        reports.pop()
    }

    /// Edits the game, or else the document as one undo step. The errors are as in [`Editing::step`].
    pub(crate) fn edit(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut dyn Destination) -> Answer,
    ) -> Result<Answer> {
        let (reply, selection) = match self.active() {
            Active::Editing(editing) => return editing.step(label, |step| edit(step)),
            Active::Playing(playing) => playing.edit(edit)?,
        };
        self.documents.active_mut().selection = selection;
        Ok(Ok(reply))
    }

    /// Edit mode has no frames, so what a command's hooks draw replaces what was drawn before.
    pub(crate) fn with_fresh_drawing(&mut self, run: impl FnOnce(&mut Self) -> Answer) -> Answer {
        let world = self.edit_session.world().identity();
        let earlier = std::mem::take(self.edit_session.drawn_mut());
        let (answer, session) = (run(self), &mut self.edit_session);
        if session.drawn_mut().is_empty() && session.world().identity() == world {
            *session.drawn_mut() = earlier;
        }
        answer
    }

    /// Binds the active document afresh. If it is being played, that waits until it is needed.
    fn renew_edit_session(&mut self) {
        if let EditorMode::Playing {
            edit_session_has, ..
        } = &mut self.mode
        {
            *edit_session_has = None;
        }
        if self.edits_document() {
            self.editing().renew();
        }
    }

    /// When [`Workspace::tick`] next has something to do.
    pub(crate) fn due(&mut self) -> Option<Instant> {
        let due = [
            self.game().and_then(Game::next_frame),
            self.schedule_menu_update(),
            self.files.watcher().due(),
            self.documents.journals_due(),
            self.code.next_timeout(),
        ];
        due.into_iter().flatten().min()
    }

    /// Does what has become due. Its faults are in the console.
    pub(crate) fn tick(&mut self) {
        let now = Instant::now();
        if self.files.watcher().due().is_some_and(|due| due <= now) {
            self.take_file_changes();
        }
        self.documents.keep_up_journals(now);
        self.update_menu_plugins(now);
        // A fault pauses the game and is in the console.
        let _ = self.show_data_to_game();
        self.play_in_real_time(now);
    }
}
