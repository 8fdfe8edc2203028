//! Breaks text into lines, places its glyphs and draws them. Lengths are in heights of a line.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cosmic_text::fontdb::{Database, FaceInfo, ID, Language};
use cosmic_text::{
    Attrs, Buffer, CacheKey, CacheKeyFlags, Family, FontSystem, Metrics, Shaping, Stretch, Style,
    SwashCache, SwashContent, Weight, Wrap,
};
use glam::Vec2;
use image::{Rgba, RgbaImage};
use tenon_assets::AssetLoader;
use tenon_schema::Align;

use crate::{Font, MAX_FONTS};

/// Any more in one text are left out.
const MAX_CHARACTERS: usize = 10_000;
/// The lists of fonts that are kept ready.
const MAX_TYPESETTERS: usize = 64;
/// What a line's height is to cosmic-text.
const LINE: f32 = 100.0;
/// A glyph that reaches further from its pen than this many lines is left out.
const MAX_GLYPH_REACH: f32 = 4.0;
const FAMILY: &str = "first";

/// A glyph of one [`Typesetter`]'s fonts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Glyph {
    font: ID,
    index: u16,
}

/// Text whose glyphs have their places.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShapedText {
    /// Each with its pen's place, from the top left corner.
    pub glyphs: Vec<(Glyph, Vec2)>,
    /// The width that it was given or else needs, and its number of lines.
    pub size: Vec2,
    /// For each glyph of the first line: the first byte that it shows, and its edges in the order of reading.
    edges: Vec<(usize, [f32; 2])>,
}

impl ShapedText {
    /// How far from the left a caret is that stands before a byte of the first line.
    pub fn caret(&self, byte: usize) -> f32 {
        let before = self
            .edges
            .iter()
            .filter(|it| it.0 < byte)
            .max_by_key(|it| it.0);
        let first = || Some(self.edges.iter().min_by_key(|it| it.0)?.1[0]);
        before.map(|it| it.1[1]).or_else(first).unwrap_or(0.0)
    }
}

/// A glyph's pixels.
pub struct GlyphImage {
    /// White, unless it has colours of its own. Alpha is straight.
    pub image: RgbaImage,
    /// Whether it has them.
    pub is_colored: bool,
    /// Its top left corner, in pixels from the pen.
    pub corner: Vec2,
}

/// A [`Typesetter`] for each list of fonts that was used lately.
#[derive(Default)]
pub struct Typesetters(Vec<Typesetter>);

impl Typesetters {
    /// The one that takes each character from the first of `fonts` that has it, or else from the built-in font.
    pub fn of(&mut self, fonts: &[Arc<Font>]) -> &mut Typesetter {
        let fonts = &fonts[..fonts.len().min(MAX_FONTS)];
        let is_it = |it: &Typesetter| {
            it.fonts
                .iter()
                .map(Arc::as_ptr)
                .eq(fonts.iter().map(Arc::as_ptr))
        };
        let index = self.0.iter().position(is_it).unwrap_or_else(|| {
            self.0.truncate(MAX_TYPESETTERS - 1);
            self.0.insert(0, Typesetter::new(fonts));
            0
        });
        &mut self.0[index]
    }
}

/// Shapes and draws text in one list of fonts.
pub struct Typesetter {
    id: u64,
    fonts: Vec<Arc<Font>>,
    first: Arc<Font>,
    system: FontSystem,
    scaler: SwashCache,
}

