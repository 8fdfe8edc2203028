//! Chooses the picture's size and rate for a bitrate: quickly down, and cautiously up.

use std::time::{Duration, Instant};

use crate::message::ClientSize;

/// The shares of the client's width and height.
const SCALES: [f32; 5] = [1.0, 0.75, 0.5, 0.375, 0.25];
/// Beyond this, software encoding cannot keep up.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
const MAX_SIDE: f32 = 3840.0;
/// The least bits a second for each pixel. With fewer, a smaller picture looks better.
const BITS_PER_PIXEL: f32 = 1.2;
const DOWN_AFTER: Duration = Duration::from_millis(500);
const UP_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct ResolutionChooser {
    scale_index: usize,
    /// Whether the bitrate calls for a larger picture or a smaller, and since when.
    pending_change: Option<(bool, Instant)>,
}

impl ResolutionChooser {
    /// The size in pixels, with even sides.
    pub fn size(&self, room: ClientSize) -> [u32; 2] {
        size_at(room, self.scale_index)
    }

    pub fn follow(&mut self, room: ClientSize, bitrate: u32, now: Instant) {
        let best = |margin: f32| {
            let fits = |&scale_index: &usize| {
                needed_bitrate(size_at(room, scale_index)) * margin <= bitrate as f32
            };
            (0..SCALES.len()).find(fits).unwrap_or(SCALES.len() - 1)
        };
        let (up, scale_index, patience) = match (best(1.0), best(1.3)) {
            (scale_index, _) if scale_index > self.scale_index => (false, scale_index, DOWN_AFTER),
            (_, scale_index) if scale_index < self.scale_index => (true, scale_index, UP_AFTER),
            _ => return self.pending_change = None,
        };
        self.pending_change.take_if(|(was_up, _)| *was_up != up);
        if now - self.pending_change.get_or_insert((up, now)).1 >= patience {
            (self.scale_index, self.pending_change) = (scale_index, None);
        }
    }

    /// The frames a second for a picture: fewer and better ones, when bits are short.
    pub fn rate(size: [u32; 2], bitrate: u32) -> u32 {
        match bitrate as f32 >= needed_bitrate(size) * 2.0 {
            true => 60,
            false => 30,
        }
    }
}

fn needed_bitrate([width, height]: [u32; 2]) -> f32 {
    (width * height) as f32 * BITS_PER_PIXEL
}

fn size_at(room: ClientSize, scale_index: usize) -> [u32; 2] {
    let scale = (room.scale)
        .min((MAX_PIXELS / (room.width * room.height)).sqrt())
        .min(MAX_SIDE / room.width.max(room.height));
    [room.width, room.height]
        .map(|side| ((side * scale * SCALES[scale_index]).round() as u32 & !1).max(16))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(width: f32, height: f32, scale: f32) -> ClientSize {
        ClientSize {
            width,
            height,
            scale,
            coarse: false,
        }
    }

    #[test]
    fn the_size_follows_the_link_down_and_up_and_ignores_a_blip() {
        let mut resolution = ResolutionChooser::default();
        let (room, start) = (room(1280.0, 720.0, 1.0), Instant::now());
        let (slow, fast) = (400_000, 5_000_000);
        let bitrates = [slow, fast, slow, slow, fast, fast, slow, fast, fast, fast];
        let heights = bitrates.into_iter().zip(0..).map(|(bitrate, second)| {
            resolution.follow(room, bitrate, start + Duration::from_secs(second));
            resolution.size(room)[1]
        });
        let heights: Vec<_> = heights.collect();
        assert_eq!(heights, [720, 720, 720, 360, 360, 360, 360, 360, 360, 720]);
    }

    #[test]
    fn every_room_gives_a_size_that_the_encoder_takes() {
        assert_eq!(size_at(room(391.0, 701.0, 1.0), 0), [390, 700]);
        assert_eq!(size_at(room(1920.0, 1080.0, 2.0), 0), [1920, 1080]);
        assert_eq!(size_at(room(64.0, 8192.0, 4.0), 0), [30, 3840]);
        assert_eq!(size_at(room(64.0, 64.0, 0.25), 4), [16, 16]);
    }
}
