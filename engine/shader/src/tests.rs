use tenon_assets::Shader;
use tenon_schema::{Color, ShaderParameters, Shape, Value};

use super::*;

const SURFACE: &str = "fn surface(in: Surface) -> Surface { return in; }";
const NOISE: &str = "@parameter var grain = 3;\nfn noise(at: f32) -> f32 {\n    return at * f32(grain);\n}\nfn broken() {\n\n    let a: u32 = 1.5;\n}";

fn compiled(source: &str) -> Result<Shader, ShaderError> {
    compile("assets/fx/main.wgsl", &mut |path| match path {
        "assets/fx/main.wgsl" => Ok(source.into()),
        "assets/fx/noise.wgsl" | "assets/@tools/noise.wgsl" => Ok(NOISE.into()),
        _ => Err("it is missing".into()),
    })
}

#[track_caller]
fn assert_refused(source: &str, start: &str, cause: &str) {
    let error = compiled(source).unwrap_err().to_string();
    assert!(
        error.starts_with(&format!("assets/fx/{start}: ")) && error.contains(cause),
        "{error}"
    );
    assert!(!error.contains("_tenon"), "{error}");
}

#[test]
fn parameters_have_types_defaults_and_hints() {
    let source = format!(
        "\u{feff}const HALF = 0.5;\r\n/// How fast\r\n/// it goes.\r\n@parameter @range(-1, 4.0f) @was(rate) var speed: f32 = HALF * 3.0;\r\n\
         @parameter @color var tint = vec3f(vec2f(), 1.0); @parameter var on = true; @parameter var map: texture_2d<f32>;\
         @parameter var far = vec2f(2.0); @parameter var count: u32; {SURFACE}"
    );
    let shader = compiled(&source).unwrap();
    let fields = &shader.parameters.fields;
    let shown = Vec::from_iter(fields.iter().map(|it| it.default.clone()));
    let list = |lanes: &[f32]| Value::List(lanes.iter().copied().map(Value::F32).collect());
    assert_eq!(
        shown,
        [
            Value::F32(1.5),
            list(&[0.0, 0.0, 1.0, 1.0]),
            Value::Bool(true),
            Value::Null,
            list(&[2.0; 2]),
            Value::Int(0)
        ]
    );
    assert_eq!(
        (
            &*fields[0].hints.tooltip,
            fields[0].hints.range.unwrap().min
        ),
        ("How fast it goes.", Some(-1.0))
    );
    assert_eq!(fields[1].shape, Shape::Color);

    let set = [
        ("rate", 2.into()),
        ("tint", Color::RED.into()),
        ("on", 1.0.into()),
        ("map", tenon_schema::TextureRef::new("assets/a.png").into()),
    ];
    let set = ShaderParameters::from(set.map(|(name, value)| (name.into(), value)));
    let values = ParameterValues::of(&shader, &set);
    assert_eq!(
        [0, 1, 2].map(|it| values.block[it][0]),
        [2_f32.to_bits(), 1_f32.to_bits(), 1]
    );
    assert_eq!(values.textures, [Some("assets/a.png".into())]);
    assert_eq!(from_stored(&shader, &to_stored(&set)), set);
}

#[test]
fn imports_bring_their_parameters_and_no_name_meets_one_of_tenons() {
    for import in ["super::noise", "package::fx::noise", "tools::noise"] {
        let source = format!(
            "import {import}::noise; struct Vertex {{ color2: f32 }} fn load_parameters() {{}} const time = 1.0;
             fn surface(in: Surface) -> Surface {{ var out = in; out.metallic = noise(time); return out; }}"
        );
        assert_eq!(
            compiled(&source).unwrap().parameters.fields[0].name,
            "grain"
        );
    }
}

#[test]
fn an_error_has_the_authors_file_and_line() {
    let inside = |lines: &str| {
        format!(
            "// A comment.\nfn surface(in: Surface) -> Surface {{\nfor (var i = 0; i < 3; i++) {{\n;{lines}\n}}\nreturn in; }}"
        )
    };
    assert_refused(&inside("\nlet a = ;"), "main.wgsl:5", "unexpected token");
    assert_refused(
        &inside("let a = 1; // Fine.\n\nlet b = colour;"),
        "main.wgsl:6",
        "colour",
    );
    assert_refused(&inside("\nlet b = in.uv + in.normal;"), "main.wgsl:5", "");
    assert_refused(
        &inside("let b = picture_at(in.uv);"),
        "main.wgsl:4",
        "picture_at",
    );
    assert_refused(&inside("super::noise::broken();"), "noise.wgsl:7", "");
    assert_refused(
        &inside("super::nose::noise(1.0);"),
        "main.wgsl:4",
        "cannot read assets/fx/nose.wgsl",
    );
    assert_refused(
        &inside("super::noise::nothing();"),
        "main.wgsl:4",
        "nothing",
    );
    for (line, cause) in [
        ("@parameter var m: mat4x4f;", "a parameter is an f32"),
        ("@parameter @rang(0, 1) var a = 1.0;", "is no hint"),
        ("@parameter @color var a = 1.0;", "`@color` is for"),
        ("@parameter const a = 1.0;", "write `@parameter var a`"),
        (
            "@group(0) @binding(0) var<uniform> a: f32;",
            "outside a function",
        ),
        ("@fragment fn main() {}", "entry points"),
        ("fn vertex() {}", "write `fn vertex(in: Vertex) -> Vertex`"),
    ] {
        assert_refused(&format!("{SURFACE}\n{line}"), "main.wgsl:2", cause);
    }
    assert_refused("", "main.wgsl:1", NO_HOOK);
    assert!(
        compiled("fn vertex(in: Vertex) -> Vertex { let a = dpdx(in.uv); return in; }").is_err()
    );
}

#[test]
fn what_would_stall_a_compiler_is_refused() {
    let doubling =
        String::from_iter((1..40).map(|it| format!("fn f{it}() {{ f{0}(); f{0}(); }}", it - 1)));
    for (source, cause) in [
        (
            format!("const a = {}1{};", "(".repeat(30_000), ")".repeat(30_000)),
            "nests or chains",
        ),
        (
            format!("const a = 1{};", " + 1".repeat(30_000)),
            "nests or chains",
        ),
        (
            format!(
                "fn f() {{ if true {{}} {} }}",
                "else if true {} ".repeat(5_000)
            ),
            "nests or chains",
        ),
        (
            format!("fn f0() {{}} {doubling}"),
            "more than 100000 operations",
        ),
        (
            "var<private> a: array<f32, 10000000>;".into(),
            "at most 16 KiB",
        ),
        (" ".repeat(1 << 20), "at most 128 KiB"),
    ] {
        assert_refused(&format!("{source} {SURFACE}"), "main.wgsl:1", cause);
    }
    let table = format!(
        "const table = array({}); // {}\n",
        "-0.5, ".repeat(500),
        "-".repeat(500)
    );
    compiled(&(table + SURFACE)).unwrap();
}

#[test]
fn the_manuals_shaders_compile() {
    let manual = include_str!("../../../docs/shaders.md");
    let sources = Vec::from_iter(
        manual
            .split("```wgsl\n")
            .skip(1)
            .filter_map(|it| Some(it.split_once("```")?.0)),
    );
    assert!(sources.len() > 2);
    for shader in sources
        .into_iter()
        .map(|it| compiled(it).unwrap())
        .map(Arc::new)
        .chain([ShaderLoader::placeholder()])
    {
        assert!(shader.wgsl.contains("load_parameters"));
        #[cfg(feature = "backends")]
        check_backends(&shader).unwrap();
    }
}
