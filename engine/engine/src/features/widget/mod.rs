//! The game's interface: `Widget` components, and the clicks on them.

pub(crate) mod layout;

use tenon_schema::{Entity, InputEvent, Signal};

use super::Feature;
use crate::session::Faulted;
use crate::{Session, World};

/// The buttons that should look hovered and pressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UiPointer {
    /// The one under the pointer.
    pub hovered: Option<Entity>,
    /// The one that a release would click.
    pub pressed: Option<Entity>,
}

#[derive(Clone, Default)]
pub(super) struct GameUi {
    pointer: UiPointer,
    /// The buttons that this frame's input has clicked, until its update.
    clicked: Vec<Entity>,
}

impl Feature for GameUi {
    /// Input reaches the controls from here, since widgets take the presses that land on them.
    fn begin_frame(session: &mut Session, input: &[InputEvent]) {
        let (world, context) = (&session.world, &session.context);
        let controls = &mut context.settings.player.inner().controls;
        let widget_at = |point, screen| {
            layout::widget_at(world, point, screen).filter(|_| !context.status.cursor_locked)
        };
        let clicked = controls.take(input, &context.content.game.actions, &widget_at);
        let pointer = controls.ui_pointer();
        session.world.store.features.widget = Self { pointer, clicked };
    }

    fn before_update(session: &mut Session, _dt: f32, _step_fraction: f32) -> Faulted<()> {
        let clicked = session.world.store.features.widget.clicked.drain(..);
        (session.context.signals).extend(clicked.map(|button| (button, Signal::Click)));
        Ok(())
    }
}

impl World {
    /// The buttons that should look hovered and pressed.
    pub fn ui_pointer(&self) -> UiPointer {
        self.store.features.widget.pointer
    }
}
