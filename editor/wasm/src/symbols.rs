//! Finds the source of a wasm frame in the component's DWARF.
//!
//! Wasmtime can do this, but reads the tables anew for every frame of every backtrace. Each printed
//! line takes a backtrace, so here an address is looked up once.

use std::ops::Range;
use std::sync::Mutex;

use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian};
use tenon_schema::{FastMap, SourceLine};
use wasmparser::{Parser, Payload};
use wasmtime::FrameInfo;

use crate::brakes::OffsetMap;
use crate::console::cut_source;
use crate::lock;
use crate::patch::CodeOrigins;
use crate::trace::is_by_author;

/// How many bytes of code may lie between the start of a loop and its first line.
const LOOP_HEAD_BYTES: u64 = 256;

/// A function that is running, and the line that it has reached.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Symbol {
    pub name: Option<String>,
    pub source: Option<SourceLine>,
}

/// The debug information of one component.
pub(crate) struct Symbols {
    modules: Vec<ModuleDwarf>,
    /// For a component that runs as a patch.
    origins: Option<CodeOrigins>,
    /// For one that has brakes.
    offset_map: Option<OffsetMap>,
    /// By offset in the component.
    found: Mutex<FastMap<usize, Vec<Symbol>>>,
}

#[derive(Default)]
struct ModuleDwarf {
    /// Where its code is in the component. DWARF counts from the start of this.
    code: Range<usize>,
    sections: FastMap<String, Vec<u8>>,
}

type LineTables<'a> = Context<EndianSlice<'a, LittleEndian>>;

impl Symbols {
    /// Copies the debug sections out of a valid component, without reading them.
    pub fn new(
        component: &[u8],
        offset_map: Option<OffsetMap>,
        origins: Option<CodeOrigins>,
    ) -> Self {
        let mut modules = Vec::new();
        for payload in Parser::new(0).parse_all(component).map_while(Result::ok) {
            match (payload, modules.last_mut()) {
                (Payload::ModuleSection { .. }, _) => modules.push(ModuleDwarf::default()),
                (Payload::CodeSectionStart { range, .. }, Some(module)) => module.code = range,
                (Payload::CustomSection(section), Some(module))
                    if section.name().starts_with(".debug_") =>
                {
                    (module.sections).insert(section.name().into(), section.data().into());
                }
                _ => {}
            }
        }
        Self {
            modules,
            origins,
            offset_map,
            found: Mutex::default(),
        }
    }

    /// The calls that `frames` stand for, inlined ones included, innermost first.
    pub fn calls(&self, frames: &[FrameInfo]) -> Vec<Symbol> {
        let mut found = lock(&self.found);
        let mut tables = FastMap::default();
        let mut look_up = |offset: usize, is_innermost: bool| {
            let module = self.modules.iter().find(|it| it.code.contains(&offset))?;
            let tables = (tables.entry(module.code.start)).or_insert_with(|| module.tables().ok());
            let (tables, address) = (tables.as_ref()?, (offset - module.code.start) as u64);
            let exact = symbols_at(tables, address).ok()?;
            let is_adrift = is_innermost && !exact.iter().any(is_by_author);
            let ahead = is_adrift.then(|| authors_ahead(tables, address, &exact));
            Some(ahead.flatten().unwrap_or(exact))
        };
        let mut calls = Vec::new();
        for frame in frames {
            let start = calls.len();
            let (offset, name) = match &self.origins {
                Some(origins) => origins.of(frame).unzip(),
                None => (frame.module_offset(), frame.func_name()),
            };
            let offset = match &self.offset_map {
                Some(offset_map) => offset.and_then(|offset| offset_map.original(offset)),
                None => offset,
            };
            if let Some(offset) = offset {
                let symbols = || look_up(offset, start == 0).unwrap_or_default();
                calls.extend_from_slice(found.entry(offset).or_insert_with(symbols));
            }
            // The last is the function itself, for which line tables have only a short name.
            let has_symbols = calls.len() > start;
            let own = calls.pop_if(|_| has_symbols).unwrap_or_default();
            calls.push(Symbol {
                name: name.map(String::from).or(own.name),
                ..own
            });
        }
        calls
    }
}

impl ModuleDwarf {
    fn tables(&self) -> gimli::Result<LineTables<'_>> {
        Context::from_dwarf(Dwarf::load(|id| -> gimli::Result<_> {
            let bytes = self.sections.get(id.name()).map_or(&[][..], Vec::as_slice);
            Ok(EndianSlice::new(bytes, LittleEndian))
        })?)
    }
}

/// A hang is stopped at the head of its loop, which has no line of its own. This finds the body.
fn authors_ahead(tables: &LineTables<'_>, address: u64, exact: &[Symbol]) -> Option<Vec<Symbol>> {
    let function = &exact.last()?.name;
    let rows = tables.find_location_range(address, address + LOOP_HEAD_BYTES);
    rows.ok()?
        .map_while(|(start, ..)| symbols_at(tables, start.max(address)).ok())
        .take_while(|symbols| symbols.last().is_some_and(|last| last.name == *function))
        .find(|symbols| symbols.iter().any(is_by_author))
}

fn symbols_at(tables: &LineTables<'_>, address: u64) -> gimli::Result<Vec<Symbol>> {
    let mut frames = tables.find_frames(address).skip_all_loads()?;
    let mut symbols = Vec::new();
    while let Some(frame) = frames.next()? {
        let name = (frame.function).and_then(|it| Some(it.raw_name().ok()?.into_owned()));
        let source = frame.location.and_then(|at| {
            // Line 0 marks code that the compiler made up or merged.
            Some(SourceLine {
                file: at.file?.into(),
                line: at.line.filter(|&line| line != 0)?,
            })
        });
        let source = cut_source(source);
        symbols.push(Symbol { name, source });
    }
    Ok(symbols)
}
