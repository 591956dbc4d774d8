//! A call and what was said in it, as people and programs see them.

use serde::Serialize;
use vox_proto::conversation::{self as wire, CallEnding, CallRole, CallState, call_update::News};
use vox_proto::playback::Delivery;
use vox_proto::runtime::Failure;
use vox_proto::time::from_timestamp;
use vox_runtime::Fault;

use crate::ops::utterance::Utterance;
use crate::ops::{as_word, filled, word};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Call {
    pub(crate) id: String,
    #[serde(serialize_with = "as_word")]
    pub(crate) state: CallState,
    pub(crate) engine: String,
    pub(crate) topic: Option<String>,
    pub(crate) session: Option<String>,
    pub(crate) project: Option<String>,
    pub(crate) start_time: Option<jiff::Timestamp>,
    end_time: Option<jiff::Timestamp>,
    pub(crate) ending: Option<String>,
    /// What broke it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<String>,
    /// Why it has no summary, if one was due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) summary_problem: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Turn {
    pub(crate) number: u32,
    pub(crate) role: String,
    #[serde(flatten)]
    pub(crate) utterance: Utterance,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Update {
    Call(Call),
    /// It replaces any earlier one with its number.
    Turn(Turn),
    Note(String),
    Summary(String),
}

#[derive(Default, Serialize)]
pub(crate) struct Log {
    #[serde(flatten)]
    pub(crate) call: Call,
    pub(crate) turns: Vec<Turn>,
    pub(crate) notes: Vec<String>,
    pub(crate) summary: Option<String>,
}

impl Default for Call {
    fn default() -> Self {
        wire::Call::default().into()
    }
}

impl Call {
    pub(crate) fn failure(&self) -> Option<Fault> {
        Some(Failure { reason: self.reason.clone()?, message: self.detail.clone()? }.into())
    }

    /// Its service has gone away.
    pub(super) fn break_off(&mut self, fault: Fault) {
        let Failure { reason, message } = fault.into();
        (self.state, self.ending) = (CallState::Ended, Some(word(CallEnding::Broken)));
        (self.reason, self.detail) = (Some(reason), Some(message));
    }
}

impl Turn {
    /// Who said what, with what was not heard set apart.
    pub(crate) fn line(&self) -> String {
        let Utterance { text, heard_text, delivery, text_complete, .. } = &self.utterance;
        let is_final = self.utterance.is_final();
        let unheard = text.strip_prefix(heard_text.as_str()).unwrap_or_default().trim();
        let words = match unheard {
            _ if !is_final || *delivery == Delivery::Heard => text.clone(),
            "" => text.clone(),
            _ => format!("{heard_text} [not heard: {unheard}]"),
        };
        let unfinished = if is_final && !text_complete { " [unfinished]" } else { "" };
        format!("{}: {}", self.role, format!("{words}{unfinished}").trim())
            .replace(['\n', '\t'], " ")
    }
}

impl Log {
    pub(crate) fn take(&mut self, update: Update) {
        match update {
            Update::Call(call) => self.call = call,
            Update::Turn(turn) => {
                match self.turns.binary_search_by_key(&turn.number, |it| it.number) {
                    Ok(index) => self.turns[index] = turn,
                    Err(index) => self.turns.insert(index, turn),
                }
            }
            Update::Note(note) => self.notes.push(note),
            Update::Summary(summary) => self.summary = Some(summary),
        }
    }
}

impl Update {
    /// `None` for news that this release does not know.
    pub(super) fn of(update: Option<wire::CallUpdate>) -> Option<Self> {
        Some(match update?.news? {
            News::Call(call) => Self::Call(call.into()),
            News::Turn(turn) => {
                let role = word(filled(turn.role()).unwrap_or(CallRole::Vox));
                Self::Turn(Turn { number: turn.number, role, utterance: turn.utterance?.into() })
            }
            News::Note(note) => Self::Note(note),
            News::Summary(summary) => Self::Summary(summary),
        })
    }
}

impl From<wire::Call> for Call {
    fn from(call: wire::Call) -> Self {
        let state = filled(call.state()).unwrap_or(CallState::Connecting);
        let ending = filled(call.ending()).map(word);
        let (reason, detail) = call.failure.map(|it| (it.reason, it.message)).unzip();
        Self {
            id: call.id,
            state,
            engine: call.engine,
            topic: filled(call.topic),
            session: filled(call.session),
            project: filled(call.project),
            start_time: call.start_time.and_then(from_timestamp),
            end_time: call.end_time.and_then(from_timestamp),
            ending,
            reason,
            detail,
            summary_problem: call.summary_failure.map(|failure| failure.message),
        }
    }
}
