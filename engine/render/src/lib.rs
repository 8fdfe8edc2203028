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
mod context;
mod effects;
mod frame;
mod gpu;
mod headless;
mod lamp_shadows;
mod lamps;
mod layouts;
mod lighting;
mod options;
mod particles;
mod pipelines;
mod plan;
mod poses;
mod renderer;
mod scene;
mod shadows;
mod target;
mod textures;
mod widgets;

pub use gpu::{DeviceWatch, Gpu, RenderError};
pub use headless::Headless;
pub use image::RgbaImage;
pub use options::{Options, Quality};
pub use renderer::{RenderStats, Renderer};
pub use target::Target;
pub use tenon_text::FONT_LICENSE;
pub use wgpu;

/// Compiles the manual's code.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rendering.md")]
mod manual {}
