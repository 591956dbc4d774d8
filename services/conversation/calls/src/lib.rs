//! Live voice calls about the work.
//!
//! The [`call_manager`] starts a [`call`], whose [`engine`] takes the turns and reports them to the
//! [`journal`]. Captions, the disk and the rules that end a call all follow that journal.

mod agent;
mod call;
mod call_files;
mod call_manager;
mod engine;
mod journal;
mod notes;
mod phrases;
mod recap;
mod record;
mod reply_speaker;
mod service;
mod turn;
mod voice;
mod wake;
mod wire;

use vox_context::Store;
use vox_listening::Listener;
use vox_proto::conversation::CallServiceServer;
use vox_runtime::Context;

pub use self::service::Calls;

/// Starts the service, and listens for the wake phrase whenever one is set.
pub fn service(
    context: &Context,
    listener: Listener,
    store: Store,
    commands: vox_commands::Commands,
) -> CallServiceServer<Calls> {
    let manager = call_manager::CallManager::open(context.clone(), listener, store);
    CallServiceServer::new(Calls { wake: wake::start(manager.clone(), commands), manager })
}
