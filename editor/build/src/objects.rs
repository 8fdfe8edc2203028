//! Lays a crate's object files out so that a save moves as little as it can.
//!
//! Code holds the addresses of data, and the places of functions in the table. Whatever moves
//! those changes the code, which the host must then compile again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use wasm_encoder::{ConstExpr, CustomSection, DataSection, Encode, Module};
use wasmparser::{KnownCustom, Parser, Payload, RelocationType};

use crate::inputs;

/// Where each object goes, by its codegen unit.
#[derive(Default)]
pub(crate) struct ObjectOrder {
    positions: BTreeMap<String, ObjectPosition>,
    links: u64,
}

#[derive(Default)]
struct ObjectPosition {
    /// The link in which it went to the end.
    since: u64,
    /// The compiler reuses an unchanged object with its time.
    modified: Option<SystemTime>,
    table_entries: Option<usize>,
}

impl ObjectOrder {
    /// Each object keeps its place, with [`padding`] to grow into. The table cannot be padded, so
    /// one whose share of that has changed goes last, where it can change again at no cost.
    pub fn arrange(&mut self, objects: &mut [PathBuf]) {
        self.links += 1;
        objects.sort_by_cached_key(|object| {
            // Names are like `crate.unit.random.rcgu.o`.
            let name = object.file_name().unwrap_or_default().to_string_lossy();
            let unit = name.split('.').nth(1).unwrap_or_default().to_owned();
            let position = self.positions.entry(unit.clone()).or_default();
            let modified = inputs::modified(object);
            if std::mem::replace(&mut position.modified, modified) != modified {
                let entries = table_entries(object);
                if std::mem::replace(&mut position.table_entries, entries) != entries {
                    position.since = self.links;
                }
            }
            (position.since, unit)
        });
    }
}

/// How many functions an object takes the address of.
fn table_entries(object: &Path) -> Option<usize> {
    use RelocationType::{TableIndexI32, TableIndexRelSleb, TableIndexSleb};
    let (bytes, mut symbols) = (fs::read(object).ok()?, BTreeSet::new());
    for payload in Parser::new(0).parse_all(&bytes) {
        if let Payload::CustomSection(section) = payload.ok()?
            && matches!(section.name(), "reloc.CODE" | "reloc.DATA")
            && let KnownCustom::Reloc(relocations) = section.as_known()
        {
            for relocation in relocations.entries() {
                let relocation = relocation.ok()?;
                if let TableIndexI32 | TableIndexRelSleb | TableIndexSleb = relocation.ty {
                    symbols.insert(relocation.index);
                }
            }
        }
    }
    Some(symbols.len())
}

/// An object file that rounds each kind of data up to a boundary, so that what follows stays put
/// while what precedes grows a little. The format is in WebAssembly's tool conventions.
pub(crate) fn padding() -> Vec<u8> {
    const VERSION: u8 = 2;
    const SEGMENT_INFO: u8 = 5;
    const RETAIN: u8 = 4;
    // Each with the logarithm of its alignment.
    let segments = [
        (".rodata.padding", 12),
        (".data.padding", 12),
        (".bss.padding", 8),
    ];
    let (mut data, mut info) = (DataSection::new(), vec![segments.len() as u8]);
    for (name, alignment) in segments {
        data.active(0, &ConstExpr::i32_const(0), [0]);
        name.encode(&mut info);
        info.extend([alignment, RETAIN]);
    }
    let mut linking = vec![VERSION, SEGMENT_INFO];
    info.as_slice().encode(&mut linking);
    let mut module = Module::new();
    module.section(&data).section(&CustomSection {
        name: "linking".into(),
        data: linking.into(),
    });
    module.finish()
}
