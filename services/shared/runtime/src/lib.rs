//! What every process shares: layers, errors, sockets and the log.

mod access;
mod actor;
mod client;
mod context;
mod endpoint;
mod fault;
mod home;
mod json_lines;
mod layers;
pub mod limits;
mod link;
pub mod log;
pub mod own_program;
mod play;
mod process;
mod reason;
mod replies;
mod server;
mod service;
mod service_lock;
pub mod sound_server;
mod source;
pub mod telemetry;
pub mod tls;
pub mod transfer;
mod variables;
mod voicing;

pub use access::{Caller, Grant, Party, Scope, Tokens};
pub use actor::{Actor, Blocking, Job, Mailbox};
pub use client::{Connection, Connections};
pub use context::{Context, blocking};
pub use endpoint::Endpoint;
pub use fault::Fault;
pub use home::Home;
pub use json_lines::JsonLines;
pub use link::Link;
pub use play::{PlayNews, PlaySteps, play};
pub use reason::Reason;
pub use replies::{Answer, Replies, ReplySender};
pub use server::{Port, serve};
pub use service::Service;
pub use service_lock::{Listening, LockHolder, ServiceLock};
pub use source::Source;
pub use variables::Variables;
pub use voicing::{language_of, voicing};
pub use vox_settings::address::{DEFAULT_PORT, Host};

/// This release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
