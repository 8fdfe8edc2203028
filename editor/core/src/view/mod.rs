//! What the core shows of itself. Panels read this, and send commands back.

mod build;
mod outline;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tenon_engine::FaultReport;
use tenon_migrate::Unused;
use tenon_schema::glam::Vec3;
use tenon_schema::{Catalog, Cut, Entity, FastMap, Marker, MenuItem, Path, TypeDescriptor, Value};

use tenon_stage::Stage;

pub use self::build::{BuildStatus, Shortcut};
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

/// A selected entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Inspected {
    /// Its id.
    pub entity: Entity,
    /// Its kind first, if it has one; then `Transform`, the other built-ins and the plugins' components.
    pub blocks: Vec<Block>,
}

/// One component of one entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The name for a [`Target`](crate::Target).
    pub type_name: String,
    /// `None` if no loaded code has this type. All its values are then in `unused`.
    pub descriptor: Option<Arc<TypeDescriptor>>,
    /// The live value of each attribute, and in play of each runtime field after them. Of the parts
    /// in `cuts`, this has only the start.
    pub values: Vec<Value>,
    /// The parts of `values` and `pages` that are not whole, and so must not be written back.
    pub cuts: Vec<Cut>,
    /// The pages that panels have asked for; see `ShowPage`.
    pub pages: Vec<Page>,
    /// The paths that this document sets: on a prefab's entity, the overrides.
    pub set: Vec<Path>,
    /// The paths that were tuned in this play.
    pub tuned: Vec<Path>,
    /// Stored values that do not reach the code.
    pub unused: Vec<Unused>,
    /// Parts that need a flag, and its text: a number outside its range, a reference to something
    /// missing, a script's action that does not exist. What is cut is not checked.
    pub flags: Vec<(Path, String)>,
    /// Whether it is inherited from a prefab, so that `ApplyToPrefab` makes sense.
    pub from_prefab: bool,
    /// Whether `Remove` would work.
    pub removable: bool,
}

impl Block {
    /// How many items or bytes the part at `path` really has, if it is cut.
    pub fn total(&self, path: &Path) -> Option<usize> {
        let cut = self.cuts.iter().find(|cut| cut.path == *path)?;
        Some(cut.total as usize)
    }

    /// Whether nothing is cut from the part at `path`, or from any inside it.
    pub fn is_whole(&self, path: &Path) -> bool {
        !self.cuts.iter().any(|cut| cut.path.starts_with(path))
    }

    /// The items of the part at `path` from `first` on, if that page is shown.
    pub fn page(&self, path: &Path, first: u32) -> Option<&Value> {
        let is_it = |page: &&Page| page.first == first && page.path == *path;
        Some(&self.pages.iter().find(is_it)?.value)
    }
}

/// Names a page of a long list, map or text, on every inspected instance of a type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageId {
    /// The type.
    pub type_name: String,
    /// The list, map or text.
    pub path: Path,
    /// The index of the page's first item or byte.
    pub first: u32,
}

/// A page of one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// As in its [`PageId`].
    pub path: Path,
    /// As in its [`PageId`].
    pub first: u32,
    /// The items or the text, without any options around them.
    pub value: Value,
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
