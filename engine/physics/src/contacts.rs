//! Turns rapier's events about pairs of shapes into signals about pairs of entities.

use std::collections::hash_map::Entry;
use std::sync::{Mutex, PoisonError};

use rapier3d::prelude::{
    Collider, ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBody,
    RigidBodySet, SoftBodySet, SoftBodyTearEvent,
};
use tenon_schema::glam::Vec3;
use tenon_schema::{Contact, Entity, FastMap, Signal};

/// The entities that a collider belongs to. It travels in the collider's user data.
#[derive(Clone, Copy)]
pub(crate) struct ColliderEntities {
    pub(crate) entity: Entity,
    /// The entity of its body, or with no body, its own.
    pub(crate) body: Entity,
}

impl From<ColliderEntities> for u128 {
    fn from(side: ColliderEntities) -> Self {
        Self::from(side.body.0) << 64 | Self::from(side.entity.0)
    }
}

impl From<&Collider> for ColliderEntities {
    fn from(collider: &Collider) -> Self {
        Self {
            entity: Entity(collider.user_data as u64),
            body: Entity((collider.user_data >> 64) as u64),
        }
    }
}

#[derive(Clone, Copy)]
struct ActiveContact {
    sides: [ColliderEntities; 2],
    trigger: bool,
}

/// Where two solids met. The normal points at the first.
#[derive(Clone, Copy, Default)]
struct Impact {
    point: Vec3,
    normal: Vec3,
    impulse: f32,
}

impl ActiveContact {
    /// Each entity that hears of it, and what it hears.
    fn contacts(self, impact: Impact) -> impl Iterator<Item = (Entity, Contact)> {
        let [first, second] = self.sides;
        let views = [
            (first, second, impact.normal),
            (second, first, Vec3::ZERO - impact.normal),
        ];
        views.into_iter().flat_map(move |(own, other, normal)| {
            let contact = Contact {
                other: other.body,
                trigger: self.trigger,
                point: impact.point,
                normal,
                impulse: impact.impulse,
            };
            let body = (own.body != own.entity).then_some((own.body, contact));
            std::iter::once((own.entity, contact)).chain(body)
        })
    }
}

type ColliderPair = [ColliderHandle; 2];
/// With no touch, the pair has parted.
type ContactEvent = (ColliderPair, Option<(ActiveContact, Impact)>);

/// The events of one step, in order.
#[derive(Default)]
pub(crate) struct ContactEvents(Mutex<Vec<ContactEvent>>);

impl EventHandler for ContactEvents {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contacts: Option<&ContactPair>,
    ) {
        let mut pair = contacts.map_or([event.collider1(), event.collider2()], |contacts| {
            [contacts.collider1, contacts.collider2]
        });
        let begun = event.started().then(|| {
            let both = pair.map(|handle| &colliders[handle]);
            let touch = ActiveContact {
                sides: both.map(ColliderEntities::from),
                trigger: event.sensor(),
            };
            let impact = contacts.and_then(|contacts| impact(bodies, both, contacts));
            (touch, impact.unwrap_or_default())
        });
        pair.sort_by_key(|handle| handle.into_raw_parts());
        let mut events = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        events.push((pair, begun));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// The impulse comes from the closing speed, since the solver may spread its own over several steps.
fn impact(bodies: &RigidBodySet, both: [&Collider; 2], contacts: &ContactPair) -> Option<Impact> {
    let (manifold, deepest) = contacts.find_deepest_contact()?;
    // The middle of a face that lands flat, rather than one of its corners.
    let touching = manifold.points.iter();
    let touching = touching.filter(|point| point.dist <= deepest.dist + 0.01);
    let (sum, count) = touching.fold((Vec3::ZERO, 0.0), |(sum, count), point| {
        (sum + point.local_p1, count + 1.0)
    });
    let pose = *both[0].position() * manifold.subshape_pos1().copied().unwrap_or_default();
    let (point, normal) = (pose * (sum / count), pose.rotation * -manifold.local_n1);
    let moving = both.map(|collider| bodies.get(collider.parent()?));
    let speed = |body: &RigidBody| body.velocity_at_point(point).dot(normal);
    let [first, second] = moving.map(|body| body.map_or(0.0, speed));
    let dynamic = moving.iter().flatten().filter(|body| body.is_dynamic());
    let inverse_mass: f32 = dynamic.map(|body| body.mass().recip()).sum();
    let bounce = both[0].restitution().max(both[1].restitution());
    let impulse = (second - first).max(0.0) * (1.0 + bounce) / inverse_mass;
    (point.is_finite() && impulse.is_finite()).then_some(Impact {
        point,
        normal,
        impulse,
    })
}

/// The contacts that have begun and not ended.
#[derive(Clone, Default)]
pub(crate) struct Contacts {
    /// Kept since a removed collider can no longer say whose it was.
    touches: FastMap<ColliderPair, ActiveContact>,
    /// How many pairs of shapes join a listener to another entity, as triggers or as solids.
    counts: FastMap<(Entity, Entity, bool), u32>,
}

impl Contacts {
    /// Endings come last, so a shape that takes over from another continues its contact.
    pub(crate) fn announce(&mut self, events: ContactEvents, signals: &mut Vec<(Entity, Signal)>) {
        let events = events.0.into_inner();
        let mut ended = Vec::new();
        for (pair, begun) in events.unwrap_or_else(PoisonError::into_inner) {
            let Some((touch, impact)) = begun else {
                ended.extend(self.touches.remove(&pair));
                continue;
            };
            ended.extend(self.touches.insert(pair, touch));
            for (listener, contact) in touch.contacts(impact) {
                let key = (listener, contact.other, contact.trigger);
                let count = self.counts.entry(key).or_default();
                *count += 1;
                if *count == 1 {
                    signals.push((listener, Signal::ContactBegan(contact)));
                }
            }
        }
        for (listener, contact) in ended.iter().flat_map(|it| it.contacts(Impact::default())) {
            let key = (listener, contact.other, contact.trigger);
            if let Entry::Occupied(mut count) = self.counts.entry(key) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                    signals.push((listener, Signal::ContactEnded(contact)));
                }
            }
        }
    }
}
