//! A tool: a panel of settings, and the pointer in the viewport. The game leaves it out.

use std::f32::consts::TAU;

use tenon_kit::prelude::*;

/// Paints a prefab onto surfaces. A stroke is one undo step.
#[derive(EditorMenuPlugin)]
#[plugin(tool)]
struct PrefabPainter {
    /// What to paint.
    #[attribute(default = PrefabRef::new("assets/tree.prefab.json"))]
    prefab: PrefabRef,
    /// The least distance between the copies of one stroke.
    #[attribute(default = 1.2, range = 0.05..=20.0, unit = "m")]
    spacing: f32,
    /// How much the copies differ in size.
    #[attribute(default = 0.25, range = 0.0..=0.9)]
    size_variation: f32,
    /// Leans each copy with the surface, in place of standing it upright.
    #[attribute]
    align_to_surface: bool,
    /// The copies of the stroke in progress.
    stroke: Vec<EntityRef>,
}

impl MenuPlugin for PrefabPainter {
    fn on_tool_input(&mut self, cx: &mut Context, input: &ToolInput) {
        if input.phase == ToolPhase::Press {
            self.stroke.clear();
        }
        let Some(hit) = input.hit else { return };
        let mut copies = self.stroke.iter().filter_map(|&copy| cx.resolve(copy));
        let is_in_the_way = |copy| {
            // The pointer may be over the top of a copy that is taller than the spacing.
            let mut under_pointer = std::iter::successors(Some(hit.entity), |&it| cx.parent(it));
            under_pointer.any(|it| it == copy)
                || cx.position_of(copy).distance(hit.point) < self.spacing
        };
        if input.phase == ToolPhase::Release || copies.any(is_in_the_way) {
            return;
        }

        let copy = match cx.instantiate(&self.prefab) {
            Ok(copy) => copy,
            Err(error) => return tracing::warn!("cannot paint: {error}"),
        };
        let up = if self.align_to_surface {
            hit.normal
        } else {
            Vec3::Y
        };
        let turn = Quat::from_rotation_y(cx.random() * TAU);
        let size = 1.0 + self.size_variation * cx.random_range(-1.0..=1.0);
        let transform = cx.transform_of_mut(copy);
        transform.translation = hit.point;
        transform.rotation = Quat::from_rotation_arc(Vec3::Y, up) * turn;
        transform.scale *= size;
        self.stroke.push(copy.into());
    }
}
