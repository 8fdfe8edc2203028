//! What the window shows while no project is open.

use egui::{Align2, Button, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, vec2};
use tenon_widgets::{Icon, Palette, glyph, paint_icon};

use crate::action::{LeaveTo, UiAction};
use crate::dialogs::Question;
use crate::drawing::{highlight, paint_text};
use crate::prefs::Prefs;
use crate::projects;

const WIDTH: f32 = 480.0;

pub fn ui(ui: &mut Ui, prefs: &mut Prefs, actions: &mut Vec<UiAction>) {
    let (palette, all) = (Palette::of(ui), ui.max_rect());
    ui.painter().rect_filled(all, 0.0, palette.panel);
    let across = all.center().x - WIDTH / 2.0..=all.center().x + WIDTH / 2.0;
    let down = all.top() + all.height() * 0.16..=all.bottom() - 16.0;
    let column = Rect::from_x_y_ranges(across, down);
    ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
        ui.horizontal(|ui| {
            let logo = RichText::new(glyph(Icon::Blocks)).size(38.0);
            ui.label(logo.color(palette.accent));
            ui.label(RichText::new("Tenon").size(38.0));
        });
        ui.weak("Write your game in Rust, and see each save live.");
        ui.add_space(22.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(18.0, 10.0);
            for (icon, label, question) in [
                (Icon::FolderPlus, "New Project", Question::NewProject),
                (Icon::FolderOpen, "Open Project", Question::OpenProject),
            ] {
                let text = (
                    RichText::new(glyph(icon)).size(17.0).color(palette.accent),
                    RichText::new(label).size(15.0),
                );
                let button = ui.add(Button::new(text).gap(8.0)).accessible_name(label);
                actions.extend(button.clicked().then_some(UiAction::Ask(question)));
            }
        });
        if !prefs.recent.is_empty() {
            ui.add_space(26.0);
            ui.weak("Recent projects");
            ScrollArea::vertical()
                .show(ui, |ui| prefs.recent.retain(|dir| recent(ui, dir, actions)));
        }
    });
}

/// Gives whether the project stays on the list.
fn recent(ui: &mut Ui, dir: &std::path::Path, actions: &mut Vec<UiAction>) -> bool {
    let (palette, name) = (Palette::of(ui), projects::name(dir));
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, 44.0), Sense::click());
    highlight(ui, &response, Role::ListItem, &name, false);
    let at = rect.left_center() + vec2(20.0, 0.0);
    paint_icon(ui, at, Icon::Gamepad2, 20.0, palette.weak);
    let text = rect.shrink2(vec2(42.0, 5.0));
    let title = RichText::new(&name).size(14.0);
    paint_text(ui, text, Align2::LEFT_TOP, title, palette.text);
    let path = RichText::new(dir.display().to_string()).small();
    paint_text(ui, text, Align2::LEFT_BOTTOM, path, palette.weak);
    if response.clicked() {
        actions.push(UiAction::Leave(LeaveTo::Project(dir.into())));
    }
    let end = rect.with_min_x(text.right());
    let forget = ui.interact(end, response.id.with("forget"), Sense::click());
    if response.contains_pointer() {
        let color = palette.text_or_weak(forget.hovered());
        paint_icon(ui, forget.rect.center(), Icon::X, 14.0, color);
    }
    let forget = forget.accessible_name(format!("Forget {name}"));
    !forget.on_hover_text("Remove from this list").clicked()
}
