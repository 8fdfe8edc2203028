//! The editor's 3D view: its camera, selection, gizmos and markers. Also thumbnails of assets.
//!
//! The renderer draws the stage into a texture, only when the picture has changed. All that lies
//! over it is painted with egui, in points, so it is the same size on any display.
//!
//! ```
//! use tenon_core::Core;
//! use tenon_viewport::Viewport;
//!
//! fn panel(ui: &mut egui::Ui, viewport: &mut Viewport, core: &Core) {
//!     let mut commands = Vec::new();
//!     viewport.ui(ui, &mut core.shown(), &Default::default(), None, &mut commands);
//!     commands.into_iter().for_each(|command| core.send(command));
//! }
//! ```

mod builtin_markers;
mod camera;
mod camera_preview;
mod collider_handles;
mod drop;
mod game_input;
mod gizmo;
mod outlines;
mod overlay;
mod picture;
mod pointer;
mod screen;
mod screen_markers;
mod thumbnails;
mod toolbar;
mod viewport;
mod widget_handles;

pub use game_input::game_has_keys;
pub use gizmo::GizmoMode;
pub use thumbnails::Thumbnails;
pub use toolbar::ViewportSettings;
pub use viewport::{Viewpoint, Viewport};
