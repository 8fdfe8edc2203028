//! Paints lines over axes: a layout's plots, curves, and the strips of gradients.

use egui::color_picker::show_color_at;
use egui::{Align2, Color32, Id, Mesh, Pos2, Rect, Rgba, Role, Sense, TextStyle, Ui, Vec2};
use egui::{WidgetInfo, pos2, vec2};
use tenon_form::{KeyTrack, Number, Plot, displayable};
use tenon_schema::Color;
use tenon_widgets::Palette;

use crate::entry::paint_box;
use crate::row::{line_height, paint_text};

const PLOT_HEIGHT: f32 = 72.0;

/// Where times and values fall in a rectangle.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub rect: Rect,
    /// The times at its left and right, and the values at its bottom and top.
    pub bounds: [[f32; 2]; 2],
}

impl Axes {
    /// In double precision, where it cannot overflow.
    pub fn span(&self, axis: usize) -> f64 {
        f64::from(self.bounds[axis][1]) - f64::from(self.bounds[axis][0])
    }

    pub fn place(&self, point: [f32; 2]) -> Pos2 {
        let [x, y] = [0, 1].map(|axis| match self.span(axis) {
            0.0 => 0.5,
            span => ((f64::from(point[axis]) - f64::from(self.bounds[axis][0])) / span) as f32,
        });
        self.rect.lerp_inside(vec2(x, 1.0 - y))
    }

    /// The point that is `offset` on the screen from another.
    pub fn offset(&self, from: [f32; 2], offset: Vec2) -> [f64; 2] {
        let shares = offset * vec2(1.0, -1.0) / self.rect.size().max(Vec2::splat(1.0));
        [0, 1].map(|axis| f64::from(from[axis]) + f64::from(shares[axis]) * self.span(axis))
    }

    pub fn point_at(&self, place: Pos2) -> [f64; 2] {
        self.offset(
            self.bounds.map(|[low, _]| low),
            place - self.rect.left_bottom(),
        )
    }

    /// Each point across, with its time.
    fn columns(&self) -> impl Iterator<Item = (f32, f32)> {
        (0..=self.rect.width().max(0.0).ceil() as usize).map(|step| {
            let x = (self.rect.min.x + step as f32).min(self.rect.max.x);
            (x, self.point_at(pos2(x, 0.0))[0] as f32)
        })
    }
}

pub(crate) fn plot(ui: &mut Ui, id: Id, title: &str, values: &[f32]) {
    let (palette, width) = (Palette::of(ui), ui.available_width());
    if !title.is_empty() {
        let (_, rect) = ui.allocate_space(vec2(width, line_height(ui)));
        paint_text(ui, rect, title, palette.text);
    }
    let (_, rect) = ui.allocate_space(vec2(width, PLOT_HEIGHT));
    if !ui.is_rect_visible(rect) {
        return;
    }
    let response = ui.interact(rect, id, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, title));
    paint_box(ui, rect, false, false);
    let Plot { points, bounds } = Plot::new(values, width as usize);
    let Some(bounds) = bounds else {
        return paint_note(ui, rect.center(), Align2::CENTER_CENTER, "No values");
    };
    let axes = Axes {
        rect: paint_value_ends(ui, rect.shrink(6.0), bounds),
        bounds: [[0.0, points.len() as f32 - 1.0], bounds],
    };
    let places = points.iter().zip(0..);
    let places = places.map(|(&it, at)| it.is_finite().then(|| axes.place([at as f32, it])));
    for run in Vec::from_iter(places).split(Option::is_none) {
        match Vec::from_iter(run.iter().flatten().copied()) {
            alone if alone.len() == 1 => ui.painter().circle_filled(alone[0], 1.5, palette.accent),
            line => ui.painter().line(line, (1.5, palette.accent)),
        };
    }
    if let Some(at) = response.hover_pos() {
        let share = ((at.x - axes.rect.min.x) / axes.rect.width()).clamp(0.0, 1.0);
        let index = ((share * (values.len() - 1) as f32).round() as usize).min(values.len() - 1);
        response.on_hover_text_at_pointer(format!("{index}: {}", Number::F32(values[index])));
    }
}

/// Paints a curve's line, or fills the rectangle with a gradient.
pub(crate) fn paint_track(ui: &Ui, axes: &Axes, track: &KeyTrack) {
    match track {
        KeyTrack::Curve(curve) => {
            let line = (axes.columns()).map(|(_, time)| axes.place([time, curve.sample(time)]));
            (ui.painter()).line(line.collect(), (1.5, Palette::of(ui).accent));
        }
        KeyTrack::Gradient(gradient) => {
            let mut mesh = Mesh::default();
            for ((x, time), top) in axes.columns().zip((0..).step_by(2)) {
                let color = screen_color(gradient.sample(time));
                mesh.colored_vertex(pos2(x, axes.rect.min.y), color);
                mesh.colored_vertex(pos2(x, axes.rect.max.y), color);
                if top > 0 {
                    mesh.add_triangle(top - 2, top - 1, top);
                    mesh.add_triangle(top - 1, top, top + 1);
                }
            }
            if gradient.keys().iter().any(|key| key.color.a < 1.0) {
                show_color_at(ui.painter(), Color32::TRANSPARENT, axes.rect);
            }
            ui.painter().add(mesh);
        }
    }
}

pub(crate) fn screen_color(color: Color) -> Color32 {
    let [r, g, b, a] = displayable(color);
    Color32::from(Rgba::from_rgb(r, g, b)).gamma_multiply(a)
}

/// Writes the least and the greatest value on the left of `rect`, and gives the rest of it.
pub(crate) fn paint_value_ends(ui: &Ui, rect: Rect, [low, high]: [f32; 2]) -> Rect {
    let [low, high] = [low, high].map(short);
    let width = 6.5 * low.len().max(high.len()).max(4) as f32;
    let right = rect.min.x + width;
    paint_note(ui, pos2(right, rect.min.y - 3.0), Align2::RIGHT_TOP, &high);
    paint_note(
        ui,
        pos2(right, rect.max.y + 3.0),
        Align2::RIGHT_BOTTOM,
        &low,
    );
    rect.with_min_x((right + 8.0).min(rect.max.x))
}

/// A number in a few letters, for the end of an axis.
pub(crate) fn short(number: f32) -> String {
    match number.abs() {
        0.0 | 0.01..1e6 => Number::F32(number).abridged(4),
        _ => format!("{number:.1e}"),
    }
}

pub(crate) fn paint_note(ui: &Ui, at: Pos2, align: Align2, text: &str) {
    let (font, color) = (TextStyle::Small.resolve(ui.style()), Palette::of(ui).weak);
    ui.painter().text(at, align, text, font, color);
}
