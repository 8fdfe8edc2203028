//! Sends a client's pointer, fingers, ray and keys to its viewport, or in play to the game.

mod game;
mod offscreen;

use egui::epaint::ClippedShape;
use tenon_core::{Command, Shown};
use tenon_schema::glam::Vec3;
use tenon_stage::Ray;
use tenon_viewport::Viewpoint;

use self::game::GameInputSender;
pub(crate) use self::offscreen::OffscreenViewport;
use crate::message::Incoming;

/// The finger that a pinching ray stands for.
const RAY_FINGER: u32 = u32::MAX;
/// Where a ray that meets nothing is taken to point, in metres.
const RAY_LENGTH: f32 = 100.0;

#[derive(Default)]
pub(crate) struct InputRouter {
    pub offscreen: OffscreenViewport,
    game: GameInputSender,
    /// While a ray pinches: how far along it the pinch took hold.
    pinch_distance: Option<f32>,
}

impl InputRouter {
    pub fn handle(&mut self, message: Incoming, shown: &mut Shown, commands: &mut Vec<Command>) {
        // Nothing can be pointed at before there is a picture.
        let Some(viewpoint) = self.offscreen.viewport.viewpoint() else {
            return;
        };
        match message {
            Incoming::Release {} => self.release(shown, commands),
            Incoming::Ray {
                origin,
                direction,
                pinch,
                ..
            } => {
                if let Some(message) =
                    self.ray_to_pointer(origin.into(), direction.into(), pinch, &viewpoint, shown)
                {
                    self.handle(message, shown, commands);
                }
            }
            message if viewpoint.is_game => self.game.handle(&message, commands),
            message => self.offscreen.handle(&message, shown, commands),
        }
    }

    /// Lets go of all that the client holds. A drag keeps what it has done.
    pub fn release(&mut self, shown: &mut Shown, commands: &mut Vec<Command>) {
        self.pinch_distance = None;
        self.game.release(commands);
        self.offscreen.release(shown, commands);
    }

    /// Brings the viewport up to date, and gives what to draw and the marks over it.
    pub fn run_viewport(
        &mut self,
        shown: &mut Shown,
        commands: &mut Vec<Command>,
    ) -> Option<(Viewpoint, Vec<ClippedShape>)> {
        let was_game = self.offscreen.viewport.viewpoint().map(|it| it.is_game);
        let marks = self.offscreen.pass(shown, commands);
        let viewpoint = self.offscreen.viewport.viewpoint()?;
        if was_game.is_some_and(|was_game| was_game != viewpoint.is_game) {
            self.release(shown, commands);
        }
        let screen = viewpoint.is_game.then(|| self.offscreen.full_size());
        self.game.show(screen, shown.view.play.frame, commands);
        Some((viewpoint, marks))
    }

    /// A ray in the eye's space is a pointer at what it meets, and a finger there while it pinches.
    fn ray_to_pointer(
        &mut self,
        origin: Vec3,
        direction: Vec3,
        pinch: bool,
        viewpoint: &Viewpoint,
        shown: &Shown,
    ) -> Option<Incoming> {
        let ray = Ray {
            origin: viewpoint.view.position + viewpoint.view.rotation * origin,
            direction: viewpoint.view.rotation * direction.normalize(),
        };
        let held = self.pinch_distance.take();
        let met = || shown.stage.pick(ray).map_or(RAY_LENGTH, |hit| hit.distance);
        let distance = held.unwrap_or_else(met);
        let at = viewpoint.view.project(ray.at(distance));
        let at = at.filter(|at| at.abs().cmple([10.0; 2].into()).all());
        let at = at.map(Into::into);
        let (id, buttons, trace) = (RAY_FINGER, 0, None);
        let touch = |at| Incoming::Touch { id, at, trace };
        self.pinch_distance = pinch.then_some(distance);
        match (pinch, held) {
            (true, _) => at.map(|_| touch(at)),
            (false, Some(_)) => Some(touch(None)),
            (false, None) => Some(Incoming::Pointer { at, buttons, trace }),
        }
    }
}

/// Stores `now` in `held`, and gives each button whose bit differed, and whether it is down.
fn changed_buttons<B>(
    all: [B; 3],
    held: &mut u8,
    now: u8,
) -> impl Iterator<Item = (B, bool)> + use<B> {
    let changed = std::mem::replace(held, now) ^ now;
    let buttons = (0..)
        .zip(all)
        .filter(move |(bit, _)| changed >> bit & 1 == 1);
    buttons.map(move |(bit, button)| (button, now >> bit & 1 == 1))
}

#[cfg(test)]
mod tests;
