//! Reads `@parameter` variables and their hints.

use naga::{Expression, Handle, Literal, Module, ScalarKind, TypeInner};
use tenon_schema::category::{self, Category};
use tenon_schema::{Field, Hints, IntKind, Range, Shape, Value, label_of};
use wesl::syntax::{AddressSpace, Attribute, Declaration, DeclarationKind};

const TYPES: &str = "a parameter is an f32, i32, u32, bool, vec2f, vec3f, vec4f or texture_2d<f32>";

/// A parameter whose type is not yet known.
pub(crate) struct Declared {
    pub(crate) linked_name: String,
    pub(crate) is_color: bool,
    pub(crate) is_texture: bool,
    pub(crate) field: Field,
}

impl Declared {
    /// Makes a `@parameter` plain WGSL, if that is what `variable` is. It starts at `start` in `source`.
    /// A texture gets `binding`.
    pub(crate) fn take(
        variable: &mut Declaration,
        name: &str,
        (source, start): (&str, usize),
        binding: usize,
    ) -> Result<Option<Self>, String> {
        let is_mark =
            |it: &Attribute| matches!(it, Attribute::Custom(it) if it.name == "parameter");
        if !variable.attributes.iter().any(|it| is_mark(it)) {
            return match variable.kind {
                DeclarationKind::Const | DeclarationKind::Var(Some((AddressSpace::Private, _))) => {
                    Ok(None)
                }
                _ => Err(
                    "outside a function, write `const`, `var<private>` or `@parameter var`".into(),
                ),
            };
        }
        if variable.kind != DeclarationKind::Var(None) {
            return Err(format!("write `@parameter var {name}`"));
        }
        let hints = Hints {
            label: label_of(name),
            tooltip: doc_comment(&source[..start]),
            ..Hints::default()
        };
        let mut declared = Self {
            linked_name: variable.ident.to_string(),
            is_color: false,
            is_texture: (variable.ty.as_ref())
                .is_some_and(|it| it.ident.name().starts_with("texture_")),
            field: Field {
                name: name.into(),
                was: Vec::new(),
                shape: Shape::F32,
                default: Value::Null,
                hints,
            },
        };
        for attribute in std::mem::take(&mut variable.attributes) {
            declared.hint(&attribute, source)?;
        }
        if declared.is_texture {
            let number = |it: usize| {
                it.to_string()
                    .parse::<wesl::syntax::Expression>()
                    .expect("a number")
                    .into()
            };
            variable.attributes = vec![
                Attribute::Group(number(3)).into(),
                Attribute::Binding(number(binding)).into(),
            ];
        } else {
            variable.kind = DeclarationKind::Var(Some((AddressSpace::Private, None)));
        }
        Ok(Some(declared))
    }

