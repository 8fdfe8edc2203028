//! What a guest may use.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tenon_schema::LogRecord;

use crate::GuestMonitor;

/// The settings of one guest. By default it has no folders, and its messages go to `tracing`.
#[derive(Clone)]
pub struct GuestOptions {
    /// Its limits.
    pub budgets: Budgets,
    /// Folders that it may read and write, each under its own path.
    pub grants: Vec<PathBuf>,
    /// The names and values of its environment variables. It never sees the editor's own.
    pub environment: Vec<(String, String)>,
    /// Takes its messages, on the thread that calls it.
    pub log: Arc<dyn Fn(LogRecord) + Send + Sync>,
    /// Lets other threads see and cancel its calls.
    pub watch: GuestMonitor,
}

impl Default for GuestOptions {
    fn default() -> Self {
        Self {
            budgets: Budgets::default(),
            grants: Vec::new(),
            environment: Vec::new(),
            log: Arc::new(|record| tracing::info!(level = ?record.level, "{}", record.message)),
            watch: GuestMonitor::default(),
        }
    }
}

/// A guest's limits. Passing one is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budgets {
    /// For one hook that runs every frame: an update, an editor update, or a menu's `enabled`.
    pub frame: Duration,
    /// For any other call, and for a whole update pass that keeps moving from one instance to the
    /// next. `None` waits for [`GuestMonitor::cancel`].
    pub slow: Option<Duration>,
    /// For its memories and tables together.
    pub memory_bytes: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            frame: Duration::from_secs(2),
            slow: Some(Duration::from_secs(30)),
            memory_bytes: 1 << 30,
        }
    }
}
