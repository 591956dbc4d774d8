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
    /// Nothing is launched yet. The engine speaks the question.
    NeedsConfirmation(Question),
    Launched {
        id: String,
        agent: String,
    },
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

    /// Words for Vox itself to speak, of a launch or a failure.
    pub(crate) fn notice(&self) -> Option<String> {
        match &self.kind {
            Kind::Launched { agent, .. } => Some(format!("I have started {agent}.")),
            Kind::Failed(fault) => Some(match fault.reason() {
                Reason::UnknownTool => "I asked for a tool that does not exist.".into(),
                Reason::BadRequest => "I asked for a tool in a way that did not work.".into(),
                _ if self.tool == LAUNCH => format!("I cannot start it. {}", obstacle(fault)),
                _ => format!("That did not work. {fault}"),
            }),
            Kind::Answered | Kind::Noted(_) | Kind::NeedsConfirmation(_) => None,
        }
    }
}

/// For the ear, so with no path, flag or command. The model gets the whole message.
fn obstacle(fault: &Fault) -> String {
    match fault.reason() {
        Reason::OutsideRoots => {
            "This folder is not one where you have allowed agents. Add it to the launcher's roots."
        }
        Reason::NotInstalled => {
            let message = fault.to_string();
            let program = message.split('`').nth(1).unwrap_or("A coding agent");
            return format!("{program} is not installed.");
        }
        Reason::UnknownAgent => "I know no agent of that name.",
        Reason::HostUnsupported => "Vox does not work with the installed version of that agent.",
        Reason::TooManyAgents => "Too many agents are running. Stop one first.",
        Reason::WorktreeFailed => "The repo needs a commit before an agent can have a copy of it.",
        Reason::AgentLoggedOut => "That agent is not logged in.",
        Reason::AgentNotReady => "That agent did not take the task. Run it by hand to see why.",
        Reason::MissingScope => "This machine is not allowed to start agents.",
        Reason::ServiceUnavailable => "The launcher is not answering.",
        _ => "The launcher refused. Ask me why.",
    }
    .into()
}
