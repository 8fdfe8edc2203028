//! Lights, in world space.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use tenon_assets::Aabb;
use tenon_schema::{FastMap, Light, LightKind, Slot};

use crate::octree::Octree;
use crate::{Frustum, Stage};

/// A lamp of intensity 1 is as bright as a sun of intensity 1 at this many metres.
const LAMP_DISTANCE: f32 = 2.5;

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit direction that its light travels in.
    pub direction: Vec3,
    /// The linear colour of a white surface that faces it.
    pub color: Vec3,
    /// Whether it casts shadows.
    pub shadows: bool,
}

/// A point or spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Where it is.
    pub position: Vec3,
    /// The unit direction of a spot light's cone.
    pub direction: Vec3,
    /// The linear colour of a white surface that faces it from one metre.
    pub color: Vec3,
    /// The distance at which it has faded out.
    pub range: f32,
    /// The full width of a spot light's cone.
    pub cone_radians: Option<f32>,
    /// Whether it casts shadows.
    pub shadows: bool,
}

#[derive(Default)]
pub(crate) struct Lights {
    all: FastMap<Slot, Light>,
    suns: BTreeSet<Slot>,
    lamps: Octree,
}

impl Lights {
    pub(crate) fn set(&mut self, slot: Slot, light: Option<&Light>) {
        self.suns.remove(&slot);
        self.lamps.remove(slot);
        match light {
            Some(light) => self.all.insert(slot, light.clone()),
            None => self.all.remove(&slot),
        };
    }

    /// Switches a slot's light on at a position, or off.
    pub(crate) fn place(&mut self, slot: Slot, position: Option<Vec3>) {
        match (self.all.get(&slot), position) {
            (Some(light), Some(_)) if light.kind == LightKind::Directional => {
                self.suns.insert(slot);
            }
            (Some(light), Some(center)) if light.range > 0.0 => {
                let half = Vec3::splat(light.range);
                self.lamps.set(slot, Aabb { center, half });
            }
            _ => {
                self.suns.remove(&slot);
                self.lamps.remove(slot);
            }
        }
    }
}

impl Stage {
    /// The directional lights, those with shadows first and then the brightest. A scene with no
    /// light of any kind gets a default sun.
    pub fn suns(&self) -> Vec<Sun> {
        let lights = &self.scene.lights;
        if lights.all.is_empty() {
            let direction = Vec3::new(0.5, -0.72, -0.45).normalize();
            return vec![Sun {
                direction,
                color: Vec3::new(1.0, 0.96, 0.9),
                shadows: true,
            }];
        }
        let sun = |slot| {
            let light = &lights.all[slot];
            Sun {
                direction: forward(self.scene.matrix(*slot)),
                color: color(light),
                shadows: light.shadows,
            }
        };
        let mut suns: Vec<_> = lights.suns.iter().map(sun).collect();
        suns.sort_by(|a, b| {
            let by_brightness = b.color.element_sum().total_cmp(&a.color.element_sum());
            b.shadows.cmp(&a.shadows).then(by_brightness)
        });
        suns
    }

    /// The point and spot lights that may reach into `frustum`.
    pub fn lamps(&self, frustum: &Frustum) -> Vec<Lamp> {
        let mut lamps = Vec::new();
        self.scene.lights.lamps.cull(frustum, |slot, bounds| {
            let light = &self.scene.lights.all[&slot];
            lamps.push(Lamp {
                position: bounds.center,
                direction: forward(self.scene.matrix(slot)),
                color: color(light) * LAMP_DISTANCE * LAMP_DISTANCE,
                range: light.range,
                shadows: light.lamp_shadows,
                cone_radians: (light.kind == LightKind::Spot)
                    .then(|| light.angle_degrees.to_radians()),
            });
        });
        lamps
    }
}

fn forward(world_from_local: Affine3A) -> Vec3 {
    Vec3::from(-world_from_local.z_axis).normalize_or(Vec3::NEG_Y)
}

fn color(light: &Light) -> Vec3 {
    (Vec3::from_slice(&light.color.to_array()) * light.intensity).max(Vec3::ZERO)
}
