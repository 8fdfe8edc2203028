//! Writes a base, a patch, and the type by which one imports the other.

use std::collections::BTreeSet;

use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, EntityType, ExportKind, ExportSection,
    FunctionSection, GlobalSection, GlobalType, ImportSection, Module, ModuleType, RawSection,
    RefType, SectionId, TableSection, TableType, ValType,
};
use wasmparser::ExternalKind;

use super::BASE;
use super::module::{Global, IndexSpace, ParsedModule, Signature};

pub(super) const fn global_type(mutable: bool) -> GlobalType {
    GlobalType {
        val_type: ValType::I32,
        mutable,
        shared: false,
    }
}

pub(super) fn table_type(minimum: u64) -> TableType {
    TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum,
        maximum: None,
        shared: false,
    }
}

/// What a base exports besides its functions, which go by their numbers.
fn shared_state(
    parsed: &ParsedModule<'_>,
    table_size: u64,
) -> impl Iterator<Item = (String, EntityType)> {
    let variables = (0..parsed.layout.variables.len())
        .map(|place| (format!("g{place}"), global_type(true).into()));
    let memory = ("memory".into(), parsed.layout.memory_type().into());
    let table = ("table".into(), table_type(table_size).into());
    [memory, table].into_iter().chain(variables)
}

fn copy(module: &mut Module, parsed: &ParsedModule<'_>, ids: &[SectionId]) {
    for (id, range) in parsed.sections.iter().cloned() {
        if ids.iter().any(|&it| it as u8 == id) {
            let data = &parsed.bytes[range];
            module.section(&RawSection { id, data });
        }
    }
}

/// The module without its data, and where its code section's contents start.
pub(super) fn base(parsed: &ParsedModule<'_>, table_size: u64) -> (Vec<u8>, usize) {
    let mut module = Module::new();
    let declarations = [SectionId::Type, SectionId::Import, SectionId::Function];
    copy(&mut module, parsed, &declarations);
    module.section(TableSection::new().table(table_type(table_size)));
    copy(&mut module, parsed, &[SectionId::Memory, SectionId::Global]);
    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0);
    exports.export("table", ExportKind::Table, 0);
    for (global, index) in parsed.globals.iter().zip(0..) {
        if let Global::Variable(place) = global {
            exports.export(&format!("g{place}"), ExportKind::Global, index);
        }
    }
    for index in 0..parsed.functions.len() as u32 {
        exports.export(&index.to_string(), ExportKind::Func, index);
    }
    module.section(&exports);
    copy(&mut module, parsed, &[SectionId::Element, SectionId::Code]);
    let bytes = module.finish();
    let code_start = bytes.len() - parsed.code.len();
    (bytes, code_start)
}

/// The type of a base that has the `wanted` functions.
pub(super) fn base_type(
    parsed: &ParsedModule<'_>,
    wanted: &[(u32, &Signature)],
    table_size: u64,
) -> ModuleType {
    let mut module = ModuleType::new();
    for [parameters, results] in &parsed.types {
        (module.ty()).function(parameters.iter().copied(), results.iter().copied());
    }
    let function = |signature: &Signature| {
        let index = parsed.types.iter().position(|it| it == signature);
        EntityType::Function(index.expect("every signature is the module's own") as u32)
    };
    for (from, name, signature) in &parsed.layout.imports {
        module.import(from, name, function(signature));
    }
    for (name, entity) in shared_state(parsed, table_size) {
        module.export(&name, entity);
    }
    for (index, signature) in wanted {
        module.export(&index.to_string(), function(signature));
    }
    module
}

pub(super) struct PatchModule {
    pub module: Vec<u8>,
    /// The functions that it imports: each one's index in the new module, and in the base.
    pub borrowed: Vec<(u32, u32)>,
    /// Those that it defines: each one's index in the new module, and where its body starts.
    pub bodies: Vec<(u32, usize)>,
}

