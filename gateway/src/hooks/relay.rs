//! `vox hook --relay SESSION`, which a host's module or shim runs beside each session.
//!
//! It prints a line for each thing that the user sends: `{"prompt":TEXT,"id":ID}` or `{"interrupt":true}`.
//! The host says what became of a prompt with `vox hook --confirm SESSION ID [REFUSAL]`.

use std::io::{self, Write};

use serde_json::json;
use vox_proto::conversation::{
    AwaitPromptsRequest, ConfirmPromptRequest, InboxServiceClient, await_prompts_response::Order,
};
use vox_proto::prompt::fingerprint;
use vox_runtime::{Connection, Fault, Service};

use super::{launch, reconnect};
use crate::clients::Clients;
use crate::workspace::Workspace;

pub(super) const FLAG: &str = "--relay";
pub(super) const CONFIRM: &str = "--confirm";
/// `vox hook --followed SESSION` prints whether Vox is on for it, and starts nothing.
pub(super) const FOLLOWED: &str = "--followed";

fn is_followed(workspace: &Workspace) -> bool {
    (workspace.is_enabled() && !workspace.is_muted()) || launch::id().is_some()
}

pub(super) fn print_is_followed(session: &str) -> Result<(), Fault> {
    Ok(writeln!(io::stdout(), "{}", is_followed(&Workspace::here()?.for_session(session)))?)
}

pub(super) fn run(session: &str) -> Result<(), Fault> {
    let clients = Clients::new(Workspace::here()?.for_session(session));
    if session.is_empty() || !is_followed(&clients) {
        return Ok(());
    }
    let print = async |order| {
        let line = match order {
            Order::Prompt(text) => json!({ "id": fingerprint(&text), "prompt": text }),
            Order::Interrupt(_) => json!({ "interrupt": true }),
        };
        Ok(writeln!(io::stdout(), "{line}")?)
    };
    crate::runtime()?.block_on(take_orders(&clients, session, reconnect::parent_lives(), print))
}

/// Ends when the host does, or when another has taken its place.
pub(super) async fn take_orders(
    clients: &Clients,
    session: &str,
    host_lives: impl Fn() -> bool,
    take: impl AsyncFn(Order) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let call = async || {
        let connection = Connection::for_waiting(&clients.endpoint(Service::Conversation)?)?;
        let request = AwaitPromptsRequest { session: session.into() };
        let mut orders =
            InboxServiceClient::new(connection).await_prompts(request).await?.into_inner();
        while let Some(response) = orders.message().await? {
            if let Some(order) = response.order {
                take(order).await?;
            }
        }
        Ok(())
    };
    reconnect::while_host_lives(host_lives, call).await.map(drop)
}

pub(super) async fn confirm(
    clients: &Clients,
    session: &str,
    id: &str,
    refusal: &str,
) -> Result<(), Fault> {
    let refusal = clients.settings.redactor.redact(refusal).into_owned();
    let request = ConfirmPromptRequest { session: session.into(), fingerprint: id.into(), refusal };
    let mut inbox = InboxServiceClient::new(clients.connection(Service::Conversation)?);
    Ok(inbox.confirm_prompt(request).await.map(drop)?)
}
