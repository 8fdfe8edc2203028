//! The editor's own menu items and shortcuts.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use tenon_core::{Command, Origin, PlayState, Spawnable, View};
use tenon_schema::MenuRoot;
use tenon_widgets::Icon;

use super::Entry::{Separator, Submenu};
use super::{Entry, Item, Menu};
use crate::action::{Action, Leave};
use crate::dialogs::Question;
use crate::dock::Pane;
use crate::look::spawnable_icon;
use crate::panels::shelves;
use crate::prefs::Prefs;
use crate::projects;

const fn bare(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

pub fn menus(view: Option<&View>, prefs: &Prefs) -> Vec<Menu> {
    let menu = |title, root, entries| Menu {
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
            view.map(|view| creation(view, Action::Spawn))
                .unwrap_or_default(),
        ),
        menu("View", Some(MenuRoot::View), appearance(view, prefs)),
        menu("Game", None, view.map(game).unwrap_or_default()),
        menu("Debug", Some(MenuRoot::Debug), Vec::new()),
        menu("Tools", Some(MenuRoot::Tools), Vec::new()),
    ]
}

fn file(view: Option<&View>, prefs: &Prefs) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    if view.is_some() {
        entries.extend([
            Item::new("New Scene", Action::Leave(Leave::NewScene))
                .icon(Icon::FilePlus)
                .global_key(ctrl(Key::N))
                .into(),
            Item::new("Open Scene…", Action::PickScene)
                .icon(Icon::Clapperboard)
                .global_key(ctrl(Key::O))
                .into(),
            Item::new("Save", Action::Save { then: None })
                .icon(Icon::Save)
                .global_key(ctrl(Key::S))
                .into(),
            Item::new("Save As…", Action::Ask(Question::SaveAs { then: None }))
                .global_key(ctrl_shift(Key::S))
                .into(),
            Separator,
        ]);
    }
    entries.push(
        Item::new("New Project…", Action::Ask(Question::NewProject))
            .icon(Icon::FolderPlus)
            .into(),
    );
    entries.push(
        Item::new("Open Project…", Action::Ask(Question::OpenProject))
            .icon(Icon::FolderOpen)
            .global_key(ctrl_shift(Key::O))
            .into(),
    );
    if !prefs.recent.is_empty() {
        let recent = prefs.recent.iter().map(|dir| {
            let item = Item::new(
                projects::name(dir),
                Action::Leave(Leave::Project(dir.clone())),
            );
            Item {
                tooltip: dir.display().to_string(),
                ..item
            }
            .into()
        });
        entries.push(Submenu("Open Recent".into(), recent.collect()));
    }
    entries.extend([
        Item::new("Close Project", Action::Leave(Leave::CloseProject))
            .enabled(view.is_some())
            .into(),
        Separator,
        Item::new("Quit", Action::Leave(Leave::Quit))
            .global_key(ctrl(Key::Q))
            .into(),
    ]);
    entries
}

fn edit(view: Option<&View>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    if let Some(view) = view {
        let step = |verb: &str, step: &Option<String>, command: Command| {
            let label = step
                .as_ref()
                .map_or(verb.into(), |step| format!("{verb} {step}"));
            Item::new(label, command).enabled(step.is_some())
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
            Item::new("Select All", Action::SelectAll)
                .key(ctrl(Key::A))
                .into(),
            Separator,
        ]);
    }
    entries.push(
        Item::new("Code Editor…", Action::Ask(Question::CodeEditor))
            .icon(Icon::Code)
            .into(),
    );
    entries
}

fn selection(view: &View) -> Vec<Entry> {
    let any = !view.selection.is_empty();
    vec![
        Item::new("Cut", Action::Cut)
            .icon(Icon::Scissors)
            .key(ctrl(Key::X))
            .enabled(any)
            .into(),
        Item::new("Copy", Action::Copy)
            .icon(Icon::Copy)
            .key(ctrl(Key::C))
            .enabled(any)
            .into(),
        Item::new("Paste", Action::RequestPaste)
            .icon(Icon::ClipboardPaste)
            .key(ctrl(Key::V))
            .into(),
        Item::new("Duplicate", Action::Duplicate)
            .icon(Icon::CopyPlus)
            .key(ctrl(Key::D))
            .enabled(any)
            .into(),
        Item::new("Rename", Action::Rename)
            .icon(Icon::Pencil)
            .key(bare(Key::F2))
            .into(),
        Item::new("Delete", Action::Delete)
            .icon(Icon::Trash2)
            .key(bare(Key::Delete))
            .key(ctrl(Key::Backspace))
            .enabled(any)
            .into(),
        Separator,
        Item::new("Frame Selection", Action::Frame)
            .icon(Icon::Focus)
            .key(bare(Key::F))
            .enabled(any)
            .into(),
        Item::new("Make Prefab…", Action::MakePrefab)
            .icon(Icon::Package)
            .enabled(any)
            .into(),
    ]
}

