//! The steps that make a build quicker than plain cargo, and why one may not apply.

use std::path::PathBuf;

/// For each shortcut, that a build took it, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildShortcuts {
    /// The compiler ran with the commands that cargo last gave it, and without cargo.
    pub replay: Result<(), BuildShortcutReason>,
    /// Tenon ran the linker, in an order that moves little code.
    pub quick_link: Result<(), BuildShortcutReason>,
    /// The compiled kit came from another project's build.
    pub kit_cache: Result<(), BuildShortcutReason>,
}

impl BuildShortcuts {
    /// Each one, with its name for people.
    pub fn named(&self) -> [(&'static str, &Result<(), BuildShortcutReason>); 3] {
        [
            ("kit cache", &self.kit_cache),
            ("replay", &self.replay),
            ("quick link", &self.quick_link),
        ]
    }
}

/// Why a build did not take a shortcut.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum BuildShortcutReason {
    #[error("the project sets `shortcuts = false`")]
    SwitchedOff,
    #[error("what the shortcuts made did not load: {0}")]
    DidNotLoad(String),
    #[error("cargo has not finished a build since the launch")]
    FirstBuild,
    #[error("{} changed, which only cargo can follow", .0.display())]
    InputChanged(PathBuf),
    #[error("{} was replaced or deleted", .0.display())]
    OutputChanged(PathBuf),
    #[error("the compiler changed")]
    CompilerChanged,
    #[error("cargo ran again, for the files that macros may open")]
    MacrosRunAgain,
    #[error("the command with which cargo compiled `{0}` is not known")]
    CommandUnknown(String),
    #[error("it failed: {0}")]
    Failed(String),
    #[error("the build before this one failed in cargo")]
    CargoFailed,
    #[error("cargo ran the linker")]
    LinkedByCargo,
    #[error("the project chooses its own linker")]
    OwnLinker,
    #[error("the kit is in the target folder already")]
    KitInPlace,
    #[error("there is no cache folder")]
    NoCache,
    #[error("no project has compiled this kit with this compiler and these flags")]
    KitNotCached,
    #[error("cargo compiled the kit again, with other versions, features or settings")]
    KitDiffers,
    #[error("the cache cannot be used: {0}")]
    CacheUnusable(String),
}

impl BuildShortcutReason {
    /// Whether something is wrong, as opposed to the shortcut not being meant for this build.
    pub fn is_fault(&self) -> bool {
        use BuildShortcutReason::*;
        matches!(
            self,
            DidNotLoad(_) | CommandUnknown(_) | Failed(_) | CacheUnusable(_)
        )
    }
}
