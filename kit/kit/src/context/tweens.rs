//! Changes over time.

use tenon_schema::Entity;

use super::{Context, Target};
use crate::{Tween, TweenId};

impl Context<'_> {
    /// Starts a tween on an entity, which owns it. Its first step begins in the next frame. Outside play,
    /// or if the entity does not exist, nothing runs.
    #[doc = example!("cx.tween(other, tenon_kit::Tween::new().move_by(Vec3::Y, 0.5).wait(2.0).destroy());")]
    ///
    /// # Panics
    /// If it names an attribute or an action that there is not, or one of its numbers does not suit.
    #[track_caller]
    pub fn tween(&mut self, target: impl Target, tween: Tween) -> TweenId {
        self.start_tween(target.id(), tween)
    }

    #[track_caller]
    fn start_tween(&mut self, owner: Entity, tween: Tween) -> TweenId {
        let plan = tween.into_plan(owner, self.state);
        match self.host.get_mut().start_tween(self.space, plan) {
            Ok(id) => TweenId(id),
            Err(error) => panic!("{error}"),
        }
    }

    /// Ends a tween, and leaves its values as they are.
    #[doc = example!("cx.cancel_tween(tenon_kit::TweenId::default()); // One that is over is no mistake.")]
    pub fn cancel_tween(&mut self, tween: TweenId) {
        self.host.get_mut().cancel_tween(tween.0);
    }

    /// Ends every tween that an entity owns.
    #[doc = example!("cx.cancel_tweens(other);")]
    pub fn cancel_tweens(&mut self, target: impl Target) {
        self.host.get_mut().cancel_tweens(self.space, target.id());
    }

    /// Whether a tween has neither ended nor been cancelled.
    #[doc = example!(
        "let cooldown = cx.tween(other, tenon_kit::Tween::new().wait(1.0));",
        "let can_fire = !cx.is_tweening(cooldown);"
    )]
    pub fn is_tweening(&self, tween: TweenId) -> bool {
        self.host.borrow_mut().is_tweening(self.space, tween.0)
    }
}
