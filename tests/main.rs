//! End-to-end tests: the real `tenon` binary, cargo, wasmtime and native games.
//!
//! They are one program, since each program would link the whole editor again.

mod support;

mod animation;
mod asset_files;
mod check;
mod commands;
mod context;
mod controls;
mod curves;
mod data_assets;
mod differential;
mod discovery;
mod drive;
mod export;
mod extensions;
mod faults;
mod fuzz;
mod game_ui;
mod input;
mod install;
mod interfaces;
mod joints;
mod layout;
mod layouts;
mod level_design;
mod lifecycle;
mod migration;
mod models;
mod panels;
mod physics;
mod promises;
mod references;
mod reload;
mod remote;
mod sample;
mod shaders;
mod shortcuts;
mod tower_defence;
mod tutorial;
mod tweens;
mod verify;
mod window;
