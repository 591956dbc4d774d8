//! The tools and the agent as Vox has them made.

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use vox_settings::{Snapshot, keys};

use super::wire::EVENTS;
use crate::agent::Spec;
use crate::engine::GREETING;

const TOOL_SECONDS: u32 = 60;
const LONGEST_CALL_SECONDS: u32 = 3600;

#[derive(Clone)]
pub(super) struct Definition {
    /// A name or an id, as it was typed.
    pub(super) voice: Option<String>,
    /// The language model or, if it begins with `eleven_`, the speech model.
    model: Option<String>,
    language: String,
}

impl Definition {
    pub(super) fn new(settings: &Snapshot) -> Self {
        let plain = |typed: String| settings.redactor.redact(&typed).into_owned();
        Self {
            voice: settings.get(&keys::CALL_VOICE).map(plain),
            model: settings.get(&keys::CALL_MODEL).map(plain),
            language: plain(settings.get(&keys::LISTEN_LANGUAGE)).to_lowercase(),
        }
    }

    /// Changes with anything that would be made differently.
    pub(super) fn fingerprint(&self) -> String {
        let all =
            json!([tools(""), self.agent("", self.voice.as_deref().unwrap_or_default(), &[])]);
        // Short, as a long run of hex would be taken for a secret.
        hex::encode(&Sha256::digest(all.to_string())[..8])
    }

    pub(super) fn agent(&self, mark: &str, voice_id: &str, tool_ids: &[String]) -> Value {
        let (speech_model, llm) = match self.model.as_deref() {
            Some(model) if model.starts_with("eleven_") => (model, None),
            llm if self.language == "en" => ("eleven_flash_v2", llm),
            llm => ("eleven_flash_v2_5", llm),
        };
        let mut prompt =
            json!({ "prompt": "Each call brings its own prompt.", "tool_ids": tool_ids });
        if let Some(llm) = llm {
            prompt["llm"] = llm.into();
        }
        json!({
            "name": mark,
            "conversation_config": {
                "agent": { "first_message": GREETING, "language": self.language, "prompt": prompt },
                "asr": { "user_input_audio_format": format!("pcm_{}", vox_listening::RATE) },
                "tts": {
                    "model_id": speech_model,
                    "voice_id": voice_id,
                    "agent_output_audio_format": "pcm_24000",
                },
                // An agent that kept asking whether anyone is there would never let a call idle.
                "turn": { "turn_timeout": -1 },
                "conversation": {
                    "max_duration_seconds": LONGEST_CALL_SECONDS,
                    "client_events": EVENTS,
                },
            },
            "platform_settings": {
                "auth": { "enable_auth": true },
                "privacy": { "record_voice": false },
                "overrides": {
                    "conversation_config_override": { "agent": { "prompt": { "prompt": true } } },
                },
            },
        })
    }
}

/// Each description ends with `mark`, as a tool has nowhere else to bear it.
pub(super) fn tools(mark: &str) -> Vec<Value> {
    let tool = |spec: Spec| {
        json!({ "tool_config": {
            "type": "client",
            "name": spec.name,
            "description": format!("{} {mark}", spec.description),
            "parameters": parameters(&spec.parameters),
            "expects_response": true,
            "response_timeout_secs": TOOL_SECONDS,
            // Otherwise the model is told neither why a tool failed nor all of a long result.
            "tool_error_handling_mode": "passthrough",
            "large_result_handling": { "enabled": false },
        }})
    };
    Spec::all().into_iter().map(tool).collect()
}

/// The part of JSON Schema that ElevenLabs knows.
fn parameters(schema: &Value) -> Value {
    let known = |(name, property): (&String, &Value)| {
        let mut fields = property.as_object().cloned().unwrap_or_default();
        fields.retain(|field, _| ["type", "description", "enum"].contains(&field.as_str()));
        (name.clone(), Value::Object(fields))
    };
    let properties: Map<_, _> =
        schema["properties"].as_object().into_iter().flatten().map(known).collect();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    json!({ "type": "object", "required": required, "properties": properties })
}
