//! Live voice calls about the work.
//!
//! The [`exchange`] starts a [`call`], whose [`engine`] takes the turns and reports them to the
//! [`journal`]. Captions, the disk and the rules that end a call all follow that journal.

mod agent;
mod call;
mod engine;
mod exchange;
mod journal;
mod mouth;
mod phrases;
mod recap;
mod record;
mod service;
mod shelf;
mod turn;
mod voice;
mod wake;
mod wire;

use vox_context::Store;
use vox_listening::Ears;
use vox_proto::conversation::v1::call_service_server::CallServiceServer;
use vox_runtime::Context;

pub use self::service::Calls;

/// Starts the service, and listens for the wake phrase whenever one is set.
pub fn service(context: &Context, ears: Ears, store: Store) -> CallServiceServer<Calls> {
    let exchange = exchange::Exchange::open(context.clone(), ears, store);
    CallServiceServer::new(Calls { wake: wake::Wake::start(exchange.clone()), exchange })
}
