//! Scenes played with no engine, in the order of its frame loop.

mod bodies;
mod characters;
mod contacts;
mod crowding;
mod joints;
mod queries;
mod random;
mod smoothing;

use std::io;
use std::sync::Arc;

use tenon_assets::AssetFiles;
use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::*;

use crate::{Physics, PhysicsInput, PhysicsOverload};

const DT: f32 = 1.0 / 60.0;

/// The platform's `acos` differs between the editor and the game. Here it spoils what relies on it.
#[cfg(target_os = "linux")]
// SAFETY: it has the signature of the C function that it replaces.
#[unsafe(no_mangle)]
extern "C" fn acosf(_: f32) -> f32 {
    f32::NAN
}

/// The same for what joints could use.
#[cfg(target_os = "linux")]
// SAFETY: as above.
#[unsafe(no_mangle)]
extern "C" fn atan2f(_: f32, _: f32) -> f32 {
    f32::NAN
}

/// A floor of 8 by 8 metres at a height of 2.
const FLOOR: &str = r#"{
    "asset": { "version": "2.0" },
    "scenes": [{ "nodes": [0] }],
    "nodes": [{ "mesh": 0, "translation": [0, 2, 0] }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
    "accessors": [{
        "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
        "min": [-4, 0, -4], "max": [4, 0, 4]
    }],
    "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
    "buffers": [{ "uri": "floor.bin", "byteLength": 48 }]
}"#;