    fn hint(&mut self, attribute: &Attribute, source: &str) -> Result<(), String> {
        let unknown = || {
            format!(
                "`{attribute}` is no hint; write `@range(min, max)`, `@step(size)`, `@color` or `@was(name)`"
            )
        };
        let Attribute::Custom(hint) = attribute else {
            return Err(unknown());
        };
        let arguments = Vec::from_iter(
            hint.arguments
                .iter()
                .flatten()
                .map(|it| &source[it.span().range()]),
        );
        let number = |text: &str| {
            let number = text.trim_end_matches(['f', 'i', 'u']).parse::<f64>().ok();
            number
                .filter(|it| it.is_finite())
                .ok_or_else(|| format!("`{text}` is not a plain number"))
        };
        match (hint.name.as_str(), &arguments[..]) {
            ("parameter", []) => {}
            ("color", []) => self.is_color = true,
            ("step", [step]) if number(step)? > 0.0 => self.field.hints.step = Some(number(step)?),
            ("range", [min, max]) if number(min)? <= number(max)? => {
                self.field.hints.range = Some(Range {
                    min: Some(number(min)?),
                    max: Some(number(max)?),
                    excludes_max: false,
                });
            }
            ("was", names) => self.field.was.extend(names.iter().map(|&it| it.into())),
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// Takes its type and its default from the compiled module. Returns what makes its value of
    /// the four words in `bits`, unless it is a texture.
    pub(crate) fn complete(&mut self, module: &Module) -> Result<Option<&'static str>, String> {
        let mut variables = module.global_variables.iter().map(|(_, it)| it);
        let variable = variables
            .find(|it| it.name.as_ref() == Some(&self.linked_name))
            .ok_or(TYPES)?;
        let mut lanes = Vec::new();
        variable
            .init
            .into_iter()
            .for_each(|it| flatten(module, it, &mut lanes));
        let lane = |index: usize| lanes.get(index).copied().unwrap_or(0.0);
        let floats = |count| (0..count).map(|it| Value::F32(lane(it) as f32));
        let vector = |count| Value::List(floats(count).collect());
        let (size, kind) = match module.types[variable.ty].inner {
            TypeInner::Scalar(scalar) => (1, scalar.kind),
            TypeInner::Vector { size, scalar } => (size as usize, scalar.kind),
            TypeInner::Image {
                dim: naga::ImageDimension::D2,
                arrayed: false,
                class:
                    naga::ImageClass::Sampled {
                        kind: ScalarKind::Float,
                        multi: false,
                    },
            } => {
                self.field.shape = Shape::Asset(category::Texture::NAME.into());
                return Ok(None);
            }
            _ => return Err(TYPES.into()),
        };
        let (shape, default, conversion) = match (size, kind, self.is_color) {
            (3, ScalarKind::Float, true) => (
                Shape::Color,
                Value::List(floats(3).chain([Value::F32(1.0)]).collect()),
                "bitcast<vec3f>(bits.xyz)",
            ),
            (4, ScalarKind::Float, true) => (Shape::Color, vector(4), "bitcast<vec4f>(bits)"),
            (.., true) => return Err("`@color` is for a vec3f, a vec4f or a texture".into()),
            (1, ScalarKind::Float, _) => (
                Shape::F32,
                Value::F32(lane(0) as f32),
                "bitcast<f32>(bits.x)",
            ),
            (1, ScalarKind::Sint, _) => (
                Shape::Int(IntKind::I32),
                Value::Int(lane(0) as i128),
                "bitcast<i32>(bits.x)",
            ),
            (1, ScalarKind::Uint, _) => (
                Shape::Int(IntKind::U32),
                Value::Int(lane(0) as i128),
                "bits.x",
            ),
            (1, ScalarKind::Bool, _) => (Shape::Bool, Value::Bool(lane(0) != 0.0), "bits.x != 0u"),
            (2, ScalarKind::Float, _) => (Shape::Vec2, vector(2), "bitcast<vec2f>(bits.xy)"),
            (3, ScalarKind::Float, _) => (Shape::Vec3, vector(3), "bitcast<vec3f>(bits.xyz)"),
            (4, ScalarKind::Float, _) => (Shape::Vec4, vector(4), "bitcast<vec4f>(bits)"),
            _ => return Err(TYPES.into()),
        };
        (self.field.shape, self.field.default) = (shape, default);
        Ok(Some(conversion))
    }
}

/// Appends the numbers of a constant that naga has evaluated.
fn flatten(module: &Module, expression: Handle<Expression>, lanes: &mut Vec<f64>) {
    match &module.global_expressions[expression] {
        Expression::Literal(Literal::F32(it)) => lanes.push((*it).into()),
        Expression::Literal(Literal::I32(it)) => lanes.push((*it).into()),
        Expression::Literal(Literal::U32(it)) => lanes.push((*it).into()),
        Expression::Literal(Literal::Bool(it)) => lanes.push((*it).into()),
        Expression::Constant(it) => flatten(module, module.constants[*it].init, lanes),
        Expression::Compose { components, .. } => {
            components.iter().for_each(|&it| flatten(module, it, lanes))
        }
        Expression::Splat { size, value } => {
            (0..*size as u8).for_each(|_| flatten(module, *value, lanes))
        }
        Expression::ZeroValue(ty) => {
            let count = module.types[*ty].inner.components().unwrap_or(1);
            lanes.extend((0..count).map(|_| 0.0));
        }
        _ => {}
    }
}

/// The `///` lines at the end of `before`.
fn doc_comment(before: &str) -> String {
    let lines = before.trim_end().lines().rev();
    let mut lines =
        Vec::from_iter(lines.map_while(|it| Some(it.trim().strip_prefix("///")?.trim())));
    lines.reverse();
    lines.join(" ")
}
