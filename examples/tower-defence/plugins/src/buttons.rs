//! What each button, or its key, does.

use tenon_kit::prelude::*;

use crate::placing::TowerChosen;
use crate::siege::{Siege, WaveCalled};

#[derive(Attribute, Clone, Default, PartialEq)]
enum Deed {
    #[default]
    NextWave,
    ToggleSpeed,
    TogglePause,
    Buy {
        tower: PrefabRef,
        cost: u32,
    },
    Open(SceneRef),
    Quit,
}

/// Makes its entity's button do something.
#[derive(ComponentPlugin)]
struct Command {
    /// What it does.
    #[attribute]
    deed: Deed,
    /// An action from the settings that does the same, if any.
    #[attribute]
    action: String,
}

impl Command {
    fn is_possible(&self, cx: &Context) -> bool {
        let siege = cx.resource::<Siege>();
        match self.deed {
            Deed::Open(_) | Deed::Quit => true,
            _ if siege.outcome.is_some() => false,
            Deed::NextWave => siege.is_calm,
            Deed::Buy { cost, .. } => cost <= siege.gold,
            Deed::ToggleSpeed | Deed::TogglePause => true,
        }
    }
}

impl ScenePlugin for Command {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let (is_possible, scale) = (self.is_possible(cx), cx.time_scale());
        cx.edit_builtin(cx.entity(), |button: &mut Widget| {
            button.clickable = is_possible;
            match self.deed {
                Deed::ToggleSpeed => {
                    button.text = if scale > 1.0 { "Slower" } else { "Faster" }.into()
                }
                Deed::TogglePause => {
                    button.text = if scale == 0.0 { "Resume" } else { "Pause" }.into()
                }
                _ => {}
            }
        });
        if is_possible && !self.action.is_empty() && cx.input().pressed(&self.action) {
            self.on_click(cx);
        }
    }

    fn on_click(&mut self, cx: &mut Context) {
        cx.play_sound(Sound::new("assets/sounds/click.wav"));
        let toggled = |scale: f32| if cx.time_scale() == scale { 1.0 } else { scale };
        match self.deed.clone() {
            Deed::NextWave => cx.send(WaveCalled),
            Deed::ToggleSpeed => cx.set_time_scale(toggled(3.0)),
            Deed::TogglePause => cx.set_time_scale(toggled(0.0)),
            Deed::Buy { tower, cost } => cx.send(TowerChosen {
                prefab: tower,
                cost,
            }),
            Deed::Quit => cx.quit(),
            Deed::Open(scene) => {
                if let Err(error) = cx.load_scene(scene) {
                    tracing::error!("{error}");
                }
            }
        }
    }
}
