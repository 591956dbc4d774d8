//! The programs service: albums, recordings and the player.
//!
//! The [`player`] is a pure state machine, and the [`player_task`] alone changes it. After each
//! change the player task starts and ends tasks to match it: one that sounds the present part, and one
//! for each album whose parts are in the [`making`].

mod audio;
mod files;
mod making;
mod player;
mod player_task;
mod recording;
mod service;
mod store;
mod ticket;

use tonic::service::Routes;
use vox_proto::programs::ProgramsServiceServer;
use vox_runtime::{Context, Fault};

/// Starts the service. What it was playing is paused, and what it was making goes on.
pub fn start(context: Context) -> Result<Routes, Fault> {
    let (player, maker) = player_task::Handle::spawn(context);
    Ok(Routes::new(ProgramsServiceServer::new(service::Programs { player, maker })))
}