/// The new module, without the functions that have `matches` in the base. It sets only the table's
/// `entries`, each a place and a function.
pub(super) fn patch(
    new: &ParsedModule<'_>,
    matches: &[Option<u32>],
    entries: &[(i32, u32)],
    table_size: u64,
) -> Option<PatchModule> {
    let own: Vec<u32> = (0..matches.len() as u32)
        .filter(|&index| matches[index as usize].is_none())
        .collect();
    let called = (own.iter()).flat_map(|&index| new.functions[index as usize].callees());
    let in_table = entries.iter().map(|&(_, function)| function);
    let exported = new.exports.iter().filter(|it| it.1 == ExternalKind::Func);
    let used = BTreeSet::from_iter(called.chain(in_table).chain(exported.map(|it| it.2)));
    let borrowed: Vec<_> = (used.iter())
        .filter_map(|&index| Some((index, (*matches.get(index as usize)?)?)))
        .collect();

    let mut functions = vec![0; matches.len()];
    let in_order = borrowed.iter().map(|(index, _)| index).chain(&own);
    in_order
        .zip(0..)
        .for_each(|(&index, place)| functions[index as usize] = place);
    // The variables are imports now, and so come first.
    let mut constants = GlobalSection::new();
    let globals = new.globals.iter().map(|global| match *global {
        Global::Variable(place) => place,
        Global::Constant(value) => {
            constants.global(global_type(false), &ConstExpr::i32_const(value));
            new.layout.variables.len() as u32 + constants.len() - 1
        }
    });
    let globals: Vec<_> = globals.collect();

    let (mut imports, mut declared) = (ImportSection::new(), FunctionSection::new());
    for (name, entity) in shared_state(new, table_size) {
        imports.import(BASE, &name, entity);
    }
    for &(index, matched) in &borrowed {
        let entity = EntityType::Function(new.functions[index as usize].type_index);
        imports.import(BASE, &matched.to_string(), entity);
    }
    let (mut exports, mut elements) = (ExportSection::new(), ElementSection::new());
    for &(name, kind, index) in &new.exports {
        let (kind, index) = match kind {
            ExternalKind::Func => (ExportKind::Func, *functions.get(index as usize)?),
            ExternalKind::Global => (ExportKind::Global, *globals.get(index as usize)?),
            ExternalKind::Memory => (ExportKind::Memory, index),
            ExternalKind::Table => (ExportKind::Table, index),
            _ => return None,
        };
        exports.export(name, kind, index);
    }
    for run in entries.chunk_by(|before, next| next.0.checked_sub(before.0) == Some(1)) {
        let placed = |&(_, index): &(i32, u32)| functions.get(index as usize).copied();
        let entries = Elements::Functions(run.iter().map(placed).collect::<Option<_>>()?);
        elements.active(None, &ConstExpr::i32_const(run[0].0), entries);
    }
    let (mut code, mut ends) = (CodeSection::new(), Vec::new());
    for &index in &own {
        let function = &new.functions[index as usize];
        let mut body = new.bytes[function.body.clone()].to_vec();
        for operand in &function.operands {
            let index = match operand.space {
                IndexSpace::Function => functions[operand.index as usize],
                IndexSpace::Global => globals[operand.index as usize],
                IndexSpace::Type => operand.index,
            };
            let at = operand.bytes.start - function.body.start;
            overwrite(&mut body[at..at + operand.bytes.len()], index)?;
        }
        declared.function(function.type_index);
        ends.push((index, code.raw(&body).byte_len(), body.len()));
    }

    let mut module = Module::new();
    copy(&mut module, new, &[SectionId::Type]);
    module
        .section(&imports)
        .section(&declared)
        .section(&constants)
        .section(&exports)
        .section(&elements)
        .section(&code);
    let code_start = module.len() - code.byte_len();
    copy(&mut module, new, &[SectionId::Data]);
    let bodies = (ends.into_iter()).map(|(index, end, len)| (index, code_start + end - len));
    Some(PatchModule {
        module: module.finish(),
        borrowed,
        bodies: bodies.collect(),
    })
}

/// Writes a number in LEB128 of the width that is there, so that no instruction moves.
fn overwrite(bytes: &mut [u8], mut number: u32) -> Option<()> {
    for byte in bytes {
        *byte = *byte & 0x80 | (number & 0x7f) as u8;
        number >>= 7;
    }
    (number == 0).then_some(())
}
