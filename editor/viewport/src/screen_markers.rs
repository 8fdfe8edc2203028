//! Markers, flattened onto the screen, where they are painted and clicked.

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Rgba, Vec2, vec2};
use glam::Affine3A;
use tenon_schema::{Color, Entity, Marker, MarkerShape};
use tenon_widgets::{Icon, glyph};

use crate::screen::{Screen, distance_to_segment};

/// The colour of the renderer's outline.
pub(crate) const SELECTED: Color32 = Color32::from_rgb(255, 161, 39);
/// Sets light marks off from a light scene.
pub(crate) const SHADE: Color32 = Color32::from_black_alpha(170);
pub(crate) const ICON_RADIUS: f32 = 13.0;
/// How near a line or a dot the pointer must be, in points.
const REACH: f32 = 6.0;

#[derive(Default)]
pub(crate) struct ScreenMarkers {
    marks: Vec<ScreenMarker>,
}

struct ScreenMarker {
    /// What a click on it selects, if anything.
    owner: Entity,
    color: Color32,
    shape: ScreenShape,
}

pub(crate) enum ScreenShape {
    Line([Pos2; 2]),
    Dot(Pos2),
    /// Stands in for an icon, in a crowd.
    Speck(Pos2),
    Icon {
        at: Pos2,
        icon: Icon,
        selected: bool,
    },
    Text(Pos2, String),
}

/// A linear colour for the screen. One brighter than white keeps its hue.
pub(crate) fn tint(color: Color) -> Color32 {
    let [r, g, b] = [color.r, color.g, color.b]
        .map(|channel| channel / color.r.max(color.g).max(color.b).max(1.0));
    let alpha = if color.a > 0.0 { color.a.min(1.0) } else { 0.0 };
    Color32::from(Rgba::from_rgb(r, g, b)).gamma_multiply(alpha)
}

impl ScreenMarkers {
    pub fn push(&mut self, owner: Entity, color: Color32, shape: ScreenShape) {
        self.marks.push(ScreenMarker {
            owner,
            color,
            shape,
        });
    }

    /// Adds the points, lines and text among `markers`, and returns how many points that took.
    pub fn add(
        &mut self,
        screen: &Screen,
        owner: Entity,
        world_from_local: Affine3A,
        markers: &[Marker],
    ) -> usize {
        let place = |point| world_from_local.transform_point3(point);
        let near = screen.rect.expand(200.0);
        let show = |point| screen.project(place(point)).filter(|&at| near.contains(at));
        let mut points = 0;
        for marker in markers {
            let color = tint(marker.color);
            let mut push = |shape| self.push(owner, color, shape);
            points += 1;
            match &marker.shape {
                MarkerShape::Point(point) => show(*point)
                    .map(ScreenShape::Dot)
                    .into_iter()
                    .for_each(push),
                MarkerShape::Text((point, text)) => show(*point)
                    .into_iter()
                    .for_each(|at| push(ScreenShape::Text(at, text.clone()))),
                MarkerShape::Polyline(line) => {
                    points += line.len();
                    let segments = line
                        .windows(2)
                        .filter_map(|ends| screen.segment(place(ends[0]), place(ends[1])));
                    segments.map(ScreenShape::Line).for_each(push);
                }
                MarkerShape::Icon(_) | MarkerShape::Handle(_) => {}
            }
        }
        points
    }

    /// The owner of the mark under the pointer. Icons and dots come before lines.
    pub fn pick(&self, pointer: Pos2) -> Option<Entity> {
        let hits = self.marks.iter().filter_map(|mark| {
            let (distance, reach, rank) = match mark.shape {
                ScreenShape::Icon { at, .. } => (at.distance(pointer), ICON_RADIUS + 1.0, 0.0),
                ScreenShape::Dot(at) | ScreenShape::Speck(at) => {
                    (at.distance(pointer), REACH + 2.0, 0.0)
                }
                ScreenShape::Line(ends) => (distance_to_segment(pointer, ends), REACH - 2.0, 100.0),
                ScreenShape::Text(at, _) => (at.distance(pointer), ICON_RADIUS, 100.0),
            };
            (distance <= reach).then_some((rank + distance, mark.owner.some()?))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, owner)| owner)
    }

    pub fn paint(&self, painter: &Painter) {
        let mut specks = Mesh::default();
        for ScreenMarker { color, shape, .. } in &self.marks {
            match *shape {
                ScreenShape::Line(ends) => _ = painter.line_segment(ends, (1.5, *color)),
                ScreenShape::Speck(at) => {
                    specks.add_colored_rect(Rect::from_center_size(at, Vec2::splat(4.0)), *color)
                }
                _ => {}
            }
        }
        painter.add(specks);
        // Marks were added nearest first.
        for ScreenMarker { color, shape, .. } in self.marks.iter().rev() {
            match shape {
                ScreenShape::Line(_) | ScreenShape::Speck(_) => {}
                ScreenShape::Dot(at) => _ = painter.circle(*at, 3.5, *color, (1.0, SHADE)),
                ScreenShape::Icon { at, icon, selected } => {
                    let ring = if *selected { 2.0 } else { 0.0 };
                    painter.circle(*at, ICON_RADIUS, SHADE, (ring, SELECTED));
                    let font = FontId::proportional(16.0);
                    painter.text(*at, Align2::CENTER_CENTER, glyph(*icon), font, *color);
                }
                ScreenShape::Text(at, text) => {
                    caption(painter, *at, Align2::CENTER_CENTER, text, *color)
                }
            }
        }
    }
}

/// Text that can be read over any scene.
pub(crate) fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: &str, color: Color32) {
    let galley = painter.layout_no_wrap(text.into(), FontId::proportional(12.0), color);
    let padding = vec2(5.0, 2.0);
    let rect = anchor.anchor_size(at, galley.size() + 2.0 * padding);
    painter.rect_filled(rect, 4.0, SHADE);
    painter.galley(rect.min + padding, galley, color);
}
