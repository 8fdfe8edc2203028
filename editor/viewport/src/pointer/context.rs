//! What lies under the pointer, and what a click or a box there selects.

use egui::{Pos2, Rect, Response, Ui};
use tenon_core::{Command, Origin, Shown};
use tenon_schema::{Entity, FastSet, ToolHit, ToolInput, ToolPhase};
use tenon_stage::PickHit;
use tenon_widgets::HiddenAndLocked;

use crate::collider_handles::ColliderSide;
use crate::drop::pick_unlocked;
use crate::gizmo::GizmoSubject;
use crate::overlay::MarkerOverlay;
use crate::screen::Screen;
use crate::toolbar::ViewportSettings;

/// What the pointer acts on in one frame.
pub(crate) struct PointerContext<'a> {
    pub ui: &'a Ui,
    pub response: &'a Response,
    pub shown: &'a Shown,
    pub hidden: &'a HiddenAndLocked,
    pub screen: Screen,
    pub overlay: &'a MarkerOverlay,
    /// What the gizmo acts on while no handle is chosen.
    pub selection: Option<&'a GizmoSubject>,
    /// The handles of the selection's collider, and where they show.
    pub collider_sides: &'a [(ColliderSide, Pos2)],
    pub tool: Option<&'a str>,
}

impl PointerContext<'_> {
    pub fn is_locked(&self, entity: Entity) -> bool {
        self.hidden.locks(&self.shown.view.outline, entity)
    }

    /// Only a direct hit counts, as these often lie on the gizmo's arms.
    pub(super) fn collider_side_at(
        &self,
        at: Pos2,
        settings: &ViewportSettings,
    ) -> Option<&ColliderSide> {
        let reach = if settings.finger { 12.0 } else { 7.0 };
        let near = (self.collider_sides.iter()).filter(|(_, shown)| shown.distance(at) <= reach);
        let nearest = near.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)));
        nearest.map(|(side, _)| side)
    }

    pub(super) fn hit(&self, at: Pos2) -> Option<PickHit> {
        pick_unlocked(self.shown, self.hidden, self.screen.ray(at))
    }

    /// A tool sees locked entities, as the ground that it paints on often is.
    pub(super) fn tool_input(&self, phase: ToolPhase, at: Pos2) -> ToolInput {
        let ray = self.screen.ray(at);
        let hit = self.shown.stage.pick(ray).map(|hit| ToolHit {
            entity: hit.entity,
            point: hit.point,
            normal: hit.normal,
        });
        ToolInput {
            phase,
            origin: ray.origin,
            direction: ray.direction,
            hit,
        }
    }

    /// The prefab instance that `entity` is part of, or else itself.
    fn prefab_root_of(&self, entity: Entity) -> Entity {
        let outline = &self.shown.view.outline;
        let outer = |&inner: &Entity| {
            let node = outline.get(inner)?;
            node.parent.filter(|_| node.origin == Origin::InPrefab)
        };
        let outwards = std::iter::successors(Some(entity), outer);
        outwards.last().unwrap_or(entity)
    }

    /// A click selects a whole instance, and a second one the part under the pointer.
    pub(super) fn click_target(&self, entity: Entity) -> Entity {
        let root = self.prefab_root_of(entity);
        let is_second = self.shown.view.selection == [root] && !self.extends();
        if is_second { entity } else { root }
    }

    pub(super) fn in_box(&self, area: Rect) -> Vec<Entity> {
        let area = area.intersect(self.screen.rect).expand(0.5);
        let (min, max) = (self.screen.share(area.min), self.screen.share(area.max));
        let frustum = self.screen.view.frustum_between(min, max);
        let meshes = self.shown.stage.select(&frustum).into_iter();
        let meshes = meshes.filter(|&entity| !self.is_locked(entity));
        let mut entities: Vec<_> = meshes
            .chain(self.overlay.inside(area))
            .map(|entity| self.prefab_root_of(entity))
            .collect();
        entities.sort_unstable();
        entities.dedup();
        entities
    }

    fn extends(&self) -> bool {
        self.ui
            .input(|input| input.modifiers.shift || input.modifiers.command)
    }

    /// Shift or Ctrl adds to the selection, or if `toggles`, takes out what is already in it.
    pub(super) fn select(&self, mut entities: Vec<Entity>, toggles: bool) -> Command {
        if !self.extends() {
            return Command::Select(entities);
        }
        let before = &self.shown.view.selection;
        let named: FastSet<Entity> = entities.iter().copied().collect();
        entities.retain(|entity| !toggles || !before.contains(entity));
        let kept = before.iter().filter(|entity| !named.contains(entity));
        Command::Select(kept.copied().chain(entities).collect())
    }
}
