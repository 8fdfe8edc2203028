//! Keeps shaped text for as long as it is shown.

use std::sync::Arc;

use tenon_schema::{Align, FastMap};
use tenon_text::{ShapedText, Typesetter};

/// Text is forgotten once it has not been shown in so many pictures.
const KEPT_PICTURES: u64 = 32;

#[derive(Default)]
pub(super) struct ShapedTexts {
    by_text: FastMap<String, FastMap<Setting, (Arc<ShapedText>, u64)>>,
    picture: u64,
    /// How many this picture has shaped.
    pub(super) shaped: usize,
}

/// The typesetter's id, the bits of the width, and the alignment.
type Setting = (u64, Option<u32>, Align);

impl ShapedTexts {
    pub(super) fn begin_picture(&mut self) {
        (self.picture, self.shaped) = (self.picture + 1, 0);
        if self.picture.is_multiple_of(KEPT_PICTURES) {
            self.by_text.retain(|_, settings| {
                settings.retain(|_, (_, shown)| *shown + KEPT_PICTURES >= self.picture);
                !settings.is_empty()
            });
        }
    }

    pub(super) fn get(
        &mut self,
        typesetter: &mut Typesetter,
        text: &str,
        width: Option<f32>,
        align: Align,
    ) -> Arc<ShapedText> {
        let settings = match self.by_text.get_mut(text) {
            Some(settings) => settings,
            None => self.by_text.entry(text.into()).or_default(),
        };
        let (shaped, shown) = settings
            .entry((typesetter.id(), width.map(f32::to_bits), align))
            .or_insert_with(|| {
                self.shaped += 1;
                (typesetter.shape(text, width, align).into(), 0)
            });
        *shown = self.picture;
        shaped.clone()
    }
}
