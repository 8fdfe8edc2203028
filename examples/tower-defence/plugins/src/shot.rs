//! Bolts, cannon balls and frost.

use tenon_kit::prelude::*;

use crate::effects;
use crate::enemy::Enemy;

const MOST_SPLASHED: usize = 6;

/// Flies to an enemy, or to where that fell.
#[derive(ComponentPlugin)]
pub struct Shot {
    /// Health that it takes, from a tower of the first level.
    #[attribute(default = 10.0, range = 0.0..)]
    harm: f32,
    /// From the tower to the target.
    #[attribute(default = 0.25, range = 0.01.., unit = "s")]
    flight: f32,
    /// How high it climbs on the way.
    #[attribute(unit = "m")]
    arc: f32,
    /// It harms up to six that are this close. At 0, only its target.
    #[attribute(range = 0.0.., unit = "m")]
    splash: f32,
    /// How long it slows them.
    #[attribute(range = 0.0.., unit = "s")]
    chill: f32,
    /// The colour of its splash.
    #[attribute]
    burst: Color,
    /// What landing sounds like.
    #[attribute]
    sound: SoundRef,
    target: Entity,
    from: Vec3,
    to: Vec3,
    age: f32,
}

impl Shot {
    /// Sends it at an enemy, `power` times as strong as usual.
    pub fn aim(&mut self, target: Entity, power: f32) {
        (self.target, self.harm) = (target, self.harm * power);
    }

    fn follow(&mut self, cx: &Context) {
        if cx.exists(self.target) {
            self.to = cx.position_of(self.target) + Vec3::Y * 0.4;
        }
    }

    fn land(&self, cx: &mut Context) {
        let mut victims = vec![self.target];
        if self.splash > 0.0 {
            victims.clear();
            for enemy in cx.all::<Enemy>() {
                if cx.position_of(&enemy).distance_squared(self.to) < self.splash * self.splash {
                    victims.push(enemy.entity());
                    if victims.len() == MOST_SPLASHED {
                        break;
                    }
                }
            }
            effects::puff(cx, self.to, self.splash * 1.6, self.burst);
        }
        for victim in victims {
            cx.with(victim, |enemy: &mut Enemy, cx| {
                enemy.hurt(cx, self.harm, self.chill)
            });
        }
        if self.sound.path().is_some() {
            cx.play_sound(Sound::new(&self.sound).at(self.to, 120.0));
        }
        cx.destroy(cx.entity());
    }
}

impl ScenePlugin for Shot {
    fn on_start(&mut self, cx: &mut Context) {
        (self.from, self.to) = (cx.position(), cx.position());
        self.follow(cx);
        cx.transform_mut().look_at(self.to);
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.follow(cx);
        self.age += dt;
        let t = (self.age / self.flight).min(1.0);
        let next = self.from.lerp(self.to, t) + Vec3::Y * self.arc * 4.0 * t * (1.0 - t);
        let transform = cx.transform_mut();
        transform.look_at(next);
        transform.translation = next;
        if t == 1.0 {
            self.land(cx);
        }
    }
}
