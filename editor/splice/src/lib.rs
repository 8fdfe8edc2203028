//! Finds and replaces a component's main module: its first, which is the one that the linker made.
//!
//! ```
//! use wasm_encoder::{Component, Module, ModuleSection};
//!
//! let mut component = Component::new();
//! component.section(&ModuleSection(&Module::new()));
//! let (spliced, start) = tenon_splice::with_main_module(component.as_slice(), &[7; 300]).unwrap();
//! assert_eq!(tenon_splice::main_module(&spliced), Some(start..start + 300));
//! ```

use std::ops::Range;

use wasm_encoder::Encode;
use wasmparser::{Parser, Payload};

/// Where the main module is. `None` if there is none, or if the component is damaged before it.
pub fn main_module(component: &[u8]) -> Option<Range<usize>> {
    let mut payloads = Parser::new(0).parse_all(component).map_while(Result::ok);
    let range = payloads.find_map(|payload| match payload {
        Payload::ModuleSection {
            unchecked_range, ..
        } => Some(unchecked_range),
        _ => None,
    })?;
    (range.end <= component.len()).then_some(range)
}

/// `component` with `module` as its main module, and where that starts.
pub fn with_main_module(component: &[u8], module: &[u8]) -> Option<(Vec<u8>, usize)> {
    let old = main_module(component)?;
    let mut old_size = Vec::new();
    old.len().encode(&mut old_size);
    let mut spliced = component[..old.start].strip_suffix(&*old_size)?.to_vec();
    module.encode(&mut spliced);
    let start = spliced.len() - module.len();
    spliced.extend(&component[old.end..]);
    Some((spliced, start))
}
