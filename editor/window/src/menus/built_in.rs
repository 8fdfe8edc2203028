//! The editor's own menu items and shortcuts.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use tenon_core::{Block, Command, Origin, PlayState, Spawnable, View};
use tenon_schema::{BuiltinId, Entity, MenuRoot};
use tenon_widgets::Icon;

use super::MenuNode::{Separator, Submenu};
use super::{BarMenu, MenuCommand, MenuNode, menu_item};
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

fn nodes<const N: usize>(items: [MenuCommand; N]) -> Vec<MenuNode> {
    items.map(MenuNode::from).into()
}

pub fn menus(view: Option<&View>, prefs: &Prefs) -> Vec<BarMenu> {
    let menu = |title, root, entries| BarMenu {
        title,
        root,
        entries,
    };
    let entities = view.map(|view| creation(view, UiAction::Spawn));
    vec![
        menu("File", Some(MenuRoot::File), file(view, prefs)),
        menu("Edit", None, edit(view)),
        menu("Entity", None, entities.unwrap_or_default()),
        menu("View", Some(MenuRoot::View), appearance(view, prefs)),
        menu("Game", None, view.map(game).unwrap_or_default()),
        menu("Debug", Some(MenuRoot::Debug), Vec::new()),
        menu("Tools", Some(MenuRoot::Tools), Vec::new()),
    ]
}

fn file(view: Option<&View>, prefs: &Prefs) -> Vec<MenuNode> {
    use UiAction::{Ask, Leave, PickScene, Save};
    let mut entries = Vec::new();
    if let Some(view) = view {
        let save_as = Ask(Question::SaveAs { then: None });
        let close = Leave(LeaveTo::CloseDocument(view.scene.id));
        entries.extend(nodes([
            menu_item("New Scene", Icon::FilePlus, Leave(LeaveTo::NewScene))
                .global_key(ctrl(Key::N)),
            menu_item("Open Scene…", Icon::Clapperboard, PickScene).global_key(ctrl(Key::O)),
            menu_item("Save", Icon::Save, Save { then: None }).global_key(ctrl(Key::S)),
            MenuCommand::new("Save As…", save_as).global_key(ctrl_shift(Key::S)),
            (MenuCommand::new("Close Tab", close).global_key(ctrl(Key::W)))
                .enabled(can_switch_tabs(view)),
        ]));
        entries.push(Separator);
    }
    let open = Ask(Question::OpenProject);
    entries.extend(nodes([
        menu_item("New Project…", Icon::FolderPlus, Ask(Question::NewProject)),
        menu_item("Open Project…", Icon::FolderOpen, open).global_key(ctrl_shift(Key::O)),
    ]));
    if !prefs.recent.is_empty() {
        let recent = prefs.recent.iter().map(|dir| {
            MenuNode::Item(MenuCommand {
                tooltip: dir.display().to_string(),
                ..MenuCommand::new(projects::name(dir), Leave(LeaveTo::Project(dir.clone())))
            })
        });
        entries.push(Submenu("Open Recent".into(), recent.collect()));
    }
    let close = MenuCommand::new("Close Project", Leave(LeaveTo::CloseProject));
    let quit = MenuCommand::new("Quit", Leave(LeaveTo::Quit)).global_key(ctrl(Key::Q));
    entries.extend([close.enabled(view.is_some()).into(), Separator, quit.into()]);
    entries
}

fn can_switch_tabs(view: &View) -> bool {
    view.documents.len() > 1 && view.play.state == PlayState::Editing
}

/// Next Tab and Previous Tab.
fn tab_switches(view: &View) -> [MenuCommand; 2] {
    let (all, active) = (&view.documents, view.scene.id);
    let index = all.iter().position(|it| it.id == active).unwrap_or(0);
    let switch = |label, steps: usize, key, modifiers| {
        let other = all.iter().cycle().nth(index + steps);
        MenuCommand::new(label, Command::Activate(other.map_or(active, |it| it.id)))
            .enabled(can_switch_tabs(view))
            .key(ctrl(key))
            .key(KeyboardShortcut::new(modifiers, Key::Tab))
    };
    let (back, with_shift) = (
        all.len().saturating_sub(1),
        Modifiers::CTRL | Modifiers::SHIFT,
    );
    [
        switch("Next Tab", 1, Key::PageDown, Modifiers::CTRL),
        switch("Previous Tab", back, Key::PageUp, with_shift),
    ]
}

