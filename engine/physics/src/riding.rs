//! Carries characters with the ground that they stand on.
//!
//! A walk sees the ground where it was before the update, so it would always be one move late.
//! Characters therefore follow as soon as physics learns that their ground has moved.

use rapier3d::prelude::Collider;
use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, Slot, Space};

use crate::Physics;
use crate::input::CharacterSettings;
use crate::mirror::{MirrorChanges, MirrorNode};
use crate::walker::Walker;

/// Where a character last stood.
#[derive(Clone)]
pub(crate) struct GroundContact {
    ground: (Slot, Entity),
    feet: Vec3,
    /// The same point, relative to the ground's pose.
    on_ground: Vec3,
    /// Whether it walked there in a fixed update.
    walks_in_steps: bool,
}

/// How far a character's ground has taken it.
pub(crate) struct Ride {
    /// The ground's body, or with no body, its own slot.
    carrier: Slot,
    by: Vec3,
}

impl MirrorNode {
    pub(crate) fn ground_contact(&self) -> Option<&GroundContact> {
        self.body.as_ref()?.ground_contact.as_deref()
    }
}

impl Physics {
    pub(crate) fn ground_contact_on(
        &self,
        ground: Slot,
        feet: Vec3,
        walks_in_steps: bool,
    ) -> GroundContact {
        GroundContact {
            ground: (ground, self.mirror[ground].entity),
            feet,
            on_ground: (self.mirror.world_pose(ground).pose).inverse_transform_point(feet),
            walks_in_steps,
        }
    }

    fn carrier(&self, ground_contact: &GroundContact) -> Option<Slot> {
        let (slot, entity) = ground_contact.ground;
        let ground = self.mirror.of(slot, entity).filter(|node| node.is_active)?;
        Some(ground.owner.unwrap_or(slot))
    }

    /// `None` if the ground is where it was, or code has put the character elsewhere.
    pub(crate) fn ride(&self, ground_contact: &GroundContact, from: Vec3) -> Option<Ride> {
        let carrier = self.carrier(ground_contact)?;
        let pose = self.mirror.world_pose(ground_contact.ground.0).pose;
        let has_moved =
            pose.inverse_transform_point(ground_contact.feet) != ground_contact.on_ground;
        let has_stayed = from.abs_diff_eq(ground_contact.feet, 1e-3 + from.length() * 1e-6);
        (has_moved && has_stayed).then(|| Ride {
            carrier,
            by: pose * ground_contact.on_ground - from,
        })
    }

    /// Where a ride ends. Neither the carrier nor its other riders are in the way.
    pub(crate) fn end_of_ride(
        &self,
        (entity, character): (Entity, &CharacterSettings),
        walker: &Walker,
        from: Vec3,
        ride: &Ride,
    ) -> Vec3 {
        let (index, carrier) = (&self.index, self.mirror[ride.carrier].entity);
        let blocks = |handle, collider: &Collider| {
            let ground_contact = || self.mirror[index.slot(handle)].ground_contact();
            index.blocks(collider, entity, character)
                && index.is_other(collider, carrier)
                && ground_contact().and_then(|it| self.carrier(it)) != Some(ride.carrier)
        };
        walker.slide(&index.queries(&blocks), from, ride.by).feet
    }

    /// Carries characters with the ground that code has moved since the frame's last step. It expects
    /// a [`sync`](Self::sync) since the world last changed.
    pub fn carry_riders(&mut self, space: &mut Space) {
        self.carry(space, false);
    }

    /// With `in_step`, the move is part of a fixed step, and is smoothed as the ground's is.
    pub(crate) fn carry(&mut self, space: &mut Space, in_step: bool) {
        let riders = self.riders.slots().to_vec();
        self.riders.clear();
        let mut carried = MirrorChanges::default();
        for slot in riders {
            let Some(ground_contact) = self.mirror.get(slot).and_then(MirrorNode::ground_contact)
            else {
                continue;
            };
            // One that walks in the frame's update catches up with the steps there.
            if (ground_contact.walks_in_steps || !in_step)
                && self.carry_one(space, slot, in_step).is_some()
            {
                carried.dirty.push(slot);
            }
            self.riders.add(slot);
        }
        self.reconcile(carried);
    }

    fn carry_one(&mut self, space: &mut Space, slot: Slot, in_step: bool) -> Option<()> {
        let node = &self.mirror[slot];
        let (character, body) = (node.components.character?, node.body.as_ref()?);
        let (ground_contact, from) = (node.ground_contact()?.clone(), body.pose.translation);
        let (entity, parent_pose) = (node.entity, body.parent_pose);
        let ride = self.ride(&ground_contact, from)?;
        let walker = Walker::new(&character, node.scaled_pose.scale);
        self.update_index();
        let feet = self.end_of_ride((entity, &character), &walker, from, &ride);
        let by = parent_pose.local_vector(feet - from);
        let glides = in_step && self.mirror[ride.carrier].body.is_some();
        let ground_contact =
            self.ground_contact_on(ground_contact.ground.0, feet, ground_contact.walks_in_steps);

        let node = &mut self.mirror[slot];
        node.transforms.shift(space, slot, by, glides);
        (node.is_dirty, node.was_moved) = (true, true);
        node.body.as_mut()?.ground_contact = Some(Box::new(ground_contact));
        Some(())
    }
}
