//! What is known of one launch, and how the agent's events change it.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use vox_proto::launcher::{EventKind, Receipt, State};

pub(crate) const VERSION: u32 = 1;
const MOST_REMEMBERED: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    #[default]
    Starting,
    Working,
    Idle,
    /// Idle because its turn was stopped, after which some agents take only what is typed.
    Interrupted,
    LoggedOut,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Steer {
    pub(crate) text: String,
    pub(crate) after: bool,
    #[serde(skip)]
    pub(crate) has_secret: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dialog {
    key: String,
    is_permission: bool,
}

/// The latest steer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sent {
    pub(crate) fingerprint: String,
    /// A [`Receipt`], by its number in the contract.
    pub(crate) receipt: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) version: u32,
    pub(crate) id: String,
    pub(crate) agent: String,
    pub(crate) task: String,
    pub(crate) profile: String,
    pub(crate) folder: PathBuf,
    pub(crate) branch: String,
    pub(crate) started: Timestamp,
    /// The tmux that runs it, which the service's own PATH may lack.
    pub(crate) tmux: PathBuf,
    pub(crate) pid: u32,
    pub(crate) phase: Phase,
    pub(crate) was_stopped: bool,
    pub(crate) dialogs: Vec<Dialog>,
    #[serde(serialize_with = "without_secrets")]
    pub(crate) held: VecDeque<Steer>,
    pub(crate) last_steer: Option<Sent>,
    #[serde(skip)]
    pub(crate) has_greeted: bool,
    /// The fingerprints of the latest prompts that it took.
    #[serde(skip)]
    pub(crate) taken: VecDeque<String>,
}

/// A steer that holds a secret is kept in memory alone.
fn without_secrets<S: Serializer>(held: &VecDeque<Steer>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(held.iter().filter(|steer| !steer.has_secret))
}

impl Record {
    pub(crate) fn apply(&mut self, kind: EventKind, key: String) {
        if self.phase == Phase::Ended {
            return;
        }
        match kind {
            EventKind::Unspecified => {}
            EventKind::Started => self.has_greeted = true,
            EventKind::Prompted => {
                self.phase = Phase::Working;
                if let Some(sent) = self.last_steer.as_mut().filter(|it| it.fingerprint == key) {
                    sent.receipt = Receipt::Delivered.into();
                }
                self.taken.truncate(MOST_REMEMBERED - 1);
                self.taken.push_front(key);
            }
            EventKind::TurnEnded => self.stop_work(Phase::Idle),
            EventKind::Interrupted => self.stop_work(Phase::Interrupted),
            EventKind::LoginRefused => self.stop_work(Phase::LoggedOut),
            EventKind::PermissionAsked | EventKind::QuestionAsked => {
                self.dialogs.retain(|dialog| dialog.key != key);
                self.dialogs.truncate(MOST_REMEMBERED - 1);
                let is_permission = kind == EventKind::PermissionAsked;
                self.dialogs.push(Dialog { key, is_permission });
            }
            EventKind::DialogClosed => self.dialogs.retain(|dialog| dialog.key != key),
        }
    }

    fn stop_work(&mut self, phase: Phase) {
        self.phase = phase;
        self.dialogs.clear();
    }

    /// These words will not be sent, or not again.
    pub(crate) fn give_up_on(&mut self, fingerprint: &str) {
        if let Some(sent) = self.last_steer.as_mut().filter(|it| it.fingerprint == fingerprint) {
            sent.receipt = Receipt::Unconfirmed.into();
        }
    }

    pub(crate) fn end(&mut self) {
        self.stop_work(Phase::Ended);
        self.held.clear();
        self.pid = 0;
    }

    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Working) || !self.dialogs.is_empty()
    }

    /// The place of the oldest held steer that may go now.
    pub(crate) fn next_due(&self) -> Option<usize> {
        let is_open = self.dialogs.is_empty() && self.phase != Phase::Starting;
        self.held.iter().position(|steer| is_open && !(steer.after && self.is_busy()))
    }

    pub(crate) fn waiting_for(&self) -> Option<&'static str> {
        match self.dialogs.first() {
            Some(dialog) if dialog.is_permission => Some("permission"),
            Some(_) => Some("an answer"),
            None => (self.phase == Phase::LoggedOut).then_some("a login"),
        }
    }

    pub(crate) fn state(&self) -> State {
        match self.phase {
            Phase::Ended => State::Ended,
            _ if self.waiting_for().is_some() => State::Waiting,
            Phase::Starting | Phase::Working => State::Working,
            Phase::Idle | Phase::Interrupted | Phase::LoggedOut => State::Idle,
        }
    }
}
