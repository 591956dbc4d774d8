//! Where Vox takes its user to be.

use serde::Serialize;
use vox_proto::playback::{DesktopServiceClient, Presence as State, WatchPresenceRequest};
use vox_runtime::{Fault, Reason, Service};

use super::word;
use crate::clients::{Clients, STATUS_TIMEOUT};

#[derive(Serialize)]
pub(crate) struct Presence {
    state: String,
    /// On a box, both of these are empty.
    recorders: Vec<String>,
    ignored: Vec<String>,
    /// What Vox sees, and what it does about it.
    pub(crate) summary: String,
}

/// `None` while playback is not running, or cannot be asked.
pub(crate) async fn read(clients: &Clients) -> Option<Presence> {
    let asking = async {
        let mut desktop = DesktopServiceClient::new(clients.running(Service::Playback).await?);
        Ok::<_, Fault>(
            desktop.watch_presence(WatchPresenceRequest {}).await?.into_inner().message().await?,
        )
    };
    let seen = match tokio::time::timeout(STATUS_TIMEOUT, asking).await.ok()? {
        Ok(seen) => seen?,
        Err(fault) if fault.reason() == Reason::MissingScope => {
            let summary =
                "not known, so Vox speaks even in a meeting. Pair again with the `desktop` scope."
                    .into();
            return Some(Presence {
                state: word(State::AtDesk),
                recorders: Vec::new(),
                ignored: Vec::new(),
                summary,
            });
        }
        Err(_) => return None,
    };
    let state = match seen.presence() {
        State::LockedInMeeting => State::Meeting,
        other => other,
    };
    let mut summary = match state {
        State::AtDesk | State::Unspecified => "at the desk".into(),
        State::Meeting if seen.recorders.is_empty() => "in a meeting, so Vox is silent".into(),
        State::Meeting | State::LockedInMeeting => format!(
            "in a meeting, so Vox is silent: the microphone is used by {}. If that is no meeting, add it to `presence.ignore`",
            seen.recorders.join(", ")
        ),
        State::DoNotDisturb => "in do-not-disturb, so everything is held".into(),
        State::Away if seen.is_locked => "away: the screen is locked".to_owned(),
        State::Away => "away".into(),
    };
    if !seen.ignored.is_empty() {
        summary += &format!(" (ignoring {} on the microphone)", seen.ignored.join(", "));
    }
    Some(Presence { state: word(state), recorders: seen.recorders, ignored: seen.ignored, summary })
}
