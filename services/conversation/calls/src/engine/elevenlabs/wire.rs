//! What an agent's socket sends.

use serde::Deserialize;
use serde_json::Value;
use vox_runtime::Reason;
use vox_vendor::VendorError;

use crate::engine::cloud::{Format, malformed, read};

/// An agent sends only the events that it lists.
pub(super) const EVENTS: [&str; 11] = [
    "conversation_initiation_metadata",
    "ping",
    "audio",
    "interruption",
    "user_transcript",
    "agent_response",
    "agent_response_correction",
    "agent_response_complete",
    "client_tool_call",
    "client_error",
    "vad_score",
];

/// Each number is an `event_id`.
pub(super) enum Event {
    Metadata(Formats),
    Ping(u64),
    Audio(Audio),
    Interruption(u64),
    UserTranscript(String),
    Response(Response),
    Correction(Correction),
    Complete(u64),
    ToolCall(ToolCall),
    VadScore(f64),
    Error(VendorError),
    Other,
}

impl Event {
    pub(super) fn read(message: Value) -> Result<Self, VendorError> {
        let at = |pointer| message.pointer(pointer).cloned().unwrap_or_default();
        match message["type"].as_str().ok_or_else(malformed)? {
            "conversation_initiation_metadata" => {
                read(at("/conversation_initiation_metadata_event")).map(Self::Metadata)
            }
            "ping" => read(at("/ping_event/event_id")).map(Self::Ping),
            "audio" => read(at("/audio_event")).map(Self::Audio),
            "interruption" => read(at("/interruption_event/event_id")).map(Self::Interruption),
            "user_transcript" => {
                read(at("/user_transcription_event/user_transcript")).map(Self::UserTranscript)
            }
            "agent_response" => read(at("/agent_response_event")).map(Self::Response),
            "agent_response_correction" => {
                read(at("/agent_response_correction_event")).map(Self::Correction)
            }
            "agent_response_complete" => {
                read(at("/agent_response_complete_event/event_id")).map(Self::Complete)
            }
            "client_tool_call" => read(at("/client_tool_call")).map(Self::ToolCall),
            "vad_score" => read(at("/vad_score_event/vad_score")).map(Self::VadScore),
            "error" | "client_error" => read(message).map(Error::trouble).map(Self::Error),
            _ => Ok(Self::Other),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Formats {
    agent_output_audio_format: String,
    user_input_audio_format: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Audio {
    pub(super) audio_base_64: String,
    pub(super) event_id: u64,
    pub(super) alignment: Option<Alignment>,
}

/// Its times are from the start of its own piece of audio.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Alignment {
    pub(super) chars: Vec<String>,
    pub(super) char_start_times_ms: Vec<f64>,
    pub(super) char_durations_ms: Vec<f64>,
}

#[derive(Deserialize)]
pub(super) struct Response {
    pub(super) agent_response: String,
    pub(super) event_id: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Correction {
    pub(super) original_agent_response: String,
    pub(super) corrected_agent_response: String,
}

#[derive(Deserialize)]
pub(super) struct ToolCall {
    pub(super) tool_name: String,
    pub(super) tool_call_id: String,
    pub(super) parameters: Option<Value>,
}

/// Its fields are usually under `error_event`, but not when credit runs out.
#[derive(Deserialize)]
struct Error {
    error_event: Option<Box<Error>>,
    message: Option<String>,
    reason: Option<String>,
    error_type: Option<String>,
}

impl Formats {
    pub(super) fn output(&self) -> Result<Format, VendorError> {
        format(&self.agent_output_audio_format)
    }

    pub(super) fn input(&self) -> Result<Format, VendorError> {
        format(self.user_input_audio_format.as_deref().unwrap_or("pcm_16000"))
    }
}

fn format(name: &str) -> Result<Format, VendorError> {
    match name.strip_prefix("pcm_").and_then(|rate| rate.parse().ok()) {
        Some(rate @ 8000..=48_000) => Ok(Format::Pcm(rate)),
        _ if name == "ulaw_8000" => Ok(Format::MuLaw),
        _ => Err(VendorError::unavailable(format!("it uses an unknown audio format, {name}"))
            .advising("Run `vox call teardown`, so that its agent is made again.")),
    }
}

impl Error {
    fn trouble(self) -> VendorError {
        let Self { message, reason, error_type, .. } = match self.error_event {
            Some(inner) => *inner,
            None => self,
        };
        trouble(&message.or(reason).or(error_type).unwrap_or_default())
    }
}

/// On a socket, only its words say what kind of trouble it is.
pub(super) fn trouble(words: &str) -> VendorError {
    let lower = words.to_lowercase();
    let reason = if lower.is_empty() {
        return VendorError::unavailable("it hung up");
    } else if lower.contains("quota") || lower.contains("credit") {
        Reason::QuotaSpent
    } else if lower.contains("concurren") {
        Reason::RateLimited
    } else {
        Reason::VendorRefused
    };
    VendorError::new(reason, words)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spent_credit_is_known_in_either_shape_of_error() {
        let words = "This request exceeds your quota limit.";
        for error in [
            json!({ "type": "error", "message": words }),
            json!({ "type": "client_error", "error_event": { "code": 1002, "reason": words } }),
        ] {
            let Ok(Event::Error(trouble)) = Event::read(error) else { panic!("not an error") };
            assert_eq!(trouble.reason, Reason::QuotaSpent);
        }
    }

    #[test]
    fn an_unknown_event_is_passed_over_but_a_known_one_must_be_whole() {
        let unknown = json!({ "type": "new", "new_event": 1 });
        assert!(matches!(Event::read(unknown), Ok(Event::Other)));
        for broken in [json!({ "type": "audio", "audio_event": {} }), json!([]), json!({})] {
            assert!(Event::read(broken).is_err());
        }
    }
}