fn files() -> Arc<dyn AssetFiles> {
    let corners = [(-4.0, -4.0), (-4.0, 4.0), (4.0, -4.0), (4.0, 4.0)];
    let corners: [[f32; 3]; 4] = corners.map(|(x, z)| [x, 0.0, z]);
    Arc::new(move |path: &str| match path {
        "assets/floor.gltf" => Ok(FLOOR.into()),
        "assets/floor.bin" => Ok(bytemuck::bytes_of(&corners).into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    })
}

#[derive(Clone, Default)]
struct Rig {
    physics: Physics,
    is_editing: bool,
    space: Space,
    restyled: Stamps,
    bodies: FastMap<Slot, RigidBody>,
    colliders: FastMap<Slot, Collider>,
    characters: FastMap<Slot, CharacterController>,
    joints: FastMap<Slot, Joint>,
    meshes: FastMap<Slot, Mesh>,
    geometry: FastMap<Slot, Arc<Geometry>>,
    spawned: u64,
    signals: Vec<(Entity, Signal)>,
}

impl Rig {
    /// With a floor whose top is at zero, in slot 0.
    fn floored() -> Self {
        let mut rig = Self::default();
        rig.block([0.0, -0.5, 0.0], [200.0, 1.0, 200.0]);
        rig
    }

    fn spawn(&mut self, at: [f32; 3]) -> Slot {
        let entities = self.space.entities();
        let free = entities.iter().position(|&it| it == Entity::NONE);
        let slot = free.unwrap_or(entities.len()) as Slot;
        self.spawned += 1;
        self.space.link(slot, Entity(self.spawned), Space::NO_SLOT);
        self.transform(slot).translation = at.into();
        slot
    }

    /// Scenery.
    fn block(&mut self, at: [f32; 3], size: [f32; 3]) -> Slot {
        let slot = self.spawn(at);
        self.collider(slot).size = size.into();
        slot
    }

    /// A cube that falls.
    fn cube(&mut self, at: [f32; 3]) -> Slot {
        let slot = self.block(at, [1.0; 3]);
        self.body(slot);
        slot
    }

    fn entity(&self, slot: Slot) -> Entity {
        self.space.entities()[slot as usize]
    }

    fn transform(&mut self, slot: Slot) -> &mut Transform {
        self.space.transform_mut(slot)
    }

    fn restyle(&mut self, slot: Slot) -> &mut Self {
        self.restyled.touch(slot, self.space.now());
        self
    }

    fn collider(&mut self, slot: Slot) -> &mut Collider {
        self.restyle(slot).colliders.entry(slot).or_default()
    }

    fn body(&mut self, slot: Slot) -> &mut RigidBody {
        self.restyle(slot).bodies.entry(slot).or_default()
    }

    fn character(&mut self, slot: Slot) -> &mut CharacterController {
        self.restyle(slot).characters.entry(slot).or_default()
    }

    /// Makes the collider take the mesh's shape.
    fn mesh(&mut self, slot: Slot) -> &mut Mesh {
        self.collider(slot).shape = ColliderShape::Mesh;
        self.meshes.entry(slot).or_default()
    }

    fn adopt(&mut self, parent: Slot, child: Slot) {
        self.space.link(child, self.entity(child), parent);
    }

    fn destroy(&mut self, slot: Slot) {
        while let Some(child) = self.space.parents().iter().position(|&it| it == slot) {
            self.destroy(child as Slot);
        }
        self.restyle(slot).bodies.remove(&slot);
        self.colliders.remove(&slot);
        self.characters.remove(&slot);
        self.joints.remove(&slot);
        self.meshes.remove(&slot);
        self.geometry.remove(&slot);
        self.space.link(slot, Entity::NONE, Space::NO_SLOT);
    }

    fn position(&self, slot: Slot) -> Vec3 {
        self.space.world_from_local(slot).translation.into()
    }

    fn push(&mut self, slot: Slot, push: Push) {
        self.physics.push(slot, self.entity(slot), push).unwrap();
    }

    fn motion(&self, slot: Slot) -> Motion {
        (self.physics).motion(slot, self.entity(slot), self.bodies.get(&slot))
    }

    /// For a character with no parent.
    fn walk(&mut self, slot: Slot, by: Vec3) -> Walk {
        let (who, from) = ((slot, self.entity(slot)), self.position(slot));
        let walk = (self.physics).walk(who, &self.characters[&slot], from, by, DT);
        let walk = walk.unwrap();
        self.transform(slot).translation = from + walk.moved;
        walk
    }

    fn sync(&mut self) -> &mut Physics {
        self.physics.sync(&PhysicsInput {
            is_playing: !self.is_editing,
            space: &self.space,
            restyled: &self.restyled,
            bodies: &self.bodies,
            colliders: &self.colliders,
            characters: &self.characters,
            meshes: &self.meshes,
            geometry: &self.geometry,
            files: &files,
        });
        &mut self.physics
    }

    fn step(&mut self, on_fixed_update: impl FnOnce(&mut Self)) {
        self.sync();
        self.physics.begin_step(&mut self.space);
        self.physics.make_new_joints(&self.space, &self.joints);
        on_fixed_update(self);
        self.simulate().unwrap();
    }

    fn simulate(&mut self) -> Result<usize, PhysicsOverload> {
        self.sync();
        self.physics.follow_joints(&self.space, &self.joints)?;
        (self.physics).step(&mut self.space, Vec3::Y * -9.81, DT, &mut self.signals)
    }

    fn update(&mut self, on_update: impl FnOnce(&mut Self)) {
        on_update(self);
        self.sync();
        self.physics.carry_riders(&mut self.space);
    }

    fn show(&mut self, fraction: f32) {
        self.sync();
        self.physics.smooth(&mut self.space, fraction);
    }

    /// Frames of one step each.
    fn play_with(&mut self, frames: u32, mut on_fixed_update: impl FnMut(&mut Self)) {
        for _ in 0..frames {
            self.step(&mut on_fixed_update);
            self.show(0.0);
        }
    }

    fn play(&mut self, frames: u32) {
        self.play_with(frames, |_| {});
    }

    /// The first thing below a point that is 50 m up.
    fn below(&mut self, x: f32, z: f32) -> Option<Hit> {
        let probe = Probe::point(Vec3::new(x, 50.0, z));
        self.sync().cast(probe, Vec3::NEG_Y * 100.0)
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3], within: f32) {
    let is_near = found.abs_diff_eq(expected.into(), within);
    assert!(is_near, "{found} is not {expected:?}");
}
