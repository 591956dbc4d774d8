//! What one speaker said in one go, and how much of it was heard.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_proto::runtime::Failure;
use vox_redact::Redactor;
use vox_runtime::Fault;

const LONGEST_TEXT: usize = 64 * 1024;

/// A turn's place in its call, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Number(pub(crate) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    #[default]
    User,
    Assistant,
    /// Words that no model chose.
    Vox,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Delivery {
    #[default]
    Queued,
    Playing,
    Heard,
    Cut,
    Dropped,
    Failed,
}

/// A fault as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredFault {
    pub(crate) reason: String,
    pub(crate) message: String,
}

impl From<Fault> for StoredFault {
    fn from(fault: Fault) -> Self {
        let Failure { reason, message } = fault.into();
        Self { reason, message }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) role: Role,
    pub(crate) time: Timestamp,
    pub(crate) text: String,
    /// Whether its author finished it, however much was heard.
    pub(crate) text_complete: bool,
    pub(crate) delivery: Delivery,
    /// The start of `text` that has left the speaker.
    pub(crate) heard_text: String,
    pub(crate) provider: String,
    pub(crate) voice: String,
    /// Why it was dropped or failed.
    pub(crate) failure: Option<StoredFault>,
}

impl Turn {
    pub(crate) fn user(text: &str) -> Self {
        let said = Self { text: text.into(), text_complete: true, ..Self::reply(Role::User) };
        Self { delivery: Delivery::Heard, ..said }
    }

    /// One that has no words yet.
    pub(crate) fn reply(role: Role) -> Self {
        Self { role, time: Timestamp::now(), ..Self::default() }
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.delivery, Delivery::Queued | Delivery::Playing)
    }

    pub(crate) fn unheard_text(&self) -> &str {
        self.text.get(self.heard_text.len()..).unwrap_or_default().trim_start()
    }

    /// Ends it on purpose, if it has not ended.
    pub(crate) fn stop(&mut self, why: &Fault) {
        match self.delivery {
            Delivery::Playing => self.delivery = Delivery::Cut,
            Delivery::Queued => {
                (self.delivery, self.failure) = (Delivery::Dropped, Some(why.clone().into()));
            }
            _ => {}
        }
    }

    pub(crate) fn fail(&mut self, why: &Fault) {
        if self.is_open() {
            (self.delivery, self.failure) = (Delivery::Failed, Some(why.clone().into()));
        }
    }

    /// Takes out secrets, and claims no word as heard that is not at the start of the text.
    pub(crate) fn make_safe(&mut self, redactor: &Redactor) {
        let text = redactor.redact(&self.text);
        self.text = text[..text.floor_char_boundary(LONGEST_TEXT)].into();
        let heard = if self.role == Role::User { self.text.as_str() } else { &self.heard_text };
        let heard = redactor.redact(heard);
        let shared = self.text.bytes().zip(heard.bytes()).take_while(|(a, b)| a == b).count();
        self.heard_text = self.text[..self.text.floor_char_boundary(shared)].into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_heard_stays_the_start_of_the_text_once_a_secret_is_out() {
        let mut turn = Turn::reply(Role::Assistant);
        turn.text = "Use password=correct-horse-42 there.".into();
        turn.heard_text = "Use password=corr".into();
        turn.make_safe(&vox_redact::Redactor::new([]));
        assert!(!turn.text.contains("horse") && !turn.heard_text.contains("corr"));
        assert!(turn.heard_text.starts_with("Use") && turn.text.starts_with(&turn.heard_text));
    }
}
