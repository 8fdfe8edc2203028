//! What menus, shortcuts, buttons and panels can ask for.

use std::path::PathBuf;

use egui::ThemePreference;
use tenon_core::{Command, Spawnable};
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
    /// Leaves the scene, after asking about its unsaved edits.
    Leave(LeaveTo),
    /// Leaves the scene without asking.
    Discard(LeaveTo),
    Ask(Question),
    Palette,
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

/// A way to leave the open scene, which would lose its unsaved edits.
#[derive(Clone, Debug, PartialEq)]
pub enum LeaveTo {
    NewScene,
    Scene(String),
    CloseDocument,
    Project(PathBuf),
    CloseProject,
    Quit,
}
