//! Breaks text into lines and places its letters. Lengths are in heights of a line.
//!
//! The font is Noto Sans Bold, copyright 2012 Google Inc.; see `FONT-LICENSE.txt`.

use ab_glyph::{Font, FontRef, GlyphId};
use glam::Vec2;
use tenon_schema::FastMap;
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};

/// Any more in one widget are left out.
const MAX_CHARACTERS: usize = 10_000;
/// How far down a line its baseline is, for capitals to lie in its middle.
const BASELINE: f32 = 0.762;

pub(super) struct Typesetter {
    pub(super) font: FontRef<'static>,
    /// Each character's glyph and advance.
    known: FastMap<char, (GlyphId, f32)>,
    /// ab_glyph reads only the old table of kerning, which this font lacks.
    pair_tables: Vec<PairAdjustment<'static>>,
}

/// A line's glyphs, each with its distance from the start.
#[derive(Default)]
struct TextLine {
    glyphs: Vec<(GlyphId, f32)>,
    width: f32,
}

impl Typesetter {
    pub(super) fn new() -> Self {
        let face =
            ttf_parser::Face::parse(notosans::BOLD_TTF, 0).expect("the built-in font is valid");
        let gpos = face.tables().gpos;
        let lookups = gpos.into_iter().flat_map(|table| table.lookups);
        let tables = lookups.flat_map(|lookup| lookup.subtables.into_iter());
        let pairs = |table| match table {
            PositioningSubtable::Pair(pairs) => Some(pairs),
            _ => None,
        };
        Self {
            pair_tables: tables.filter_map(pairs).collect(),
            font: FontRef::try_from_slice(notosans::BOLD_TTF).expect("the built-in font is valid"),
            known: FastMap::default(),
        }
    }

    /// Each glyph's place on its baseline, from the left edge of `room` and the middle of the text.
    /// An `align` of 0 is to the left, and 1 to the right.
    pub(super) fn set(&mut self, text: &str, room: f32, align: f32) -> Vec<(GlyphId, Vec2)> {
        let lines = self.wrap(text, room);
        let top = BASELINE - lines.len() as f32 * 0.5;
        let place = |(row, line): (usize, TextLine)| {
            let start = Vec2::new((room - line.width) * align, top + row as f32);
            (line.glyphs.into_iter()).map(move |(glyph, x)| (glyph, start + Vec2::X * x))
        };
        lines.into_iter().enumerate().flat_map(place).collect()
    }

    /// Breaks at spaces, and inside a word only where it is longer than a line.
    fn wrap(&mut self, text: &str, room: f32) -> Vec<TextLine> {
        let (mut lines, mut line, mut pen) = (Vec::new(), TextLine::default(), 0.0);
        // The last word's first glyph, and the line's width without that word.
        let mut word = (0, 0.0);
        for character in text.chars().take(MAX_CHARACTERS) {
            if character == '\n' {
                lines.push(std::mem::take(&mut line));
                (pen, word) = (0.0, (0, 0.0));
            } else if matches!(character, ' ' | '\t') {
                pen += self.measure(' ').1;
                word = (line.glyphs.len(), line.width);
            } else if !character.is_control() {
                let (glyph, advance) = self.measure(character);
                if let Some(&(before, _)) = line.glyphs.last().filter(|_| pen == line.width) {
                    pen += self.kerning(before, glyph);
                }
                while pen + advance > room && !line.glyphs.is_empty() {
                    let (first, width) = match std::mem::take(&mut word) {
                        (0, _) => (line.glyphs.len(), line.width),
                        word => word,
                    };
                    let mut glyphs = line.glyphs.split_off(first);
                    let start = glyphs.first().map_or(pen, |glyph| glyph.1);
                    glyphs.iter_mut().for_each(|glyph| glyph.1 -= start);
                    pen -= start;
                    line.width = width;
                    let next = TextLine { glyphs, width: pen };
                    lines.push(std::mem::replace(&mut line, next));
                }
                line.glyphs.push((glyph, pen));
                pen += advance;
                line.width = pen;
            }
        }
        lines.push(line);
        lines
    }

    fn kerning(&self, first: GlyphId, second: GlyphId) -> f32 {
        let [first, second] = [first.0, second.0].map(ttf_parser::GlyphId);
        let values = self.pair_tables.iter().find_map(|table| {
            let index = table.coverage().get(first)?;
            match table {
                PairAdjustment::Format1 { sets, .. } => sets.get(index)?.get(second),
                PairAdjustment::Format2 {
                    classes, matrix, ..
                } => matrix.get((classes.0.get(first), classes.1.get(second))),
            }
        });
        values.map_or(0.0, |(value, _)| {
            f32::from(value.x_advance) / self.font.height_unscaled()
        })
    }

    fn measure(&mut self, character: char) -> (GlyphId, f32) {
        *self.known.entry(character).or_insert_with(|| {
            let glyph = self.font.glyph_id(character);
            let advance = self.font.h_advance_unscaled(glyph);
            (glyph, advance / self.font.height_unscaled())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_inside_only_long_words() {
        let mut typesetter = Typesetter::new();
        let room = typesetter.measure('0').1 * 5.6;
        for (text, lengths) in [
            ("00 00 00", &[4, 2][..]),
            ("000 000   0", &[3, 4]),
            ("0 0000000", &[1, 5, 2]),
            ("00000 0\r\n\n0", &[5, 1, 0, 1]),
        ] {
            let lines = typesetter.wrap(text, room);
            let found: Vec<_> = lines.iter().map(|line| line.glyphs.len()).collect();
            assert_eq!(found, lengths, "{text:?}");
            assert!(lines.iter().all(|line| line.width <= room));
        }
        assert_eq!(typesetter.wrap("000", 0.0).len(), 3);
    }

    #[test]
    fn pairs_are_kerned() {
        let mut typesetter = Typesetter::new();
        let apart = typesetter.measure('T').1 + typesetter.measure('o').1;
        assert!(typesetter.wrap("To", 9.0)[0].width < apart - 0.02);
    }
}
