//! What passes between the viewport and the inspector about clips. None of it reaches the core.

use std::sync::Arc;

use egui::{Context, Id};
use tenon_assets::{Assets, Clips};
use tenon_schema::Entity;

/// Makes `assets` the store that [`clips_of`] reads.
pub fn share_assets(ctx: &Context, assets: &Assets) {
    ctx.data_mut(|data| data.insert_temp(Id::unique("assets"), assets.clone()));
}

/// The clips of the file at a project-relative path, once they are loaded.
pub fn clips_of(ctx: &Context, path: &str) -> Option<Arc<Clips>> {
    (ctx.data(|data| data.get_temp::<Assets>(Id::unique("assets"))))?.clips(path)
}

/// A moment of a clip that the viewport shows on an entity, outside play.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipPreview {
    /// The entity.
    pub entity: Entity,
    /// The clip's reference.
    pub clip: String,
    /// Seconds into it.
    pub time: f32,
    /// Whether its time moves.
    pub playing: bool,
}

impl ClipPreview {
    /// The preview that was kept in this pass or the last. So one ends when its controls are gone.
    pub fn current(ctx: &Context) -> Option<Self> {
        let (pass, preview) = ctx.data(|data| data.get_temp::<(u64, Self)>(Self::id()))?;
        let age = ctx.cumulative_pass_nr().saturating_sub(pass);
        (age <= 1).then_some(preview)
    }

    /// Makes this the current preview.
    pub fn keep(self, ctx: &Context) {
        let pass = ctx.cumulative_pass_nr();
        ctx.data_mut(|data| data.insert_temp(Self::id(), (pass, self)));
    }

    /// Ends any preview at once.
    pub fn end(ctx: &Context) {
        ctx.data_mut(|data| data.remove::<(u64, Self)>(Self::id()));
    }

    fn id() -> Id {
        Id::unique("clip preview")
    }
}
