//! The state of physics, and its part in a frame.

use std::collections::BTreeSet;

use rapier3d::pipeline::PhysicsWorld;
use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, Signal, Slot, Space, Stamp, Transform};

use crate::dynamics::Dynamics;
use crate::index::QueryIndex;
use crate::joints::Joints;
use crate::mirror::{PhysicsMirror, SlotList, StepTransforms};
use crate::pushes::{Pushes, motion_of};
use crate::shapes::ShapeCache;
use crate::{PhysicsInput, PhysicsOverload};

/// The simulation of one world. A clone goes on exactly as the original does.
///
/// A fixed step is [`begin_step`](Self::begin_step), the game's code, and [`step`](Self::step). A
/// frame is any number of those, then [`smooth`](Self::smooth), the game's code again, and
/// [`carry_riders`](Self::carry_riders). Each of the four expects a
/// [`sync`](Self::sync) since the world last changed.
#[derive(Clone, Default)]
pub struct Physics {
    pub(crate) mirror: PhysicsMirror,
    /// `None` outside play, and until the first collider or body.
    pub(crate) dynamics: Option<Box<Dynamics>>,
    pub(crate) joints: Joints,
    pub(crate) index: QueryIndex,
    pub(crate) shapes: ShapeCache,
    pub(crate) pushes: Pushes,
    /// Bodies with a force or a torque for the next step.
    pub(crate) forced: SlotList,
    /// Bodies that have moved since the latest step began.
    pub(crate) moving: SlotList,
    /// The depth and the slot of each body that is below another.
    pub(crate) nested: BTreeSet<(u32, Slot)>,
    /// Characters that may be standing on something.
    pub(crate) riders: SlotList,
    pub(crate) problems: Vec<(Entity, String)>,
    seen: Stamp,
    pub(crate) in_step: bool,
    /// Whether the latest frame ended between two steps.
    is_between_steps: bool,
    /// How much of the latest step has been shown.
    shown: f32,
}

impl Physics {
    /// Takes in what has changed. With no change, it does nothing.
    pub fn sync(&mut self, input: &PhysicsInput<'_>) {
        let since = std::mem::replace(&mut self.seen, input.space.stamp());
        self.index.end_call();
        if self.mirror.is_empty() && input.component_count() == 0 {
            self.pushes.clear();
            return;
        }
        self.shapes.files.get_or_insert_with(input.files);
        if input.is_playing {
            self.dynamics.get_or_insert_default();
        }
        let changes = self.mirror.compare(input, since, self.in_step);
        self.reconcile(changes);
        if let Some(dynamics) = &mut self.dynamics {
            let body = |slot: Slot| self.mirror[slot].body.as_ref();
            dynamics.weigh(|slot| body(slot).expect("rapier has its body").settings.mass);
        }
        self.apply_pushes();
    }

    /// Puts bodies back at their simulated poses.
    pub fn begin_step(&mut self, space: &mut Space) {
        self.show(space, |transforms| {
            transforms.previous = transforms.latest;
            transforms.latest
        });
        self.moving.clear();
        self.in_step = true;
    }

    /// Simulates `dt` seconds, and adds the contacts that began and ended to `signals`. Returns how
    /// much work that was: the bodies that were awake, and the pairs of colliders that were near.
    pub fn step(
        &mut self,
        space: &mut Space,
        gravity: Vec3,
        dt: f32,
        signals: &mut Vec<(Entity, Signal)>,
    ) -> Result<usize, PhysicsOverload> {
        (self.in_step, self.shown) = (false, 0.0);
        if self.shapes.is_over_budget() {
            return Err(PhysicsOverload::TooManyTriangles);
        }
        self.carry(space, true);
        let Some(dynamics) = &mut self.dynamics else {
            return Ok(0);
        };
        let work = dynamics.step(gravity, dt, signals)?;
        for handle in dynamics.world.islands.active_bodies() {
            let simulated = &dynamics.world.bodies[handle];
            if simulated.is_dynamic() {
                let slot = simulated.user_data as Slot;
                let node = &mut self.mirror[slot];
                let body = node.body.as_mut().expect("rapier has its body");
                body.pose = *simulated.position();
                (body.parent_pose).set_child_pose(&mut node.transforms.latest, &body.pose);
                self.moving.add(slot);
                self.index.stale.add(slot);
            }
        }
        self.end_forces();
        self.follow_parents();
        self.carry(space, true);
        Ok(work)
    }

