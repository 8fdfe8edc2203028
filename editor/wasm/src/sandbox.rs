//! Turns a component into a program, if it keeps the contract.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tenon_schema::Fault;

use crate::bindings::PluginPre;
use crate::brakes::OffsetMap;
use crate::check::DeclaredCounts;
use crate::compiler::{CompiledComponent, Compiler};
use crate::state::StoreData;
use crate::symbols::Symbols;
use crate::watchdog::Watchdog;
use crate::{CompileShortcutReason, CompileShortcuts, GuestOptions, WasmGuest, brakes};

/// The version of `tenon:plugin` that this host implements.
pub const CONTRACT_VERSION: &str = "0.1.0";

/// Why a file cannot be loaded as a plugin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    /// Wasmtime cannot run here.
    #[error("the WebAssembly engine cannot start: {0}")]
    Engine(String),
    /// The file is something else altogether.
    #[error("the file is not a WebAssembly component")]
    NotWasm,
    /// The file was built for a target without components.
    #[error("the file is a core WebAssembly module, not a component; build it for wasm32-wasip2")]
    CoreModule,
    /// The file starts as a component does, but does not compile.
    #[error("the component is damaged, or uses a feature that Tenon lacks: {0}")]
    Invalid(String),
    /// The component is not a plugin.
    #[error("the component is not a Tenon plugin: it does not export tenon:plugin/lifecycle")]
    NotAPlugin,
    /// The component was built for this other version of the WIT.
    #[error(
        "the component was built for tenon:plugin@{0}, but this Tenon has tenon:plugin@{CONTRACT_VERSION}"
    )]
    WrongVersion(String),
    /// The component imports this interface or function, which is not on offer.
    #[error("the component imports `{0}`, which Tenon does not provide")]
    UnknownImport(String),
    /// An import or export has the right name and the wrong type.
    #[error("the component does not match tenon:plugin@{CONTRACT_VERSION}: {0}")]
    Mismatch(String),
}

/// The compiler and the imports that all guests share. Clones are cheap.
#[derive(Clone)]
pub struct Sandbox(Arc<SandboxInner>);

struct SandboxInner {
    /// For code that epochs stop, and for code with [brakes].
    compilers: [OnceLock<Result<Compiler, LoadError>>; 2],
    watchdog: Watchdog,
}

