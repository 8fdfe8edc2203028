//! The editor's window: menus, dockable panels and dialogs around a [`tenon_core::Core`].
//!
//! Panels read the core's view and ask for changes; no editing rule lives here.
//!
//! ```no_run
//! let project = tenon_core::Project::open("my-game")?;
//! tenon_window::run(Some(project), tenon_core::Console::default())?;
//! # anyhow::Ok(())
//! ```

mod action;
mod app;
mod bars;
mod dialogs;
mod dock;
mod drawing;
mod external;
mod launch;
mod menus;
mod pacing;
mod panels;
mod prefs;
mod projects;
mod start;
mod tabs;
mod workspace;

pub use app::App;
pub use launch::run;
