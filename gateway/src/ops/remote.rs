//! Links and tokens: joining a dev box to this machine's speakers.

mod link;
pub(crate) mod peer;
mod protocol;
mod service;
mod ssh;
mod state;
mod target;
pub(crate) mod tokens;

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use serde::Serialize;
use vox_platform::process::{Signal, signal};
use vox_proto::playback::{GetStatusRequest, PlaybackServiceClient};
use vox_runtime::{Connection, Endpoint, Fault, Link, Reason, Service};

pub(crate) use self::link::{LinkOptions, link};
pub(crate) use self::service::keep_linked;
pub(crate) use self::state::{BoxInbox, Outgoing, State};
pub(crate) use self::target::Target;
use super::filled;
use crate::daemon;
use crate::workspace::Workspace;

const LINK_TIMEOUT: Duration = Duration::from_secs(4);

/// Every link that this machine is an end of.
#[derive(Serialize)]
pub(crate) struct Links {
    /// The machine whose speakers this one uses.
    pub(crate) laptop: Option<Incoming>,
    /// The dev boxes that use this one's.
    pub(crate) boxes: Vec<Outgoing>,
    /// The box, linked or paired, whose speech is sounding here.
    pub(crate) speaking: Option<String>,
    /// Where paired boxes come in. In JSON each service tells of its own.
    #[serde(skip)]
    pub(crate) ports: Vec<SocketAddr>,
}

#[derive(Serialize)]
pub(crate) struct Incoming {
    pub(crate) host: String,
    /// What it calls this box.
    pub(crate) name: String,
    pub(crate) up: bool,
}

/// A damaged record of a link shows as playback's error.
pub(crate) async fn links(workspace: &Workspace) -> Links {
    let playback = async |endpoint: Option<Endpoint>| {
        let connection = Connection::new(&endpoint?).ok()?.with_deadline(LINK_TIMEOUT);
        let status = PlaybackServiceClient::new(connection).get_status(GetStatusRequest {}).await;
        status.ok().map(tonic::Response::into_inner)
    };
    let (theirs, ours) = tokio::join!(
        playback(Endpoint::linked(&workspace.home).ok().flatten()),
        playback(Endpoint::local(Service::Playback, &workspace.home).ok()),
    );
    let incoming =
        |link: Link| Incoming { host: link.laptop, name: link.name, up: theirs.is_some() };
    Links {
        laptop: Link::read(&workspace.home).ok().flatten().map(incoming),
        boxes: Outgoing::all(&workspace.home),
        speaking: ours.and_then(|status| filled(status.playing_box)),
        ports: daemon::port::addresses(&workspace.home),
    }
}

/// Ends the link to the box that `which` names or, with none, every link that this machine is
/// an end of. Returns the names of the other ends.
pub(crate) async fn unlink(
    workspace: &Workspace,
    which: Option<&str>,
) -> Result<Vec<String>, Fault> {
    let is_meant = |name: &str| which.is_none_or(|which| which.trim() == name);
    let running = Outgoing::all(&workspace.home);
    let is_a_name = running.iter().any(|link| is_meant(&link.name));
    let names: BTreeSet<String> = (running.into_iter())
        .filter(|link| is_meant(if is_a_name { &link.name } else { &link.host }))
        .map(|link| link.name)
        .chain(service::installed(&workspace.home).into_iter().filter(|name| is_meant(name)))
        .collect();
    for name in &names {
        end_link(workspace, name).await?;
    }
    let laptop = Link::read(&workspace.home).ok().flatten().map(|link| link.laptop);
    let laptop = laptop.unwrap_or_else(|| "the laptop".into());
    let mut ended: Vec<String> = names.into_iter().collect();
    if is_meant(&laptop) && Link::remove(&workspace.home)? {
        ended.push(laptop);
    }
    match which {
        Some(which) if ended.is_empty() => Err(Reason::UnknownBox
            .because(format!("There is no link to {which:?}. Run `vox link` to see them."))),
        _ => Ok(ended),
    }
}

async fn end_link(workspace: &Workspace, name: &str) -> Result<(), Fault> {
    service::remove(&workspace.home, name).await?;
    let running = || Outgoing::all(&workspace.home).into_iter().find(|link| link.name == name);
    // It holds its lock, so this id has not passed to another process.
    let Some(Outgoing { pid, .. }) = running() else { return Ok(()) };
    signal(pid, Signal::TERM);
    if daemon::wait_until(2 * LINK_TIMEOUT, || running().is_none()).await {
        return Ok(());
    }
    Err(Reason::AlreadyRunning
        .because(format!("The link to {name} (process {pid}) will not stop. End it by hand.")))
}
