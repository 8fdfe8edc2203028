//! Chooses the picture's size and rate for a bitrate: quickly down, and cautiously up.

use std::time::{Duration, Instant};

use crate::message::Size;

/// The shares of the client's width and height.
const RUNGS: [f32; 5] = [1.0, 0.75, 0.5, 0.375, 0.25];
/// Beyond this, software encoding cannot keep up.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
const MAX_SIDE: f32 = 3840.0;
/// The least bits a second for each pixel. With fewer, a smaller picture looks better.
const BITS_A_PIXEL: f32 = 1.2;
const DOWN_AFTER: Duration = Duration::from_millis(500);
const UP_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Ladder {
    rung: usize,
    /// Whether the bitrate calls for a larger picture or a smaller, and since when.
    leaning: Option<(bool, Instant)>,
}

impl Ladder {
    /// The size in pixels, with even sides.
    pub fn size(&self, room: Size) -> [u32; 2] {
        size_at(room, self.rung)
    }

    pub fn follow(&mut self, room: Size, bitrate: u32, now: Instant) {
        let best = |margin: f32| {
            let fits = |&rung: &usize| need(size_at(room, rung)) * margin <= bitrate as f32;
            (0..RUNGS.len()).find(fits).unwrap_or(RUNGS.len() - 1)
        };
        let (up, rung, patience) = match (best(1.0), best(1.3)) {
            (rung, _) if rung > self.rung => (false, rung, DOWN_AFTER),
            (_, rung) if rung < self.rung => (true, rung, UP_AFTER),
            _ => return self.leaning = None,
        };
        self.leaning.take_if(|(was_up, _)| *was_up != up);
        if now - self.leaning.get_or_insert((up, now)).1 >= patience {
            (self.rung, self.leaning) = (rung, None);
        }
    }

    /// The frames a second for a picture: fewer and better ones, when bits are short.
    pub fn rate(size: [u32; 2], bitrate: u32) -> u32 {
        match bitrate as f32 >= need(size) * 2.0 {
            true => 60,
            false => 30,
        }
    }
}

fn need([width, height]: [u32; 2]) -> f32 {
    (width * height) as f32 * BITS_A_PIXEL
}

fn size_at(room: Size, rung: usize) -> [u32; 2] {
    let scale = (room.scale)
        .min((MAX_PIXELS / (room.width * room.height)).sqrt())
        .min(MAX_SIDE / room.width.max(room.height));
    [room.width, room.height].map(|side| ((side * scale * RUNGS[rung]).round() as u32 & !1).max(16))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(width: f32, height: f32, scale: f32) -> Size {
        Size {
            width,
            height,
            scale,
            coarse: false,
        }
    }

    #[test]
    fn the_size_follows_the_link_down_and_up_and_ignores_a_blip() {
        let (mut ladder, room, start) =
            (Ladder::default(), room(1280.0, 720.0, 1.0), Instant::now());
        let (slow, fast) = (400_000, 5_000_000);
        let bitrates = [slow, fast, slow, slow, fast, fast, slow, fast, fast, fast];
        let heights = bitrates.into_iter().zip(0..).map(|(bitrate, second)| {
            ladder.follow(room, bitrate, start + Duration::from_secs(second));
            ladder.size(room)[1]
        });
        assert_eq!(
            heights.collect::<Vec<_>>(),
            [720, 720, 720, 360, 360, 360, 360, 360, 360, 720]
        );
    }

    #[test]
    fn every_room_gives_a_size_that_the_encoder_takes() {
        assert_eq!(size_at(room(391.0, 701.0, 1.0), 0), [390, 700]);
        assert_eq!(size_at(room(1920.0, 1080.0, 2.0), 0), [1920, 1080]);
        assert_eq!(size_at(room(64.0, 8192.0, 4.0), 0), [30, 3840]);
        assert_eq!(size_at(room(64.0, 64.0, 0.25), 4), [16, 16]);
    }
}
