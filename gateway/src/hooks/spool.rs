//! Events that wait in `run/events/` for the daemon, and the forwarder that takes them to it.
//!
//! A hook cannot wait for a daemon that is starting or slow. It leaves its event here and starts a
//! forwarder, which is `vox` again. Each file is one `HandleEventRequest`, so its version is the proto's.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use prost::Message;
use vox_platform::{Replacement, fs};
use vox_proto::conversation::{
    HandleEventRequest, dialog_opened::Ask, handle_event_request::Event,
};
use vox_redact::Redactor;
use vox_runtime::{Fault, Home, Reason, Service};

use super::launch;
use crate::clients::Clients;
use crate::ops::hook_problem;
use crate::{agent_session, daemon};

/// The word after `vox hook` that makes it a forwarder.
pub(super) const DELIVER: &str = "--deliver";
/// The same, with one more event on stdin.
pub(super) const DELIVER_PIPED: &str = "--deliver-piped";

const FOLDER: &str = "run/events";
const EXTENSION: &str = "v1";
/// If the daemon cannot start, the oldest events make way.
const MOST_KEPT: usize = 1000;
/// Less than pings take to give a frozen daemon up for dead.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(5);
/// Ten minutes of those. After that the events wait for the next hook.
const MOST_WAITS: u32 = 120;
/// An event that is itself what ends the daemon must not do so for ever.
const MOST_TRIES: u32 = 3;
/// A process that is ending may still hold its socket.
const EXIT_DELAY: Duration = Duration::from_millis(250);

pub(super) fn is_empty(home: &Home) -> bool {
    waiting(home).is_empty()
}

/// Whether an event met a daemon of this home on its way down, so that the next can have it.
pub(super) fn has_just_died(clients: &Clients, fault: &Fault) -> bool {
    matches!(fault.reason(), Reason::ServiceUnavailable | Reason::ShuttingDown)
        && clients.is_local(Service::Conversation)
}

/// Whether an event may yet arrive. Its nonce keeps it from counting twice.
pub(super) fn is_slow(fault: &Fault) -> bool {
    fault.reason() == Reason::DeadlineExceeded
}

pub(super) fn leave(home: &Home, mut request: HandleEventRequest) -> Result<(), Fault> {
    request.expect_no_answer();
    let redactor = home.settings().redactor;
    if let Some(Event::DialogOpened(dialog)) = &mut request.event {
        dialog.text = redactor.redact(&dialog.text).into_owned();
    }
    request.event.iter_mut().for_each(|event| redact(event, &redactor));
    let event = request.encode_to_vec();
    let mut forwarder = daemon::detached(&std::env::current_exe()?, home);
    // A group of its own, as hosts end a hook by ending its group.
    vox_platform::process::in_own_group(&mut forwarder).arg("hook");
    let kept = keep(home, &event);
    if kept.is_ok() {
        if !has_forwarder(home) {
            forwarder.arg(DELIVER).spawn()?;
        }
    } else if let Some(mut pipe) = forwarder.arg(DELIVER_PIPED).stdin(Stdio::piped()).spawn()?.stdin
    {
        // A disk that is too full for this event may still let a daemon start.
        pipe.write_all(&event)?;
    }
    kept
}

/// One that is at work will find a new event too, and another would only slow a busy machine.
fn has_forwarder(home: &Home) -> bool {
    let folder = home.folder(FOLDER).and_then(|it| fs::folder_lock(&it));
    folder.is_ok_and(|it| fs::try_lock(&it).is_err())
}

fn keep(home: &Home, event: &[u8]) -> Result<(), Fault> {
    let (folder, earlier) = (home.folder(FOLDER)?, waiting(home));
    for old in earlier.iter().rev().skip(MOST_KEPT - 1) {
        let _ = std::fs::remove_file(old);
    }
    // Behind the last, even if the clock has been set back.
    let last = earlier.last().and_then(|it| it.file_name()?.to_str()?.get(..20)?.parse().ok());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let nanos = last.map_or(now, |last: u128| now.max(last + 1));
    let name = format!("{nanos:020}-{}.{EXTENSION}", std::process::id());
    Ok(Replacement::default().write(&folder.join(name), event)?)
}