    /// Below a body that physics has moved, a kinematic body follows, and another stays.
    fn follow_parents(&mut self) {
        let nested = std::mem::take(&mut self.nested);
        for &(_, slot) in &nested {
            let parent_pose = self.mirror.world_pose(self.mirror.parent(slot));
            let node = &mut self.mirror[slot];
            let body = node.body.as_mut().expect("only bodies are listed");
            if std::mem::replace(&mut body.parent_pose, parent_pose) == parent_pose {
                continue;
            }
            if body.settings.kinematic {
                let pose = parent_pose.child(&node.transforms.latest).pose;
                self.move_body(slot, pose);
            } else {
                parent_pose.set_child_pose(&mut node.transforms.latest, &body.pose);
                self.moving.add(slot);
            }
        }
        self.nested = nested;
    }

    /// Shows bodies `fraction` of the way from their previous poses to their latest.
    ///
    /// While frames keep ending exactly on steps there is nothing to smooth, so it shows the latest.
    pub fn smooth(&mut self, space: &mut Space, fraction: f32) {
        let was_between = std::mem::replace(&mut self.is_between_steps, fraction > 0.0);
        let is_smoothed = was_between || self.is_between_steps;
        // Nothing goes backwards when smoothing sets in.
        self.shown = self.shown.max(if is_smoothed { fraction } else { 1.0 });
        let shown = self.shown;
        self.show(space, |transforms| transforms.between(shown));
    }

    fn show(&mut self, space: &mut Space, choose: impl Fn(&mut StepTransforms) -> Transform) {
        for &slot in self.moving.slots() {
            if let Some(node) = self.mirror.get_mut(slot) {
                let transform = choose(&mut node.transforms);
                node.transforms.show(space, slot, transform);
            }
        }
        // The next sync need not look at these.
        self.seen = space.stamp();
    }

    pub(crate) fn simulated(&self, slot: Slot) -> Option<&rapier3d::dynamics::RigidBody> {
        let handle = self.mirror.get(slot)?.body.as_ref()?.handle?;
        self.dynamics.as_ref()?.world.bodies.get(handle)
    }

    /// The state that two runs must share, as names and exact values.
    pub fn body_facts(&self, slot: Slot) -> Vec<(&'static str, String)> {
        let Some(body) = self.simulated(slot) else {
            return Vec::new();
        };
        let exact = |vector: Vec3| format!("{:?}", vector.to_array());
        let rotation = format!("{:?}", body.rotation().to_array());
        vec![
            ("RigidBody.velocity", exact(motion_of(body).velocity)),
            ("RigidBody.spin", exact(motion_of(body).spin)),
            ("RigidBody.force", exact(body.user_force())),
            ("RigidBody.torque", exact(body.user_torque())),
            ("RigidBody.position", exact(body.translation())),
            ("RigidBody.rotation", rotation),
            ("RigidBody.asleep", body.is_sleeping().to_string()),
        ]
    }

    /// What users should be warned of, since the last call.
    pub fn take_problems(&mut self) -> Vec<(Entity, String)> {
        std::mem::take(&mut self.problems)
    }

    /// A copy of rapier's world, as the baseline of a benchmark.
    #[doc(hidden)]
    pub fn rapier_world(&self) -> PhysicsWorld {
        self.dynamics.clone().unwrap_or_default().world
    }
}
