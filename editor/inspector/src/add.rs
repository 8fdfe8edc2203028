//! The Add Component menu.

use egui::{Button, Ui, UiBuilder, vec2};
use tenon_core::{Command, Target, View};
use tenon_form::one_step;
use tenon_schema::{Role, Value};
use tenon_widgets::{Icon, glyph};

use crate::InspectorRequest;
use crate::block::type_icon;
use crate::panel::PanelFrame;
use crate::picker::ListChoice;
use crate::row::line_height;

pub(crate) fn button(ui: &mut Ui, panel: &mut PanelFrame) {
    ui.add_space(4.0);
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), line_height(ui) + 4.0));
    ui.add_space(8.0);
    let rect = row.shrink2(vec2((row.width() - 240.0).max(0.0) / 2.0, 0.0));
    let builder = UiBuilder::new().scope_id(panel.selection_id.with("add"));
    let mut ui = ui.new_child(builder.max_rect(rect));
    let button = Button::new(format!("{}  Add Component", glyph(Icon::Plus)));
    let button = ui.place(rect, button).accessible_name("Add Component");
    let view = panel.view;
    match panel.pick(&button, || choices(view)) {
        Some(Value::String(name)) => {
            let has_it = view.inspected.iter().filter(|one| has(one, &name));
            let has_it: Vec<_> = has_it.map(|one| one.entity).collect();
            let lacking = panel.entities.iter().filter(|it| !has_it.contains(it));
            let adds = lacking.map(|&entity| Command::Add(Target::new(entity, &name)));
            panel.commands.extend(one_step(adds));
        }
        Some(_) => panel.request = Some(InspectorRequest::NewComponent),
        None => {}
    }
}

fn has(inspected: &tenon_core::Inspected, type_name: &str) -> bool {
    inspected.blocks.iter().any(|it| it.type_name == type_name)
}

/// New Component, then the components that some of the selection lack.
fn choices(view: &View) -> Vec<ListChoice> {
    let mut types = Vec::from_iter(view.catalog.types().iter().enumerate());
    // The project's own come first, or the built-ins would push them out of view.
    types.sort_by_key(|(index, _)| view.catalog.builtin(*index).is_some());
    let offered = types.into_iter().filter(|(_, descriptor)| {
        descriptor.role == Role::Component
            && !view.inspected.iter().all(|one| has(one, &descriptor.name))
    });
    let choices = offered.map(|(index, descriptor)| {
        let is_built_in = view.catalog.builtin(index).is_some();
        let value = Value::String(descriptor.name.clone());
        ListChoice {
            heading: if is_built_in { "Built In" } else { "From Code" },
            detail: descriptor.tooltip.clone(),
            ..ListChoice::new(type_icon(descriptor), &descriptor.label, value)
        }
    });
    let new = ListChoice {
        pinned: true,
        ..ListChoice::new(Icon::FilePlus, "New Component…", Value::Null)
    };
    [new].into_iter().chain(choices).collect()
}
