//! Compiles only the functions that a save changed.
//!
//! Even with every function in its cache, Cranelift takes about as long to look them up as the Rust
//! compiler took for the edit. So an earlier build's module is kept as a *base*: compiled, with all
//! its functions exported and no data. A new build becomes a small *patch* module, which has the new
//! data and exports, defines the functions and the table's entries that differ, and imports the rest.
//! Together they compute what the new module would, from a fresh memory.

mod component;
mod encode;
mod module;
#[cfg(test)]
mod tests;

use std::fs;
use std::ops::Range;
use std::path::Path;

use tenon_schema::FastMap;
use tenon_splice::main_module;
use wasmtime::{Engine, FrameInfo, Module};

use self::module::ParsedModule;
use crate::CompileShortcutReason::{self, NoBase, OutgrewBase, TooMuchChanged, UnknownForm};
use crate::code_cache;

/// The name under which a patched component imports its base.
pub(crate) const BASE: &str = "base";
/// With more changed code than this, a new base pays for itself.
const MAX_PATCH_BYTES: usize = 96 << 10;
/// Room in the base's table, for the functions that later edits add.
const SPARE_TABLE_ENTRIES: u64 = 4096;

/// An earlier build's functions, compiled.
pub(crate) struct BaseModule {
    module: Module,
    layout: module::ModuleLayout,
    table_size: u64,
    /// The function in each place of the table.
    entries: FastMap<i32, u32>,
    /// Functions by their name and form. Several may share both.
    by_identity: FastMap<Vec<u8>, Vec<u32>>,
    /// For each function, imports included: whom it calls, in order.
    callees: Vec<Vec<u32>>,
    /// Where each function's body starts in the bytes that were compiled.
    starts: Vec<usize>,
}

/// A component that does what another does, given its base.
pub(crate) struct PatchedComponent {
    pub component: Vec<u8>,
    pub base: Module,
    pub origins: CodeOrigins,
    /// Or why this component had to become the base, and so was compiled whole.
    pub reused_base: Result<(), CompileShortcutReason>,
}

/// Tells where compiled code is in the component that the compiler made, whose DWARF describes it.
pub(crate) struct CodeOrigins {
    base: Module,
    /// For the base and for the patched component, by rising offset.
    bodies: [Vec<FunctionOrigin>; 2],
}

struct FunctionOrigin {
    compiled: Range<usize>,
    original: usize,
    name: String,
}

impl CodeOrigins {
    /// A frame's offset in the original component, and its function's name.
    pub fn of(&self, frame: &FrameInfo) -> Option<(usize, &str)> {
        let bodies = &self.bodies[usize::from(!Module::same(frame.module(), &self.base))];
        let offset = frame.module_offset()?;
        let body = bodies.get(bodies.partition_point(|body| body.compiled.end <= offset))?;
        let inside = offset.checked_sub(body.compiled.start)?;
        Some((body.original + inside, &body.name))
    }
}

/// Patches `base`, or a new one, into `component`. If that fails, the component must be compiled whole.
/// The file `base_file` carries the base to the next launch.
pub(crate) fn patch(
    engine: &Engine,
    base: &mut Option<BaseModule>,
    component: &[u8],
    base_file: &Path,
) -> Result<PatchedComponent, CompileShortcutReason> {
    let new = main_module(component).and_then(|module| ParsedModule::read(component, module));
    let new = new.ok_or(UnknownForm)?;
    let old = base.take().or_else(|| BaseModule::open(engine, base_file));
    let reused = old.ok_or(NoBase).and_then(|old| {
        let matches = old.matches(&new).ok_or(OutgrewBase)?;
        let functions = new.functions.iter().zip(&matches);
        let own = functions.filter(|(_, matched)| matched.is_none());
        let bytes: usize = own.map(|(function, _)| function.body.len()).sum();
        tracing::debug!(changed_bytes = bytes);
        match bytes {
            ..=MAX_PATCH_BYTES => Ok((old, matches)),
            _ => Err(TooMuchChanged(bytes)),
        }
    });
    let reused_base = reused.as_ref().map(drop).map_err(Clone::clone);
    let (current, matches) = match reused {
        Ok(reused) => reused,
        Err(_) => {
            let compiled = BaseModule::compile(engine, &new, base_file)
                .map_err(CompileShortcutReason::failed)?;
            // A failure costs only the next launch's time.
            let _ = fs::write(base_file, component);
            let itself = (0..new.functions.len() as u32).map(Some);
            (compiled, itself.collect())
        }
    };
    let base = base.insert(current);
    // Wasmtime compiles code for each entry that is set in an imported table.
    let is_new = |&(place, function): &(i32, u32)| {
        let matched = matches.get(function as usize).copied().flatten();
        matched.is_none() || matched != base.entries.get(&place).copied()
    };
    let entries: Vec<_> = new.entries.iter().copied().filter(is_new).collect();
    let patch = encode::patch(&new, &matches, &entries, base.table_size).ok_or(UnknownForm)?;
    let wanted = (patch.borrowed.iter()).map(|&(own, matched)| (matched, new.signature(own)));
    let base_type = encode::base_type(&new, &Vec::from_iter(wanted), base.table_size);
    let patched = component::with_patch(component, &patch.module, &base_type);
    let (patched, at) = patched.ok_or(UnknownForm)?;

    let origin = |index: usize, start: usize| {
        let function = &new.functions[index];
        FunctionOrigin {
            compiled: start..start + function.body.len(),
            original: function.body.start,
            name: function.name.into(),
        }
    };
    let in_base = matches.iter().enumerate().skip(new.layout.imports.len());
    let in_base = in_base
        .filter_map(|(index, matched)| Some(origin(index, base.starts[(*matched)? as usize])));
    let mut in_base: Vec<_> = in_base.collect();
    in_base.sort_by_key(|body| body.compiled.start);
    let in_patch = (patch.bodies.iter()).map(|&(index, start)| origin(index as usize, at + start));
    Ok(PatchedComponent {
        reused_base,
        component: patched,
        base: base.module.clone(),
        origins: CodeOrigins {
            base: base.module.clone(),
            bodies: [in_base, in_patch.collect()],
        },
    })
}

