//! A popup list to search and choose from, by pointer or keyboard.

use egui::{
    Align2, Button, Id, Key, Modifiers, Popup, PopupCloseBehavior, Response, RichText, Role,
};
use egui::{ScrollArea, Sense, TextEdit, TextStyle, Ui, WidgetInfo, vec2};
use tenon_schema::Value;
use tenon_widgets::{Icon, SearchQuery, glyph, with_tooltip};

use crate::entry::{EntryBox, paint_box, sense_unless};
use crate::panel::PanelFrame;
use crate::row::{cut_right, line_height, paint_arrow, paint_text, paint_weak};

/// A list with more choices than this has a search box.
const SHORT_LIST: usize = 7;

#[derive(Default)]
pub(crate) struct ListChoice {
    pub icon: Option<Icon>,
    pub label: String,
    /// Shown on hover.
    pub detail: String,
    /// The heading that it is under.
    pub heading: &'static str,
    /// Whether it stays whatever the search.
    pub pinned: bool,
    pub value: Value,
}

impl ListChoice {
    pub fn new(icon: impl Into<Option<Icon>>, label: &str, value: Value) -> Self {
        Self {
            icon: icon.into(),
            label: label.into(),
            value,
            ..Self::default()
        }
    }
}

/// The open list. Its choices are gathered once, as there may be very many.
pub(crate) struct OpenChoiceList {
    id: Id,
    query: String,
    choices: Option<Vec<ListChoice>>,
    lines: Vec<ChoiceLine>,
    /// The line that Enter chooses.
    cursor: Option<usize>,
}

#[derive(Clone, Copy)]
enum ChoiceLine {
    Heading(&'static str),
    Choice(usize),
}

/// A box that shows what is chosen.
pub(crate) fn button(ui: &Ui, entry: &EntryBox, text: &str, faint: bool) -> Response {
    let sense = sense_unless(entry.read_only, Sense::click());
    let response = ui.interact(entry.rect, entry.address.id(), sense);
    response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, !entry.read_only, entry.name));
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_value(text));
    let active = response.hovered() || response.has_focus();
    paint_box(ui, entry.rect, entry.read_only, active);
    let mut inner = entry.rect.shrink2(vec2(5.0, 0.0));
    if !entry.read_only {
        paint_arrow(ui, cut_right(&mut inner, 10.0), true);
    }
    let color = if faint || entry.read_only {
        ui.visuals().weak_text_color()
    } else {
        ui.visuals().widgets.inactive.text_color()
    };
    paint_text(ui, inner, text, color);
    response
}

impl PanelFrame<'_> {
    /// Opens a list when `button` is clicked, and returns the value that the user chooses.
    pub fn pick(
        &mut self,
        button: &Response,
        choices: impl FnOnce() -> Vec<ListChoice>,
    ) -> Option<Value> {
        if button.clicked() {
            self.memory.search = Some(OpenChoiceList {
                id: button.id,
                query: String::new(),
                choices: None,
                lines: Vec::new(),
                cursor: None,
            });
        }
        let search = self.memory.search.as_mut();
        let search = search.filter(|search| search.id == button.id)?;
        let width = button.rect.width().max(200.0);
        let popup = Popup::menu(button)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .width(width);
        let Some(shown) = popup.show(|ui| search.ui(ui, choices, button.clicked())) else {
            self.memory.search = None;
            return None;
        };
        shown.inner
    }
}

impl OpenChoiceList {
    /// Gathers the choices again.
    pub fn refresh(&mut self) {
        self.choices = None;
    }

