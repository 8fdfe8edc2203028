//! What physics reads of a world, and its components with every number made safe.

use std::sync::Arc;

use rapier3d::geometry::{Group, InteractionGroups};
use tenon_assets::AssetFiles;
use tenon_schema::glam::Vec3;
use tenon_schema::{
    CharacterController, Collider, ColliderShape, FastMap, Geometry, Mesh, RigidBody, Slot, Space,
    Stamps, layer_bits,
};

use crate::scaled_pose::MAX_DISTANCE;
use crate::shapes::MeshSource;

/// The parts of a world that physics follows.
pub struct PhysicsInput<'a> {
    /// Whether time passes. If not, there are only queries, and shapes are built when one needs them.
    pub is_playing: bool,
    /// Ids, parents and transforms.
    pub space: &'a Space,
    /// When the maps below last changed, by slot.
    pub restyled: &'a Stamps,
    /// The bodies.
    pub bodies: &'a FastMap<Slot, RigidBody>,
    /// The colliders.
    pub colliders: &'a FastMap<Slot, Collider>,
    /// The characters.
    pub characters: &'a FastMap<Slot, CharacterController>,
    /// The meshes, for colliders that take their shape.
    pub meshes: &'a FastMap<Slot, Mesh>,
    /// Generated meshes, which stand in for the above.
    pub geometry: &'a FastMap<Slot, Arc<Geometry>>,
    /// Opens the files that models are read from.
    pub files: &'a dyn Fn() -> Arc<dyn AssetFiles>,
}

impl PhysicsInput<'_> {
    pub(crate) fn component_count(&self) -> usize {
        self.bodies.len() + self.colliders.len() + self.characters.len()
    }

    /// In no order, and with repeats.
    pub(crate) fn slots_with_components(&self) -> impl Iterator<Item = Slot> {
        let slots = self.bodies.keys().chain(self.colliders.keys());
        slots.chain(self.characters.keys()).copied()
    }

    pub(crate) fn has_components(&self, slot: Slot) -> bool {
        self.colliders.contains_key(&slot)
            || self.bodies.contains_key(&slot)
            || self.characters.contains_key(&slot)
    }

    pub(crate) fn components(&self, slot: Slot) -> PhysicsComponents {
        let character = self.characters.get(&slot).map(CharacterSettings::from);
        let body = match character {
            Some(_) => Some(RigidBody {
                kinematic: true,
                ..RigidBody::default()
            }),
            None => self.bodies.get(&slot).map(safe_body),
        };
        let collider = self.colliders.get(&slot).map(|collider| ColliderSettings {
            shape: collider.shape,
            size: safe_vector(collider.size, 1.0),
            offset: safe_vector(collider.offset, 0.0),
            source: (collider.shape == ColliderShape::Mesh)
                .then(|| self.source(slot))
                .flatten(),
            surface: ColliderMaterial {
                trigger: collider.trigger,
                friction: safe(collider.friction, 0.5, 0.0, 1e3),
                bounce: safe(collider.bounce, 0.0, 0.0, 1.0),
                groups: groups(collider.layer, &collider.ignores),
            },
        });
        PhysicsComponents {
            body,
            collider,
            character,
        }
    }

    fn source(&self, slot: Slot) -> Option<MeshSource> {
        if let Some(geometry) = self.geometry.get(&slot) {
            return Some(MeshSource::Generated(geometry.clone()));
        }
        let mesh = self.meshes.get(&slot)?;
        Some(match mesh.model.path() {
            Some(path) => MeshSource::Model(path.into()),
            None => MeshSource::Primitive(mesh.primitive),
        })
    }
}

/// These hold no NaN, so each equals itself.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct PhysicsComponents {
    /// A character has a kinematic one.
    pub(crate) body: Option<RigidBody>,
    pub(crate) collider: Option<ColliderSettings>,
    pub(crate) character: Option<CharacterSettings>,
}

impl PhysicsComponents {
    pub(crate) fn is_empty(&self) -> bool {
        self.body.is_none() && self.collider.is_none()
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct ColliderSettings {
    pub(crate) shape: ColliderShape,
    pub(crate) size: Vec3,
    pub(crate) offset: Vec3,
    pub(crate) source: Option<MeshSource>,
    pub(crate) surface: ColliderMaterial,
}

/// How a shape meets others.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ColliderMaterial {
    pub(crate) trigger: bool,
    pub(crate) friction: f32,
    pub(crate) bounce: f32,
    pub(crate) groups: InteractionGroups,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CharacterSettings {
    height: f32,
    radius: f32,
    pub(crate) step_height: f32,
    pub(crate) max_slope_radians: f32,
    pub(crate) groups: InteractionGroups,
}

impl From<&CharacterController> for CharacterSettings {
    fn from(given: &CharacterController) -> Self {
        let usual = CharacterController::default();
        Self {
            height: safe(given.height, usual.height, 0.0, MAX_DISTANCE),
            radius: safe(given.radius, usual.radius, 0.0, MAX_DISTANCE),
            step_height: safe(given.step_height, usual.step_height, 0.0, 1e3),
            max_slope_radians: safe(given.max_slope_degrees, usual.max_slope_degrees, 0.0, 90.0)
                .to_radians(),
            groups: groups(given.layer, &given.ignores),
        }
    }
}

impl CharacterSettings {
    /// The radius and the whole height, on an entity of this scale.
    pub(crate) fn size(&self, scale: Vec3) -> (f32, f32) {
        let scale = scale.abs();
        let radius = (self.radius * scale.x.max(scale.z)).clamp(0.005, 1e3);
        (radius, (self.height * scale.y).clamp(radius * 2.0, 2e3))
    }
}

pub(crate) fn safe_body(given: &RigidBody) -> RigidBody {
    let usual = RigidBody::default();
    RigidBody {
        mass: safe(given.mass, usual.mass, 1e-3, 1e9),
        gravity_scale: safe(given.gravity_scale, usual.gravity_scale, -1e3, 1e3),
        linear_damping: safe(given.linear_damping, usual.linear_damping, 0.0, 1e6),
        angular_damping: safe(given.angular_damping, usual.angular_damping, 0.0, 1e6),
        ..*given
    }
}

fn groups(layer: u8, ignores: &[u8]) -> InteractionGroups {
    InteractionGroups::all()
        .with_memberships(Group::from_bits_retain(1 << layer.min(31)))
        .with_filter(Group::from_bits_retain(!layer_bits(ignores)))
}

pub(crate) fn safe(number: f32, usual: f32, min: f32, max: f32) -> f32 {
    if number.is_nan() {
        usual
    } else {
        number.clamp(min, max)
    }
}

pub(crate) fn safe_vector(vector: Vec3, usual: f32) -> Vec3 {
    vector.map(|number| safe(number, usual, -MAX_DISTANCE, MAX_DISTANCE))
}
