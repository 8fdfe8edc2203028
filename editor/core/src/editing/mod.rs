//! Edit mode: the active document's world, and the steps that change them together.

mod keep_tuned;
mod prefabs;
mod recorded;
mod recover;
mod step;
mod sync;
mod unpack;

use tenon_engine::{CallJournal, FaultReport, Session};
use tenon_schema::{Call, FaultCause, Mode};

pub(crate) use self::step::EditStep;
use crate::code::Code;
use crate::command::Faulted;
use crate::console::Console;
use crate::documents::OpenDocument;
use crate::files::ProjectFiles;
use crate::menus::{self, Menus};
use crate::reading::Reader;
use crate::session_inputs::SessionInputs;

/// All that edit mode may change: its world, the active document, the prefabs, which types are
/// switched off, and the menus' values.
pub(crate) struct Editing<'a> {
    pub(crate) session: &'a mut Session,
    /// What the last action did. It is kept for its buffers.
    pub(crate) action_journal: &'a mut CallJournal,
    pub(crate) document: &'a mut OpenDocument,
    pub(crate) files: &'a mut ProjectFiles,
    pub(crate) code: &'a mut Code,
    pub(crate) menus: &'a mut Menus,
    pub(crate) console: &'a Console,
}

/// Whose fault a fault in edit mode is taken to be.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Blame {
    /// A hook that runs by itself would fail again, so its type is switched off.
    #[default]
    Type,
    /// An action, a menu command or a tool runs only when the user asks, so its type stays on.
    Action,
}

impl Editing<'_> {
    fn inputs(&self) -> SessionInputs<'_> {
        SessionInputs {
            files: self.files,
            document: self.document,
            code: self.code,
            console: self.console,
        }
    }

    fn reader(&mut self) -> Reader<'_> {
        let inputs = SessionInputs {
            files: self.files,
            document: self.document,
            code: self.code,
            console: self.console,
        };
        Reader {
            session: self.session,
            mode: Mode::Edit,
            inputs,
        }
    }

    /// Goes on after a fault, from the document.
    pub(crate) fn recover_from(&mut self, report: &FaultReport, blame: Blame) {
        self.console.say_fault(report);
        // A user who cancels a hook has found nothing wrong with its type.
        if blame == Blame::Type && report.fault.cause != FaultCause::Cancelled {
            self.code.switch_off(report, Some(self.session));
        }
        self.replace_session(false);
    }

    /// Runs one hook of every menu plugin. A fault switches its plugin off.
    pub(crate) fn tell_menus(&mut self, call: &Call) -> Faulted {
        menus::call_all(self.session, call).inspect_err(|it| self.recover_from(it, Blame::Type))
    }

    /// Replaces a working session, whose plugins get their last hooks.
    pub(crate) fn renew(&mut self) {
        self.replace_session(true);
    }

    /// Binds the document to fresh guests, switching off each type that faults.
    fn replace_session(&mut self, mut retire_old: bool) {
        self.document.index_prefabs(self.files.prefabs());
        let mut with_guests = true;
        loop {
            let (inputs, player) = (self.inputs(), self.inputs().live_player(0));
            let session = match with_guests {
                true => inputs.new_session(Mode::Edit, player, self.code.live().types_off()),
                false => Ok(inputs.session_without_guests(Mode::Edit, player)),
            };
            let (report, failed) = match session {
                Ok(mut session) => match self.bind_document(&mut session, &mut retire_old) {
                    Ok(()) => return *self.session = session,
                    Err(report) => (report, Some(session)),
                },
                Err(report) => (report, None),
            };
            self.console.say_fault(&report);
            with_guests = self.code.switch_off(&report, failed.as_ref());
        }
    }

    fn bind_document(&mut self, session: &mut Session, retire_old: &mut bool) -> Faulted {
        session.load(self.document.records())?;
        // The old code runs until the new has loaded and has its values.
        if std::mem::take(retire_old) {
            self.retire();
        }
        session.settle()?;
        self.menus.load(session)
    }

    /// Gives the session's plugins their last hooks.
    pub(crate) fn retire(&mut self) {
        let session = &mut *self.session;
        if let Err(report) = menus::call_all(session, &Call::Unload).and_then(|()| session.end()) {
            self.console.say_fault(&report);
        }
    }
}
