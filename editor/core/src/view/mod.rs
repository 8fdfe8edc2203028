//! What the core shows of itself. Panels read this, and send commands back.

mod block;
mod build;
mod files;
mod outline;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tenon_engine::FaultReport;
use tenon_scene::Prefabs;
use tenon_schema::glam::Vec3;
use tenon_schema::{Catalog, Entity, FastMap, Marker, MenuItem, Path};

use tenon_stage::Stage;

pub use self::block::{Block, Inspected, Page, PageId};
pub use self::build::{BuildStatus, Shortcut};
pub use self::files::{Folder, ListedPath, MissingFile, Referrer};
pub use self::outline::{Look, Node, Origin, Outline};

/// What the core shares with its owner. Hold it only briefly: the core waits for it.
pub struct Shown {
    /// All but the picture.
    pub view: View,
    /// What there is to draw and pick, for the same moment.
    pub stage: Stage,
}

/// The editor's state, as of the last command or frame that finished.
#[derive(Default)]
pub struct View {
    /// Rises with every change to anything here.
    pub revision: u64,
    /// The built-in types and the plugins'.
    pub catalog: Arc<Catalog>,
    /// The active document.
    pub scene: SceneStatus,
    /// Every open document, in the order that they were opened.
    pub documents: Vec<SceneStatus>,
    /// Whether the game runs.
    pub play: PlayStatus,
    /// The plugins' code.
    pub build: BuildStatus,
    /// The entities of the world that is shown: the document's, or in play the game's.
    pub outline: Outline,
    /// The selected entities. The last is the active one.
    pub selection: Vec<Entity>,
    /// The last [`View::MAX_INSPECTED`] of those, in the same order.
    pub inspected: Vec<Inspected>,
    /// In play, the resources that exist.
    pub resources: Vec<Block>,
    /// Each menu plugin, with its live values. Its panel is the attributes and actions that are not
    /// menu items, if there are any.
    pub panels: Vec<Block>,
    /// The plugins' menu items, grouped by plugin, in declaration order.
    pub menus: Vec<MenuEntry>,
    /// Outside play, the plugins' editor representations, in their entities' own space.
    pub markers: FastMap<Entity, Vec<Representation>>,
    /// What hooks drew in the last frame, in world space.
    pub drawn: Vec<Marker>,
    /// The project-relative paths of the files under `assets/` and `scenes/`, sorted.
    pub files: Arc<Vec<String>>,
    /// The same files in their folders, with the empty folders too.
    pub folders: Arc<Folder>,
    /// Rises when references may have broken: a file has gone, or a relinking was taken back.
    pub breakages: u64,
    /// The prefabs and data assets.
    pub prefabs: Arc<Prefabs>,
    /// The names of the first collision layers.
    pub layers: Vec<String>,
    /// How much each plugin type is used, by name.
    pub usage: BTreeMap<String, Usage>,
    /// The bytes of memory that the guests hold.
    pub guest_memory: usize,
}

impl View {
    /// The most entities whose values are read for the inspector. An edit can go to more.
    pub const MAX_INSPECTED: usize = 256;

    /// The markers of all the instances on an entity, in its own space.
    pub fn markers_of(&self, entity: Entity) -> impl Iterator<Item = &Marker> {
        let representations = self.markers.get(&entity).into_iter().flatten();
        representations.flat_map(|one| &one.markers)
    }
}

/// Names an open document until it is closed. A file that is opened in its place keeps the id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DocumentId(pub u32);

/// An open document.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneStatus {
    /// Its id.
    pub id: DocumentId,
    /// Its project-relative path; `None` until an untitled scene is saved.
    pub path: Option<String>,
    /// Whether it has unsaved edits.
    pub unsaved: bool,
    /// Its file changed while there were unsaved edits, so the user must choose: `Save` with
    /// `overwrite`, or `Open` with `discard`.
    pub changed_on_disk: bool,
    /// Why its file cannot be read. Nothing can be edited or saved until it can.
    pub problem: Option<String>,
    /// An editor that did not close left unsaved edits; see `Recover`.
    pub can_recover: bool,
    /// What Undo would take back.
    pub undo: Option<String>,
    /// What Redo would make again.
    pub redo: Option<String>,
}

/// Whether the game runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayStatus {
    /// What it is doing.
    pub state: PlayState,
    /// The document that is played. If another is active, that is a data asset.
    pub document: Option<DocumentId>,
    /// Whether the game wants the pointer hidden and held in place.
    pub cursor_locked: bool,
    /// Whether there is a play for `SaveRecording` to write.
    pub has_recording: bool,
    /// Frames finished.
    pub frame: u64,
    /// How many values were tuned in this play, or the last; see `KeepTuned`.
    pub tuned: usize,
}

/// What the game is doing.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PlayState {
    /// There is no game.
    #[default]
    Editing,
    /// Time moves.
    Playing,
    /// Time stands still.
    Paused,
    /// A plugin failed, and the game waits at its last checkpoint: for a fix to be saved, for
    /// `SwitchOffFaulty`, or for `Stop`.
    Faulted(Box<FaultReport>),
}

/// A plugin's menu item.
#[derive(Clone, Debug, PartialEq)]
pub struct MenuEntry {
    /// The plugin's type name.
    pub plugin: String,
    /// Its root, path, shortcut and tooltip.
    pub item: MenuItem,
    /// What it looks like.
    pub state: MenuState,
    /// What its enabled test said when the menu last opened.
    pub enabled: bool,
}

/// What a menu item looks like.
#[derive(Clone, Debug, PartialEq)]
pub enum MenuState {
    /// A plain item.
    Command,
    /// An item with a checkmark.
    Toggle(bool),
    /// A submenu of choices.
    Radio {
        /// Each variant's name and label.
        choices: Vec<(String, String)>,
        /// The name of the one that is chosen.
        chosen: String,
    },
}

/// What one instance draws in the editor.
#[derive(Clone, Debug, PartialEq)]
pub struct Representation {
    /// The instance's type.
    pub type_name: String,
    /// Its markers, apart from handles.
    pub markers: Vec<Marker>,
    /// Its handles.
    pub handles: Vec<Handle>,
}

/// A dot that drags a `Vec3` attribute; see `MoveHandle`.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    /// The attribute.
    pub path: Path,
    /// Its value.
    pub position: Vec3,
    /// Its tint.
    pub color: tenon_schema::Color,
}

/// How much one type is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// How many instances there are.
    pub instances: u32,
    /// The time that they took in a recent frame of play.
    pub frame_time: Duration,
}
