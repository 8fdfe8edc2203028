//! Picks the game's widgets, and moves and resizes them.

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, StrokeKind};
use glam::Vec2;
use tenon_core::{Command, Edit, Target};
use tenon_schema::{Attribute, BuiltinId, Entity, Path};
use tenon_stage::{PlacedWidget, WidgetTree};

use crate::pointer::PointerContext;
use crate::screen_markers::SHADE;

/// How near a square the pointer has to be, in the window's points.
const REACH: f32 = 7.0;

/// A widget that the pointer is on, as it was then.
pub(crate) struct WidgetGrip {
    target: Target,
    /// -1 or 1 for each side that moves. With none, all of it does.
    side: Vec2,
    from: Pos2,
    /// The window's points in one of the game's.
    scale: f32,
    offset: Vec2,
    /// As its field has it, where a side may be 0, and as it is laid out.
    size: [Vec2; 2],
    /// `None` if a layout places it.
    pivot: Option<Vec2>,
}

impl WidgetGrip {
    /// A square of the selected widget, or else the frontmost widget at a point. One that fills the
    /// screen is left to the hierarchy, so that the scene can still be clicked.
    pub fn at(cx: &PointerContext, at: Pos2) -> Option<Self> {
        let (widgets, screen) = (shown(cx), screen_size(cx));
        let pixel = Vec2::from(<[f32; 2]>::from(at - cx.screen.rect.min));
        let square = squares(cx, &widgets).find(|(.., square)| square.distance(at) <= REACH);
        let (placed, side) = square.map(|(it, side, _)| (it, side)).or_else(|| {
            let is_hit = |it: &&PlacedWidget| {
                it.contains(pixel) && it.size != screen && !cx.is_locked(it.entity)
            };
            Some((widgets.iter().rfind(is_hit)?, Vec2::ZERO))
        })?;
        let (name, scale) = (
            &cx.shown
                .view
                .catalog
                .types()
                .get(BuiltinId::Widget.position())?
                .name,
            WidgetTree::pixels_per_point(screen),
        );
        Some(Self {
            target: Target::new(placed.entity, name),
            side,
            from: at,
            scale,
            offset: placed.widget.offset,
            size: [placed.widget.size, placed.size / scale],
            pivot: (!placed.is_arranged).then(|| placed.pivot()),
        })
    }

    pub fn entity(&self) -> Entity {
        self.target.entity
    }

    /// The edit for the pointer at `at`, in whole points. A layout's widget is resized and never moved.
    pub fn dragged_to(&self, at: Pos2) -> Option<Command> {
        let moved = (Vec2::from(<[f32; 2]>::from(at - self.from)) / self.scale).round();
        let set = |field: &str, value: Vec2| Command::Edit {
            target: self.target.clone(),
            path: Path::field(field),
            edit: Edit::Set(value.to_value()),
        };
        if self.side == Vec2::ZERO {
            return self.pivot.map(|_| set("offset", self.offset + moved));
        }
        let (is_still, [stored, actual]) = (self.side.cmpeq(Vec2::ZERO), self.size);
        let size = (actual + moved * self.side).round().max(Vec2::ONE);
        // The opposite side stays where it is.
        let offset = self.pivot.map(|pivot| {
            Vec2::select(
                is_still,
                Vec2::ZERO,
                (size - actual) * (pivot + self.side * 0.5 - 0.5),
            )
        });
        let edits = [set("size", Vec2::select(is_still, stored, size))].into_iter();
        Some(Command::Batch(
            edits
                .chain(offset.map(|it| set("offset", self.offset + it)))
                .collect(),
        ))
    }
}

/// Draws the squares on the selected widget's sides and corners.
pub(crate) fn paint(cx: &PointerContext, painter: &Painter) {
    for (_, side, at) in squares(cx, &shown(cx)) {
        painter.rect(
            Rect::from_center_size(at, egui::Vec2::splat(6.0)),
            1.0,
            Color32::WHITE,
            (1.5, SHADE),
            StrokeKind::Outside,
        );
        if cx
            .response
            .hover_pos()
            .is_some_and(|it| it.distance(at) <= REACH)
        {
            cx.ui.ctx().set_cursor_icon(match side.to_array() {
                [_, 0.0] => CursorIcon::ResizeHorizontal,
                [0.0, _] => CursorIcon::ResizeVertical,
                [x, y] if x == y => CursorIcon::ResizeNwSe,
                _ => CursorIcon::ResizeNeSw,
            });
        }
    }
}

/// Whether a widget on the screen is all that is selected. Its place in the world means nothing, so it gets no gizmo.
pub(crate) fn has_selection(cx: &PointerContext) -> bool {
    matches!(cx.shown.view.selection[..], [only] if cx.shown.stage.is_screen_widget(only))
}

fn screen_size(cx: &PointerContext) -> Vec2 {
    <[f32; 2]>::from(cx.screen.rect.size()).into()
}

fn shown<'a>(cx: &'a PointerContext) -> Vec<PlacedWidget<'a>> {
    (cx.shown.stage).widgets_being_edited(
        &cx.screen.view,
        screen_size(cx),
        &cx.shown.view.selection,
    )
}

/// The only selected widget, with each of its sides and where that shows.
fn squares<'w, 'a>(
    cx: &PointerContext,
    widgets: &'w [PlacedWidget<'a>],
) -> impl Iterator<Item = (&'w PlacedWidget<'a>, Vec2, Pos2)> {
    let selected = widgets
        .iter()
        .find(|it| cx.shown.view.selection == [it.entity] && !cx.is_locked(it.entity));
    let (corner, sides) = (
        cx.screen.rect.min,
        (0..9).map(|it| Vec2::new((it % 3 - 1) as f32, (it / 3 - 1) as f32)),
    );
    sides
        .filter(|it| *it != Vec2::ZERO)
        .filter_map(move |side| {
            let placed = selected?;
            Some((
                placed,
                side,
                corner
                    + (placed.min + placed.size * (side + 1.0) * 0.5)
                        .to_array()
                        .into(),
            ))
        })
}
