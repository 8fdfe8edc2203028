//! The WIT as Rust traits. `wit/` is the specification of every call.

mod calls;
mod fault;
mod game;
mod guest;
mod host;
mod physics;

pub(crate) use calls::declare_calls;
pub use fault::{Cursor, Fault, FaultCause, HookName};
pub use game::{GameHost, Playback, Request, Signal, Sound, Status};
pub use guest::{
    Assignment, Binding, Call, Clock, Column, Guest, Instance, Mode, Pass, Setup, Snapshot, Table,
    ToolHit, ToolInput, ToolPhase, Touched, TypeIndex, TypeUsage,
};
pub use host::{GuestScene, Host, HostError, Level, LogRecord, Spawned};
pub use physics::{Contact, Hit, Motion, PhysicsHost, Probe, ProbeShape, Push, Walk, layer_bits};
