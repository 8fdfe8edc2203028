//! For trying levels out. The game leaves this out.

use tenon_kit::prelude::*;

use crate::siege::Siege;

/// Helps with balancing the waves.
#[derive(EditorMenuPlugin)]
struct Cheats;

#[actions]
impl Cheats {
    /// Pays for a few more towers.
    #[menu(Debug, "Grant 500 Gold", enabled = Self::is_playing)]
    fn grant_gold(&mut self, cx: &mut Context) {
        cx.resource_mut::<Siege>().gold += 500;
    }

    #[action(skip)]
    fn is_playing(&self, cx: &Context) -> bool {
        cx.is_playing()
    }
}
