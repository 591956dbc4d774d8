//! A turn in one line. It is made by rule, so it needs no model and costs nothing.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Kind};

const PROMPT_CHARS: usize = 160;
const REPLY_CHARS: usize = 240;
const STEP_CHARS: usize = 60;
const MOST_STEPS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TurnDigest {
    pub(crate) time: Timestamp,
    text: String,
}

/// Each prompt begins one.
pub(crate) fn turns(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    entries.chunk_by(|_, next| next.kind != Kind::Prompt)
}

impl TurnDigest {
    /// `None` if there is nothing to tell.
    pub(crate) fn of(turn: &[Entry]) -> Option<Self> {
        let last = |kind| turn.iter().rfind(|entry| entry.kind == kind);
        let missing: u64 = turn.iter().map(|entry| entry.missing).sum();
        let parts = [
            last(Kind::Prompt)
                .map(|prompt| format!("User: {}", opening(&prompt.text, PROMPT_CHARS))),
            steps(turn),
            last(Kind::Reply).map(|reply| format!("Agent: {}", opening(&reply.text, REPLY_CHARS))),
            last(Kind::Interrupted).map(|_| "The user stopped it".into()),
            last(Kind::Failed).map(|_| "The turn failed".into()),
            (missing > 0).then(|| format!("Events lost: {missing}")),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" | ");
        Some(Self { time: turn.first()?.time, text }).filter(|line| !line.text.is_empty())
    }
}

impl fmt::Display for TurnDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.time.strftime("%Y-%m-%d %H:%MZ"), self.text)
    }
}

/// The last few tool calls, which are the ones that the turn ended on.
fn steps(turn: &[Entry]) -> Option<String> {
    let calls: Vec<&Entry> = turn.iter().filter(|entry| entry.kind == Kind::Tool).collect();
    let told = |call: &&Entry| {
        let first = call.text.lines().next().unwrap_or_default();
        let subject = first.split_once(": ").map_or(first, |(_, value)| value);
        let outcome = if call.failed { " (failed)" } else { "" };
        format!("{} {}{outcome}", call.tool, opening(subject, STEP_CHARS))
    };
    let latest: Vec<String> =
        calls[calls.len().saturating_sub(MOST_STEPS)..].iter().map(told).collect();
    (!calls.is_empty()).then(|| format!("Tools ({}): {}", calls.len(), latest.join("; ")))
}

fn opening(text: &str, most: usize) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut opening: String = chars.by_ref().take(most).collect();
    opening.extend(chars.next().map(|_| '…'));
    opening
}
