//! What the overlay offers: play and undo, the viewport's tools, the selection, and plugins' menus.

use tenon_core::{Command, MenuState, PlayState, View};
use tenon_form::entities_in_order;
use tenon_schema::{Entity, MenuRoot, Value};
use tenon_viewport::{GizmoMode, ViewportSettings};

use super::content::{Caption, Effect, OverlayContent, SectionArea};
use super::fields::FormWriter;

const MODES: [(GizmoMode, &str); 3] = [
    (GizmoMode::Move, "Move"),
    (GizmoMode::Rotate, "Rotate"),
    (GizmoMode::Scale, "Scale"),
];
/// The File menu is left out, since its items are the ones that import and export.
const MENUS: [(MenuRoot, &str); 3] = [
    (MenuRoot::View, "View"),
    (MenuRoot::Debug, "Debug"),
    (MenuRoot::Tools, "Tools"),
];

pub(super) fn all(mut writer: FormWriter, settings: &ViewportSettings) -> OverlayContent {
    let view = writer.view;
    transport(&mut writer.content, view);
    tools(&mut writer.content, view, settings);
    menus(&mut writer.content, view);
    writer.blocks(Entity::NONE, &view.panels, SectionArea::Menus);
    selection(&mut writer.content, view);
    if let Some(active) = view.inspected.last() {
        writer.blocks(active.entity, &active.blocks, SectionArea::Inspector);
    }
    writer.blocks(Entity::NONE, &view.resources, SectionArea::Inspector);
    writer.content.finish()
}

fn transport(content: &mut OverlayContent, view: &View) {
    content.section("transport", "Game", SectionArea::Bar, None);
    let mut button = |label, enabled, shortcuts, command| {
        let caption = Caption::new(("transport", label), label).enabled(enabled);
        content.button(caption, shortcuts, Effect::Core(command));
    };
    if view.play.state == PlayState::Editing {
        let (can_undo, can_redo) = (view.scene.undo.is_some(), view.scene.redo.is_some());
        button("Play", true, &[], Command::Play);
        button("Undo", can_undo, &["Ctrl+Z"], Command::Undo);
        button("Redo", can_redo, &["Ctrl+Shift+Z", "Ctrl+Y"], Command::Redo);
        return;
    }
    button("Stop", true, &[], Command::Stop);
    match view.play.state {
        PlayState::Playing => button("Pause", true, &[], Command::Pause),
        PlayState::Paused => button("Resume", true, &[], Command::Play),
        _ => {}
    }
}

fn tools(content: &mut OverlayContent, view: &View, settings: &ViewportSettings) {
    use Effect::Viewport as Set;
    let caption = |label| Caption::new(("tools", label), label);
    content.section("tools", "Tools", SectionArea::Tools, None);
    if let PlayState::Faulted(report) = &view.play.state {
        content.label(caption("Paused by a fault"), &report.to_string());
    }
    if view.build.failure.is_some() {
        content.label(caption("Build failed"), "The editor has the details.");
    }
    if view.play.state != PlayState::Editing {
        let effects = [
            Set(|it| it.editor_camera = false),
            Set(|it| it.editor_camera = true),
        ];
        content.toggle(caption("Editor Camera"), settings.editor_camera, effects);
        if !settings.editor_camera {
            return;
        }
    }
    let modes = MODES.into_iter();
    let modes = modes.map(|(mode, label)| (mode as u8, label, Effect::Gizmo(mode)));
    content.picker(caption("Gizmo"), (settings.mode as u8, ""), modes);
    let effects = [Set(|it| it.local = false), Set(|it| it.local = true)];
    content.toggle(caption("Local"), settings.local, effects);
    let effects = [Set(|it| it.snap = false), Set(|it| it.snap = true)];
    content.toggle(caption("Snap"), settings.snap, effects);
    content.button(caption("Frame"), &[], Set(|it| it.frame = true));
}

fn selection(content: &mut OverlayContent, view: &View) {
    content.section("selection", "Selection", SectionArea::Inspector, None);
    let active = view.selection.last().copied();
    let node = active.and_then(|entity| view.outline.get(entity));
    let entities = entities_in_order(&view.outline).map(|(it, node)| (Some(it), node.name));
    let choices = [(None, "Nothing")].into_iter().chain(entities);
    let select = |entity| Effect::Core(Command::Select(Vec::from_iter(entity)));
    let choices = choices.map(|(entity, name)| (entity, name, select(entity)));
    let chosen = (active, node.map_or("", |node| node.name));
    content.picker(Caption::new("selection", "Entity"), chosen, choices);
    if view.selection.len() > 1 {
        let others = view.selection.len() - 1;
        let text = format!("{others} more, which these controls leave alone");
        content.label(Caption::new("also selected", "Also selected"), &text);
    }
}

fn menus(content: &mut OverlayContent, view: &View) {
    for (root, title) in MENUS {
        content.section(("menu", root), title, SectionArea::Menus, Some(root));
        for entry in view.menus.iter().filter(|entry| entry.item.root == root) {
            let (path, label) = (&entry.item.path, entry.item.path.replace('/', " › "));
            let caption = Caption::new(("menu", root, &entry.plugin, path), &label);
            let caption = caption.hint(&entry.item.tooltip).enabled(entry.enabled);
            let choose = |value| {
                let path = path.clone();
                Effect::Core(Command::Menu { root, path, value })
            };
            match &entry.state {
                MenuState::Command => content.button(caption, &[], choose(None)),
                MenuState::Toggle(on) => {
                    let effects = [false, true].map(|on| choose(Some(Value::Bool(on))));
                    content.toggle(caption, *on, effects);
                }
                MenuState::Radio { choices, chosen } => {
                    let choose = |name: &String| choose(Some(Value::String(name.clone())));
                    let choices = choices.iter().map(|(name, it)| (name, &**it, choose(name)));
                    content.picker(caption, (chosen, chosen), choices);
                }
            }
        }
    }
}
