//! The running game as guests see it. Nothing that they pass is trusted.

use std::ops::RangeInclusive;

use tenon_schema::{
    Control, Entity, GameHost, HostError, Input, Mode, Playback, Request, Signal, Sound, Space,
    Status, Value,
};

use super::host::WorldHost;
use crate::features::speaker::check_bus_name;
use crate::player::NamedKey;

const MAX_SOUNDS_A_FRAME: usize = 64;

impl GameHost for WorldHost<'_> {
    fn input(&mut self) -> Input {
        let (context, inner) = (&self.context, self.context.settings.player.inner());
        let actions = &context.content.game.actions;
        inner.controls.input(context.update_kind, actions)
    }

    fn gamepad(&mut self, number: u32) -> Vec<Control> {
        let (context, inner) = (&self.context, self.context.settings.player.inner());
        (inner.controls.keys).of_gamepad(
            number as usize,
            context.update_kind,
            &context.content.game.actions,
        )
    }

    fn action_keys(&mut self, action: &str) -> Result<Vec<String>, HostError> {
        let (actions, inner) = (
            &self.context.content.game.actions,
            self.context.settings.player.inner(),
        );
        let keys = inner.controls.keys.bound_to(action, actions)?;
        Ok(keys.iter().map(|key| key.0.name().into()).collect())
    }

    fn rebind(&mut self, action: &str, keys: Vec<String>) -> Result<(), HostError> {
        let (settings, actions) = (&self.context.settings, &self.context.content.game.actions);
        let state = &mut settings.player.inner().controls.keys;
        state.bound_to(action, actions)?;
        let keys: Result<_, _> = keys.into_iter().map(NamedKey::try_from).collect();
        let keys = keys.map_err(HostError::Refused)?;
        if settings.mode == Mode::Play {
            state.rebind(action, keys);
        }
        Ok(())
    }

    fn reset_bindings(&mut self) {
        self.context
            .settings
            .player
            .inner()
            .controls
            .keys
            .reset_bindings();
    }

    fn signals(&mut self) -> Vec<(Entity, Signal)> {
        match self.context.update_kind {
            Some(_) => self.context.signals.clone(),
            None => Vec::new(),
        }
    }

    fn status(&mut self) -> Status {
        self.context.status
    }

    fn request(&mut self, request: Request) -> Result<(), HostError> {
        check(&request)?;
        let context = &mut *self.context;
        match request {
            _ if context.settings.mode == Mode::Edit => {}
            Request::TimeScale(scale) => context.status.time_scale = scale,
            Request::Volume(volume) => context.status.volume = volume,
            Request::Gravity(gravity) => context.status.gravity = gravity,
            Request::LockCursor(locked) => context.status.cursor_locked = locked,
            Request::Play(sound) => return self.play_on_bus("effects", sound),
            Request::Rewind(entity) => self.rewind(entity),
            Request::Quit => context.status.quitting = true,
        }
        Ok(())
    }

    fn play_on_bus(&mut self, bus: &str, sound: Sound) -> Result<(), HostError> {
        check_bus_name(bus).and(check(&Request::Play(sound.clone())))?;
        let context = &mut *self.context;
        if context.settings.mode == Mode::Play && context.sounds.len() < MAX_SOUNDS_A_FRAME {
            context.sounds.push((sound, bus.into()));
        }
        Ok(())
    }

    fn bus_volume(&mut self, bus: &str) -> f32 {
        self.store.bus_volume(bus)
    }

    fn set_bus_volume(&mut self, bus: &str, volume: f32) -> Result<(), HostError> {
        check_bus_name(bus).and(check(&Request::Volume(volume)))?;
        match self.context.settings.mode {
            Mode::Play => self.store.set_bus_volume(bus, volume),
            Mode::Edit => Ok(()),
        }
    }

    fn camera(&mut self, space: &Space) -> Option<Entity> {
        self.store.game_camera(space)
    }

    fn playback(&mut self, space: &Space, entity: Entity) -> Option<Playback> {
        self.playback_of(space, entity)
    }

    fn load(&mut self, key: &str) -> Result<Option<Value>, HostError> {
        self.context.settings.player.load(key)
    }

    fn save(&mut self, key: &str, value: Option<Value>) -> Result<(), HostError> {
        self.context.settings.player.save(key, value.as_ref())
    }
}

fn check(request: &Request) -> Result<(), HostError> {
    let within = |what: &str, number: f32, range: RangeInclusive<f32>| {
        if range.contains(&number) {
            return Ok(());
        }
        let (min, max) = range.into_inner();
        let text = format!("{what} is from {min} to {max}, not {number}");
        Err(HostError::Refused(text))
    };
    match request {
        Request::TimeScale(scale) => within("the time scale", *scale, 0.0..=100.0),
        Request::Volume(volume) => within("the volume", *volume, 0.0..=4.0),
        Request::Gravity(gravity) => within("gravity's strength", gravity.length(), 0.0..=1e6),
        Request::Play(Sound {
            path,
            volume,
            pitch,
            place,
        }) => {
            let is_placed =
                place.is_none_or(|(position, range)| position.is_finite() && range.is_finite());
            if path.len() <= 4096 && volume.is_finite() && pitch.is_finite() && is_placed {
                return Ok(());
            }
            Err(HostError::Refused(
                "a sound needs finite numbers, and a path of at most 4096 bytes".into(),
            ))
        }
        Request::LockCursor(_) | Request::Rewind(_) | Request::Quit => Ok(()),
    }
}