    fn ui(
        &mut self,
        ui: &mut Ui,
        gather: impl FnOnce() -> Vec<ListChoice>,
        just_opened: bool,
    ) -> Option<Value> {
        let mut changed = self.choices.is_none();
        let choices = &*self.choices.get_or_insert_with(gather);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(|key| {
            !just_opened && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        });
        if choices.len() > SHORT_LIST || choices.iter().any(|choice| choice.pinned) {
            let edit = TextEdit::singleline(&mut self.query)
                .id(self.id.with("search"))
                .hint_text("Search");
            let edit = edit.align(Align2::LEFT_CENTER).margin(vec2(5.0, 2.0));
            let edit = edit.desired_width(ui.available_width());
            let response = ui.add(edit).accessible_name("Search");
            response.request_focus();
            changed |= response.changed();
        }
        if changed {
            self.lines = matching(choices, &self.query);
        }
        let choice_at = |line: usize| match self.lines[line] {
            ChoiceLine::Choice(index) => Some(&choices[index]),
            ChoiceLine::Heading(_) => None,
        };
        let mut choosable = (0..self.lines.len()).filter(|&line| choice_at(line).is_some());
        if changed {
            let first =
                choosable.find(|&line| choice_at(line).is_some_and(|choice| !choice.pinned));
            self.cursor = first.filter(|_| !self.query.is_empty());
        } else if down {
            let next = choosable.find(|&line| Some(line) > self.cursor);
            self.cursor = next.or(self.cursor);
        } else if up {
            let previous = choosable.rfind(|&line| Some(line) < self.cursor);
            self.cursor = previous.or(self.cursor);
        }

        let mut chosen = self.cursor.filter(|_| enter).and_then(choice_at);
        let height = line_height(ui);
        ui.spacing_mut().item_spacing.y = 0.0;
        let most = ((ui.ctx().content_rect().height() * 0.6 / height) as usize).clamp(8, 24);
        let tall = height * self.lines.len().min(most) as f32;
        let mut area = ScrollArea::vertical()
            .max_height(tall)
            .min_scrolled_height(tall);
        if up || down || changed {
            let centred = self.cursor.unwrap_or(0) as f32 * height - tall / 2.0;
            area = area.vertical_scroll_offset(centred.max(0.0));
        }
        area.show_rows(ui, height, self.lines.len(), |ui, lines| {
            for line in lines {
                match self.lines[line] {
                    ChoiceLine::Heading(heading) => heading_ui(ui, heading, height),
                    ChoiceLine::Choice(index) => {
                        if choice_ui(ui, &choices[index], self.cursor == Some(line), height) {
                            chosen = Some(&choices[index]);
                        }
                    }
                }
            }
        });
        if self.lines.is_empty() {
            ui.weak("Nothing to choose");
        }
        chosen.map(|choice| {
            ui.close();
            choice.value.clone()
        })
    }
}

fn matching(choices: &[ListChoice], query: &str) -> Vec<ChoiceLine> {
    let query = SearchQuery::new(query);
    let (mut lines, mut heading) = (Vec::new(), "");
    for (index, choice) in choices.iter().enumerate() {
        let matches = match &choice.value {
            Value::String(name) | Value::Asset(name) => {
                query.matches(&format!("{} {name}", choice.label))
            }
            _ => query.matches(&choice.label),
        };
        if choice.pinned || matches {
            if std::mem::replace(&mut heading, choice.heading) != choice.heading {
                lines.push(ChoiceLine::Heading(heading));
            }
            lines.push(ChoiceLine::Choice(index));
        }
    }
    lines
}

/// An empty heading is a rule.
fn heading_ui(ui: &mut Ui, heading: &str, height: f32) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    if heading.is_empty() {
        let stroke = ui.visuals().widgets.noninteractive.bg_stroke;
        ui.painter().hline(rect.x_range(), rect.center().y, stroke);
    } else {
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, heading));
        let text = RichText::new(heading).text_style(TextStyle::Small);
        paint_weak(ui, rect.shrink2(vec2(4.0, 0.0)), text);
    }
}

fn choice_ui(ui: &mut Ui, choice: &ListChoice, highlighted: bool, height: f32) -> bool {
    let icon = choice.icon.map(glyph).unwrap_or_default();
    let text = format!("{icon}  {}", choice.label);
    let button = Button::selectable(highlighted, text.trim_start())
        .truncate()
        .min_size(vec2(0.0, height));
    let response = ui.add(button).accessible_name(&choice.label);
    with_tooltip(response, &choice.detail).clicked()
}
