//! Runs Tenon plugins in wasmtime.
