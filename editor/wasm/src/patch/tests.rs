//! Random programs and edits: a patched component must compute what the whole one does.

use wasm_encoder::{
    Alias, CanonicalFunctionSection, CodeSection, Component, ComponentAliasSection,
    ComponentExportKind, ComponentExportSection, ComponentTypeSection, ConstExpr, DataSection,
    ElementSection, Elements, ExportKind, ExportSection, Function, FunctionSection, GlobalSection,
    InstanceSection, MemArg, MemorySection, ModuleArg, ModuleSection, PrimitiveValType,
    TableSection, TypeSection, ValType,
};
use wasmtime::Store;
use wasmtime::component::Linker;

use super::*;

/// One term of a function's result.
#[derive(Clone, Copy, Debug)]
enum Term {
    Number(i32),
    /// Calls the function so many places later, directly or through the table.
    Call(u32, bool),
    Constant(u32),
    Counter,
    Data,
}

#[derive(Clone, Debug)]
struct Program {
    functions: Vec<[Term; 3]>,
    constants: [i32; 2],
    data: u8,
}

/// Few values, so that many functions look alike and differ only in whom they call.
fn term(random: &mut fastrand::Rng) -> Term {
    match random.u8(0..7) {
        0 => Term::Number(random.i32(0..3)),
        1 => Term::Constant(random.u32(0..2)),
        2 => Term::Counter,
        3 => Term::Data,
        kind => Term::Call(random.u32(1..4), kind == 4),
    }
}

impl Program {
    fn edit(&mut self, random: &mut fastrand::Rng) {
        let at = random.usize(..self.functions.len());
        match random.u8(0..6) {
            0 if self.functions.len() < 14 => {
                self.functions.insert(at, [(); 3].map(|()| term(random)))
            }
            1 if self.functions.len() > 6 => _ = self.functions.remove(at),
            2 => self.constants[at % 2] = random.i32(0..3),
            3 => self.data = random.u8(..),
            _ => self.functions[at][random.usize(..3)] = term(random),
        }
    }

    fn module(&self) -> wasm_encoder::Module {
        let count = self.functions.len() as u32;
        let (mut types, mut declared) = (TypeSection::new(), FunctionSection::new());
        let mut code = CodeSection::new();
        types.ty().function([], [ValType::I32]);
        for (terms, index) in self.functions.iter().zip(0..) {
            let mut function = Function::new([]);
            let mut body = function.instructions();
            body.i32_const(1);
            for term in terms {
                body.i32_const(31).i32_mul();
                match *term {
                    Term::Number(number) => body.i32_const(number),
                    Term::Call(later, _) if index + later >= count => body.i32_const(7),
                    Term::Call(later, true) => {
                        body.i32_const((index + later) as i32).call_indirect(0, 0)
                    }
                    Term::Call(later, false) => body.call(index + later),
                    Term::Constant(which) => body.global_get(which * 2),
                    Term::Counter => body
                        .global_get(1)
                        .i32_const(1)
                        .i32_add()
                        .global_set(1)
                        .global_get(1),
                    Term::Data => body.i32_const(8).i32_load8_u(MemArg {
                        offset: 0,
                        align: 0,
                        memory_index: 0,
                    }),
                }
                .i32_add();
            }
            body.end();
            declared.function(0);
            code.function(&function);
        }
        let mut globals = GlobalSection::new();
        let [first, second] = self.constants;
        for (mutable, value) in [(false, first), (true, 5), (false, second)] {
            globals.global(encode::global_type(mutable), &ConstExpr::i32_const(value));
        }
        let table = encode::table_type(count.into());
        let entries = Elements::Functions((0..count).collect());
        let memory = module::ModuleLayout {
            memory: (1, None),
            ..module::ModuleLayout::default()
        }
        .memory_type();
        let mut module = wasm_encoder::Module::new();
        module
            .section(&types)
            .section(&declared)
            .section(TableSection::new().table(table))
            .section(MemorySection::new().memory(memory))
            .section(&globals)
            .section(ExportSection::new().export("run", ExportKind::Func, 0))
            .section(ElementSection::new().active(None, &ConstExpr::i32_const(0), entries))
            .section(&code)
            .section(DataSection::new().active(0, &ConstExpr::i32_const(8), [self.data]));
        module
    }

    fn component(&self) -> Vec<u8> {
        let (mut component, mut types) = (Component::new(), ComponentTypeSection::new());
        types
            .function()
            .params([("", PrimitiveValType::S32); 0])
            .result(Some(PrimitiveValType::S32.into()));
        let run = Alias::CoreInstanceExport {
            instance: 0,
            kind: ExportKind::Func,
            name: "run",
        };
        let mut exports = ComponentExportSection::new();
        component
            .section(&ModuleSection(&self.module()))
            .section(InstanceSection::new().instantiate(0, [("", ModuleArg::Instance(0)); 0]))
            .section(ComponentAliasSection::new().alias(run))
            .section(&types)
            .section(CanonicalFunctionSection::new().lift(0, 0, []))
            .section(exports.export("run", ComponentExportKind::Func, 0, None));
        component.finish()
    }
}

fn run(engine: &Engine, component: &[u8], base: Option<&Module>) -> i32 {
    let (mut linker, mut store) = (Linker::new(engine), Store::new(engine, ()));
    base.into_iter()
        .for_each(|base| linker.root().module(BASE, base).unwrap());
    let component = wasmtime::component::Component::from_binary(engine, component).unwrap();
    let instance = linker.instantiate(&mut store, &component).unwrap();
    let run = instance.get_typed_func::<(), (i32,)>(&mut store, "run");
    run.unwrap().call(&mut store, ()).unwrap().0
}

#[test]
fn a_patched_component_computes_what_the_whole_one_does() {
    let (engine, mut random) = (Engine::default(), fastrand::Rng::with_seed(9));
    let (mut reused, mut compiled) = (0, 0);
    let dir = tempfile::tempdir().unwrap();
    for number in 0..40 {
        let kept = dir.path().join(number.to_string());
        let functions = (0..10).map(|_| [(); 3].map(|()| term(&mut random)));
        let mut program = Program {
            functions: functions.collect(),
            constants: [0, 1],
            data: 1,
        };
        let mut base = None;
        for _ in 0..6 {
            let whole = program.component();
            // As after a launch.
            base.take_if(|_| random.u8(..3) == 0);
            let patched = patch(&engine, &mut base, &whole, &kept).unwrap();
            let result = run(&engine, &patched.component, Some(&patched.base));
            assert_eq!(result, run(&engine, &whole, None), "{program:?}");
            reused += patched.origins.bodies[0].len();
            compiled += patched.origins.bodies[1].len();
            program.edit(&mut random);
        }
    }
    assert!(
        reused > compiled && compiled > 100,
        "{reused} and {compiled}"
    );
}
