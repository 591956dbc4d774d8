//! What a token is for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Fault, Reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Speech, chimes and music, and a view of one's own.
    Audio,
    Mic,
    Programs,
    Call,
    Launch,
    /// Seeing what agents wait on, and answering them as the user.
    Inbox,
    /// Whether the user is there, and banners.
    Desktop,
    /// The daemon itself, and every other scope.
    Admin,
}

impl Scope {
    pub const ALL: [Self; 8] = [
        Self::Audio,
        Self::Mic,
        Self::Programs,
        Self::Call,
        Self::Launch,
        Self::Inbox,
        Self::Desktop,
        Self::Admin,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Audio => "audio",
            Self::Mic => "mic",
            Self::Programs => "programs",
            Self::Call => "call",
            Self::Launch => "launch",
            Self::Inbox => "inbox",
            Self::Desktop => "desktop",
            Self::Admin => "admin",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The refusal of `what`, which starts the sentence, to a caller that lacks this scope.
    pub(crate) fn missing_for(self, what: &str) -> Fault {
        let link = if self == Self::Mic { "`vox link HOST --mic` or " } else { "" };
        Reason::MissingScope.because(format!(
            "{what} needs the `{self}` scope, which this caller lacks. \
             Do it on the machine that runs the service, or run {link}`vox pair --scope {self}` there."
        ))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
