//! The title screen.

use tenon_kit::prelude::*;

use crate::siege::BEST_STARS;

/// Sways about the island. Put the camera under it.
#[derive(ComponentPlugin)]
struct TitleScreen {
    /// A widget for the best result so far.
    #[attribute]
    best: EntityRef,
}

impl ScenePlugin for TitleScreen {
    fn on_start(&mut self, cx: &mut Context) {
        match cx.load::<u32>(BEST_STARS) {
            Ok(Some(stars)) => {
                cx.set_text(self.best, format_args!("Your best: {stars} of 3 stars"))
            }
            Ok(None) => {}
            Err(error) => tracing::warn!("{error}"),
        }
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        cx.transform_mut().rotation = Quat::from_rotation_y((cx.time() * 0.15).sin() * 0.3);
    }
}
