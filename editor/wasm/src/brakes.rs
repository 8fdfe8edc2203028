//! Lets another thread stop a project's own code, at less cost to that code than epochs.
//!
//! Wasmtime's check of an epoch can call the host, so every loop and function has to keep its
//! values out of the registers that a call destroys. A brake is two loads and no call: it reads the
//! pointer at [`BRAKE_POINTER_ADDRESS`], and then reads where that points. The host makes it trap
//! by writing [`INVALID_POINTER`].
//!
//! Code that wants to can undo that, so components from elsewhere keep the epochs.

use std::ops::Range;

use tenon_splice::{main_module, with_main_module};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, CanonicalOption, CodeSection, ComponentAliasSection,
    ComponentExportKind, ComponentExportSection, ComponentSection, ComponentTypeSection,
    ComponentValType, ExportKind, ExportSection, Function, FunctionSection, InstanceSection,
    InstructionSink, MemArg, Module, ModuleArg, ModuleSection, PrimitiveValType, RawSection,
    TypeSection, ValType,
};
use wasmparser::types::Types;
use wasmparser::{DataKind, FunctionBody, Operator, Parser, Payload, ValidPayload, Validator};

/// An address below all data, where the stack gets only by overflowing.
pub(crate) const BRAKE_POINTER_ADDRESS: u32 = 4;
/// No memory has eight bytes here.
pub(crate) const INVALID_POINTER: u32 = u32::MAX;
/// An added export that runs none of the plugin's code, and returns an empty list of strings. It
/// shows the host where the memory is before anything can hang.
pub(crate) const MEMORY_PROBE: &str = "tenon-peek";
/// Eight bytes that are zero at first, and so read as an empty list.
const EMPTY_LIST_ADDRESS: i32 = 8;

/// A component with brakes, and without its debug information.
pub(crate) struct BrakedComponent {
    pub component: Vec<u8>,
    pub offset_map: OffsetMap,
}

/// Where each unbroken stretch of code starts: with brakes, and in the original component.
pub(crate) struct OffsetMap(Vec<(usize, usize)>);

impl OffsetMap {
    /// Where an instruction was in the original. A brake counts as the instruction after it.
    pub fn original(&self, offset: usize) -> Option<usize> {
        let next = self.0.partition_point(|&(start, _)| start <= offset);
        let &(start, original) = self.0.get(next.checked_sub(1)?)?;
        let stop = self.0.get(next).map_or(usize::MAX, |&(_, stop)| stop);
        Some((original + offset - start).min(stop))
    }
}

/// Puts a brake at the head of every loop, and of every function that calls another. `None` for a
/// component in any other form than the Rust toolchain's.
pub(crate) fn insert(component: &[u8]) -> Option<BrakedComponent> {
    let _span = tracing::debug_span!("brakes").entered();
    let main = main_module(component)?;
    let types = check_form(component, &main)?;
    let (module, mut shifts) = insert_in_module(component, main)?;
    let (mut braked, start) = with_main_module(component, module.as_slice())?;
    shifts.iter_mut().for_each(|shift| shift.0 += start);
    add_memory_probe(&mut braked, &types);
    Some(BrakedComponent {
        component: braked,
        offset_map: OffsetMap(shifts),
    })
}

/// The component's types, if it has just one memory, with room for the brake pointer, and nothing
/// runs before an export is called. Its other modules are the toolchain's own glue.
fn check_form(component: &[u8], main: &Range<usize>) -> Option<Types> {
    let (mut validator, mut types, mut memories) = (Validator::new(), None, 0);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload.ok()?;
        if let ValidPayload::End(ended) = validator.payload(&payload).ok()? {
            types = Some(ended);
        }
        match payload {
            Payload::StartSection { .. } | Payload::ComponentStartSection { .. } => return None,
            Payload::MemorySection(section) => {
                main.contains(&section.range().start).then_some(())?;
                memories += section.count();
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    let DataKind::Active { offset_expr, .. } = segment.ok()?.kind else {
                        return None;
                    };
                    let first = offset_expr.get_operators_reader().read().ok()?;
                    matches!(first, Operator::I32Const { value } if value >= EMPTY_LIST_ADDRESS + 8)
                        .then_some(())?;
                }
            }
            _ => {}
        }
    }
    types.filter(|types| memories == 1 && types.as_ref().memory_count() > 0)
}