fn edit(view: Option<&View>) -> Vec<MenuNode> {
    let mut entries = Vec::new();
    if let Some(view) = view {
        let step = |verb: &str, icon, step: &Option<String>, command: Command| {
            let label = step
                .as_ref()
                .map_or(verb.into(), |step| format!("{verb} {step}"));
            menu_item(&label, icon, command).enabled(step.is_some())
        };
        let undo = step("Undo", Icon::Undo2, &view.scene.undo, Command::Undo);
        let redo = step("Redo", Icon::Redo2, &view.scene.redo, Command::Redo);
        entries.extend([
            undo.key(ctrl(Key::Z)).into(),
            redo.key(ctrl_shift(Key::Z)).key(ctrl(Key::Y)).into(),
            Separator,
        ]);
        entries.extend(selection(view));
        let select_all = MenuCommand::new("Select All", UiAction::SelectAll).key(ctrl(Key::A));
        entries.extend([select_all.into(), Separator]);
    }
    let choose_editor = UiAction::Ask(Question::CodeEditor);
    entries.push(menu_item("Code Editor…", Icon::Code, choose_editor).into());
    entries
}

fn selection(view: &View) -> Vec<MenuNode> {
    let any = !view.selection.is_empty();
    let if_any = |label, icon, action: UiAction| menu_item(label, icon, action).enabled(any);
    let delete = if_any("Delete", Icon::Trash2, UiAction::Delete).key(unmodified(Key::Delete));
    let mut entries = nodes([
        if_any("Cut", Icon::Scissors, UiAction::Cut).key(ctrl(Key::X)),
        if_any("Copy", Icon::Copy, UiAction::Copy).key(ctrl(Key::C)),
        menu_item("Paste", Icon::ClipboardPaste, UiAction::RequestPaste).key(ctrl(Key::V)),
        if_any("Duplicate", Icon::CopyPlus, UiAction::Duplicate).key(ctrl(Key::D)),
        menu_item("Rename", Icon::Pencil, UiAction::Rename).key(unmodified(Key::F2)),
        delete.key(ctrl(Key::Backspace)),
    ]);
    entries.push(Separator);
    entries.extend(nodes([
        if_any("Frame Selection", Icon::Focus, UiAction::Frame).key(unmodified(Key::F)),
        if_any("Make Prefab…", Icon::Package, UiAction::MakePrefab),
        menu_item("Unpack Prefab", Icon::Ungroup, UiAction::Unpack)
            .enabled(view.play.state == PlayState::Editing && instances(view).next().is_some()),
        menu_item(
            "Fit Collider to Mesh",
            Icon::SquareDashed,
            UiAction::FitCollider,
        )
        .enabled(colliders(view).next().is_some()),
    ]));
    entries
}

/// The selected entities that are the roots of prefab instances.
pub fn instances(view: &View) -> impl Iterator<Item = Entity> {
    let origin = |entity| view.outline.get(entity).map(|node| node.origin);
    let selection = view.selection.iter().copied();
    selection.filter(move |&entity| matches!(origin(entity), Some(Origin::Prefab(_))))
}

/// The inspected entities that have a collider.
pub fn colliders(view: &View) -> impl Iterator<Item = Entity> {
    let collider = Some(BuiltinId::Collider.position());
    let is_collider = move |block: &Block| view.catalog.position(&block.type_name) == collider;
    let inspected = view.inspected.iter();
    inspected.filter_map(move |it| it.blocks.iter().any(is_collider).then_some(it.entity))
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
        let rows = shelves::rows(&view.catalog, shelf).into_iter();
        let rows: Vec<_> = rows.map(|row| item(row.label, row.what)).collect();
        if !rows.is_empty() {
            entries.push(Submenu(shelves::title(shelf).into(), rows));
        }
    }
    use BuiltinId::{Decal, Environment, Particles, Sprite, WorldText};
    let effects = [Sprite, WorldText, Decal, Particles, Environment];
    let effects = effects.map(|id| item(id.descriptor().label.clone(), Spawnable::Builtin(id)));
    use tenon_schema::WidgetKind::{
        Bar, Button, Group, Image, Panel, Slider, Text, TextField, Toggle,
    };
    let widgets = [
        Group, Text, Panel, Image, Bar, Button, Slider, Toggle, TextField,
    ]
    .map(|kind| {
        item(
            tenon_schema::label_of(&format!("{kind:?}")),
            Spawnable::Widget(kind),
        )
    });
    entries.extend([
        Submenu("Effects".into(), effects.into()),
        Submenu("Widgets".into(), widgets.into()),
    ]);
    entries
}

