//! What a Live socket sends, and the appends that it takes.

use serde::Deserialize;
use serde_json::{Value, json};
use vox_runtime::Reason;
use vox_vendor::{OPENAI_CODES, Vendor, VendorError};

use super::budget;
use crate::engine::cloud::{self, CallState};

/// In both directions.
pub(super) const RATE: u32 = 24_000;

#[derive(Deserialize)]
#[serde(tag = "type")]
pub(super) enum Event {
    #[serde(rename = "session.started")]
    Started,
    #[serde(rename = "session.output_audio.delta")]
    Audio { delta: String },
    #[serde(rename = "session.input_transcript.delta")]
    UserWords(Words),
    #[serde(rename = "session.output_transcript.delta")]
    ModelWords(Words),
    #[serde(rename = "session.delegation.created")]
    Delegated { delegation: Delegation },
    #[serde(rename = "session.closed")]
    Closed { reason: String },
    /// It may be about one command, or one reply, and no more.
    #[serde(skip)]
    Error(VendorError),
    #[serde(other)]
    Other,
}

/// Its times are from the start of the session.
#[derive(Deserialize)]
pub(super) struct Words {
    pub(super) delta: String,
    pub(super) start_ms: u32,
    pub(super) end_ms: u32,
}

#[derive(Deserialize)]
pub(super) struct Delegation {
    pub(super) id: String,
}

impl Event {
    pub(super) fn read(message: Value) -> Result<Self, VendorError> {
        if message["type"] == "error" {
            return Ok(Self::Error(Vendor::new(1, OPENAI_CODES).refusal(&message)));
        }
        cloud::read(message)
    }
}

/// For a session that ends when nobody has hung up.
pub(super) fn closing(reason: &str) -> VendorError {
    let refusal =
        |what| VendorError::new(Reason::VendorRefused, what).advising("Start another call.");
    match reason {
        "expired" => refusal("the session reached its time limit"),
        "content" => refusal("its safety filter ended the session"),
        "" => VendorError::unavailable("it hung up"),
        reason => VendorError::unavailable(format!("it hung up: {reason}")),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Append {
    /// To be said, in the model's own words.
    Commentary,
    /// To be known.
    Thinking,
}

impl Append {
    /// As many as `text` takes. With no delegation, its id must be there as null.
    pub(super) fn messages(self, text: &str, delegation: Option<&str>) -> Vec<Value> {
        let kind = match self {
            Self::Commentary => "session.commentary.append",
            Self::Thinking => "session.thinking.append",
        };
        let message =
            |content| json!({ "type": kind, "content": content, "delegation_id": delegation });
        budget::appends(text).map(message).collect()
    }

    pub(super) fn send(self, text: &str, delegation: Option<&str>, state: &mut CallState) {
        state.outbox.extend(self.messages(text, delegation));
    }
}