/// The module with brakes, and its [`OffsetMap`] from its own start.
fn insert_in_module(
    component: &[u8],
    range: Range<usize>,
) -> Option<(Module, Vec<(usize, usize)>)> {
    let at = |offset| MemArg {
        offset,
        align: 2,
        memory_index: 0,
    };
    let mut brake = Vec::new();
    // Only an atomic load is sure to be repeated.
    InstructionSink::new(&mut brake)
        .i32_const(0)
        .i32_atomic_load(at(BRAKE_POINTER_ADDRESS.into()))
        .i64_load(at(0))
        .drop();

    let (mut module, mut code, mut shifts) = (Module::new(), CodeSection::new(), Vec::new());
    let mut bodies = 0;
    for payload in Parser::new(range.start as u64).parse_all(&component[range]) {
        match payload.ok()? {
            Payload::CodeSectionStart { count, .. } => bodies = count,
            Payload::CodeSectionEntry(body) => {
                let (Range { start, end }, brake_offsets) = (body.range(), brake_offsets(&body)?);
                let cuts = [&[start], &brake_offsets[..], &[end]].concat();
                let stretches = cuts.windows(2).map(|cut| &component[cut[0]..cut[1]]);
                let braked = stretches.collect::<Vec<_>>().join(&*brake);
                let new_start = code.raw(&braked).byte_len() - braked.len();
                let starts = cuts[..=brake_offsets.len()].iter().enumerate();
                for (brakes, &cut) in starts {
                    shifts.push((new_start + cut - start + brakes * brake.len(), cut));
                }
                if code.len() == bodies {
                    let code_start = module.section(&code).len() - code.byte_len();
                    shifts.iter_mut().for_each(|shift| shift.0 += code_start);
                }
            }
            Payload::CustomSection(section) if section.name() != "name" => {}
            other => {
                if let Some((id, range)) = other.as_section() {
                    let data = &component[range];
                    module.section(&RawSection { id, data });
                }
            }
        }
    }
    Some((module, shifts))
}

/// Where a function needs brakes, in order.
fn brake_offsets(body: &FunctionBody<'_>) -> Option<Vec<usize>> {
    let mut operators = body.get_operators_reader().ok()?;
    let (entry, mut brake_offsets, mut calls) = (operators.original_position(), Vec::new(), false);
    while !operators.eof() {
        match operators.read().ok()? {
            Operator::Loop { .. } => brake_offsets.push(operators.original_position()),
            Operator::Call { .. }
            | Operator::CallIndirect { .. }
            | Operator::CallRef { .. }
            | Operator::ReturnCall { .. }
            | Operator::ReturnCallIndirect { .. }
            | Operator::ReturnCallRef { .. } => calls = true,
            _ => {}
        }
    }
    brake_offsets.splice(..0, calls.then_some(entry));
    Some(brake_offsets)
}

/// Appends the export [`MEMORY_PROBE`] to a component that has `types`.
fn add_memory_probe(component: &mut Vec<u8>, types: &Types) {
    let (mut module, mut signatures) = (Module::new(), TypeSection::new());
    signatures.ty().function([], [ValType::I32]);
    let mut function = Function::new([]);
    function.instructions().i32_const(EMPTY_LIST_ADDRESS).end();
    module
        .section(&signatures)
        .section(FunctionSection::new().function(0))
        .section(ExportSection::new().export(MEMORY_PROBE, ExportKind::Func, 0))
        .section(CodeSection::new().function(&function));

    let types = types.as_ref();
    let (list, mut defined) = (types.component_type_count(), ComponentTypeSection::new());
    defined.defined_type().list(PrimitiveValType::String);
    let parameters: [(&str, ComponentValType); 0] = [];
    let result = Some(ComponentValType::Type(list));
    defined.function().params(parameters).result(result);
    let arguments: [(&str, ModuleArg); 0] = [];

    ModuleSection(&module).append_to_component(component);
    InstanceSection::new()
        .instantiate(types.module_count(), arguments)
        .append_to_component(component);
    ComponentAliasSection::new()
        .alias(Alias::CoreInstanceExport {
            instance: types.core_instance_count(),
            kind: ExportKind::Func,
            name: MEMORY_PROBE,
        })
        .append_to_component(component);
    defined.append_to_component(component);
    let options = [CanonicalOption::Memory(0)];
    CanonicalFunctionSection::new()
        .lift(types.function_count(), list + 1, options)
        .append_to_component(component);
    let lifted = types.component_function_count();
    ComponentExportSection::new()
        .export(MEMORY_PROBE, ComponentExportKind::Func, lifted, None)
        .append_to_component(component);
}
