//! Lays out fields in tabs and sections, and each part with what is inside it.

use egui::{RichText, Role, Sense, TextStyle, TextWrapMode, Ui, WidgetInfo, WidgetText};
use tenon_form::{FormPart, PartKind};
use tenon_schema::Path;

use crate::panel::{Panel, layout_id};
use crate::row::{Row, paint_text, warning};

/// A list with more items than this starts folded.
const LONG_LIST: usize = 32;

impl Panel<'_> {
    /// Shows the fields of the component or the struct at `path`.
    pub fn fields(&mut self, ui: &mut Ui, path: &Path, fields: Vec<FormPart>) {
        let mut tabs = distinct(fields.iter().map(|field| field.hints.category.as_str()));
        tabs.retain(|tab| !tab.is_empty());
        self.sections(ui, path, &fields, "");
        let Some(&first) = tabs.first() else { return };
        let id = layout_id(fields[0].form, path, "tabs");
        let remembered = self.state.tabs.get(&id);
        let mut chosen = tabs
            .iter()
            .copied()
            .find(|tab| remembered.is_some_and(|name| name == tab))
            .unwrap_or(first);
        ui.horizontal_wrapped(|ui| {
            ui.add_space(12.0 + 10.0 * fields[0].depth as f32);
            for tab in tabs {
                if ui.selectable_value(&mut chosen, tab, tab).clicked() {
                    self.state.tabs.insert(id, tab.into());
                }
            }
        });
        self.sections(ui, path, &fields, chosen);
    }

    fn sections(&mut self, ui: &mut Ui, path: &Path, fields: &[FormPart], tab: &str) {
        let on_tab = || fields.iter().filter(|field| field.hints.category == tab);
        for field in on_tab().filter(|field| field.hints.group.is_empty()) {
            self.part(ui, field);
        }
        for group in distinct(on_tab().map(|field| field.hints.group.as_str())) {
            let id = layout_id(fields[0].form, path, "group").with((tab, group));
            if !group.is_empty() && self.section(ui, id, group, fields[0].depth) {
                for field in on_tab().filter(|field| field.hints.group == group) {
                    self.indented_part(ui, field.clone());
                }
            }
        }
    }

    /// A heading that folds. Returns whether it is open.
    pub fn section(&mut self, ui: &mut Ui, id: egui::Id, title: &str, depth: usize) -> bool {
        let row = Row::allocate(ui, depth, 0.0);
        let response = ui.interact(row.whole, id.with(self.subject), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
        let open = self.fold(ui, id, true, response.clicked());
        row.paint_arrow(ui, open);
        paint_text(
            ui,
            row.label.union(row.control),
            RichText::new(title),
            ui.visuals().strong_text_color(),
        );
        open
    }

    pub fn part(&mut self, ui: &mut Ui, part: &FormPart) {
        let row = self.row_for(ui, part);
        let label = self.label(ui, &row, part, Sense::CLICK);
        self.contents(ui, &row, part, label.clicked());
    }

    pub fn indented_part(&mut self, ui: &mut Ui, mut part: FormPart) {
        part.depth += 1;
        self.part(ui, &part);
    }

    /// Makes room for a part. Text of several lines gets as much as it needs.
    pub fn row_for(&mut self, ui: &mut Ui, part: &FormPart) -> Row {
        let mut inner = innermost(part);
        if inner.kind() == PartKind::Text {
            inner = self.state.paging.page_of(&inner);
        }
        let Some(text) = inner.text().filter(|_| is_multiline(&inner)) else {
            return Row::allocate(ui, part.depth, 0.0);
        };
        let address = self.address(part, "value");
        let text = self.typing_at(&address).map_or(text, |typing| &typing.text);
        // A little less than the box, which may share its row with a checkbox and a button.
        let width = ui.available_width() * 0.64
            - 36.0
            - 20.0 * (inner.options + usize::from(part.depth > 0)) as f32;
        let galley = WidgetText::from(text).into_galley(
            ui,
            Some(TextWrapMode::Wrap),
            width,
            TextStyle::Body,
        );
        let least = 3.0 * ui.text_style_height(&TextStyle::Body);
        Row::allocate(ui, part.depth, galley.size().y.max(least) + 6.0)
    }

    /// Fills a row's control, and shows what is inside the part below it.
    pub fn contents(&mut self, ui: &mut Ui, row: &Row, part: &FormPart, toggled: bool) {
        self.control(ui, row.control.with_max_y(row.whole.max.y), part);
        let inner = innermost(part);
        let open = self.opens_at_first(&inner).is_some_and(|at_first| {
            let open = self.fold(
                ui,
                layout_id(part.form, &part.path, "fold"),
                at_first,
                toggled,
            );
            row.paint_arrow(ui, open);
            open
        });
        part.flag(!open).inspect(|text| warning(ui, text));
        if open {
            self.insides(ui, &inner);
        } else if inner.kind() == PartKind::Text {
            self.pager(ui, &inner);
        }
    }

    /// `None` if the part has no rows of its own inside it.
    fn opens_at_first(&self, part: &FormPart) -> Option<bool> {
        match part.kind() {
            PartKind::Unread | PartKind::Color => Some(false),
            PartKind::List | PartKind::Map | PartKind::Tuple => {
                // A fold must not close by itself as its list grows.
                let id = layout_id(part.form, &part.path, "items");
                let count = part.totals().last().filter(|&count| count > 0)?;
                Some(count <= LONG_LIST || self.state.heights.contains_key(&id))
            }
            PartKind::Struct(fields) => (!fields.is_empty()).then_some(true),
            PartKind::Enum(_) => part.child(0).map(|_| true),
            _ => None,
        }
    }

    fn insides(&mut self, ui: &mut Ui, part: &FormPart) {
        match part.kind() {
            PartKind::Unread => {
                let page = self.state.paging.page_of(part);
                // Its own row had no variant to show.
                if let PartKind::Enum(_) = page.kind() {
                    let row = Row::allocate(ui, part.depth + 1, 0.0);
                    self.control(ui, row.control, &page);
                }
                if page.kind() != PartKind::Unread {
                    self.insides(ui, &page);
                }
            }
            PartKind::Color => self.channels(ui, part),
            PartKind::List => self.items(ui, part),
            PartKind::Map => self.entries(ui, part),
            PartKind::Struct(_) => self.fields(ui, &part.path, part.children().collect()),
            PartKind::Enum(_) => match part.child(0) {
                // The variant's picker is their heading.
                Some(mut data) if matches!(data.kind(), PartKind::Tuple | PartKind::Struct(_)) => {
                    (data.depth, data.name) = (part.depth, part.name.clone());
                    self.insides(ui, &data);
                }
                Some(data) => self.part(ui, &data),
                None => {}
            },
            _ => part.children().for_each(|item| self.part(ui, &item)),
        }
    }
}

/// What is inside a part's options, as far as every entity has some.
fn innermost<'a>(part: &FormPart<'a>) -> FormPart<'a> {
    part.contents()
        .map_or_else(|| part.clone(), |inner| innermost(&inner))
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
