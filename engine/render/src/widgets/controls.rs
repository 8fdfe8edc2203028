//! What sliders, toggles, text fields and the focus look like.

use glam::{Vec2, Vec3, Vec4};
use tenon_stage::PlacedWidget;

use super::quads::{PADDING, Quad, QuadBuilder, shade, snapped};

/// In points.
const RING: f32 = 3.0;
const SCROLL_BAR: f32 = 5.0;

impl QuadBuilder<'_, '_> {
    pub(super) fn slider(&mut self, placed: &PlacedWidget, color: Vec4) {
        let ((start, length), (min, size)) = (placed.slider_track(), snapped(placed));
        let (fill, thickness) = (placed.widget.fill.clamp(0.0, 1.0), (size.y * 0.3).round());
        let corner = Vec2::new(start, min.y + (size.y - thickness) * 0.5).round();
        self.bar(
            corner,
            Vec2::new(length.round(), thickness),
            thickness,
            color,
            fill,
        );
        self.knob(
            placed,
            Vec2::new(start + length * fill, min.y + size.y * 0.5),
            (size.x - length) * 0.6,
        );
    }

    /// Returns how much of the widget's width it has taken.
    pub(super) fn switch(&mut self, placed: &PlacedWidget, color: Vec4) -> f32 {
        let ((min, size), is_on) = (snapped(placed), placed.widget.checked);
        let height = (size.y * 0.6).min(size.x * 0.4).round();
        let (corner, track) = (
            (min + (size.y - height) * 0.5).round(),
            Vec2::new((height * 1.8).round(), height),
        );
        self.push(Quad::shape(
            corner,
            track,
            height,
            if is_on {
                color
            } else {
                Vec3::splat(0.06).extend(color.w)
            },
        ));
        let center = corner
            + Vec2::new(
                if is_on {
                    track.x - height * 0.5
                } else {
                    height * 0.5
                },
                height * 0.5,
            );
        self.knob(placed, center, height * 0.76);
        corner.x + track.x - min.x
    }

    fn knob(&mut self, placed: &PlacedWidget, center: Vec2, width: f32) {
        let is_lit = self.stage.ui_state().pointer.hovered == Some(placed.entity);
        let color = Vec3::splat(if is_lit { 1.0 } else { 0.8 }).extend(placed.widget.color.a);
        self.push(Quad::shape(
            center - width * 0.5,
            Vec2::splat(width),
            width,
            shade(color.into(), placed.dim),
        ));
    }

    /// It lies inside the widget, so that a parent that clips cannot cut it off.
    pub(super) fn focus_ring(&mut self, placed: &PlacedWidget, radius: f32) {
        let (min, size) = snapped(placed);
        let mut ring = Quad::shape(
            min,
            size,
            radius,
            shade(placed.widget.text_color.to_array(), placed.dim),
        );
        ring.edge = (RING * self.scale).round().max(1.0);
        self.push(ring);
    }

    /// They lie along the right and the bottom edge, in the padding if there is any.
    pub(super) fn scroll_bars(&mut self, placed: &PlacedWidget) {
        self.clip = placed.clip.map(Vec2::round);
        for axis in (0..2).filter(|&it| placed.scroll_range[it] > 0.0) {
            let (room, range) = (placed.size[axis], placed.scroll_range[axis]);
            let (mut size, mut along) = (Vec2::splat(SCROLL_BAR * self.scale), Vec2::ONE);
            size[axis] = (room * room / (room + range * self.scale))
                .max(size.x * 4.0)
                .min(room);
            along[axis] = placed.scroll()[axis] / range;
            self.push(Quad::shape(
                placed.min + (placed.size - size) * along,
                size,
                room,
                Vec4::new(0.8, 0.8, 0.8, 0.6),
            ));
        }
    }

    /// One line, which moves left as far as its caret needs to show.
    pub(super) fn typed_text(&mut self, placed: &PlacedWidget, min: Vec2, size: Vec2) {
        let (widget, state) = (placed.widget, self.stage.ui_state());
        let ((before, after), composition) = match widget.focused {
            true => (state.around_caret(&widget.text), &*state.composition),
            false => (("", &*widget.text), ""),
        };
        let text = [before, composition, after].concat();
        let shown = if text.is_empty() {
            &widget.placeholder
        } else {
            &text
        };
        let Some((shaped, height)) = self.shape_text(placed, shown, None) else {
            return;
        };
        let padding = (PADDING * self.scale).min(size.x * 0.1);
        let [start, caret] =
            [before.len(), before.len() + composition.len()].map(|it| shaped.caret(it) * height);
        let hidden = if widget.focused {
            (caret + 2.0 * padding - size.x).max(0.0)
        } else {
            0.0
        };
        let origin = (min + Vec2::new(padding - hidden, (size.y - height) * 0.5)).round();
        let (inset, color) = (
            Vec2::X * padding * 0.5,
            shade(widget.text_color.to_array(), placed.dim),
        );
        self.clip = [
            self.clip[0].max(min + inset),
            self.clip[1].min(min + size - inset),
        ];
        let faint = if text.is_empty() { 0.45 } else { 1.0 };
        self.glyphs(
            placed,
            (&shaped, height),
            origin,
            color.with_w(color.w * faint),
        );
        if widget.focused {
            let line = (height * 0.06).round().max(1.0);
            self.push(Quad::shape(
                origin + Vec2::X * caret.round(),
                Vec2::new(line, height),
                0.0,
                color,
            ));
            self.push(Quad::shape(
                origin + Vec2::new(start.min(caret), height - line),
                Vec2::new((caret - start).abs(), line),
                0.0,
                color,
            ));
        }
    }
}
