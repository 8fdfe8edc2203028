//! Towers, and how they choose whom to shoot.

use tenon_kit::prelude::*;

use crate::enemy::Enemy;
use crate::shot::Shot;

const TOP_LEVEL: u32 = 3;

/// Shoots at the enemy in range that has come the farthest.
#[derive(ComponentPlugin)]
pub struct Tower {
    /// How far it shoots at the first level.
    #[attribute(default = 4.0, range = 0.0.., unit = "m")]
    range: f32,
    /// From one shot to the next.
    #[attribute(default = 0.6, range = 0.05.., unit = "s")]
    reload: f32,
    /// Gold for the first upgrade. The second costs twice as much.
    #[attribute(default = 60)]
    upgrade_cost: u32,
    /// A prefab with a Shot.
    #[attribute]
    shot: PrefabRef,
    /// What a shot sounds like.
    #[attribute]
    sound: SoundRef,
    /// The part that turns.
    #[attribute]
    head: EntityRef,
    upgrades: u32,
    cooldown: f32,
    target: Entity,
}

impl Tower {
    /// How far it shoots now.
    pub fn reach(&self) -> f32 {
        self.range * (1.0 + 0.12 * self.upgrades as f32)
    }

    /// What the next level costs, if there is one.
    pub fn price_of_upgrade(&self) -> Option<u32> {
        (self.upgrades + 1 < TOP_LEVEL).then_some(self.upgrade_cost * (self.upgrades + 1))
    }

    /// Makes it taller and stronger.
    pub fn upgrade(&mut self, cx: &mut Context) {
        self.upgrades += 1;
        cx.transform_mut().scale *= vec3(1.06, 1.2, 1.06);
    }

    fn leader_in_reach(&self, cx: &Context) -> Option<Entity> {
        let (here, reach) = (cx.position(), self.reach());
        let (mut leader, mut farthest) = (None, 0.0);
        for enemy in cx.all::<Enemy>() {
            if enemy.distance >= farthest
                && cx.position_of(&enemy).distance_squared(here) < reach * reach
            {
                (leader, farthest) = (Some(enemy.entity()), enemy.distance);
            }
        }
        leader
    }
}

impl ScenePlugin for Tower {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let head = cx.resolve(self.head).unwrap_or(cx.entity());
        if cx.exists(self.target) {
            let towards = cx.position_of(self.target) - cx.position();
            let aim = Quat::from_rotation_y(f32::atan2(-towards.x, -towards.z));
            let turned = &mut cx.transform_of_mut(head).rotation;
            *turned = turned.rotate_towards(aim, 12.0 * dt);
        }
        self.cooldown -= dt;
        if self.cooldown > 0.0 {
            return;
        }
        self.target = self.leader_in_reach(cx).unwrap_or_default();
        if !cx.exists(self.target) {
            // Looking costs more than waiting a little.
            self.cooldown = 0.15;
            return;
        }
        self.cooldown = self.reload;
        let muzzle = cx.position_of(head) + Vec3::Y * 0.25;
        if let Some(shot) = cx.instantiate_at(&self.shot, muzzle) {
            let power = 1.0 + 0.9 * self.upgrades as f32;
            cx.add::<Shot>(shot).aim(self.target, power);
        }
        let pitch = cx.random_range(0.9..1.1);
        cx.play_sound(
            Sound::new(&self.sound)
                .volume(0.7)
                .pitch(pitch)
                .at(muzzle, 120.0),
        );
    }

    fn markers(&self, markers: &mut Markers) {
        markers.circle(Vec3::ZERO, Vec3::Y, self.range, Color::hex(0x7fd4ff));
    }
}
