//! Lays out fields in tabs and sections, and each part with what is inside it.

use egui::{RichText, Role, Sense, TextStyle, TextWrapMode, Ui, WidgetInfo, WidgetText};
use tenon_form::{FormControl, FormPart};
use tenon_schema::Path;

use crate::panel::{PanelFrame, layout_id};
use crate::row::{RowLayout, paint_arrow, paint_text, warning};

/// A list with more items than this starts folded.
const LONG_LIST: usize = 32;

impl PanelFrame<'_> {
    /// Shows the fields of the component or the struct at `path`.
    pub fn fields(&mut self, ui: &mut Ui, path: &Path, mut fields: Vec<FormPart>) {
        let Some(depth) = fields.first().map(|field| field.depth) else {
            return;
        };
        for field in fields.iter_mut().filter(|it| !it.hints.group.is_empty()) {
            field.depth += 1;
        }
        self.aligned(ui, &fields, |panel, ui| {
            panel.tabs(ui, path, &fields, depth)
        });
    }

    /// Shows parts below one another, whatever their tabs and sections.
    pub fn parts(&mut self, ui: &mut Ui, parts: &[FormPart]) {
        self.aligned(ui, parts, |panel, ui| {
            parts.iter().for_each(|part| panel.part(ui, part));
        });
    }

    fn tabs(&mut self, ui: &mut Ui, path: &Path, fields: &[FormPart], depth: usize) {
        let mut tabs = distinct(fields.iter().map(|field| field.hints.category.as_str()));
        tabs.retain(|tab| !tab.is_empty());
        self.sections(ui, path, fields, "", depth);
        let Some(&first) = tabs.first() else { return };
        let id = layout_id(fields[0].form, path, "tabs");
        let remembered = self.memory.tabs.get(&id);
        let remembered = remembered.and_then(|name| tabs.iter().find(|&tab| name == tab));
        let mut chosen = *remembered.unwrap_or(&first);
        ui.horizontal_wrapped(|ui| {
            ui.add_space(12.0 + 10.0 * depth as f32);
            for tab in tabs {
                if ui.selectable_value(&mut chosen, tab, tab).clicked() {
                    self.memory.tabs.insert(id, tab.into());
                }
            }
        });
        self.sections(ui, path, fields, chosen, depth);
    }

    fn sections(&mut self, ui: &mut Ui, path: &Path, fields: &[FormPart], tab: &str, depth: usize) {
        let on_tab = || fields.iter().filter(|field| field.hints.category == tab);
        for field in on_tab().filter(|field| field.hints.group.is_empty()) {
            self.part(ui, field);
        }
        for group in distinct(on_tab().map(|field| field.hints.group.as_str())) {
            let id = layout_id(fields[0].form, path, "group").with((tab, group));
            if !group.is_empty() && self.section(ui, id, group, depth) {
                for field in on_tab().filter(|field| field.hints.group == group) {
                    self.part(ui, field);
                }
            }
        }
    }

    /// A heading that folds. Returns whether it is open.
    pub fn section(&mut self, ui: &mut Ui, id: egui::Id, title: &str, depth: usize) -> bool {
        let row = RowLayout::allocate(ui, depth);
        let response = ui.interact(row.whole, id.with(self.selection_id), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
        let open = self.fold(ui, id, true, response.clicked());
        paint_arrow(ui, row.arrow, open);
        let (rect, color) = (
            row.label.union(row.control),
            ui.visuals().strong_text_color(),
        );
        paint_text(ui, rect, RichText::new(title), color);
        open
    }

    pub fn part(&mut self, ui: &mut Ui, part: &FormPart) {
        let row = self.row_for(ui, part, false);
        let label = self.label(ui, &row, part, Sense::CLICK);
        self.contents(ui, &row, part, label.clicked());
    }

    /// Shows a part without its label, as in a table.
    pub fn bare_part(&mut self, ui: &mut Ui, part: &FormPart) {
        let mut row = RowLayout::bare(ui, self.folds(part), !part.read_only && part.is_set());
        self.fit_text(ui, &mut row, part, 0.0);
        let label = self.label(ui, &row, part, Sense::CLICK);
        self.contents(ui, &row, part, label.clicked());
    }

    /// Gives text of several lines as much height as it needs, beside a button of this width.
    pub fn fit_text(&mut self, ui: &mut Ui, row: &mut RowLayout, part: &FormPart, button: f32) {
        let mut inner = part.innermost();
        if inner.kind() == FormControl::Text {
            inner = self.memory.paging.page_of(&inner);
        }
        let Some(text) = inner.text().filter(|_| is_multiline(&inner)) else {
            return;
        };
        let address = self.address(part, "value");
        let text = self.typing_at(&address).map_or(text, |typing| &typing.text);
        // A little less than the box, which may share its row with checkboxes.
        let width = row.control.width() - button - 16.0 - 22.0 * inner.options as f32;
        let wrap = Some(TextWrapMode::Wrap);
        let galley = WidgetText::from(text).into_galley(ui, wrap, width, TextStyle::Body);
        let least = 3.0 * ui.text_style_height(&TextStyle::Body);
        row.heighten(ui, galley.size().y.max(least) + 6.0);
    }

    /// Whether the part has rows of its own inside it.
    pub fn folds(&self, part: &FormPart) -> bool {
        self.opens_at_first(&part.innermost()).is_some()
    }

    /// Fills a row's control, and shows what is inside the part below it.
    pub fn contents(&mut self, ui: &mut Ui, row: &RowLayout, part: &FormPart, toggled: bool) {
        self.control(ui, row.control.with_max_y(row.whole.max.y), part);
        let inner = part.innermost();
        let open = self.opens_at_first(&inner).is_some_and(|at_first| {
            let id = layout_id(part.form, &part.path, "fold");
            let open = self.fold(ui, id, at_first, toggled);
            paint_arrow(ui, row.arrow, open);
            open
        });
        part.flag(!open).inspect(|text| warning(ui, text));
        if open {
            self.child_rows(ui, &inner);
        } else if inner.kind() == FormControl::Text {
            self.pager(ui, &inner);
        }
    }

    /// `None` if the part has no rows of its own inside it.
    fn opens_at_first(&self, part: &FormPart) -> Option<bool> {
        match part.kind() {
            FormControl::Unread | FormControl::Color | FormControl::Keys | FormControl::Timer => {
                Some(false)
            }
            FormControl::List | FormControl::Map | FormControl::Tuple => {
                // A fold must not close by itself as its list grows.
                let id = layout_id(part.form, &part.path, "items");
                let count = part.totals().last().filter(|&count| count > 0)?;
                Some(count <= LONG_LIST || self.memory.heights.contains_key(&id))
            }
            FormControl::Struct(_) => part.children().next().map(|_| true),
            FormControl::Enum(_) => part.child(0).map(|_| true),
            _ => None,
        }
    }

    fn child_rows(&mut self, ui: &mut Ui, part: &FormPart) {
        match part.kind() {
            FormControl::Unread => {
                let page = self.memory.paging.page_of(part);
                // Its own row had no variant to show.
                if let FormControl::Enum(_) = page.kind() {
                    let row = self.aligned_row(ui, part.depth + 1);
                    self.control(ui, row.control, &page);
                }
                if page.kind() != FormControl::Unread {
                    self.child_rows(ui, &page);
                }
            }
            FormControl::Color => self.channels(ui, part),
            FormControl::Keys => self.key_editor(ui, part),
            FormControl::List => self.items(ui, part),
            FormControl::Map => self.entries(ui, part),
            FormControl::Struct(_) => self.fields(ui, &part.path, part.children().collect()),
            FormControl::Enum(_) => match part.child(0) {
                // The variant's picker is their heading.
                Some(mut data)
                    if matches!(data.kind(), FormControl::Tuple | FormControl::Struct(_)) =>
                {
                    (data.depth, data.name) = (part.depth, part.name.clone());
                    self.child_rows(ui, &data);
                }
                Some(data) => self.part(ui, &data),
                None => {}
            },
            _ => self.parts(ui, &Vec::from_iter(part.children())),
        }
    }
}

/// A one-line box would lose the line breaks of text that code or a file gave.
pub(crate) fn is_multiline(part: &FormPart) -> bool {
    (part.text()).is_some_and(|text| part.hints.multiline || text.contains('\n'))
}

fn distinct<'t>(names: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}
