//! What the words of a user come to.

use vox_proto::conversation::await_answer_response::Answer;
use vox_runtime::Fault;

/// How often an answer that settles nothing is asked for again.
pub(crate) const MOST_DOUBTS: usize = 2;

/// What follows some words of the user's.
#[derive(Debug, PartialEq)]
pub(crate) enum Next {
    Over(Outcome),
    /// The script has moved on, and its new step is to be put.
    Step,
    Again,
    More,
    /// They settle nothing, and this asks for better.
    Unclear(String),
}

/// How a voice prompt ended.
#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    Answered(Answer),
    Prompt(String),
    Cancelled,
    Later,
    NotTheOwner,
    /// Something was said, and it settles nothing.
    Doubt,
    Silence,
    /// Nothing was listened for to the end.
    Left,
    Failed(Fault),
}

impl Outcome {
    /// What the user is told of it, where that is always the same.
    pub(crate) fn words(&self) -> Option<&'static str> {
        Some(match self {
            Self::Answered(Answer::Allowed(_)) => "Allowed.",
            Self::Answered(Answer::Denied(_)) => "Denied.",
            Self::Answered(Answer::Chosen(_)) => "Answered.",
            Self::Cancelled => "Cancelled.",
            Self::Doubt | Self::Later => "It waits in the inbox.",
            Self::NotTheOwner => "That is not the voice that I know, so it waits in the inbox.",
            Self::Prompt(_) | Self::Silence | Self::Left | Self::Failed(_) => return None,
        })
    }
}
