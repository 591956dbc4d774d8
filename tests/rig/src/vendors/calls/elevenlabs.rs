//! The socket of an ElevenLabs agent, and the events for its scripts.

use std::collections::HashMap;

use axum::extract::{Query, Request, State};
use serde_json::{Value, json};

use super::Step;
use super::replay::{self, Protocol, Verdict, decoded, encoded};
use crate::vendors::elevenlabs::error;
use crate::vendors::state::{Answer, Shared, text};
use crate::vendors::{socket, speech};

/// What Vox makes its agent with.
pub const RATE: u32 = 24_000;
/// What an agent that lists none sends.
const USUAL_EVENTS: [&str; 4] =
    ["conversation_initiation_metadata", "ping", "audio", "interruption"];

fn event(kind: &str, payload: &str, fields: Value) -> Step {
    Step::Send(json!({ "type": kind, payload: fields }))
}

pub fn user(id: u64, words: &str) -> Step {
    let fields = json!({ "user_transcript": words, "event_id": id });
    event("user_transcript", "user_transcription_event", fields)
}

pub fn voice_activity(score: f32) -> Step {
    event("vad_score", "vad_score_event", json!({ "vad_score": score }))
}

pub fn response(id: u64, words: &str) -> Step {
    event(
        "agent_response",
        "agent_response_event",
        json!({ "agent_response": words, "event_id": id }),
    )
}

/// The sound of `words`, with the time of each character.
pub fn audio(id: u64, words: &str, rate: u32) -> Step {
    let length = |c: char| speech(&c.to_string(), rate).len() as u32 * 1000 / rate;
    let lengths: Vec<u32> = words.chars().map(length).collect();
    let starts: Vec<u32> = (0..lengths.len()).map(|at| lengths[..at].iter().sum()).collect();
    let alignment = json!({
        "chars": words.chars().collect::<Vec<_>>(),
        "char_start_times_ms": starts,
        "char_durations_ms": lengths,
    });
    let sound = encoded(&speech(words, rate));
    event(
        "audio",
        "audio_event",
        json!({ "audio_base_64": sound, "event_id": id, "alignment": alignment }),
    )
}

/// A whole reply: its first word's audio, its text, and the rest of its audio.
pub fn reply(id: u64, words: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = words.split_inclusive(' ').map(|it| audio(id, it, RATE)).collect();
    steps.insert(1, response(id, words));
    steps
}

pub fn interruption(id: u64) -> Step {
    event("interruption", "interruption_event", json!({ "event_id": id }))
}

pub fn correction(id: u64, original: &str, corrected: &str) -> Step {
    let fields = json!({
        "original_agent_response": original,
        "corrected_agent_response": corrected,
        "event_id": id,
    });
    event("agent_response_correction", "agent_response_correction_event", fields)
}

pub fn ping(id: u64) -> Step {
    event("ping", "ping_event", json!({ "event_id": id, "ping_ms": null }))
}

/// Its `tool_call_id` is `call_ID`.
pub fn tool_call(id: u64, name: &str, parameters: Value) -> Step {
    let fields = json!({
        "tool_name": name,
        "tool_call_id": format!("call_{id}"),
        "parameters": parameters,
        "event_id": id,
        "expects_response": true,
    });
    event("client_tool_call", "client_tool_call", fields)
}

pub(super) fn rate(format: &str) -> Option<u32> {
    let rate = format.strip_prefix("pcm_").or((format == "ulaw_8000").then_some("8000"))?;
    rate.parse().ok().filter(|it| [8000, 16_000, 22_050, 24_000, 44_100, 48_000].contains(it))
}

