//! Pictures of all round a point.

use std::sync::Arc;

use half::f16;
use image::{DynamicImage, ImageDecoder};
use tenon_schema::Color;

use crate::{AssetErrorCause, AssetLoader, AssetReader, Texture};

/// A larger one is scaled down.
const MAX_SIDE: u32 = 4096;

/// Linear light by longitude and latitude. Its middle is towards -Z.
pub struct Panorama {
    /// Its width and height.
    pub size: [u32; 2],
    /// The bits of half floats for red, green, blue and alpha, top row first.
    pub pixels: Vec<[u16; 4]>,
}

impl Panorama {
    fn of(image: DynamicImage) -> Self {
        let is_linear = matches!(
            image,
            DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)
        );
        let half = |light: f32| {
            f16::from_f32(if light > 0.0 {
                light.min(f16::MAX.to_f32())
            } else {
                0.0
            })
            .to_bits()
        };
        let (size, one) = ([image.width(), image.height()], f16::ONE.to_bits());
        let opaque = |[red, green, blue]: [u16; 3]| [red, green, blue, one];
        let pixels = if is_linear {
            image
                .into_rgb32f()
                .pixels()
                .map(|it| opaque(it.0.map(half)))
                .collect()
        } else {
            let decoded: [u16; 256] = std::array::from_fn(|value| half(Color::hex(value as u32).b));
            image
                .into_rgb8()
                .pixels()
                .map(|it| opaque(it.0.map(|it| decoded[usize::from(it)])))
                .collect()
        };
        Self { size, pixels }
    }
}

impl AssetLoader for Panorama {
    type Asset = Self;

    fn load(path: &str, reader: &mut AssetReader) -> Result<Self, AssetErrorCause> {
        let bytes = reader.read(path)?;
        let decoder = crate::texture::decoder(&bytes)?;
        let (width, height) = decoder.dimensions();
        reader.reserve(8 * u64::from(width.min(MAX_SIDE)) * u64::from(height.min(MAX_SIDE)))?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        if width.max(height) > MAX_SIDE {
            image = image.thumbnail(MAX_SIDE, MAX_SIDE);
        }
        Ok(Self::of(image))
    }

    fn placeholder() -> Arc<Self> {
        Arc::new(Self::of(Texture::placeholder().image().clone().into()))
    }
}
