//! One thing that a session waits on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// No two requests have the same, so an answer cannot reach a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RequestId(u64);

impl std::fmt::Display for RequestId {
    /// It begins with a digit, so that it is not taken for a name.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:011x}", self.0)
    }
}

impl RequestId {
    pub(crate) fn read(typed: &str) -> Option<Self> {
        u64::from_str_radix(typed, 16).ok().map(Self).filter(|id| id.to_string() == typed)
    }

    /// It follows the clock, so that a daemon which has lost its file repeats none either.
    pub(crate) fn next(self, now: Timestamp) -> Self {
        Self(self.0.saturating_add(1).max(now.as_millisecond().try_into().unwrap_or_default()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Permission,
    Choice,
    Plan,
    /// The turn ended on words that want an answer.
    Question,
    /// The turn failed.
    Failure,
    /// The turn is finished, and the session waits for its next prompt.
    Done,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) id: RequestId,
    pub(crate) kind: Kind,
    /// What the host knows a dialog by. With none, any tool that finishes closes the dialog.
    pub(crate) key: String,
    /// For the ear. It begins with the session's name.
    pub(crate) summary: String,
    pub(crate) opened: Timestamp,
    /// The notification that follows a dialog, and names no tool, has come.
    pub(crate) notified: bool,
    #[serde(default)]
    pub(crate) details: Details,
}

/// What screens and reminders need of a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    /// For the eye, cut to size. If it is empty, the summary stands in.
    pub(crate) text: String,
    pub(crate) is_cut: bool,
    /// Some of it can be seen only at its terminal.
    pub(crate) is_partial: bool,
    /// Each question of a choice: its words, its labels, and whether several may be chosen.
    pub(crate) questions: Vec<(String, Vec<String>, bool)>,
    pub(crate) options_only: bool,
    /// A hook waited for its answer, and will come back to a new daemon.
    pub(crate) had_hook: bool,
    pub(crate) state_file: String,
    pub(crate) reminders: u8,
    pub(crate) remind_at: Option<Timestamp>,
    /// Notices were off for its session when it opened.
    pub(crate) is_muted: bool,
    /// The user was looking at its pane, so it has not been told of, and is to be then.
    pub(crate) tell_at: Option<Timestamp>,
}

impl Request {
    /// Whether the host shows a dialog for it. A subagent's can be open beside another request.
    pub(crate) fn is_dialog(&self) -> bool {
        !matches!(self.kind, Kind::Question | Kind::Failure | Kind::Done)
    }

    /// Whether its agent is held up by it.
    pub(crate) fn is_need(&self) -> bool {
        self.kind != Kind::Done
    }

    pub(crate) fn is_closed_by(&self, key: &str) -> bool {
        self.is_dialog() && (self.key == key || self.key.is_empty())
    }
}
