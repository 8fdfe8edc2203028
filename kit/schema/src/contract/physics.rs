//! What a guest asks of physics.

use glam::{Quat, Vec3};

use super::calls::declare_calls;
use crate::{Entity, HostError};

/// The table of the `physics` calls that need only forwarding; see `calls.rs`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_physics_calls {
    ($macro:ident) => {
        $macro! {
            physics:

            /// Pushes an entity's body. One that was made during this call feels it too.
            fn push(&space, entity: Entity, push: Push) -> Result<(), HostError>;

            /// How an entity's body moves; at rest if it has none.
            fn motion(&space, entity: Entity) -> Motion;

            /// How far a character whose feet are at `start` gets along `by`. The guest then moves it.
            fn walk(&space, entity: Entity, start: Vec3, by: Vec3) -> Result<Walk, HostError>;

            /// The number of a layer that the project's settings name.
            fn layer(name: &str) -> Result<u8, HostError>;

            /// The first thing that `probe` meets on its way along `by`.
            fn cast(probe: Probe, by: Vec3) -> Option<Hit>;

            /// The entities whose colliders `probe` overlaps, by rising id.
            fn overlap(probe: Probe) -> Vec<Entity>;
        }
    };
}

/// The `physics` interface. It sees colliders where they were when the current call into the guest
/// began, since a sandboxed guest's transforms reach the host only when that call ends. For the
/// same reason, an implementation must read no transform from `space`. What has been destroyed
/// since is gone at once, and a character is where it has walked to.
pub trait PhysicsHost {
    with_physics_calls!(declare_calls);
}

/// A change to a body's motion, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Push {
    /// Newtons, for the next fixed step.
    Force(Vec3),
    /// Newton metres, for the next fixed step.
    Torque(Vec3),
    /// Newton seconds, at once.
    Impulse(Vec3),
    /// An impulse, and the point that it strikes.
    ImpulseAt((Vec3, Vec3)),
    /// Replaces the velocity, in metres a second.
    Velocity(Vec3),
    /// Replaces the angular velocity, in radians a second about each axis.
    Spin(Vec3),
}

/// How a body moves, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Metres a second.
    pub velocity: Vec3,
    /// Radians a second, about each axis.
    pub spin: Vec3,
}

/// How a character's move went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Walk {
    /// How far it got, in world space.
    pub moved: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// What it bumped into on the way.
    pub hits: Vec<Hit>,
}

/// Where something met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The collider's entity.
    pub entity: Entity,
    /// The point on its surface, in world space.
    pub point: Vec3,
    /// The surface's direction there, of length one.
    pub normal: Vec3,
    /// Metres travelled before that.
    pub distance: f32,
}

/// A shape to look for colliders with, in world space.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let blast = Probe::sphere(Vec3::ZERO, 4.0).on_layers(&[1]).with_triggers();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Its form.
    pub shape: ProbeShape,
    /// Its centre.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// A bit for each layer that it finds.
    pub layers: u32,
    /// Whether it finds triggers.
    pub triggers: bool,
    /// It misses this entity's collider, and if the entity is a body, all of that body.
    pub except: Entity,
}

/// The form of a [`Probe`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProbeShape {
    /// A point, which a cast makes a ray.
    Point,
    /// A ball of this radius.
    Sphere(f32),
    /// A box of this size.
    Cuboid(Vec3),
    /// An upright capsule of this radius and whole height.
    Capsule((f32, f32)),
}

impl Probe {
    /// A point that finds every solid collider.
    pub fn point(position: Vec3) -> Self {
        Self {
            shape: ProbeShape::Point,
            position,
            rotation: Quat::IDENTITY,
            layers: u32::MAX,
            triggers: false,
            except: Entity::NONE,
        }
    }

    /// A ball that finds every solid collider.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self::shaped(center, ProbeShape::Sphere(radius))
    }

    /// A box that finds every solid collider.
    pub fn cuboid(center: Vec3, size: Vec3) -> Self {
        Self::shaped(center, ProbeShape::Cuboid(size))
    }

    /// An upright capsule that finds every solid collider.
    pub fn capsule(center: Vec3, radius: f32, height: f32) -> Self {
        Self::shaped(center, ProbeShape::Capsule((radius, height)))
    }

    fn shaped(center: Vec3, shape: ProbeShape) -> Self {
        Self {
            shape,
            ..Self::point(center)
        }
    }

    /// Turns it.
    #[must_use]
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Finds only colliders on these layers.
    #[must_use]
    pub fn on_layers(self, layers: &[u8]) -> Self {
        Self {
            layers: layer_bits(layers),
            ..self
        }
    }

    /// Finds triggers too.
    #[must_use]
    pub fn with_triggers(self) -> Self {
        Self {
            triggers: true,
            ..self
        }
    }

    /// Misses an entity's collider, and all of the body that the entity is on.
    #[must_use]
    pub fn except(self, except: Entity) -> Self {
        Self { except, ..self }
    }
}

/// A bit for each layer. There is none above 31.
pub fn layer_bits(layers: &[u8]) -> u32 {
    let bit = |layer: &u8| 1_u32.checked_shl((*layer).into()).unwrap_or(0);
    layers.iter().map(bit).fold(0, |bits, bit| bits | bit)
}

/// Two colliders that began or ceased to touch, as one of them sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The other side: its body's entity, or with no body, its collider's. It may be gone.
    pub other: Entity,
    /// Whether either is a trigger.
    pub trigger: bool,
    /// Where solids met, in world space; otherwise zero.
    pub point: Vec3,
    /// The other's surface there, pointing at this one; otherwise zero.
    pub normal: Vec3,
    /// How hard they met, in newton seconds; otherwise zero.
    pub impulse: f32,
}
