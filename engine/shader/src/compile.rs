//! From an author's files to a valid [`Shader`].

use std::error::Error;
use std::fmt::Write;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use tenon_assets::Shader;
use tenon_schema::TypeDescriptor;
use wesl::syntax::{Attribute, GlobalDeclaration, GlobalDeclarationNode};

use crate::link::{ReadFile, Sources, link, linked_name, origin};
use crate::parameters::Declared;
use crate::{MAX_NUMBERS, MAX_TEXTURES, PRELUDE, ShaderError, limits};

/// The compilers recurse along chains of declarations, which only the size of the text bounds.
const STACK_BYTES: usize = 256 << 20;

/// Each function that an author can write, with the types that it takes and gives.
const HOOKS: [(&str, &str, &str); 3] = [
    ("vertex", "Vertex", "Vertex"),
    ("surface", "Surface", "Surface"),
    ("screen", "Screen", "vec4f"),
];

/// Call the hooks from their stages, as the renderer does.
const MATERIAL_CALLER: &str = "
@vertex fn tenon_vertex() -> @builtin(position) vec4f { load_parameters(0u); return vec4f(author_vertex(Vertex()).position, 1.0); }
@fragment fn tenon_fragment() -> @location(0) vec4f { load_parameters(0u); return author_surface(Surface()).color; }
";
const SCREEN_CALLER: &str = "
fn picture_at(uv: vec2f) -> vec4f { return uv.xyxy; }
fn depth_at(uv: vec2f) -> f32 { return uv.x; }
@fragment fn tenon_fragment() -> @location(0) vec4f { load_parameters(0u); return author_screen(Screen()); }
";

/// Compiles the shader at a project-relative path. `read` gives the contents of such a path.
pub fn compile(path: &str, read: &mut ReadFile) -> Result<Shader, ShaderError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let compiling = thread.spawn_scoped(scope, || compile_here(path, read));
        compiling
            .ok()
            .and_then(|it| it.join().ok())
            .unwrap_or_else(|| {
                let (file, message) = (path.into(), "the shader compiler has failed on it".into());
                Err(ShaderError {
                    file,
                    line: 1,
                    message,
                })
            })
    })
}

fn compile_here(path: &str, read: &mut ReadFile) -> Result<Shader, ShaderError> {
    let (mut declarations, sources) = link(path, read)?;
    let mut parameters = adapt(&mut declarations, &sources)?;
    let (mut wgsl, mut starts) = (String::new(), Vec::new());
    for (index, declaration) in declarations.iter().enumerate() {
        starts.push((wgsl.len(), index));
        let _ = writeln!(wgsl, "{declaration}");
    }
    let words = || wgsl.split(|it: char| !it.is_alphanumeric() && it != '_');
    let [discards, reads_depth] = ["discard", "depth_at"].map(|word| words().any(|it| it == word));
    let is_for_screen = add_hooks(&mut wgsl, &mut starts, &declarations, &sources)?;

    let unloaded = format!("{wgsl}fn load_parameters(block: u32) {{}}");
    let (module, _) = validated(&unloaded, is_for_screen).map_err(|(offsets, message)| {
        // The last place is the most exact, and those beyond `wgsl` are in Tenon's own code.
        let offset = offsets.into_iter().rfind(|&it| it < wgsl.len());
        match offset.and_then(|offset| Some((offset, starts.iter().rfind(|it| it.0 <= offset)?))) {
            Some((offset, &(start, index))) => {
                sources.error_in_printed(&declarations[index], offset - start, message)
            }
            None => sources.error_at(0, 0, message),
        }
    })?;
    limits::check_module(&module).map_err(|message| sources.error_at(0, 0, message))?;

    wgsl += "fn load_parameters(block: u32) {\n";
    let mut number = 0;
    for (index, parameter) in &mut parameters {
        let conversion = parameter.complete(&module);
        if let Some(value) = conversion.map_err(|it| sources.error_in(&declarations[*index], it))? {
            let name = &parameter.linked_name;
            let _ = writeln!(
                wgsl,
                "{{ let bits = tenon_parameters[block * {MAX_NUMBERS}u + {number}u]; {name} = {value}; }}"
            );
            number += 1;
        }
    }
    let textures = parameters.iter().filter(|(_, it)| it.is_texture);
    Ok(Shader {
        path: path.into(),
        wgsl: wgsl + "}\n",
        textures_are_colors: textures.map(|(_, it)| it.is_color).collect(),
        parameters: TypeDescriptor {
            name: path.into(),
            fields: parameters.into_iter().map(|(_, it)| it.field).collect(),
            ..TypeDescriptor::default()
        },
        is_for_screen,
        discards,
        reads_depth,
    })
}

