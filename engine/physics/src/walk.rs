//! Walks characters: they push bodies and stop each other.

use rapier3d::control::CharacterCollision;
use rapier3d::prelude::{Collider, ColliderHandle, Pose};
use tenon_schema::glam::Vec3;
use tenon_schema::{CharacterController, Entity, HostError, Push, Slot, Walk};

use crate::Physics;
use crate::input::CharacterSettings;
use crate::mirror::MirrorNode;
use crate::queries::split;
use crate::scaled_pose::is_in_range;
use crate::walker::Walker;

/// Metres in one move.
const MAX_STRIDE: f32 = 1e4;
/// Newtons: enough to slide 160 kg at the usual friction.
const STRENGTH: f32 = 800.0;

impl Physics {
    /// How far a character whose feet are at `from` gets along `by`, in an update of `dt` seconds.
    pub fn walk(
        &mut self,
        (slot, entity): (Slot, Entity),
        settings: &CharacterController,
        from: Vec3,
        by: Vec3,
        dt: f32,
    ) -> Result<Walk, HostError> {
        if !from.is_finite() || !by.is_finite() {
            let text = format!("a character needs finite numbers, not a move from {from} by {by}");
            return Err(HostError::Refused(text));
        }
        if !is_in_range(from) {
            return Ok(Walk::default());
        }
        let by = match split(by, MAX_STRIDE) {
            Some((direction, MAX_STRIDE)) => direction * MAX_STRIDE,
            _ => by,
        };
        self.update_index();
        let character = CharacterSettings::from(settings);
        let node = self.mirror.of(slot, entity).filter(|node| node.is_active);
        let scale = node.map_or(Vec3::ONE, |node| node.scaled_pose.scale);
        let walker = Walker::new(&character, scale);
        let ground_contact = node.and_then(MirrorNode::ground_contact);
        let start = match ground_contact.and_then(|contact| self.ride(contact, from)) {
            Some(ride) => self.end_of_ride((entity, &character), &walker, from, &ride),
            None => from,
        };
        let index = &self.index;
        let blocks = |_, collider: &Collider| index.blocks(collider, entity, &character);
        let queries = index.queries(&blocks);
        let stride = walker.stride(&queries, start, by);
        let (feet, ground) = (stride.feet, stride.ground);
        if !is_in_range(feet) {
            return Ok(Walk::default());
        }

        // Sliding along a thing meets it again and again.
        let mut firsts: Vec<CharacterCollision> = Vec::new();
        for bump in stride.bumps {
            if firsts.iter().all(|first| first.handle != bump.handle) {
                firsts.push(bump);
            }
        }
        let hit = |it: &CharacterCollision| {
            let distance = it.character_pos.translation - walker.pose(from).translation;
            index.hit(it.handle, &it.hit, distance.length())
        };
        let hits = firsts.iter().map(hit).collect();
        for bump in firsts.iter().filter(|bump| Some(bump.handle) != ground) {
            self.push_body(bump, by, dt);
        }
        self.stand((slot, entity), walker.pose(feet), feet, ground);
        Ok(Walk {
            moved: feet - from,
            grounded: ground.is_some(),
            hits,
        })
    }

    /// Brings a body up to the character's speed, as far as its strength goes.
    fn push_body(&mut self, bump: &CharacterCollision, by: Vec3, dt: f32) {
        let Some(slot) = self.mirror[self.index.slot(bump.handle)].owner else {
            return;
        };
        let node = &self.mirror[slot];
        let (entity, settings) = (node.entity, node.components.body.as_ref());
        let away = -bump.hit.normal1.with_y(0.0).normalize_or_zero();
        let lag = (by / dt - self.motion(slot, entity, settings).velocity).dot(away);
        if let Some(settings) = settings.filter(|it| !it.kinematic && lag > 0.0 && dt > 0.0) {
            let impulse = away * (lag * settings.mass).min(STRENGTH * dt);
            let pushed = self.pushes.entry((slot, entity)).or_default();
            pushed.add(Push::Impulse(impulse));
        }
    }

    /// Moves its capsule at once, so that the next character to walk meets it there.
    fn stand(
        &mut self,
        (slot, entity): (Slot, Entity),
        pose: Pose,
        feet: Vec3,
        ground: Option<ColliderHandle>,
    ) {
        let ground_contact = ground.map(|handle| {
            Box::new(self.ground_contact_on(self.index.slot(handle), feet, self.in_step))
        });
        let Some(node) = self.mirror.get_mut(slot).filter(|it| it.entity == entity) else {
            return;
        };
        if let (Some(body), [_, Some(capsule)]) = (&mut node.body, &node.parts)
            && let Some(handle) = capsule.indexed
        {
            body.ground_contact = ground_contact;
            self.index.place(handle, pose, false);
            self.index.walkers.add(slot);
            self.riders.add(slot);
        }
    }
}
