//! The top of the inspector: the entity's name, and the prefab that it comes from.

use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};
use tenon_core::{Command, Edit, Inspected, Origin, Outline, Target};
use tenon_form::one_step;
use tenon_schema::{Builtin, Entity, Path, Transform};
use tenon_widgets::{Icon, file_name, glyph};

use crate::InspectorRequest;
use crate::entry::EntryBox;
use crate::memory::ControlAddress;
use crate::panel::{PanelFrame, SendTime};
use crate::row::line_height;

pub(crate) fn show(ui: &mut Ui, panel: &mut PanelFrame, active: &Inspected) {
    let outline = &panel.view.outline;
    if panel.entities.len() > 1 {
        ui.strong(format!("{} entities", panel.entities.len()));
        if panel.entities.len() > panel.view.inspected.len() {
            ui.weak(format!(
                "Showing the values of the last {}. Edits go to all.",
                panel.view.inspected.len()
            ));
        }
    } else if let Some(node) = outline.get(active.entity) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), line_height(ui) + 4.0));
        let address = ControlAddress {
            selection_id: panel.selection_id,
            type_name: String::new(),
            path: Path::default(),
            slot: "name",
        };
        let entry = EntryBox {
            address,
            rect,
            name: "Entity Name",
            mixed: false,
            read_only: false,
        };
        if let Some(name) = panel.text_entry(ui, &entry, node.name, false) {
            let entity = active.entity;
            panel.send(SendTime::TypingEnds, Command::Rename { entity, name });
        }
        if node.origin == Origin::Spawned {
            ui.weak("Spawned by code, so it is never saved.");
        } else if let Some((root, path)) = prefab_of(outline, active.entity) {
            prefab_bar(ui, panel, active, root, path);
        }
    }
    ui.add_space(2.0);
}

/// The root of the nearest prefab instance round `entity`, and the prefab's path.
fn prefab_of(outline: &Outline, mut entity: Entity) -> Option<(Entity, &str)> {
    loop {
        let node = outline.get(entity)?;
        match &node.origin {
            Origin::Prefab(path) => return Some((entity, path)),
            Origin::InPrefab => entity = node.parent?,
            Origin::Document | Origin::Spawned => return None,
        }
    }
}

fn prefab_bar(ui: &mut Ui, panel: &mut PanelFrame, active: &Inspected, root: Entity, path: &str) {
    // An instance's own transform is not an override to revert or apply in bulk.
    let is_placement = |type_name: &str| root == active.entity && type_name == Transform::NAME;
    let blocks = active.blocks.iter().filter(|block| block.from_prefab);
    let blocks = blocks.filter(|block| !is_placement(&block.type_name));
    let overrides: Vec<_> = blocks
        .flat_map(|block| block.set.iter().map(move |path| (block, path)))
        .collect();
    let size = vec2(ui.available_width(), line_height(ui));
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let about_apply = "Moves this entity's overrides into the prefab.";
        let buttons = [
            ("Apply", about_apply, Edit::ApplyToPrefab),
            ("Revert", "Drops this entity's overrides.", Edit::Unset),
        ];
        for (text, tooltip, edit) in buttons {
            let button = ui.add_enabled(!overrides.is_empty(), Button::new(text));
            if button.on_hover_text(tooltip).clicked() {
                let edits = overrides.iter().map(|&(block, path)| Command::Edit {
                    target: Target::new(active.entity, &block.type_name),
                    path: path.clone(),
                    edit: edit.clone(),
                });
                panel.commands.extend(one_step(edits));
            }
        }
        let open = ui.button("Open").on_hover_text("Edits the prefab itself.");
        if open.clicked() {
            panel.request = Some(InspectorRequest::OpenPrefab(path.into()));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let name = file_name(path).trim_end_matches(".prefab.json");
            let text = RichText::new(format!("{}  {name}", glyph(Icon::Package)))
                .color(tenon_widgets::Palette::of(ui).prefab);
            ui.add(Label::new(text).truncate()).on_hover_text(path);
        });
    });
}
