//! What a guest imports.

use std::fmt;

use crate::{
    Binding, Entity, GameHost, Geometry, Instance, Marker, PhysicsHost, SourceLine, Space,
};

/// The world as a guest sees it during one call.
pub struct Scene<'a> {
    /// Ids, parents and transforms.
    pub space: &'a mut Space,
    /// Everything else.
    pub host: &'a mut dyn Host,
}

impl Scene<'_> {
    /// The same scene, for a shorter time.
    pub fn reborrow(&mut self) -> Scene<'_> {
        Scene {
            space: self.space,
            host: self.host,
        }
    }
}

/// An engine, as guests use it. Functions that take the [`Space`] keep it up to date.
///
/// An entity that does not exist is no error: it has no name, no children and no components.
pub trait Host: GameHost + PhysicsHost {
    /// Makes an empty root entity.
    fn spawn(&mut self, space: &mut Space, name: &str) -> Result<Entity, HostError>;

    /// Makes the entities of a prefab. The guest then binds the instances.
    fn instantiate(&mut self, space: &mut Space, prefab: &str) -> Result<Spawned, HostError>;

    /// Dooms an entity and its descendants, and returns them, children first.
    fn destroy(&mut self, space: &mut Space, entity: Entity) -> Vec<Entity>;

    /// Makes `entity` the last child of `parent`, or a root. Its local transform stays.
    fn set_parent(
        &mut self,
        space: &mut Space,
        entity: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HostError>;

    /// An entity's children, or the roots, in order.
    fn children(&mut self, space: &Space, parent: Option<Entity>) -> Vec<Entity>;

    /// An entity's name.
    fn name(&mut self, space: &Space, entity: Entity) -> Option<String>;

    /// Renames an entity.
    fn set_name(&mut self, space: &Space, entity: Entity, name: &str) -> Result<(), HostError>;

    /// Up to `limit` entities called `name`, in the order that they got it.
    fn find(&mut self, space: &Space, name: &str, limit: u32) -> Vec<Entity>;

    /// A built-in component, [packed](crate::pack_value).
    fn builtin(&mut self, space: &Space, entity: Entity, type_name: &str) -> Option<Vec<u8>>;

    /// Adds, replaces or removes a built-in component.
    fn set_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        type_name: &str,
        packed: Option<&[u8]>,
    ) -> Result<(), HostError>;

    /// Replaces the mesh that an instance generates. The host reports a bad one.
    fn set_geometry(&mut self, space: &Space, instance: Instance, geometry: Option<Geometry>);

    /// Replaces an instance's editor representation.
    fn set_markers(&mut self, space: &Space, instance: Instance, markers: Vec<Marker>);

    /// Draws in world space, until the next frame.
    fn draw(&mut self, marker: Marker);

    /// The bytes of a file under `assets/`.
    fn read_asset(&mut self, path: &str) -> Result<Vec<u8>, HostError>;

    /// Changes to another scene once this frame ends.
    fn load_scene(&mut self, path: &str) -> Result<(), HostError>;

    /// The entities that are selected in the editor.
    fn selection(&mut self) -> Vec<Entity>;

    /// Replaces the editor's selection.
    fn select(&mut self, space: &Space, entities: Vec<Entity>);
}

/// A request that the host refused. The guest goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostError {
    /// The entity, type or file does not exist.
    NotFound(String),
    /// The request makes no sense, or is not allowed.
    Refused(String),
    /// A limit was reached.
    Limit(String),
}

impl fmt::Display for HostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::NotFound(message) | Self::Refused(message) | Self::Limit(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for HostError {}

/// A prefab that was just instantiated.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawned {
    /// Its root.
    pub root: Entity,
    /// All its entities, parents first.
    pub entities: Vec<Entity>,
    /// The instances that the calling guest is to make.
    pub bindings: Vec<Binding>,
}

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the usual log levels")]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// A message from a plugin.
#[derive(Clone, Debug, PartialEq)]
pub struct LogRecord {
    /// How much it matters.
    pub level: Level,
    /// The text.
    pub message: String,
    /// The line that logged it.
    pub source: Option<SourceLine>,
}
