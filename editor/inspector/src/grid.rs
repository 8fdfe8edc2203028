//! A layout's rows and tables: how wide each cell is, and drawing the cells side by side.

use egui::{Id, Rect, Role, ScrollArea, Sense, Shape, Ui, UiBuilder, WidgetInfo, vec2};
use tenon_form::{FormControl, FormPart, LayoutItem, LayoutTable};
use tenon_schema::Element;
use tenon_widgets::Palette;

use crate::layout::{LayoutPass, MEASURED_ROWS, Placement, heading, problem};
use crate::panel::PanelFrame;
use crate::row::{BUTTON, INDENT, LABEL_SHARE, MARK, line_height, paint_text};
use crate::widths::{label_end, least_width, text_width};

/// Between two cells, and at a table's sides.
const GAP: f32 = 6.0;
/// Text wraps to this width before its row does, or its table scrolls sideways.
const NARROW_TEXT: f32 = 96.0;

/// The widths that suit an element.
#[derive(Clone, Copy, Default)]
struct Extent {
    least: f32,
    wanted: f32,
    /// Whether it has a use for more.
    grows: bool,
}

impl Extent {
    fn fixed(wanted: f32, narrow: f32) -> Self {
        Self {
            least: wanted.min(narrow),
            wanted,
            grows: false,
        }
    }

    fn growing(least: f32) -> Self {
        Self {
            least,
            wanted: least * 1.25,
            grows: true,
        }
    }

    fn join(self, other: Self, join: fn(f32, f32) -> f32) -> Self {
        Self {
            least: join(self.least, other.least),
            wanted: join(self.wanted, other.wanted),
            grows: self.grows || other.grows,
        }
    }

    fn beside(self, other: Self) -> Self {
        self.join(other, |left, right| left + GAP + right)
    }
}

/// Shares `room` among cells. They take more only if their least widths do.
fn widths(extents: &[Extent], room: f32) -> Vec<f32> {
    let all = (extents.iter().copied().reduce(Extent::beside)).unwrap_or_default();
    let growing = extents.iter().filter(|it| it.grows).count() as f32;
    let width = |it: &Extent| match room {
        _ if room >= all.wanted && it.grows => it.wanted + (room - all.wanted) / growing,
        _ if room >= all.wanted => it.wanted,
        _ if room <= all.least => it.least,
        _ => egui::lerp(
            it.least..=it.wanted,
            (room - all.least) / (all.wanted - all.least),
        ),
    };
    extents.iter().map(|it| width(it).floor()).collect()
}

