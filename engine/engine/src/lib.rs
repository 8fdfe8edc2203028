//! Tenon's world and frame loop. It hosts any [`Guest`](tenon_schema::Guest), and needs no window.
//!
//! ```
//! use tenon_engine::World;
//! use tenon_schema::Entity;
//!
//! let mut world = World::default();
//! world.insert(Entity(1), "Ship", None).unwrap();
//! world.insert(Entity(2), "Gun", Some(Entity(1))).unwrap();
//! assert_eq!(world.children(Some(Entity(1))).collect::<Vec<_>>(), [Entity(2)]);
//! ```

mod asset_files;
mod asset_root;
mod facts;
mod features;
mod game_settings;
mod player;
mod report;
mod session;
mod start;
mod world;

pub use asset_root::{AssetRoot, PathError};
pub use features::animator::ClipLayer;
pub use features::model_node::BoundNode;
pub use features::particles::{Emission, ParticleBatch};
pub use features::widget::layout::{DEFAULT_VIEW, PlacedWidget, WidgetTree};
pub use features::widget::{UiPointer, UiState};
pub use game_settings::{Actions, GameSettings, Layers, SettingsError};
pub use player::{Player, Recording, RecordingError, StoredEvent};
pub use report::{FaultReport, Note};
pub use session::{
    CallJournal, Checkpoint, EntityOrigins, FIXED_DT, NewGuest, ProjectContent, RecordedChange,
    ResolvedComponent, ResolvedEntity, Session, SessionSettings, SourceDocument,
};
pub use start::{MAIN_SCENE, StartError};
pub use world::{OptionalBuiltin, World};
