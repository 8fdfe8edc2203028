//! The tree of entities. Only the rows in view are drawn.

mod dropping;
mod model_nodes;
mod rows;

use egui::{
    DragAndDrop, Id, Key, Modifiers, Popup, Rect, Response, Role, ScrollArea, Sense, Stroke,
    TextEdit, Ui, WidgetInfo, pos2, vec2,
};
use tenon_core::{Command, Look, Node, Origin, Outline, View};
use tenon_schema::{Entity, FastSet};
use tenon_widgets::{
    DragPayload, HiddenAndLocked, Icon, Palette, SearchQuery, icon_button, paint_icon, search_field,
};

use self::dropping::{drop_if_released, droppable, scroll_near_edges};
pub use self::rows::descend;
use self::rows::{HierarchyRows, RowSource};
use crate::action::UiAction;
use crate::drawing::{ROW_HEIGHT, focus_and_select, highlight, paint_label, placeholder};
use crate::menus;

const INDENT: f32 = 14.0;
const BUTTON_WIDTH: f32 = 20.0;

#[derive(Default)]
pub struct HierarchyPanel {
    search: String,
    /// In the menu of a model's nodes.
    node_search: String,
    rows: HierarchyRows,
    /// During a search, the rows instead.
    matches: Option<Vec<Entity>>,
    /// The outline's revision that the rows are for.
    built: Option<u64>,
    selection: Vec<Entity>,
    selected: FastSet<Entity>,
    /// Where a range selected with Shift starts.
    anchor: Option<Entity>,
    scroll_to: Option<Entity>,
    renaming: Option<Renaming>,
}

struct Renaming {
    entity: Entity,
    text: String,
    started: bool,
}

impl HierarchyPanel {
    pub fn rename(&mut self, view: &View) {
        let active = view.selection.last();
        let Some((entity, node)) = active.and_then(|&it| Some((it, view.outline.get(it)?))) else {
            return;
        };
        self.renaming = Some(Renaming {
            entity,
            text: node.name.into(),
            started: false,
        });
        self.reveal(&view.outline, entity);
    }

