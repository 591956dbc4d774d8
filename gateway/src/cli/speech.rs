//! `vox hush`, `again`, `snooze` and `history`, and how an utterance is shown.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use vox_runtime::Fault;

use super::output::{Output, Reply, clock, table, word};
use crate::clients::Clients;
use crate::ops;
use crate::ops::hush::Hushed;
use crate::ops::speech::Until;
use crate::ops::utterance::{Delivery, Utterance};

const SHOWN_CHARS: usize = 240;

pub(super) fn until(no_wait: bool) -> Until {
    if no_wait { Until::Queued } else { Until::Ended }
}

/// Echoes the words. Being hushed is the listener's choice, so only a failure fails.
pub(super) fn spoken(result: &impl Serialize, said: &[Utterance]) -> Reply {
    let text: Vec<&str> = said
        .iter()
        .filter(|one| one.delivery != Delivery::Failed)
        .map(|one| one.text.as_str())
        .collect();
    said.iter().fold(Reply::new(result, text.join("\n")), |reply, utterance| {
        let reply = reply.remark(utterance.fallback.clone());
        match utterance.delivery {
            Delivery::Failed => reply.error(utterance.detail.clone().unwrap_or_default()),
            Delivery::Deduped => reply
                .remark(["Not played: the same was just said. `--once 0` plays it anyway.".into()]),
            Delivery::Cut => reply.remark(["It was cut short.".into()]),
            Delivery::Dropped | Delivery::Queued => reply.remark(utterance.detail.clone()),
            Delivery::Playing | Delivery::Heard => reply,
        }
    })
}

pub(super) async fn again(
    clients: &Clients,
    no_wait: bool,
    output: Output,
) -> Result<Reply, Fault> {
    let utterance = ops::speech::again(clients, until(no_wait), &output.downloads()).await?;
    Ok(spoken(&utterance, std::slice::from_ref(&utterance)))
}

pub(super) async fn hush(clients: &Clients) -> Result<Reply, Fault> {
    let hushed = ops::hush::hush(clients, None).await?;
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
    let until = ops::sessions::snooze(clients, length).await?;
    let text = match until {
        Some(end) if length.is_zero() => {
            format!("No longer snoozed, but the quiet hours last until {}.", clock(end))
        }
        Some(end) => format!("Notices are held until {}.", clock(end)),
        None => "Notices are heard again.".into(),
    };
    Ok(Reply::new(&json!({ "snoozed": !length.is_zero(), "quiet_until": until }), text))
}

pub(super) async fn history(clients: &Clients, limit: u32) -> Result<Reply, Fault> {
    let entries = ops::speech::history(clients, limit).await?;
    let zone = jiff::tz::TimeZone::system();
    let rows = entries.iter().map(|entry| {
        let time =
            entry.time.map(|time| zone.to_datetime(time).strftime("%b %e %H:%M:%S").to_string());
        [
            time.unwrap_or_default(),
            word(&entry.delivery),
            entry.project.clone().unwrap_or_default(),
            account(entry),
        ]
    });
    let text = if entries.is_empty() { "Nothing has been said yet.".into() } else { table(rows) };
    Ok(Reply::new(&json!({ "entries": entries }), text))
}

/// The words, with a mark where hearing stopped, and what went wrong.
fn account(entry: &Utterance) -> String {
    let mut account = match (entry.chime, entry.text.strip_prefix(&entry.heard_text)) {
        (Some(chime), _) => format!("({chime} chime) {}", shortened(&entry.text)),
        (None, Some(unheard)) if !entry.heard_text.is_empty() && !unheard.is_empty() => {
            format!("{} [not heard: {}]", shortened(&entry.heard_text), shortened(unheard.trim()))
        }
        (None, _) => shortened(&entry.text),
    };
    for why in [&entry.detail, &entry.fallback].into_iter().flatten() {
        account = format!("{} ({why})", account.trim_end());
    }
    account
}

fn shortened(text: &str) -> String {
    let text = text.replace('\n', " ");
    text.char_indices()
        .nth(SHOWN_CHARS)
        .map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
