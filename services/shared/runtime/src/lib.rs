//! What every process shares: layers, errors, sockets and the log.

mod access;
mod address;
mod client;
mod context;
mod endpoint;
mod fault;
mod home;
mod layers;
pub mod limits;
mod link;
pub mod lock;
pub mod log;
pub mod memory;
mod process;
mod reason;
mod seat;
mod server;
mod service;
mod short_path;
mod source;
pub mod telemetry;
pub mod tls;
mod voicing;

pub use access::{Caller, Grant, Party, Scope, Tokens};
pub use address::{DEFAULT_PORT, Host};
pub use client::Connection;
pub use context::{Context, blocking};
pub use endpoint::Endpoint;
pub use fault::Fault;
pub use home::Home;
pub use link::Link;
pub use reason::Reason;
pub use seat::{Listening, Occupant, Seat};
pub use server::{Port, serve};
pub use service::Service;
pub use short_path::short_path;
pub use source::Source;
pub use voicing::voicing;

/// This release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
