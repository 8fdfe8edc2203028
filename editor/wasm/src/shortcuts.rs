//! The steps that make a component quicker to load or to run than compiling it whole, and why one may
//! not apply.

/// For each shortcut, that a program took it, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileShortcuts {
    /// Its machine code came from the file that an earlier launch left.
    pub code_cache: Result<(), CompileShortcutReason>,
    /// Only the functions that differ from an earlier build were compiled.
    pub patch: Result<(), CompileShortcutReason>,
    /// Brakes stop it when it hangs, which slow it down less than wasmtime's epochs.
    pub brakes: Result<(), CompileShortcutReason>,
}

impl CompileShortcuts {
    /// Each one, with its name for people.
    pub fn named(&self) -> [(&'static str, &Result<(), CompileShortcutReason>); 3] {
        [
            ("code cache", &self.code_cache),
            ("patch", &self.patch),
            ("brakes", &self.brakes),
        ]
    }
}

/// Why a program did not take a shortcut.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum CompileShortcutReason {
    #[error("the whole component was asked for")]
    NotAsked,
    #[error("these are new sources")]
    NewSources,
    #[error("no earlier launch compiled this component")]
    NotCached,
    #[error("cargo links in another order than a save does")]
    LinkedByCargo,
    #[error("there was no earlier save to compare with")]
    NoBase,
    #[error("the imports, the memory or the table outgrew the earlier save's")]
    OutgrewBase,
    #[error("{} KiB of code differs from the earlier save", .0 >> 10)]
    TooMuchChanged(usize),
    #[error("the component has a form that this Tenon does not know")]
    UnknownForm,
    #[error("it failed: {0}")]
    Failed(String),
}

impl CompileShortcutReason {
    /// Whether something is wrong, as opposed to the shortcut not being meant for this component.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::UnknownForm | Self::Failed(_))
    }

    pub(crate) fn failed(error: wasmtime::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}
