//! The outlines of colliders and joints, which fade where they would cross the gizmo.

use egui::{Painter, Pos2};
use tenon_schema::{Marker, MarkerShape};

use crate::screen::Screen;
use crate::screen_markers::tint;

/// The gizmo's reach, with its arrowheads, in points.
pub(crate) const CLEARING_RADIUS: f32 = crate::gizmo::SIZE + 12.0;
/// Past this many lines in the clearing, they are a mesh's, and would add up to a solid.
const MAX_LINES_IN_CLEARING: usize = 150;

/// `gizmo` is where the gizmo has its centre, if one shows.
pub(crate) fn paint(painter: &Painter, screen: &Screen, outlines: &[Marker], gizmo: Option<Pos2>) {
    let mut faded = Vec::new();
    for marker in outlines {
        let MarkerShape::Polyline(points) = &marker.shape else {
            continue;
        };
        let color = tint(marker.color);
        for [from, to] in (points.windows(2)).filter_map(|ends| screen.segment(ends[0], ends[1])) {
            let Some([enters, leaves]) = gizmo.and_then(|at| part_in_clearing([from, to], at))
            else {
                painter.line_segment([from, to], (1.25, color));
                continue;
            };
            for outside in [[from, enters], [leaves, to]] {
                if outside[0].distance(outside[1]) > 0.5 {
                    painter.line_segment(outside, (1.25, color));
                }
            }
            faded.push(([enters, leaves], color));
        }
    }
    let crowding = (faded.len() as f32 / MAX_LINES_IN_CLEARING as f32).max(1.0);
    for (ends, color) in faded {
        painter.line_segment(ends, (1.0, color.gamma_multiply(0.85 / crowding.sqrt())));
    }
}

fn part_in_clearing([from, to]: [Pos2; 2], centre: Pos2) -> Option<[Pos2; 2]> {
    let (length, direction) = (from.distance(to), (to - from).normalized());
    let nearest = (centre - from).dot(direction);
    let miss_squared = (from + direction * nearest).distance_sq(centre);
    let half_chord_squared = CLEARING_RADIUS * CLEARING_RADIUS - miss_squared;
    let half_chord = (half_chord_squared > 0.0).then(|| half_chord_squared.sqrt())?;
    let (enters, leaves) = (
        (nearest - half_chord).max(0.0),
        (nearest + half_chord).min(length),
    );
    (enters < leaves).then(|| [enters, leaves].map(|along| from + direction * along))
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn a_line_is_cut_where_it_meets_the_clearing() {
        let cut = |from, to| part_in_clearing([from, to], Pos2::ZERO);
        let (left, right) = (pos2(-CLEARING_RADIUS, 0.0), pos2(CLEARING_RADIUS, 0.0));
        assert_eq!(cut(left * 4.0, right * 4.0), Some([left, right]));
        assert_eq!(cut(Pos2::ZERO, right * 4.0), Some([Pos2::ZERO, right]));
        assert_eq!(cut(right * 2.0, right * 4.0), None);
        assert_eq!(cut(pos2(-500.0, 200.0), pos2(500.0, 200.0)), None);
    }
}
