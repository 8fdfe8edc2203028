//! What the window, `tenon drive` and scripts ask of the core.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use glam::Vec3;
use tenon_build::Diagnostic;
use tenon_engine::FaultReport;
use tenon_schema::{
    Entity, Excerpt, InputEvent, LightKind, MenuRoot, PageRange, Path, Primitive, ToolInput,
    Transform, Value,
};

use crate::view::{Block, DocumentId, MissingFile, PageId, Referrer};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
pub(crate) type Answer = Result<Reply>;
/// `None` if nobody waits for the answer.
pub(crate) type ReplyTo = Option<Sender<Answer>>;
/// The result of calling a guest.
pub(crate) type Faulted<T = ()> = Result<T, Box<FaultReport>>;

/// One request. A command that fails changes nothing, with one exception: an edit stays when a hook
/// that merely follows it, such as `on_attach`, faults.
///
/// In edit mode, each command that changes the scene is one undo step. In play, such commands change
/// the running game instead, and Stop drops what they did.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are explained with their commands")]
pub enum Command {
    /// Builds the sources now on disk. The answer comes once they are live.
    Build,
    /// Answers once the revision is at least this, or a build has failed.
    Wait { revision: u64 },
    /// Stops the build in progress.
    CancelBuild,
    /// Sets whether saving a source file starts a build.
    RebuildOnSave(bool),
    /// Lets this project's code be built and run, now and in future.
    Trust,
    /// Approves the folders that the project asks its plugins be granted.
    ApproveGrants,
    /// Writes a starter file for a component of this name, and answers with its path.
    NewComponent { name: String },

    /// Makes an entity and selects it. An empty name is made from `what`. `at` is in world space.
    Spawn {
        name: String,
        what: Spawnable,
        parent: Option<Entity>,
        at: Option<Vec3>,
    },
    /// Deletes entities and their descendants.
    Delete(Vec<Entity>),
    /// Copies entities and their descendants, and selects the copies.
    Duplicate(Vec<Entity>),
    /// Answers with the entities and their descendants as text.
    Copy(Vec<Entity>),
    /// Adds what [`Command::Copy`] gave, from any scene, and selects it.
    Paste {
        text: String,
        parent: Option<Entity>,
    },
    /// Renames an entity.
    Rename { entity: Entity, name: String },
    /// Moves entities in the hierarchy, to just before the sibling `before` or else to the end.
    /// They stay where they are in the world.
    Reparent {
        entities: Vec<Entity>,
        parent: Option<Entity>,
        before: Option<Entity>,
    },
    /// Puts an entity somewhere in world space, setting only the parts of its transform that change.
    Place { entity: Entity, world: Transform },

    /// Makes a prefab's instance plain entities, which keep their ids and values.
    Unpack(Entity),
    /// Gives an entity's collider the size and the centre of its mesh.
    FitCollider(Entity),

    /// Adds a component.
    Add(Target),
    /// Removes a component, available or not.
    Remove(Target),
    /// Changes the part of a component at `path`.
    Edit {
        target: Target,
        path: Path,
        edit: Edit,
    },
    /// Sets the `Vec3` attribute of a handle, so that the handle is at `to` in world space.
    MoveHandle {
        target: Target,
        path: Path,
        to: Vec3,
    },
    /// Answers with a component's live attribute values.
    Get(Target),
    /// Answers with an entity's blocks, or else the menu plugins' and the resources'. Unlike the
    /// view's, they are cut only where a field is too large to read whole.
    Inspect(Option<Entity>),
    /// Answers with some items of the list, map or text at `path`, which may be runtime state.
    GetPage {
        target: Target,
        path: Path,
        range: PageRange,
    },
    /// Has the view hold a page of what it cuts, or takes one such request back.
    ShowPage { page: PageId, shown: bool },
    /// Runs one of the target's actions.
    Action { target: Target, action: String },

