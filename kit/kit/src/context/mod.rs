//! The world as a hook sees it.

/// Lines of a hook as a doctest. It has `cx`, an entity `other`, and a component, a resource and an event.
macro_rules! example {
    ($($line:literal),+) => {
        concat!(
            "\n```\n# use tenon_kit::prelude::*;\n",
            "# #[derive(ComponentPlugin)] struct Enemy { health: i32 }\n",
            "# #[derive(Resource)] struct Score { points: u32 }\n",
            "# #[derive(Event)] struct Alarm { at: Vec3 }\n",
            "# fn hook(cx: &mut Context, other: Entity) {\n",
            $($line, "\n",)+
            "# }\n```"
        )
    };
}

mod borrowing;
mod builtins;
mod data;
mod effects;
mod enabling;
mod entities;
mod game;
mod input;
mod instances;
mod models;
mod physics;
mod random;
mod saves;
mod transforms;
mod tweens;

use std::any::TypeId;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use tenon_schema::{
    Color, Entity, EntityRef, HookName, Host, HostError, Input, Marker, MarkerShape, Mode, Slot,
    Space,
};

pub use self::random::RandomRange;
use crate::Ref;
use crate::runtime::{RowHead, RuntimeState};

/// Everything that a hook can read and change: its own entity, the rest of the scene, other
/// plugins, time and chance. It behaves the same in the editor and in the game.
pub struct Context<'w> {
    pub(crate) state: &'w RuntimeState,
    pub(crate) space: &'w mut Space,
    pub(crate) host: RefCell<&'w mut dyn Host>,
    /// The entity whose hook is running.
    pub(crate) slot: Slot,
    /// The instances that `with` is in, outermost first.
    calls: Vec<&'w RowHead>,
    /// Fetched once a pass, and only if a hook asks.
    input: OnceCell<Rc<Input>>,
}

/// Something that names an entity: an [`Entity`], an [`EntityRef`], or a reference to either or to a
/// borrowed instance.
pub trait Target {
    /// The entity's id.
    fn id(&self) -> Entity;

    #[doc(hidden)]
    #[inline]
    fn slot(&self, space: &Space) -> Option<Slot> {
        space.slot(self.id())
    }

    /// Keeps the name of the field that it came from, for a fault's message.
    #[doc(hidden)]
    #[inline(always)]
    fn reference(&self) -> EntityRef {
        self.id().into()
    }
}

impl Target for Entity {
    #[inline]
    fn id(&self) -> Entity {
        *self
    }
}

impl Target for &Entity {
    #[inline]
    fn id(&self) -> Entity {
        **self
    }
}

macro_rules! reference_targets {
    ($($ty:ty),*) => {$(
        impl Target for $ty {
            #[inline]
            fn id(&self) -> Entity {
                EntityRef::id(self.reference())
            }

            #[inline]
            fn reference(&self) -> EntityRef {
                let reference: &EntityRef = self;
                *reference
            }
        }
    )*};
}
reference_targets!(EntityRef, &EntityRef);

impl<T: ?Sized> Target for &Ref<'_, T> {
    #[inline]
    fn id(&self) -> Entity {
        self.head.entity
    }

    #[inline]
    fn slot(&self, _: &Space) -> Option<Slot> {
        (self.head.slot != Space::NO_SLOT).then_some(self.head.slot)
    }
}

impl<'w> Context<'w> {
    pub(crate) fn new(
        state: &'w RuntimeState,
        space: &'w mut Space,
        host: &'w mut dyn Host,
    ) -> Self {
        Self {
            state,
            space,
            host: RefCell::new(host),
            slot: Space::NO_SLOT,
            calls: Vec::new(),
            input: OnceCell::new(),
        }
    }

    /// Called by a default hook that runs often, so that it is skipped from now on.
    #[inline(always)]
    pub(crate) fn note_unused<T: ?Sized + 'static>(&self, hook: HookName) {
        self.note_unused_by(const { &TypeId::of::<T>() }, hook);
    }

    #[inline(never)]
    fn note_unused_by(&self, type_id: &TypeId, hook: HookName) {
        let running = self
            .state
            .pools
            .get(self.state.cursor.get().type_index as usize);
        if let Some(pool) = running.filter(|pool| pool.type_id == *type_id) {
            pool.note_unused(hook);
        }
    }

    /// Whether the game is running, as opposed to being edited.
    #[doc = example!("let brightness = if cx.is_playing() { 1.0 } else { 0.2 };")]
    pub fn is_playing(&self) -> bool {
        self.state.mode == Mode::Play
    }

    /// Seconds of play so far, counting the current step. 0 outside play.
    #[doc = example!("cx.transform_mut().translation.y = cx.time().sin();")]
    #[inline]
    pub fn time(&self) -> f32 {
        self.state.clock.elapsed as f32
    }

    /// Like [`time`](Self::time), and still precise after hours.
    #[doc = example!("let hour_of_day = (cx.time_f64() / 60.0) % 24.0;")]
    #[inline]
    pub fn time_f64(&self) -> f64 {
        self.state.clock.elapsed
    }

    /// How many frames have finished.
    #[doc = example!("let is_time_to_think = cx.frame() % 10 == 0;")]
    #[inline]
    pub fn frame(&self) -> u64 {
        self.state.clock.frame
    }

    /// The bytes of a file at a project-relative path under `assets/`.
    #[doc = example!(r#"let bytes = cx.read_asset("assets/map.txt").unwrap_or_default();"#)]
    pub fn read_asset(&self, path: impl AsRef<str>) -> Result<Vec<u8>, HostError> {
        self.host.borrow_mut().read_asset(path.as_ref())
    }

    /// Changes to the scene at a project-relative path once this frame ends. Resources survive.
    #[doc = example!(r#"cx.load_scene("scenes/level-2.scene.json").expect("the next level is there");"#)]
    pub fn load_scene(&mut self, path: impl AsRef<str>) -> Result<(), HostError> {
        self.host.get_mut().load_scene(path.as_ref())
    }

    /// Starts the running scene again once this frame ends, as [`load_scene`](Self::load_scene) would.
    #[doc = example!(r#"cx.reload_scene().expect("the scene is still there");"#)]
    pub fn reload_scene(&mut self) -> Result<(), HostError> {
        self.host.get_mut().reload_scene()
    }

    /// The entities that are selected in the editor. The game has none.
    #[doc = example!("cx.selection().into_iter().for_each(|chosen| cx.set_position(chosen, Vec3::ZERO));")]
    pub fn selection(&self) -> Vec<Entity> {
        self.host.borrow_mut().selection()
    }

    /// Replaces the editor's selection.
    #[doc = example!("cx.select(cx.entities_with::<Enemy>());")]
    pub fn select(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.host
            .get_mut()
            .select(self.space, entities.into_iter().collect());
    }

    /// Draws a line in world space for one frame. Only the editor shows it.
    #[doc = example!("cx.debug_line(cx.position(), cx.position_of(other), Color::RED);")]
    pub fn debug_line(&self, from: Vec3, to: Vec3, color: Color) {
        self.host.borrow_mut().draw(Marker {
            shape: MarkerShape::Polyline(vec![from, to]),
            color,
        });
    }

    /// Draws text at a point in world space for one frame. Only the editor shows it.
    #[doc = example!("cx.debug_text(cx.position() + Vec3::Y, cx.name(), Color::WHITE);")]
    pub fn debug_text(&self, position: Vec3, text: impl Into<String>, color: Color) {
        self.host.borrow_mut().draw(Marker {
            shape: MarkerShape::Text((position, text.into())),
            color,
        });
    }
}
