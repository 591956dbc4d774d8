//! One thing that a session said or did, as it is stored.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_proto::conversation::ContextEntry;
pub(crate) use vox_proto::conversation::ContextKind as Kind;
use vox_proto::time::{from_timestamp, to_timestamp};
use vox_redact::Redactor;

/// Hooks cut their texts shorter than this, but any client may send an entry.
const LONGEST_TEXT: usize = 10 * 1024;
const LONGEST_RESULT: usize = 4 * 1024;
const LONGEST_NAME: usize = 256;

/// The names that kinds have on disk.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Kind", rename_all = "lowercase")]
enum StoredKind {
    #[serde(skip)]
    Unspecified,
    Prompt,
    Tool,
    Reply,
    Interrupted,
    Failed,
    Ended,
    Gap,
}

/// Where an entry stands in its session. Hooks run side by side, so they may arrive out of order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) series: u64,
    pub(crate) number: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(with = "StoredKind")]
    pub(crate) kind: Kind,
    pub(crate) mark: Option<Mark>,
    pub(crate) time: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) tool: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) result: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) failed: bool,
    #[serde(skip)]
    pub(crate) missing: u64,
}

impl Entry {
    pub(crate) fn bare(kind: Kind, mark: Option<Mark>, time: Timestamp) -> Self {
        let [text, tool, result] = Default::default();
        Self { kind, mark, time, text, tool, result, failed: false, missing: 0 }
    }

    /// `None` for a kind that is not stored.
    pub(crate) fn received(
        sent: &ContextEntry,
        now: Timestamp,
        redactor: &Redactor,
    ) -> Option<Self> {
        // This process may know keys that the sender did not.
        let safe = |text, longest| {
            let text = redactor.redact(text);
            text[..text.floor_char_boundary(longest)].into()
        };
        let kind = Some(sent.kind()).filter(|it| !matches!(it, Kind::Gap | Kind::Unspecified))?;
        let mark = (sent.number > 0).then_some(Mark { series: sent.series, number: sent.number });
        let time = sent.time.and_then(from_timestamp);
        Some(Self {
            text: safe(&sent.text, LONGEST_TEXT),
            tool: safe(&sent.tool, LONGEST_NAME),
            result: safe(&sent.result, LONGEST_RESULT),
            failed: sent.failed,
            // A time in the future would never expire.
            ..Self::bare(kind, mark, time.unwrap_or(now).min(now))
        })
    }

    pub(crate) fn size(&self) -> usize {
        const FRAME: usize = 128;
        FRAME + self.text.len() + self.tool.len() + self.result.len()
    }
}

impl From<Entry> for ContextEntry {
    fn from(Entry { kind, mark, time, text, tool, result, failed, missing }: Entry) -> Self {
        let Mark { series, number } = mark.unwrap_or_default();
        let (kind, time) = (kind.into(), Some(to_timestamp(time)));
        Self { kind, series, number, time, text, tool, result, failed, missing }
    }
}
