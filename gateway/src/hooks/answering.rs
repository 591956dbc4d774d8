//! The one hook that waits: a dialog's, when the user has chosen to answer by voice.

use std::time::Duration;

use serde_json::Value;
use vox_hosts::hooks::{Answers, Output};
use vox_proto::conversation::{AwaitAnswerRequest, ConversationServiceClient, HandleEventRequest};
use vox_runtime::{Fault, Service};

use super::{HANDOVER_TIMEOUT, hand_over, launch, spool};
use crate::clients::Clients;
use crate::ops::hook_problem;

/// The word with which a shim runs the hook again, in the background.
pub(super) const WAIT: &str = "--wait";

/// Less than the timeout in `plugin/hooks/hooks.json`.
const LONGEST_WAIT: Duration = Duration::from_secs(285);
const DAEMON_TIMEOUT: Duration = Duration::from_secs(5);

/// Hands over the event of a dialog, and waits until it is answered or left to the keyboard.
pub(super) async fn wait(
    clients: &Clients,
    host: &dyn Answers,
    payload: &Value,
    mut event: HandleEventRequest,
) -> Result<Option<Output>, Fault> {
    if !matches!(tokio::time::timeout(DAEMON_TIMEOUT, catch_up(clients)).await, Ok(Ok(()))) {
        return hand_over(clients, event).await.map(|_| None);
    }
    event.playback = clients.playback_for(Service::Conversation)?;
    let effect = host.call(payload).and_then(|call| call.effect(clients.root()));
    let connection = clients.connection(Service::Conversation)?.with_deadline(5 * HANDOVER_TIMEOUT);
    let request = AwaitAnswerRequest { event: Some(event), effect };
    let mut answers =
        ConversationServiceClient::new(connection).await_answer(request).await?.into_inner();
    hook_problem::clear(&clients.home);
    // A daemon that goes away leaves the dialog to the keyboard, as silence does.
    let Ok(Ok(Some(response))) = tokio::time::timeout(LONGEST_WAIT, answers.message()).await else {
        return Ok(None);
    };
    Ok(response.answer.and_then(|answer| host.printed(payload, answer)).map(Output::Answer))
}

/// Earlier events go first, or one of them would close the dialog.
async fn catch_up(clients: &Clients) -> Result<(), Fault> {
    clients.need(&launch::services()).await?;
    while !spool::is_empty(&clients.home) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}
