//! Starts a game on one guest, as it ships.

use std::sync::Arc;

use tenon_scene::{Document, FileError, SceneFile};
use tenon_schema::{Catalog, CatalogError, Fault, Guest, Mode};

use crate::{
    AssetRoot, FaultReport, GameSettings, NewGuest, PathError, Player, ProjectContent, Session,
    SessionSettings,
};

/// The project-relative path of the scene that a game starts with.
pub const MAIN_SCENE: &str = "scenes/main.scene.json";

/// Why a game cannot start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The main scene cannot be read.
    #[error(transparent)]
    Scene(#[from] FileError),
    /// The scene's path leads out of the project.
    #[error(transparent)]
    Path(#[from] PathError),
    /// The plugins' types clash.
    #[error(transparent)]
    Types(#[from] CatalogError),
    /// A plugin failed.
    #[error(transparent)]
    Fault(#[from] Box<FaultReport>),
}

impl Session {
    /// Loads the player's scene, and attaches and starts its instances. Menu plugins do not run.
    pub fn start_game(
        guest: Box<dyn Guest>,
        root: AssetRoot,
        game: GameSettings,
        player: Player,
    ) -> Result<Self, StartError> {
        let (_, scene) = SceneFile::open(root.resolve_in_project(&player.scene())?)?;
        let content = ProjectContent {
            prefabs: root.load_prefabs(),
            root,
            game: Arc::new(game),
            unsaved_scene: None,
        };
        Self::start_scene(guest, content, &scene, player)
    }

    /// Like [`Session::start_game`], for any scene.
    pub fn start_scene(
        mut guest: Box<dyn Guest>,
        content: ProjectContent,
        scene: &Document,
        player: Player,
    ) -> Result<Self, StartError> {
        let mut types = Vec::new();
        let names = guest.type_names().map_err(Box::<FaultReport>::from)?;
        for (name, index) in names.into_iter().zip(0..) {
            let blame = |fault: Fault| {
                let hook = fault.cursor.hook().map(|hook| hook.name().into());
                Box::new(FaultReport {
                    type_name: Some(name),
                    entity: None,
                    hook,
                    fault,
                })
            };
            types.push(guest.describe(index).map_err(blame)?);
        }
        types.retain(|descriptor| !descriptor.role.is_menu());
        let settings = SessionSettings {
            mode: Mode::Play,
            player,
            ..SessionSettings::default()
        };
        let guests = vec![NewGuest {
            guest,
            isolated: false,
        }];
        let mut session = Self::new(guests, Arc::new(Catalog::new(types)?), content, settings)?;
        session.load(scene)?;
        session.settle()?;
        Ok(session)
    }
}
