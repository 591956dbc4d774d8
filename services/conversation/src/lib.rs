//! The conversation service: agent sessions and when they need their user.
//!
//! The [`coordinator`] gives each event to the [`inbox`], which asks the [`policy`] what is worth
//! telling and [`answering`] what a voice may answer. The [`announcer`] and the [`tasks`] do what
//! it decides.

mod announcer;
mod answering;
mod coordinator;
mod describing;
mod event;
mod inbox;
mod inbox_service;
mod launched;
mod naming;
mod notice;
mod outage;
mod pane;
mod policy;
mod presence;
mod presence_watch;
mod quiet;
mod receipts;
mod repeats;
mod request;
mod saved;
mod service;
mod session;
mod sessions;
mod tasks;
mod wording;

use std::sync::Arc;

use tonic::service::Routes;
use vox_proto::conversation::{ConversationServiceServer, InboxServiceServer};
use vox_runtime::{Context, Fault};

/// Starts the service, with the sessions that it followed before it last stopped.
pub fn start(context: Context) -> Result<Routes, Fault> {
    let launched = launched::Relay::start(&context);
    let store = vox_context::Store::open(&context);
    let listener = vox_listening::Listener::new(context.clone());
    let commands = vox_commands::Commands::new(context.clone(), listener.clone());
    let (listed, waiting) = tokio::sync::watch::channel(None);
    let coordinator = coordinator::start(&context, listener.clone(), commands.clone(), listed);
    let inbox = Arc::new(inbox_service::Service {
        context: context.clone(),
        coordinator: coordinator.clone(),
        store: store.clone(),
    });
    let (channels, phone) = vox_reach::Channels::start(&context, inbox.clone(), waiting);
    let service = service::Conversation {
        channels,
        context: context.clone(),
        coordinator,
        launched,
        repeats: repeats::Repeats::default(),
        store: store.clone(),
    };
    let routes = Routes::new(ConversationServiceServer::new(service));
    let routes = routes.add_service(InboxServiceServer::from_arc(inbox)).add_service(phone);
    let routes = routes.add_service(vox_listening::service(listener.clone()));
    let routes = routes.add_service(vox_commands::service(commands.clone()));
    let routes =
        routes.add_service(vox_calls::service(&context, listener, store.clone(), commands));
    Ok(routes.add_service(vox_context::service(store)))
}
