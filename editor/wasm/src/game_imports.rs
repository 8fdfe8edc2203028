//! The `game` and `physics` interfaces, over the host of the call now running.

use tenon_schema::{Entity, Scene};
use wasmtime::Result;

use crate::bindings::physics::Vector;
use crate::bindings::{Wire, attributes, game, physics};
use crate::imports::{Refusable, answer, from_guest};
use crate::state::State;

impl game::Host for State {
    fn input(&mut self) -> Result<game::InputState> {
        Ok(self.scene()?.host.input().into_wit())
    }

    fn signals(&mut self) -> Result<Vec<(u64, game::Signal)>> {
        Ok(self.scene()?.host.signals().into_wit())
    }

    fn status(&mut self) -> Result<game::GameStatus> {
        Ok(self.scene()?.host.status().into_wit())
    }

    fn request(&mut self, request: game::GameRequest) -> Refusable<()> {
        answer(self.scene()?.host.request(from_guest(request)?))
    }

    fn camera(&mut self) -> Result<Option<u64>> {
        let Scene { space, host } = self.scene()?;
        Ok(host.camera(space).into_wit())
    }

    fn playback(&mut self, entity: u64) -> Result<Option<game::ClipPlayback>> {
        let Scene { space, host } = self.scene()?;
        Ok(host.playback(space, Entity(entity)).into_wit())
    }

    fn load(&mut self, key: String) -> Refusable<Option<attributes::Value>> {
        answer(self.scene()?.host.load(&key).map(Wire::into_wit))
    }

    fn save(&mut self, key: String, value: Option<attributes::Value>) -> Refusable<()> {
        answer(self.scene()?.host.save(&key, from_guest(value)?))
    }
}

impl physics::Host for State {
    fn push(&mut self, entity: u64, push: physics::BodyPush) -> Refusable<()> {
        let Scene { space, host } = self.scene()?;
        answer(host.push(space, Entity(entity), from_guest(push)?))
    }

    fn motion(&mut self, entity: u64) -> Result<physics::BodyMotion> {
        let Scene { space, host } = self.scene()?;
        Ok(host.motion(space, Entity(entity)).into_wit())
    }

    fn walk(&mut self, entity: u64, start: Vector, by: Vector) -> Refusable<physics::Walked> {
        let Scene { space, host } = self.scene()?;
        let walk = host.walk(space, Entity(entity), start.into(), by.into());
        answer(walk.map(Wire::into_wit))
    }

    fn cast(&mut self, probe: physics::Probe, by: Vector) -> Result<Option<physics::Hit>> {
        let hit = self.scene()?.host.cast(from_guest(probe)?, by.into());
        Ok(hit.into_wit())
    }

    fn overlap(&mut self, probe: physics::Probe) -> Result<Vec<u64>> {
        Ok(self.scene()?.host.overlap(from_guest(probe)?).into_wit())
    }
}