impl Typesetter {
    fn new(fonts: &[Arc<Font>]) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (mut database, built_in) = (Database::new(), Font::placeholder());
        // With nothing else to tell them apart, cosmic-text falls back in the order that they were added.
        for (index, font) in fonts.iter().chain([&built_in]).enumerate() {
            database.push_face_info(FaceInfo {
                families: vec![(
                    if index == 0 { FAMILY } else { "fallback" }.into(),
                    Language::English_UnitedStates,
                )],
                post_script_name: String::new(),
                weight: Weight::NORMAL,
                style: Style::Normal,
                stretch: Stretch::Normal,
                monospaced: false,
                ..font.face.clone()
            });
        }
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            fonts: fonts.into(),
            first: fonts.first().cloned().unwrap_or(built_in),
            system: FontSystem::new_with_locale_and_db("en-US".into(), database),
            scaler: SwashCache::new(),
        }
    }

    /// No other has the same, so it can be part of the key of what it has made.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Lines wrap at `width`, between words if they can.
    pub fn shape(&mut self, text: &str, width: Option<f32>, align: Align) -> ShapedText {
        let end = text
            .char_indices()
            .nth(MAX_CHARACTERS)
            .map_or(text.len(), |(at, _)| at);
        // A damaged font can make the library panic.
        catch_unwind(AssertUnwindSafe(|| {
            self.lay_out(&text[..end], width, align)
        }))
        .unwrap_or_default()
    }

    fn lay_out(&mut self, text: &str, width: Option<f32>, align: Align) -> ShapedText {
        let mut buffer = Buffer::new_empty(Metrics::new(LINE / self.first.line, LINE));
        buffer.set_wrap(Wrap::WordOrGlyph);
        buffer.set_tab_width(1);
        buffer.set_size(width.map(|it| it.max(0.0) * LINE), None);
        buffer.set_text(
            text,
            &Attrs::new().family(Family::Name(FAMILY)),
            Shaping::Advanced,
            None,
        );
        buffer.shape_until_scroll(&mut self.system, false);

        let widest = || {
            buffer
                .layout_runs()
                .fold(0.0, |widest, line| line.line_w.max(widest))
                / LINE
        };
        let mut shaped = ShapedText {
            glyphs: Vec::new(),
            edges: Vec::new(),
            size: Vec2::X * width.unwrap_or_else(widest),
        };
        for line in buffer.layout_runs() {
            let left = line
                .glyphs
                .iter()
                .fold(f32::INFINITY, |left, it| it.x.min(left));
            let indent = (shaped.size.x - line.line_w / LINE) * share(align) - left / LINE;
            let start = Vec2::new(
                indent,
                shaped.size.y + self.first.baseline / self.first.line,
            );
            shaped.glyphs.extend(line.glyphs.iter().map(|it| {
                let pen =
                    Vec2::new(it.x, it.y) + Vec2::new(it.x_offset, -it.y_offset) * it.font_size;
                (
                    Glyph {
                        font: it.font_id,
                        index: it.glyph_id,
                    },
                    start + pen / LINE,
                )
            }));
            if shaped.size.y == 0.0 {
                shaped.edges.extend(line.glyphs.iter().map(|it| {
                    let edges = if it.level.is_rtl() {
                        [it.x + it.w, it.x]
                    } else {
                        [it.x, it.x + it.w]
                    };
                    (it.start, edges.map(|x| indent + x / LINE))
                }));
            }
            shaped.size.y += 1.0;
        }
        shaped
    }

    /// A glyph of a line that is `height` pixels high, with its pen `shift` of a pixel to the right.
    pub fn draw(&mut self, glyph: Glyph, height: f32, shift: f32) -> Option<GlyphImage> {
        let (size, flags) = (height / self.first.line, CacheKeyFlags::DISABLE_HINTING);
        let (key, ..) = CacheKey::new(
            glyph.font,
            glyph.index,
            size,
            (shift, 0.0),
            Weight::NORMAL,
            flags,
        );
        let drawn = catch_unwind(AssertUnwindSafe(|| {
            let outline = self
                .scaler
                .get_outline_commands_uncached(&mut self.system, key);
            let is_near = |command: &cosmic_text::Command| match *command {
                cosmic_text::Command::MoveTo(to)
                | cosmic_text::Command::LineTo(to)
                | cosmic_text::Command::QuadTo(_, to)
                | cosmic_text::Command::CurveTo(.., to) => to.length() <= MAX_GLYPH_REACH * height,
                cosmic_text::Command::Close => true,
            };
            let fits = outline.iter().flatten().all(is_near);
            fits.then(|| self.scaler.get_image_uncached(&mut self.system, key))?
        }));
        let drawn = drawn.ok().flatten().filter(|it| !it.data.is_empty())?;
        let (place, is_colored) = (drawn.placement, drawn.content == SwashContent::Color);
        let image = match is_colored {
            true => RgbaImage::from_raw(place.width, place.height, drawn.data)?,
            false => RgbaImage::from_fn(place.width, place.height, |x, y| {
                Rgba([255, 255, 255, drawn.data[(y * place.width + x) as usize]])
            }),
        };
        Some(GlyphImage {
            image,
            is_colored,
            corner: Vec2::new(place.left as f32, -place.top as f32),
        })
    }
}

/// How much of the spare width is left of a line.
pub(crate) fn share(align: Align) -> f32 {
    match align {
        Align::Left => 0.0,
        Align::Center => 0.5,
        Align::Right => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shaped(text: &str, width: Option<f32>) -> ShapedText {
        Typesetter::new(&[]).shape(text, width, Align::Left)
    }

    #[test]
    fn lines_break_at_spaces_and_inside_only_long_words() {
        let room = shaped("0", None).size.x * 5.6;
        for (text, lines) in [
            ("00 00 00", 2.0),
            ("000 000 000", 3.0),
            ("0 0000000", 3.0),
            ("00000 0\r\n\n0", 4.0),
        ] {
            assert_eq!(shaped(text, Some(room)).size.y, lines, "{text:?}");
        }
        assert_eq!(
            shaped(&"0".repeat(50_000), None).glyphs.len(),
            MAX_CHARACTERS
        );
    }

    #[test]
    fn pairs_are_kerned_and_marks_combine() {
        assert!(
            shaped("To", None).size.x < shaped("T", None).size.x + shaped("o", None).size.x - 0.02
        );
        assert_eq!(
            shaped("E\u{301}A\u{30a}\u{418}\u{306}", None).glyphs,
            shaped("\u{c9}\u{c5}\u{419}", None).glyphs
        );
    }
}
