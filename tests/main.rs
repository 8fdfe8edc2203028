//! End-to-end tests: the real `tenon` binary, cargo, wasmtime and native games.
//!
//! They are one program, since each program would link the whole editor again.

mod support;

mod commands;
mod context;
mod discovery;
mod lifecycle;
mod reload;
mod tutorial;
