//! The vendors' ends of a call, which replay scripts of events and check all that they are sent.

pub mod elevenlabs;
pub mod live;
mod replay;
mod workspace;

use std::collections::VecDeque;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use serde_json::Value;

pub use self::workspace::SIGNATURE;
use self::workspace::Workspace;
use super::Vendors;
use super::state::Shared;
use crate::wait;

/// One step of a script. It begins once the client has been greeted.
#[derive(Clone, Debug)]
pub enum Step {
    Send(Value),
    /// A text frame, whatever is in it.
    Raw(String),
    /// Paces audio.
    Rest(Duration),
    /// Until the client has sent one more message of this type.
    Await(&'static str),
    Close(u16, &'static str),
    /// The connection ends with no word.
    Drop,
}

#[derive(Default)]
pub(super) struct Calls {
    script: VecDeque<Step>,
    /// All but audio.
    received: Vec<Value>,
    microphone: Vec<u8>,
    complaints: Vec<String>,
    open: usize,
    /// In place of the agent's own, for both directions.
    format: Option<&'static str>,
    workspace: Workspace,
}

pub(super) fn routes() -> Router<Shared> {
    workspace::routes()
        .route("/v1/convai/conversation", get(elevenlabs::upgrade))
        .route("/openai/v1/live/sessions", get(live::upgrade))
}

impl Vendors {
    /// Adds to the script of the call that is open, or else of the next one.
    pub fn replay(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().calls.script.extend(steps);
    }

    pub fn stop_replaying(&self) {
        self.state.lock().calls.script.clear();
    }

    /// The messages of this type that calls have sent.
    pub fn received(&self, kind: &str) -> Vec<Value> {
        let received = &self.state.lock().calls.received;
        received.iter().filter(|message| message["type"] == kind).cloned().collect()
    }

    /// Waits for a message of this type that has `words` in it.
    #[track_caller]
    pub fn await_message(&self, kind: &str, words: &str) -> Value {
        wait::for_value(&format!("a {kind} with {words:?}"), || {
            assert_eq!(self.complaints(), [""; 0]);
            self.received(kind).into_iter().find(|message| message.to_string().contains(words))
        })
    }

    /// Takes the audio that calls have sent since this was last called.
    pub fn call_audio(&self) -> Vec<u8> {
        std::mem::take(&mut self.state.lock().calls.microphone)
    }

    /// What calls have sent that the real service would refuse.
    pub fn complaints(&self) -> Vec<String> {
        self.state.lock().calls.complaints.clone()
    }

    pub fn open_calls(&self) -> usize {
        self.state.lock().calls.open
    }

    /// Makes ElevenLabs' metadata name this format, whatever the agent was made with.
    pub fn name_format(&self, format: &'static str) {
        self.state.lock().calls.format = Some(format);
    }
}
