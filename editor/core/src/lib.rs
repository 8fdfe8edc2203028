//! The Tenon editor without a window: commands, undo, reload and play.
//!
//! The window, `tenon drive` and tests all send the same [`Command`]s to a [`Core`], and read its
//! [`View`].
//!
//! ```no_run
//! # fn example(project: tenon_core::Project, options: tenon_core::Options) -> Result<(), tenon_core::Error> {
//! use tenon_core::{Command, Core};
//!
//! let core = Core::open(project, options);
//! core.ask(Command::Build).wait()?;
//! core.ask(Command::Play).wait()?;
//! core.ask(Command::Step { frames: 60 }).wait()?;
//! # Ok(()) }
//! ```

mod code;
mod command;
mod console;
mod documents;
mod edit;
mod editing;
mod editor;
mod files;
mod handle;
mod menus;
mod options;
mod play;
mod publish;
mod reading;
mod session_inputs;
mod settings;
mod trust;
mod tuned;
mod view;
mod workspace;

pub use command::{Command, Edit, Error, Reply, Spawnable, Target};
pub use console::{Console, Message, Messages};
pub use files::{PREBUILT_DIR, TRASH_DIR, repair_after_kill};
pub use handle::{Core, CoreHandle, Pending};
pub use options::Options;
pub use tenon_build::{Diagnostic, Progress};
pub use tenon_engine::FaultReport;
pub use tenon_project::Project;
pub use trust::{approved_grants, trust, user_dir};
pub use view::{
    Block, BuildStatus, DocumentId, Folder, Handle, Inspected, ListedPath, Look, MenuEntry,
    MenuState, MissingFile, Node, Origin, Outline, Page, PageId, PlayState, PlayStatus, Referrer,
    Representation, SceneStatus, Shortcut, Shown, Usage, View,
};
