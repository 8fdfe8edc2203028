//! Glyphs, drawn at the size that they are shown and packed in one texture.

use glam::{UVec2, Vec2};
use guillotiere::{SimpleAtlasAllocator, size2};
use image::{GrayImage, Luma, Rgba, RgbaImage};
use tenon_schema::FastMap;
use tenon_text::{Glyph, GlyphImage, Typesetter};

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
    /// Whether it has colours of its own.
    pub(super) is_colored: bool,
}

/// The typesetter's id, the glyph, the bits of its height, and its quarters of a pixel.
type GlyphKey = (u64, Glyph, u32, u8, GlyphStyle);

pub(super) struct Atlas {
    queue: wgpu::Queue,
    pub(super) view: wgpu::TextureView,
    /// With the pen at the origin; `None` for a glyph with no outline.
    stamps: FastMap<GlyphKey, Option<PlacedGlyph>>,
    room: SimpleAtlasAllocator,
    max_height: f32,
    overflowed: bool,
}

impl Atlas {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            ..texture_descriptor("glyphs", [SIDE; 2], wgpu::TextureFormat::Rgba8Unorm)
        });
        Self {
            queue: queue.clone(),
            view: texture.create_view(&Default::default()),
            stamps: FastMap::default(),
            room: SimpleAtlasAllocator::new(size2(SIDE as i32, SIDE as i32)),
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
            self.room.clear();
            self.max_height = max_height;
            max_height *= 0.5;
        }
    }

    /// A glyph of a line that is `height` pixels high, with the pen on its baseline.
    pub(super) fn place_glyph(
        &mut self,
        typesetter: &mut Typesetter,
        glyph: Glyph,
        height: f32,
        pen: Vec2,
        ink: GlyphStyle,
    ) -> Option<PlacedGlyph> {
        let rastered = height.min(self.max_height);
        let steps = if height < SMALL { 4.0 } else { 1.0 };
        let x = (pen.x * steps).round() / steps;
        let quarters = ((x - x.floor()) * 4.0) as u8;
        let key = (typesetter.id(), glyph, rastered.to_bits(), quarters, ink);
        let placed = match self.stamps.get(&key) {
            Some(&placed) => placed,
            None if self.overflowed => None,
            None => {
                let placed = self.add(typesetter, key);
                self.stamps.insert(key, placed);
                placed
            }
        }?;
        let zoom = height / rastered;
        Some(PlacedGlyph {
            min: Vec2::new(x.floor(), pen.y.round()) + placed.min * zoom,
            size: placed.size * zoom,
            contrast: if ink == GlyphStyle::Solid { zoom } else { 1.0 },
            ..placed
        })
    }

    fn add(&mut self, typesetter: &mut Typesetter, key: GlyphKey) -> Option<PlacedGlyph> {
        let GlyphImage {
            image,
            corner: min,
            is_colored,
        } = stamp(typesetter, key)?;
        let size = UVec2::from(image.dimensions());
        let Some(room) = self.room.allocate(size2(size.x as i32, size.y as i32)) else {
            self.overflowed = true;
            return None;
        };
        let corner = UVec2::new(room.min.x as u32, room.min.y as u32);
        let mut destination = self.view.texture().as_image_copy();
        (destination.origin.x, destination.origin.y) = corner.into();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(size.x * 4),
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
            is_colored,
        })
    }
}

/// A glyph with a clear border, premultiplied.
fn stamp(
    typesetter: &mut Typesetter,
    (_, glyph, height, quarters, ink): GlyphKey,
) -> Option<GlyphImage> {
    let height = f32::from_bits(height);
    let drawn = typesetter.draw(glyph, height, f32::from(quarters) / 4.0)?;
    let blur = 0.7 + height * 0.022;
    let border = match ink {
        GlyphStyle::Solid => 2,
        GlyphStyle::Halo => 2 + (blur * 3.0) as u32,
    };
    let (width, rows) = (
        drawn.image.width() + 2 * border,
        drawn.image.height() + 2 * border,
    );
    let mut image = RgbaImage::new(width, rows);
    for (x, y, &Rgba([red, green, blue, alpha])) in drawn.image.enumerate_pixels() {
        image[(x + border, y + border)] = Rgba(
            [red, green, blue, u8::MAX].map(|it| (u16::from(it) * u16::from(alpha) / 255) as u8),
        );
    }
    let corner = drawn.corner - border as f32;
    if ink == GlyphStyle::Solid {
        return Some(GlyphImage {
            image,
            corner,
            ..drawn
        });
    }
    let cover = image::imageops::fast_blur(
        &GrayImage::from_fn(width, rows, |x, y| Luma([image[(x, y)][3]])),
        blur,
    );
    Some(GlyphImage {
        image: RgbaImage::from_fn(width, rows, |x, y| {
            Rgba([cover[(x, y)][0].saturating_mul(2); 4])
        }),
        corner: corner + Vec2::Y * (blur * 0.6).round(),
        is_colored: false,
    })
}
