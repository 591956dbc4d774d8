//! The player, in JSON and in words.

use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use vox_proto::programs::{
    Format, GetStatusRequest, ListAlbumsRequest, PlayerStatus, ProgramsServiceClient, State,
};
use vox_proto::runtime::Failure;
use vox_proto::time::{WireDuration, from_wire};
use vox_runtime::{Fault, Reason, Service};

use super::albums::format_word;
use crate::clients::Clients;
use crate::ops::filled;
use crate::ops::report::Report;

/// It serializes as the fields `program` and `music_mode`.
#[derive(Default)]
pub(crate) struct Player(pub(super) PlayerStatus);

impl From<Option<PlayerStatus>> for Player {
    fn from(status: Option<PlayerStatus>) -> Self {
        Self(status.unwrap_or_default())
    }
}

impl Serialize for Player {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let music_mode = if self.is_music() { "on" } else { "off" };
        json!({ "program": self.program(), "music_mode": music_mode }).serialize(out)
    }
}

impl Player {
    pub(crate) async fn ask(clients: &Clients) -> Result<Self, Fault> {
        let reply = clients.programs().await?.get_status(GetStatusRequest {}).await?;
        Ok(reply.into_inner().status.into())
    }

    /// It starts nothing. A caller that may not use the player sees it as off.
    pub(crate) async fn if_running(clients: &Clients) -> Result<Self, Fault> {
        let Some(connection) = clients.if_running(Service::Programs).await? else {
            return Ok(Self::default());
        };
        let reply = ProgramsServiceClient::new(connection).get_status(GetStatusRequest {}).await;
        match reply.map_err(Fault::from) {
            Err(fault) if fault.reason() == Reason::MissingScope => Ok(Self::default()),
            reply => Ok(reply?.into_inner().status.into()),
        }
    }

    fn is_music(&self) -> bool {
        self.0.album.as_ref().is_some_and(|album| album.format() == Format::Music)
    }

    /// `mode` has punt-vox's words for the state.
    pub(crate) fn program(&self) -> Value {
        let status = &self.0;
        let (state, mode) = match status.state() {
            State::Unspecified | State::Off => ("off", "off"),
            State::Generating => ("generating", "generating_first"),
            State::Playing if status.filling => ("playing", "playing_filling"),
            State::Playing => ("playing", "playing_rotating"),
            State::Rotating => ("rotating", "playing_rotating"),
            State::Retrying => ("retrying", "retrying"),
            State::Failed => ("failed", "failed"),
        };
        let seconds =
            |time: Option<WireDuration>| time.map(|it| from_wire(it).as_millis() as f64 / 1e3);
        let message = |failure: &Option<Failure>| failure.clone().map(|failure| failure.message);
        let (album, failed) = (status.album.as_ref(), status.failed_parts.iter());
        json!({
            "state": state,
            "mode": mode,
            "format": album.map(|album| format_word(album.format())),
            "album_id": album.map(|album| &album.id),
            "name": album.map(|album| &album.name),
            "now_playing": status.now_playing.as_ref().map(|now| json!({
                "index": now.index,
                "of": now.album.as_ref().map(|album| album.ready),
                "album_id": now.album.as_ref().map(|album| &album.id),
                "title": filled(now.title.clone()),
                "position_seconds": seconds(now.position),
                "length_seconds": seconds(now.length),
            })),
            "paused": status.paused,
            "audible": status.audible,
            "volume": (status.state() != State::Unspecified).then_some(status.volume),
            "generation": {
                "filling": status.filling,
                "attempts": status.attempts,
                "ready": album.map(|album| album.ready),
                "total": album.map(|album| album.total),
            },
            "failed_parts": Vec::from_iter(failed.map(|it| json!({ "index": it.index, "reason": it.reason }))),
            "last_error": message(&status.last_error),
            "playback_error": message(&status.playback_error),
        })
    }

    /// A sentence, or `None` while it is off.
    pub(crate) fn summary(&self) -> Option<String> {
        let status = &self.0;
        let source = status.album.as_ref()?;
        let made = format!("{} of {} made", source.ready, source.total);
        let Some(now) = &status.now_playing else {
            return Some(match status.filling {
                true => format!("Making {} ({made}); it plays as soon as it can.", source.name),
                false => format!("{} has nothing more to play.", source.name),
            });
        };
        let album = now.album.as_ref().unwrap_or(source);
        let doing = if status.paused { "Paused at" } else { "Playing" };
        let title = filled(now.title.clone()).map(|it| format!(" ({it})")).unwrap_or_default();
        let at = clock(now.position.map(from_wire).unwrap_or_default());
        let more = match (album.id == source.id, status.filling) {
            (false, _) => format!(" {} follows this track ({made}).", source.name),
            (true, true) => format!(" {made}."),
            (true, false) => String::new(),
        };
        Some(format!(
            "{doing} {}, {} of {}{title}, {at}.{more}",
            album.name, now.index, album.total
        ))
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = String> {
        self.0.last_error.iter().chain(&self.0.playback_error).map(|it| it.message.clone())
    }

    /// The summary, and a line for each problem.
    pub(super) fn words(&self) -> String {
        let summary = self.summary().unwrap_or_else(|| "Nothing is playing.".into());
        std::iter::once(summary).chain(self.problems()).collect::<Vec<_>>().join("\n")
    }
}

fn clock(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

/// What to tell an agent that has changed its vibe, if music can be heard. It starts nothing.
pub(crate) async fn music_hint(clients: &Clients) -> Option<String> {
    let player =
        Player::if_running(clients).await.ok().filter(|it| it.is_music() && it.0.audible)?;
    tracing::info!("[vibe-trace] re-pool hint sent");
    Some(format!(
        "Music is playing (style {:?}). If it no longer suits the mood, call `music` with \
             subcommand on, that style, a new title, a base_prompt and 12 variations.",
        player.0.album?.style
    ))
}

pub(crate) async fn check_albums(clients: &Clients, report: &mut Report) {
    let request = ListAlbumsRequest::default();
    let list = async { Ok::<_, Fault>(clients.programs().await?.list_albums(request).await?) };
    match list.await.map(|listed| listed.into_inner().problems) {
        Ok(problems) if problems.is_empty() => report.pass("albums", "All can be read."),
        Ok(problems) => problems.iter().for_each(|it| report.warn("albums", &it.message)),
        Err(fault) if fault.reason() == Reason::MissingScope => {}
        Err(fault) => report.warn("albums", fault),
    }
}