impl BaseModule {
    fn open(engine: &Engine, base_file: &Path) -> Option<Self> {
        let component = fs::read(base_file).ok()?;
        let parsed = ParsedModule::read(&component, main_module(&component)?)?;
        Self::compile(engine, &parsed, base_file).ok()
    }

    fn compile(
        engine: &Engine,
        parsed: &ParsedModule<'_>,
        base_file: &Path,
    ) -> wasmtime::Result<Self> {
        let _span = tracing::debug_span!("base").entered();
        let table_size = parsed.table_size + SPARE_TABLE_ENTRIES;
        let (bytes, code_start) = encode::base(parsed, table_size);
        let mut by_identity: FastMap<_, Vec<u32>> = FastMap::default();
        let (functions, imports) = (&parsed.functions, parsed.layout.imports.len());
        for (function, index) in functions.iter().zip(0..).skip(imports) {
            let identity = parsed.identity(function);
            by_identity.entry(identity).or_default().push(index);
        }
        let start =
            |body: &Range<usize>| (body.start + code_start).saturating_sub(parsed.code.start);
        Ok(Self {
            module: code_cache::compile(engine, &bytes, &base_file.with_added_extension("code"))?.0,
            layout: parsed.layout.clone(),
            table_size,
            entries: parsed.entries.iter().copied().collect(),
            by_identity,
            callees: functions.iter().map(|it| it.callees().collect()).collect(),
            starts: functions.iter().map(|it| start(&it.body)).collect(),
        })
    }

    /// For each of `new`'s functions, the one here that has the same form and calls only matches of
    /// what it calls. `None` if the two differ in more than functions.
    fn matches(&self, new: &ParsedModule<'_>) -> Option<Vec<Option<u32>>> {
        if self.layout != new.layout || self.table_size < new.table_size {
            return None;
        }
        let imports = new.layout.imports.len();
        let mut matches: Vec<_> = (0..imports as u32).map(Some).collect();
        // Copies of one generic function pair up in order.
        let mut taken: FastMap<u32, usize> = FastMap::default();
        matches.extend(new.functions[imports..].iter().map(|function| {
            let alike = self.by_identity.get(&new.identity(function))?;
            let taken = taken.entry(alike[0]).or_default();
            *taken += 1;
            alike.get(*taken - 1).copied()
        }));

        let mut callers = vec![Vec::new(); matches.len()];
        let mut changed = Vec::new();
        for (index, function) in new.functions.iter().enumerate() {
            function
                .callees()
                .for_each(|callee| callers[callee as usize].push(index));
            let calls_matches = |matched: u32| {
                let theirs = self.callees[matched as usize].iter().copied().map(Some);
                let ours = function.callees().map(|callee| matches[callee as usize]);
                ours.eq(theirs)
            };
            changed.extend((!matches[index].is_none_or(calls_matches)).then_some(index));
        }
        while let Some(index) = changed.pop() {
            if matches[index].take().is_some() {
                changed.append(&mut callers[index]);
            }
        }
        Some(matches)
    }
}
