//! Draws the layout that a plugin gives in place of its usual form. Only what is in sight is drawn.

use egui::{Button, Color32, Id, RichText, Role, ScrollArea, Sense, TextStyle, TextWrapMode};
use egui::{Ui, UiBuilder, WidgetInfo, WidgetText, pos2, vec2};
use tenon_form::{ComponentForm, LayoutButton, LayoutItem, Paging};
use tenon_schema::{Element, Path};
use tenon_widgets::{Icon, Palette, glyph, with_tooltip};

use crate::graph;
use crate::panel::{PanelFrame, SendTime, layout_id};
use crate::row::{label_start, line_height};

/// How many of a list's or a table's rows decide the widths of all.
pub(crate) const MEASURED_ROWS: usize = 24;

/// One layout, while it is drawn.
pub(crate) struct LayoutPass<'f> {
    pub form: &'f ComponentForm<'f>,
    /// The parts drawn so far, each with the number that tells it from others that overlap it.
    drawn: Vec<(Path, usize)>,
    /// Whether a list or a table round here scrolls.
    in_scroll_area: bool,
    /// The height from which one does.
    scroll_height: f32,
}

/// What an element is in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// A line of its own, where it lines up with the labels of fields.
    Line,
    Row,
    /// A table, whose titles stand for the labels of fields.
    Table,
}

