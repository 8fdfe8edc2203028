//! The panels that the window draws itself. Each reads the view, and asks for actions.

mod assets;
mod console;
mod hierarchy;
pub mod plugins;
pub mod shelves;
pub mod tools;

pub use assets::AssetBrowser;
pub use console::ConsolePanel;
pub use hierarchy::{HierarchyPanel, descend};
