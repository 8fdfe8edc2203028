//! The last row of an animator: it plays and scrubs the clip in the viewport, and sends no command.

use egui::{Rect, Role, Sense, Ui, WidgetInfo};
use tenon_core::PlayState;
use tenon_form::ComponentForm;
use tenon_schema::{Animator, Attribute, Builtin, Path, Value, category};
use tenon_widgets::{ClipPreview, Icon, clips_of};

use crate::entry::paint_box;
use crate::panel::PanelFrame;
use crate::row::{BUTTON, RowLayout, cut_right, icon_button, paint_text};

impl PanelFrame<'_> {
    pub fn preview(&mut self, ui: &mut Ui, form: &ComponentForm) {
        let (Some(animator), Some(&entity)) = (self.animator(form), form.entities.last()) else {
            return;
        };
        let Some(clip) = animator.clip.path() else {
            return;
        };
        let (path, name) = category::split_clip(clip);
        let length =
            clips_of(ui.ctx(), path).and_then(|clips| Some(clips.get(name).ok()?.length()));
        let Some(length) = length else { return };

        let before = ClipPreview::current(ui.ctx());
        let mut preview = before.clone().filter(|it| it.entity == entity);
        let start = ClipPreview {
            entity,
            clip: clip.into(),
            time: if animator.speed < 0.0 { length } else { 0.0 },
            playing: true,
        };
        if let Some(preview) = &mut preview {
            if preview.clip != clip {
                *preview = start.clone();
            } else if preview.playing {
                let step = ui.input(|input| input.stable_dt).min(0.1) * animator.speed;
                advance(preview, step, length, animator.looping);
            }
        }

        let (row, root) = (RowLayout::allocate(ui, 0), Path::default());
        paint_text(ui, row.label, "Preview", ui.visuals().text_color());
        let mut track = row.control;
        let (icon, verb) = match preview.as_ref().is_some_and(|it| it.playing) {
            true => (Icon::Pause, "Pause Preview"),
            false => (Icon::Play, "Play Preview"),
        };
        let button = cut_right(&mut track, BUTTON);
        if icon_button(ui, button, self.id_at(form, &root, "play"), icon, verb).clicked() {
            match &mut preview {
                Some(it) if it.playing || 0.0 < it.time && it.time < length => it.playing ^= true,
                _ => preview = Some(start.clone()),
            }
        }
        let id = self.id_at(form, &root, "scrub");
        let scrubber = ui.interact(track, id, Sense::CLICK | Sense::DRAG);
        scrubber.widget_info(|| WidgetInfo::labeled(Role::Slider, true, "Preview Time"));
        if let Some(at) = scrubber.interact_pointer_pos() {
            preview = Some(ClipPreview {
                time: egui::remap_clamp(at.x, track.x_range(), 0.0..=length),
                playing: false,
                ..start
            });
        }
        let end = self.id_at(form, &root, "end");
        preview
            .take_if(|_| icon_button(ui, row.gutter, end, Icon::Square, "End Preview").clicked());
        paint_box(ui, track, false, scrubber.hovered());
        let time = preview.as_ref().map_or(0.0, |it| it.time);
        paint_time(ui, track, time, length);

        if preview != before || preview.as_ref().is_some_and(|it| it.playing) {
            ui.ctx().request_repaint();
        }
        match preview {
            Some(preview) => preview.keep(ui.ctx()),
            None => ClipPreview::end(ui.ctx()),
        }
    }

    /// The active entity's animator, if that is what this form shows, outside play.
    fn animator(&self, form: &ComponentForm) -> Option<Animator> {
        let descriptor = form.descriptor?;
        if descriptor.path != Animator::ID.qualified_name()
            || self.view.play.state != PlayState::Editing
        {
            return None;
        }
        let names = descriptor.fields.iter().map(|field| field.name.clone());
        Animator::from_value(&Value::Map(names.zip(form.block.values.clone()).collect()))
    }
}

fn advance(preview: &mut ClipPreview, step: f32, length: f32, looping: bool) {
    let time = preview.time + step;
    preview.playing =
        time.is_finite() && length > 0.0 && (looping || (0.0..=length).contains(&time));
    preview.time = match preview.playing && looping {
        true => time.rem_euclid(length),
        false => time.max(0.0).min(length),
    };
}

fn paint_time(ui: &Ui, track: Rect, time: f32, length: f32) {
    let visuals = ui.visuals();
    if time > 0.0 {
        let played = track.with_max_x(track.min.x + track.width() * (time / length).min(1.0));
        let radius = visuals.widgets.inactive.corner_radius;
        (ui.painter()).rect_filled(played, radius, visuals.selection.bg_fill);
    }
    let text = format!("{time:.2} / {length:.2} s");
    let inner = track.shrink2(egui::vec2(5.0, 0.0));
    paint_text(ui, inner, text, visuals.text_color());
}
