//! The images of a layout's pictures. Each goes to the client once, small, in a message of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenon_assets::{Assets, Texture};

use super::content::id_of;
use crate::message::Outgoing;

/// The longer side in pixels, which keeps a message well under its limit.
const MAX_SIDE: u32 = 160;
/// A pixel is the mean of this many samples each way, so the cost does not grow with the image.
const SAMPLES: u32 = 2;

/// What the client was last sent for each path. The store gives another once the file has changed.
#[derive(Default)]
pub(crate) struct OverlayImages(BTreeMap<String, Option<Arc<Texture>>>);

/// An image that the client lacks.
pub(crate) struct UnsentImage {
    id: String,
    texture: Arc<Texture>,
}

impl OverlayImages {
    /// Forgets the others, as the client does.
    pub fn show_only(&mut self, paths: &BTreeSet<String>) {
        self.0.retain(|path, _| paths.contains(path));
        for path in paths {
            self.0.entry(path.clone()).or_default();
        }
    }

    pub fn any_shown(&self) -> bool {
        !self.0.is_empty()
    }

    /// One that has loaded or changed. It counts as sent from now on.
    pub fn next_unsent(&mut self, assets: &Assets) -> Option<UnsentImage> {
        self.0.iter_mut().find_map(|(path, sent)| {
            let texture = assets.texture(path)?;
            let before = sent.replace(texture.clone());
            let is_new = before.is_none_or(|before| !Arc::ptr_eq(&before, &texture));
            is_new.then(|| UnsentImage {
                id: id_of(path),
                texture,
            })
        })
    }
}

impl UnsentImage {
    pub fn to_message(&self) -> Outgoing {
        let image = self.texture.image();
        let full = <[u32; 2]>::from(image.dimensions());
        let longer = full[0].max(full[1]).max(MAX_SIDE);
        let [width, height] = full.map(|side| (side * MAX_SIDE / longer).max(1));
        let mut pixels = Vec::new();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let mut sums = [0; 4];
            for sample in 0..SAMPLES * SAMPLES {
                let x = (x * SAMPLES + sample % SAMPLES) * full[0] / (width * SAMPLES);
                let y = (y * SAMPLES + sample / SAMPLES) * full[1] / (height * SAMPLES);
                for (sum, channel) in sums.iter_mut().zip(image[(x, y)].0) {
                    *sum += u32::from(channel);
                }
            }
            pixels.extend(sums.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8));
        }
        Outgoing::Image {
            id: self.id.clone(),
            width,
            height,
            pixels: base64(&pixels),
        }
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for group in bytes.chunks(3) {
        let byte = |at: usize| usize::from(group.get(at).copied().unwrap_or(0));
        let bits = byte(0) << 16 | byte(1) << 8 | byte(2);
        text.extend((0..4).map(|at| match at <= group.len() {
            true => char::from(DIGITS[bits >> (18 - 6 * at) & 63]),
            false => '=',
        }));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_is_padded() {
        let texts = [&b"M"[..], b"Ma", b"Man", b"\xfb\xff\xfe\x00"].map(base64);
        assert_eq!(texts, ["TQ==", "TWE=", "TWFu", "+//+AA=="]);
    }

    #[test]
    fn an_image_is_sent_once_for_as_long_as_it_shows() {
        // A file that is no image loads as magenta checks.
        let assets = Assets::new(|_: &str| Ok(Vec::new()));
        let (mut images, paths) = (OverlayImages::default(), ["assets/a.png".into()].into());
        assets.texture("assets/a.png");
        assets.wait();
        for _ in 0..2 {
            images.show_only(&paths);
            let message = images.next_unsent(&assets).unwrap().to_message();
            let Outgoing::Image { width, pixels, .. } = message else {
                panic!()
            };
            assert_eq!((width, &pixels[..4]), (64, &*base64(&[255, 0, 255])));
            images.show_only(&paths);
            assert!(images.next_unsent(&assets).is_none());
            images.show_only(&BTreeSet::new());
        }
    }
}
