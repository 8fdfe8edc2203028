//! End-to-end tests: the real `tenon` binary, cargo, wasmtime and native games.
//!
//! They are one program, since each program would link the whole editor again.

mod support;

mod commands;
mod context;
mod discovery;
mod extensions;
mod faults;
mod layout;
mod lifecycle;
mod migration;
mod panels;
mod reload;
mod sample;
mod tutorial;
mod verify;
mod window;
