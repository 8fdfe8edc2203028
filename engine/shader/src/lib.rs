//! Compiles an author's WGSL into code that the renderer adds to its own. Needs no GPU.
//!
//! wesl joins the files that a shader imports and gives their names a suffix, so that none can meet
//! one of Tenon's. naga then checks the result against the [`PRELUDE`] alone.
//!
//! ```
//! let source = "@parameter var glow = 2.0;
//!     fn surface(in: Surface) -> Surface { var out = in; out.emissive.r = glow; return out; }";
//! let shader = tenon_shader::compile("assets/red.wgsl", &mut |_| Ok(source.into()))?;
//! assert_eq!(shader.parameters.fields[0].name, "glow");
//! # Ok::<(), tenon_shader::ShaderError>(())
//! ```

#[cfg(feature = "backends")]
mod backends;
mod compile;
mod imports;
mod limits;
mod link;
mod parameters;
#[cfg(test)]
mod tests;
mod values;

use std::fmt;
use std::sync::{Arc, LazyLock};

use tenon_assets::{AssetErrorCause, AssetLoader, AssetReader, Shader};

#[cfg(feature = "backends")]
pub use backends::check_backends;
pub use compile::{NO_HOOK, compile};
pub use imports::{FileMove, follow_imports};
pub use values::{ParameterBlock, ParameterValues, from_stored, to_stored};

/// The types and the variables that every shader can use.
pub const PRELUDE: &str = include_str!("prelude.wgsl");
/// Stands in for [`Shader::wgsl`] where there is no shader.
pub const NO_SHADER: &str = "
fn load_parameters(block: u32) {}
fn author_vertex(in: Vertex) -> Vertex { return in; }
fn author_surface(in: Surface) -> Surface { return in; }
";
/// The most textures among a shader's parameters.
pub const MAX_TEXTURES: usize = 4;
/// The most other parameters.
pub const MAX_NUMBERS: usize = 16;

/// What is wrong with a shader, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShaderError {
    /// The shader's own file, or one that it imports.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

impl fmt::Display for ShaderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for ShaderError {}

/// Has the asset store compile shaders. One that has never compiled draws magenta checks.
pub struct ShaderLoader;

impl AssetLoader for ShaderLoader {
    type Asset = Shader;
    const KEEPS_LAST_GOOD: bool = true;

    fn load(path: &str, reader: &mut AssetReader) -> Result<Shader, AssetErrorCause> {
        let mut read = |path: &str| reader.read(path).map_err(|it| it.to_string());
        compile(path, &mut read).map_err(|it| AssetErrorCause::Malformed(it.to_string()))
    }

    fn placeholder() -> Arc<Shader> {
        static CHECKS: LazyLock<Arc<Shader>> = LazyLock::new(|| {
            let mut read = |_: &str| Ok(include_bytes!("placeholder.wgsl").into());
            Arc::new(compile("assets/placeholder.wgsl", &mut read).expect("it is valid"))
        });
        CHECKS.clone()
    }
}
