//! Edits: a command, then a patch to the document, then the world and the guests.

mod components;
mod entities;
mod fields;
mod history;
mod prefabs;
mod recorded;
mod scene;
mod sync;

pub(crate) use self::components::is_removable;
pub(crate) use self::history::History;
pub(crate) use self::scene::OpenScene;
pub(crate) use self::sync::{Changer, value_in};
