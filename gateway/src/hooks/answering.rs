//! The one hook that waits: a dialog's, for as long as the dialog is open.

use std::time::Duration;

use vox_hosts::hooks::Call;
use vox_proto::conversation::{
    AwaitAnswerRequest, ConversationServiceClient, HandleEventRequest,
    await_answer_response::Answer,
};
use vox_runtime::{Connection, Fault, Service};

use super::{hand_over, launch, reconnect, spool};
use crate::clients::Clients;
use crate::ops::hook_problem;

/// The word with which a shim runs the hook again, in the background.
pub(super) const WAIT: &str = "--wait";

const DAEMON_TIMEOUT: Duration = Duration::from_secs(5);

/// Hands over the event of a dialog, and waits until it is answered through Vox or closed.
pub(super) async fn wait(
    clients: &Clients,
    call: Option<&Call>,
    mut event: HandleEventRequest,
    host_lives: impl Fn() -> bool,
) -> Result<Option<Answer>, Fault> {
    let is_ready =
        matches!(tokio::time::timeout(DAEMON_TIMEOUT, catch_up(clients)).await, Ok(Ok(())));
    if !is_ready {
        return hand_over(clients, event).await.map(|_| None);
    }
    let effect = call.and_then(|call| call.effect(clients.root()));
    let mut resumes = false;
    let call = async || {
        event.playback = clients.playback_for(Service::Conversation)?;
        let connection = Connection::for_waiting(&clients.endpoint(Service::Conversation)?)?;
        let request = AwaitAnswerRequest {
            event: Some(event.clone()),
            effect: effect.clone(),
            resumes: std::mem::replace(&mut resumes, true),
        };
        let mut answers =
            ConversationServiceClient::new(connection).await_answer(request).await?.into_inner();
        hook_problem::clear(&clients.home);
        Ok(answers.message().await?.and_then(|response| response.answer))
    };
    Ok(reconnect::while_host_lives(host_lives, call).await?.flatten())
}

/// Earlier events go first, or one of them would close the dialog.
async fn catch_up(clients: &Clients) -> Result<(), Fault> {
    clients.need(&launch::services()).await?;
    while !spool::is_empty(&clients.home) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}
