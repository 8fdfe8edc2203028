//! The events that clips send as they pass a moment.

use std::sync::Arc;

use tenon_schema::{
    Assignment, Catalog, ClipEvent, ClipEvents, Entity, Level, Role, Shape, Slot, Value,
};

use super::Animations;
use crate::session::{Faulted, engine_fault};
use crate::{OptionalBuiltin, ResolvedComponent, Session, World};

/// A short clip at a high speed can go round any number of times.
const MAX_EVENTS_A_FRAME: u64 = 100_000;
/// For the labels of those events together.
const MAX_LABEL_BYTES: u64 = 16 << 20;

/// How a clip's time has moved in one frame. Both ends are times that the animator holds, so that
/// rounding can neither skip a moment between two frames nor repeat it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub(super) from: f32,
    pub(super) to: f32,
    /// How often it went over the end of a loop.
    pub(super) wraps: u32,
    pub(super) length: f32,
    pub(super) is_forward: bool,
    /// Whether `from` itself is passed, which it is only when a clip begins.
    pub(super) includes_start: bool,
}

impl Passage {
    /// Seconds of the clip from `time` on to `moment`, in the direction of play.
    fn ahead(&self, time: f32, moment: f32) -> f64 {
        let ahead = f64::from(moment.clamp(0.0, self.length)) - f64::from(time);
        if self.is_forward { ahead } else { -ahead }
    }

    fn was_past(&self, moment: f32) -> bool {
        let ahead = self.ahead(self.from, moment);
        ahead < 0.0 || ahead == 0.0 && !self.includes_start
    }

    pub(super) fn times_past(&self, moment: f32) -> u64 {
        if moment.is_nan() {
            return 0;
        }
        let is_past = self.ahead(self.to, moment) <= 0.0;
        (u64::from(self.wraps) + u64::from(is_past)).saturating_sub(self.was_past(moment).into())
    }

    /// How far it had moved each time that it passed a moment.
    fn distances(&self, moment: f32) -> impl Iterator<Item = f64> {
        let (first, skipped) = (
            self.ahead(self.from, moment),
            u64::from(self.was_past(moment)),
        );
        let length = f64::from(self.length);
        (0..self.times_past(moment)).map(move |round| first + (round + skipped) as f64 * length)
    }
}

/// Sends the events that each slot's clip has passed: by slot, and then in the order of passing.
pub(super) fn send(session: &mut Session, mut passages: Vec<(Slot, Passage)>) -> Faulted<()> {
    passages.sort_unstable_by_key(|(slot, _)| *slot);
    let (mut due, mut count, mut label_bytes) = (Vec::new(), 0, 0);
    for (slot, passage) in passages {
        let World { space, store, .. } = &session.world;
        let (animations, entity) = (&store.features.animator, space.entities()[slot as usize]);
        let mut passed = Vec::new();
        for event in &ClipEvents::column(&store.builtins)[&slot].events {
            let times = passage.times_past(event.seconds);
            if times == 0 || !is_of_current_clip(event, animations, slot) {
                continue;
            }
            count += times;
            label_bytes += times.saturating_mul(event.label.len() as u64);
            if count > MAX_EVENTS_A_FRAME || label_bytes > MAX_LABEL_BYTES {
                let named = session.world.name(entity).map(|name| (entity, name.into()));
                let text = format!(
                    "clips send more than {MAX_EVENTS_A_FRAME} events, or {} MiB of labels, in one frame",
                    MAX_LABEL_BYTES >> 20
                );
                return Err(engine_fault("An animator", named, text));
            }
            passed.extend(
                passage
                    .distances(event.seconds)
                    .map(|distance| (distance, event)),
            );
        }
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, event) in passed {
            match resolved(&session.context.catalog, event, entity) {
                Some(event) => due.push((Entity::NONE, event)),
                None => {
                    let text = format!("A clip sends `{:.200}`, which is no event.", event.event);
                    session.context.note(Level::Warning, text, Some(entity));
                }
            }
        }
    }
    if due.is_empty() {
        Ok(())
    } else {
        session.bind(due)
    }
}

/// A file's first clip has two references.
fn is_of_current_clip(event: &ClipEvent, animations: &Animations, slot: Slot) -> bool {
    let current = animations
        .layers(slot)
        .last()
        .map_or("", |layer| &layer.clip);
    let is_same = |reference: &str| {
        let both = || animations.clip(reference).zip(animations.clip(current));
        reference == current || both().is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    };
    !current.is_empty() && event.clip.path().is_none_or(is_same)
}

fn resolved(catalog: &Catalog, event: &ClipEvent, entity: Entity) -> Option<ResolvedComponent> {
    let position = catalog.position(&event.event)?;
    let descriptor = Some(&catalog.types()[position]).filter(|it| it.role == Role::Event)?;
    let values = descriptor.columns().zip(0..).filter_map(|(column, field)| {
        let is_called = |name: &str| column.name == name || column.was.iter().any(|it| it == name);
        let value = match column.shape {
            Shape::Entity if is_called("entity") => Value::Entity(entity),
            Shape::String if is_called("label") => Value::String(event.label.clone()),
            _ => return None,
        };
        Some(Assignment { field, value })
    });
    let values = values.collect();
    Some(ResolvedComponent { position, values })
}
