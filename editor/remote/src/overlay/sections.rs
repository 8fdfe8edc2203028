//! What the overlay offers: play and undo, the viewport's tools, the selection, and plugins' menus.

use tenon_core::{Block, Command, MenuState, PlayState, View};
use tenon_form::{ComponentForm, DecompositionMemory, entities_in_order};
use tenon_schema::{Entity, MenuRoot, Value};
use tenon_viewport::{Mode, Settings};

use super::fields::FormWriter;
use super::sheet::{Effect, Head, Place, Sheet};

/// The File menu is left out, since its items are the ones that import and export.
const MENUS: [(MenuRoot, &str); 3] = [
    (MenuRoot::View, "View"),
    (MenuRoot::Debug, "Debug"),
    (MenuRoot::Tools, "Tools"),
];

pub(super) fn all(view: &View, settings: &Settings, memory: &DecompositionMemory) -> Sheet {
    let mut sheet = Sheet::default();
    let forms = |sheet: &mut Sheet, entity, blocks: &[Block], place| {
        let mut writer = FormWriter {
            sheet,
            view,
            memory,
        };
        for block in blocks {
            writer.form(&ComponentForm::of_block(&entity, block), place);
        }
    };
    transport(&mut sheet, view);
    tools(&mut sheet, view, settings);
    menus(&mut sheet, view);
    forms(&mut sheet, Entity::NONE, &view.panels, Place::Menus);
    selection(&mut sheet, view);
    if let Some(active) = view.inspected.last() {
        forms(&mut sheet, active.entity, &active.blocks, Place::Inspector);
    }
    forms(&mut sheet, Entity::NONE, &view.resources, Place::Inspector);
    sheet.finish()
}

fn transport(sheet: &mut Sheet, view: &View) {
    let head = |label| Head::new(("transport", label), label);
    sheet.section("transport", "Game", Place::Bar, None);
    if view.play.state == PlayState::Editing {
        sheet.button(head("Play"), Command::Play);
        sheet.button_with_shortcuts(
            head("Undo").enabled(view.scene.undo.is_some()),
            &["Ctrl+Z"],
            Command::Undo,
        );
        sheet.button_with_shortcuts(
            head("Redo").enabled(view.scene.redo.is_some()),
            &["Ctrl+Shift+Z", "Ctrl+Y"],
            Command::Redo,
        );
        return;
    }
    sheet.button(head("Stop"), Command::Stop);
    match view.play.state {
        PlayState::Playing => sheet.button(head("Pause"), Command::Pause),
        PlayState::Paused => sheet.button(head("Resume"), Command::Play),
        _ => {}
    }
}

fn tools(sheet: &mut Sheet, view: &View, settings: &Settings) {
    use Effect::Viewport as Set;
    let head = |label| Head::new(("tools", label), label);
    sheet.section("tools", "Tools", Place::Tools, None);
    if let PlayState::Faulted(report) = &view.play.state {
        sheet.label(head("Paused by a fault"), &report.to_string());
    }
    if view.build.failure.is_some() {
        sheet.label(head("Build failed"), "The editor has the details.");
    }
    if view.play.state != PlayState::Editing {
        let effects = [
            Set(|it| it.editor_camera = false),
            Set(|it| it.editor_camera = true),
        ];
        sheet.toggle(head("Editor Camera"), settings.editor_camera, effects);
        if !settings.editor_camera {
            return;
        }
    }
    let modes = [
        (Mode::Move as u8, "Move", Set(|it| it.mode = Mode::Move)),
        (
            Mode::Rotate as u8,
            "Rotate",
            Set(|it| it.mode = Mode::Rotate),
        ),
        (Mode::Scale as u8, "Scale", Set(|it| it.mode = Mode::Scale)),
    ];
    sheet.picker(head("Gizmo"), (settings.mode as u8, ""), modes.into_iter());
    let effects = [Set(|it| it.local = false), Set(|it| it.local = true)];
    sheet.toggle(head("Local"), settings.local, effects);
    let effects = [Set(|it| it.snap = false), Set(|it| it.snap = true)];
    sheet.toggle(head("Snap"), settings.snap, effects);
    sheet.button(head("Frame"), Set(|it| it.frame = true));
}

fn selection(sheet: &mut Sheet, view: &View) {
    sheet.section("selection", "Selection", Place::Inspector, None);
    let active = view.selection.last().copied();
    let node = active.and_then(|entity| view.outline.get(entity));
    let entities = entities_in_order(&view.outline).map(|(it, node)| (Some(it), node.name));
    let choices = [(None, "Nothing")].into_iter().chain(entities);
    sheet.picker(
        Head::new("selection", "Entity"),
        (active, node.map_or("", |node| node.name)),
        choices
            .map(|(entity, name)| (entity, name, Command::Select(Vec::from_iter(entity)).into())),
    );
    if view.selection.len() > 1 {
        let text = format!(
            "{} more, which these controls leave alone",
            view.selection.len() - 1
        );
        sheet.label(Head::new("also selected", "Also selected"), &text);
    }
}

fn menus(sheet: &mut Sheet, view: &View) {
    for (root, title) in MENUS {
        sheet.section(("menu", root), title, Place::Menus, Some(root));
        for entry in view.menus.iter().filter(|entry| entry.item.root == root) {
            let (path, label) = (&entry.item.path, entry.item.path.replace('/', " › "));
            let head = Head::new(("menu", root, &entry.plugin, path), &label);
            let head = head.hint(&entry.item.tooltip).enabled(entry.enabled);
            let choose = |value| {
                let path = path.clone();
                Effect::Core(Command::Menu { root, path, value })
            };
            match &entry.state {
                MenuState::Command => sheet.button(head, choose(None)),
                MenuState::Toggle(on) => sheet.toggle(
                    head,
                    *on,
                    [false, true].map(|on| choose(Some(Value::Bool(on)))),
                ),
                MenuState::Radio { choices, chosen } => {
                    let choices = choices.iter().map(|(name, label)| {
                        (
                            name,
                            label.as_str(),
                            choose(Some(Value::String(name.clone()))),
                        )
                    });
                    sheet.picker(head, (chosen, chosen), choices);
                }
            }
        }
    }
}
