//! The state of the plugins' code: the build, its problems, and what it declares.

use std::path::Path;
use std::time::Duration;

use egui::{Align2, Grid, RichText, ScrollArea, Ui};
use tenon_build::Diagnostic;
use tenon_core::{BuildStatus, Command, Project, Shortcut, View};
use tenon_schema::{Level, Role, SourceLine, TypeDescriptor, label_of};
use tenon_widgets::{Icon, Palette, button};

use super::shelves;
use crate::action::UiAction;
use crate::drawing::{first_line, level_icon, list_row, paint_label, paint_text, source_location};

pub fn ui(ui: &mut Ui, view: &View, project: &Project, actions: &mut Vec<UiAction>) {
    toolbar(ui, &view.build, &project.plugins_dir(), actions);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        problems(ui, &view.build, project.dir(), actions);
        summary(ui, view);
        types(ui, view, actions);
    });
}

fn toolbar(ui: &mut Ui, build: &BuildStatus, plugins_dir: &Path, actions: &mut Vec<UiAction>) {
    ui.horizontal_wrapped(|ui| {
        let mut offer = |ui: &mut Ui, enabled, icon, label, action: UiAction| {
            let offered = ui.add_enabled_ui(enabled, |ui| button(ui, icon, label));
            actions.extend(offered.inner.clicked().then_some(action));
        };
        if !plugins_dir.exists() {
            let create = UiAction::CreatePlugins;
            return offer(ui, true, Icon::FolderPlus, "Create plugins folder", create);
        }
        let start = match build.needs_trust {
            true => UiAction::Review,
            false => Command::Build.into(),
        };
        offer(ui, true, Icon::Hammer, "Build", start);
        let cancel = Command::CancelBuild.into();
        offer(ui, build.building, Icon::X, "Cancel", cancel);
        let open = UiAction::OpenCode;
        offer(ui, true, Icon::Code, "Open in code editor", open);
        let reveal = UiAction::RevealFolder(plugins_dir.into());
        offer(ui, true, Icon::FolderOpen, "Reveal folder", reveal);
        let mut rebuild = build.rebuild_on_save;
        if ui.checkbox(&mut rebuild, "Rebuild on save").changed() {
            actions.push(Command::RebuildOnSave(rebuild).into());
        }
    });
}

/// Where a diagnostic points, if anywhere.
pub fn source_of(diagnostic: &Diagnostic) -> Option<SourceLine> {
    let file = diagnostic.file.display().to_string();
    (!file.is_empty()).then_some(SourceLine {
        file,
        line: diagnostic.line.max(1) as u32,
    })
}

fn problems(ui: &mut Ui, build: &BuildStatus, project_dir: &Path, actions: &mut Vec<UiAction>) {
    let mut row = |level, text: &str, detail: &str, source: Option<SourceLine>| {
        let palette = Palette::of(ui);
        let response = list_row(ui, first_line(text), false).on_hover_ui(|ui| {
            ui.set_max_width(760.0);
            ui.monospace(detail.trim_end());
        });
        let mut rect = response.rect.with_max_x(response.rect.right() - 10.0);
        if let Some(source) = source {
            let half = rect.with_min_x(rect.center().x);
            let place = source_location(&source, project_dir);
            let taken = paint_text(ui, half, Align2::RIGHT_CENTER, place, palette.accent);
            rect.max.x = taken.left() - 10.0;
            let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
            actions.extend(response.clicked().then_some(UiAction::OpenSource(source)));
        }
        let icon = level_icon(ui, level);
        paint_label(ui, rect, icon, first_line(text), palette.text);
    };
    let is_error = |found: &&Diagnostic| found.level == tenon_build::Level::Error;
    let (errors, warnings): (Vec<_>, Vec<_>) = build.diagnostics.iter().partition(is_error);
    for it in &errors {
        row(Level::Error, &it.message, &it.rendered, source_of(it));
    }
    for (name, report) in &build.switched_off {
        let text = format!("{name} is switched off: {report}");
        row(Level::Error, &text, &text, report.fault.source.clone());
    }
    for it in &warnings {
        row(Level::Warning, &it.message, &it.rendered, source_of(it));
    }
    if let (Some(failure), true) = (&build.failure, errors.is_empty()) {
        let text = RichText::new(failure).color(Palette::of(ui).error);
        ui.add(egui::Label::new(text.monospace()).selectable(true).wrap());
    }
}

