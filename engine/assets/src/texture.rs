//! Decoded images.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::Cursor;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use image::{DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage};

use crate::AssetErrorCause;
use crate::budget::Reservation;

/// The longest side that every GPU accepts.
const MAX_SIDE: u32 = 8192;
/// Before it is scaled down: 16,384 pixels a side, with 8 bits in each of four channels.
const MAX_DECODED_BYTES: u64 = 1 << 30;

/// An image of at least one pixel and at most 8,192 a side. Its use decides whether it is sRGB.
pub struct Texture {
    image: RgbaImage,
    opaque: bool,
}

impl Texture {
    /// Decodes a PNG or JPEG, scaling it down if it is too large for a GPU.
    pub fn decode(bytes: &[u8]) -> Result<Self, AssetErrorCause> {
        Self::decode_within(bytes, &mut Reservation::default())
    }

    fn decode_within(bytes: &[u8], memory: &mut Reservation) -> Result<Self, AssetErrorCause> {
        let decoder = decoder(bytes)?;
        let (width, height) = decoder.dimensions();
        memory.grow(4 * u64::from(width.min(MAX_SIDE)) * u64::from(height.min(MAX_SIDE)))?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        if image.width().max(image.height()) > MAX_SIDE {
            image = image.thumbnail(MAX_SIDE, MAX_SIDE);
        }
        Ok(Self::new(image.into_rgba8()))
    }

    /// # Panics
    /// If it is empty or too large.
    pub fn new(image: RgbaImage) -> Self {
        assert!(
            [image.width(), image.height()]
                .iter()
                .all(|side| (1..=MAX_SIDE).contains(side))
        );
        Self {
            opaque: image.pixels().all(|pixel| pixel[3] == u8::MAX),
            image,
        }
    }

    /// The magenta checks that stand in for what cannot be loaded.
    pub fn placeholder() -> Arc<Self> {
        static CHECKS: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            let colors = [Rgba([255, 0, 255, 255]), Rgba([40, 0, 40, 255])];
            let image = RgbaImage::from_fn(64, 64, |x, y| colors[(x / 16 + y / 16) as usize % 2]);
            Arc::new(Texture {
                image,
                opaque: true,
            })
        });
        CHECKS.clone()
    }

    /// Whether no pixel is at all transparent.
    pub fn is_opaque(&self) -> bool {
        self.opaque
    }

    /// The pixels, top row first.
    pub fn image(&self) -> &RgbaImage {
        &self.image
    }
}

/// Reads a picture's header, and refuses one that is too large.
pub(crate) fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder + '_, AssetErrorCause> {
    let decoder = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()?
        .into_decoder()?;
    let (width, height) = decoder.dimensions();
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        let mib = MAX_DECODED_BYTES >> 20;
        return Err(AssetErrorCause::Limit(format!(
            "its {width} by {height} pixels take more than {mib} MiB; scale it down"
        )));
    }
    if width == 0 || height == 0 {
        return Err(AssetErrorCause::Malformed("it has no pixels".into()));
    }
    Ok(decoder)
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (width, height) = self.image.dimensions();
        write!(f, "Texture({width} x {height})")
    }
}

/// Shares one decoded image among all models that hold the same bytes, as a kit of models does.
#[derive(Default)]
pub(crate) struct SharedTextures {
    hasher: RandomState,
    by_content: Mutex<HashMap<u64, Weak<Texture>>>,
}

impl SharedTextures {
    /// Only a new image is added to `memory`.
    pub(crate) fn decode(
        &self,
        bytes: &[u8],
        memory: &mut Reservation,
    ) -> Result<Arc<Texture>, AssetErrorCause> {
        let key = self.hasher.hash_one(bytes);
        let known = || {
            self.by_content
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(texture) = known().get(&key).and_then(Weak::upgrade) {
            return Ok(texture);
        }
        let texture = Arc::new(Texture::decode_within(bytes, memory)?);
        let mut known = known();
        known.retain(|_, texture| texture.strong_count() > 0);
        let shared = known.entry(key).or_insert_with(|| Arc::downgrade(&texture));
        Ok(shared.upgrade().unwrap_or(texture))
    }
}
