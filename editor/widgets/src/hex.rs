//! Colours as text.

use egui::Color32;
use tenon_schema::Color;

/// An opaque colour as `#rrggbb`, in sRGB.
pub fn hex_text(color: Color32) -> String {
    format!("#{:02x}{:02x}{:02x}", color.r(), color.g(), color.b())
}

/// The colour that [`hex_text`] spells, with or without its `#`.
pub fn parse_hex(text: &str) -> Option<Color> {
    let digits = text.trim().trim_start_matches('#');
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)?;
    Some(Color::hex(rgb))
}