/// Everything that can be made without a file.
pub fn creation(view: &View, make: impl Fn(Spawnable) -> Action) -> Vec<Entry> {
    let item = |label: String, what: Spawnable| {
        Entry::from(Item::new(label, make(what.clone())).icon(spawnable_icon(&what)))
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
pub fn entity_context(view: &View, on_selection: bool) -> Vec<Entry> {
    let active = view.selection.last().copied().filter(|_| on_selection);
    let Some(active) = active else {
        let mut entries = creation(view, Action::Spawn);
        entries.extend([
            Separator,
            Item::new("Paste", Action::RequestPaste)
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
            Item::new("Open Prefab", Action::Leave(Leave::Scene(path.into())))
                .icon(Icon::PackageOpen)
                .into(),
        );
    }
    entries
}

fn appearance(view: Option<&View>, prefs: &Prefs) -> Vec<Entry> {
    let mut entries = vec![
        Item::new("Command Palette…", Action::Palette)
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
            Item::new(pane.title(), Action::Show(pane))
                .icon(pane.icon())
                .global_key(ctrl(key))
                .into()
        };
        entries.push(Submenu(
            "Panels".into(),
            Pane::ALL.into_iter().zip(keys).map(panel).collect(),
        ));
        entries.extend([
            Item::new("Reset Layout", Action::ResetLayout)
                .icon(Icon::LayoutDashboard)
                .into(),
            Separator,
            Item::new("Remote Display…", Action::RemoteDisplay)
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
        Item::new(label, Action::Theme(theme))
            .chosen(prefs.theme == theme)
            .into()
    });
    entries.extend([
        Submenu("Theme".into(), themes.into()),
        Item::new("Larger Interface", Action::Zoom(prefs.zoom + 0.1))
            .icon(Icon::ZoomIn)
            .global_key(ctrl(Key::Equals))
            .key(ctrl(Key::Plus))
            .into(),
        Item::new("Smaller Interface", Action::Zoom(prefs.zoom - 0.1))
            .icon(Icon::ZoomOut)
            .global_key(ctrl(Key::Minus))
            .into(),
        Item::new("Normal Size", Action::Zoom(1.0))
            .global_key(ctrl(Key::Num0))
            .into(),
    ]);
    entries
}

/// Play or Stop, Pause or Resume, and Step.
pub fn play_controls(view: &View) -> [Item; 3] {
    let state = &view.play.state;
    let start = match state {
        PlayState::Editing => Item::new("Play", Command::Play).icon(Icon::Play),
        _ => Item::new("Stop", Command::Stop).icon(Icon::Square),
    };
    let pause = match state {
        PlayState::Paused => Item::new("Resume", Command::Play),
        _ => Item::new("Pause", Command::Pause).enabled(*state == PlayState::Playing),
    };
    let step = Item::new("Step", Command::Step { frames: 1 })
        .enabled(matches!(state, PlayState::Playing | PlayState::Paused));
    [
        start.global_key(ctrl(Key::P)).key(bare(Key::F5)),
        pause.icon(Icon::Pause).global_key(bare(Key::F7)),
        step.icon(Icon::StepForward).global_key(bare(Key::F10)),
    ]
}

fn game(view: &View) -> Vec<Entry> {
    let build = &view.build;
    let mut entries = Vec::from(play_controls(view).map(Entry::from));
    entries.extend([
        Item::new("Keep Tuned Values", Command::KeepTuned)
            .icon(Icon::Pin)
            .enabled(view.play.tuned > 0)
            .into(),
        Item::new("Save Recording…", Action::Ask(Question::SaveRecording))
            .icon(Icon::Disc)
            .enabled(view.play.has_recording)
            .into(),
        Item::new("Replay…", Action::Ask(Question::Replay))
            .icon(Icon::Repeat)
            .enabled(view.play.state == PlayState::Editing)
            .into(),
        Separator,
        Item::new("Build", Command::Build)
            .icon(Icon::Hammer)
            .global_key(ctrl(Key::B))
            .into(),
        Item::new("Cancel Build", Command::CancelBuild)
            .enabled(build.building)
            .into(),
        Item::new(
            "Rebuild on Save",
            Command::RebuildOnSave(!build.rebuild_on_save),
        )
        .checked(build.rebuild_on_save)
        .into(),
        Separator,
        Item::new("New Component…", Action::Ask(Question::NewComponent))
            .icon(Icon::FileCode)
            .into(),
        Item::new("Open in Code Editor", Action::OpenCode)
            .icon(Icon::Code)
            .into(),
    ]);
    entries
}
