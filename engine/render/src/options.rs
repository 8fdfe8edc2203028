//! What a caller can choose.

use tenon_schema::{Color, Entity};
use tenon_stage::PosePreview;

/// What to draw besides the scene. The default is what a game shows.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Whether to draw the sky. Without it the background is clear, and alpha is premultiplied.
    pub sky: bool,
    /// Whether to draw an endless grid at a height of 0.
    pub grid: bool,
    /// Whether to draw every widget. Otherwise those on the screen are drawn only with a selected
    /// entity of their tree, so that they do not bury a scene that is being edited.
    pub all_widgets: bool,
    /// An entity to draw in another pose than the stage's.
    pub preview: Option<&'a PosePreview>,
    /// The seconds that the selected emitters, and all shaders, are to show in place of the game's.
    pub effect_preview: Option<f64>,
    /// The entities to outline, with all below them, through whatever is in front.
    pub selected: &'a [Entity],
    /// The outline's colour. Alpha is unused.
    pub outline_color: Color,
    /// The outline's width, in pixels of the target.
    pub outline_pixels: f32,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            sky: true,
            grid: false,
            all_widgets: true,
            preview: None,
            effect_preview: None,
            selected: &[],
            outline_color: Color::rgb(1.0, 0.36, 0.02),
            outline_pixels: 2.0,
        }
    }
}

/// The settings that trade looks for speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quality {
    /// Whether to smooth edges with four samples a pixel.
    pub multisample: bool,
    /// The side of each of the four shadow maps, in texels.
    pub shadow_size: u32,
    /// The side of the square of samples that softens a shadow's edge.
    pub shadow_taps: u32,
    /// Whether textures stay sharp at a glancing angle.
    pub anisotropic: bool,
}

impl Quality {
    /// For any real GPU.
    pub const HIGH: Self = Self {
        multisample: true,
        shadow_size: 2048,
        shadow_taps: 4,
        anisotropic: true,
    };
    /// For a software rasteriser.
    pub const LOW: Self = Self {
        multisample: true,
        shadow_size: 2048,
        shadow_taps: 2,
        anisotropic: false,
    };

    /// What suits an adapter.
    pub fn for_adapter(adapter: &wgpu::Adapter) -> Self {
        if adapter.get_info().device_type == wgpu::DeviceType::Cpu {
            Self::LOW
        } else {
            Self::HIGH
        }
    }

    pub(crate) fn samples(self) -> u32 {
        if self.multisample { 4 } else { 1 }
    }
}