/// Starts what is missing and hands over every waiting event, oldest first.
pub(super) async fn deliver(clients: &Clients) -> Result<(), Fault> {
    let folder = fs::folder_lock(&clients.home.folder(FOLDER)?)?;
    let mut outcome = Ok(());
    // One forwarder at a time. It looks again after unlocking, for what the others left to it.
    while !is_empty(&clients.home) && fs::try_lock(&folder).is_ok() {
        clients.need(&launch::services()).await?;
        for path in waiting(&clients.home) {
            let bytes = fs_err::read(&path).unwrap_or_default();
            if let Ok(request) = HandleEventRequest::decode(&*bytes) {
                outcome = outcome.and(deliver_one(clients, request).await?);
            }
            // Only now, so that a later hook sees that it has to queue behind this event.
            fs_err::remove_file(&path)
                .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })?;
        }
        if outcome.is_ok() {
            hook_problem::clear(&clients.home);
        }
        fs::unlock(&folder)?;
    }
    outcome
}

pub(super) async fn deliver_piped(clients: &Clients) -> Result<(), Fault> {
    let mut event = Vec::new();
    std::io::stdin().read_to_end(&mut event)?;
    clients.need(&launch::services()).await?;
    let earlier = deliver(clients).await;
    let Ok(request) = HandleEventRequest::decode(&*event) else { return earlier };
    deliver_one(clients, request).await?.and(earlier)
}

/// What became of the event. It fails if no daemon can be had or none answers, and then the event stays.
async fn deliver_one(
    clients: &Clients,
    request: HandleEventRequest,
) -> Result<Result<(), Fault>, Fault> {
    let (mut tries, mut waits) = (1, 0);
    loop {
        match agent_session::send_event(clients, request.clone(), DELIVERY_TIMEOUT).await {
            Err(fault) if has_just_died(clients, &fault) && tries < MOST_TRIES => {
                tries += 1;
                tokio::time::sleep(EXIT_DELAY).await;
            }
            Err(fault) if is_slow(&fault) && waits < MOST_WAITS => {
                waits += 1;
                hook_problem::keep(&clients.home, &fault);
            }
            Err(fault) if is_slow(&fault) => return Err(fault),
            outcome => return Ok(outcome.map(drop)),
        }
        clients.need(&launch::services()).await?;
    }
}

/// What is written to disk holds no secret.
fn redact(event: &mut Event, redactor: &Redactor) {
    let texts: Vec<&mut String> = match event {
        Event::TurnEnded(turn) => turn.reply.iter_mut().collect(),
        Event::Notified(note) => vec![&mut note.message],
        Event::TurnFailed(failed) => vec![&mut failed.message],
        Event::Spoke(spoke) => vec![&mut spoke.text],
        Event::DialogOpened(dialog) => match &mut dialog.ask {
            Some(Ask::Permission(request)) => vec![&mut request.subject, &mut request.description],
            Some(Ask::Questions(asked)) => asked
                .questions
                .iter_mut()
                .flat_map(|question| question.options.iter_mut().chain([&mut question.text]))
                .collect(),
            Some(Ask::Plan(_)) | None => Vec::new(),
        },
        Event::Started(_)
        | Event::Ended(_)
        | Event::Prompted(_)
        | Event::Interrupted(_)
        | Event::DialogClosed(_)
        | Event::Activity(_) => Vec::new(),
    };
    for text in texts {
        *text = redactor.redact(text).into_owned();
    }
}

fn waiting(home: &Home) -> Vec<PathBuf> {
    let files = std::fs::read_dir(home.root().join(FOLDER)).into_iter().flatten().flatten();
    let mut events: Vec<PathBuf> = files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|e| e == EXTENSION))
        .collect();
    events.sort();
    events
}
