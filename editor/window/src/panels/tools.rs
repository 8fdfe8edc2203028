//! The panels of menu plugins, the choice of tool, and in play the resources.

use egui::{Button, ScrollArea, Ui};
use tenon_core::{Block, Command, View};
use tenon_form::has_panel;
use tenon_inspector::Inspector;
use tenon_schema::Role;
use tenon_widgets::{Icon, glyph};

use crate::drawing::placeholder;

pub fn ui(
    ui: &mut Ui,
    view: &View,
    inspector: &mut Inspector,
    active: &mut Option<String>,
    commands: &mut Vec<Command>,
) {
    let panels: Vec<_> = view
        .panels
        .iter()
        .filter(|block| block.descriptor.as_deref().is_some_and(has_panel))
        .collect();
    let tools: Vec<_> = view
        .catalog
        .plugin_types()
        .iter()
        .filter(|descriptor| descriptor.role == Role::Tool)
        .collect();
    if panels.is_empty() && tools.is_empty() && view.resources.is_empty() {
        return placeholder(
            ui,
            "Plugins' tools and panels show here, and so do resources during play.",
        );
    }
    if !tools.is_empty() {
        ui.horizontal_wrapped(|ui| {
            let choices = tools.iter().map(|tool| {
                (
                    Icon::Brush,
                    tool.label.as_str(),
                    tool.tooltip.as_str(),
                    Some(tool.name.clone()),
                )
            });
            for (icon, label, tooltip, tool) in [(Icon::MousePointer2, "Select", "", None)]
                .into_iter()
                .chain(choices)
            {
                let mut response = ui
                    .add(Button::new((glyph(icon), label)).selected(*active == tool))
                    .accessible_name(format!("{label} tool"));
                if !tooltip.is_empty() {
                    response = response.on_hover_text(tooltip);
                }
                if response.clicked() {
                    *active = tool;
                }
            }
        });
        ui.add_space(2.0);
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let mut show = |ui: &mut Ui, block: &Block| {
            let label = block
                .descriptor
                .as_ref()
                .map_or(&block.type_name, |descriptor| &descriptor.label);
            let header = egui::CollapsingHeader::new(label)
                .id_salt(&block.type_name)
                .default_open(true)
                .show_background(true);
            ui.scope(|ui| {
                ui.visuals_mut().collapsing_header_frame = true;
                header.show_unindented(ui, |ui| inspector.panel_ui(ui, view, block, commands));
            });
        };
        panels.iter().for_each(|block| show(ui, block));
        if !view.resources.is_empty() {
            ui.add_space(6.0);
            ui.weak("Resources");
            view.resources.iter().for_each(|block| show(ui, block));
        }
    });
}
