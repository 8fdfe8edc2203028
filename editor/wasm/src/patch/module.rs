//! Reads a core module, as far as patching needs.

use std::ops::Range;

use wasm_encoder::{MemoryType, ValType};
use wasmparser::{
    BlockType, DataKind, ElementItems, ElementKind, ExternalKind, FunctionBody, KnownCustom, Name,
    Operator, Parser, Payload, RefType, TypeRef,
};

/// Parameters and results.
pub(super) type Signature = [Vec<ValType>; 2];

/// What a base and its patch must agree on.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ModuleLayout {
    /// All are functions.
    pub imports: Vec<(String, String, Signature)>,
    /// The memory's first and greatest size, in pages.
    pub memory: (u64, Option<u64>),
    /// The first values of the mutable globals.
    pub variables: Vec<i32>,
}

impl ModuleLayout {
    pub fn memory_type(&self) -> MemoryType {
        let (minimum, maximum) = self.memory;
        MemoryType {
            minimum,
            maximum,
            memory64: false,
            shared: false,
            page_size_log2: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Global {
    /// The mutable one with this place in [`ModuleLayout::variables`].
    Variable(u32),
    Constant(i32),
}

/// Ranges are in the whole component.
#[derive(Default)]
pub(super) struct ParsedModule<'a> {
    pub bytes: &'a [u8],
    pub layout: ModuleLayout,
    pub types: Vec<Signature>,
    /// Imports first.
    pub functions: Vec<ParsedFunction<'a>>,
    pub globals: Vec<Global>,
    pub table_size: u64,
    /// The table's entries, each a place and a function.
    pub entries: Vec<(i32, u32)>,
    pub exports: Vec<(&'a str, ExternalKind, u32)>,
    /// The id and the contents of the sections that a base or a patch takes as they are.
    pub sections: Vec<(u8, Range<usize>)>,
    pub code: Range<usize>,
}

#[derive(Default)]
pub(super) struct ParsedFunction<'a> {
    pub name: &'a str,
    pub type_index: u32,
    pub body: Range<usize>,
    pub operands: Vec<IndexOperand>,
}

/// An index in a function's body, which means something else in another module.
pub(super) struct IndexOperand {
    pub bytes: Range<usize>,
    pub space: IndexSpace,
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum IndexSpace {
    Function,
    Global,
    Type,
}

impl ParsedFunction<'_> {
    pub fn callees(&self) -> impl Iterator<Item = u32> {
        let calls = (self.operands.iter()).filter(|it| it.space == IndexSpace::Function);
        calls.map(|operand| operand.index)
    }
}

impl<'a> ParsedModule<'a> {
    /// `None` if the module has anything that Rust's toolchain does not make.
    pub fn read(bytes: &'a [u8], module: Range<usize>) -> Option<Self> {
        let mut parsed = Self {
            bytes,
            ..Self::default()
        };
        let mut bodies = 0;
        for payload in Parser::new(module.start as u64).parse_all(&bytes[module]) {
            let payload = payload.ok()?;
            let section = payload.as_section().filter(|(id, _)| *id != 0);
            parsed.sections.extend(section);
            if let Payload::CodeSectionEntry(body) = payload {
                let index = parsed.layout.imports.len() + bodies;
                let function = parsed.functions.get_mut(index)?;
                (function.body, function.operands) = (body.range(), operands(bytes, &body)?);
                bodies += 1;
            } else {
                parsed.take(payload)?;
            }
        }
        let count = |space| match space {
            IndexSpace::Function => parsed.functions.len(),
            IndexSpace::Global => parsed.globals.len(),
            IndexSpace::Type => parsed.types.len(),
        };
        let exists = |space, index: u32| (index as usize) < count(space);
        let is_sound = parsed.functions.iter().all(|function| {
            exists(IndexSpace::Type, function.type_index)
                && (function.operands.iter()).all(|it| exists(it.space, it.index))
        });
        let is_whole = parsed.table_size > 0 && parsed.layout.memory.0 > 0;
        (is_sound && is_whole).then_some(parsed)
    }

    fn take(&mut self, payload: Payload<'a>) -> Option<()> {
        match payload {
            Payload::TypeSection(types) => {
                for signature in types.into_iter_err_on_gc_types() {
                    let signature = signature.ok()?;
                    self.types
                        .push([numbers(signature.params())?, numbers(signature.results())?]);
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import.ok()?;
                    let TypeRef::Func(type_index) = import.ty else {
                        return None;
                    };
                    let signature = self.types.get(type_index as usize)?.clone();
                    let import = (import.module.into(), import.name.into(), signature);
                    self.layout.imports.push(import);
                    self.declare_function(type_index);
                }
            }
            Payload::FunctionSection(functions) => {
                for type_index in functions {
                    self.declare_function(type_index.ok()?);
                }
            }
            Payload::TableSection(tables) if tables.count() == 1 => {
                let table = tables.into_iter().next()?.ok()?.ty;
                self.table_size = (table.element_type == RefType::FUNCREF && !table.table64)
                    .then_some(table.initial)?;
            }
            Payload::MemorySection(memories) if memories.count() == 1 => {
                let memory = memories.into_iter().next()?.ok()?;
                self.layout.memory = (!memory.memory64 && !memory.shared)
                    .then_some((memory.initial, memory.maximum))?;
            }
            Payload::GlobalSection(globals) => {
                for global in globals {
                    let global = global.ok()?;
                    let value = constant(&global.init_expr)?;
                    self.globals.push(match global.ty.mutable {
                        true => Global::Variable(self.layout.variables.len() as u32),
                        false => Global::Constant(value),
                    });
                    (self.layout.variables).extend(global.ty.mutable.then_some(value));
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export.ok()?;
                    self.exports.push((export.name, export.kind, export.index));
                }
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    let element = element.ok()?;
                    let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(items)) =
                        (element.kind, element.items)
                    else {
                        return None;
                    };
                    let places = constant(&offset_expr)?..i32::MAX;
                    for (function, place) in items.into_iter().zip(places) {
                        self.entries.push((place, function.ok()?));
                    }
                }
            }
            Payload::DataSection(data) => {
                for segment in data {
                    let DataKind::Active { offset_expr, .. } = segment.ok()?.kind else {
                        return None;
                    };
                    constant(&offset_expr)?;
                }
            }
            Payload::CodeSectionStart { range, .. } => self.code = range,
            Payload::CustomSection(section) => {
                let KnownCustom::Name(names) = section.as_known() else {
                    return Some(());
                };
                for names in names.into_iter().map_while(Result::ok) {
                    let Name::Function(names) = names else {
                        continue;
                    };
                    for naming in names {
                        let naming = naming.ok()?;
                        self.functions.get_mut(naming.index as usize)?.name = naming.name;
                    }
                }
            }
            Payload::Version { .. } | Payload::DataCountSection { .. } | Payload::End(_) => {}
            _ => return None,
        }
        Some(())
    }

