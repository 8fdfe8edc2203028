//! Fits the values that a component holds to a shader's parameters, as attributes are fitted to code.

use tenon_assets::Shader;
use tenon_migrate::{Stored, fit, value_in};
use tenon_schema::glam::{Vec2, Vec3, Vec4};
use tenon_schema::{Color, ShaderParameters, ShaderValue, Shape, Value};

use crate::MAX_NUMBERS;

/// The bits of the parameters that are not textures, as the GPU reads them.
pub type ParameterBlock = [[u32; 4]; MAX_NUMBERS];

/// Follows the name in the key of a value that another has displaced.
const DISPLACED: char = '#';

/// What a shader gets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterValues {
    /// Its numbers.
    pub block: ParameterBlock,
    /// The path of each of its textures that is set.
    pub textures: Vec<Option<String>>,
}

impl ParameterValues {
    /// Those of `set` that fit, and else the defaults.
    pub fn of(shader: &Shader, set: &ShaderParameters) -> Self {
        let descriptor = &shader.parameters;
        let (fitted, mut values) = (
            fit(descriptor, &to_stored(set), None).values,
            Self::default(),
        );
        let mut numbers = values.block.iter_mut();
        for (index, field) in descriptor.fields.iter().enumerate() {
            match (&field.shape, value_in(descriptor, &fitted, index)) {
                (_, Value::Asset(path)) => values.textures.push(Some(path.clone())),
                (Shape::Asset(_), _) => values.textures.push(None),
                (_, value) => {
                    let lanes = value.as_list().unwrap_or(std::slice::from_ref(value));
                    for (word, lane) in numbers.next().into_iter().flatten().zip(lanes) {
                        *word = match *lane {
                            Value::F32(it) => it.to_bits(),
                            Value::Int(it) => it as u32,
                            _ => (*lane == Value::Bool(true)).into(),
                        };
                    }
                }
            }
        }
        values
    }
}

/// A component's parameters, as the block of a type whose attributes they are.
pub fn to_stored(set: &ShaderParameters) -> Stored {
    let mut stored = Stored::default();
    for (key, value) in set {
        match key.split_once(DISPLACED) {
            Some((name, _)) => stored.unused.push((name.into(), value.contents())),
            None => stored.values.push((key.clone(), value.contents())),
        }
    }
    stored
}

/// The inverse of [`to_stored`].
pub fn from_stored(shader: &Shader, stored: &Stored) -> ShaderParameters {
    let value = |name: &str, value: &Value| {
        let lanes = value.as_list().unwrap_or_default().iter();
        let lanes = Vec::from_iter(lanes.filter_map(|it| Some(it.as_f64()? as f32)));
        let is_color =
            (shader.parameters.field(name)).is_some_and(|(_, it)| it.shape == Shape::Color);
        match (value, &lanes[..]) {
            (Value::Bool(it), _) => ShaderValue::Flag(*it),
            (Value::Int(it), _) => {
                ShaderValue::Integer((*it).clamp(i32::MIN.into(), i32::MAX.into()) as i32)
            }
            (Value::F32(it), _) => ShaderValue::Number(*it),
            (Value::Asset(path), _) => ShaderValue::Texture(path.into()),
            (_, &[x, y]) => Vec2::new(x, y).into(),
            (_, &[x, y, z]) => Vec3::new(x, y, z).into(),
            (_, &[r, g, b, a]) if is_color => Color { r, g, b, a }.into(),
            (_, &[x, y, z, w]) => Vec4::new(x, y, z, w).into(),
            _ => ShaderValue::Texture(Default::default()),
        }
    };
    let main = stored
        .values
        .iter()
        .map(|(name, it)| (name.clone(), value(name, it)));
    let displaced = stored.unused.iter().enumerate();
    main.chain(
        displaced
            .map(|(index, (name, it))| (format!("{name}{DISPLACED}{index:03}"), value(name, it))),
    )
    .collect()
}
