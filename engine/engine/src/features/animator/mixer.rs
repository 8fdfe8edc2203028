//! One animator's clips, their times and the fades between them.

use std::sync::Arc;

use tenon_schema::{Animator, Playback};

use super::events::Passage;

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
    /// Whether the animator's clip has yet to move.
    is_at_start: bool,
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

    /// Moves on by `dt` seconds, and returns how the animator's clip has moved, if it has. `length` is
    /// asked for when that clip begins.
    pub(super) fn advance(
        &mut self,
        animator: &Animator,
        dt: f32,
        length: impl FnOnce() -> f32,
    ) -> Option<Passage> {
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
        let mut passage = None;
        for layer in self.layers.iter_mut().filter(|_| animator.playing) {
            passage = layer.advance(dt);
        }
        passage.map(|passage| Passage {
            includes_start: std::mem::take(&mut self.is_at_start),
            ..passage
        })
    }

    fn begin(&mut self, layer: ClipLayer) {
        if self.layers.len() == MAX_LAYERS {
            let weight = |index: &usize| self.layers[*index].weight;
            let faintest = (0..MAX_LAYERS).min_by(|a, b| weight(a).total_cmp(&weight(b)));
            self.layers.remove(faintest.unwrap_or_default());
        }
        self.layers.push(layer);
        (self.rewound, self.is_at_start) = (false, true);
    }
}

impl ClipLayer {
    fn advance(&mut self, dt: f32) -> Option<Passage> {
        // Wide enough that no speed overflows. A remainder is exact, so it is the same everywhere.
        let step = Some(f64::from(dt) * f64::from(self.speed)).filter(|&step| step != 0.0)?;
        let (from, time) = (self.time, f64::from(self.time) + step);
        let length = f64::from(self.length);
        let (to, wraps) = if self.looping && length > 0.0 {
            let to = time.rem_euclid(length);
            (to, ((time - to) / length).round().abs())
        } else {
            (time.clamp(0.0, length), 0.0)
        };
        self.time = to as f32;
        Some(Passage {
            from,
            to: self.time,
            wraps: wraps as u32,
            length: self.length,
            is_forward: step > 0.0,
            includes_start: false,
        })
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
            (0..2).for_each(|_| _ = mixer.advance(&animator, 1.25, || 2.0));
            let Playback { time, finished, .. } = mixer.playback(&animator).unwrap();
            assert_eq!((time, finished), expected, "{speed} {looping}");
        }
    }

    #[test]
    fn each_moment_is_passed_once_a_round_whatever_the_steps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let speed = [1.0, -1.0, 0.3, -7.0, 90.0][random.usize(..5)];
            let (animator, mut mixer) = (animator("a", speed, random.bool()), ClipMixer::default());
            let (moments, mut counts, mut travelled) = ([0.0, 0.1, 0.25, 0.5], [0; 4], 0.0);
            for _ in 0..200 {
                let dt = [0.0, 0.05, 1.0 / 60.0, 0.125, random.f32() / 10.0][random.usize(..5)];
                travelled += f64::from(dt) * f64::from(speed.abs());
                let passage = mixer.advance(&animator, dt, || 0.5);
                for (count, &moment) in counts.iter_mut().zip(&moments) {
                    *count += passage.map_or(0, |it| it.times_past(moment));
                }
            }
            for (count, moment) in counts.into_iter().zip(moments) {
                let first = f64::from(if speed > 0.0 { moment } else { 0.5 - moment });
                let expected = [-1e-4, 1e-4].map(|rounding| {
                    let rounds = ((travelled + rounding - first) / 0.5 + 1.0) as u64;
                    if animator.looping {
                        rounds
                    } else {
                        rounds.min(1)
                    }
                });
                assert!(
                    expected.contains(&count),
                    "{count} at {moment}: {animator:?}"
                );
            }
        }
    }

    #[test]
    fn turning_round_on_a_moment_does_not_pass_it_again() {
        let mut mixer = ClipMixer::default();
        let times = [1.0, -1.0, 1.0, 1.0, -2.0].map(|speed| {
            let passage = mixer.advance(&animator("a", speed, false), 0.5, || 2.0);
            passage.unwrap().times_past(0.5)
        });
        assert_eq!(times, [1, 0, 1, 0, 1]);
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
