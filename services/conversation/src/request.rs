//! One thing that a session waits on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// No two requests have the same, so an answer cannot reach a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RequestId(u64);

impl RequestId {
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
}

impl Request {
    /// Whether the host shows a dialog for it. A subagent's can be open beside another request.
    pub(crate) fn is_dialog(&self) -> bool {
        !matches!(self.kind, Kind::Question | Kind::Failure)
    }

    pub(crate) fn is_closed_by(&self, key: &str) -> bool {
        self.is_dialog() && (self.key == key || self.key.is_empty())
    }
}
