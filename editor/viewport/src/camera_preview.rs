//! A small picture of what the selected camera sees, in a corner of the viewport.

use egui::emath::GuiRounding;
use egui::{Align2, Color32, Pos2, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use tenon_core::Shown;

use crate::outlines::CLEARING_RADIUS;
use crate::picture::{PictureKind, StagePainter};
use crate::screen::Screen;
use crate::screen_markers::{SHADE, caption};

/// The usual shape of a game's screen.
const ASPECT: f32 = 16.0 / 9.0;
const MARGIN: f32 = 10.0;
/// A narrower picture would show nothing, in points.
const MIN_WIDTH: f32 = 80.0;

/// Shows the view of the active entity's camera, if it has one, and returns that view. It keeps
/// away from `gizmo`, the centre of the gizmo.
pub(crate) fn show(
    ui: &Ui,
    viewport: Rect,
    gizmo: Option<Pos2>,
    shown: &Shown,
    pictures: &mut StagePainter,
) -> Option<tenon_stage::View> {
    let entity = *shown.view.selection.last()?;
    let view = shown.stage.camera_view(entity, ASPECT)?;
    let name = shown.view.outline.get(entity)?.name;
    let width = (viewport.width() * 0.35).min(viewport.height() * 0.4 * ASPECT);
    if width < MIN_WIDTH {
        return None;
    }
    let in_corner = |corner: Align2| {
        corner.align_size_within_rect(vec2(width, width / ASPECT), viewport.shrink(MARGIN))
    };
    let [right, left] = [Align2::RIGHT_BOTTOM, Align2::LEFT_BOTTOM].map(in_corner);
    let covers = |at| right.distance_to_pos(at) < left.distance_to_pos(at).min(CLEARING_RADIUS);
    let rect = if gizmo.is_some_and(covers) {
        left
    } else {
        right
    };
    let rect = rect.round_to_pixels(ui.pixels_per_point());
    // It takes the clicks that would otherwise select what it covers.
    let id = ui.make_persistent_id("camera preview");
    let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Camera Preview"));

    let (painter, screen) = (ui.painter_at(viewport), Screen { view, rect });
    pictures.paint(&painter, &shown.stage, &screen, PictureKind::CameraPreview);
    painter.rect_stroke(rect, 0.0, (2.0, SHADE), StrokeKind::Outside);
    let at = rect.left_top() + vec2(4.0, 4.0);
    caption(
        &ui.painter_at(rect),
        at,
        Align2::LEFT_TOP,
        name,
        Color32::WHITE,
    );
    Some(view)
}
