//! Font files.

use std::sync::{Arc, LazyLock};

use cosmic_text::fontdb::{Database, FaceInfo, Source};
use cosmic_text::{FontSystem, Weight};
use tenon_assets::{AssetErrorCause, AssetLoader, AssetReader};

/// A TrueType or OpenType font. Of a collection, it is the first.
#[derive(Debug)]
pub struct Font {
    pub(crate) face: FaceInfo,
    /// The height of a line, and how far down it the baseline is, in ems.
    pub(crate) line: f32,
    pub(crate) baseline: f32,
}

impl Font {
    /// Reads a font's file.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<Self> {
        let mut database = Database::new();
        let id = *database
            .load_font_source(Source::Binary(Arc::new(bytes)))
            .first()?;
        let face = database.face(id)?.clone();
        let font = FontSystem::new_with_locale_and_db(String::new(), database)
            .get_font(id, Weight::NORMAL)?;
        let metrics = font.as_swash().metrics(&[]).scale(1.0);
        let line = metrics.ascent + metrics.descent.abs();
        let capitals = if metrics.cap_height > 0.0 {
            metrics.cap_height
        } else {
            0.714
        };
        // Capitals lie in the middle of a line.
        (0.1..10.0).contains(&line).then_some(Self {
            face,
            line,
            baseline: (line + capitals) * 0.5,
        })
    }
}

impl AssetLoader for Font {
    type Asset = Self;

    fn load(path: &str, reader: &mut AssetReader) -> Result<Self, AssetErrorCause> {
        let bytes = reader.read(path)?;
        reader.reserve(bytes.len() as u64)?;
        Self::new(bytes).ok_or_else(|| {
            AssetErrorCause::Malformed("it is not a TrueType or OpenType font".into())
        })
    }

    /// Noto Sans Bold, copyright 2012 Google Inc.; see `FONT-LICENSE.txt`.
    fn placeholder() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Font>> =
            LazyLock::new(|| Arc::new(Font::new(notosans::BOLD_TTF).expect("it is valid")));
        BUILT_IN.clone()
    }
}
