//! A small picture of what the selected camera sees, in a corner of the viewport.

use egui::emath::GuiRounding;
use egui::{Align2, Color32, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use tenon_core::Shown;

use crate::picture::{PictureKind, StagePainter};
use crate::screen::Screen;
use crate::screen_markers::{SHADE, caption};

/// That of the game's window when it opens.
const ASPECT: f32 = 16.0 / 9.0;
const MARGIN: f32 = 10.0;
/// A narrower picture would show nothing, in points.
const MIN_WIDTH: f32 = 80.0;

/// Shows the view of the active entity's camera, if it has one, and returns that view.
pub(crate) fn show(
    ui: &Ui,
    viewport: Rect,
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
    let corner = viewport.right_bottom() - vec2(MARGIN, MARGIN);
    let rect = Align2::RIGHT_BOTTOM.anchor_size(corner, vec2(width, width / ASPECT));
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