impl PanelFrame<'_> {
    pub fn layout<'f>(&mut self, ui: &mut Ui, form: &'f ComponentForm, elements: &'f [Element]) {
        let pass = &mut LayoutPass {
            form,
            // The runtime state has its own section below.
            drawn: form.runtime_state().map(|part| (part.path, 0)).collect(),
            in_scroll_area: false,
            scroll_height: (ui.clip_rect().height() * 0.6).max(8.0 * line_height(ui)),
        };
        let id = layout_id(form, &Path::default(), "layout");
        self.column(ui, pass, elements, id, Placement::Line);
    }

    fn column<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        elements: &'f [Element],
        id: Id,
        placement: Placement,
    ) {
        let measured = elements.iter().take(MEASURED_ROWS);
        let fields = Vec::from_iter(measured.filter_map(|it| match self.peek(pass, it) {
            LayoutItem::Field(part) => Some(part),
            _ => None,
        }));
        self.aligned(ui, &fields, |panel, ui| {
            panel.visible_items(ui, id, elements.len(), None, |panel, ui, index| {
                panel.element(ui, pass, &elements[index], id.with(index), placement);
            });
        });
    }

    /// Resolves an element only to measure it, which asks the core for nothing.
    pub fn peek<'f>(&self, pass: &LayoutPass<'f>, element: &'f Element) -> LayoutItem<'f> {
        (pass.form).resolve(element, self.view, &mut Paging::default())
    }

    pub fn element<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        element: &'f Element,
        id: Id,
        placement: Placement,
    ) {
        let item = (pass.form).resolve(element, self.view, &mut self.memory.paging);
        let indents_itself = match &item {
            LayoutItem::Hidden => return,
            LayoutItem::Row(elements) => matches!(elements.first(), Some(Element::Field(_))),
            LayoutItem::Field(_) | LayoutItem::Attributes | LayoutItem::List(_) => true,
            _ => false,
        };
        let mut room = ui.available_rect_before_wrap();
        if placement == Placement::Line && !indents_itself {
            room.min.x = (room.min.x + label_start(0)).min(room.max.x);
        }
        let builder = UiBuilder::new().scope_id(id.with(self.selection_id));
        ui.scope_builder(builder.max_rect(room), |ui| {
            self.item(ui, pass, item, id, placement)
        });
    }

    fn item<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        item: LayoutItem<'f>,
        id: Id,
        placement: Placement,
    ) {
        let (form, palette, own_id) = (pass.form, Palette::of(ui), id.with("element"));
        match item {
            LayoutItem::Label(text) => wrapped(ui, own_id, &*text, palette.text),
            LayoutItem::Heading(text) => {
                wrapped(ui, own_id, heading(&text), ui.visuals().strong_text_color())
            }
            LayoutItem::Problem(text) => wrapped(ui, own_id, problem(&text), palette.error),
            LayoutItem::Unread => wrapped(ui, own_id, "…", palette.weak),
            LayoutItem::Separator => {
                let is_alone = placement == Placement::Line;
                let height = if is_alone { 7.0 } else { line_height(ui) };
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
                (ui.painter()).hline(rect.x_range(), rect.center().y, (1.0, palette.line));
            }
            LayoutItem::Row(elements) => self.row(ui, pass, elements, id, placement),
            LayoutItem::List(elements) => self.scrolled(ui, pass, id, |panel, ui, pass| {
                panel.column(ui, pass, elements, id, placement)
            }),
            LayoutItem::Table(table) => self.table(ui, pass, &table, id),
            LayoutItem::Button(button) => self.button(ui, form, &button),
            LayoutItem::Field(part) => self.apart(pass, &part.path, |panel| match placement {
                Placement::Table => panel.bare_part(ui, &part),
                _ => panel.part(ui, &part),
            }),
            LayoutItem::Attributes => self.apart(pass, &Path::default(), |panel| {
                panel.attributes(ui, form);
                panel.actions(ui, form);
            }),
            LayoutItem::Picture(path, height) => self.pictures.ui(ui, own_id, path, height),
            LayoutItem::Plot(title, values) => graph::plot(ui, own_id, &title, values),
            LayoutItem::Hidden => {}
        }
    }

    fn button(&mut self, ui: &mut Ui, form: &ComponentForm, button: &LayoutButton) {
        let widget = Button::new(&*button.label).truncate();
        let response = ui.add_enabled(button.is_enabled(), widget);
        if with_tooltip(response, button.tooltip()).clicked() {
            self.send(SendTime::Now, button.press(form));
        }
    }

    /// Controls are named by what they edit, so a part that shows twice needs other names.
    fn apart(&mut self, pass: &mut LayoutPass, path: &Path, draw: impl FnOnce(&mut Self)) {
        let overlapping = pass.drawn.iter();
        let overlapping =
            overlapping.filter(|(it, _)| it.starts_with(path) || path.starts_with(it));
        let number = overlapping.map(|(_, number)| number + 1).max();
        pass.drawn.push((path.clone(), number.unwrap_or(0)));
        let usual = self.selection_id;
        self.selection_id = number.map_or(usual, |number| usual.with(number));
        draw(self);
        self.selection_id = usual;
    }

    /// Has `draw` fill an area that scrolls once it would take most of the panel.
    pub fn scrolled<'f>(
        &mut self,
        ui: &mut Ui,
        pass: &mut LayoutPass<'f>,
        id: Id,
        draw: impl FnOnce(&mut Self, &mut Ui, &mut LayoutPass<'f>),
    ) {
        if std::mem::replace(&mut pass.in_scroll_area, true) {
            return draw(self, ui, pass);
        }
        let most = pass.scroll_height;
        let area = ScrollArea::vertical()
            .id_salt(id)
            .auto_shrink([false, true]);
        (area.max_height(most).min_scrolled_height(most)).show(ui, |ui| draw(self, ui, pass));
        pass.in_scroll_area = false;
    }
}

pub(crate) fn heading(text: &str) -> RichText {
    RichText::new(text).size(15.0)
}

pub(crate) fn problem(text: &str) -> String {
    format!("{} {text}", glyph(Icon::TriangleAlert))
}

/// Text on as many lines as it needs. The first is level with the controls beside it.
fn wrapped(ui: &mut Ui, id: Id, text: impl Into<WidgetText>, color: Color32) {
    let (wrap, width) = (Some(TextWrapMode::Wrap), ui.available_width());
    let galley = text.into().into_galley(ui, wrap, width, TextStyle::Body);
    let first_line = galley.size().y / galley.rows.len().max(1) as f32;
    let margin = ((line_height(ui) - first_line) / 2.0).max(0.0);
    let (_, rect) = ui.allocate_space(vec2(width, galley.size().y + 2.0 * margin));
    let response = ui.interact(rect, id, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, galley.text()));
    (ui.painter()).galley(pos2(rect.min.x, rect.min.y + margin), galley, color);
}