/// The context menu of the hierarchy, on the selection or on nothing.
pub fn entity_context(view: &View, on_selection: bool) -> Vec<MenuNode> {
    let active = view.selection.last().copied().filter(|_| on_selection);
    let Some(active) = active else {
        let mut entries = creation(view, UiAction::Spawn);
        let paste = menu_item("Paste", Icon::ClipboardPaste, UiAction::RequestPaste);
        entries.extend([Separator, paste.into()]);
        return entries;
    };
    let children = creation(view, |what| {
        UiAction::spawn_unnamed(what, Some(active), None)
    });
    let mut entries = vec![Submenu("Add Child".into(), children), Separator];
    entries.extend(selection(view));
    if let Some(Origin::Prefab(path)) = view.outline.get(active).map(|node| node.origin) {
        let open = UiAction::Leave(LeaveTo::Scene(path.into()));
        entries.push(menu_item("Open Prefab", Icon::PackageOpen, open).into());
    }
    entries
}

fn appearance(view: Option<&View>, prefs: &Prefs) -> Vec<MenuNode> {
    let palette = menu_item("Command Palette…", Icon::Search, UiAction::Palette);
    let mut entries = vec![palette.global_key(ctrl(Key::K)).into(), Separator];
    if let Some(view) = view {
        use Key::{Num1, Num2, Num3, Num4, Num5, Num6, Num7};
        entries.extend(nodes(tab_switches(view)));
        entries.push(Separator);
        let keys = [Num1, Num2, Num3, Num4, Num5, Num6, Num7];
        let panels = Pane::ALL.into_iter().zip(keys).map(|(pane, key)| {
            let show = menu_item(pane.title(), pane.icon(), UiAction::Show(pane));
            show.global_key(ctrl(key)).into()
        });
        entries.extend([
            Submenu("Panels".into(), panels.collect()),
            menu_item("Reset Layout", Icon::LayoutDashboard, UiAction::ResetLayout).into(),
            Separator,
            menu_item("Remote Display…", Icon::Cast, UiAction::RemoteDisplay).into(),
            Separator,
        ]);
    }
    let themes = [
        ("Dark", ThemePreference::Dark),
        ("Light", ThemePreference::Light),
        ("System", ThemePreference::System),
    ];
    let themes = themes.map(|(label, theme)| {
        MenuCommand::new(label, UiAction::Theme(theme)).chosen(prefs.theme == theme)
    });
    entries.push(Submenu("Theme".into(), nodes(themes)));
    let [larger, smaller] = [prefs.zoom + 0.1, prefs.zoom - 0.1].map(UiAction::Zoom);
    entries.extend(nodes([
        menu_item("Larger Interface", Icon::ZoomIn, larger)
            .global_key(ctrl(Key::Equals))
            .key(ctrl(Key::Plus)),
        menu_item("Smaller Interface", Icon::ZoomOut, smaller).global_key(ctrl(Key::Minus)),
        MenuCommand::new("Normal Size", UiAction::Zoom(1.0)).global_key(ctrl(Key::Num0)),
        MenuCommand::new("Restart Graphics", UiAction::RestartGraphics),
    ]));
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
    let (build, play) = (&view.build, &view.play);
    let ask = |label, icon, question| menu_item(label, icon, UiAction::Ask(question));
    let mut entries = nodes(play_controls(view));
    entries.extend(nodes([
        menu_item("Keep Tuned Values", Icon::Pin, Command::KeepTuned).enabled(play.tuned > 0),
        ask("Save Recording…", Icon::Disc, Question::SaveRecording).enabled(play.has_recording),
        ask("Replay…", Icon::Repeat, Question::Replay).enabled(play.state == PlayState::Editing),
    ]));
    entries.push(Separator);
    let toggle_rebuild = Command::RebuildOnSave(!build.rebuild_on_save);
    entries.extend(nodes([
        menu_item("Build", Icon::Hammer, Command::Build).global_key(ctrl(Key::B)),
        MenuCommand::new("Cancel Build", Command::CancelBuild).enabled(build.building),
        MenuCommand::new("Rebuild on Save", toggle_rebuild).checked(build.rebuild_on_save),
    ]));
    entries.extend([
        Separator,
        ask("New Component…", Icon::FileCode, Question::NewComponent).into(),
        menu_item("Open in Code Editor", Icon::Code, UiAction::OpenCode).into(),
    ]);
    entries
}
