//! The game inside the editor: frames, checkpoints, reloads and faults.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tenon_engine::{Checkpoint, FIXED_DT, FaultReport, Session};
use tenon_schema::{Call, Entity, FastMap, Mode, Path, Stored, TypeDescriptor, Value, fit};

use crate::command::refused;
use crate::editor::Editor;
use crate::{Edit, Error, PlayState, PlayStatus, Target};

/// With the longest frame, a checkpoint is then at most a second of game time old.
const CHECKPOINT_SECONDS: f64 = 0.9;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

pub(crate) struct Play {
    pub(crate) session: Session,
    state: PlayState,
    /// `None` while the game has never started without a fault.
    checkpoint: Option<Checkpoint>,
    /// The game's time at the checkpoint; `None` if the user has changed the game since.
    checkpoint_time: Option<f64>,
    /// Whether `session` has guests that can go on.
    is_runnable: bool,
    last_frame: Instant,
    next_frame: Instant,
}

/// The values that the user set in the last play, by entity and type.
#[derive(Default)]
pub(crate) struct Tuned(BTreeMap<(Entity, String), Stored>);

impl Tuned {
    /// `None` for `after` forgets the attribute.
    pub(crate) fn note(
        &mut self,
        entity: Entity,
        descriptor: &TypeDescriptor,
        field: usize,
        before: &Value,
        after: Option<&Value>,
    ) {
        let stored = self
            .0
            .entry((entity, descriptor.name.clone()))
            .or_insert_with(|| Stored::new(descriptor));
        // These refuse only a block from before a migration, and then the value is merely not marked.
        let _ = match after {
            Some(after) => stored.set_difference(descriptor, field, before, after),
            None => stored.unset(descriptor, &Path::field(&descriptor.fields[field].name)),
        };
    }

    pub(crate) fn of(&self, entity: Entity, descriptor: &TypeDescriptor) -> Option<&Stored> {
        [&descriptor.name]
            .into_iter()
            .chain(&descriptor.was)
            .find_map(|name| self.0.get(&(entity, name.clone())))
    }
}

impl Editor {
    pub(crate) fn play_status(&self) -> PlayStatus {
        PlayStatus {
            state: self
                .play
                .as_ref()
                .map(|play| play.state.clone())
                .unwrap_or_default(),
            frame: self.play.as_ref().map_or(0, |play| play.session.frames()),
            tuned: self
                .tuned
                .0
                .values()
                .map(|stored| stored.values.len())
                .sum(),
        }
    }

    fn playing(&mut self) -> Result<&mut Play, Error> {
        self.play
            .as_mut()
            .ok_or_else(|| refused("the game is not playing"))
    }

    pub(crate) fn start_or_resume(&mut self) -> Result<(), Error> {
        if self.play.is_none() {
            if let Some(problem) = &self.scene.problem {
                return Err(refused(problem));
            }
            self.guarded(|editor| {
                Ok(editor
                    .menus
                    .call_all(&mut editor.edit, &Call::PlayModeChanged(true))?)
            })?;
            self.history.end_gesture()?;
            self.tuned = Tuned::default();
            let (session, now) = (crate::code::empty_session(), Instant::now());
            self.play = Some(Play {
                session,
                state: PlayState::Paused,
                checkpoint: None,
                checkpoint_time: None,
                is_runnable: false,
                last_frame: now,
                next_frame: now,
            });
        }
        self.guarded(Self::make_runnable)?;
        self.resume();
        Ok(())
    }

    fn resume(&mut self) {
        if let Some(play) = &mut self.play {
            play.state = PlayState::Playing;
            play.next_frame = Instant::now();
            play.last_frame = play.next_frame - FRAME;
        }
    }

    fn make_runnable(&mut self) -> Result<(), Error> {
        if !self.playing()?.is_runnable {
            let checkpoint = self.playing()?.checkpoint.clone();
            let session = self.game_from(checkpoint, false, None)?;
            self.take_game(session);
        }
        Ok(())
    }

    fn take_game(&mut self, session: Session) {
        if let Some(play) = &mut self.play {
            (play.session, play.is_runnable, play.checkpoint_time) = (session, true, None);
        }
    }

