//! What the view shows of the plugins' code.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tenon_build::{Diagnostic, Progress};
use tenon_engine::FaultReport;

/// The plugins' code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildStatus {
    /// Rises each time changed sources go live; 0 before the first.
    pub revision: u64,
    /// Nothing of the project's runs until the user sends `Trust`.
    pub needs_trust: bool,
    /// Folders that the project wants its plugins to reach, until the user sends `ApproveGrants`.
    pub unapproved_grants: Vec<PathBuf>,
    /// Whether saving a source file starts a build.
    pub rebuild_on_save: bool,
    /// Whether a build is in progress.
    pub building: bool,
    /// How far cargo has come, when it has said.
    pub progress: Option<Progress>,
    /// Why the sources on disk are not live.
    pub failure: Option<String>,
    /// The compiler's errors and warnings from the last build.
    pub diagnostics: Vec<Diagnostic>,
    /// The file that the project's own sources are built into.
    pub component: Option<PathBuf>,
    /// When the live revision was built.
    pub built_at: Option<SystemTime>,
    /// The compiler that built it.
    pub compiler: String,
    /// How long each stage of that took, in order.
    pub stages: Vec<(&'static str, Duration)>,
    /// The shortcuts that it took, and why it did not take the others.
    pub shortcuts: Vec<Shortcut>,
    /// Types that are switched off until the next revision, and why.
    pub switched_off: BTreeMap<String, FaultReport>,
}

/// One step that makes a reload quicker than the plain way: cargo, and then the whole component compiled.
#[derive(Clone, Debug, PartialEq)]
pub struct Shortcut {
    /// Such as `replay`.
    pub name: &'static str,
    /// `None` if it was used.
    pub unused_because: Option<String>,
    /// Whether it should have applied, and something is wrong.
    pub has_failed: bool,
}

impl Shortcut {
    /// Those on the way from sources to a component.
    pub fn of_build(shortcuts: &tenon_build::BuildShortcuts) -> Vec<Self> {
        Self::list(
            shortcuts.named(),
            tenon_build::BuildShortcutReason::is_fault,
        )
    }

    /// Those on the way from a component to machine code.
    pub fn of_program(shortcuts: &tenon_wasm::CompileShortcuts) -> Vec<Self> {
        Self::list(
            shortcuts.named(),
            tenon_wasm::CompileShortcutReason::is_fault,
        )
    }

    fn list<Reason: ToString>(
        named: [(&'static str, &Result<(), Reason>); 3],
        is_fault: fn(&Reason) -> bool,
    ) -> Vec<Self> {
        let shortcut = |(name, outcome): (&'static str, &Result<(), Reason>)| Self {
            name,
            unused_because: outcome.as_ref().err().map(Reason::to_string),
            has_failed: outcome.as_ref().is_err_and(is_fault),
        };
        named.map(shortcut).into()
    }
}
