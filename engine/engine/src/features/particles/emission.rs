//! The births of one emitter's particles. All else about a particle follows from its birth, on the GPU.

use std::collections::VecDeque;

use tenon_schema::glam::{Affine3A, Vec3A};
use tenon_schema::{Entity, Particles};

/// Beyond this, the oldest end early. An emitter that moves makes one in each frame.
const MAX_BATCHES: usize = 4096;
const MAX_BURSTS: usize = 64;
const MAX_RATE: f64 = 1e7;

/// Particles that start at an even pace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleBatch {
    /// The random numbers of the first come from this, and those of the next from the next number.
    pub seed: u32,
    /// How many there are.
    pub count: u32,
    /// When the first starts, on its emission's clock.
    pub born: f64,
    /// The seconds until the next.
    pub interval: f64,
    /// The emitter's place for the first.
    pub world_from_local: Affine3A,
    /// How far it has moved by each next one.
    pub stride: Vec3A,
}

/// The living particles of one emitter, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Emission {
    /// Its clock, in seconds.
    pub now: f64,
    batches: VecDeque<ParticleBatch>,
    seed: u32,
    /// How long it has been emitting.
    played: f64,
    /// How many its rate has come to so far.
    streamed: f64,
    origin: Option<Vec3A>,
}

impl Emission {
    /// The most that are alive at once. Beyond that, the oldest end early.
    pub const MAX_PARTICLES: u32 = 1 << 21;

    pub(super) fn new(entity: Entity) -> Self {
        Self {
            seed: scattered(entity.0),
            ..Self::default()
        }
    }

    /// What a still emitter shows after `seconds`. One that would end starts again.
    pub fn preview(
        entity: Entity,
        particles: &Particles,
        world_from_local: Affine3A,
        seconds: f64,
    ) -> Self {
        let particles = Particles {
            emitting: true,
            ..particles.clone()
        };
        let lifetime = positive(particles.lifetime);
        let seconds = match particles.looping {
            true => seconds,
            false => seconds % (duration(&particles) + lifetime),
        };
        let start = (seconds - lifetime).max(0.0);
        let mut emission = Self {
            now: start,
            played: start,
            streamed: start * rate(&particles),
            ..Self::new(entity)
        };
        emission.advance(&particles, world_from_local, seconds - start);
        emission
    }

    /// Its particles. Some may have ended, since their lifetimes vary.
    pub fn batches(&self) -> impl Iterator<Item = &ParticleBatch> {
        self.batches.iter()
    }

    pub(super) fn advance(&mut self, particles: &Particles, world_from_local: Affine3A, dt: f64) {
        let origin = self.origin.replace(world_from_local.translation);
        let still = ParticleBatch {
            seed: 0,
            count: 0,
            born: 0.0,
            interval: 0.0,
            world_from_local,
            stride: Vec3A::ZERO,
        };
        if !particles.emitting {
            self.played = 0.0;
        } else if dt > 0.0 {
            let origin = origin
                .filter(|_| !particles.attached)
                .unwrap_or(world_from_local.translation);
            self.stream(particles, still, origin, dt);
            self.burst(particles, still, dt);
            self.played += dt;
        }
        self.now += dt;
        let seed = self.seed ^ scattered(self.now.to_bits());
        self.push(ParticleBatch {
            seed,
            count: particles.requested,
            born: self.now,
            ..still
        });
        self.drop_oldest(positive(particles.lifetime));
    }

    /// Spreads this step's share of the rate along the way from `origin`.
    fn stream(&mut self, particles: &Particles, mut batch: ParticleBatch, origin: Vec3A, dt: f64) {
        let left = if particles.looping {
            dt
        } else {
            duration(particles) - self.played
        };
        let (rate, before) = (rate(particles), self.streamed);
        self.streamed += rate * left.clamp(0.0, dt);
        let (first, end) = (before.ceil(), self.streamed.ceil());
        if first == end {
            return;
        }
        let (delay, velocity) = (
            (first - before) / rate,
            (batch.world_from_local.translation - origin) / dt as f32,
        );
        batch.world_from_local.translation = origin + velocity * delay as f32;
        self.push(ParticleBatch {
            seed: self.seed.wrapping_add(first as u64 as u32),
            count: (end - first) as u32,
            born: self.now + delay,
            interval: 1.0 / rate,
            stride: velocity / rate as f32,
            ..batch
        });
    }

    fn burst(&mut self, particles: &Particles, batch: ParticleBatch, dt: f64) {
        let (duration, played) = (duration(particles), self.played..self.played + dt);
        let last = if particles.looping {
            (played.end / duration) as u64
        } else {
            0
        };
        let first =
            ((played.start / duration) as u64).max(last.saturating_sub(MAX_BATCHES as u64 / 16));
        for cycle in first..=last {
            for (index, burst) in (0..).zip(particles.bursts.iter().take(MAX_BURSTS)) {
                let seconds = positive(burst.seconds);
                let at = cycle as f64 * duration + seconds;
                if played.contains(&at) && seconds < duration {
                    // Each new start of the cycles looks different, and a preview's do not flicker.
                    let start = ((self.now - self.played) * 1e3).round() as u64;
                    let seed = self.seed ^ scattered(start << 32 ^ cycle << 8 ^ index);
                    self.push(ParticleBatch {
                        seed,
                        count: burst.count,
                        born: self.now + at - played.start,
                        ..batch
                    });
                }
            }
        }
    }

