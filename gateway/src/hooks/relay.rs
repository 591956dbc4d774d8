//! `vox hook --relay SESSION`, which a host's module or shim runs beside each session.
//!
//! It prints a line for each thing that the user sends: `{"prompt":TEXT}` or `{"interrupt":true}`.

use std::io::{self, Write};

use serde_json::json;
use vox_proto::conversation::{
    AwaitPromptsRequest, InboxServiceClient, await_prompts_response::Order,
};
use vox_runtime::{Fault, Service};

use super::{launch, reconnect};
use crate::clients::Clients;
use crate::workspace::Workspace;

pub(super) const FLAG: &str = "--relay";

pub(super) fn run(session: &str) -> Result<(), Fault> {
    let clients = Clients::new(Workspace::here()?.for_session(session));
    let is_followed = (clients.is_enabled() && !clients.is_muted()) || launch::id().is_some();
    if session.is_empty() || !is_followed {
        return Ok(());
    }
    let relay = async || {
        let mut inbox = InboxServiceClient::new(clients.connection(Service::Conversation)?);
        let mut orders = inbox
            .await_prompts(AwaitPromptsRequest { session: session.into() })
            .await?
            .into_inner();
        while let Some(response) = orders.message().await? {
            match response.order {
                Some(Order::Prompt(text)) => {
                    writeln!(io::stdout(), "{}", json!({ "prompt": text }))?
                }
                Some(Order::Interrupt(_)) => {
                    writeln!(io::stdout(), "{}", json!({ "interrupt": true }))?
                }
                None => {}
            }
        }
        Ok(())
    };
    crate::runtime()?.block_on(reconnect::while_host_lives(relay)).map(drop)
}
