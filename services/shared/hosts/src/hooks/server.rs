//! A server that runs many sessions of a host, and that Vox can join as one more client.
//!
//! It speaks JSON over a WebSocket on a local socket.

use serde_json::Value;
use vox_proto::conversation::{
    DialogOpened, await_answer_response::Answer, await_prompts_response::Order,
    handle_event_request::Event,
};

/// One session's side of the talk with the server. It does no I/O.
pub trait Client {
    fn step(&mut self, input: Input) -> Vec<Step>;
}

pub enum Input {
    Connected,
    Message(Value),
    /// For the dialog of this key.
    Answer(String, Answer),
    Order(Order),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Send(Value),
    /// From here on it tells of the session's dialogs, so that hooks need not.
    Ready,
    Event(Event),
    /// One that takes an answer, with its call if that can be told whole.
    Dialog(DialogOpened, Option<super::Call>),
    /// What became of a prompt. The refusal is empty if it was taken.
    Confirm {
        prompt: String,
        refusal: String,
    },
    /// How the title of the session's terminal ends.
    Title(String),
    End,
}
