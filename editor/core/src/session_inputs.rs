//! What a session is made from.

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_engine::{
    EntityOrigins, MAIN_SCENE, Player, ProjectContent, ResolvedComponent, Session, SessionSettings,
    SourceDocument, World,
};
use tenon_scene::ExpandedEntity;
use tenon_schema::{Assignment, Entity, Mode, Value};

use crate::code::Code;
use crate::command::Faulted;
use crate::console::Console;
use crate::documents::OpenDocument;
use crate::files::ProjectFiles;

/// The files, the active document and the live code, only to read.
#[derive(Clone, Copy)]
pub(crate) struct SessionInputs<'a> {
    pub(crate) files: &'a ProjectFiles,
    pub(crate) document: &'a OpenDocument,
    pub(crate) code: &'a Code,
    pub(crate) console: &'a Console,
}

impl SessionInputs<'_> {
    /// A session on fresh guests, with an empty world.
    pub(crate) fn new_session(
        self,
        mode: Mode,
        player: Player,
        switched_off: BTreeSet<String>,
    ) -> Faulted<Session> {
        let (guests, profile) = (
            self.code.instantiate(&switched_off)?,
            self.code.is_interactive(),
        );
        let settings = SessionSettings {
            mode,
            player,
            switched_off,
            profile,
            shows_data: mode == Mode::Edit && self.document.is_data(),
        };
        Session::new(
            guests,
            self.code.live().catalog().clone(),
            self.content(mode),
            settings,
        )
    }

    /// An empty world that can show the plugins' types, but runs none of them.
    pub(crate) fn session_without_guests(self, mode: Mode, player: Player) -> Session {
        let settings = SessionSettings {
            mode,
            player,
            ..SessionSettings::default()
        };
        let catalog = self.code.live().catalog().clone();
        Session::new(Vec::new(), catalog, self.content(mode), settings)
            .expect("only a guest can fault")
    }

    pub(crate) fn content(self, mode: Mode) -> ProjectContent {
        let path = self.document.path().unwrap_or_default();
        let stands_in =
            mode == Mode::Play && (path.is_empty() || self.document.history.is_unsaved());
        let path = stands_in.then_some(path);
        ProjectContent {
            root: self.files.root().clone(),
            prefabs: self.files.prefabs().clone(),
            game: Arc::new(self.code.settings().game.clone()),
            unsaved_scene: path.map(|it| (it.into(), Arc::new(self.document.records().clone()))),
        }
    }

    /// Its saves are the editor's own, apart from those of the real game.
    pub(crate) fn live_player(self, seed: u64) -> Player {
        let saves = self.files.project().state_dir().join("saves");
        Player::new(
            self.document.path().unwrap_or(MAIN_SCENE),
            seed,
            Some(saves),
        )
    }

    /// All that the document and its prefabs say about an entity.
    pub(crate) fn expanded(self, entity: Entity) -> Option<ExpandedEntity<'static>> {
        self.document.expanded(entity, self.files.prefabs())
    }

    /// The scene that a game is in, unless that is the document. Its ids may be those of the
    /// document too, as in a copied file.
    pub(crate) fn other_scene(self, origins: &EntityOrigins) -> Option<&SourceDocument> {
        (origins.scene()).filter(|scene| self.document.path().unwrap_or_default() != scene.path())
    }

    /// Like [`SessionInputs::expanded`], in a game that may have spawned it or changed its scene.
    pub(crate) fn expanded_in_game(
        self,
        origins: &EntityOrigins,
        world: &World,
        entity: Entity,
    ) -> Option<ExpandedEntity<'static>> {
        let in_scene = match self.other_scene(origins) {
            _ if entity.is_spawned() => return origins.spawned(world, entity),
            Some(scene) => scene.expanded(entity),
            None => self.expanded(entity),
        };
        in_scene.or_else(|| origins.placed().find_map(|it| it.expanded(entity)))
    }
}

/// Sets one attribute of an instance. No hook runs.
pub(crate) fn set_attribute(
    session: &mut Session,
    entity: Entity,
    position: usize,
    field: usize,
    value: Value,
) -> Faulted {
    let values = vec![Assignment {
        field: field as u32,
        value,
    }];
    session.bind(vec![(entity, ResolvedComponent { position, values })])
}

/// A world with no plugins and nothing in it.
pub(crate) fn empty_session() -> Session {
    Session::new(
        Vec::new(),
        Arc::default(),
        ProjectContent::default(),
        SessionSettings::default(),
    )
    .expect("only a guest can fault")
}
