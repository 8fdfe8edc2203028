//! The WIT as Rust traits. `wit/` is the specification of every call.

mod fault;
mod guest;
mod host;

pub use fault::{Cursor, Fault, FaultCause, HookName};
pub use guest::{
    Assignment, Binding, Call, Clock, Column, Guest, Instance, Mode, Pass, Setup, Snapshot, Table,
    ToolHit, ToolInput, ToolPhase, Touched, TypeIndex, TypeUsage,
};
pub use host::{Host, HostError, Level, LogRecord, Scene, Spawned};
