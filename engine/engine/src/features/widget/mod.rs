//! The game's interface: `Widget` components, and what the player does with them.

mod arrange;
mod input;
mod keys;
pub(crate) mod layout;
#[cfg(test)]
mod tests;
mod typing;

use std::collections::BTreeSet;

use tenon_schema::glam::Vec2;
use tenon_schema::{Entity, InputEvent, Key, Signal};

use self::input::{Drag, UiInput};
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

/// What drawing needs to know besides the widgets themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UiState {
    /// The controls that the pointer is on.
    pub pointer: UiPointer,
    /// As in [`InputEvent::SafeArea`].
    pub safe_area: [Vec2; 2],
    /// How many bytes of the focused text field's text are after its caret.
    pub after_caret: usize,
    /// What an input method is composing there.
    pub composition: String,
}

/// A widget that has the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointedWidget {
    pub(crate) entity: Entity,
    pub(crate) clickable: bool,
}

/// What the widgets are told. Points run from (0, 0) at the top left to (1, 1).
pub(crate) enum UiEvent {
    /// Any event, with the pointer as it was before.
    Input(InputEvent, Option<Vec2>),
    /// The left button has gone down.
    Press(Option<PointedWidget>, Vec2),
    /// The pointer has moved, with the button still down from a widget.
    Drag(Vec2),
}

/// The widgets, as the player's controls meet them on a screen of so many pixels.
pub(crate) trait Interface {
    fn widget_at(&mut self, point: Vec2, screen: Vec2) -> Option<PointedWidget>;

    /// Returns whether the event is used up: an input that the game must not see, or a drag that is no click.
    fn takes(&mut self, event: UiEvent, screen: Vec2) -> bool;

    /// Works a control that was pressed and released. Returns it if its components are to hear of that.
    fn click(&mut self, control: Entity) -> Option<Entity>;
}

#[derive(Clone, Default)]
pub(super) struct GameUi {
    state: UiState,
    /// The one that had the focus last, which yields to any other that code focuses.
    focus: Option<Entity>,
    drag: Option<Drag>,
    /// With their gamepads' numbers.
    held: BTreeSet<(u8, Key)>,
    /// The controls that this frame's input has worked, until its update.
    clicked: Vec<Entity>,
}

impl Feature for GameUi {
    /// Input reaches the controls from here, since widgets take what is meant for them.
    fn begin_frame(session: &mut Session, input: &[InputEvent]) {
        let (world, context) = (&mut session.world, &session.context);
        let controls = &mut context.settings.player.inner().controls;
        let mut ui = UiInput::new(world, context.status.cursor_locked);
        let clicked = controls.take(input, &context.content.game.actions, &mut ui);
        ui.finish(clicked, controls.ui_pointer());
    }

    fn shared_facts(&self, facts: &mut Vec<super::Fact>) {
        facts.extend(
            self.focus
                .map(|it| ("focus", format!("{it} {}", self.state.after_caret))),
        );
    }

    fn before_update(session: &mut Session, _dt: f32, _step_fraction: f32) -> Faulted<()> {
        let clicked = session.world.store.features.widget.clicked.drain(..);
        (session.context.signals).extend(clicked.map(|button| (button, Signal::Click)));
        Ok(())
    }
}

impl World {
    /// The pointer, the caret and the safe area.
    pub fn ui_state(&self) -> &UiState {
        &self.store.features.widget.state
    }
}
