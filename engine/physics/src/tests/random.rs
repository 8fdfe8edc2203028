//! Random edits, with ordinary and with absurd numbers.

use fastrand::Rng;

use super::*;

const ABSURD: [f32; 10] = [
    0.0,
    -1.0,
    1e-30,
    1e-4,
    1e5,
    9e6,
    -1e20,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

struct Dice {
    rng: Rng,
    absurdity: f32,
}

impl Dice {
    fn number(&mut self) -> f32 {
        match self.rng.f32() < self.absurdity {
            true => self.rng.choice(ABSURD).unwrap(),
            false => self.rng.f32() * 2.0 + 0.2,
        }
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    /// Does one thing to the scene, and returns what physics answered.
    fn edit(&mut self, rig: &mut Rig) -> String {
        let count = rig.space.entities().len() as Slot;
        let (slot, other) = (self.rng.u32(1..count + 1), self.rng.u32(0..count));
        if slot == count || rig.entity(slot) == Entity::NONE {
            rig.cube((self.vector() * 2.0).into());
            return String::new();
        }
        let (entity, vector, number) = (rig.entity(slot), self.vector(), self.number());
        match self.rng.u8(0..20) {
            0 if self.rng.bool() => rig.destroy(slot),
            1 => rig.transform(slot).translation = vector,
            2 => rig.transform(slot).scale = vector,
            3 => rig.transform(slot).rotation = Quat::from_vec4(vector.extend(number)),
            4 => rig.space.set_disabled(slot, self.rng.u8(0..3) == 0),
            5 => {
                let above = |&it: &Slot| rig.space.parents().get(it as usize).copied();
                let is_cycle = std::iter::successors(Some(other), above).any(|it| it == slot);
                let is_free = is_cycle || other == 0 || rig.entity(other) == Entity::NONE;
                rig.adopt(if is_free { Space::NO_SLOT } else { other }, slot);
            }
            6 => _ = rig.restyle(slot).bodies.remove(&slot),
            7 => _ = rig.restyle(slot).colliders.remove(&slot),
            8 => {
                *rig.body(slot) = RigidBody {
                    kinematic: self.rng.u8(0..3) == 0,
                    mass: number,
                    gravity_scale: vector.x,
                    linear_damping: vector.y,
                    angular_damping: vector.z,
                    lock_rotation: self.rng.bool(),
                    continuous: self.rng.bool(),
                }
            }
            9 | 10 => {
                use ColliderShape::*;
                *rig.collider(slot) = Collider {
                    shape: self.rng.choice([Box, Sphere, Capsule, Cylinder]).unwrap(),
                    size: vector,
                    offset: self.vector(),
                    trigger: self.rng.u8(0..4) == 0,
                    friction: number,
                    bounce: self.number(),
                    layer: self.rng.u8(..),
                    ignores: vec![self.rng.u8(..)],
                }
            }
            11 => {
                use Primitive::*;
                rig.mesh(slot).primitive = self.rng.choice([Plane, Cone, Cylinder]).unwrap();
            }
            12 => {
                let flat = Vec3::new(1.0, f32::from(self.rng.bool()), 1.0);
                let mesh = Geometry::surface(2, 2, |_, _| (self.vector() * flat, Vec3::Y));
                rig.mesh(slot);
                (rig.geometry).extend(mesh.validate().is_ok().then(|| (slot, Arc::new(mesh))));
            }
            13 => {
                let pushes = [Push::Force, Push::Torque, Push::Velocity, Push::Spin];
                let strike = Push::ImpulseAt((vector, self.vector()));
                let pushes = [self.rng.choice(pushes).unwrap()(vector), strike];
                return format!("{:?}", pushes.map(|it| rig.physics.push(slot, entity, it)));
            }
            14 if self.rng.bool() => {
                let character = rig.character(slot);
                (character.height, character.radius) = (vector.x, vector.y);
                (character.step_height, character.max_slope_degrees) = (vector.z, number * 20.0);
            }
            15 => {
                let settings = rig.characters.get(&slot).cloned().unwrap_or_default();
                let (from, who) = (rig.position(slot), (slot, entity));
                let walk = rig.physics.walk(who, &settings, from, vector - 1.0, DT);
                assert!(walk.iter().all(|walk| walk.moved.is_finite()));
                return format!("{walk:?}");
            }
            _ => {
                let probes = [
                    Probe::point(vector),
                    Probe::sphere(vector, number),
                    Probe::cuboid(vector, self.vector()),
                    Probe::capsule(vector, number, self.number()),
                ];
                let probe = self.rng.choice(probes).unwrap();
                let hit = rig.physics.cast(probe, self.vector() - 1.0);
                assert!(hit.iter().all(|hit| hit.normal.is_normalized()));
                return format!("{hit:?} {:?}", rig.physics.overlap(probe));
            }
        }
        String::new()
    }
}

/// Returns all that could be seen. `like_editor` adds what only the editor does.
fn play(seed: u64, absurdity: f32, like_editor: bool) -> Vec<String> {
    let rng = Rng::with_seed(seed);
    let (mut dice, mut rig, mut seen) = (Dice { rng, absurdity }, Rig::floored(), Vec::new());
    for _ in 0..8 {
        rig.cube((dice.vector() * 2.0).into());
    }
    for frame in 0..100 {
        let mut call = |rig: &mut Rig| {
            seen.extend((0..dice.rng.u8(0..4)).map(|_| dice.edit(rig)));
            if like_editor {
                let count = rig.space.entities().len();
                rig.space.transforms_mut(0..count);
                (0..count).for_each(|slot| _ = rig.restyle(slot as Slot));
            }
        };
        if frame % 5 != 0 {
            rig.step(&mut call);
        }
        rig.show((frame % 7) as f32 / 7.0);
        rig.update(&mut call);
        rig.sync();
        let slots = 0..rig.space.entities().len() as Slot;
        if like_editor {
            rig.sync();
            rig.physics.outlines(&rig.space, slots.clone());
            rig = rig.clone();
        }
        let facts: Vec<_> = slots.map(|slot| rig.physics.body_facts(slot)).collect();
        for body in facts.iter().map(|body| format!("{body:?}")) {
            let is_finite = !body.contains("NaN") && !body.contains("inf");
            assert!(is_finite, "seed {seed}, frame {frame}: {body}");
        }
        let signals = std::mem::take(&mut rig.signals);
        let transforms = rig.space.transforms();
        seen.push(format!("{facts:?} {signals:?} {transforms:?}"));
    }
    seen
}

#[test]
fn stamps_extra_syncs_and_clones_change_nothing() {
    for seed in 0..6 {
        let [game, editor] = [false, true].map(|like_editor| play(seed, 0.0, like_editor));
        for (game, editor) in game.iter().zip(&editor) {
            assert_eq!(game, editor, "seed {seed}");
        }
    }
}

#[test]
fn absurd_numbers_leave_every_body_finite() {
    for seed in (0..12).chain([41, 91]) {
        play(seed, 0.15, true);
    }
}

#[test]
fn an_entity_with_no_usable_place_is_left_out_until_it_has_one() {
    let mut rig = Rig::floored();
    rig.transform(0).translation.x = f32::NAN;
    assert_eq!(rig.below(0.0, 0.0), None);
    assert_eq!(rig.physics.take_problems().len(), 1);
    rig.transform(0).translation.x = 0.0;
    assert!(rig.below(0.0, 0.0).is_some());
}

#[test]
fn a_very_deep_chain_overflows_no_stack() {
    let mut rig = Rig::default();
    for slot in 0..50_000_u32 {
        (rig.space).link(slot, Entity(u64::from(slot) + 1), slot.wrapping_sub(1));
    }
    rig.collider(49_999);
    rig.sync();
    rig.transform(0).translation.x = 3.0;
    assert!(rig.below(3.0, 0.0).is_some());
}
