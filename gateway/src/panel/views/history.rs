//! The latest of the history, with each text split where hearing stopped.

use serde::Serialize;
use serde_json::Value;
use vox_runtime::Fault;

use crate::clients::Clients;
use crate::ops::speech;
use crate::ops::utterance::Utterance;

const ENTRIES: u32 = 200;
/// Of a long text, this many bytes are shown on each side of the split.
const SHOWN: usize = 1000;

#[derive(Serialize)]
pub(in crate::panel) struct HistoryRow {
    heard: String,
    unheard: String,
    /// Set if some of the text is left out: how much of the whole was heard, as JavaScript counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    heard_length: Option<usize>,
    /// With its texts taken out.
    #[serde(flatten)]
    utterance: Utterance,
}

impl From<Utterance> for HistoryRow {
    fn from(mut utterance: Utterance) -> Self {
        let text = std::mem::take(&mut utterance.text);
        let heard = std::mem::take(&mut utterance.heard_text);
        utterance.written = crate::ops::inbox::visible(&utterance.written);
        let length = if text.starts_with(&heard) { heard.encode_utf16().count() } else { 0 };
        let (heard, unheard) = split(&text, &heard);
        let is_whole = text.strip_prefix(&heard) == Some(&unheard);
        Self { heard, unheard, heard_length: (!is_whole).then_some(length), utterance }
    }
}

fn split(text: &str, heard: &str) -> (String, String) {
    let opening = |text: &str| match text.len() {
        ..=SHOWN => text.into(),
        _ => format!("{}…", &text[..text.floor_char_boundary(SHOWN)]),
    };
    match text.strip_prefix(heard) {
        None => (String::new(), opening(text)),
        Some("") => (opening(text), String::new()),
        Some(rest) if heard.len() <= SHOWN => (heard.into(), opening(rest)),
        Some(rest) => {
            (format!("…{}", &heard[heard.ceil_char_boundary(heard.len() - SHOWN)..]), opening(rest))
        }
    }
}

/// Oldest first.
pub(in crate::panel) async fn history(clients: Clients) -> Result<Vec<HistoryRow>, Fault> {
    Ok(speech::history(&clients, ENTRIES).await?.into_iter().map(HistoryRow::from).collect())
}

/// By id, the texts that a row may show only a part of.
pub(in crate::panel) async fn whole_texts(clients: &Clients) -> Result<Value, Fault> {
    let entries = speech::history(clients, ENTRIES).await?.into_iter();
    Ok(entries.filter(|it| it.text.len() > SHOWN).map(|it| (it.id, it.text)).collect())
}

pub(in crate::panel) fn is_under_way(rows: &Value) -> bool {
    let mut rows = rows.as_array().into_iter().flatten();
    rows.any(|row| row["delivery"] == "queued" || row["delivery"] == "playing")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_shown_around_the_place_where_hearing_stopped() {
        assert_eq!(split("One two three.", "One two"), ("One two".into(), " three.".into()));
        let heard = "é".repeat(SHOWN) + " last";
        let (before, after) = split(&format!("{heard} next {}", "é".repeat(SHOWN)), &heard);
        assert!(before.starts_with("…é") && before.ends_with(" last"), "{before}");
        assert!(after.starts_with(" next") && after.ends_with("é…"), "{after}");
        assert!(before.len() + after.len() < 2 * SHOWN + 8);
    }
}
