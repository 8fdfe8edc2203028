//! What there is to draw in a world, and where. Needs no GPU.
//!
//! [`Stage::sync`] copies what has changed out of a world. The stage keeps no reference to it, so
//! another thread can draw, pick and measure while the world moves on.
//!
//! ```
//! use glam::{Vec2, Vec3};
//! use tenon_assets::Model;
//! use tenon_stage::{View, Stage};
//!
//! let stage = Stage::of_model(Model::placeholder());
//! let view = View::looking_at(Vec3::Z * 3.0, Vec3::ZERO, 1.0);
//! let hit = stage.pick(view.ray(Vec2::splat(0.5))).unwrap();
//! assert_eq!(hit.normal, Vec3::Z);
//! ```

mod appearances;
mod cameras;
mod column;
mod draw;
mod emitters;
mod files;
mod flat;
mod frustum;
mod generated;
mod lights;
mod materials;
mod nodes;
mod octree;
mod parameters;
mod poses;
mod query;
mod sky;
mod stage;
mod sync;
#[cfg(test)]
mod tests;
mod view;
mod widgets;

pub use column::{ColumnCursor, SlotColumn};
pub use draw::{DrawItem, DrawStyle, InstanceMaterial, Placement};
pub use emitters::{Emitter, LIFE_SAMPLES, ShownEmitter};
pub use files::open_assets;
pub use frustum::Frustum;
pub use lights::{Lamp, Sun};
pub use poses::PosePreview;
pub use query::PickHit;
pub use sky::{Sky, StagedEnvironment};
pub use stage::Stage;
pub use tenon_assets::{Aabb, Assets};
pub use tenon_engine::{Emission, ParticleBatch, PlacedWidget, UiState, WidgetTree};
pub use tenon_schema::Ray;
pub use view::{Lens, View, ViewSource};
