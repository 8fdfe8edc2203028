//! Lists, arrays and maps. Only the items in sight are drawn.

use egui::{CursorIcon, DragAndDrop, Id, Rect, Sense, Ui};
use tenon_core::Edit;
use tenon_form::FormPart;
use tenon_schema::{Shape, Step};
use tenon_widgets::{Icon, glyph};

use crate::entry::{EntryBox, MIXED};
use crate::panel::{PanelFrame, SendTime, layout_id};
use crate::row::{BUTTON, RowLayout, cut_right, icon_button, line_height, paint_weak};

/// The drag payload of an item on its way to another place in its list.
struct DraggedListItem {
    list: Id,
    from: usize,
}

impl PanelFrame<'_> {
    /// How many items there are, and the button that adds one.
    pub fn count(&mut self, ui: &mut Ui, mut rect: Rect, part: &FormPart) {
        let count = part.total();
        let mixed = part.totals().any(|total| total != count);
        if !part.read_only && !mixed && !matches!(part.shape, Shape::Array(..)) {
            let (id, name) = (self.id(part, "add"), format!("Add to {}", part.name));
            if icon_button(ui, cut_right(&mut rect, BUTTON), id, Icon::Plus, &name).clicked() {
                let add = part.add_item(&mut self.memory.paging);
                self.send(SendTime::Now, add);
                let fold = layout_id(part.form, &part.path, "fold");
                self.memory.folds.insert(fold, true);
            }
        }
        let text = match count {
            _ if mixed => format!("{MIXED} items"),
            0 => "Empty".into(),
            1 => "1 item".into(),
            _ => format!("{count} items"),
        };
        paint_weak(ui, rect, text);
    }

    pub fn items(&mut self, ui: &mut Ui, list: &FormPart) {
        self.pager(ui, list);
        let count = list.total();
        let page = self.memory.paging.page_of(list);
        let (first, on_page) = (page.first, page.child_count());
        let id = self.id(list, "items");
        let moving =
            DragAndDrop::payload::<DraggedListItem>(ui.ctx()).filter(|moving| moving.list == id);
        let held = match self.step_with_keyboard(list) {
            Some(Step::Index(index)) => index.checked_sub(first),
            _ => None,
        };
        let resizes = !list.read_only && matches!(list.shape, Shape::List(_));
        let mut edit = None;
        let heights = layout_id(list.form, &list.path, "items");
        self.visible_items(ui, heights, on_page, held, |panel, ui, place| {
            let index = first + place;
            let Some(item) = page.child(place) else {
                return;
            };
            let mut row = panel.row_for(ui, &item, true);
            let mut sense = Sense::CLICK;
            if !list.read_only {
                let grip = row.label.with_max_x(row.label.min.x + 14.0);
                paint_weak(ui, grip.expand(2.0), glyph(Icon::GripVertical));
                row.label.min.x = grip.max.x;
                sense |= Sense::DRAG;
            }
            let label = panel.label(ui, &row, &item, sense);
            if !list.read_only {
                label.dnd_set_drag_payload(DraggedListItem {
                    list: id,
                    from: index,
                });
                let grip = label.clone().on_hover_cursor(CursorIcon::Grab);
                grip.context_menu(|ui| {
                    let move_to = |to| Edit::MoveItem(index, to);
                    let moves = [
                        ("Move Up", index > 0, move_to(index.saturating_sub(1))),
                        ("Move Down", index + 1 < count, move_to(index + 1)),
                        ("Insert Above", resizes, Edit::InsertItem(index)),
                    ];
                    for (text, enabled, chosen) in moves {
                        if ui.add_enabled(enabled, egui::Button::new(text)).clicked() {
                            edit = Some(chosen);
                        }
                    }
                });
            }
            if resizes && panel.remove_button(ui, &mut row, &item) {
                edit = Some(Edit::RemoveItem(index));
            }
            panel.contents(ui, &row, &item, label.clicked());
            if let Some(moving) = &moving {
                let rect = row.whole.with_max_y(ui.cursor().min.y);
                let to = drop_gap(ui, rect, place, on_page)
                    .map(|gap| first + gap - usize::from(first + gap > moving.from));
                if let Some(to) = to.filter(|&to| to != moving.from) {
                    edit = Some(Edit::MoveItem(moving.from, to));
                }
            }
        });
        if let Some(edit) = edit {
            self.send(SendTime::Now, list.edit(edit));
        }
    }

    pub fn entries(&mut self, ui: &mut Ui, map: &FormPart) {
        self.pager(ui, map);
        let map = &self.memory.paging.page_of(map);
        let entries = map.value().as_map().unwrap_or_default();
        let held = match self.step_with_keyboard(map) {
            Some(Step::Key(held)) => entries.iter().position(|(key, _)| *key == held),
            _ => None,
        };
        let heights = layout_id(map.form, &map.path, "items");
        self.visible_items(ui, heights, entries.len(), held, |panel, ui, index| {
            let Some(item) = map.child(index) else {
                return;
            };
            let key = &item.label;
            let mut row = panel.row_for(ui, &item, true);
            let entry = EntryBox {
                address: panel.address(&item, "key"),
                rect: row.label,
                name: &format!("{} Key", item.name),
                mixed: false,
                read_only: map.read_only,
            };
            let typed = panel.text_entry(ui, &entry, key, false);
            if let Some(typed) = typed.filter(|typed| typed != key) {
                let rename = map.edit(Edit::RenameKey(key.clone(), typed));
                panel.send(SendTime::TypingEnds, rename);
            }
            if !map.read_only && panel.remove_button(ui, &mut row, &item) {
                panel.send(SendTime::Now, map.edit(Edit::RemoveKey(key.clone())));
            }
            let arrow = ui.interact(row.arrow, panel.id(&item, "label"), Sense::CLICK);
            panel.contents(ui, &row, &item, arrow.clicked());
        });
    }

    fn remove_button(&self, ui: &Ui, row: &mut RowLayout, item: &FormPart) -> bool {
        let name = format!("Remove {}", item.name);
        let rect = cut_right(&mut row.control, BUTTON);
        icon_button(ui, rect, self.id(item, "remove"), Icon::Minus, &name).clicked()
    }

    /// The step from `outer` towards the control that the user is typing in.
    fn step_with_keyboard(&self, outer: &FormPart) -> Option<Step> {
        let address = &self.memory.typing.as_ref()?.address;
        let inside = address.type_name == outer.form.block.type_name
            && address.path.starts_with(&outer.path);
        let step = address.path.0.get(outer.path.0.len());
        step.filter(|_| inside).cloned()
    }

    /// Draws the items that are in sight, and the `held` one. The rest take the room that they last did.
    pub fn visible_items(
        &mut self,
        ui: &mut Ui,
        id: Id,
        count: usize,
        held: Option<usize>,
        mut draw: impl FnMut(&mut Self, &mut Ui, usize),
    ) {
        let mut heights = self.memory.heights.remove(&id).unwrap_or_default();
        heights.resize(count, line_height(ui) + ui.spacing().item_spacing.y);
        // The margin gives Tab a control to go to.
        let sight = ui.clip_rect().y_range().expand(60.0);
        let (mut top, mut skipped) = (ui.cursor().min.y, 0.0);
        for (index, height) in heights.iter_mut().enumerate() {
            if held == Some(index)
                || top + skipped <= sight.max && top + skipped + *height >= sight.min
            {
                ui.add_space(std::mem::take(&mut skipped));
                let before = ui.cursor().min.y;
                draw(self, ui, index);
                top = ui.cursor().min.y;
                *height = top - before;
            } else {
                skipped += *height;
            }
        }
        ui.add_space(skipped);
        self.memory.heights.insert(id, heights);
    }
}

/// Marks the gap beside an item that the pointer is nearest, and gives it once the item is dropped.
fn drop_gap(ui: &Ui, item: Rect, index: usize, count: usize) -> Option<usize> {
    let pointer = ui.input(|input| input.pointer.interact_pos());
    let pointer = pointer.filter(|at| item.x_range().contains(at.x))?;
    let beyond =
        index > 0 && pointer.y < item.min.y || index + 1 < count && pointer.y >= item.max.y;
    if beyond {
        return None;
    }
    let after = pointer.y > item.center().y;
    let y = if after { item.max.y } else { item.min.y } - 1.5;
    ui.painter()
        .hline(item.x_range(), y, (2.0, ui.visuals().hyperlink_color));
    ui.input(|input| input.pointer.any_released())
        .then_some(index + usize::from(after))
}
