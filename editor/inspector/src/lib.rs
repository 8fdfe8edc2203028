//! The inspector: draws the selection's [forms](tenon_form) with egui.
//!
//! It reads a [`View`](tenon_core::View) and pushes commands.
//!
//! ```
//! # egui::__run_test_ui(|ui| {
//! let mut commands = Vec::new();
//! tenon_inspector::Inspector::default().ui(ui, &tenon_core::View::default(), &mut commands);
//! assert!(commands.is_empty());
//! # });
//! ```

mod add;
mod block;
mod collections;
mod color;
mod control;
mod entry;
mod fields;
mod header;
mod inspector;
mod mixer;
mod pages;
mod panel;
mod picker;
mod preview;
mod references;
mod row;
mod state;
#[cfg(test)]
mod tests;
mod unused;

pub use inspector::{Inspector, Request};
