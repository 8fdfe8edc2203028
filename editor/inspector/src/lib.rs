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
mod delete_key;
mod entry;
mod fields;
mod graph;
mod grid;
mod header;
mod hsv_picker;
mod inspector;
mod keys;
mod layout;
mod memory;
mod pages;
mod panel;
mod picker;
mod pictures;
mod preview;
mod references;
mod row;
#[cfg(test)]
mod tests;
mod unused;
mod widths;

pub use inspector::{Inspector, InspectorRequest};
