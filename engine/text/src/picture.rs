//! A whole text as one picture, for a surface in the world.

use glam::Vec2;
use image::{Rgba, RgbaImage};
use tenon_schema::{Align, FastMap};

use crate::Typesetter;
use crate::typesetter::share;

/// The pixels in the height of a line, unless the picture would be too large.
const HEIGHT: f32 = 96.0;
const MAX_SIDE: f32 = 4096.0;
const MAX_PIXELS: f32 = 4e6;
/// The room on each side for what reaches out of its line.
const MARGIN: f32 = 0.25;

/// White text on a clear background. Lengths are in heights of a line.
pub struct TextPicture {
    /// Its pixels.
    pub image: RgbaImage,
    /// Its width and height.
    pub size: Vec2,
    /// The point halfway down the side that its lines are aligned to, in parts of `size`.
    pub pivot: Vec2,
}

impl Typesetter {
    /// Shapes `text` and draws it.
    pub fn picture(&mut self, text: &str, width: Option<f32>, align: Align) -> TextPicture {
        let shaped = self.shape(text, width, align);
        let size = shaped.size + 2.0 * MARGIN;
        let height = HEIGHT
            .min(MAX_SIDE / size.max_element())
            .min((MAX_PIXELS / size.element_product()).sqrt());
        let pixels = (size * height).ceil().as_uvec2().max(glam::UVec2::ONE);
        // Clear pixels are white too, so that filtering leaves no dark edge.
        let mut image = RgbaImage::from_pixel(pixels.x, pixels.y, Rgba([255, 255, 255, 0]));
        let mut drawn = FastMap::default();
        for (glyph, pen) in shaped.glyphs {
            if let Some(glyph) = drawn
                .entry(glyph)
                .or_insert_with(|| self.draw(glyph, height, 0.0))
            {
                let corner = ((pen + MARGIN) * height + glyph.corner).round();
                image::imageops::overlay(
                    &mut image,
                    &glyph.image,
                    corner.x as i64,
                    corner.y as i64,
                );
            }
        }
        let size = pixels.as_vec2() / height;
        let pivot = (MARGIN + shaped.size * Vec2::new(share(align), 0.5)) / size;
        TextPicture { image, size, pivot }
    }
}
