//! Raiders.

use tenon_kit::prelude::*;

use crate::effects;
use crate::road::Route;
use crate::siege::Siege;

/// Walks the road to the castle.
#[derive(ComponentPlugin)]
pub struct Enemy {
    /// How much harm it takes to stop it.
    #[attribute(default = 30.0, range = 1.0..)]
    pub health: f32,
    /// Along the road.
    #[attribute(default = 2.0, range = 0.0.., unit = "m/s")]
    speed: f32,
    /// Gold for stopping it.
    #[attribute(default = 5)]
    bounty: u32,
    /// Lives that it takes at the castle.
    #[attribute(default = 1)]
    threat: u32,
    /// Its health bar, which shows once it is hurt.
    #[attribute]
    bar: EntityRef,
    /// The colour of what it leaves behind.
    #[attribute]
    shards: Color,
    /// Metres so far.
    pub distance: f32,
    harm: f32,
    /// How far from the middle of the road it walks.
    lane: f32,
    heading: Vec3,
    chill: Timer,
}

impl ScenePlugin for Enemy {
    fn on_start(&mut self, cx: &mut Context) {
        self.lane = cx.random_range(-0.22..0.22) * cx.resource::<Route>().width;
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        if self.chill.tick(dt) {
            cx.remove_builtin::<Material>(cx.entity());
        }
        let pace = if self.chill.left().is_some() {
            0.55
        } else {
            1.0
        };
        self.distance += self.speed * pace * dt;
        let route = cx.resource::<Route>();
        let (middle, ahead) = route.at(self.distance);
        let transform = cx.transform_mut();
        transform.translation = middle + ahead.cross(Vec3::Y) * self.lane;
        // It turns only now and then, since a crowd of thousands does this in every frame.
        if ahead.dot(self.heading) < 0.9995 {
            self.heading = ahead;
            transform.look_at(transform.translation + ahead);
        }
        if self.distance >= route.length() {
            self.storm_the_castle(cx);
        }
    }
}

impl Enemy {
    /// Harms it, and slows it for `chill` seconds.
    pub fn hurt(&mut self, cx: &mut Context, harm: f32, chill: f32) {
        self.harm += harm;
        if self.harm >= self.health {
            cx.resource_mut::<Siege>().gold += self.bounty;
            let pitch = cx.random_range(0.9..1.2);
            cx.play_sound(
                Sound::new("assets/sounds/coin.wav")
                    .volume(0.5)
                    .pitch(pitch),
            );
            effects::shatter(cx, cx.position(), self.shards);
            return cx.destroy(cx.entity());
        }
        cx.set_enabled(self.bar, true);
        cx.edit_builtin(self.bar, |bar: &mut Widget| {
            bar.fill = 1.0 - self.harm / self.health
        });
        if chill > 0.0 {
            if self.chill.left().is_none() {
                let emissive = Color::rgb(0.02, 0.2, 0.45);
                cx.set_builtin(
                    cx.entity(),
                    Material {
                        emissive,
                        ..Material::default()
                    },
                );
            }
            self.chill = Timer::after(chill);
        }
    }

    fn storm_the_castle(&self, cx: &mut Context) {
        let mut siege = cx.resource_mut::<Siege>();
        if siege.outcome.is_none() {
            siege.lives = siege.lives.saturating_sub(self.threat);
            cx.play_sound(Sound::new("assets/sounds/breach.wav"));
        }
        effects::puff(cx, cx.position(), 2.5, Color::hex(0xff4040));
        cx.destroy(cx.entity());
    }
}
