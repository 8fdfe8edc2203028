//! Glyphs, rasterised at the size that they are shown and packed on shelves in one texture.

use ab_glyph::{Font, FontRef, GlyphId, point};
use glam::{UVec2, Vec2};
use image::{GrayImage, Luma};
use tenon_schema::FastMap;

use crate::textures::texture_descriptor;

const SIDE: u32 = 2048;
/// Taller lines are rasterised at this many pixels, then enlarged and sharpened.
const MAX_HEIGHT: f32 = 384.0;
/// Below this height, a glyph has a copy for each quarter of a pixel that it can start on.
const SMALL: f32 = 48.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GlyphStyle {
    Solid,
    /// Spread and blurred, to lie behind the solid glyph.
    Halo,
}

/// A glyph on the screen.
#[derive(Clone, Copy)]
pub(super) struct PlacedGlyph {
    pub(super) min: Vec2,
    pub(super) size: Vec2,
    /// Its corners in the texture.
    pub(super) source: [f32; 4],
    /// What restores the sharpness of its edges.
    pub(super) contrast: f32,
}

/// The glyph, the bits of its height, and its quarters of a pixel.
type GlyphKey = (GlyphId, u32, u8, GlyphStyle);

pub(super) struct Atlas {
    queue: wgpu::Queue,
    pub(super) view: wgpu::TextureView,
    /// With the pen at the origin; `None` for a glyph with no outline.
    stamps: FastMap<GlyphKey, Option<PlacedGlyph>>,
    /// Where the next glyph goes, and the bottom of its shelf.
    next: UVec2,
    bottom: u32,
    max_height: f32,
    overflowed: bool,
}

impl Atlas {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            ..texture_descriptor("glyphs", [SIDE; 2], wgpu::TextureFormat::R8Unorm)
        });
        Self {
            queue: queue.clone(),
            view: texture.create_view(&Default::default()),
            stamps: FastMap::default(),
            next: UVec2::ZERO,
            bottom: 0,
            max_height: MAX_HEIGHT,
            overflowed: false,
        }
    }

    /// Calls `paint` until all its glyphs fit: as things are, then emptied, then ever coarser.
    pub(super) fn fitting<R>(&mut self, mut paint: impl FnMut(&mut Self) -> R) -> R {
        let mut max_height = MAX_HEIGHT;
        loop {
            let painted = paint(self);
            if !std::mem::take(&mut self.overflowed) || max_height < 8.0 {
                return painted;
            }
            self.stamps.clear();
            (self.next, self.bottom, self.max_height) = (UVec2::ZERO, 0, max_height);
            max_height *= 0.5;
        }
    }

    /// A glyph of a line that is `height` pixels high, with the pen on its baseline.
    pub(super) fn place_glyph(
        &mut self,
        font: &FontRef,
        glyph: GlyphId,
        height: f32,
        pen: Vec2,
        ink: GlyphStyle,
    ) -> Option<PlacedGlyph> {
        let rastered = height.min(self.max_height);
        let steps = if height < SMALL { 4.0 } else { 1.0 };
        let x = (pen.x * steps).round() / steps;
        let quarters = ((x - x.floor()) * 4.0) as u8;
        let key = (glyph, rastered.to_bits(), quarters, ink);
        let place_glyph = match self.stamps.get(&key) {
            Some(&place_glyph) => place_glyph,
            None if self.overflowed => None,
            None => {
                let place_glyph = self.add(font, key);
                self.stamps.insert(key, place_glyph);
                place_glyph
            }
        }?;
        let zoom = height / rastered;
        Some(PlacedGlyph {
            min: Vec2::new(x.floor(), pen.y.round()) + place_glyph.min * zoom,
            size: place_glyph.size * zoom,
            contrast: if ink == GlyphStyle::Solid { zoom } else { 1.0 },
            ..place_glyph
        })
    }

    fn add(&mut self, font: &FontRef, key: GlyphKey) -> Option<PlacedGlyph> {
        let (image, min) = rasterize(font, key)?;
        let size = UVec2::from(image.dimensions());
        if self.next.x + size.x > SIDE {
            self.next = UVec2::new(0, self.bottom);
        }
        let corner = self.next;
        if (corner + size).max_element() > SIDE {
            self.overflowed = true;
            return None;
        }
        self.next.x += size.x;
        self.bottom = self.bottom.max(corner.y + size.y);
        let mut destination = self.view.texture().as_image_copy();
        (destination.origin.x, destination.origin.y) = corner.into();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(size.x),
            ..Default::default()
        };
        let extent = wgpu::Extent3d {
            width: size.x,
            height: size.y,
            depth_or_array_layers: 1,
        };
        self.queue
            .write_texture(destination, &image, layout, extent);
        // The outermost texels are only there for the filter to read.
        let [from, to] = [corner + 1, corner + size - 1].map(|at| at.as_vec2() / SIDE as f32);
        Some(PlacedGlyph {
            min: min + 1.0,
            size: size.as_vec2() - 2.0,
            source: [from.x, from.y, to.x, to.y],
            contrast: 1.0,
        })
    }
}

/// A glyph's coverage with a clear border, and the place of its corner from the pen.
fn rasterize(
    font: &FontRef,
    (glyph, height, quarters, ink): GlyphKey,
) -> Option<(GrayImage, Vec2)> {
    let height = f32::from_bits(height);
    let pen = point(f32::from(quarters) / 4.0, 0.0);
    let outline = font.outline_glyph(glyph.with_scale_and_position(height, pen))?;
    let (bounds, blur) = (outline.px_bounds(), 0.7 + height * 0.022);
    let border = match ink {
        GlyphStyle::Solid => 2,
        GlyphStyle::Halo => 2 + (blur * 3.0) as u32,
    };
    let [width, rows] = [bounds.width(), bounds.height()].map(|side| side as u32 + 2 * border);
    let mut image = GrayImage::new(width, rows);
    outline.draw(|x, y, coverage| {
        image[(x + border, y + border)] = Luma([(coverage * 255.0).round() as u8]);
    });
    let mut min = Vec2::new(bounds.min.x, bounds.min.y) - border as f32;
    if ink == GlyphStyle::Halo {
        image = image::imageops::fast_blur(&image, blur);
        image
            .iter_mut()
            .for_each(|value| *value = value.saturating_mul(2));
        min.y += (blur * 0.6).round();
    }
    Some((image, min))
}
