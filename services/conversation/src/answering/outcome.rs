//! What the words of a user come to.

use vox_proto::conversation::await_answer_response::Answer;
use vox_runtime::Fault;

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
