//! The editor of a curve or a gradient: a picture with keys to drag, and the selected key's fields.

use egui::{Align2, CursorIcon, Id, PointerButton, Pos2, Rect, Response, Role};
use egui::{Sense, Shape, Ui, Vec2, WidgetInfo, pos2, vec2};
use tenon_form::{FormPart, KeyTrack, Number};
use tenon_schema::{Color, Hints};
use tenon_widgets::{Icon, Palette, paint_outline};

use crate::delete_key::DeleteKeyClaim;
use crate::entry::{MIXED, paint_box};
use crate::graph::{Axes, paint_note, paint_track, paint_value_ends, screen_color, short};
use crate::panel::{PanelFrame, SendTime, layout_id};
use crate::row::{BUTTON, cut_right, icon_button, label_start, paint_weak, warning};

const STRIP_HEIGHT: f32 = 58.0;
/// The side of the square in which a key can be grabbed.
const GRAB: f32 = 14.0;

/// The key that is being dragged. The view lags, so the track is the one that the drag makes.
pub(crate) struct KeyDrag {
    editor: Id,
    /// The track, the axes, the key and the pointer, when it began.
    start: KeyTrack,
    axes: Axes,
    index: usize,
    point: [f32; 2],
    pointer: Pos2,
    now: KeyTrack,
}

/// One open editor, in one frame.
struct KeyEditor<'e> {
    part: &'e FormPart<'e>,
    id: Id,
    track: KeyTrack,
    selected: usize,
    /// What a click or a key press has made of the track.
    changed: Option<KeyTrack>,
}

impl KeyEditor<'_> {
    fn can_add(&self) -> bool {
        !self.part.read_only && self.track.points().len() < KeyTrack::MAX_KEYS
    }

    fn add(&mut self, time: f32, value: Option<f32>) {
        let (track, index) = self.track.with_key(time, value);
        (self.changed, self.selected) = (Some(track), index);
    }

    fn remove(&mut self, index: usize) {
        if !self.part.read_only && index < self.track.points().len() {
            self.changed = Some(self.track.without_key(index));
            self.selected = index.saturating_sub(1);
        }
    }
}

