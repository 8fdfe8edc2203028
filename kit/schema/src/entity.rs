//! Entity ids.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::ParseIntError;
use std::str::FromStr;

/// The stable id of an entity: the same in the scene file, the editor and the game.
///
/// It is written as 16 hexadecimal digits. Ids with the top bit set belong to entities that code
/// spawned, and are never stored.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub u64);

impl Entity {
    /// No entity.
    pub const NONE: Self = Self(0);
    /// Set in the id of every entity that no document holds.
    pub const SPAWNED_BIT: u64 = 1 << 63;

    /// `None` for [`Entity::NONE`].
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    /// Whether code spawned this entity, so that no document holds it.
    pub fn is_spawned(self) -> bool {
        self.0 & Self::SPAWNED_BIT != 0
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({self})")
    }
}

impl FromStr for Entity {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// An attribute that points at an entity, or at nothing.
///
/// It survives renaming and reparenting. Read it with `cx.resolve(reference)`, which gives `None`
/// once the target is gone.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let unset = EntityRef::default();
/// assert_eq!(unset.id(), Entity::NONE);
/// ```
#[derive(Clone, Copy, Default)]
pub struct EntityRef {
    pub(crate) entity: Entity,
    /// Only for messages. It is no part of the value.
    pub(crate) field: Option<&'static &'static str>,
}

impl EntityRef {
    /// The id that is pointed at, whether or not that entity exists.
    #[inline]
    pub fn id(self) -> Entity {
        self.entity
    }

    /// The field that it was read from, such as `Turret.target`, unless code has made it.
    pub fn field(self) -> Option<&'static str> {
        self.field.copied()
    }
}

impl From<Entity> for EntityRef {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self {
            entity,
            field: None,
        }
    }
}

impl PartialEq for EntityRef {
    fn eq(&self, other: &Self) -> bool {
        self.entity == other.entity
    }
}

impl Eq for EntityRef {}

impl Hash for EntityRef {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.entity.hash(hasher);
    }
}

impl fmt::Debug for EntityRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityRef").field(&self.entity).finish()
    }
}
