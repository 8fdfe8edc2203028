//! One animator's clips, their times and the fades between them.

use std::sync::Arc;

use tenon_schema::{Animator, Playback};

/// Past this many fades at once, the faintest is dropped.
const MAX_LAYERS: usize = 8;

/// A clip that has a share in an entity's pose.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipLayer {
    /// Its reference. An empty one stands for the model as it was saved.
    pub clip: Arc<str>,
    /// Seconds into it.
    pub time: f32,
    /// Its share; those of an entity sum to 1.
    pub weight: f32,
    length: f32,
    speed: f32,
    looping: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ClipMixer {
    /// The last is the animator's clip; the others are fading out.
    pub(super) layers: Vec<ClipLayer>,
    pub(super) rewound: bool,
}

impl ClipMixer {
    /// How far `animator`'s clip has come, unless it has yet to begin.
    pub(super) fn playback(&self, animator: &Animator) -> Option<Playback> {
        let layer = self.layers.last();
        let layer =
            layer.filter(|layer| *layer.clip == *animator.clip.as_ref() && !self.rewound)?;
        let at_end = match animator.speed < 0.0 {
            true => layer.time <= 0.0,
            false => layer.time >= layer.length,
        };
        Some(Playback {
            time: layer.time,
            length: layer.length,
            finished: at_end && !animator.looping,
        })
    }

    /// Moves on by `dt` seconds. `length` is asked for when the animator's clip begins.
    pub(super) fn advance(&mut self, animator: &Animator, dt: f32, length: impl FnOnce() -> f32) {
        let speed = animator.speed;
        let speed = if speed.is_finite() { speed } else { 0.0 };
        if self.playback(animator).is_none() {
            let length = length();
            self.begin(ClipLayer {
                clip: animator.clip.as_ref().into(),
                time: if speed < 0.0 { length } else { 0.0 },
                weight: 0.0,
                length,
                speed,
                looping: animator.looping,
            });
        }
        let (current, fading) = self.layers.split_last_mut().expect("a clip has begun");
        (current.speed, current.looping) = (speed, animator.looping);
        // The others keep their proportions, so that a fade which is interrupted does not jump.
        let others: f32 = fading.iter().map(|layer| layer.weight).sum();
        current.weight = match animator.fade_seconds > 0.0 && others > 0.0 {
            true => (current.weight + dt / animator.fade_seconds).min(1.0),
            false => 1.0,
        };
        for layer in fading.iter_mut().filter(|layer| layer.weight > 0.0) {
            layer.weight = layer.weight / others * (1.0 - current.weight);
        }
        if current.weight == 1.0 {
            self.layers.drain(..self.layers.len() - 1);
        }
        if animator.playing {
            self.layers.iter_mut().for_each(|layer| layer.advance(dt));
        }
    }

    fn begin(&mut self, layer: ClipLayer) {
        if self.layers.len() == MAX_LAYERS {
            let weight = |index: &usize| self.layers[*index].weight;
            let faintest = (0..MAX_LAYERS).min_by(|a, b| weight(a).total_cmp(&weight(b)));
            self.layers.remove(faintest.unwrap_or_default());
        }
        self.layers.push(layer);
        self.rewound = false;
    }
}

impl ClipLayer {
    fn advance(&mut self, dt: f32) {
        // Wide enough that no speed overflows. A remainder is exact, so it is the same everywhere.
        let time = f64::from(self.time) + f64::from(dt) * f64::from(self.speed);
        let length = f64::from(self.length);
        self.time = match self.looping && length > 0.0 {
            true => time.rem_euclid(length),
            false => time.clamp(0.0, length),
        } as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn animator(clip: &str, speed: f32, looping: bool) -> Animator {
        Animator {
            clip: clip.into(),
            speed,
            looping,
            fade_seconds: 1.0,
            ..Animator::default()
        }
    }

    #[test]
    fn time_wraps_or_holds_in_either_direction() {
        for (speed, looping, expected) in [
            (1.0, true, (0.5, false)),
            (1.0, false, (2.0, true)),
            (-1.0, true, (1.5, false)),
            (-0.5, false, (0.75, false)),
            (-1.0, false, (0.0, true)),
            (f32::NAN, false, (0.0, false)),
            (f32::MAX, false, (2.0, true)),
        ] {
            let (animator, mut mixer) = (animator("a", speed, looping), ClipMixer::default());
            (0..2).for_each(|_| mixer.advance(&animator, 1.25, || 2.0));
            let Playback { time, finished, .. } = mixer.playback(&animator).unwrap();
            assert_eq!((time, finished), expected, "{speed} {looping}");
        }
    }

    #[test]
    fn an_interrupted_fade_goes_on_from_where_it_was() {
        let mut mixer = ClipMixer::default();
        let mut weights = |clip, dt| {
            mixer.advance(&animator(clip, 1.0, true), dt, || 2.0);
            Vec::from_iter(mixer.layers.iter().map(|layer| layer.weight))
        };
        assert_eq!(weights("a", 0.0), [1.0]);
        assert_eq!(weights("b", 0.25), [0.75, 0.25]);
        assert_eq!(weights("c", 0.0), [0.75, 0.25, 0.0]);
        assert_eq!(weights("c", 0.5), [0.375, 0.125, 0.5]);
        assert_eq!(weights("c", 0.5), [1.0]);
        for clip in ["a", "b"].repeat(50) {
            let weights = weights(clip, 0.01);
            assert!(weights.len() <= MAX_LAYERS);
            assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }
}