    /// `focused` gives it the arrow keys.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        hidden: &mut HiddenAndLocked,
        focused: bool,
        actions: &mut Vec<UiAction>,
    ) {
        ui.horizontal(|ui| {
            let add = icon_button(ui, Icon::Plus, "Add Entity");
            Popup::menu(&add)
                .show(|ui| menus::show(ui, &menus::creation(view, UiAction::Spawn), actions));
            if search_field(ui, &mut self.search, "Search entities").changed() {
                self.built = None;
            }
        });
        if focused
            && ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none())
        {
            self.arrow_keys(ui, view, actions);
        }
        self.refresh(view);

        let room = ui.available_rect_before_wrap();
        let background = ui.interact(room, Id::unique("hierarchy"), Sense::click());
        let background = background.accessible_name("Hierarchy background");
        let count = self.len();
        if count == 0 {
            let text = match self.matches {
                Some(_) => "No entity has that name.",
                None => "Add an entity with +, or drag one here from Assets.",
            };
            placeholder(ui, text);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        // One spare row leaves room to drop after the last.
        ScrollArea::vertical()
            .auto_shrink(false)
            .animated(false)
            .show_rows(ui, ROW_HEIGHT, count + 1, |ui, range| {
                let area = ui.max_rect();
                let rect_of = |row: usize| {
                    let top = area.top() + (row as f32 - range.start as f32) * ROW_HEIGHT;
                    Rect::from_min_size(pos2(area.left(), top), vec2(area.width(), ROW_HEIGHT))
                };
                if let Some(entity) = self.scroll_to.take()
                    && let Some(row) = self.row_of(&view.outline, entity)
                {
                    ui.scroll_to_rect(rect_of(row), None);
                }
                for row in range.clone() {
                    if let Some((entity, depth)) = self.get(&view.outline, row) {
                        self.row(ui, rect_of(row), (entity, depth), view, hidden, actions);
                    }
                }
                let below = background.rect.with_min_y(rect_of(count).top());
                if let Some(dragged) = droppable(ui, below) {
                    let stroke = Stroke::new(2.0, Palette::of(ui).accent);
                    ui.painter().hline(below.x_range(), below.top(), stroke);
                    drop_if_released(ui, &dragged, None, None, actions);
                }
                scroll_near_edges(ui, background.rect);
            });
        if background.clicked() {
            actions.push(Command::Select(Vec::new()).into());
        }
        background.context_menu(|ui| menus::show(ui, &menus::entity_context(view, false), actions));
    }

    fn refresh(&mut self, view: &View) {
        let outline = &view.outline;
        if self.selection != view.selection {
            if let Some(&active) = view.selection.last()
                && !self.selected.contains(&active)
            {
                self.reveal(outline, active);
            }
            self.selection.clone_from(&view.selection);
            self.selected = view.selection.iter().copied().collect();
        }
        if self.built.replace(outline.revision()) != Some(outline.revision()) {
            self.rows.rebuild(outline);
            let query = SearchQuery::new(&self.search);
            let matching =
                |&it: &Entity| outline.get(it).is_some_and(|node| query.matches(node.name));
            self.matches = (!query.is_empty())
                .then(|| descend(outline, outline.roots()).filter(matching).collect());
        }
    }

    fn reveal(&mut self, outline: &Outline, entity: Entity) {
        for ancestor in std::iter::successors(outline.parent(entity), |&at| outline.parent(at)) {
            self.set_open(ancestor, true);
        }
        self.scroll_to = Some(entity);
    }

    fn set_open(&mut self, entity: Entity, open: bool) {
        if self.rows.is_open(entity) != open {
            self.rows.set_open(entity, open);
            self.built = None;
        }
    }

    fn len(&self) -> usize {
        self.matches.as_ref().map_or(self.rows.len(), Vec::len)
    }

    fn get(&self, outline: &Outline, row: usize) -> Option<(Entity, usize)> {
        match &self.matches {
            Some(matches) => Some((*matches.get(row)?, 0)),
            None => self.rows.get(outline, row),
        }
    }

    fn row_of(&self, outline: &Outline, entity: Entity) -> Option<usize> {
        match &self.matches {
            Some(matches) => matches.iter().position(|&found| found == entity),
            None => self.rows.row_of(outline, entity),
        }
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        (entity, depth): (Entity, usize),
        view: &View,
        hidden: &mut HiddenAndLocked,
        actions: &mut Vec<UiAction>,
    ) {
        let Some(node) = view.outline.get(entity) else {
            return;
        };
        let (palette, id) = (Palette::of(ui), Id::unique(("hierarchy", entity)));
        let response = ui.interact(rect, id, Sense::click_and_drag());
        let selected = self.selected.contains(&entity);
        highlight(ui, &response, Role::TreeItem, node.name, selected);

        let left = rect.left() + depth as f32 * INDENT;
        let cell =
            |left: f32, width: f32| Rect::from_x_y_ranges(left..=left + width, rect.y_range());
        if !node.children.is_empty() && self.matches.is_none() {
            let open = self.rows.is_open(entity);
            let (icon, verb) = if open {
                (Icon::ChevronDown, "Collapse")
            } else {
                (Icon::ChevronRight, "Expand")
            };
            let arrow = cell(left, 16.0);
            if row_button(ui, arrow, id.with("open"), Some(icon), verb, node).clicked() {
                let is_deep = ui.input(|input| input.modifiers.alt);
                let depth = if is_deep { usize::MAX } else { 1 };
                descend(&view.outline, &[entity])
                    .take(depth)
                    .for_each(|under| self.set_open(under, !open));
            }
        }

        let dimmed = view.outline.is_disabled(entity) || hidden.hides(&view.outline, entity);
        let mut right = rect.right() - 4.0;
        let eyes = [(Icon::Eye, "Hide"), (Icon::EyeOff, "Show")];
        let locks = [(Icon::LockOpen, "Lock"), (Icon::Lock, "Unlock")];
        let switches = [(&mut hidden.hidden, eyes), (&mut hidden.locked, locks)];
        let mut label = rect.with_min_x(left + 13.0);
        for (index, (set, looks)) in switches.into_iter().enumerate() {
            right -= BUTTON_WIDTH;
            let on = set.contains(&entity);
            let (icon, verb) = looks[usize::from(on)];
            let icon = (on || response.contains_pointer()).then_some(icon);
            if icon.is_some() {
                label.max.x = right;
            }
            let room = cell(right, BUTTON_WIDTH);
            let button = row_button(ui, room, id.with(index), icon, verb, node);
            if button.on_hover_text(verb).clicked() && !set.remove(&entity) {
                set.insert(entity);
            }
        }

        let color = match node.origin {
            Origin::Document => palette.text,
            Origin::Prefab(_) | Origin::InPrefab => palette.prefab,
            Origin::Spawned => palette.good,
        };
        let (icon, tint) = match (&node.origin, node.look) {
            (Origin::Prefab(_), _) => (Icon::Package, palette.prefab),
            _ if view.outline.model_node(entity).is_some() => (Icon::Bone, palette.accent),
            (_, Look::Empty) => (Icon::CircleDashed, palette.weak),
            (_, Look::Mesh) => (Icon::Box, palette.accent),
            (_, Look::Sprite) => (Icon::Image, palette.accent),
            (_, Look::Text) => (Icon::Type, palette.accent),
            (_, Look::Decal) => (Icon::Stamp, palette.accent),
            (_, Look::Particles) => (Icon::Sparkles, palette.warning),
            (_, Look::Environment) => (Icon::CloudSun, palette.good),
            (_, Look::Light) => (Icon::Lightbulb, palette.warning),
            (_, Look::Camera) => (Icon::Video, palette.good),
        };
        let fade = if dimmed { 0.45 } else { 1.0 };
        let (tint, color) = (tint.gamma_multiply(fade), color.gamma_multiply(fade));
        paint_label(ui, label, (icon, tint), node.name, color);
        if self.renaming.as_ref().is_some_and(|it| it.entity == entity) {
            self.name_field(ui, rect.with_min_x(label.left() + 21.0), node, actions);
        }

        if response.double_clicked() && self.anchor == Some(entity) {
            actions.push(UiAction::Frame);
        } else if response.clicked() {
            self.click(view, entity, ui.input(|input| input.modifiers), actions);
        } else if response.secondary_clicked() && !selected {
            self.click(view, entity, Modifiers::NONE, actions);
        } else if response.drag_started_by(egui::PointerButton::Primary) {
            let entities = if selected {
                view.selection.clone()
            } else {
                vec![entity]
            };
            DragAndDrop::set_payload(ui.ctx(), DragPayload::Entities(entities));
        }
        response.context_menu(|ui| {
            // It sets the style of a menu, so it comes first.
            menus::show(ui, &menus::entity_context(view, true), actions);
            model_nodes::submenu(ui, &view.outline, entity, &mut self.node_search, actions);
        });
        self.drop_on_row(ui, rect.with_min_x(left), entity, &view.outline, actions);
    }

    fn name_field(&mut self, ui: &mut Ui, rect: Rect, node: Node, actions: &mut Vec<UiAction>) {
        let Some(renaming) = &mut self.renaming else {
            return;
        };
        let id = Id::unique("entity name");
        if !std::mem::replace(&mut renaming.started, true) {
            focus_and_select(ui, id, 0..renaming.text.chars().count());
        }
        let field = TextEdit::singleline(&mut renaming.text).id(id);
        let field = field.align(egui::Align2::LEFT_CENTER);
        let field = ui.place(rect, field).accessible_name("New name");
        if !ui.memory(|memory| memory.has_focus(field.id)) {
            if renaming.text != node.name && !ui.input(|input| input.key_pressed(Key::Escape)) {
                let (entity, name) = (renaming.entity, renaming.text.clone());
                actions.push(Command::Rename { entity, name }.into());
            }
            self.renaming = None;
        }
    }

    fn click(
        &mut self,
        view: &View,
        entity: Entity,
        modifiers: Modifiers,
        actions: &mut Vec<UiAction>,
    ) {
        let outline = &view.outline;
        let anchor = self.anchor.filter(|anchor| self.selected.contains(anchor));
        let anchor = anchor.or(view.selection.last().copied());
        let range = anchor
            .filter(|_| modifiers.shift)
            .and_then(|anchor| self.row_of(outline, anchor))
            .zip(self.row_of(outline, entity));
        let selection = if let Some((from, to)) = range {
            let mut between: Vec<_> = (from.min(to)..=from.max(to))
                .filter_map(|row| Some(self.get(outline, row)?.0))
                .collect();
            if to < from {
                between.reverse();
            }
            between
        } else if modifiers.command {
            let others = view.selection.iter().copied().filter(|&it| it != entity);
            let added = (!self.selected.contains(&entity)).then_some(entity);
            others.chain(added).collect()
        } else {
            vec![entity]
        };
        self.anchor = range.and(anchor).or(Some(entity));
        actions.push(Command::Select(selection).into());
    }

    fn arrow_keys(&mut self, ui: &Ui, view: &View, actions: &mut Vec<UiAction>) {
        let (outline, Some(&active)) = (&view.outline, view.selection.last()) else {
            return;
        };
        let keys = [
            Key::ArrowUp,
            Key::ArrowDown,
            Key::ArrowLeft,
            Key::ArrowRight,
        ];
        let is_pressed = |key: &Key| ui.input(|input| input.key_pressed(*key));
        let Some(key) = keys.into_iter().find(is_pressed) else {
            return;
        };
        let neighbour = |step| {
            let row = self.row_of(outline, active)?.checked_add_signed(step)?;
            Some(self.get(outline, row)?.0)
        };
        let target = match key {
            Key::ArrowUp => neighbour(-1),
            Key::ArrowDown => neighbour(1),
            Key::ArrowLeft
                if !self.rows.is_open(active) || outline.children(Some(active)).is_empty() =>
            {
                outline.parent(active)
            }
            _ => return self.set_open(active, key == Key::ArrowRight),
        };
        if let Some(target) = target {
            let mut modifiers = Modifiers::NONE;
            modifiers.shift = ui.input(|input| input.modifiers.shift);
            self.click(view, target, modifiers, actions);
        }
    }
}

fn row_button(ui: &Ui, rect: Rect, id: Id, icon: Option<Icon>, verb: &str, node: Node) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response
        .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", node.name)));
    if let Some(icon) = icon {
        let color = Palette::of(ui).text_or_weak(response.hovered());
        paint_icon(ui, rect.center(), icon, 13.0, color);
    }
    response
}
