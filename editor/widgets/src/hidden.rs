//! The entities that the hierarchy hides or locks in the viewport.

use tenon_core::Outline;
use tenon_schema::{Entity, FastSet};

/// What the user has put out of the way while editing. It is not saved, and the game ignores it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HiddenAndLocked {
    /// These and their descendants are not drawn.
    pub hidden: FastSet<Entity>,
    /// These and their descendants cannot be picked or moved in the viewport.
    pub locked: FastSet<Entity>,
}

impl HiddenAndLocked {
    /// Whether `entity` or an ancestor is hidden.
    pub fn hides(&self, outline: &Outline, entity: Entity) -> bool {
        covers(&self.hidden, outline, entity)
    }

    /// Whether `entity` or an ancestor is locked.
    pub fn locks(&self, outline: &Outline, entity: Entity) -> bool {
        covers(&self.locked, outline, entity)
    }
}

fn covers(set: &FastSet<Entity>, outline: &Outline, entity: Entity) -> bool {
    !set.is_empty()
        && std::iter::successors(Some(entity), |&at| outline.get(at)?.parent)
            .any(|at| set.contains(&at))
}
