//! The editor's own menu items and shortcuts.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use tenon_core::{Command, Origin, PlayState, Spawnable, View};
use tenon_schema::MenuRoot;
use tenon_widgets::Icon;

use super::MenuNode::{Separator, Submenu};
use super::{BarMenu, MenuCommand, MenuNode};
use crate::action::{LeaveTo, UiAction};
use crate::dialogs::Question;
use crate::dock::Pane;
use crate::drawing::spawnable_icon;
use crate::panels::shelves;
use crate::prefs::Prefs;
use crate::projects;

const fn unmodified(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

pub fn menus(view: Option<&View>, prefs: &Prefs) -> Vec<BarMenu> {
    let menu = |title, root, entries| BarMenu {
        title,
        root,
        entries,
    };
    vec![
        menu("File", Some(MenuRoot::File), file(view, prefs)),
        menu("Edit", None, edit(view)),
        menu(
            "Entity",
            None,
            view.map(|view| creation(view, UiAction::Spawn))
                .unwrap_or_default(),
        ),
        menu("View", Some(MenuRoot::View), appearance(view, prefs)),
        menu("Game", None, view.map(game).unwrap_or_default()),
        menu("Debug", Some(MenuRoot::Debug), Vec::new()),
        menu("Tools", Some(MenuRoot::Tools), Vec::new()),
    ]
}

fn file(view: Option<&View>, prefs: &Prefs) -> Vec<MenuNode> {
    let mut entries: Vec<MenuNode> = Vec::new();
    if view.is_some() {
        entries.extend([
            MenuCommand::new("New Scene", UiAction::Leave(LeaveTo::NewScene))
                .icon(Icon::FilePlus)
                .global_key(ctrl(Key::N))
                .into(),
            MenuCommand::new("Open Scene…", UiAction::PickScene)
                .icon(Icon::Clapperboard)
                .global_key(ctrl(Key::O))
                .into(),
            MenuCommand::new("Save", UiAction::Save { then: None })
                .icon(Icon::Save)
                .global_key(ctrl(Key::S))
                .into(),
            MenuCommand::new("Save As…", UiAction::Ask(Question::SaveAs { then: None }))
                .global_key(ctrl_shift(Key::S))
                .into(),
            Separator,
        ]);
    }
    entries.push(
        MenuCommand::new("New Project…", UiAction::Ask(Question::NewProject))
            .icon(Icon::FolderPlus)
            .into(),
    );
    entries.push(
        MenuCommand::new("Open Project…", UiAction::Ask(Question::OpenProject))
            .icon(Icon::FolderOpen)
            .global_key(ctrl_shift(Key::O))
            .into(),
    );
    if !prefs.recent.is_empty() {
        let recent = prefs.recent.iter().map(|dir| {
            let item = MenuCommand::new(
                projects::name(dir),
                UiAction::Leave(LeaveTo::Project(dir.clone())),
            );
            MenuCommand {
                tooltip: dir.display().to_string(),
                ..item
            }
            .into()
        });
        entries.push(Submenu("Open Recent".into(), recent.collect()));
    }
    entries.extend([
        MenuCommand::new("Close Project", UiAction::Leave(LeaveTo::CloseProject))
            .enabled(view.is_some())
            .into(),
        Separator,
        MenuCommand::new("Quit", UiAction::Leave(LeaveTo::Quit))
            .global_key(ctrl(Key::Q))
            .into(),
    ]);
    entries
}

fn edit(view: Option<&View>) -> Vec<MenuNode> {
    let mut entries: Vec<MenuNode> = Vec::new();
    if let Some(view) = view {
        let step = |verb: &str, step: &Option<String>, command: Command| {
            let label = step
                .as_ref()
                .map_or(verb.into(), |step| format!("{verb} {step}"));
            MenuCommand::new(label, command).enabled(step.is_some())
        };
        entries.extend([
            step("Undo", &view.scene.undo, Command::Undo)
                .icon(Icon::Undo2)
                .key(ctrl(Key::Z))
                .into(),
            step("Redo", &view.scene.redo, Command::Redo)
                .icon(Icon::Redo2)
                .key(ctrl_shift(Key::Z))
                .key(ctrl(Key::Y))
                .into(),
            Separator,
        ]);
        entries.extend(selection(view));
        entries.extend([
            MenuCommand::new("Select All", UiAction::SelectAll)
                .key(ctrl(Key::A))
                .into(),
            Separator,
        ]);
    }
    entries.push(
        MenuCommand::new("Code Editor…", UiAction::Ask(Question::CodeEditor))
            .icon(Icon::Code)
            .into(),
    );
    entries
}

fn selection(view: &View) -> Vec<MenuNode> {
    let any = !view.selection.is_empty();
    vec![
        MenuCommand::new("Cut", UiAction::Cut)
            .icon(Icon::Scissors)
            .key(ctrl(Key::X))
            .enabled(any)
            .into(),
        MenuCommand::new("Copy", UiAction::Copy)
            .icon(Icon::Copy)
            .key(ctrl(Key::C))
            .enabled(any)
            .into(),
        MenuCommand::new("Paste", UiAction::RequestPaste)
            .icon(Icon::ClipboardPaste)
            .key(ctrl(Key::V))
            .into(),
        MenuCommand::new("Duplicate", UiAction::Duplicate)
            .icon(Icon::CopyPlus)
            .key(ctrl(Key::D))
            .enabled(any)
            .into(),
        MenuCommand::new("Rename", UiAction::Rename)
            .icon(Icon::Pencil)
            .key(unmodified(Key::F2))
            .into(),
        MenuCommand::new("Delete", UiAction::Delete)
            .icon(Icon::Trash2)
            .key(unmodified(Key::Delete))
            .key(ctrl(Key::Backspace))
            .enabled(any)
            .into(),
        Separator,
        MenuCommand::new("Frame Selection", UiAction::Frame)
            .icon(Icon::Focus)
            .key(unmodified(Key::F))
            .enabled(any)
            .into(),
        MenuCommand::new("Make Prefab…", UiAction::MakePrefab)
            .icon(Icon::Package)
            .enabled(any)
            .into(),
    ]
}

/// Everything that can be made without a file.
pub fn creation(view: &View, make: impl Fn(Spawnable) -> UiAction) -> Vec<MenuNode> {
    let item = |label: String, what: Spawnable| {
        MenuNode::from(MenuCommand::new(label, make(what.clone())).icon(spawnable_icon(&what)))
    };
    let mut entries = vec![
        item("Empty".into(), Spawnable::Empty),
        item("Camera".into(), Spawnable::Camera),
    ];
    for shelf in shelves::ALL {
        let rows: Vec<_> = shelves::rows(&view.catalog, shelf)
            .into_iter()
            .map(|row| item(row.label, row.what))
            .collect();
        if !rows.is_empty() {
            entries.push(Submenu(shelves::title(shelf).into(), rows));
        }
    }
    entries
}

/// The context menu of the hierarchy, on the selection or on nothing.
pub fn entity_context(view: &View, on_selection: bool) -> Vec<MenuNode> {
    let active = view.selection.last().copied().filter(|_| on_selection);
    let Some(active) = active else {
        let mut entries = creation(view, UiAction::Spawn);
        entries.extend([
            Separator,
            MenuCommand::new("Paste", UiAction::RequestPaste)
                .icon(Icon::ClipboardPaste)
                .into(),
        ]);
        return entries;
    };
    let child = |what| {
        Command::Spawn {
            name: String::new(),
            what,
            parent: Some(active),
            at: None,
        }
        .into()
    };
    let mut entries = vec![
        Submenu("Add Child".into(), creation(view, child)),
        Separator,
    ];
    entries.extend(selection(view));
    if let Some(Origin::Prefab(path)) = view.outline.get(active).map(|node| node.origin) {
        entries.push(
            MenuCommand::new("Open Prefab", UiAction::Leave(LeaveTo::Scene(path.into())))
                .icon(Icon::PackageOpen)
                .into(),
        );
    }
    entries
}

fn appearance(view: Option<&View>, prefs: &Prefs) -> Vec<MenuNode> {
    let mut entries = vec![
        MenuCommand::new("Command Palette…", UiAction::Palette)
            .icon(Icon::Search)
            .global_key(ctrl(Key::K))
            .into(),
        Separator,
    ];
    if view.is_some() {
        let keys = [
            Key::Num1,
            Key::Num2,
            Key::Num3,
            Key::Num4,
            Key::Num5,
            Key::Num6,
            Key::Num7,
        ];
        let panel = |(pane, key): (Pane, Key)| {
            MenuCommand::new(pane.title(), UiAction::Show(pane))
                .icon(pane.icon())
                .global_key(ctrl(key))
                .into()
        };
        entries.push(Submenu(
            "Panels".into(),
            Pane::ALL.into_iter().zip(keys).map(panel).collect(),
        ));
        entries.extend([
            MenuCommand::new("Reset Layout", UiAction::ResetLayout)
                .icon(Icon::LayoutDashboard)
                .into(),
            Separator,
            MenuCommand::new("Remote Display…", UiAction::RemoteDisplay)
                .icon(Icon::Cast)
                .into(),
            Separator,
        ]);
    }
    let themes = [
        ("Dark", ThemePreference::Dark),
        ("Light", ThemePreference::Light),
        ("System", ThemePreference::System),
    ];
    let themes = themes.map(|(label, theme)| {
        MenuCommand::new(label, UiAction::Theme(theme))
            .chosen(prefs.theme == theme)
            .into()
    });
    entries.extend([
        Submenu("Theme".into(), themes.into()),
        MenuCommand::new("Larger Interface", UiAction::Zoom(prefs.zoom + 0.1))
            .icon(Icon::ZoomIn)
            .global_key(ctrl(Key::Equals))
            .key(ctrl(Key::Plus))
            .into(),
        MenuCommand::new("Smaller Interface", UiAction::Zoom(prefs.zoom - 0.1))
            .icon(Icon::ZoomOut)
            .global_key(ctrl(Key::Minus))
            .into(),
        MenuCommand::new("Normal Size", UiAction::Zoom(1.0))
            .global_key(ctrl(Key::Num0))
            .into(),
    ]);
    entries
}

/// Play or Stop, Pause or Resume, and Step.
pub fn play_controls(view: &View) -> [MenuCommand; 3] {
    let state = &view.play.state;
    let start = match state {
        PlayState::Editing => MenuCommand::new("Play", Command::Play).icon(Icon::Play),
        _ => MenuCommand::new("Stop", Command::Stop).icon(Icon::Square),
    };
    let pause = match state {
        PlayState::Paused => MenuCommand::new("Resume", Command::Play),
        _ => MenuCommand::new("Pause", Command::Pause).enabled(*state == PlayState::Playing),
    };
    let step = MenuCommand::new("Step", Command::Step { frames: 1 })
        .enabled(matches!(state, PlayState::Playing | PlayState::Paused));
    [
        start.global_key(ctrl(Key::P)).key(unmodified(Key::F5)),
        pause.icon(Icon::Pause).global_key(unmodified(Key::F7)),
        step.icon(Icon::StepForward)
            .global_key(unmodified(Key::F10)),
    ]
}

fn game(view: &View) -> Vec<MenuNode> {
    let build = &view.build;
    let mut entries = Vec::from(play_controls(view).map(MenuNode::from));
    entries.extend([
        MenuCommand::new("Keep Tuned Values", Command::KeepTuned)
            .icon(Icon::Pin)
            .enabled(view.play.tuned > 0)
            .into(),
        MenuCommand::new("Save Recording…", UiAction::Ask(Question::SaveRecording))
            .icon(Icon::Disc)
            .enabled(view.play.has_recording)
            .into(),
        MenuCommand::new("Replay…", UiAction::Ask(Question::Replay))
            .icon(Icon::Repeat)
            .enabled(view.play.state == PlayState::Editing)
            .into(),
        Separator,
        MenuCommand::new("Build", Command::Build)
            .icon(Icon::Hammer)
            .global_key(ctrl(Key::B))
            .into(),
        MenuCommand::new("Cancel Build", Command::CancelBuild)
            .enabled(build.building)
            .into(),
        MenuCommand::new(
            "Rebuild on Save",
            Command::RebuildOnSave(!build.rebuild_on_save),
        )
        .checked(build.rebuild_on_save)
        .into(),
        Separator,
        MenuCommand::new("New Component…", UiAction::Ask(Question::NewComponent))
            .icon(Icon::FileCode)
            .into(),
        MenuCommand::new("Open in Code Editor", UiAction::OpenCode)
            .icon(Icon::Code)
            .into(),
    ]);
    entries
}
