//! `vox hush`, `again` and `snooze`, and how an utterance is shown.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use vox_proto::playback::Delivery;
use vox_runtime::Fault;
use vox_settings::keys;

use super::output::{Output, Reply, clock};
use crate::clients::Clients;
use crate::ops::hush::{self, Hushed};
use crate::ops::speech::{self, Until};
use crate::ops::utterance::Utterance;
use crate::ops::{inbox, sessions};

pub(super) fn until(no_wait: bool) -> Until {
    if no_wait { Until::Queued } else { Until::Ended }
}

/// Echoes the words. Being hushed is the listener's choice, so only a failure fails.
pub(super) fn spoken(result: &impl Serialize, said: &[Utterance]) -> Reply {
    let spoken = said.iter().filter(|one| one.delivery != Delivery::Failed);
    let text: Vec<&str> = spoken.map(|one| one.text.as_str()).collect();
    said.iter().fold(Reply::new(result, text.join("\n")), |reply, utterance| {
        let reply = reply.remark(utterance.fallback.clone());
        match utterance.delivery {
            Delivery::Failed => reply.error(utterance.detail.clone().unwrap_or_default()),
            Delivery::Deduped => reply
                .remark(["Not played: the same was just said. `--once 0` plays it anyway.".into()]),
            Delivery::Cut => reply.remark(["It was cut short.".into()]),
            Delivery::Dropped | Delivery::Queued => reply.remark(utterance.detail.clone()),
            Delivery::Playing | Delivery::Heard | Delivery::Unspecified => reply,
        }
    })
}

pub(super) async fn again(
    clients: &Clients,
    no_wait: bool,
    output: Output,
) -> Result<Reply, Fault> {
    if let Some(request) = asked_again(clients).await {
        return Ok(Reply::new(
            &json!({ "text": request.summary, "request": request }),
            &request.summary,
        ));
    }
    let utterance = speech::again(clients, until(no_wait), &output.downloads()).await?;
    Ok(spoken(&utterance, std::slice::from_ref(&utterance)))
}

/// If the last thing said was a request that a voice may still answer, it is put again and listened for.
async fn asked_again(clients: &Clients) -> Option<inbox::Request> {
    let listens =
        clients.settings.get(&keys::ANSWER_BY_VOICE) || clients.settings.get(&keys::HANDS_FREE);
    (listens && !clients.is_muted()).then_some(())?;
    let last = speech::history(clients, 1).await.ok()?.pop().filter(|it| !it.text.is_empty())?;
    inbox::ask(clients, last.text).await.ok()?
}

pub(super) async fn hush(clients: &Clients) -> Result<Reply, Fault> {
    let hushed = hush::hush(clients, None).await?;
    let text = match hushed {
        Hushed { cut: false, dropped: 0 } => "Nothing was playing.".into(),
        Hushed { dropped: 0, .. } => "Hushed.".into(),
        Hushed { dropped, .. } => format!("Hushed, and dropped {dropped} that waited."),
    };
    Ok(Reply::new(&hushed, text))
}

/// A bare number is minutes.
pub(super) fn snooze_length(typed: &str) -> Result<Duration, &'static str> {
    match typed.trim().parse::<u32>() {
        Ok(minutes) => Ok(Duration::from_secs(60) * minutes),
        Err(_) if typed.eq_ignore_ascii_case("off") => Ok(Duration::ZERO),
        Err(_) => humantime::parse_duration(&typed.to_lowercase())
            .map_err(|_| "it takes a length such as 30m or 1h30m, or off"),
    }
}

pub(super) async fn snooze(clients: &Clients, length: Duration) -> Result<Reply, Fault> {
    let until = sessions::snooze(clients, length).await?;
    let text = match until {
        Some(end) if length.is_zero() => {
            format!("No longer snoozed, but the quiet hours last until {}.", clock(end))
        }
        Some(end) => format!("Notices are held until {}.", clock(end)),
        None => "Notices are heard again.".into(),
    };
    Ok(Reply::new(&json!({ "snoozed": !length.is_zero(), "quiet_until": until }), text))
}
