//! The colour picker: hue, saturation and value over sRGB, as in a paint program.

use egui::color_picker::show_color_at;
use egui::ecolor::{gamma_from_linear, hsv_from_rgb, linear_from_gamma, rgb_from_hsv};
use egui::{Color32, Id, Mesh, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

pub(crate) const WIDTH: f32 = 220.0;

/// What the open picker shows. It keeps the hue that grey and black would lose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct HsvPicker {
    pub id: Id,
    hue: f32,
    saturation: f32,
    value: f32,
    pub alpha: f32,
}

impl HsvPicker {
    /// From linear channels of 0 to 1.
    pub fn new(id: Id, [r, g, b, alpha]: [f32; 4]) -> Self {
        let (hue, saturation, value) = hsv_from_rgb([r, g, b].map(gamma_from_linear));
        Self {
            id,
            hue,
            saturation,
            value,
            alpha,
        }
    }

    pub fn linear(&self) -> [f32; 4] {
        let srgb = rgb_from_hsv((self.hue, self.saturation, self.value));
        let [r, g, b] = srgb.map(|channel| linear_from_gamma(channel).min(1.0));
        [r, g, b, self.alpha]
    }

    pub fn opaque(&self) -> Color32 {
        opaque(self.hue, self.saturation, self.value)
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let now = *self;
        let chosen = vec2(now.saturation, 1.0 - now.value);
        let shade = |at: Vec2| opaque(now.hue, at.x, 1.0 - at.y);
        if let Some(at) = gradient_area(ui, "Shade", 150.0, chosen, shade) {
            (self.saturation, self.value) = (at.x, 1.0 - at.y);
        }
        let hue = |at: Vec2| opaque(at.x, 1.0, 1.0);
        if let Some(at) = gradient_area(ui, "Hue", 16.0, vec2(now.hue, 0.5), hue) {
            self.hue = at.x;
        }
        let faded = |at: Vec2| now.opaque().gamma_multiply(at.x);
        if let Some(at) = gradient_area(ui, "Opacity", 16.0, vec2(now.alpha, 0.5), faded) {
            self.alpha = (at.x * 100.0).round() / 100.0;
        }
    }
}

fn opaque(hue: f32, saturation: f32, value: f32) -> Color32 {
    let [r, g, b] = rgb_from_hsv((hue, saturation, value)).map(|it| (it * 255.0).round() as u8);
    Color32::from_rgb(r, g, b)
}

/// A gradient with a ring at `chosen`. Positions run from 0 to 1. Returns the one that is pressed.
fn gradient_area(
    ui: &mut Ui,
    name: &str,
    height: f32,
    chosen: Vec2,
    color_at: impl Fn(Vec2) -> Color32,
) -> Option<Vec2> {
    const CELLS: u32 = 12;
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
    let mut mesh = Mesh::default();
    for (row, column) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (row, column))) {
        let at = vec2(column as f32, row as f32) / CELLS as f32;
        let corner = row * (CELLS + 1) + column;
        mesh.colored_vertex(rect.lerp_inside(at), color_at(at));
        if row < CELLS && column < CELLS {
            mesh.add_triangle(corner, corner + 1, corner + CELLS + 1);
            mesh.add_triangle(corner + 1, corner + CELLS + 1, corner + CELLS + 2);
        }
    }
    if !color_at(Vec2::ZERO).is_opaque() {
        show_color_at(ui.painter(), Color32::TRANSPARENT, rect);
    }
    let (painter, ring) = (ui.painter(), rect.lerp_inside(chosen));
    painter.add(mesh);
    painter.circle_stroke(ring, 6.0, (3.5, Color32::from_black_alpha(160)));
    painter.circle_stroke(ring, 6.0, (1.5, Color32::WHITE));
    let pointer = response.interact_pointer_pos()?;
    Some((rect.clamp(pointer) - rect.min) / rect.size())
}
