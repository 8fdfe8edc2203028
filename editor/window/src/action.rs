//! What menus, shortcuts, buttons and panels can ask for.

use std::path::PathBuf;

use egui::ThemePreference;
use tenon_core::{Command, DocumentId, Spawnable};
use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, SourceLine};

use crate::dialogs::Question;
use crate::dock::Pane;

/// One request, carried out once the frame's panels are drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum UiAction {
    Core(Command),
    /// Saves, asking for a path if there is none, and then leaves.
    Save {
        then: Option<LeaveTo>,
    },
    /// Leaves the active document, after asking about any unsaved edits that would be lost.
    Leave(LeaveTo),
    /// Leaves it without asking. A scene is then read from its file, in place of the active document.
    Discard(LeaveTo),
    Ask(Question),
    Palette,
    /// Gives up the graphics device, so that the window opens again on a new one.
    RestartGraphics,
    PickScene,
    /// Makes an entity where the user is looking.
    Spawn(Spawnable),
    Copy,
    Cut,
    Paste(String),
    /// Has the system send the clipboard, which comes back as [`UiAction::Paste`].
    RequestPaste,
    /// Deletes, duplicates or frames what is selected when the action is carried out.
    Delete,
    Duplicate,
    Frame,
    SelectAll,
    /// Renames what is selected in the panel that was last clicked.
    Rename,
    MakePrefab,
    /// Unpacks the selected instances.
    Unpack,
    /// Fits the selected colliders to their meshes.
    FitCollider,
    Show(Pane),
    RevealAsset(String),
    ResetLayout,
    Theme(ThemePreference),
    Zoom(f32),
    OpenSource(SourceLine),
    OpenCode,
    RevealFolder(PathBuf),
    CreatePlugins,
    /// Interrupts the plugin code that is running.
    Interrupt,
    /// Starts the remote display, and shows how to reach it.
    RemoteDisplay,
    /// Asks again about trust and grants.
    Review,
}

impl UiAction {
    /// Makes an entity with the default name.
    pub fn spawn_unnamed(what: Spawnable, parent: Option<Entity>, at: Option<Vec3>) -> Self {
        Self::Core(Command::Spawn {
            name: String::new(),
            what,
            parent,
            at,
        })
    }
}

impl From<Command> for UiAction {
    fn from(command: Command) -> Self {
        Self::Core(command)
    }
}

/// A way to leave the active document. The first two open a tab, and so lose nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum LeaveTo {
    NewScene,
    /// A scene, a prefab or a data asset.
    Scene(String),
    CloseDocument(DocumentId),
    Project(PathBuf),
    CloseProject,
    Quit,
}