/// Earlier work that a compilation may build on. All but the first are only for a project's own
/// sources, which are trusted not to work against their time limits.
#[derive(Clone, Copy)]
pub enum Reuse<'a> {
    /// Only single functions that are unchanged.
    Nothing,
    /// The machine code that is kept beside this file, if it is this component's; otherwise that is
    /// put there. Whoever can write in the folder can run any code, as with a build script.
    Beside(&'a Path),
    /// The code of the components that were last compiled this way, which is kept in the same place.
    LastSave(&'a Path),
}

impl Sandbox {
    /// Starts the thread that times guests.
    pub fn new() -> Result<Self, LoadError> {
        Ok(Self(Arc::new(SandboxInner {
            compilers: Default::default(),
            watchdog: Watchdog::start().map_err(|error| LoadError::Engine(error.to_string()))?,
        })))
    }

    /// Compiles a component and checks it against the contract. None of its code runs.
    pub fn compile(&self, bytes: &[u8]) -> Result<Program, LoadError> {
        self.compile_reusing(bytes, Reuse::Nothing)
    }

    /// Like [`Sandbox::compile`], but quicker for a component that is much like an earlier one.
    pub fn compile_reusing(&self, bytes: &[u8], reuse: Reuse<'_>) -> Result<Program, LoadError> {
        let (compiled, offset_map, shortcuts) = self.machine_code(bytes, reuse)?;
        let (component, linker) = (compiled.component, compiled.linker);
        let world = component.component_type();
        let imports = || world.imports(linker.engine()).map(|(name, _)| name);
        let exports = || world.exports(linker.engine()).map(|(name, _)| name);
        imports().chain(exports()).try_for_each(check_version)?;
        if !exports().any(|name| name.starts_with("tenon:plugin/lifecycle@")) {
            return Err(LoadError::NotAPlugin);
        }
        let plugin = linker.instantiate_pre(&component).and_then(PluginPre::new);
        let plugin = plugin.map_err(|error| {
            let error = format!("{error:#}");
            // Imports that hold only types need no definition, so the linker has to say which failed.
            match imports().find(|name| !is_provided(name) && error.contains(&format!("`{name}`")))
            {
                Some(unknown) => LoadError::UnknownImport(unknown.into()),
                None => LoadError::Mismatch(error),
            }
        })?;
        Ok(Program {
            sandbox: self.clone(),
            plugin,
            declared_counts: Arc::default(),
            symbols: Arc::new(Symbols::new(bytes, offset_map, compiled.origins)),
            has_brakes: shortcuts.brakes.is_ok(),
            shortcuts,
        })
    }

    /// Compiles any component, plugin or not, only to see which shortcuts apply to it.
    pub fn try_shortcuts(
        &self,
        bytes: &[u8],
        reuse: Reuse<'_>,
    ) -> Result<CompileShortcuts, LoadError> {
        Ok(self.machine_code(bytes, reuse)?.2)
    }

    fn machine_code(
        &self,
        bytes: &[u8],
        reuse: Reuse<'_>,
    ) -> Result<(CompiledComponent<'_>, Option<OffsetMap>, CompileShortcuts), LoadError> {
        let _span = tracing::debug_span!("compile", bytes = bytes.len()).entered();
        match bytes {
            [0, b'a', b's', b'm', _, _, 1, 0, ..] => {}
            [0, b'a', b's', b'm', _, _, 0, 0, ..] => return Err(LoadError::CoreModule),
            _ => return Err(LoadError::NotWasm),
        }
        let braked = match reuse {
            Reuse::Nothing => Err(CompileShortcutReason::NotAsked),
            _ => brakes::insert(bytes).ok_or(CompileShortcutReason::UnknownForm),
        };
        let brakes = braked.as_ref().map(drop).map_err(Clone::clone);
        let (braked, offset_map) = braked.ok().map(|it| (it.component, it.offset_map)).unzip();
        let compiler = self.0.compilers[usize::from(brakes.is_ok())].get_or_init(|| {
            Compiler::new(brakes.is_ok()).map_err(|error| LoadError::Engine(format!("{error:#}")))
        });
        let compiled = (compiler.as_ref().map_err(Clone::clone)?)
            .compile(braked.as_deref().unwrap_or(bytes), reuse)
            .map_err(|error| LoadError::Invalid(format!("{error:#}")))?;
        let shortcuts = CompileShortcuts {
            code_cache: compiled.code_cache.clone(),
            patch: compiled.patch.clone(),
            brakes,
        };
        Ok((compiled, offset_map, shortcuts))
    }

    pub(crate) fn watchdog(&self) -> &Watchdog {
        &self.0.watchdog
    }
}

/// Before 1.0, versions are compatible when only their last number differs.
fn check_version(interface: &str) -> Result<(), LoadError> {
    let series = |version: &str| Some(version.rsplit_once('.')?.0.to_owned());
    let ours = interface.strip_prefix("tenon:plugin/");
    match ours.and_then(|rest| rest.split_once('@')) {
        Some((_, version)) if series(version) != series(CONTRACT_VERSION) => {
            Err(LoadError::WrongVersion(version.into()))
        }
        _ => Ok(()),
    }
}

fn is_provided(interface: &str) -> bool {
    ["scene", "physics", "game", "console", "snapshots"]
        .iter()
        .any(|name| interface.starts_with(&format!("tenon:plugin/{name}@")))
}

/// A compiled plugin. Clones are cheap, and its code is freed with the last clone and guest.
#[derive(Clone)]
pub struct Program {
    pub(crate) sandbox: Sandbox,
    pub(crate) plugin: PluginPre<StoreData>,
    pub(crate) declared_counts: Arc<DeclaredCounts>,
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) has_brakes: bool,
    shortcuts: CompileShortcuts,
}

impl Program {
    /// How it was compiled.
    pub fn shortcuts(&self) -> &CompileShortcuts {
        &self.shortcuts
    }

    /// Makes a guest with fresh memory. Its start-up code runs.
    pub fn instantiate(&self, options: &GuestOptions) -> Result<WasmGuest, Fault> {
        WasmGuest::new(self, options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_in_an_unknown_form_is_compiled_whole_and_says_so() {
        let (sandbox, dir) = (Sandbox::new().unwrap(), tempfile::tempdir().unwrap());
        let (empty, file) = (b"\0asm\x0d\0\x01\0", dir.path().join("component"));
        let reuse = Reuse::LastSave(&file);
        let shortcuts = sandbox.try_shortcuts(empty, reuse).unwrap();
        assert_eq!(shortcuts.patch, Err(CompileShortcutReason::UnknownForm));
        assert_eq!(shortcuts.brakes, Err(CompileShortcutReason::UnknownForm));
    }

    #[test]
    fn the_version_is_the_wits() {
        let package = format!("package tenon:plugin@{CONTRACT_VERSION};");
        assert!(include_str!("../../../wit/plugin.wit").contains(&package));
    }
}