    /// Runs several commands as one undo step. If one fails, none has happened.
    Batch(Vec<Command>),
    /// Joins the edits that follow into one undo step, as during a drag.
    BeginGesture,
    /// Ends the step that [`Command::BeginGesture`] began.
    EndGesture,
    /// Takes back the edits since [`Command::BeginGesture`].
    CancelGesture,
    /// Takes back the last step.
    Undo,
    /// Makes the last undone step again.
    Redo,
    /// Replaces the selection. The last entity is the active one.
    Select(Vec<Entity>),

    /// Writes the document, also during play. A file that changed on disk needs `overwrite`.
    Save { overwrite: bool },
    /// Writes the document to another project-relative path, and goes on editing it there.
    SaveAs { path: String },
    /// Opens a scene or a prefab by its project-relative path, in place of the active document.
    /// Unsaved edits need `discard`. If it is another open document, that is only made active.
    Open { path: String, discard: bool },
    /// Starts an untitled scene in place of the active document. Unsaved edits need `discard`.
    NewScene { discard: bool },
    /// Makes a scene or a prefab the active document, and keeps the others open.
    OpenBeside { path: String },
    /// Makes an open document the active one. Each has its own undo history and selection.
    Activate(DocumentId),
    /// Closes a document, unless it is the only one. Unsaved edits need `discard`.
    Close { document: DocumentId, discard: bool },
    /// Merges the unsaved edits of an editor that did not close onto their scene, or drops them.
    Recover(bool),
    /// Writes a subtree to a new prefab at a project-relative path, and makes it an instance.
    MakePrefab { entity: Entity, path: String },
    /// Writes a data asset of this type, with no value set, to a project-relative path, and opens it.
    NewData { type_name: String, path: String },
    /// Moves or renames a file or folder, and the references to it in other files, as one undo step.
    MoveAsset { from: String, to: String },
    /// Copies files and folders from anywhere into a project-relative folder, as one undo step, and
    /// answers with their paths. A model brings its buffers and images. Nothing is overwritten.
    ImportFiles { files: Vec<PathBuf>, folder: String },
    /// Makes an empty folder, as one undo step.
    NewFolder { path: String },
    /// Answers with what refers to a file, or to anything in a folder, from outside it.
    Referrers { path: String },
    /// Moves a file or a folder to the trash, as one undo step. One that has referrers needs `force`.
    DeleteAsset { path: String, force: bool },
    /// Answers with the files that are referred to, and are not there.
    MissingFiles,
    /// Makes the references to a file or a folder that is gone name another, as one undo step.
    Relink { from: String, to: String },
    /// Rewrites every scene and prefab to the current names and versions, and answers with a report.
    Migrate { dry_run: bool },
    /// Fails if a saved scene or prefab uses a type that only a prebuilt component has.
    CheckNative,

    /// Starts the game, or resumes a paused one.
    Play,
    /// Starts the game, and gives it the input that a file has recorded. It must be of the open scene.
    Replay(PathBuf),
    /// Writes the input of this play, or the last, to a file.
    SaveRecording(PathBuf),
    /// Gives the game input, for its next frame. Outside play, nothing happens.
    Input(Vec<InputEvent>),
    /// Stops time.
    Pause,
    /// Runs so many frames of 1/60 s, and stays paused.
    Step { frames: u32 },
    /// Ends the game, and shows the document again.
    Stop,
    /// After a fault in play: goes on from the checkpoint, without the instance that failed.
    SwitchOffFaulty,
    /// Writes the values that were tuned in this play, or the last, to the document.
    KeepTuned,

    /// Lets plugins refresh a menu's checkmarks, and runs its items' enabled tests.
    MenuWillOpen(MenuRoot),
    /// Chooses a plugin's menu item. A toggle with no `value` flips; a radio item takes a variant.
    Menu {
        root: MenuRoot,
        path: String,
        value: Option<Value>,
    },
    /// Sends viewport input to a tool. From press to release is one undo step.
    Tool { type_name: String, input: ToolInput },
}

/// One type on one entity. A menu plugin's panel, or a resource, is on [`Entity::NONE`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The entity.
    pub entity: Entity,
    /// The type's name.
    pub type_name: String,
}

