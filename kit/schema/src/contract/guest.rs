//! What a guest exports.

use glam::Vec3;

use crate::{
    ElementNode, Entity, Excerpt, ExcerptRequest, Fault, GuestScene, MenuRoot, TypeDescriptor,
    Value,
};

/// A type's place in [`Guest::type_names`].
pub type TypeIndex = u32;

/// Plugin code, whether it is linked in or runs in a sandbox.
///
/// After a [`Fault`], a guest must not be called again.
pub trait Guest {
    /// Its types, in the order that they run. No author's code runs.
    fn type_names(&mut self) -> Result<Vec<String>, Fault>;

    /// Describes one type. This evaluates its defaults.
    fn describe(&mut self, type_index: TypeIndex) -> Result<TypeDescriptor, Fault>;

    /// Runs a type's migrate function on the stored values, a map, of version `from`.
    fn migrate(&mut self, type_index: TypeIndex, from: u32, values: Value) -> Result<Value, Fault>;

    /// Called once, before anything below.
    fn begin(&mut self, setup: Setup) -> Result<(), Fault>;

    /// Makes the instances that do not exist yet, and sets the given attributes. No hook runs.
    fn bind(&mut self, scene: GuestScene<'_>, bindings: Vec<Binding>) -> Result<(), Fault>;

    /// Marks instances for removal. No hook runs.
    fn unbind(&mut self, scene: GuestScene<'_>, instances: Vec<Instance>) -> Result<(), Fault>;

    /// Runs the hooks that are due, and reports whether any reached for another instance, or
    /// whether an instance has left whose hooks had derived something.
    fn settle(&mut self, scene: GuestScene<'_>) -> Result<bool, Fault>;

    /// Runs one hook on every instance. Returns the type of each event that the pass delivered.
    fn run(
        &mut self,
        scene: GuestScene<'_>,
        pass: Pass,
        clock: Clock,
    ) -> Result<Vec<TypeIndex>, Fault>;

    /// Runs one hook on one instance, if it exists. With `record`, it reports the instances that
    /// may have changed, and of the hooks that fall due it runs only `on_create`.
    fn call(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        call: Call,
        record: bool,
    ) -> Result<Vec<Touched>, Fault>;

    /// Lets an instance adjust or refuse an edit, without making it.
    fn review_edit(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        edit: Assignment,
    ) -> Result<Result<Value, String>, Fault>;

    /// Whether each item of a menu plugin can be chosen now.
    fn menu_enabled(
        &mut self,
        scene: GuestScene<'_>,
        type_index: TypeIndex,
    ) -> Result<Vec<bool>, Fault>;

    /// An instance's attributes, followed by its runtime state if `with_state`.
    fn get(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        with_state: bool,
    ) -> Result<Option<Vec<Value>>, Fault>;

    /// Answers each request, with `None` for a part that is not there.
    ///
    /// There are no answers if there is no such instance, or if the guest has only [`Guest::get`].
    fn read(
        &mut self,
        _scene: GuestScene<'_>,
        _instance: Instance,
        _requests: Vec<ExcerptRequest>,
    ) -> Result<Option<Vec<Option<Excerpt>>>, Fault> {
        Ok(None)
    }

    /// One of an instance's [columns](TypeDescriptor::columns), whole and packed, if the guest has
    /// [`Guest::read`].
    fn read_packed(
        &mut self,
        _scene: GuestScene<'_>,
        _instance: Instance,
        _column: u32,
    ) -> Result<Option<Vec<u8>>, Fault> {
        Ok(None)
    }

    /// Sets one attribute of each entity's instance, from packed values of one size. Returns false if
    /// the guest has no such export, and so must be given [bindings](Guest::bind).
    fn write_attribute(
        &mut self,
        _scene: GuestScene<'_>,
        _type_index: TypeIndex,
        _field: u32,
        _entities: &[u64],
        _packed: &[u8],
    ) -> Result<bool, Fault> {
        Ok(false)
    }

    /// Gives it the values that the data asset at `path` sets, or with `None` takes that file away.
    /// For a resource, they are its first values.
    fn set_data(
        &mut self,
        _type_index: TypeIndex,
        _path: &str,
        _values: Option<Vec<Assignment>>,
    ) -> Result<(), Fault> {
        Ok(())
    }

    /// What an instance shows in place of the usual form, if it lays that out itself.
    fn lay_out(
        &mut self,
        _scene: GuestScene<'_>,
        _instance: Instance,
    ) -> Result<Option<Vec<ElementNode>>, Fault> {
        Ok(None)
    }

    /// The types that have an instance on `entity`.
    fn types_on(&mut self, scene: GuestScene<'_>, entity: Entity) -> Result<Vec<TypeIndex>, Fault>;

    /// How much each type is used.
    fn usage(&mut self) -> Result<Vec<TypeUsage>, Fault>;

    /// Stops running one instance's hooks, also if it is made only later.
    fn switch_off(&mut self, scene: GuestScene<'_>, instance: Instance) -> Result<(), Fault>;

    /// All its state, between frames; `None` if it has nothing but attributes.
    fn snapshot(&mut self) -> Result<Option<Snapshot>, Fault>;

    /// Takes over a snapshot that fits its descriptors. No hook runs.
    fn restore(&mut self, scene: GuestScene<'_>, snapshot: Snapshot) -> Result<(), Fault>;
}

/// Whether time passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The editor shows a document.
    #[default]
    Edit,
    /// The game runs, in the editor or on its own.
    Play,
}

/// How a guest starts.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Whether time passes.
    pub mode: Mode,
    /// Seeds its random numbers.
    pub seed: u64,
    /// Types whose hooks must not run.
    pub disabled: Vec<TypeIndex>,
    /// Whether to measure each type's time for [`Guest::usage`].
    pub profile: bool,
}

/// One type on one entity. A resource or a menu plugin is on [`Entity::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    /// The entity.
    pub entity: Entity,
    /// The type.
    pub type_index: TypeIndex,
}

/// A whole, canonical value for one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// The index among the type's attributes.
    pub field: u32,
    /// The value.
    pub value: Value,
}

/// An instance, and the attributes to set on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The instance.
    pub instance: Instance,
    /// The values. Other attributes stay as they are, or start at their defaults.
    pub values: Vec<Assignment>,
}

/// A hook that runs on every instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `on_fixed_update`.
    FixedUpdate,
    /// `on_update`.
    Update,
    /// `on_reload`.
    Reload,
    /// `on_stop` in play, then `on_detach`; all instances on entities are then gone.
    End,
}