    /// A game on fresh guests: from a checkpoint, or else from the start, as the native game loads it.
    fn game_from(
        &mut self,
        checkpoint: Option<Checkpoint>,
        is_reload: bool,
        without: Option<(Entity, usize)>,
    ) -> Result<Session, Box<FaultReport>> {
        let mut session = self.new_session(Mode::Play, true)?;
        let is_start = checkpoint.is_none();
        match checkpoint {
            Some(checkpoint) => {
                let paths = RefCell::new(FastMap::default());
                session.restore(
                    checkpoint,
                    &self.scene.document,
                    &|entity, type_name, path| {
                        let path = paths
                            .borrow_mut()
                            .entry(path.to_owned())
                            .or_insert_with(|| path.parse::<Path>().ok())
                            .clone();
                        path.is_some_and(|path| self.is_set_by_user(entity, type_name, &path))
                    },
                )?;
            }
            None => session.load(&self.scene.document)?,
        }
        if let Some((entity, position)) = without {
            session.switch_off(entity, position)?;
        }
        session.settle()?;
        if is_start || is_reload {
            self.menus.load(&mut session)?;
        }
        if is_start {
            self.menus
                .call_all(&mut session, &Call::PlayModeChanged(true))?;
        } else if is_reload {
            session.reloaded()?;
        }
        Ok(session)
    }

    fn is_set_by_user(&self, entity: Entity, type_name: &str, path: &Path) -> bool {
        let catalog = &self.code.live.catalog;
        let Some(descriptor) = catalog.get(type_name) else {
            return false;
        };
        let in_document = self
            .scene
            .expanded(entity, &self.prefabs)
            .is_some_and(|expanded| {
                let layers = expanded
                    .stacks(catalog)
                    .into_iter()
                    .filter(|stack| stack.type_name == type_name)
                    .flat_map(|stack| stack.layers);
                layers
                    .filter_map(|layer| layer.stored.as_deref())
                    .any(|stored| stored.is_set(descriptor, path))
            });
        in_document
            || self
                .tuned
                .of(entity, descriptor)
                .is_some_and(|tuned| tuned.is_set(descriptor, path))
    }

    /// Hands the game to the code that has just become the live one. A failure leaves it as it was.
    pub(crate) fn reload_play(&mut self) -> Result<(), Box<FaultReport>> {
        let Some(play) = &mut self.play else {
            return Ok(());
        };
        let mut was_faulted = matches!(play.state, PlayState::Faulted(_));
        if play.is_runnable {
            match self
                .menus
                .call_all(&mut play.session, &Call::Unload)
                .and_then(|()| play.session.checkpoint())
            {
                // After a fault, the checkpoint that the game waits at is the same moment.
                Ok(checkpoint) => play.checkpoint = Some(checkpoint),
                // The new code may be the cure, so it takes over from the last checkpoint.
                Err(report) => {
                    (play.is_runnable, was_faulted) = (false, true);
                    self.say_fault(&report);
                }
            }
        }
        let checkpoint = self.play.as_ref().and_then(|play| play.checkpoint.clone());
        let session = self.game_from(checkpoint, true, None)?;
        self.take_game(session);
        if was_faulted {
            self.resume();
        }
        Ok(())
    }

    pub(crate) fn resume_after_failed_reload(&mut self) {
        // A fault here pauses the game and is in the console.
        let _ = self.guarded(|editor| match &mut editor.play {
            Some(play) if play.is_runnable => Ok(editor.menus.load(&mut play.session)?),
            _ => Ok(()),
        });
    }

    /// After a fault: pauses at the last checkpoint, on fresh guests if the code allows it.
    pub(crate) fn rewind(&mut self, report: &FaultReport) {
        let Some(play) = &mut self.play else { return };
        play.state = PlayState::Faulted(Box::new(report.clone()));
        let checkpoint = play.checkpoint.clone();
        if let Some(Ok(session)) = checkpoint
            .clone()
            .map(|checkpoint| self.game_from(Some(checkpoint), false, None))
        {
            return self.take_game(session);
        }
        let still = self.new_session(Mode::Play, false).and_then(|mut session| {
            match checkpoint {
                Some(checkpoint) => {
                    session.restore(checkpoint, &self.scene.document, &|_, _, _| true)
                }
                None => session.load(&self.scene.document),
            }?;
            Ok(session)
        });
        if let Some(play) = &mut self.play {
            (play.session, play.is_runnable) = (still.expect("only a guest can fault"), false);
        }
    }

    pub(crate) fn switch_off_faulty(&mut self) -> Result<(), Error> {
        let play = self.playing()?;
        let PlayState::Faulted(report) = &play.state else {
            return Err(refused("no plugin has failed"));
        };
        let (report, checkpoint) = (report.clone(), play.checkpoint.clone());
        let position = report
            .type_name
            .as_deref()
            .and_then(|name| self.code.live.catalog.position(name));
        let position = position
            .ok_or_else(|| refused("the fault is no one instance's; save a fix, or stop"))?;
        let entity = report.entity.map_or(Entity::NONE, |(entity, _)| entity);
        self.guarded(|editor| {
            let session = editor.game_from(checkpoint, false, Some((entity, position)))?;
            editor.take_game(session);
            Ok(())
        })?;
        self.resume();
        Ok(())
    }

