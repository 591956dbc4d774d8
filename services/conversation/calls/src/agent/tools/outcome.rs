//! What came of a tool.

use std::time::Instant;

use futures::future::{BoxFuture, Shared};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason};

use super::{LAUNCH, Question};

/// Of a result's text, in bytes.
pub(super) const LONGEST: usize = 12 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub tool: String,
    /// For the model. It is redacted and capped.
    pub text: String,
    pub kind: Kind,
    pub(super) ended: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Answered,
    Noted(String),
    /// Nothing is done yet. The engine speaks the question.
    NeedsConfirmation(Question),
    Launched {
        id: String,
        words: String,
    },
    /// It is over, and Vox says these words of it.
    Told(String),
    Failed(Fault),
}

/// A tool that is under way, for any number of waiters. It runs to its end even with none.
pub(crate) type Pending = Shared<BoxFuture<'static, Outcome>>;

impl Outcome {
    pub(super) fn new(tool: &str, text: &str, kind: Kind, redactor: &Redactor) -> Self {
        // Redacted first, as half a secret is no longer recognized.
        let mut text = redactor.redact(text).into_owned();
        if text.len() > LONGEST {
            text.truncate(text.floor_char_boundary(LONGEST));
            text.push_str("\n(The rest is left out. Ask for less.)");
        }
        let tool = redactor.redact(tool).chars().take(64).collect();
        Self { tool, text, kind, ended: Instant::now() }
    }

    /// For one who asks again, and must not announce it again.
    pub(super) fn repeated(self) -> Self {
        match self.kind {
            Kind::Failed(_) => self,
            _ => Self {
                text: format!("Already done, and not done again. {}", self.text),
                kind: Kind::Answered,
                ..self
            },
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self.kind, Kind::Failed(_))
    }

    /// Words for Vox itself to speak, of what the user confirmed or of a failure.
    pub(crate) fn notice(&self) -> Option<String> {
        match &self.kind {
            Kind::Launched { words, .. } | Kind::Told(words) => Some(words.clone()),
            Kind::Failed(fault) => Some(match fault.reason() {
                Reason::UnknownTool => "I asked for a tool that does not exist.".into(),
                Reason::BadRequest => "I asked for a tool in a way that did not work.".into(),
                _ if self.tool == LAUNCH => {
                    format!("I cannot start it. {}", vox_commands::obstacle(fault))
                }
                _ => format!("That did not work. {fault}"),
            }),
            Kind::Answered | Kind::Noted(_) | Kind::NeedsConfirmation(_) => None,
        }
    }
}
