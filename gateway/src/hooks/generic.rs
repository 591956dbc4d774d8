//! `vox hook --host generic`. Unlike a host's hook it can fail, and never exits 0 unanswered.

use std::io::{self, IsTerminal, Write};

use serde_json::{Value, json};
use vox_hosts::generic::{Generic, NAME};
use vox_hosts::hooks::{Meaning, Parsed, reading};
use vox_platform::process;
use vox_proto::conversation::{
    DialogClosed, HandleEventRequest, await_answer_response::Answer, handle_event_request::Event,
};
use vox_runtime::Fault;

use super::{answering, context, hand_over, input, marks, reconnect, run_logged};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::terminal;
use crate::workspace::Workspace;

/// Returns whether the sender may go on.
pub(super) fn run() -> Result<bool, Fault> {
    let told = read(&input::read()?)?;
    let clients = told.folder.as_deref().map_or_else(Workspace::here, Workspace::at)?;
    let clients = Clients::new(clients);
    let is_on = clients.is_enabled() && !clients.is_muted();
    if !is_on && (told.waits || io::stderr().is_terminal()) {
        let why = if clients.is_muted() { "muted" } else { "off here. `vox enable` turns it on" };
        let _ = writeln!(io::stderr(), "vox hook: Nobody was told, as Vox is {why}.");
    }
    if !told.waits {
        let sent = is_on.then(|| run_logged(&clients, async |it| send(it, &told).await));
        return sent.transpose().map(|_| true);
    }
    let answer = is_on.then(|| run_logged(&clients, async |it| ask(it, &told).await)).transpose();
    let (printed, goes_on) = told.printed(answer.as_ref().ok().cloned().flatten().flatten());
    writeln!(io::stdout(), "{printed}")?;
    answer.map(|_| goes_on)
}

/// Sends an event that waits for nothing, wherever Vox is on or off.
pub(crate) async fn tell(clients: &Clients, payload: &Value) -> Result<(), Fault> {
    send(clients, &read(payload)?).await
}

fn read(payload: &Value) -> Result<Generic, Fault> {
    Generic::read(payload, std::process::id().to_string())
}

async fn send(clients: &Clients, told: &Generic) -> Result<(), Fault> {
    hand_over(clients, request(clients, told, told.event.clone())).await.map(drop)
}

async fn ask(clients: &Clients, told: &Generic) -> Result<Option<Answer>, Fault> {
    let Event::DialogOpened(mut dialog) = told.event.clone() else { return Ok(None) };
    let folder = told.folder.clone().map_or_else(std::env::current_dir, Ok)?;
    reading::read(&mut dialog, &folder, clients.root(), &clients.settings.redactor);
    let closed = DialogClosed { key: dialog.key.clone(), ..DialogClosed::default() };
    let (call, told_to_end) = (told.call(&folder.to_string_lossy()), process::told_to_end(true)?);
    let opened = request(clients, told, Event::DialogOpened(dialog));
    let time_is_up = async {
        match told.time_limit {
            Some(limit) => tokio::time::sleep(limit).await,
            None => std::future::pending().await,
        }
    };
    let answer = tokio::select! {
        biased;
        answer = answering::wait(clients, call.as_ref(), opened, reconnect::parent_lives()) => answer?,
        () = time_is_up => None,
        () = told_to_end => None,
    };
    // No other dialog shows it, so nobody could answer it now.
    if answer.is_none() {
        hand_over(clients, request(clients, told, Event::DialogClosed(closed))).await?;
    }
    Ok(answer)
}

fn request(clients: &Clients, told: &Generic, event: Event) -> HandleEventRequest {
    let mut agent = AgentSession::new(told.session.clone(), NAME, told.pid);
    agent.pane = terminal::of_this_process();
    let prompt = told.text.as_deref().filter(|_| matches!(event, Event::Prompted(_)));
    let meaning = Meaning::Event(event.clone());
    let parsed = Parsed { session: told.session.clone(), folder: None, meaning };
    let mut request = HandleEventRequest {
        context: Some(context::report(clients, &json!({ "prompt": prompt }), &parsed)),
        prompt: prompt.map(|prompt| marks(prompt, clients)),
        ..agent.event(clients, event)
    };
    if let Some((session, name)) = request.session.as_mut().zip(told.name.as_ref()) {
        session.project = clients.settings.redactor.redact(name).into_owned();
    }
    request
}
