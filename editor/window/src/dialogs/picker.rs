//! A searchable list that works from the keyboard: the command palette, and Open Scene.

use egui::{Align2, Context, Key, ScrollArea};
use tenon_widgets::{Icon, Palette, SearchQuery, paint_icon, search_field};

use super::{modal, take_key};
use crate::action::UiAction;
use crate::drawing::{list_row, paint_text};

/// The rest are reached by typing.
const MAX_SHOWN: usize = 200;

pub struct SearchChoice {
    pub icon: Option<Icon>,
    pub label: String,
    /// Where it is; also searched.
    pub location: String,
    pub shortcut: String,
    pub actions: Vec<UiAction>,
}

pub struct SearchDialog {
    title: &'static str,
    choices: Vec<SearchChoice>,
    search: String,
    /// The places of the choices that match.
    found: Vec<usize>,
    current: usize,
}

impl SearchDialog {
    pub fn new(title: &'static str, choices: Vec<SearchChoice>) -> Self {
        Self {
            title,
            found: (0..choices.len()).collect(),
            choices,
            search: String::new(),
            current: 0,
        }
    }

    /// Gives whether it stays open.
    pub fn ui(&mut self, ctx: &Context, actions: &mut Vec<UiAction>) -> bool {
        let pressed = |key| take_key(ctx, key);
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let entered = pressed(Key::Enter);
        let (done, escaped) = modal(ctx, self.title, |ui| {
            let field = search_field(ui, &mut self.search, "Type to search");
            if !field.has_focus() {
                field.request_focus();
            }
            if field.changed() {
                self.find();
            }
            let shown = self.found.iter().take(MAX_SHOWN);
            let found = Vec::from_iter(shown.map(|&index| &self.choices[index]));
            self.current = if field.changed() {
                0
            } else {
                self.current
                    .saturating_add_signed(step)
                    .min(found.len().saturating_sub(1))
            };
            let mut taken = found.get(self.current).filter(|_| entered);
            if found.is_empty() {
                ui.weak("Nothing matches.");
            }
            ScrollArea::vertical()
                .max_height(330.0)
                .min_scrolled_height(330.0)
                .animated(false)
                .show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    let palette = Palette::of(ui);
                    for (index, choice) in found.iter().enumerate() {
                        let response = list_row(ui, &choice.label, index == self.current);
                        let rect = response.rect.shrink2(egui::vec2(12.0, 0.0));
                        choice.icon.into_iter().for_each(|icon| {
                            paint_icon(ui, rect.left_center(), icon, 14.0, palette.weak)
                        });
                        let (left, right) = (Align2::LEFT_CENTER, Align2::RIGHT_CENTER);
                        let keys = paint_text(ui, rect, right, &choice.shortcut, palette.weak);
                        let rect = rect.with_min_x(rect.left() + 14.0).with_max_x(keys.left());
                        let label = paint_text(ui, rect, left, &choice.label, palette.text);
                        let rect = rect.with_min_x(label.right() + 10.0);
                        paint_text(ui, rect, left, &choice.location, palette.weak);
                        if index == self.current && (step != 0 || field.changed()) {
                            response.scroll_to_me(None);
                        }
                        if response.clicked() {
                            taken = Some(choice);
                        }
                    }
                    if self.found.len() > MAX_SHOWN {
                        let more = self.found.len() - MAX_SHOWN;
                        ui.weak(format!("Type to search {more} more."));
                    }
                });
            actions.extend(taken.iter().flat_map(|choice| choice.actions.clone()));
            let outside = !ui.rect_contains_pointer(ui.min_rect().expand(16.0));
            taken.is_some() || outside && ui.input(|input| input.pointer.any_pressed())
        });
        !done && !escaped
    }

    fn find(&mut self) {
        let (query, choices) = (SearchQuery::new(&self.search), &self.choices);
        let matches = |it: &SearchChoice| query.matches(&format!("{} {}", it.location, it.label));
        self.found = Vec::from_iter((0..choices.len()).filter(|&it| matches(&choices[it])));
        if !query.is_empty() {
            let rank = |it: &SearchChoice| (!query.matches(&it.label), it.label.len());
            self.found.sort_by_cached_key(|&it| rank(&choices[it]));
        }
    }
}
