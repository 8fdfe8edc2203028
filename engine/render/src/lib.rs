//! Draws a [`Stage`](tenon_stage::Stage) with wgpu, for the editor and the game alike.
//!
//! A [`Renderer`] draws into a [`Target`] on a device that the caller supplies. [`Headless`] makes
//! its own device and returns images:
//!
//! ```
//! use tenon_assets::Model;
//! use tenon_render::Headless;
//!
//! let image = Headless::new()?.thumbnail(Model::placeholder(), 32)?;
//! assert_eq!(image.dimensions(), (32, 32));
//! # Ok::<(), tenon_render::RenderError>(())
//! ```

mod batches;
mod buffers;
mod cache;
mod frame;
mod gpu;
mod headless;
mod lamps;
mod layouts;
mod options;
mod pipelines;
mod poses;
mod renderer;
mod shadows;
mod target;
mod textures;
mod widgets;

pub use gpu::{Gpu, RenderError};
pub use headless::Headless;
pub use image::RgbaImage;
pub use options::{Options, Quality};
pub use renderer::{RenderStats, Renderer};
pub use target::Target;
pub use wgpu;

/// Compiles the manual's code.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rendering.md")]
mod manual {}

/// The terms of the font that widgets are drawn in, which must go with every copy of it.
pub const FONT_LICENSE: &str = include_str!("../FONT-LICENSE.txt");
