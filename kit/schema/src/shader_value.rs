//! The values that a component gives to a shader's parameters.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use tenon_macros::Attribute;

use crate::{Color, TextureRef};

/// The parameters that are set, by name. The others have the defaults that the shader gives them.
pub type ShaderParameters = BTreeMap<String, ShaderValue>;

macro_rules! shader_values {
    ($($variant:ident($ty:ty),)*) => {
        /// The value of one parameter. Each type that it can hold converts with `into`.
        #[derive(Attribute, Clone, Debug, PartialEq)]
        #[expect(missing_docs, reason = "each is named after its type")]
        pub enum ShaderValue {
            $($variant($ty),)*
        }

        $(impl From<$ty> for ShaderValue {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*

        impl ShaderValue {
            /// What it holds, as an attribute of that type would.
            pub fn contents(&self) -> crate::Value {
                match self {
                    $(Self::$variant(it) => crate::Attribute::to_value(it),)*
                }
            }
        }
    };
}

shader_values! {
    Number(f32),
    Integer(i32),
    Flag(bool),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Color(Color),
    Texture(TextureRef),
}

impl Default for ShaderValue {
    fn default() -> Self {
        Self::Number(0.0)
    }
}