impl PanelFrame<'_> {
    /// A small picture, which opens and closes the editor.
    pub fn key_preview(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart) {
        let response = ui.interact(rect, self.id(part, "preview"), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &part.name));
        self.fold(
            ui,
            layout_id(part.form, &part.path, "fold"),
            false,
            response.clicked(),
        );
        paint_box(ui, rect, part.read_only, response.hovered());
        let text_room = rect.shrink2(vec2(5.0, 0.0));
        match part.track(&mut self.memory.paging) {
            _ if part.is_mixed() => paint_weak(ui, text_room, MIXED),
            Some((track, _)) => {
                let margin = if matches!(track, KeyTrack::Curve(_)) {
                    4.0
                } else {
                    2.0
                };
                let (rect, bounds) = (rect.shrink(margin), bounds(&track, part.hints));
                paint_track(ui, &Axes { rect, bounds }, &track);
            }
            None => {
                let count = part.child(0).map_or(0, |keys| keys.total());
                paint_weak(ui, text_room, format!("{count} keys"));
            }
        }
    }

    /// A track with too many keys to draw shows their list.
    pub fn key_editor(&mut self, ui: &mut Ui, part: &FormPart) {
        let Some((track, keys)) = part.track(&mut self.memory.paging) else {
            return self.parts(ui, &Vec::from_iter(part.children()));
        };
        let selection = layout_id(part.form, &part.path, "key");
        let selected = self.memory.selected_keys.get(&selection).unwrap_or(&0);
        let mut editor = KeyEditor {
            part,
            id: self.id(part, "keys"),
            selected: (*selected).min(keys.child_count().saturating_sub(1)),
            track,
            changed: None,
        };
        self.drag_key(ui, &mut editor);
        self.key_picture(ui, &mut editor);
        self.key_buttons(ui, &mut editor);
        if editor.track.points().contains(&None) {
            let text = "Keys that are not finite are ignored. Moving, adding or removing a key drops them.";
            warning(ui, text);
        }
        if let Some(mut key) = keys.child(editor.selected) {
            key.depth = part.depth;
            self.parts(ui, &Vec::from_iter(key.children()));
        }
        self.memory.selected_keys.insert(selection, editor.selected);
        if let Some(changed) = editor.changed {
            self.set(part, changed.to_value(), SendTime::Now);
        }
    }

    fn drag_key(&mut self, ui: &Ui, editor: &mut KeyEditor) {
        let drag = self.memory.key_drag.as_mut();
        let Some(drag) = drag.filter(|drag| drag.editor == editor.id) else {
            return;
        };
        let before = drag.now.clone();
        if let Some(pointer) = ui.input(|input| input.pointer.interact_pos()) {
            let offset = pointer - drag.pointer;
            let to = drag.axes.offset(drag.point, offset);
            let to = tidy(&drag.axes, to, editor.part.hints);
            // A lane that the pointer has not left keeps all its digits.
            let to = [0, 1].map(|it| {
                if offset[it].abs() < 2.0 {
                    drag.point[it]
                } else {
                    to[it]
                }
            });
            (drag.now, editor.selected) = drag.start.moved(drag.index, to);
        }
        editor.track = drag.now.clone();
        if editor.track != before {
            self.set(editor.part, editor.track.to_value(), SendTime::InGesture);
        }
    }

    fn key_picture(&mut self, ui: &mut Ui, editor: &mut KeyEditor) {
        let (part, is_curve) = (editor.part, matches!(editor.track, KeyTrack::Curve(_)));
        let width = ui.available_width();
        let height = if is_curve {
            (width * 0.45).clamp(110.0, 220.0).round()
        } else {
            STRIP_HEIGHT
        };
        let (_, mut rect) = ui.allocate_space(vec2(width, height));
        // A table's cell may have no room for margins.
        if width > 10.0 * BUTTON {
            rect.min.x += label_start(part.depth).min(width / 4.0);
            rect.max.x -= BUTTON + 2.0;
        }
        let area = ui.interact(rect, editor.id, Sense::click());
        area.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{} Keys", part.name)));
        paint_box(ui, rect, part.read_only, false);
        let mut bounds = bounds(&editor.track, part.hints);
        if let Some(drag) = (self.memory.key_drag.as_ref()).filter(|it| it.editor == editor.id) {
            // The picture may grow under a drag, but must not shrink away from the pointer.
            bounds =
                [0, 1].map(|axis| drag.axes.bounds[axis].into_iter().fold(bounds[axis], widen));
        }
        let axes = paint_axes(ui, rect, bounds, is_curve);
        paint_track(ui, &axes, &editor.track);

        // The selected key is on top, so it can be pulled off another.
        let mut points = Vec::from_iter(editor.track.points().into_iter().enumerate());
        points.sort_by_key(|&(index, _)| index == editor.selected);
        for (index, point) in points.into_iter().filter_map(|(at, it)| Some((at, it?))) {
            let key = self.key_handle(ui, editor, &axes, index, point);
            if key.clicked() || key.secondary_clicked() || key.drag_started() {
                editor.selected = index;
                area.request_focus();
                ui.ctx().request_repaint();
            }
        }
        if area.clicked() {
            area.request_focus();
        }
        let added = area
            .interact_pointer_pos()
            .filter(|_| area.double_clicked());
        if let Some(at) = added.filter(|_| editor.can_add()) {
            let [time, value] = tidy(&axes, axes.point_at(axes.rect.clamp(at)), part.hints);
            editor.add(time, Some(value));
        }
        if area.has_focus() {
            let radius = ui.visuals().widgets.inactive.corner_radius;
            paint_outline(ui, rect, radius, (1.0, Palette::of(ui).selected));
            if DeleteKeyClaim::take(ui, editor.id) && self.memory.key_drag.is_none() {
                editor.remove(editor.selected);
            }
        }
    }

    fn key_handle(
        &mut self,
        ui: &Ui,
        editor: &mut KeyEditor,
        axes: &Axes,
        index: usize,
        point: [f32; 2],
    ) -> Response {
        let (mut at, mut color) = (axes.place(point), None);
        if let KeyTrack::Gradient(gradient) = &editor.track {
            (at.y, color) = (axes.rect.max.y + 7.0, Some(gradient.keys()[index].color));
        }
        let rect = Rect::from_center_size(at, Vec2::splat(GRAB));
        let key = ui.interact(rect, editor.id.with(index), Sense::CLICK | Sense::DRAG);
        let name = || format!("{} Key {index}", editor.part.name);
        key.widget_info(|| WidgetInfo::labeled(Role::Slider, !editor.part.read_only, name()));
        paint_key(ui, at, color, index == editor.selected, key.hovered());
        if editor.part.read_only {
            return key;
        }
        let pressed_at = ui.input(|input| input.pointer.press_origin());
        if let Some(pointer) = pressed_at.filter(|_| key.drag_started_by(PointerButton::Primary)) {
            self.memory.key_drag = Some(KeyDrag {
                editor: editor.id,
                start: editor.track.clone(),
                axes: *axes,
                index,
                point,
                pointer,
                now: editor.track.clone(),
            });
        }
        key.context_menu(|ui| {
            if ui.button("Remove Key").clicked() {
                editor.remove(index);
            }
        });
        key.on_hover_cursor(CursorIcon::Grab)
    }

    fn key_buttons(&mut self, ui: &mut Ui, editor: &mut KeyEditor) {
        let (part, count) = (editor.part, editor.track.points().len());
        let row = self.aligned_row(ui, part.depth + 1);
        let mut room = row.label.union(row.control);
        let mut button = |icon, verb: &str, is_possible: bool| {
            let (rect, id) = (cut_right(&mut room, BUTTON), self.id(part, verb));
            let name = format!("{verb} {}", part.name);
            is_possible && icon_button(ui, rect, id, icon, &name).clicked()
        };
        if button(Icon::Plus, "Add a Key to", editor.can_add()) {
            editor.add(editor.track.free_time(), None);
        }
        if button(
            Icon::Minus,
            "Remove the Key of",
            !part.read_only && count > 0,
        ) {
            editor.remove(editor.selected);
        }
        for (icon, verb, step) in [
            (Icon::ChevronRight, "Next Key of", 1),
            (
                Icon::ChevronLeft,
                "Previous Key of",
                count.saturating_sub(1),
            ),
        ] {
            if button(icon, verb, count > 1) {
                editor.selected = (editor.selected + step) % count;
            }
        }
        let text = match count {
            0 => "No keys".into(),
            _ => format!("Key {} of {count}", editor.selected + 1),
        };
        paint_weak(ui, room, text);
    }
}

