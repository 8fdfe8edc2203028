//! Makes machine code, by the quickest way that earlier work allows.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex};

use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, ProfilingStrategy, Result, WasmBacktraceDetails};

use crate::CompileShortcutReason::{self, LinkedByCargo, NewSources, NotAsked};
use crate::function_cache::FunctionCache;
use crate::patch::{self, BaseModule, CodeOrigins};
use crate::state::StoreData;
use crate::{Reuse, chunks, code_cache, imports, lock, wasi};

/// Enough to see past std's frames to the author's.
const BACKTRACE_FRAMES: Option<NonZeroUsize> = NonZeroUsize::new(64);

/// An engine with its imports, and what it has compiled before.
pub(crate) struct Compiler {
    linker: Linker<StoreData>,
    cache: Arc<FunctionCache>,
    base: Mutex<Option<BaseModule>>,
}

/// A component, and all that it imports.
pub(crate) struct CompiledComponent<'a> {
    pub component: Component,
    pub linker: Cow<'a, Linker<StoreData>>,
    /// If it is a patch.
    pub origins: Option<CodeOrigins>,
    pub code_cache: Result<(), CompileShortcutReason>,
    pub patch: Result<(), CompileShortcutReason>,
}

impl Compiler {
    pub fn new(for_brakes: bool) -> Result<Self> {
        let cache = Arc::new(FunctionCache::default());
        let mut config = Config::new();
        config
            .epoch_interruption(!for_brakes)
            // For a brake's atomic load. No memory can be shared.
            .wasm_threads(for_brakes)
            .coredump_on_trap(true)
            // `MemoryView` relies on this.
            .memory_may_move(false)
            // `Symbols` reads the DWARF instead.
            .wasm_backtrace_details(WasmBacktraceDetails::Disable)
            .wasm_backtrace_max_frames(BACKTRACE_FRAMES)
            .relaxed_simd_deterministic(true)
            .enable_incremental_compilation(cache.clone())?;
        // Linux's `perf` then shows plugins' functions by name.
        if std::env::var_os("TENON_PERF_MAP").is_some() {
            config.profiler(ProfilingStrategy::PerfMap);
        }
        let mut linker = Linker::new(&Engine::new(&config)?);
        linker.allow_shadowing(true);
        imports::add_to_linker(&mut linker)?;
        chunks::add_to_linker(&mut linker)?;
        wasi::add_to_linker(&mut linker)?;
        Ok(Self {
            linker,
            cache,
            base: Mutex::default(),
        })
    }

    pub fn compile(&self, bytes: &[u8], reuse: Reuse<'_>) -> Result<CompiledComponent<'_>> {
        let engine = self.linker.engine();
        let whole = |component, code_cache, patch| CompiledComponent {
            component,
            linker: Cow::Borrowed(&self.linker),
            origins: None,
            code_cache,
            patch: Err(patch),
        };
        let compile = |code_cache, patch| {
            Component::from_binary(engine, bytes).map(|it| whole(it, Err(code_cache), patch))
        };
        let compiled = match reuse {
            Reuse::Nothing => compile(NotAsked, NotAsked),
            Reuse::Beside(path) => code_cache::compile(engine, bytes, &path.with_extension("code"))
                .map(|(component, cached)| whole(component, cached, LinkedByCargo)),
            Reuse::LastSave(path) => (self.patch(bytes, &path.with_extension("base")))
                .or_else(|reason| compile(NewSources, reason)),
        };
        self.cache.end_round();
        compiled
    }

    fn patch(
        &self,
        bytes: &[u8],
        base_file: &Path,
    ) -> Result<CompiledComponent<'_>, CompileShortcutReason> {
        let (engine, mut linker) = (self.linker.engine(), self.linker.clone());
        let base = &mut *lock(&self.base);
        let patched = patch::patch(engine, base, bytes, base_file)?;
        (linker.root().module(patch::BASE, &patched.base))
            .map_err(CompileShortcutReason::failed)?;
        let component = Component::from_binary(engine, &patched.component);
        Ok(CompiledComponent {
            component: component.map_err(CompileShortcutReason::failed)?,
            linker: Cow::Owned(linker),
            origins: Some(patched.origins),
            code_cache: Err(NewSources),
            patch: patched.reused_base,
        })
    }
}
