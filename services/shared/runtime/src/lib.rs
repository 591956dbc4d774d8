//! What every process shares: layers, errors, sockets and the log.

mod access;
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
mod music_folder;
mod process;
mod reason;
mod server;
mod service;
mod service_lock;
mod short_path;
pub mod sound_server;
mod source;
pub mod telemetry;
pub mod tls;
pub mod transfer;
mod variables;
mod voicing;

pub use access::{Caller, Grant, Party, Scope, Tokens};
pub use client::Connection;
pub use context::{Context, blocking};
pub use endpoint::Endpoint;
pub use fault::Fault;
pub use home::Home;
pub use link::Link;
pub use music_folder::music_folder;
pub use reason::Reason;
pub use server::{Port, serve};
pub use service::Service;
pub use service_lock::{Listening, LockHolder, ServiceLock};
pub use short_path::short_path;
pub use source::Source;
pub use variables::Variables;
pub use voicing::voicing;
pub use vox_settings::address::{DEFAULT_PORT, Host};

/// This release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
