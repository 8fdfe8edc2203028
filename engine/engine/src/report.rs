//! What a session has to tell the user.

use std::fmt;

use tenon_schema::{Entity, Fault, Level};

/// A guest's fault, with what was running in words.
#[derive(Clone, Debug, PartialEq)]
pub struct FaultReport {
    /// The type whose code failed.
    pub type_name: Option<String>,
    /// Its entity, and that entity's name.
    pub entity: Option<(Entity, String)>,
    /// The hook, or the action's name.
    pub hook: Option<String>,
    /// The cause, the line and the backtrace.
    pub fault: Fault,
}

impl From<Fault> for Box<FaultReport> {
    fn from(fault: Fault) -> Self {
        Self::new(FaultReport {
            type_name: None,
            entity: None,
            hook: None,
            fault,
        })
    }
}

/// One line, such as `Spinner.on_update on "Cube" panicked: oops (at src/lib.rs:9)`, then the backtrace.
impl fmt::Display for FaultReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.type_name.as_deref().unwrap_or("A plugin"))?;
        if let Some(hook) = &self.hook {
            write!(f, ".{hook}")?;
        }
        if let Some((_, name)) = &self.entity {
            write!(f, " on \"{name}\"")?;
        }
        write!(f, ": {}", self.fault)?;
        let mut frames = self.fault.backtrace.iter();
        frames.try_for_each(|frame| write!(f, "\n  {frame}"))
    }
}

impl std::error::Error for FaultReport {}

/// Something that is wrong but does not stop the session.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// How much it matters.
    pub level: Level,
    /// What it is. It names no entity, so that a thousand with one problem make one note.
    pub text: String,
    /// The first entity that it was seen on.
    pub entity: Option<Entity>,
}
