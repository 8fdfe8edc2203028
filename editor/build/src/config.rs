//! What to build, and where.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Failure, lock};

type RestoreSdk = dyn Fn() -> Result<(), String> + Send + Sync;

/// What to build, and where.
#[derive(Clone)]
pub struct BuildConfig {
    /// The root of the Cargo workspace.
    pub workspace: PathBuf,
    /// The package whose library becomes the component.
    pub package: String,
    /// Where finished files go. Unlike the target folder, no other project may share it.
    pub out_dir: PathBuf,
    /// A folder of packages that nobody edits, and that other projects hold copies of. They are
    /// compiled like registry packages, and once for all the projects that share a target folder.
    pub sdk: Option<PathBuf>,
    /// Runs before each build, to put back what is missing from [`BuildConfig::sdk`].
    pub restore_sdk: Option<Arc<RestoreSdk>>,
    /// The library that plugins register with. A build fails if it would leave out a dependency
    /// that depends on this, because no source names it.
    pub kit: Option<String>,
    /// A folder where projects leave the kit, compiled for wasm, for the first builds of others.
    pub cache: Option<PathBuf>,
    /// Variables that cargo gets on top of this process's environment.
    pub env: Vec<(OsString, OsString)>,
}

impl BuildConfig {
    /// Builds `package` of `workspace` into `out_dir`.
    pub fn new(
        workspace: impl Into<PathBuf>,
        package: impl Into<String>,
        out_dir: impl Into<PathBuf>,
    ) -> Self {
        Self {
            workspace: workspace.into(),
            package: package.into(),
            out_dir: out_dir.into(),
            sdk: None,
            restore_sdk: None,
            kit: None,
            cache: None,
            env: Vec::new(),
        }
    }

    /// A path as messages show it.
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.workspace).unwrap_or(path).into()
    }

    /// The variables that cargo gets.
    pub(crate) fn environment(&self) -> BTreeMap<OsString, OsString> {
        std::env::vars_os().chain(self.env.clone()).collect()
    }

    /// The same settings with their folders in place, and spelled as cargo will report them.
    pub(crate) fn resolved(&self) -> Result<Self, Failure> {
        if let Some(restore) = &self.restore_sdk {
            restore().map_err(Failure::new)?;
        }
        let resolve = |path: &Path| path.canonicalize().map_err(Failure::io("open", path));
        let workspace = resolve(&self.workspace)?;
        lock::create_output_dir(&self.out_dir)?;
        Ok(Self {
            workspace,
            out_dir: resolve(&self.out_dir)?,
            sdk: self.sdk.as_deref().map(resolve).transpose()?,
            ..self.clone()
        })
    }
}