fn summary(ui: &mut Ui, view: &View) {
    let build = &view.build;
    ui.add_space(4.0);
    if build.revision == 0 {
        ui.weak("No plugin code is live yet.");
        return;
    }
    let mut facts = |facts: Vec<(String, String)>| {
        ui.horizontal_wrapped(|ui| {
            for (name, value) in facts {
                ui.weak(name);
                ui.label(value);
                ui.add_space(10.0);
            }
        });
    };
    let age = build.built_at.and_then(|at| at.elapsed().ok());
    let memory = view.guest_memory as f64 / f64::from(1 << 20);
    facts(vec![
        ("Revision".into(), build.revision.to_string()),
        ("Built".into(), ago(age.unwrap_or_default())),
        ("Compiler".into(), first_line(&build.compiler).into()),
        ("Guest memory".into(), format!("{memory:.1} MiB")),
    ]);
    let timed = |&(stage, time): &(&str, Duration)| (label_of(stage), format!("{time:.1?}"));
    facts(build.stages.iter().map(timed).collect());
    shortcuts(ui, &build.shortcuts);
}

/// Names the shortcuts that the live revision took, over a list that gives the others' reasons.
fn shortcuts(ui: &mut Ui, shortcuts: &[Shortcut]) {
    let used = shortcuts.iter().filter(|it| it.unused_because.is_none());
    let used = Vec::from_iter(used.map(|it| it.name)).join(", ");
    let palette = Palette::of(ui);
    let color = |has_failed| match has_failed {
        true => palette.warning,
        false => palette.text,
    };
    let heading = match used.is_empty() {
        true => "Shortcuts: none".into(),
        false => format!("Shortcuts: {used}"),
    };
    let any_failed = shortcuts.iter().any(|it| it.has_failed);
    egui::CollapsingHeader::new(RichText::new(heading).color(color(any_failed)))
        .id_salt("shortcuts")
        .show(ui, |ui| {
            for shortcut in shortcuts {
                let text = match &shortcut.unused_because {
                    None => "Used".into(),
                    Some(reason) => format!("Not used: {reason}"),
                };
                ui.horizontal_wrapped(|ui| {
                    ui.weak(shortcut.name);
                    ui.colored_label(color(shortcut.has_failed), text);
                });
            }
        });
}

fn ago(age: Duration) -> String {
    match age.as_secs() / 60 {
        0 => "just now".into(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    }
}

fn types(ui: &mut Ui, view: &View, actions: &mut Vec<UiAction>) {
    if view.catalog.plugin_types().is_empty() {
        return;
    }
    ui.separator();
    Grid::new("types")
        .num_columns(4)
        .striped(true)
        .spacing([28.0, 2.0])
        .min_row_height(20.0)
        .show(ui, |ui| {
            for heading in ["Type", "Instances", "Time a frame", "Role"] {
                ui.weak(heading);
            }
            ui.end_row();
            for descriptor in view.catalog.plugin_types() {
                let usage = view.usage.get(&descriptor.name);
                let usage = usage.copied().unwrap_or_default();
                match &descriptor.source {
                    Some(source) => {
                        let link = ui.link(&descriptor.name).on_hover_text(source.to_string());
                        actions
                            .extend(link.clicked().then(|| UiAction::OpenSource(source.clone())));
                    }
                    None => _ = ui.label(&descriptor.name),
                }
                ui.label(usage.instances.to_string());
                ui.label(if usage.frame_time.is_zero() {
                    "–".into()
                } else {
                    format!("{:.1?}", usage.frame_time)
                });
                ui.add(egui::Label::new(role(descriptor)).wrap());
                ui.end_row();
            }
        });
}

fn role(descriptor: &TypeDescriptor) -> String {
    let role = match descriptor.role {
        Role::Kind(shelf) => format!("Kind, on the {} shelf", shelves::title(shelf)),
        role => format!("{role:?}"),
    };
    let items = descriptor.menu_items.iter();
    let paths = Vec::from_iter(items.map(|item| format!("{:?}/{}", item.root, item.path)));
    if paths.is_empty() {
        role
    } else {
        format!("{role}: {}", paths.join(", "))
    }
}
