//! The launcher service: starts, steers and stops coding agents.
//!
//! A [`launch`] gives an agent a [`place`], a [`profile`] and an environment, and runs it
//! in a [`terminal`]. Its [`record`] follows the events that conversation passes on.

mod agents;
mod folders;
mod git;
mod launch;
mod place;
mod processes;
mod profile;
mod prune;
mod record;
mod service;
mod session;
mod startup;
mod steering;
mod terminal;

use tonic::service::Routes;
use vox_proto::launcher::LauncherServiceServer;
use vox_runtime::{Context, Fault};

/// Starts the service, with the agents that it had before it last stopped.
pub fn start(context: Context) -> Result<Routes, Fault> {
    Ok(Routes::new(LauncherServiceServer::new(service::Launcher::new(context))))
}