pub(super) async fn upgrade(
    State(desk): State<Shared>,
    Query(query): Query<HashMap<String, String>>,
    request: Request,
) -> Answer {
    if request.headers().contains_key("xi-api-key") {
        desk.lock().calls.complaints.push("the key went with the signed URL".into());
    }
    let agent = desk.lock().calls.workspace.redeem(&query);
    let agent =
        agent.ok_or_else(|| error(403, "invalid_signature", &format!("Not good: {query:?}")))?;
    let format = desk.lock().calls.format;
    let conversation = Conversation { agent, format, has_greeted: false, owed: Vec::new() };
    socket::accept(request, |socket| replay::serve(socket, desk, conversation))
}

struct Conversation {
    agent: Value,
    format: Option<&'static str>,
    has_greeted: bool,
    /// The ids of the pings and tool calls that have not been answered.
    owed: Vec<Value>,
}

impl Conversation {
    fn format(&self, section: &str, field: &str) -> &str {
        let own = self.agent["conversation_config"][section][field].as_str();
        self.format.or(own).unwrap_or("pcm_16000")
    }

    fn greet(&mut self, message: &Value) -> Result<Step, String> {
        let wanted = &message["conversation_config_override"];
        let permits = &self.agent["platform_settings"]["overrides"]["conversation_config_override"];
        if !is_permitted(wanted, permits) {
            return Err("an override is not allowed by config".into());
        }
        if text(&wanted["agent"]["prompt"]["prompt"]).contains("{{") {
            return Err("missing required dynamic variables".into());
        }
        self.has_greeted = true;
        let fields = json!({
            "conversation_id": "conv_1",
            "agent_output_audio_format": self.format("tts", "agent_output_audio_format"),
            "user_input_audio_format": self.format("asr", "user_input_audio_format"),
        });
        let kind = "conversation_initiation_metadata";
        Ok(event(kind, &format!("{kind}_event"), fields))
    }

    fn settles(&mut self, id: &Value) -> bool {
        self.owed.iter().position(|it| it == id).map(|at| self.owed.remove(at)).is_some()
    }
}

fn is_permitted(wanted: &Value, permits: &Value) -> bool {
    match wanted {
        Value::Object(fields) => fields.iter().all(|(name, it)| is_permitted(it, &permits[name])),
        Value::Null => true,
        _ => *permits == true,
    }
}

impl Protocol for Conversation {
    fn judge(&mut self, message: &Value) -> Verdict {
        let refuse =
            |why| Verdict::Refuse(why, vec![Step::Close(1008, "Invalid message received")]);
        let is_valid = match (self.has_greeted, text(&message["type"])) {
            (false, "conversation_initiation_client_data") => {
                return self.greet(message).map_or_else(refuse, |it| Verdict::Answer(vec![it]));
            }
            (true, "") => {
                let is_pcm = self.format("asr", "user_input_audio_format").starts_with("pcm");
                let audio = decoded(&message["user_audio_chunk"]);
                match audio.filter(|it| !it.is_empty() && (!is_pcm || it.len() % 2 == 0)) {
                    Some(audio) => return Verdict::Audio(audio),
                    None => false,
                }
            }
            (true, "pong") => self.settles(&message["event_id"]),
            (true, "client_tool_result") => {
                self.settles(&message["tool_call_id"])
                    && message["result"].is_string()
                    && message["is_error"].is_boolean()
            }
            (true, "contextual_update" | "user_message") => !text(&message["text"]).is_empty(),
            (true, "user_activity") => true,
            _ => false,
        };
        if is_valid { Verdict::Answer(Vec::new()) } else { refuse(message.to_string()) }
    }

    fn has_greeted(&self) -> bool {
        self.has_greeted
    }

    fn sends(&mut self, event: &Value) -> bool {
        let ids = [&event["ping_event"]["event_id"], &event["client_tool_call"]["tool_call_id"]];
        self.owed.extend(ids.into_iter().filter(|id| !id.is_null()).cloned());
        let kind = text(&event["type"]);
        match self.agent["conversation_config"]["conversation"]["client_events"].as_array() {
            _ if kind == "error" => true,
            Some(listed) => listed.iter().any(|it| it == kind),
            None => USUAL_EVENTS.contains(&kind),
        }
    }
}
