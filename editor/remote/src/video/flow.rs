//! What a client's link, renderer and encoder tell each other.
//!
//! There is room for one picture. None is rendered until the link has carried the last, so a slow
//! link gets fewer frames, and never older ones.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::I420Picture;
use crate::lock;

/// In bits a second, as are the next three.
pub(crate) const FIRST_ESTIMATE: u32 = 4_000_000;
const MIN_BITRATE: u32 = 80_000;
const MAX_BITRATE: u32 = 12_000_000;
/// Below this, the link is kept busy while the picture moves; see [`FlowControl::padded_bitrate`].
const PADDED_BELOW: u32 = 5_000_000;
const STILL_AFTER: Duration = Duration::from_millis(500);
/// How much video may still be unsent when the next picture is begun.
const MAX_BACKLOG: Duration = Duration::from_millis(25);
const MAX_UNSENT_MESSAGE_BYTES: usize = 8 << 10;
/// Requests that come sooner were made before the last key frame arrived.
const KEYFRAME_INTERVAL: Duration = Duration::from_millis(400);

pub(crate) struct FlowControl {
    state: Mutex<FlowState>,
    /// Wakes the encoder.
    changed: Condvar,
}

struct FlowState {
    estimate: u32,
    /// When the link will have carried all that was encoded.
    carried_at: Instant,
    unsent_video_bytes: usize,
    unsent_message_bytes: usize,
    waiting: Option<I420Picture>,
    still_at: Instant,
    wants_keyframe: bool,
    next_keyframe: Instant,
    is_closed: bool,
}

/// What to encode next.
pub(super) struct EncodeJob {
    /// `None` for the last picture again.
    pub picture: Option<I420Picture>,
    pub keyframe: bool,
}

impl FlowState {
    /// The rest of the estimate is for headers, resent packets and messages.
    fn bitrate(&self) -> u32 {
        (self.estimate / 5 * 4).clamp(MIN_BITRATE, MAX_BITRATE)
    }

    fn time_for(&self, bytes: usize) -> Duration {
        Duration::from_secs_f64(bytes as f64 * 8.0 / f64::from(self.estimate.max(MIN_BITRATE)))
    }

    fn is_clear(&self, now: Instant) -> bool {
        self.carried_at <= now + MAX_BACKLOG
            && self.time_for(self.unsent_video_bytes) <= MAX_BACKLOG * 2
    }
}

impl FlowControl {
    pub fn new(now: Instant) -> Self {
        Self {
            state: Mutex::new(FlowState {
                estimate: FIRST_ESTIMATE,
                carried_at: now,
                unsent_video_bytes: 0,
                unsent_message_bytes: 0,
                waiting: None,
                still_at: now,
                wants_keyframe: false,
                next_keyframe: now,
                is_closed: false,
            }),
            changed: Condvar::new(),
        }
    }

    /// The bits a second that the video may take.
    pub fn bitrate(&self) -> u32 {
        lock(&self.state).bitrate()
    }

    /// The bits a second that padding should bring the traffic up to. The estimate rises little
    /// above the traffic seen, so sparse video would drive a lossy link's estimate to nothing.
    pub fn padded_bitrate(&self, now: Instant) -> u32 {
        let state = lock(&self.state);
        match now < state.still_at && state.bitrate() < PADDED_BELOW {
            true => state.bitrate(),
            false => 0,
        }
    }

    pub fn set_estimate(&self, bits_a_second: u32) {
        lock(&self.state).estimate = bits_a_second;
    }

    pub fn set_backlog(&self, video_bytes: usize, message_bytes: usize) {
        let mut state = lock(&self.state);
        (state.unsent_video_bytes, state.unsent_message_bytes) = (video_bytes, message_bytes);
    }

    pub fn takes_picture(&self, now: Instant) -> bool {
        let state = lock(&self.state);
        state.waiting.is_none() && state.is_clear(now)
    }

    pub fn takes_messages(&self) -> bool {
        lock(&self.state).unsent_message_bytes <= MAX_UNSENT_MESSAGE_BYTES
    }

    pub fn put(&self, picture: I420Picture) {
        let mut state = lock(&self.state);
        (state.waiting, state.still_at) = (Some(picture), Instant::now() + STILL_AFTER);
        self.changed.notify_one();
    }

    pub fn want_keyframe(&self) {
        lock(&self.state).wants_keyframe = true;
        self.changed.notify_one();
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_one();
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).is_closed
    }

    /// Waits for a picture or a request for a key frame, or else until `repeat_at`.
    pub(super) fn next_job(&self, repeat_at: Instant) -> Option<EncodeJob> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let now = Instant::now();
            let due = match state.wants_keyframe {
                true => repeat_at.min(state.next_keyframe),
                false => repeat_at,
            };
            if state.waiting.is_some() || due <= now && state.is_clear(now) {
                let keyframe = state.wants_keyframe && state.next_keyframe <= now;
                let picture = state.waiting.take();
                return Some(EncodeJob { picture, keyframe });
            }
            // Longer than the slack when the link is busy, so that a new picture gets there first.
            let wait = due.checked_duration_since(now).unwrap_or(MAX_BACKLOG * 2);
            let woken = self.changed.wait_timeout(state, wait);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    pub(super) fn sent(&self, bytes: usize, keyframe: bool, now: Instant) {
        let mut state = lock(&self.state);
        state.carried_at = state.carried_at.max(now) + state.time_for(bytes);
        if keyframe {
            state.wants_keyframe = false;
            state.next_keyframe = state.carried_at + KEYFRAME_INTERVAL;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_link_gets_fewer_frames() {
        let frames_in_a_second = |estimate| {
            let start = Instant::now();
            let flow = FlowControl::new(start);
            flow.set_estimate(estimate);
            let ticks = (0..60).map(|tick| start + Duration::from_secs(tick) / 60);
            let taken = ticks.filter(|&now| flow.takes_picture(now));
            taken.map(|now| flow.sent(10_000, false, now)).count()
        };
        assert_eq!(frames_in_a_second(10_000_000), 60);
        assert_eq!(frames_in_a_second(400_000), 6);
    }
}
