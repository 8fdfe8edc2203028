//! Shows how the siege stands.

use tenon_kit::prelude::*;

use crate::siege::{Outcome, Siege};

/// Keeps the labels up to date, and opens the last panel.
#[derive(ComponentPlugin)]
#[plugin(after = crate::enemy::Enemy)]
struct Hud {
    #[attribute]
    gold: EntityRef,
    #[attribute]
    lives: EntityRef,
    #[attribute]
    wave: EntityRef,
    /// Shown until the first wave.
    #[attribute]
    advice: EntityRef,
    /// Shown at the end.
    #[attribute]
    ending: EntityRef,
    #[attribute]
    headline: EntityRef,
    #[attribute]
    summary: EntityRef,
}

impl ScenePlugin for Hud {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let siege = cx.resource::<Siege>();
        cx.set_text(self.gold, siege.gold);
        cx.set_text(self.lives, siege.lives);
        cx.set_text(
            self.wave,
            format_args!("Wave {} of {}", siege.wave.max(1), siege.waves),
        );
        cx.set_enabled(self.advice, siege.wave == 0);
        cx.set_enabled(self.ending, siege.outcome.is_some());
        let (headline, summary) = match siege.outcome {
            None => return,
            Some(Outcome::Won(stars)) => (
                "Victory!",
                format!("The lantern burns on: {stars} of 3 stars."),
            ),
            Some(Outcome::Lost) => (
                "The keep has fallen",
                format!("It held until wave {}.", siege.wave),
            ),
        };
        cx.set_text(self.headline, headline);
        cx.set_text(self.summary, summary);
    }
}