    fn declare_function(&mut self, type_index: u32) {
        self.functions.push(ParsedFunction {
            type_index,
            ..ParsedFunction::default()
        });
    }

    pub fn signature(&self, function: u32) -> &Signature {
        &self.types[self.functions[function as usize].type_index as usize]
    }

    /// A function's name and all that it does, except whom it calls.
    pub fn identity(&self, function: &ParsedFunction<'_>) -> Vec<u8> {
        use wasm_encoder::Encode;
        let mut identity = Vec::with_capacity(function.name.len() + function.body.len() + 32);
        let signature = |index: u32, out: &mut Vec<u8>| {
            (self.types[index as usize].iter()).for_each(|list| list.encode(out))
        };
        function.name.encode(&mut identity);
        signature(function.type_index, &mut identity);
        let mut rest = function.body.start;
        for operand in &function.operands {
            self.bytes[rest..operand.bytes.start].encode(&mut identity);
            // Its width counts, so that an offset in one match is the same instruction in the other.
            identity.push(operand.bytes.len() as u8);
            match operand.space {
                IndexSpace::Function => {}
                IndexSpace::Type => signature(operand.index, &mut identity),
                IndexSpace::Global => match self.globals[operand.index as usize] {
                    Global::Variable(place) => (i64::from(place) + (1 << 32)).encode(&mut identity),
                    Global::Constant(value) => i64::from(value).encode(&mut identity),
                },
            }
            rest = operand.bytes.end;
        }
        identity.extend(&self.bytes[rest..function.body.end]);
        identity
    }
}

fn operands(bytes: &[u8], body: &FunctionBody<'_>) -> Option<Vec<IndexOperand>> {
    let (mut operators, mut operands) = (body.get_operators_reader().ok()?, Vec::new());
    while !operators.eof() {
        let (operator, at) = operators.read_with_offset().ok()?;
        let (space, index) = match operator {
            Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                (IndexSpace::Function, function_index)
            }
            Operator::GlobalGet { global_index } | Operator::GlobalSet { global_index } => {
                (IndexSpace::Global, global_index)
            }
            Operator::CallIndirect { type_index, .. }
            | Operator::ReturnCallIndirect { type_index, .. }
            | Operator::Block {
                blockty: BlockType::FuncType(type_index),
            }
            | Operator::Loop {
                blockty: BlockType::FuncType(type_index),
            }
            | Operator::If {
                blockty: BlockType::FuncType(type_index),
            } => (IndexSpace::Type, type_index),
            // These name something that a base lacks, or would see the table's spare entries.
            Operator::RefFunc { .. }
            | Operator::MemoryInit { .. }
            | Operator::DataDrop { .. }
            | Operator::TableInit { .. }
            | Operator::ElemDrop { .. }
            | Operator::TableSize { .. }
            | Operator::TableGrow { .. } => return None,
            _ => continue,
        };
        // Each of these has a one-byte opcode, and then the index.
        let width = bytes[at + 1..].iter().position(|byte| byte & 0x80 == 0)? + 1;
        operands.push(IndexOperand {
            bytes: at + 1..at + 1 + width,
            space,
            index,
        });
    }
    Some(operands)
}

fn constant(expression: &wasmparser::ConstExpr<'_>) -> Option<i32> {
    let mut operators = expression.get_operators_reader();
    match (operators.read().ok()?, operators.read().ok()?) {
        (Operator::I32Const { value }, Operator::End) => Some(value),
        _ => None,
    }
}

fn numbers(types: &[wasmparser::ValType]) -> Option<Vec<ValType>> {
    let number = |from: &wasmparser::ValType| match from {
        wasmparser::ValType::I32 => Some(ValType::I32),
        wasmparser::ValType::I64 => Some(ValType::I64),
        wasmparser::ValType::F32 => Some(ValType::F32),
        wasmparser::ValType::F64 => Some(ValType::F64),
        wasmparser::ValType::V128 => Some(ValType::V128),
        wasmparser::ValType::Ref(_) => None,
    };
    types.iter().map(number).collect()
}