/// Guards the loops, and makes the parameters plain WGSL. Returns those, with their indices.
fn adapt(
    declarations: &mut [GlobalDeclarationNode],
    sources: &Sources,
) -> Result<Vec<(usize, Declared)>, ShaderError> {
    let mut parameters = Vec::<(usize, Declared)>::new();
    for (index, declaration) in declarations.iter_mut().enumerate() {
        let ((name, file), start) = (origin(declaration), declaration.span().start);
        let error = |message: String| sources.error_at(file, start, message);
        let count = |is_texture| {
            parameters
                .iter()
                .filter(|it| it.1.is_texture == is_texture)
                .count()
        };
        match declaration.node_mut() {
            GlobalDeclaration::Function(function) => {
                let is_stage = |it: &Attribute| {
                    matches!(
                        it,
                        Attribute::Vertex | Attribute::Fragment | Attribute::Compute
                    )
                };
                if function.attributes.iter().any(|it| is_stage(it)) {
                    return Err(error("Tenon has the entry points; write a plain `fn surface`, `fn vertex` or `fn screen`".into()));
                }
                limits::guard_loops(&mut function.body);
            }
            GlobalDeclaration::Declaration(variable) => {
                let taken = Declared::take(
                    variable,
                    &name,
                    (sources.text(file), start),
                    1 + count(true),
                );
                let Some(parameter) = taken.map_err(error)? else {
                    continue;
                };
                if parameters.iter().any(|it| it.1.field.name == name) {
                    return Err(error(format!("there are two parameters called `{name}`")));
                }
                if count(parameter.is_texture)
                    == [MAX_NUMBERS, MAX_TEXTURES][usize::from(parameter.is_texture)]
                {
                    return Err(error(format!(
                        "a shader can have {MAX_TEXTURES} textures and {MAX_NUMBERS} other parameters"
                    )));
                }
                parameters.push((index, parameter));
            }
            _ => {}
        }
    }
    Ok(parameters)
}

/// Adds the functions that the renderer calls. Returns whether the shader is for the screen.
fn add_hooks(
    wgsl: &mut String,
    starts: &mut Vec<(usize, usize)>,
    declarations: &[GlobalDeclarationNode],
    sources: &Sources,
) -> Result<bool, ShaderError> {
    let mut found = [false; 3];
    for ((name, takes, gives), is_found) in HOOKS.into_iter().zip(&mut found) {
        let mut value = String::from(if name == "screen" { "in.color" } else { "in" });
        if let Some(index) = declarations
            .iter()
            .position(|it| origin(it) == (name.into(), 0))
        {
            let is = |ty: &wesl::syntax::TypeExpression, name| {
                ty.to_string().replace("4<f32>", "4f") == name
            };
            let suits = matches!(declarations[index].node(), GlobalDeclaration::Function(it)
                if matches!(&it.parameters[..], [only] if is(&only.ty, takes)) && it.return_type.as_ref().is_some_and(|it| is(it, gives)));
            if !suits {
                return Err(sources.error_in(
                    &declarations[index],
                    format!("write `fn {name}(in: {takes}) -> {gives}`"),
                ));
            }
            starts.push((wgsl.len(), index));
            (value, *is_found) = (format!("{}(in)", linked_name(name)), true);
        }
        let _ = writeln!(
            wgsl,
            "fn author_{name}(in: {takes}) -> {gives} {{ return {value}; }}"
        );
    }
    match found {
        [false, false, true] => Ok(true),
        [.., true] => Err(sources.error_at(
            0,
            0,
            "a shader with a `screen` function cannot have a `surface` or a `vertex` function",
        )),
        [false, false, false] => Err(sources.error_at(0, 0, NO_HOOK)),
        _ => Ok(false),
    }
}

/// What is wrong with a file that is only for others to import.
pub const NO_HOOK: &str = "it has no `surface`, `vertex` or `screen` function";

/// An error is its offsets in `wgsl`, from the widest to the most exact, and its cause.
pub(crate) fn validated(
    wgsl: &str,
    is_for_screen: bool,
) -> Result<(naga::Module, ModuleInfo), (Vec<usize>, String)> {
    let caller = if is_for_screen {
        SCREEN_CALLER
    } else {
        MATERIAL_CALLER
    };
    let start = |span: naga::Span| Some(span.to_range()?.start);
    let module =
        naga::front::wgsl::parse_str(&[wgsl, PRELUDE, caller].concat()).map_err(|error| {
            let mut offsets = Vec::from_iter(error.labels().filter_map(|(span, _)| start(span)));
            offsets.reverse();
            (offsets, error.message().to_owned())
        })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn Error), |&it| it.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            (
                error.spans().filter_map(|(span, _)| start(*span)).collect(),
                cause,
            )
        })?;
    Ok((module, info))
}
