//! The `game` and `physics` interfaces, as their traits.

use glam::Vec3;
use tenon_schema::{
    Entity, GameHost, Hit, HostError, Input, Motion, PhysicsHost, Playback, Probe, Push, Request,
    Signal, Space, Status, Value, Walk,
};

use super::host::WasmHost;
use super::{Wire, from_host, game, physics};

impl GameHost for WasmHost {
    fn input(&mut self) -> Input {
        from_host(game::input())
    }

    fn signals(&mut self) -> Vec<(Entity, Signal)> {
        from_host(game::signals())
    }

    fn status(&mut self) -> Status {
        from_host(game::status())
    }

    fn request(&mut self, request: Request) -> Result<(), HostError> {
        game::request(&request.into_wit()).map_err(from_host)
    }

    fn camera(&mut self, _: &Space) -> Option<Entity> {
        from_host(game::camera())
    }

    fn playback(&mut self, _: &Space, entity: Entity) -> Option<Playback> {
        from_host(game::playback(entity.0))
    }

    fn load(&mut self, key: &str) -> Result<Option<Value>, HostError> {
        game::load(key).map(from_host).map_err(from_host)
    }

    fn save(&mut self, key: &str, value: Option<Value>) -> Result<(), HostError> {
        game::save(key, value.into_wit().as_deref()).map_err(from_host)
    }
}

impl PhysicsHost for WasmHost {
    fn push(&mut self, _: &Space, entity: Entity, push: Push) -> Result<(), HostError> {
        physics::push(entity.0, push.into_wit()).map_err(from_host)
    }

    fn motion(&mut self, _: &Space, entity: Entity) -> Motion {
        from_host(physics::motion(entity.0))
    }

    fn walk(&mut self, _: &Space, entity: Entity, from: Vec3, by: Vec3) -> Result<Walk, HostError> {
        let walk = physics::walk(entity.0, from.into(), by.into());
        walk.map(from_host).map_err(from_host)
    }

    fn cast(&mut self, probe: Probe, by: Vec3) -> Option<Hit> {
        from_host(physics::cast(probe.into_wit(), by.into()))
    }

    fn overlap(&mut self, probe: Probe) -> Vec<Entity> {
        from_host(physics::overlap(probe.into_wit()))
    }
}
