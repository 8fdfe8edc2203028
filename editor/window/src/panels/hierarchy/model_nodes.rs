//! The menu that adds an entity for one of a model's nodes.

use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::{AtomExt, Button, PopupCloseBehavior, Role, ScrollArea, Ui, WidgetInfo, vec2};
use tenon_core::{Outline, Spawnable};
use tenon_schema::{Entity, FastSet};
use tenon_widgets::{Icon, SearchQuery, clips_of, glyph, search_field};

use super::INDENT;
use crate::action::UiAction;
use crate::drawing::ROW_HEIGHT;

const TITLE: &str = "Add Model Node";
const WIDTH: f32 = 260.0;
const VISIBLE_ROWS: usize = 16;
/// A skeleton's fingers would otherwise be pushed out of the menu.
const MAX_INDENTS: usize = 10;

/// Shows nothing unless `entity` has a model with nodes, or stands for a node with others below it.
pub(super) fn submenu(
    ui: &mut Ui,
    outline: &Outline,
    entity: Entity,
    search: &mut String,
    actions: &mut Vec<UiAction>,
) {
    let mut lineage = std::iter::successors(Some(entity), |&it| outline.get(it)?.parent);
    let model = lineage.find(|&it| outline.model_node(it).is_none());
    let file = model.and_then(|model| clips_of(ui.ctx(), outline.model(model)?));
    let Some((model, file)) = model.zip(file) else {
        return;
    };
    let (tree, nodes) = (file.nodes(), file.nodes().nodes());
    let offered = match outline.model_node(entity) {
        Some(name) => tree
            .find(name)
            .map_or(0..0, |top| top + 1..nodes[top].subtree.end),
        None => 0..nodes.len(),
    };
    let Some(top_depth) = nodes[offered.clone()].first().map(|node| node.depth) else {
        return;
    };
    ui.separator();
    let button = SubMenuButton::new((glyph(Icon::Bone).atom_size(vec2(18.0, 16.0)), TITLE));
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (response, shown) = button.config(config).ui(ui, |ui| {
        ui.set_width(WIDTH);
        if offered.len() > VISIBLE_ROWS {
            ui.horizontal(|ui| search_field(ui, search, "Search nodes"));
        }
        let (query, taken) = (SearchQuery::new(search), taken_names(outline, model));
        let listed = Vec::from_iter(nodes[offered].iter().filter(|it| query.matches(&it.name)));
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = VISIBLE_ROWS as f32 * ROW_HEIGHT;
        let list = ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height);
        list.show_rows(ui, ROW_HEIGHT, listed.len(), |ui, rows| {
            for node in &listed[rows] {
                let indents = if query.is_empty() {
                    node.depth - top_depth
                } else {
                    0
                };
                if row(ui, &node.name, indents, !taken.contains(&*node.name)) {
                    let what = Spawnable::Node(node.name.to_string());
                    actions.push(UiAction::spawn_unnamed(what, Some(entity), None));
                    ui.close();
                }
            }
        });
    });
    response.accessible_name(TITLE);
    if shown.is_none() {
        search.clear();
    }
}

/// Returns whether it was chosen.
fn row(ui: &mut Ui, name: &str, indents: usize, is_free: bool) -> bool {
    let indent = "".atom_size(vec2(indents.min(MAX_INDENTS) as f32 * INDENT, 1.0));
    let button = Button::new((indent, name))
        .truncate()
        .min_size(vec2(0.0, ROW_HEIGHT));
    let response = ui.add_enabled(is_free, button);
    response.widget_info(|| WidgetInfo::labeled(Role::MenuItem, is_free, name));
    (response.on_disabled_hover_text("An entity stands for it already.")).clicked()
}

/// The nodes of a model that entities stand for.
fn taken_names(outline: &Outline, model: Entity) -> FastSet<&str> {
    let (mut parents, mut names) = (vec![model], FastSet::default());
    while let Some(parent) = parents.pop() {
        for &child in outline.get(parent).map_or(&[][..], |node| node.children) {
            if let Some(name) = outline.model_node(child) {
                names.insert(name);
                parents.push(child);
            }
        }
    }
    names
}