    fn checkpoint_if_due(&mut self) -> Result<(), Error> {
        let play = self.playing()?;
        if play
            .checkpoint_time
            .is_none_or(|time| play.session.elapsed() - time >= CHECKPOINT_SECONDS)
        {
            play.checkpoint = Some(play.session.checkpoint()?);
            play.checkpoint_time = Some(play.session.elapsed());
        }
        Ok(())
    }

    /// Before a command in play: a fault in it will then cost no frame and no earlier change.
    pub(crate) fn prepare_to_change_game(&mut self) -> Result<(), Error> {
        if let Some(play) = self.play.as_mut().filter(|play| play.is_runnable) {
            play.checkpoint = Some(play.session.checkpoint()?);
            play.checkpoint_time = None;
        }
        Ok(())
    }

    fn frame(&mut self, dt: f32) -> Result<(), Error> {
        self.checkpoint_if_due()?;
        Ok(self.playing()?.session.frame(dt)?)
    }

    pub(crate) fn step_frames(&mut self, frames: u32) -> Result<(), Error> {
        self.playing()?.state = PlayState::Paused;
        self.guarded(|editor| {
            editor.make_runnable()?;
            (0..frames).try_for_each(|_| editor.frame(FIXED_DT))
        })
    }

    pub(crate) fn next_frame(&self) -> Option<Instant> {
        self.play
            .as_ref()
            .filter(|play| {
                self.options.interactive && play.state == PlayState::Playing && play.is_runnable
            })
            .map(|play| play.next_frame)
    }

    pub(crate) fn play_in_real_time(&mut self, now: Instant) {
        let Some(play) = &mut self.play else { return };
        let dt = now - std::mem::replace(&mut play.last_frame, now);
        play.next_frame = (play.next_frame + FRAME).max(now);
        // A fault pauses the game and is in the console.
        let _ = self.guarded(|editor| editor.frame(dt.as_secs_f32()));
    }

    pub(crate) fn pause(&mut self) -> Result<(), Error> {
        let play = self.playing()?;
        if play.state == PlayState::Playing {
            play.state = PlayState::Paused;
        }
        Ok(())
    }

    pub(crate) fn stop(&mut self) -> Result<(), Error> {
        self.playing()?;
        let Play { mut session, .. } = self.play.take().expect("it was just checked");
        let mut last_hooks = || {
            self.menus
                .call_all(&mut session, &Call::PlayModeChanged(false))?;
            self.menus.call_all(&mut session, &Call::Unload)?;
            session.end()
        };
        if let Err(report) = last_hooks() {
            self.say_fault(&report);
            self.survived = Some(report);
        }
        drop(session);
        self.retry_rejected_code();
        if self.edit_is_stale {
            self.renew_edit_session();
        }
        self.guarded(|editor| {
            Ok(editor
                .menus
                .call_all(&mut editor.edit, &Call::PlayModeChanged(false))?)
        })
    }

    pub(crate) fn keep_tuned(&mut self) -> Result<(), Error> {
        let play = self.play.take();
        if self.edit_is_stale {
            self.renew_edit_session();
        }
        let result = self.step("Keep Tuned Values", |editor| {
            for ((entity, type_name), tuned) in editor.tuned.0.clone() {
                // What has gone from the document or the code since has nowhere to be kept.
                let Ok((position, descriptor)) = editor.find_type(&type_name) else {
                    continue;
                };
                if !editor.edit.world().contains(entity)
                    || editor.live_values(entity, position, false)?.is_none()
                {
                    continue;
                }
                let tuned = editor.edit.upgraded(position, &tuned)?.into_owned();
                let values = fit(&descriptor, &tuned, None).values;
                for path in crate::inspect::set_paths(&descriptor, &tuned) {
                    let whole = crate::editing::value_in(
                        &descriptor,
                        &values,
                        path.locate(&descriptor).map_err(refused)?.attribute,
                    );
                    let value = path.get(&descriptor, whole).cloned().unwrap_or_default();
                    editor.edit_field(&Target::new(entity, &type_name), &path, Edit::Set(value))?;
                }
            }
            Ok(())
        });
        self.play = play;
        result.map(|()| self.tuned = Tuned::default())
    }
}
