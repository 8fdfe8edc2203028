//! The messages of plugins and of the editor.

use std::path::Path;

use egui::{Align2, Button, Frame, Label, Panel, RichText, ScrollArea, Ui};
use tenon_core::{Command, Console, Message, View};
use tenon_schema::Level;
use tenon_widgets::{Icon, Palette, SearchQuery, glyph, icon_button, search_field};

use crate::action::UiAction;
use crate::drawing::{
    ROW_HEIGHT, first_line, level_icon, list_row, paint_label, paint_text, placeholder,
    short_source_location, source_location,
};

const LEVELS: [(Level, &str); 4] = [
    (Level::Error, "Errors"),
    (Level::Warning, "Warnings"),
    (Level::Info, "Information"),
    (Level::Debug, "Debug messages"),
];

#[derive(Default)]
pub struct ConsolePanel {
    search: String,
    /// In the order of [`LEVELS`], as is `counts`.
    muted: [bool; 4],
    counts: [usize; 4],
    /// The indices in the console of the messages that pass, as of the revision `filtered`.
    shown: Vec<usize>,
    filtered: Option<u64>,
    chosen: Option<Message>,
}

impl ConsolePanel {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        console: &Console,
        view: &View,
        project_dir: &Path,
        actions: &mut Vec<UiAction>,
    ) {
        self.filter(console);
        self.toolbar(ui, console);
        self.filter(console);
        if let Some(message) = self.chosen.as_ref().filter(|_| !self.shown.is_empty()) {
            let frame = Frame::new().inner_margin(egui::Margin {
                left: 8,
                ..Default::default()
            });
            Panel::right("message")
                .frame(frame)
                .default_size(ui.available_width() * 0.4)
                .show(ui, |ui| detail(ui, message, view, project_dir, actions));
        }
        if self.shown.is_empty() {
            let text = match self.counts {
                [0, 0, 0, 0] => "What plugins print or log shows here.",
                _ => "No message passes the filters.",
            };
            return placeholder(ui, text);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical()
            .id_salt("messages")
            .auto_shrink(false)
            .stick_to_bottom(true)
            .show_rows(ui, ROW_HEIGHT, self.shown.len(), |ui, range| {
                let visible: Vec<_> = {
                    let messages = console.lock();
                    self.shown[range]
                        .iter()
                        .filter_map(|&index| messages.list.get(index).cloned())
                        .collect()
                };
                visible
                    .into_iter()
                    .for_each(|message| self.row(ui, message, view, actions));
            });
    }

    fn toolbar(&mut self, ui: &mut Ui, console: &Console) {
        ui.horizontal(|ui| {
            if icon_button(ui, Icon::Eraser, "Clear Console").clicked() {
                console.clear();
                self.chosen = None;
            }
            for (index, (level, label)) in LEVELS.into_iter().enumerate() {
                let ((icon, tint), on) = (level_icon(ui, level), !self.muted[index]);
                let icon = RichText::new(glyph(icon)).color(tint);
                let button = Button::new((icon, self.counts[index].to_string()));
                let button = ui.add(button.frame_when_inactive(on));
                if button.accessible_name(label).on_hover_text(label).clicked() {
                    self.muted[index] = on;
                    self.filtered = None;
                }
            }
            if search_field(ui, &mut self.search, "Search messages").changed() {
                self.filtered = None;
            }
        });
    }

    fn filter(&mut self, console: &Console) {
        let messages = console.lock();
        if self.filtered.replace(messages.revision) == Some(messages.revision) {
            return;
        }
        let query = SearchQuery::new(&self.search);
        self.shown.clear();
        self.counts = [0; 4];
        for (index, message) in messages.list.iter().enumerate() {
            let level = LEVELS.iter().position(|&(level, _)| level == message.level);
            let level = level.unwrap_or_default();
            self.counts[level] += 1;
            if !self.muted[level] && query.matches(&message.text) {
                self.shown.push(index);
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, message: Message, view: &View, actions: &mut Vec<UiAction>) {
        let palette = Palette::of(ui);
        let is_same = |it: &Message| it.text == message.text && it.entity == message.entity;
        let chosen = self.chosen.as_ref().is_some_and(is_same);
        let line = first_line(&message.text);
        let response = list_row(ui, line, chosen);
        let mut rect = response.rect.with_max_x(response.rect.right() - 10.0);
        let place = message.source.as_ref().map(short_source_location);
        let repeats = (message.count > 1).then(|| format!("×{}", message.count));
        for (text, color) in [(place, palette.weak), (repeats, palette.accent)] {
            if let Some(text) = text {
                rect.max.x = paint_text(ui, rect, Align2::RIGHT_CENTER, text, color).left() - 10.0;
            }
        }
        paint_label(ui, rect, level_icon(ui, message.level), line, palette.text);
        if response.double_clicked() && chosen {
            actions.extend(message.source.map(UiAction::OpenSource));
        } else if response.clicked() {
            let entity = message.entity.filter(|&it| view.outline.get(it).is_some());
            actions.extend(entity.map(|entity| Command::Select(vec![entity]).into()));
            self.chosen = Some(message);
        }
    }
}

fn detail(
    ui: &mut Ui,
    message: &Message,
    view: &View,
    project_dir: &Path,
    actions: &mut Vec<UiAction>,
) {
    ui.horizontal_wrapped(|ui| {
        if icon_button(ui, Icon::Copy, "Copy Message").clicked() {
            ui.ctx().copy_text(message.text.clone());
        }
        if let Some(source) = &message.source
            && ui.link(source_location(source, project_dir)).clicked()
        {
            actions.push(UiAction::OpenSource(source.clone()));
        }
        if let Some(entity) = message.entity
            && let Some(node) = view.outline.get(entity)
            && ui.link(format!("Show {}", node.name)).clicked()
        {
            actions.extend([Command::Select(vec![entity]).into(), UiAction::Frame]);
        }
    });
    let text = Label::new(RichText::new(&message.text).monospace());
    let area = ScrollArea::vertical().id_salt("detail").auto_shrink(false);
    area.show(ui, |ui| ui.add(text.selectable(true).wrap()));
}
