//! The conversation service: agent sessions and when they need their user.
//!
//! An event is read into an [`event::Event`], the [`policy`] decides on it, and the
//! [`announcer`] does what was decided. The [`coordinator`] takes events one at a time, and
//! listens for what [`answering`] says can be answered by voice.

mod absence;
mod announcer;
mod answering;
mod coordinator;
mod event;
mod gist;
mod launched;
mod policy;
mod quiet;
mod saved;
mod service;
mod session;
mod sessions;
mod wording;

use tonic::service::Routes;
use vox_proto::conversation::v1::conversation_service_server::ConversationServiceServer;
use vox_runtime::{Context, Fault};

/// Starts the service, with the sessions that it followed before it last stopped.
pub fn start(context: Context) -> Result<Routes, Fault> {
    let launched = launched::Relay::start(&context);
    let store = vox_context::Store::open(&context);
    let listener = vox_listening::Listener::new(context.clone());
    let service = service::Conversation::new(
        coordinator::open(context.clone(), listener.clone()),
        launched,
        store.clone(),
    );
    let routes = Routes::new(ConversationServiceServer::new(service));
    let routes = routes.add_service(vox_listening::service(listener.clone()));
    let routes = routes.add_service(vox_calls::service(&context, listener, store.clone()));
    Ok(routes.add_service(vox_context::service(store)))
}
