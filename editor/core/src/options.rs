//! What the owner of a core chooses.

use std::path::PathBuf;
use std::sync::Arc;

use crate::console::Console;

/// How a [`Core`](crate::Core) behaves.
#[derive(Clone)]
pub struct Options {
    /// A person is there: play runs in real time, and a slow action can be cancelled instead of
    /// timing out.
    pub interactive: bool,
    /// The user named this project in a way that means consent to build it.
    pub consented: bool,
    /// Where this user's own answers are kept, outside any project; see [`user_dir`](crate::user_dir).
    pub user_dir: PathBuf,
    /// Where messages go.
    pub console: Console,
    /// Called after the view or the stage has changed, from any thread.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}
