//! Lays overrides over the items of a list.

use tenon_schema::{FastSet, Shape, Value};

use super::{At, Fitter, UnusedReason, fit_value};
use crate::ItemOverrides;
use crate::items::{ItemTracker, joined, key_path, part_mut, removed_path};

impl<'a> Fitter<'a> {
    /// The list `below`, with each override in the item that it was made for. The paths of what is
    /// set or unused have the indices that are stored.
    pub(super) fn overridden_list(
        &mut self,
        shape: &Shape,
        overrides: ItemOverrides<'a>,
        below: Option<&Value>,
        at: &At,
    ) -> Option<Value> {
        let (definitions, list_path) = (self.definitions, at.path());
        let (base, _) = fit_value(shape, definitions, overrides.base)?;
        let below = below.filter(|_| self.has_layer_below).unwrap_or(&base);
        let (mut tracker, mut parts) = (ItemTracker::new(shape, definitions, &base, below), vec![]);
        for (key, value) in overrides.set {
            let path = key_path(key);
            match tracker.track(&path) {
                Some(part) => parts.push((part.old != path, part, value)),
                None => {
                    let path = removed_path(&list_path, &path);
                    self.leave(&At::Start(&path), value, UnusedReason::ItemGone, None);
                }
            }
        }
        // Of two values for one part, that under the current names wins.
        parts.sort_by_key(|&(has_earlier_name, ..)| has_earlier_name);

        let (mut list, mut filled) = (below.clone(), FastSet::default());
        for (_, part, value) in parts {
            let path = joined(&list_path, &part.old.0);
            let at = At::Start(&path);
            let place = part_mut(shape, definitions, &mut list, &part.new.0);
            let Some((shape, place)) = part.shape.zip(place) else {
                self.leave(&at, value, UnusedReason::NoField, None);
                continue;
            };
            let winner = match filled.contains(&part.new) {
                true => None,
                false => self.winner(shape, &[value], &at),
            };
            if !winner.is_some_and(|winner| std::ptr::eq(winner, value)) {
                self.leave(&at, value, self.reason(shape, value), None);
            }
            if let Some(fitted) = winner.and_then(|it| self.set_value(shape, it, place, &at)) {
                *place = fitted;
                filled.insert(part.new);
            }
        }
        Some(list)
    }
}
