//! The strips around the panels: play controls, banners and the status bar.

use std::time::Duration;

use egui::{
    Align, Align2, Color32, Frame, Label, Layout, Margin, Panel, ProgressBar, Rect, RichText, Role,
    Sense, Ui, UiBuilder, WidgetInfo, vec2,
};
use tenon_core::{Command, Console, Message, PlayState, SceneStatus, View};
use tenon_schema::Level;
use tenon_widgets::{FileKind, Icon, Palette, button, glyph, icon_button, icon_toggle, paint_icon};

use crate::action::UiAction;
use crate::dock::Pane;
use crate::drawing::{first_line, level_icon, paint_text, short_name, short_source_location};
use crate::panels::plugins::source_of;
use crate::{menus, tabs};

/// Plugin code that has run for this long shows as busy.
pub const BUSY_AFTER: Duration = Duration::from_millis(400);

pub fn document_name(document: &SceneStatus) -> &str {
    document.path.as_deref().map_or("Untitled", short_name)
}

/// The scene's name, with a mark for unsaved work.
pub fn scene_title(scene: &SceneStatus) -> String {
    let name = document_name(scene);
    format!("{name}{}", if scene.unsaved { " *" } else { "" })
}

/// Play, Pause and Step in the middle of the menu bar, and the scene's name at its end.
pub fn transport(ui: &mut Ui, view: &View, actions: &mut Vec<UiAction>) {
    let palette = Palette::of(ui);
    let free = ui.available_rect_before_wrap();
    let left = (ui.max_rect().center().x - 50.0).max(free.left() + 8.0);
    let middle = Rect::from_x_y_ranges(left..=free.right().max(left), free.y_range());
    let layout = Layout::left_to_right(Align::Center);
    ui.scope_builder(UiBuilder::new().max_rect(middle).layout(layout), |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 9.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = palette.raised;
        let lit = [
            view.play.state != PlayState::Editing,
            view.play.state == PlayState::Paused,
            false,
        ];
        for (item, lit) in menus::play_controls(view).into_iter().zip(lit) {
            let keys = ui.ctx().format_shortcut(&item.shortcuts[0]);
            let hint = format!("{} ({keys})", item.label);
            let control = egui::Button::new(item.icon.map(glyph).unwrap_or_default());
            let control = ui.add_enabled(item.enabled, control.selected(lit));
            let control = control.accessible_name(&item.label).on_hover_text(hint);
            actions.extend(control.clicked().then_some(item.action));
        }
        if view.play.tuned > 0 {
            ui.add_space(8.0);
            let label = match view.play.tuned {
                1 => "Keep 1 tuned value".into(),
                count => format!("Keep {count} tuned values"),
            };
            let hint = "Writes the values that you changed during play to the scene.";
            if button(ui, Icon::Pin, &label).on_hover_text(hint).clicked() {
                actions.push(Command::KeepTuned.into());
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_toggle(ui, Icon::Search, "Command Palette", false).clicked() {
                actions.push(UiAction::Palette);
            }
            ui.add_space(6.0);
            let color = palette.text_or_weak(view.scene.unsaved);
            ui.add(Label::new(RichText::new(scene_title(&view.scene)).color(color)).truncate());
        });
    });
}

/// What needs the user's attention. `back` is where to go back to from a prefab.
pub fn banners(ui: &mut Ui, view: &View, back: Option<&SceneStatus>, actions: &mut Vec<UiAction>) {
    let palette = Palette::of(ui);
    // Each is drawn inside one panel that is always there, so that the ids of what follows do not shift.
    Panel::top("banners")
        .frame(Frame::NONE)
        .show_separator_line(false)
        .min_size(0.0)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if view.documents.len() > 1 {
                tabs::ui(ui, view, actions);
            }
            let mut banner =
                |drawing: (Icon, Color32), text: &str, choices: Vec<(String, UiAction)>| {
                    banner(ui, drawing, text, choices, actions)
                };
            if let PlayState::Faulted(report) = &view.play.state {
                let source = report.fault.source.clone();
                let source = source.map(|it| (it.to_string(), UiAction::OpenSource(it)));
                let choices = source.into_iter().chain([
                    ("Switch off".into(), Command::SwitchOffFaulty.into()),
                    ("Stop playing".into(), Command::Stop.into()),
                ]);
                let text = format!("Paused until you save a fix.  {report}");
                banner((Icon::CircleX, palette.error), &text, choices.collect());
            }
            if let Some(problem) = &view.scene.problem {
                banner((Icon::CircleX, palette.error), problem, Vec::new());
            }
            if view.scene.changed_on_disk {
                banner(
                    (Icon::TriangleAlert, palette.warning),
                    "The scene's file changed on disk, and you have unsaved edits.",
                    vec![("Choose…".into(), UiAction::Review)],
                );
            }
            if view.build.needs_trust {
                banner(
                    (Icon::ShieldAlert, palette.warning),
                    "This project's code is not built or run until you trust it.",
                    vec![("Review…".into(), UiAction::Review)],
                );
            } else if !view.build.unapproved_grants.is_empty() {
                banner(
                    (Icon::ShieldAlert, palette.warning),
                    "This project's plugins ask to reach folders on this computer.",
                    vec![("Review…".into(), UiAction::Review)],
                );
            }
            if let Some(path) = &view.scene.path
                && FileKind::of(path) == FileKind::Prefab
            {
                let back = back.map(|document| {
                    let label = format!("Back to {}", document_name(document));
                    (label, Command::Activate(document.id).into())
                });
                let name = short_name(path);
                let text = format!("Editing the prefab {name}. Saving it updates every instance.");
                banner((Icon::Package, palette.prefab), &text, Vec::from_iter(back));
            }
        });
}

