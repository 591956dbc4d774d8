//! What an agent's socket sends.

use serde::Deserialize;
use serde_json::Value;
use vox_runtime::Reason;
use vox_vendor::Trouble;

use crate::engine::cloud::Format;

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

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Event {
    #[serde(rename = "conversation_initiation_metadata")]
    Metadata {
        #[serde(rename = "conversation_initiation_metadata_event")]
        formats: Formats,
    },
    Ping {
        ping_event: Numbered,
    },
    Audio {
        audio_event: Audio,
    },
    Interruption {
        interruption_event: Numbered,
    },
    UserTranscript {
        user_transcription_event: UserTranscript,
    },
    AgentResponse {
        agent_response_event: Response,
    },
    AgentResponseCorrection {
        agent_response_correction_event: Correction,
    },
    AgentResponseComplete {
        agent_response_complete_event: Numbered,
    },
    ClientToolCall {
        client_tool_call: ToolCall,
    },
    VadScore {
        vad_score_event: VadScore,
    },
    #[serde(alias = "client_error")]
    Error(Error),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Formats {
    agent_output_audio_format: String,
    user_input_audio_format: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Numbered {
    pub(super) event_id: u64,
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
pub(super) struct UserTranscript {
    pub(super) user_transcript: String,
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

#[derive(Deserialize)]
pub(super) struct VadScore {
    pub(super) vad_score: f64,
}

/// Its fields are usually under `error_event`, but not when credit runs out.
#[derive(Deserialize)]
pub(super) struct Error {
    error_event: Option<Box<Error>>,
    message: Option<String>,
    reason: Option<String>,
    error_type: Option<String>,
}

impl Formats {
    pub(super) fn output(&self) -> Result<Format, Trouble> {
        format(&self.agent_output_audio_format)
    }

    pub(super) fn input(&self) -> Result<Format, Trouble> {
        format(self.user_input_audio_format.as_deref().unwrap_or("pcm_16000"))
    }
}

fn format(name: &str) -> Result<Format, Trouble> {
    match name.strip_prefix("pcm_").and_then(|rate| rate.parse().ok()) {
        Some(rate @ 8000..=48_000) => Ok(Format::Pcm(rate)),
        _ if name == "ulaw_8000" => Ok(Format::MuLaw),
        _ => Err(Trouble::unavailable(format!("it uses an unknown audio format, {name}"))
            .advising("Run `vox call teardown`, so that its agent is made again.")),
    }
}

impl Error {
    pub(super) fn trouble(self) -> Trouble {
        let Self { message, reason, error_type, .. } = match self.error_event {
            Some(inner) => *inner,
            None => self,
        };
        trouble(&message.or(reason).or(error_type).unwrap_or_default())
    }
}

/// On a socket, only its words say what kind of trouble it is.
pub(super) fn trouble(words: &str) -> Trouble {
    let lower = words.to_lowercase();
    let reason = if lower.is_empty() {
        return Trouble::unavailable("it hung up");
    } else if lower.contains("quota") || lower.contains("credit") {
        Reason::QuotaSpent
    } else if lower.contains("concurren") {
        Reason::RateLimited
    } else {
        Reason::VendorRefused
    };
    Trouble::new(reason, words)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::engine::cloud::read;

    #[test]
    fn spent_credit_is_known_in_either_shape_of_error() {
        let words = "This request exceeds your quota limit.";
        for error in [
            json!({ "type": "error", "message": words }),
            json!({ "type": "client_error", "error_event": { "code": 1002, "reason": words } }),
        ] {
            let Ok(Event::Error(error)) = read(error) else { panic!("not an error") };
            assert_eq!(error.trouble().reason, Reason::QuotaSpent);
        }
    }

    #[test]
    fn an_unknown_event_is_passed_over_but_a_known_one_must_be_whole() {
        assert!(matches!(read(json!({ "type": "new", "new_event": 1 })), Ok(Event::Other)));
        for broken in [json!({ "type": "audio", "audio_event": {} }), json!([]), json!({})] {
            assert!(read::<Event>(broken).is_err());
        }
    }
}