/// The time of a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// Seconds that this pass covers.
    pub dt: f32,
    /// Seconds of play, up to the end of this pass.
    pub elapsed: f64,
    /// Frames finished before this one.
    pub frame: u64,
}

/// A hook that runs on one instance.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// It was just made by the user.
    Create,
    /// The action with this index.
    Action(u32),
    /// The action with this index, which takes a toggle's state.
    Toggle((u32, bool)),
    /// The editor changed the attribute with this index.
    EditorChanged(u32),
    /// A menu plugin's values are restored.
    Load,
    /// A menu plugin is about to go.
    Unload,
    /// A scene was loaded or cleared.
    SceneReset,
    /// Play started or stopped.
    PlayModeChanged(bool),
    /// So many seconds passed in edit mode.
    EditorUpdate(f32),
    /// A menu is about to show.
    MenuWillOpen(MenuRoot),
    /// The item with this index got a value.
    MenuDidChange(u32),
    /// The pointer did something in the viewport.
    Tool(ToolInput),
}

/// A click or drag in the viewport, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolInput {
    /// Which part of the gesture this is.
    pub phase: ToolPhase,
    /// Where the ray through the pointer starts.
    pub origin: Vec3,
    /// Its direction, of length one.
    pub direction: Vec3,
    /// The nearest surface under the pointer.
    pub hit: Option<ToolHit>,
}

/// A part of a gesture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolPhase {
    /// The button went down.
    Press,
    /// The pointer moved with the button down.
    Drag,
    /// The button came up.
    Release,
}

/// Where a ray met a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolHit {
    /// Whose surface it is.
    pub entity: Entity,
    /// The point.
    pub point: Vec3,
    /// The surface's direction there, of length one.
    pub normal: Vec3,
}

/// An instance that a recorded call may have changed, made or removed.
#[derive(Clone, Debug, PartialEq)]
pub struct Touched {
    /// The instance.
    pub instance: Instance,
    /// Its attributes before the call, `None` if the call made it, and none if the call removed it.
    pub before: Option<Vec<Value>>,
}

/// How much one type is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TypeUsage {
    /// How many instances there are.
    pub instances: u32,
    /// Seconds spent in its update passes so far, if profiling is on.
    pub seconds: f64,
}

/// A guest's state between two frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The state of its random numbers.
    pub random: u64,
    /// One for each type that has instances.
    pub tables: Vec<Table>,
}

/// The instances of one type, in the order that they run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The type.
    pub type_index: TypeIndex,
    /// Each row's entity, as its number; 0 for resources, events and menu plugins.
    pub entities: Vec<u64>,
    /// Numbers for the guest's own use, handed back unchanged.
    pub notes: Vec<u32>,
    /// One for each of the descriptor's [columns](TypeDescriptor::columns).
    pub columns: Vec<Column>,
}

/// One field of every row of a [`Table`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// The packed values, one after the other.
    pub bytes: Vec<u8>,
    /// Rows, ascending, that have no value here and keep their initial one.
    pub skipped: Vec<u32>,
}
