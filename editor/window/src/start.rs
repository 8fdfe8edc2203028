//! What the window shows while no project is open.

use egui::{Align2, Button, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, pos2, vec2};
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
    let column = Rect::from_min_max(
        pos2(
            all.center().x - WIDTH / 2.0,
            all.top() + all.height() * 0.16,
        ),
        pos2(all.center().x + WIDTH / 2.0, all.bottom() - 16.0),
    );
    ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
        ui.horizontal(|ui| {
            ui.label(
                RichText::new(glyph(Icon::Blocks))
                    .size(38.0)
                    .color(palette.accent),
            );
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
                actions.extend(
                    ui.add(Button::new(text).gap(8.0))
                        .accessible_name(label)
                        .clicked()
                        .then_some(UiAction::Ask(question)),
                );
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
    paint_icon(
        ui,
        rect.left_center() + vec2(20.0, 0.0),
        Icon::Gamepad2,
        20.0,
        palette.weak,
    );
    let text = rect.shrink2(vec2(42.0, 5.0));
    paint_text(
        ui,
        text,
        Align2::LEFT_TOP,
        RichText::new(&name).size(14.0),
        palette.text,
    );
    paint_text(
        ui,
        text,
        Align2::LEFT_BOTTOM,
        RichText::new(dir.display().to_string()).small(),
        palette.weak,
    );
    actions.extend(
        response
            .clicked()
            .then(|| UiAction::Leave(LeaveTo::Project(dir.into()))),
    );
    let forget = ui.interact(
        rect.with_min_x(text.right()),
        response.id.with("forget"),
        Sense::click(),
    );
    if response.contains_pointer() {
        paint_icon(
            ui,
            forget.rect.center(),
            Icon::X,
            14.0,
            if forget.hovered() {
                palette.text
            } else {
                palette.weak
            },
        );
    }
    !forget
        .accessible_name(format!("Forget {name}"))
        .on_hover_text("Remove from this list")
        .clicked()
}
