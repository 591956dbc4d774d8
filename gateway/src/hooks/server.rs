//! For a host whose sessions share a server: a process for each session, which joins that server.
//!
//! It tells of dialogs in place of the hooks, and takes answers and prompts to the server. It ends
//! with its session or with the server.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::channel::mpsc;
use futures::stream::{AbortHandle, FuturesUnordered};
use futures::{FutureExt, SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::Message;
use vox_hosts::Agent;
use vox_hosts::hooks::server::{Input, Step};
use vox_hosts::hooks::{Call, reading};
use vox_platform::{lock, socket};
use vox_proto::conversation::{DialogOpened, HandleEventRequest, handle_event_request::Event};
use vox_proto::prompt::fingerprint;
use vox_runtime::{Fault, Reason};

use super::{answering, hand_over, launch, relay};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::{daemon, terminal};

/// `vox hook --join HOST SESSION FOLDER`.
pub(super) const FLAG: &str = "--join";

pub(super) const FOLDER: &str = "run/joined";
/// The host ends a hook after 3 s, and this one has to report the dialog itself before then.
const READY_TIMEOUT: Duration = Duration::from_secs(2);
/// A later event of its session withdraws a dialog, though a subagent's may still be open.
const MOST_OPENINGS: usize = 4;
const REOPEN_DELAY: Duration = Duration::from_secs(2);

/// Held by the session's process, which writes in it once it is ready.
fn lock_of(clients: &Clients, session: &str) -> PathBuf {
    clients.home.root().join(FOLDER).join(fingerprint(session))
}

async fn connect(socket: &Path) -> Option<(socket::Stream, Option<u32>)> {
    // It may be a link to a path that is short enough.
    let stream = socket::Stream::connect(socket.canonicalize().ok()?).await.ok()?;
    let pid = socket::peer_process(&stream);
    Some((stream, pid))
}

/// Whether the host's server is what ran this hook.
pub(super) async fn runs_this_hook(host: &dyn Agent, session: &str) -> bool {
    let Some((socket, _)) = host.server(session) else { return false };
    connect(&socket).await.is_some_and(|(_, pid)| pid.is_some() && pid == host.pid())
}

/// Starts the session's process, unless it has one.
pub(super) fn start(clients: &Clients, host: &dyn Agent, session: &str) -> Result<(), Fault> {
    if lock::held(&lock_of(clients, session)).is_none() {
        let mut command = daemon::detached(&std::env::current_exe()?, &clients.home);
        vox_platform::process::in_own_group(&mut command);
        command.args(["hook", FLAG, host.name(), session]).arg(clients.root()).spawn()?;
    }
    Ok(())
}

/// Whether the session's process tells of its dialogs.
pub(super) async fn is_ready(clients: &Clients, session: &str) -> bool {
    let is_ready = || lock::held(&lock_of(clients, session)).is_some_and(|note| !note.is_empty());
    daemon::wait_until(READY_TIMEOUT, is_ready).await
}

pub(super) async fn join(clients: &Clients, host: &dyn Agent, session: &str) -> Result<(), Fault> {
    clients.home.folder(FOLDER)?;
    let path = lock_of(clients, session);
    let Some(lock) = lock::take(&path).await? else { return Ok(()) };
    let ended = follow(clients, host, session, &lock).await;
    let _ = std::fs::remove_file(path);
    ended
}

async fn follow(
    clients: &Clients,
    host: &dyn Agent,
    session: &str,
    lock: &fs_err::File,
) -> Result<(), Fault> {
    let Some((socket, mut client)) = host.server(session) else { return Ok(()) };
    let Some((stream, pid)) = connect(&socket).await else { return Ok(()) };
    let failed = |error| {
        Reason::ServiceUnavailable
            .because(format!("The daemon of {} cannot be joined: {error}.", host.title()))
    };
    let (mut server, _) =
        tokio_tungstenite::client_async("ws://localhost", stream).await.map_err(failed)?;
    let agent = AgentSession::new(session.into(), host.name(), pid);
    let (to_server, mut orders) = mpsc::channel(1);
    let pass_on = async |order| {
        to_server.clone().send(Input::Order(order)).await.ok();
        Ok(())
    };
    let mut relaying = relay::take_orders(clients, session, || true, pass_on).boxed_local().fuse();
    let (mut dialogs, mut waits) = (FuturesUnordered::new(), HashMap::<String, AbortHandle>::new());
    let mut input = Input::Connected;
    loop {
        for step in client.step(input) {
            let done = match step {
                Step::Send(message) => {
                    server.send(Message::text(message.to_string())).await.map_err(failed)
                }
                Step::Ready => Ok(std::io::Write::write_all(&mut { lock }, b"ready")?),
                Step::Event(event) => {
                    if let Event::DialogClosed(closed) = &event {
                        waits.remove(&closed.key).inspect(|wait| wait.abort());
                    }
                    tell(clients, &agent, event).await
                }
                Step::Dialog(dialog, call) => {
                    let key = dialog.key.clone();
                    let (waiting, wait) =
                        futures::future::abortable(answer_to(clients, &agent, dialog, call));
                    waits.insert(key, wait);
                    dialogs.push(waiting);
                    Ok(())
                }
                Step::Confirm { prompt, refusal } => {
                    relay::confirm(clients, session, &fingerprint(&prompt), &refusal).await
                }
                Step::Title(title) => {
                    let mut agent = agent.clone();
                    agent.pane = terminal::with_title(title);
                    agent.join(&mut clients.clone()).await
                }
                Step::End => return Ok(()),
            };
            if let Err(fault) = done {
                tracing::warn!(reason = fault.reason().name(), "{fault}");
            }
        }
        input = loop {
            tokio::select! {
                message = server.next() => match message {
                    Some(Ok(Message::Text(text))) => break Input::Message(serde_json::from_str(&text).unwrap_or_default()),
                    Some(Ok(_)) => {}
                    None | Some(Err(_)) => return Ok(()),
                },
                Some(ended) = dialogs.next() => if let Ok(Some(Input::Answer(key, answer))) = ended {
                    waits.remove(&key);
                    break Input::Answer(key, answer);
                },
                Some(order) = orders.next() => break order,
                _ = &mut relaying => {}
            }
        };
    }
}

/// With the settings as they are now. `None` once Vox has been turned off.
fn afresh(clients: &Clients) -> Option<Clients> {
    Clients::at(clients.root())
        .ok()
        .filter(|it| launch::id().is_some() || it.is_enabled() && !it.is_muted())
}

fn request(clients: &Clients, agent: &AgentSession, event: Event) -> HandleEventRequest {
    HandleEventRequest {
        launch: launch::of(&serde_json::Value::Null),
        ..agent.event(clients, event)
    }
}

pub(super) async fn tell(
    clients: &Clients,
    agent: &AgentSession,
    event: Event,
) -> Result<(), Fault> {
    let Some(clients) = afresh(clients) else { return Ok(()) };
    hand_over(&clients, request(&clients, agent, event)).await.map(drop)
}

pub(super) async fn answer_to(
    clients: &Clients,
    agent: &AgentSession,
    mut dialog: DialogOpened,
    call: Option<Call>,
) -> Option<Input> {
    let folder = call.as_ref().map_or(clients.root().into(), Call::folder);
    reading::read(&mut dialog, &folder, clients.root(), &clients.settings.redactor);
    for _ in 0..MOST_OPENINGS {
        let clients = afresh(clients)?;
        let event = request(&clients, agent, Event::DialogOpened(dialog.clone()));
        match answering::wait(&clients, call.as_ref(), event, || true).await {
            Ok(Some(answer)) => return Some(Input::Answer(dialog.key, answer)),
            Ok(None) => {}
            Err(fault) => tracing::warn!(reason = fault.reason().name(), "{fault}"),
        }
        tokio::time::sleep(REOPEN_DELAY).await;
    }
    None
}