impl Target {
    /// The `type_name` on `entity`.
    pub fn new(entity: Entity, type_name: impl Into<String>) -> Self {
        Self {
            entity,
            type_name: type_name.into(),
        }
    }
}

/// What a new entity is.
#[derive(Clone, Debug, PartialEq)]
pub enum Spawnable {
    /// Only a transform.
    Empty,
    /// A simple shape.
    Primitive(Primitive),
    /// A light.
    Light(LightKind),
    /// A camera.
    Camera,
    /// An entity with one built-in component, at its defaults.
    Builtin(tenon_schema::BuiltinId),
    /// A widget of the game's interface.
    Widget(tenon_schema::WidgetKind),
    /// A sprite of the picture at a project-relative path.
    Sprite(String),
    /// The model at a project-relative path.
    Model(String),
    /// Stands for the node with this name in its parent's model.
    Node(String),
    /// An instance of the prefab at a project-relative path.
    Prefab(String),
    /// The plugin's kind of entity with this name.
    Kind(String),
}

/// A change to one part of a component.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets it.
    Set(Value),
    /// Makes it follow its prefab, or else the code's default.
    Unset,
    /// Moves its override into the prefab. A part that refers outside the prefab stays, and is named.
    ApplyToPrefab,
    /// Adds a blank item to the list, before this index.
    InsertItem(usize),
    /// Removes an item from the list.
    RemoveItem(usize),
    /// Moves the item at the first index, so that it ends up at the second.
    MoveItem(usize, usize),
    /// Adds a blank value to the map.
    InsertKey(String),
    /// Removes a key from the map.
    RemoveKey(String),
    /// Renames the first key to the second.
    RenameKey(String, String),
    /// Gives it the unused value that is at this path.
    TakeUnused(Path),
    /// Drops the unused value that is there.
    DiscardUnused,
}

/// The answer to a command that worked.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// There is nothing to say.
    Done,
    /// The revision that is live.
    Revision(u64),
    /// The entities that were made.
    Entities(Vec<Entity>),
    /// A map of attribute values.
    Value(Value),
    /// Copied entities, or a path.
    Text(String),
    /// Components with their values.
    Blocks(Vec<Block>),
    /// A part of a component.
    Page(Excerpt),
    /// The project-relative paths of what was imported.
    Paths(Vec<String>),
    /// What refers to a file.
    Referrers(Vec<Referrer>),
    /// The files that are missing.
    MissingFiles(Vec<MissingFile>),
}

/// Why a command failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// It makes no sense, or breaks a rule.
    #[error("{0}")]
    Refused(String),
    /// The sources do not build, or what they build cannot be loaded.
    #[error("{message}")]
    Build {
        /// The cause.
        message: String,
        /// What the compiler said.
        diagnostics: Vec<Diagnostic>,
    },
    /// A plugin failed.
    #[error("{0}")]
    Fault(Box<FaultReport>),
    /// The scene's file is not as the editor last saw it.
    #[error("{0} changed on disk; overwrite it, or open it again and lose the unsaved edits")]
    ChangedOnDisk(String),
    /// The scene has unsaved edits.
    #[error("the scene has unsaved edits; save or discard them first")]
    Unsaved,
}

impl From<Box<FaultReport>> for Error {
    fn from(report: Box<FaultReport>) -> Self {
        Self::Fault(report)
    }
}

/// Refuses with the text of `reason`.
pub(crate) fn refused(reason: impl ToString) -> Error {
    Error::Refused(reason.to_string())
}

/// Refuses `what` in play.
pub(crate) fn refused_in_play(what: &str) -> Error {
    refused(format!(
        "stop the game first: {what} cannot be used in play"
    ))
}

/// Returns a refusal with a formatted text, as `anyhow::bail!` returns an error.
macro_rules! refuse {
    ($($text:tt)*) => {
        return Err($crate::command::Error::Refused(format!($($text)*)))
    };
}
pub(crate) use refuse;
