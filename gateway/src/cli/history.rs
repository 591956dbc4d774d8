//! `vox history`: both sides of what was said, in the order of time.

use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, ZonedDateTime};
use serde_json::json;
use vox_runtime::Fault;

use super::output::{Output, Reply, local_time, table_or};
use crate::clients::Clients;
use crate::ops::spoken::{self, Spoken};
use crate::ops::utterance::Utterance;
use crate::ops::{speech, word};

const USUAL_ROWS: u32 = 20;
const SHOWN_CHARS: usize = 240;

#[derive(clap::Args)]
pub(super) struct History {
    /// Only the latest N [default: 20, or all with --since or --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<u32>,
    /// Only from then on: a length such as 2h, or a time such as 14:30, yesterday or 2026-03-05
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
}

impl History {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let Self { limit, since } = self;
        let limit = limit.unwrap_or(if output.json || since.is_some() { 0 } else { USUAL_ROWS });
        let mut entries = speech::history(clients, limit).await?;
        // Vox's own side is still worth showing without conversation.
        let (mut spoken, remark) = match spoken::list(clients).await {
            Ok(spoken) => (spoken, None),
            Err(fault) => (Vec::new(), Some(format!("What you said is left out. {fault}"))),
        };
        entries.retain(|it| it.time >= since);
        spoken.retain(|it| it.time >= since);
        keep_latest(&mut spoken, limit);

        let voxs = entries.iter().map(|it| (it.time, word(it.delivery), &it.project, describe(it)));
        let yours = spoken.iter().map(|it| (it.time, "you said".into(), &it.project, taken(it)));
        let mut rows = Vec::from_iter(voxs.chain(yours));
        rows.sort_by_key(|(time, ..)| *time);
        keep_latest(&mut rows, limit);
        let rows = rows.into_iter().map(|(time, outcome, project, words)| {
            let time = time.map(|time| local_time(time, "%b %e %H:%M:%S")).unwrap_or_default();
            [time, outcome, project.clone().unwrap_or_default(), words]
        });
        let none = match since {
            Some(time) => format!("Nothing was said since {}.", local_time(time, "%b %-d %H:%M")),
            None => "Nothing has been said yet.".into(),
        };
        let result = json!({ "entries": entries, "spoken": spoken });
        Ok(Reply::new(&result, table_or(&none, rows)).remark(remark))
    }
}

/// Zero keeps all.
fn keep_latest<T>(items: &mut Vec<T>, limit: u32) {
    if limit > 0 {
        items.drain(..items.len().saturating_sub(limit as usize));
    }
}

fn since(typed: &str) -> Result<Timestamp, &'static str> {
    moment(typed, &ZonedDateTime::now())
}

/// A length counts back from `now`, and a time of day is the last one that has passed.
fn moment(typed: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    let typed = typed.trim().to_lowercase();
    let length = typed.trim_end_matches("ago");
    let length = match length.parse::<u32>() {
        // As for a snooze.
        Ok(minutes) => Ok(std::time::Duration::from_secs(60) * minutes),
        Err(_) => humantime::parse_duration(length),
    };
    if let Ok(length) = length {
        return Ok(now.timestamp().checked_sub(length).unwrap_or(Timestamp::MIN));
    }
    if let Ok(instant) = typed.parse() {
        return Ok(instant);
    }
    let of_day = ["%H:%M:%S", "%H:%M", "%I:%M%p", "%I%p"]
        .into_iter()
        .find_map(|form| Time::strptime(form, typed.replace(' ', "")).ok());
    let local = match (typed.as_str(), of_day) {
        ("today", _) => Ok(now.date().into()),
        ("yesterday", _) => now.date().yesterday().map(Into::into),
        (_, Some(time)) if time <= now.time() => Ok(now.date().to_datetime(time)),
        (_, Some(time)) => now.date().yesterday().map(|day| day.to_datetime(time)),
        _ => typed.parse::<DateTime>(),
    };
    local.and_then(|local| now.time_zone().to_timestamp(local)).map_err(|_| {
        "it takes a length such as 2h, or a time such as 14:30, yesterday or \"2026-03-05 14:30\""
    })
}

fn taken(spoken: &Spoken) -> String {
    let Spoken { kind, text, .. } = spoken;
    match spoken {
        Spoken { is_other_voice: true, .. } => format!("({kind}, not in your voice)"),
        _ if text.is_empty() => format!("({kind}, not made out)"),
        Spoken { is_clear: false, .. } => format!("“{}” ({kind}, not clear)", shortened(text)),
        _ => format!("“{}” ({kind})", shortened(text)),
    }
}

/// The words, with a mark where hearing stopped, and what went wrong.
fn describe(entry: &Utterance) -> String {
    let mut line = match (&entry.chime, entry.text.strip_prefix(&entry.heard_text)) {
        (Some(chime), _) => format!("({chime} chime) {}", shortened(&entry.text)),
        (None, Some(unheard)) if !entry.heard_text.is_empty() && !unheard.is_empty() => {
            format!("{} [not heard: {}]", shortened(&entry.heard_text), shortened(unheard.trim()))
        }
        (None, _) => shortened(&entry.text),
    };
    for why in [&entry.detail, &entry.fallback].into_iter().flatten() {
        line = format!("{} ({why})", line.trim_end());
    }
    line
}

fn shortened(text: &str) -> String {
    let text = text.replace('\n', " ");
    text.char_indices()
        .nth(SHOWN_CHARS)
        .map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    #[test]
    fn since_takes_a_length_or_a_local_time() {
        let noon: Timestamp = "2026-03-05T10:00:00Z".parse().unwrap();
        let now = noon.to_zoned_datetime(TimeZone::fixed(offset(2)));
        for (typed, expected) in [
            ("2h", "2026-03-05T08:00:00Z"),
            ("1 day ago", "2026-03-04T10:00:00Z"),
            ("90", "2026-03-05T08:30:00Z"),
            ("9:30", "2026-03-05T07:30:00Z"),
            ("14:30:05", "2026-03-04T12:30:05Z"),
            ("9 AM", "2026-03-05T07:00:00Z"),
            ("Today", "2026-03-04T22:00:00Z"),
            ("yesterday", "2026-03-03T22:00:00Z"),
            ("2026-03-01", "2026-02-28T22:00:00Z"),
            ("2026-03-01 14:30", "2026-03-01T12:30:00Z"),
            ("2026-03-01T14:30:00Z", "2026-03-01T14:30:00Z"),
        ] {
            assert_eq!(moment(typed, &now), Ok(expected.parse().unwrap()), "{typed}");
        }
        assert_eq!(moment("99999999y", &now), Ok(Timestamp::MIN));
        for typed in ["", "soon", "25:00", "-2h", "2026-13-01"] {
            assert!(moment(typed, &now).is_err(), "{typed}");
        }
    }
}
