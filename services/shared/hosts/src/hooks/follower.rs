//! For a host whose hooks tell too little and take no answer: what a process beside it decides.
//!
//! That process gets a note of each hook, reads a file of JSON lines that the host writes, and
//! answers through another file or at the host's pane. There is one for each process of the host.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use vox_proto::conversation::{
    DialogClosed, DialogOpened, await_answer_response::Answer, await_prompts_response::Order,
    handle_event_request::Event,
};

use super::{Call, tools};
use crate::typing::Sight;

/// How often [`Input::Tick`] comes.
pub const TICK: Duration = Duration::from_millis(200);

/// It does no I/O.
pub trait Follower {
    fn step(&mut self, input: Input) -> Vec<Step>;
}

/// Two files that one process of a host has to itself.
pub struct SideFiles {
    /// It holds all that is said, unredacted, so it loses its name as soon as it is open.
    pub events: PathBuf,
    pub orders: PathBuf,
}

/// As much of a hook's payload as a follower needs. It is written to a file.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Note {
    pub session: String,
    /// The event's name, or a notification's type.
    pub name: String,
    /// In ISO 8601, so that a later one sorts later.
    pub time: String,
    pub transcript: String,
    /// A notification's words, where its hook has left it to the follower.
    pub untold: Option<String>,
}

impl Note {
    pub fn of(payload: &Value, untold: Option<String>) -> Self {
        let field = |name: &str| tools::text(&payload[name]);
        Self {
            session: field("session_id").unwrap_or_default(),
            name: field("notification_type").or(field("hook_event_name")).unwrap_or_default(),
            time: field("timestamp").unwrap_or_default(),
            transcript: field("transcript_path").unwrap_or_default(),
            untold,
        }
    }
}

pub enum Input {
    Hook(Note),
    /// From the side file of events, or else from the transcript.
    Line(Value),
    Tick,
    /// What [`Step::Look`] found. With no pane it is [`Sight::Other`].
    Seen(Sight),
    /// For the dialog of this key.
    Answer(String, Answer),
    Order(Order),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Event(Event),
    /// One that takes an answer, with its call if that can be told whole.
    Dialog(DialogOpened, Option<Call>),
    /// A line for the side file of orders.
    Write(Value),
    Look,
    /// A prompt, for the box.
    Type(String),
    /// Presses the key that stops a turn.
    Escape,
    /// What became of a prompt. The refusal is empty if it was taken.
    Confirm {
        prompt: String,
        refusal: String,
    },
}

impl Step {
    /// The session's other dialogs stay as they are.
    pub(crate) fn close(key: String) -> Self {
        Self::Event(Event::DialogClosed(DialogClosed { key, by_subagent: true, spoke: false }))
    }
}

/// Counts ticks down, and is true at the last.
pub(crate) fn is_due(ticks: &mut u32) -> bool {
    std::mem::replace(ticks, ticks.saturating_sub(1)) == 1
}
