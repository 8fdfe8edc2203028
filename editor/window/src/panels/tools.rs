//! The panels of menu plugins, the choice of tool, and in play the resources.

use egui::{Button, ScrollArea, Ui};
use tenon_core::{Block, Command, View};
use tenon_form::has_panel;
use tenon_inspector::Inspector;
use tenon_schema::Role;
use tenon_widgets::{Icon, glyph, with_tooltip};

use crate::dock::Pane;
use crate::drawing::placeholder;

/// Fills the Tools pane, or that of a plugin with a layout.
pub fn ui(
    ui: &mut Ui,
    view: &View,
    pane: Pane,
    inspector: &mut Inspector,
    active: &mut Option<String>,
    commands: &mut Vec<Command>,
) {
    if let Some(block) = (view.panels.iter()).find(|block| Pane::of_plugin(block) == Some(pane)) {
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show(ui, |ui| inspector.panel_ui(ui, view, block, commands));
        return;
    }
    let is_shown = |block: &&Block| {
        block.layout.is_none() && block.descriptor.as_deref().is_some_and(has_panel)
    };
    let panels: Vec<_> = view.panels.iter().filter(is_shown).collect();
    let types = view.catalog.plugin_types();
    let tools: Vec<_> = types.iter().filter(|it| it.role == Role::Tool).collect();
    if panels.is_empty() && tools.is_empty() && view.resources.is_empty() {
        let text = "Plugins' tools and panels show here, and so do resources during play.";
        return placeholder(ui, text);
    }
    if !tools.is_empty() {
        ui.horizontal_wrapped(|ui| {
            let mut offer = |icon, label: &str, tooltip: &str, tool: Option<String>| {
                let button = Button::new((glyph(icon), label)).selected(*active == tool);
                let response = ui.add(button).accessible_name(format!("{label} tool"));
                if with_tooltip(response, tooltip).clicked() {
                    *active = tool;
                }
            };
            offer(Icon::MousePointer2, "Select", "", None);
            for tool in &tools {
                let name = Some(tool.name.clone());
                offer(Icon::Brush, &tool.label, &tool.tooltip, name);
            }
        });
        ui.add_space(2.0);
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let mut show = |ui: &mut Ui, block: &Block| {
            let descriptor = block.descriptor.as_ref();
            let label = descriptor.map_or(&block.type_name, |descriptor| &descriptor.label);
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