/// Shows the first line of `text`, and all of it on hover.
fn banner(
    ui: &mut Ui,
    (icon, color): (Icon, Color32),
    text: &str,
    choices: Vec<(String, UiAction)>,
    actions: &mut Vec<UiAction>,
) {
    let fill = Palette::of(ui).panel.lerp_to_gamma(color, 0.2);
    let margin = Margin::symmetric(10, 5);
    Frame::new().fill(fill).inner_margin(margin).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.colored_label(color, glyph(icon));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (label, action) in choices.into_iter().rev() {
                    actions.extend(ui.button(label).clicked().then_some(action));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let line = Label::new(first_line(text)).truncate();
                    ui.add(line.show_tooltip_when_elided(false))
                        .on_hover_text(text);
                });
            });
        });
    });
}

/// The latest message on the left, and the work in progress on the right.
pub fn status(
    ui: &mut Ui,
    view: &View,
    console: &Console,
    busy: Option<Duration>,
    remote: Option<String>,
    actions: &mut Vec<UiAction>,
) {
    let palette = Palette::of(ui);
    let frame = Frame::new()
        .fill(palette.backdrop)
        .inner_margin(Margin::symmetric(8, 2));
    Panel::bottom("status")
        .frame(frame)
        .show_separator_line(false)
        .exact_size(26.0)
        .show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                build_status(ui, view, actions);
                if let Some(remote) = remote {
                    ui.separator();
                    let clicked = button(ui, Icon::Cast, &remote).clicked();
                    actions.extend(clicked.then_some(UiAction::RemoteDisplay));
                }
                if let Some(busy) = busy.filter(|&busy| busy >= BUSY_AFTER) {
                    ui.separator();
                    let cancel = ui.button("Cancel").accessible_name("Cancel Plugin Code");
                    actions.extend(cancel.clicked().then_some(UiAction::Interrupt));
                    let (icon, seconds) = (glyph(Icon::Hourglass), busy.as_secs_f32().round());
                    let text = format!("{icon}  Plugin code has been running for {seconds} s");
                    ui.colored_label(palette.warning, text);
                } else if view.play.state != PlayState::Editing {
                    ui.separator();
                    ui.colored_label(palette.good, format!("Frame {}", view.play.frame));
                }
                let matters = |message: &&Message| message.level != Level::Debug;
                let latest = console.lock().list.iter().rfind(matters).cloned();
                if let Some(message) = latest {
                    let (rect, response) =
                        ui.allocate_exact_size(ui.available_size(), Sense::click());
                    response
                        .widget_info(|| WidgetInfo::labeled(Role::Button, true, "Latest Message"));
                    let (icon, color) = level_icon(ui, message.level);
                    paint_icon(ui, rect.left_center() + vec2(8.0, 0.0), icon, 13.0, color);
                    let (rect, text) = (rect.shrink2(vec2(20.0, 0.0)), first_line(&message.text));
                    paint_text(ui, rect, Align2::LEFT_CENTER, text, color);
                    actions.extend(response.clicked().then_some(UiAction::Show(Pane::Console)));
                }
            });
        });
}

fn build_status(ui: &mut Ui, view: &View, actions: &mut Vec<UiAction>) {
    let (palette, build) = (Palette::of(ui), &view.build);
    let mut link = |ui: &mut Ui, icon, color, text: &str, action: UiAction| {
        let colored = |text: &str| RichText::new(text).color(color);
        let button = egui::Button::new((colored(&glyph(icon)), colored(text)));
        let response = ui.add(button.frame_when_inactive(false));
        let response = response.accessible_name(text);
        actions.extend(response.clicked().then_some(action));
    };
    let plugins = UiAction::Show(Pane::Plugins);
    if build.building {
        let cancelled = icon_button(ui, Icon::X, "Cancel Build").clicked();
        let mut text = "Building".to_owned();
        if let Some(progress) = &build.progress {
            let (name, done, total) = (&progress.name, progress.done, progress.total);
            let bar = ProgressBar::new(done as f32 / total.max(1) as f32).fill(palette.accent);
            ui.add(bar.desired_width(120.0).desired_height(6.0));
            text = format!("Building {name} ({done}/{total})");
        }
        link(ui, Icon::Hammer, palette.accent, &text, plugins);
        actions.extend(cancelled.then(|| Command::CancelBuild.into()));
    } else if build.failure.is_some() {
        link(ui, Icon::CircleX, palette.error, "Build failed", plugins);
        let mut diagnostics = build.diagnostics.iter();
        let first_error = diagnostics.find(|found| found.level == tenon_build::Level::Error);
        if let Some(source) = first_error.and_then(source_of) {
            let text = format!("Open {}", short_source_location(&source));
            let open = UiAction::OpenSource(source);
            link(ui, Icon::Code, palette.accent, &text, open);
        }
    } else if !build.switched_off.is_empty() {
        let names = build.switched_off.keys().take(3).map(String::as_str);
        let text = format!("Switched off: {}", Vec::from_iter(names).join(", "));
        link(ui, Icon::TriangleAlert, palette.warning, &text, plugins);
    } else if build.revision > 0 {
        let text = format!("Revision {}", build.revision);
        link(ui, Icon::CircleCheck, palette.weak, &text, plugins);
    }
}
