//! The running game as guests see it. Nothing that they pass is trusted.

use std::ops::RangeInclusive;

use tenon_schema::{
    Entity, GameHost, HostError, Input, Mode, Playback, Request, Signal, Sound, Space, Status,
    Value,
};

use super::host::WorldHost;

const MAX_SOUNDS_A_FRAME: usize = 64;

impl GameHost for WorldHost<'_> {
    fn input(&mut self) -> Input {
        let (context, inner) = (&self.context, self.context.settings.player.inner());
        let actions = &context.content.game.actions;
        inner.controls.input(context.update_kind, actions)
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
            Request::Play(sound) if context.sounds.len() < MAX_SOUNDS_A_FRAME => {
                context.sounds.push(sound)
            }
            Request::Play(_) => {}
            Request::Rewind(entity) => self.rewind(entity),
            Request::Quit => context.status.quitting = true,
        }
        Ok(())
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
