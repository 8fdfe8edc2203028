//! The colour picker: hue, saturation and value over sRGB, as in a paint program.

use egui::color_picker::show_color_at;
use egui::ecolor::{gamma_from_linear, hsv_from_rgb, linear_from_gamma, rgb_from_hsv};
use egui::{Color32, Id, Mesh, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

pub(crate) const WIDTH: f32 = 220.0;

/// What the open picker shows. It keeps the hue that grey and black would lose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mixer {
    pub id: Id,
    hue: f32,
    saturation: f32,
    value: f32,
    pub alpha: f32,
}

impl Mixer {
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
        let [r, g, b] = self
            .srgb()
            .map(|channel| linear_from_gamma(channel).min(1.0));
        [r, g, b, self.alpha]
    }

    fn srgb(&self) -> [f32; 3] {
        rgb_from_hsv((self.hue, self.saturation, self.value))
    }

    pub fn opaque(&self) -> Color32 {
        let [r, g, b] = self.srgb().map(|channel| (channel * 255.0).round() as u8);
        Color32::from_rgb(r, g, b)
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let now = *self;
        let shade = |at: Vec2| {
            Self {
                saturation: at.x,
                value: 1.0 - at.y,
                ..now
            }
            .opaque()
        };
        if let Some(at) = pad(
            ui,
            "Shade",
            150.0,
            vec2(now.saturation, 1.0 - now.value),
            shade,
        ) {
            (self.saturation, self.value) = (at.x, 1.0 - at.y);
        }
        let hue = |at: Vec2| {
            Self {
                hue: at.x,
                saturation: 1.0,
                value: 1.0,
                ..now
            }
            .opaque()
        };
        if let Some(at) = pad(ui, "Hue", 16.0, vec2(now.hue, 0.5), hue) {
            self.hue = at.x;
        }
        if let Some(at) = pad(ui, "Opacity", 16.0, vec2(now.alpha, 0.5), |at| {
            now.opaque().gamma_multiply(at.x)
        }) {
            self.alpha = (at.x * 100.0).round() / 100.0;
        }
    }
}

/// A field of colour with a ring at `chosen`. Places on it run from 0 to 1. Gives the one pressed.
fn pad(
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
        let (at, corner) = (
            vec2(column as f32, row as f32) / CELLS as f32,
            row * (CELLS + 1) + column,
        );
        mesh.colored_vertex(rect.lerp_inside(at), color_at(at));
        if row < CELLS && column < CELLS {
            mesh.add_triangle(corner, corner + 1, corner + CELLS + 1);
            mesh.add_triangle(corner + 1, corner + CELLS + 1, corner + CELLS + 2);
        }
    }
    if !color_at(Vec2::ZERO).is_opaque() {
        show_color_at(ui.painter(), Color32::TRANSPARENT, rect);
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(
        rect.lerp_inside(chosen),
        6.0,
        (3.5, Color32::from_black_alpha(160)),
    );
    ui.painter()
        .circle_stroke(rect.lerp_inside(chosen), 6.0, (1.5, Color32::WHITE));
    let pointer = response.interact_pointer_pos()?;
    Some((rect.clamp(pointer) - rect.min) / rect.size())
}