/// A field's range stands in for the values from 0 to 1.
fn bounds(track: &KeyTrack, hints: &Hints) -> [[f32; 2]; 2] {
    let [times, values] = track.bounds();
    let range = hints
        .range
        .and_then(|it| Some([it.min? as f32, it.max? as f32]));
    let range = range.filter(|[min, max]| min < max && min.is_finite() && max.is_finite());
    let keys = track.points().into_iter().flatten().map(|[_, value]| value);
    [times, range.map_or(values, |range| keys.fold(range, widen))]
}

fn widen([low, high]: [f32; 2], to: f32) -> [f32; 2] {
    [low.min(to), high.max(to)]
}

/// Rounds a point to the digits that a pointer can mean, within the picture's times and the field's range.
fn tidy(axes: &Axes, point: [f64; 2], hints: &Hints) -> [f32; 2] {
    let [time, value] = [0, 1].map(|axis| {
        let step = 10f64.powf(axes.span(axis).log10().round() - 2.0);
        (((point[axis] / step).round() * step) as f32 + 0.0).clamp(f32::MIN, f32::MAX)
    });
    let ([start, end], value) = (axes.bounds[0], Number::F32(value).within(hints));
    [time.clamp(start, end), value.approximate() as f32]
}

/// Paints the ends of the axes, and for a curve a grid. The axes leave room for both.
fn paint_axes(ui: &Ui, outer: Rect, bounds: [[f32; 2]; 2], is_curve: bool) -> Axes {
    let mut rect = outer.shrink2(vec2(9.0, 6.0));
    if is_curve {
        (rect.min.y, rect.max.y) = (rect.min.y + 3.0, rect.max.y - 14.0);
        rect = paint_value_ends(ui, rect.with_min_x(outer.min.x + 2.0), bounds[1]);
        let stroke = (1.0, Palette::of(ui).line.gamma_multiply(0.6));
        for quarter in 0..=4 {
            let at = rect.lerp_inside(Vec2::splat(quarter as f32 / 4.0));
            ui.painter().hline(rect.x_range(), at.y, stroke);
            ui.painter().vline(at.x, rect.y_range(), stroke);
        }
    } else {
        rect.max.y -= 24.0;
    }
    let ([start, end], y) = (bounds[0].map(short), outer.max.y - 2.0);
    paint_note(ui, pos2(rect.min.x - 3.0, y), Align2::LEFT_BOTTOM, &start);
    paint_note(ui, pos2(rect.max.x + 3.0, y), Align2::RIGHT_BOTTOM, &end);
    Axes { rect, bounds }
}

/// A dot on a curve, or a tag of its colour under a gradient.
fn paint_key(ui: &Ui, at: Pos2, color: Option<Color>, is_selected: bool, is_hovered: bool) {
    let palette = Palette::of(ui);
    let line = palette.text_or_weak(is_selected || is_hovered);
    let Some(color) = color else {
        let (radius, fill) = match is_selected {
            true => (4.5, palette.accent),
            false => (3.5, palette.field),
        };
        ui.painter().circle(at, radius, fill, (1.5, line));
        return;
    };
    let corners = [
        [0.0, -7.0],
        [5.0, -2.0],
        [5.0, 6.0],
        [-5.0, 6.0],
        [-5.0, -2.0],
    ];
    let corners = corners.map(|offset| at + Vec2::from(offset)).into();
    let stroke = if is_selected {
        (2.0, palette.accent)
    } else {
        (1.0, line)
    };
    let fill = screen_color(Color { a: 1.0, ..color });
    ui.painter()
        .add(Shape::convex_polygon(corners, fill, stroke));
}
