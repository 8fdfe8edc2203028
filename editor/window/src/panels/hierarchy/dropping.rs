//! Dropping entities and assets on the hierarchy.

use std::sync::Arc;

use egui::{DragAndDrop, Rect, Ui, vec2};
use tenon_core::{Command, Outline};
use tenon_schema::Entity;
use tenon_widgets::{DragPayload, Palette, paint_outline};

use super::HierarchyPanel;
use super::rows::RowSource;
use crate::action::UiAction;
use crate::drawing::ROW_HEIGHT;

impl HierarchyPanel {
    /// The middle of a row takes a drop as a child, and its edges as a neighbour.
    pub(super) fn drop_on_row(
        &mut self,
        ui: &Ui,
        rect: Rect,
        entity: Entity,
        outline: &Outline,
        actions: &mut Vec<UiAction>,
    ) {
        let Some(dragged) = droppable(ui, rect.with_min_x(ui.max_rect().left())) else {
            return;
        };
        let moving = |entity: &Entity| matches!(&*dragged, DragPayload::Entities(entities) if entities.contains(entity));
        if moving(&entity) {
            return;
        }
        let stroke = (2.0, Palette::of(ui).accent);
        let pointer = ui.input(|input| input.pointer.interact_pos());
        let height = pointer.map_or(0.5, |at| (at.y - rect.top()) / rect.height());
        let parent = outline.parent(entity);
        let (parent, before) = if height < 0.25 {
            ui.painter().hline(rect.x_range(), rect.top(), stroke);
            (parent, Some(entity))
        } else if height > 0.75 {
            ui.painter().hline(rect.x_range(), rect.bottom(), stroke);
            let children = outline.children(Some(entity));
            let (parent, following) = if self.rows.is_open(entity) && !children.is_empty() {
                (Some(entity), children)
            } else {
                let mut runs = outline.children(parent).rsplit(|&it| it == entity);
                (parent, runs.next().unwrap_or_default())
            };
            let before = following.iter().copied().find(|sibling| !moving(sibling));
            (parent, before)
        } else {
            paint_outline(ui, rect, 4.0, stroke);
            (Some(entity), None)
        };
        let is_dropped = drop_if_released(ui, &dragged, parent, before, actions);
        if is_dropped && let Some(parent) = parent {
            self.set_open(parent, true);
        }
    }
}

/// What is being dragged over `rect`, if the hierarchy can take it.
pub fn droppable(ui: &Ui, rect: Rect) -> Option<Arc<DragPayload>> {
    let dragged = DragAndDrop::payload::<DragPayload>(ui.ctx())?;
    let takes = matches!(*dragged, DragPayload::Entities(_)) || dragged.spawnable().is_some();
    (takes && ui.rect_contains_pointer(rect)).then_some(dragged)
}

pub fn drop_if_released(
    ui: &Ui,
    dragged: &DragPayload,
    parent: Option<Entity>,
    before: Option<Entity>,
    actions: &mut Vec<UiAction>,
) -> bool {
    let released = ui.input(|input| input.pointer.primary_released());
    if released {
        DragAndDrop::clear_payload(ui.ctx());
        actions.extend(match dragged {
            DragPayload::Entities(entities) => Some(UiAction::Core(Command::Reparent {
                entities: entities.clone(),
                parent,
                before,
            })),
            _ => dragged.spawnable().map(|what| match parent {
                Some(_) => UiAction::spawn_unnamed(what, parent, None),
                None => UiAction::Spawn(what),
            }),
        });
    }
    released
}

pub fn scroll_near_edges(ui: &Ui, area: Rect) {
    let Some(at) = droppable(ui, area).and(ui.input(|input| input.pointer.interact_pos())) else {
        return;
    };
    let push =
        (area.top() + ROW_HEIGHT - at.y).max(0.0) - (at.y - area.bottom() + ROW_HEIGHT).max(0.0);
    if push != 0.0 {
        ui.scroll_with_delta(vec2(0.0, push));
        ui.ctx().request_repaint();
    }
}