impl PanelFrame<'_> {
    /// Elements side by side. Those that do not fit go on to another line.
    pub fn row<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        elements: &'f [Element],
        id: Id,
        placement: Placement,
    ) {
        let placement = match placement {
            Placement::Line => Placement::Row,
            other => other,
        };
        let room = ui.available_width();
        let (mut lines, mut used) = (Vec::<Vec<_>>::new(), f32::INFINITY);
        for (index, element) in elements.iter().enumerate() {
            let Some(mut extent) = self.extent(ui, pass, element, placement) else {
                continue;
            };
            extent.least = extent.least.min(room);
            used += GAP + extent.least;
            match lines.last_mut().filter(|_| used <= room) {
                Some(line) => line.push((index, extent)),
                None => {
                    lines.push(vec![(index, extent)]);
                    used = extent.least;
                }
            }
        }
        self.visible_items(ui, id, lines.len(), None, |panel, ui, line| {
            let (indices, extents): (Vec<_>, Vec<_>) = lines[line].iter().copied().unzip();
            let cells = indices.into_iter().map(|at| (&elements[at], id.with(at)));
            panel.cells(ui, pass, cells, &widths(&extents, room), placement);
        });
    }

    pub fn table<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        table: &LayoutTable<'f>,
        id: Id,
    ) {
        let widths = widths(
            &self.columns(ui, pass, table),
            ui.available_width() - 2.0 * GAP,
        );
        let width = widths.iter().fold(GAP, |sum, width| sum + width + GAP);
        let width = width.max(ui.available_width());
        ScrollArea::horizontal().id_salt(id).show(ui, |ui| {
            ui.set_width(width);
            if table.has_titles() {
                titles(ui, table, &widths, id);
            }
            self.scrolled(ui, pass, id, |panel, ui, pass| {
                panel.visible_items(ui, id, table.rows.len(), None, |panel, ui, index| {
                    let (stripe, top) = (ui.painter().add(Shape::Noop), ui.cursor().min.y);
                    let cells = table.rows[index].iter().enumerate();
                    let cells = cells.map(|(column, cell)| (cell, id.with((index, column))));
                    let room = ui.available_rect_before_wrap();
                    let inside = UiBuilder::new().max_rect(room.with_min_x(room.min.x + GAP));
                    ui.scope_builder(inside, |ui| {
                        panel.cells(ui, pass, cells, &widths, Placement::Table)
                    });
                    if index % 2 == 1 {
                        let bottom = ui.cursor().min.y - 2.0;
                        let rect = Rect::from_x_y_ranges(room.x_range(), top - 1.0..=bottom);
                        let fill = Palette::of(ui).raised.gamma_multiply(0.6);
                        ui.painter()
                            .set(stripe, Shape::rect_filled(rect, 3.0, fill));
                    }
                });
            });
        });
    }

    /// What suits each column, going by its title and by rows from all over the table.
    fn columns<'f>(&self, ui: &Ui, pass: &LayoutPass<'f>, table: &LayoutTable<'f>) -> Vec<Extent> {
        let title = |column| Extent::fixed(text_width(ui, &*table.title(column)), NARROW_TEXT);
        let mut columns = Vec::from_iter((0..table.column_count()).map(title));
        let step = table.rows.len().div_ceil(MEASURED_ROWS).max(1);
        for row in table.rows.iter().step_by(step).chain(table.rows.last()) {
            for (column, cell) in columns.iter_mut().zip(row) {
                let extent = self.extent(ui, pass, cell, Placement::Table);
                *column = column.join(extent.unwrap_or_default(), f32::max);
            }
        }
        let any_grows = columns.iter().any(|column| column.grows);
        for column in &mut columns {
            // A row that was not measured may need a little more.
            column.least = column.least.max(BUTTON);
            column.wanted = column.wanted.max(BUTTON) + GAP;
            column.grows |= !any_grows;
        }
        columns
    }

    fn cells<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        cells: impl Iterator<Item = (&'f Element, Id)>,
        widths: &[f32],
        placement: Placement,
    ) {
        let label_end = std::mem::take(&mut self.label_end);
        let (mut at, mut height) = (ui.cursor().min, line_height(ui));
        for ((element, id), &width) in cells.zip(widths) {
            let rect = Rect::from_min_size(at, vec2(width, line_height(ui)));
            if rect.x_range().intersects(ui.clip_rect().x_range()) {
                let mut cell = ui.new_child(UiBuilder::new().max_rect(rect));
                self.element(&mut cell, pass, element, id, placement);
                height = height.max(cell.min_rect().height());
            }
            at.x += width + GAP;
        }
        ui.allocate_space(vec2(ui.available_width(), height));
        self.label_end = label_end;
    }

    /// `None` for an element that does not show.
    fn extent<'f>(
        &self,
        ui: &Ui,
        pass: &LayoutPass<'f>,
        element: &'f Element,
        placement: Placement,
    ) -> Option<Extent> {
        let text = |width| Extent::fixed(width, NARROW_TEXT);
        Some(match self.peek(pass, element) {
            LayoutItem::Hidden => return None,
            LayoutItem::Label(label) => text(text_width(ui, &*label)),
            LayoutItem::Heading(label) => text(text_width(ui, heading(&label))),
            LayoutItem::Problem(label) => text(text_width(ui, problem(&label))),
            LayoutItem::Unread => text(2.0 * BUTTON),
            LayoutItem::Separator => Extent::growing(GAP),
            LayoutItem::Button(button) => {
                let padding = 2.0 * ui.spacing().button_padding.x;
                Extent::fixed(text_width(ui, &*button.label) + padding, 3.0 * NARROW_TEXT)
            }
            LayoutItem::Picture(path, height) => text(self.pictures.size(path, height).x),
            LayoutItem::Field(part) => self.field_extent(ui, &part, placement),
            LayoutItem::Row(elements) => {
                let extents =
                    (elements.iter()).filter_map(|it| self.extent(ui, pass, it, placement));
                extents.reduce(Extent::beside)?
            }
            LayoutItem::Plot(..) => Extent::growing(120.0),
            LayoutItem::List(_) | LayoutItem::Table(_) | LayoutItem::Attributes => {
                Extent::growing(200.0)
            }
        })
    }

    fn field_extent(&self, ui: &Ui, part: &FormPart, placement: Placement) -> Extent {
        let control = match least_width(part) {
            0.0 => return Extent::growing(200.0),
            width => width,
        };
        let least = match placement {
            Placement::Table if self.folds(part) => INDENT + control,
            Placement::Table if part.kind() == FormControl::Bool => {
                return Extent::fixed(MARK + control + BUTTON, f32::INFINITY);
            }
            Placement::Table => MARK + control,
            _ => {
                let rest = control + BUTTON + 2.0;
                (label_end(ui, part) + rest).max(rest / (1.0 - LABEL_SHARE))
            }
        };
        Extent::growing(least)
    }
}

fn titles(ui: &mut Ui, table: &LayoutTable, widths: &[f32], id: Id) {
    let (_, bar) = ui.allocate_space(vec2(ui.available_width(), line_height(ui)));
    let palette = Palette::of(ui);
    ui.painter().rect_filled(bar, 3.0, palette.raised);
    let mut left = bar.min.x + GAP;
    for (column, width) in widths.iter().enumerate() {
        let rect = bar.with_min_x(left).with_max_x(left + width);
        left += width + GAP;
        let title = table.title(column);
        if ui.is_rect_visible(rect) && !title.is_empty() {
            let response = ui.interact(rect, id.with(("title", column)), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::ColumnHeader, true, &title));
            if paint_text(ui, rect, &*title, palette.weak) {
                response.on_hover_text(&*title);
            }
        }
    }
}
