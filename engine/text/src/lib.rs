//! Fonts, and the shaping of text with cosmic-text. Needs no GPU.
//!
//! It uses only a project's fonts and the built-in one, so that text is the same on every machine.
//!
//! ```
//! use tenon_schema::Align;
//!
//! let mut typesetters = tenon_text::Typesetters::default();
//! let shaped = typesetters.of(&[]).shape("one two", Some(2.0), Align::Left);
//! assert_eq!(shaped.size.y, 2.0);
//! ```

mod font;
mod picture;
mod typesetter;

pub use font::Font;
pub use picture::TextPicture;
pub use typesetter::{Glyph, GlyphImage, ShapedText, Typesetter, Typesetters};

/// The terms of the built-in font, which must go with every copy of it.
pub const FONT_LICENSE: &str = include_str!("../FONT-LICENSE.txt");
/// The most fonts in one list. Later ones are left out.
pub const MAX_FONTS: usize = 8;
