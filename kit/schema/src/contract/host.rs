//! What a guest imports.

use std::fmt;

use super::calls::declare_calls;
use crate::{
    Binding, Entity, ErasedBuiltin, GameHost, Geometry, Instance, Marker, PhysicsHost, SourceLine,
    Space, TweenHost,
};

/// The world as a guest sees it during one call.
pub struct GuestScene<'a> {
    /// Ids, parents and transforms.
    pub space: &'a mut Space,
    /// Everything else.
    pub host: &'a mut dyn Host,
}

impl GuestScene<'_> {
    /// The same scene, for a shorter time.
    pub fn reborrow(&mut self) -> GuestScene<'_> {
        GuestScene {
            space: self.space,
            host: self.host,
        }
    }
}

/// The table of the `scene` calls that need only forwarding; see `calls.rs`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_scene_calls {
    ($macro:ident) => {
        $macro! {
            scene:

            /// An entity's children, or the roots, in order.
            fn children(&space, parent: Option<Entity>) -> Vec<Entity>;

            /// An entity's name.
            fn name(&space, entity: Entity) -> Option<String>;

            /// Renames an entity.
            fn set_name(&space, entity: Entity, name: &str) -> Result<(), HostError>;

            /// Up to `limit` entities called `name`, in the order that they got it.
            fn find(&space, name: &str, limit: u32) -> Vec<Entity>;

            /// Draws in world space, until the next frame.
            fn draw(marker: Marker);

            /// Changes to another scene once this frame ends.
            fn load_scene(path: &str) -> Result<(), HostError>;

            /// Starts the running scene again once this frame ends.
            fn reload_scene() -> Result<(), HostError>;

            /// The entities that are selected in the editor.
            fn selection() -> Vec<Entity>;

            /// Replaces the editor's selection.
            fn select(&space, entities: Vec<Entity>);
        }
    };
}

/// The engine, as guests use it. Functions that take the [`Space`] keep it up to date.
///
/// An entity that does not exist is no error: it has no name, no children and no components.
pub trait Host: GameHost + PhysicsHost + TweenHost {
    with_scene_calls!(declare_calls);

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

    /// A built-in component, packed in its current [layout](crate::BuiltinId::layout).
    fn builtin(&mut self, space: &Space, entity: Entity, layout: &str) -> Option<Vec<u8>>;

    /// Adds, replaces or removes a built-in component, packed in its current layout.
    fn set_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        layout: &str,
        packed: Option<&[u8]>,
    ) -> Result<(), HostError>;

    /// Copies a built-in component into `component`. A host that holds it need not pack it.
    fn read_builtin(&mut self, space: &Space, entity: Entity, component: &mut dyn ErasedBuiltin) {
        let packed = self.builtin(space, entity, component.id().layout());
        component.set_packed(packed.as_deref());
    }

    /// Adds, replaces or removes a built-in component, which it may take out of `component`.
    fn write_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        component: &mut dyn ErasedBuiltin,
    ) -> Result<(), HostError> {
        let (layout, packed) = (component.id().layout(), component.packed());
        self.set_builtin(space, entity, layout, packed.as_deref())
    }

    /// Replaces the mesh that an instance generates. The host reports a bad one.
    fn set_geometry(&mut self, space: &Space, instance: Instance, geometry: Option<Geometry>);

    /// Replaces an instance's editor representation.
    fn set_markers(&mut self, space: &Space, instance: Instance, markers: Vec<Marker>);

    /// The bytes of a file under `assets/`.
    fn read_asset(&mut self, path: &str) -> Result<Vec<u8>, HostError>;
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