    fn push(&mut self, batch: ParticleBatch) {
        let count = batch.count.min(Self::MAX_PARTICLES);
        match self.batches.back_mut() {
            _ if count == 0 => {}
            Some(last) if last.leads_to(&batch) => last.count += count,
            _ => self.batches.push_back(ParticleBatch { count, ..batch }),
        }
    }

    fn drop_oldest(&mut self, lifetime: f64) {
        let (mut room, surplus) = (
            Self::MAX_PARTICLES,
            self.batches.len().saturating_sub(MAX_BATCHES),
        );
        self.batches.drain(..surplus);
        for batch in self.batches.iter_mut().rev() {
            let overdue = self.now - lifetime - batch.born;
            let dead = if overdue > 0.0 {
                (overdue / batch.interval).ceil() as u32
            } else {
                0
            };
            batch.skip(dead.max(batch.count.saturating_sub(room)).min(batch.count));
            room -= batch.count;
        }
        self.batches.retain(|batch| batch.count > 0);
    }
}

impl ParticleBatch {
    fn leads_to(&self, next: &Self) -> bool {
        let due = self.born + self.interval * f64::from(self.count);
        self.seed.wrapping_add(self.count) == next.seed
            && (self.interval, self.world_from_local) == (next.interval, next.world_from_local)
            && [self.stride, next.stride] == [Vec3A::ZERO; 2]
            && (due - next.born).abs() < 1e-4
    }

    fn skip(&mut self, count: u32) {
        self.seed = self.seed.wrapping_add(count);
        self.count -= count;
        self.born += self.interval * f64::from(count);
        self.world_from_local.translation += self.stride * count as f32;
    }
}

/// Code can write values that the inspector's ranges would refuse.
fn positive(value: f32) -> f64 {
    if value > 0.0 {
        f64::from(value).min(1e9)
    } else {
        0.0
    }
}

fn rate(particles: &Particles) -> f64 {
    positive(particles.rate).min(MAX_RATE)
}

fn duration(particles: &Particles) -> f64 {
    positive(particles.duration).max(0.01)
}

fn scattered(number: u64) -> u32 {
    ((number ^ number >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use tenon_schema::Burst;
    use tenon_schema::glam::Vec3;

    use super::*;

    fn played(particles: &Particles, steps: u32, speed: f32) -> Emission {
        let mut emission = Emission::new(Entity(1));
        for step in 1..=steps {
            let place = Affine3A::from_translation(Vec3::X * speed * step as f32 / 64.0);
            emission.advance(particles, place, 1.0 / 64.0);
        }
        emission
    }

    fn counts(emission: &Emission) -> Vec<u32> {
        emission.batches().map(|it| it.count).collect()
    }

    #[test]
    fn a_still_emitter_keeps_one_batch_like_its_preview() {
        let particles = Particles {
            rate: 128.0,
            lifetime: 2.0,
            ..Particles::default()
        };
        let (played, preview) = (
            played(&particles, 640, 0.0),
            Emission::preview(Entity(1), &particles, Affine3A::IDENTITY, 10.0),
        );
        assert_eq!(counts(&played), [256]);
        assert_eq!(played.batches, preview.batches);
    }

    #[test]
    fn a_moving_emitter_leaves_them_evenly_along_its_way() {
        let particles = Particles {
            rate: 256.0,
            lifetime: 0.5,
            ..Particles::default()
        };
        for batch in played(&particles, 64, 2.0).batches() {
            assert!((batch.world_from_local.translation.x - batch.born as f32 * 2.0).abs() < 1e-4);
            assert!((batch.stride.x - 2.0 / 256.0).abs() < 1e-6);
        }
    }

    #[test]
    fn bursts_come_once_a_cycle() {
        let bursts = vec![
            Burst {
                seconds: 0.0,
                count: 5,
            },
            Burst {
                seconds: 0.5,
                count: 7,
            },
        ];
        let mut particles = Particles {
            rate: 0.0,
            bursts,
            lifetime: 9.0,
            ..Particles::default()
        };
        assert_eq!(counts(&played(&particles, 128, 0.0)), [5, 7, 5, 7]);
        particles.looping = false;
        assert_eq!(counts(&played(&particles, 128, 0.0)), [5, 7]);
    }

    #[test]
    fn no_value_makes_too_many() {
        for wild in [f32::NAN, f32::INFINITY, -1.0, 1e30] {
            let bursts = vec![
                Burst {
                    seconds: 0.0,
                    count: u32::MAX
                };
                100
            ];
            let particles = Particles {
                rate: wild,
                lifetime: wild,
                duration: wild,
                requested: u32::MAX,
                bursts,
                ..Particles::default()
            };
            assert!(
                counts(&played(&particles, 100, 1.0)).iter().sum::<u32>()
                    <= Emission::MAX_PARTICLES
            );
        }
    }
}
