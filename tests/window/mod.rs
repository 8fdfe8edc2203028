//! The window against the real core, driven by pointer and keyboard.

mod assets;
mod desktop;
mod files;
mod forms;
mod harness;
mod hierarchy;
mod menus;
mod play;
mod plugins;
mod projects;
mod remote;
mod tabs;
mod widgets;
