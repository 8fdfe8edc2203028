//! After a fault in play: waiting at the checkpoint, and going on without what failed.

use tenon_engine::FaultReport;
use tenon_schema::{Catalog, Entity, HookName, Level, Mode};

use super::Playing;
use crate::command::{Faulted, Result, refuse, refused};
use crate::view::PlayState;

/// What the user has switched off in this play.
#[derive(Clone, Default)]
pub(super) struct SwitchedOff(Vec<SwitchedOffPart>);

#[derive(Clone, PartialEq)]
struct SwitchedOffPart {
    type_name: String,
    /// `None` for every instance.
    entity: Option<Entity>,
    /// It misses `on_start`, so no new revision can take it over.
    until_stop: bool,
}

impl SwitchedOff {
    pub(super) fn types(&self) -> impl Iterator<Item = String> {
        let whole = self.0.iter().filter(|off| off.entity.is_none());
        whole.map(|off| off.type_name.clone())
    }

    pub(super) fn instances(&self, catalog: &Catalog) -> Vec<(Entity, usize)> {
        let instance =
            |off: &SwitchedOffPart| Some((off.entity?, catalog.position(&off.type_name)?));
        self.0.iter().filter_map(instance).collect()
    }

    /// New code may be the fix, so it gets back all that it can.
    pub(super) fn after_reload(&self) -> Self {
        let lasting = self.0.iter().filter(|off| off.until_stop);
        Self(lasting.cloned().collect())
    }

    /// The least that keeps a fault from coming again.
    fn remedy(
        &self,
        report: &FaultReport,
        catalog: &Catalog,
        has_begun: bool,
    ) -> Option<SwitchedOffPart> {
        use HookName::*;
        let descriptor = catalog.get(report.type_name.as_ref()?)?;
        let hook = report.fault.cursor.hook();
        let is_arriving = matches!(hook, Some(Create | Attach | Start));
        // Without its default, there is no instance to switch off.
        let is_out_of_reach = hook == Some(Default);
        let one = report.entity.as_ref().map(|(entity, _)| SwitchedOffPart {
            type_name: descriptor.name.clone(),
            entity: Some(*entity),
            until_stop: is_arriving || !has_begun,
        });
        let all = SwitchedOffPart {
            type_name: descriptor.name.clone(),
            entity: None,
            until_stop: descriptor.role.is_on_entities(),
        };
        let mut remedies = one.filter(|_| !is_out_of_reach).into_iter().chain([all]);
        remedies.find(|off| !self.0.contains(off))
    }
}

impl Playing<'_> {
    /// Pauses at the last checkpoint, on fresh guests if the code allows it.
    pub(crate) fn recover_from(&mut self, report: &FaultReport) {
        self.inputs.console.say_fault(report);
        let mut restored = None;
        if self.game.checkpoint.is_some() {
            self.tuned.roll_back();
            restored = self.fresh_session(&self.game.off).ok();
        }
        let is_runnable = restored.is_some();
        let session = restored.unwrap_or_else(|| {
            let mut still = self
                .inputs
                .session_without_guests(Mode::Play, self.game.player.clone());
            self.fill(&mut still).expect("only a guest can fault");
            still
        });
        self.game.take_session(session);
        // It would fail again as soon as the paused game is shown.
        if report.fault.cursor.hook() == Some(HookName::Inspect) {
            self.game.session.stop_laying_out();
        }
        (self.game.is_runnable, self.game.is_rewound) = (is_runnable, is_runnable);
        self.game.state = PlayState::Faulted(Box::new(report.clone()));
    }

    /// Runs something that may call a guest, and recovers from its fault.
    pub(super) fn guarded<R>(&mut self, run: impl FnOnce(&mut Self) -> Faulted<R>) -> Faulted<R> {
        run(self).inspect_err(|report| self.recover_from(report))
    }

    pub(crate) fn switch_off_faulty(&mut self) -> Result<()> {
        let (catalog, game) = (self.inputs.code.live().catalog(), &mut *self.game);
        let PlayState::Faulted(report) = &game.state else {
            refuse!("no plugin has failed");
        };
        let off = game
            .off
            .remedy(report, catalog, game.checkpoint.is_some())
            .ok_or_else(|| refused("the fault is no one instance's; save a fix, or stop"))?;
        let what = match (&report.entity, off.entity) {
            (Some((_, name)), Some(_)) => format!("The {} on \"{name}\"", off.type_name),
            _ => format!("Every {}", off.type_name),
        };
        let until = match off.until_stop {
            true => "Stop",
            false => "the next revision",
        };
        game.off.0.push(off);
        self.inputs.console.say(
            Level::Info,
            format!("{what} is switched off until {until}."),
        );
        self.guarded(|playing| {
            // The user may have changed the game while it waited.
            playing.prepare_for_change()?;
            playing.game.is_runnable = false;
            playing.make_runnable()
        })?;
        self.game.resume();
        Ok(())
    }
}
