//! Stopping speech.

use std::time::Duration;

use serde::Serialize;
use vox_proto::playback::{HushRequest, PlaybackServiceClient};
use vox_proto::synth::SynthServiceClient;
use vox_runtime::{Fault, Reason, Service};

use super::speech;
use crate::agent_session::AgentSession;
use crate::clients::Clients;

/// How long the history is given to catch up with a hush.
const SETTLE_TIMEOUT: Duration = Duration::from_millis(500);
const SYNTH_TIMEOUT: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(10);
/// Entries that ended at once, as dedupes do, may lie among those that were hushed.
const SPARE_ENTRIES: u32 = 16;

#[derive(Default, Serialize)]
pub(crate) struct Hushed {
    pub(crate) cut: bool,
    pub(crate) dropped: u32,
}

/// Hushes that agent session, or else everything.
///
/// With no daemon there is nothing to hush, so none is started.
pub(crate) async fn hush(
    clients: &Clients,
    session: Option<&AgentSession>,
) -> Result<Hushed, Fault> {
    let hushed = hush_both(clients, session).await?;
    // Only its owner can tell a synth to sound here.
    if !hushed.cut
        && hushed.dropped == 0
        && clients.endpoint(Service::Playback)?.is_local()
        && clients.endpoint(Service::Synth).is_ok_and(|synth| !synth.is_owners())
    {
        return Err(Reason::BadAddress.because(
            "Nothing was playing here, but synth is elsewhere, and speech sounds where its \
                 playback is. Set VOX_PLAYBACK_URL and VOX_PLAYBACK_TOKEN to hush it there.",
        ));
    }
    Ok(hushed)
}

async fn hush_both(clients: &Clients, session: Option<&AgentSession>) -> Result<Hushed, Fault> {
    let asked = jiff::Timestamp::now();
    let source = session.map(|session| session.status.source.clone()).unwrap_or_default();
    let (hushed, unqueued) =
        tokio::join!(hush_playback(clients, &source), hush_synth(clients, &source));
    let mut hushed = hushed?;
    // A synth that does not answer is about to say nothing.
    hushed.dropped += unqueued.unwrap_or(0);
    if source.is_empty() && (hushed.cut || hushed.dropped > 0) {
        let _ = tokio::time::timeout(SETTLE_TIMEOUT, settled(clients, asked, hushed.dropped)).await;
    }
    Ok(hushed)
}

async fn hush_playback(clients: &Clients, source: &str) -> Result<Hushed, Fault> {
    let Some(playback) = clients.if_running(Service::Playback).await? else {
        return Ok(Hushed::default());
    };
    let request = HushRequest { source: source.into(), program: false };
    let hushed = PlaybackServiceClient::new(playback).hush(request).await?.into_inner();
    Ok(Hushed { cut: hushed.cut, dropped: hushed.dropped })
}

/// Drops what has yet to reach the queue, and returns how much that was.
async fn hush_synth(clients: &Clients, source: &str) -> Result<u32, Fault> {
    let Some(synth) = clients.if_running(Service::Synth).await? else { return Ok(0) };
    let request = vox_proto::synth::HushRequest { source: source.into() };
    let mut synth = SynthServiceClient::new(synth.with_deadline(SYNTH_TIMEOUT));
    Ok(synth.hush(request).await?.into_inner().dropped)
}

/// What was heard is known only once the fade has left the speaker. A script may look next.
async fn settled(clients: &Clients, asked: jiff::Timestamp, dropped: u32) -> Result<(), Fault> {
    while clients.if_running(Service::Synth).await?.is_some() {
        let latest = speech::history(clients, dropped + SPARE_ENTRIES).await?;
        if latest.iter().all(|entry| entry.is_final() || entry.time > Some(asked)) {
            break;
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
