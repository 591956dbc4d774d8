//! OpenAI's Live socket with client delegation, and the events for its scripts.

use std::time::Duration;

use axum::extract::{Request, State};
use serde_json::{Value, json};

use super::Step;
use super::replay::{self, Protocol, Verdict, decoded, encoded};
use crate::vendors::openai::{self, RATE, VOICES};
use crate::vendors::state::{Answer, Shared, text};
use crate::vendors::{socket, speech};

const MODELS: [&str; 3] = ["gpt-live-1", "gpt-live-1.1", "gpt-live-1.2"];
const SESSION_FIELDS: [&str; 7] =
    ["model", "audio", "delegation", "input", "instructions", "speech_eagerness", "store"];
const APPEND_FIELDS: [&str; 4] = ["type", "content", "delegation_id", "event_id"];
const USER_WORD_MS: u64 = 200;

fn event(kind: &str, mut fields: Value) -> Step {
    (fields["type"], fields["event_id"]) = (kind.into(), "event".into());
    Step::Send(fields)
}

fn transcript(side: &str, delta: &str, start_ms: u64, end_ms: u64) -> Step {
    let fields = json!({ "delta": delta, "start_ms": start_ms, "end_ms": end_ms });
    event(&format!("session.{side}_transcript.delta"), fields)
}

fn audio(samples: &[i16]) -> Step {
    event("session.output_audio.delta", json!({ "delta": encoded(samples) }))
}

/// The transcript of what the user began to say at `start_ms`, a word at a time.
pub fn user(start_ms: u64, words: &str) -> Vec<Step> {
    let starts = (start_ms..).step_by(USER_WORD_MS as usize);
    let delta = |(word, start)| transcript("input", word, start, start + USER_WORD_MS);
    words.split_inclusive(' ').zip(starts).map(delta).collect()
}

/// The model says `words` from `start_ms`, at the pace of speech.
pub fn reply(mut start_ms: u64, words: &str) -> Vec<Step> {
    let say = |word| {
        let samples = speech(word, RATE);
        let (start, length) = (start_ms, samples.len() as u64 * 1000 / u64::from(RATE));
        start_ms += length;
        let rest = Step::Rest(Duration::from_millis(length));
        [audio(&samples), transcript("output", word, start, start_ms), rest]
    };
    words.split_inclusive(' ').flat_map(say).collect()
}

/// What the model sends between replies.
pub fn silence(ms: u32) -> Step {
    audio(&vec![0; (RATE / 1000 * ms) as usize])
}

pub fn delegation(id: &str, offset_ms: u64) -> Step {
    let delegation = json!({ "id": id, "type": "delegation", "target": "client" });
    event("session.delegation.created", json!({ "delegation": delegation, "offset_ms": offset_ms }))
}

pub fn error(code: &str, message: &str) -> Step {
    let error = json!({ "type": "invalid_request_error", "code": code, "message": message });
    event("error", json!({ "error": error }))
}

pub fn closed(reason: &str) -> Step {
    let fields =
        json!({ "reason": reason, "usage": { "seconds": 1 }, "session": resource(MODELS[2]) });
    event("session.closed", fields)
}

fn resource(model: &str) -> Value {
    json!({ "id": "live_1", "expires_at": 4_000_000_000_u64, "model": model, "status": "active" })
}

pub(super) async fn upgrade(State(desk): State<Shared>, request: Request) -> Answer {
    openai::key(request.headers())?;
    if request.uri().query().is_some_and(|query| !query.is_empty()) {
        return Err(openai::invalid("query"));
    }
    socket::accept(request, |socket| replay::serve(socket, desk, Session::default()))
}

#[derive(Default)]
struct Session {
    has_started: bool,
    delegations: Vec<Value>,
}

/// The most that any text can come to, as no token is less than a byte.
fn tokens(text: &Value) -> usize {
    text.as_str().map_or(0, str::len)
}

fn has_only(object: &Value, known: &[&str]) -> bool {
    object.as_object().is_some_and(|it| it.keys().all(|name| known.contains(&name.as_str())))
}

/// What is wrong with it, as an error's code.
fn flaw_in(session: &Value) -> Option<&'static str> {
    let (audio, delegation) = (&session["audio"], &session["delegation"]);
    let is_pcm = |rate| audio["format"] == json!({ "type": "audio/pcm", "rate": rate });
    let input = session["input"].as_array().map_or(&[][..], Vec::as_slice);
    let is_message = |it: &Value| {
        ["developer", "user"].contains(&text(&it["role"]))
            && it["content"].as_array().is_some_and(|parts| parts.len() == 1)
            && it["content"][0]["type"] == "input_text"
    };
    let history: usize = input.iter().map(|it| tokens(&it["content"][0]["text"])).sum();
    let checks = [
        ("unknown_parameter", has_only(session, &SESSION_FIELDS)),
        ("model_not_found", MODELS.contains(&text(&session["model"]))),
        ("invalid_format", audio["format"].is_null() || is_pcm(16_000) || is_pcm(24_000)),
        (
            "invalid_voice",
            audio["output"]["voice"].as_str().is_none_or(|it| VOICES[3..].contains(&it)),
        ),
        ("invalid_delegation", delegation.is_null() || delegation["type"] == "client"),
        ("instructions_too_long", tokens(&session["instructions"]) <= 16_384),
        ("invalid_input", input.len() <= 128 && history <= 8192 && input.iter().all(is_message)),
    ];
    checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(code, _)| code)
}

impl Session {
    fn flaw_in_append(&self, append: &Value) -> Option<&'static str> {
        let id = append.get("delegation_id");
        let checks = [
            ("unknown_parameter", has_only(append, &APPEND_FIELDS)),
            ("missing_required_parameter", id.is_some() && tokens(&append["content"]) > 0),
            (
                "unknown_delegation",
                id.is_none_or(|id| id.is_null() || self.delegations.contains(id)),
            ),
            ("content_too_long", tokens(&append["content"]) <= 500),
        ];
        checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(code, _)| code)
    }
}

impl Protocol for Session {
    fn judge(&mut self, message: &Value) -> Verdict {
        let kind = text(&message["type"]);
        let (flaw, answer) = match (self.has_started, kind) {
            (false, "session.start") => {
                let (session, flaw) = (&message["session"], flaw_in(&message["session"]));
                self.has_started = flaw.is_none();
                let started = json!({ "session": resource(text(&session["model"])) });
                (flaw, vec![event("session.started", started)])
            }
            (true, "session.input_audio.append") => match decoded(&message["audio"]) {
                Some(audio) if !audio.is_empty() && audio.len() % 2 == 0 => {
                    return Verdict::Audio(audio);
                }
                _ => (Some("invalid_audio"), Vec::new()),
            },
            (
                true,
                "session.commentary.append"
                | "session.thinking.append"
                | "session.instructions.append",
            ) => {
                let appended = event(&format!("{kind}ed"), json!({ "start_ms": 0, "end_ms": 0 }));
                (self.flaw_in_append(message), vec![appended])
            }
            (true, "session.close") => {
                (None, vec![closed("close_requested"), Step::Close(1000, "")])
            }
            _ => (Some("invalid_event"), Vec::new()),
        };
        match flaw {
            Some(code) => {
                Verdict::Refuse(format!("{kind}: {code}"), vec![error(code, "It is refused.")])
            }
            None => Verdict::Answer(answer),
        }
    }

    fn has_greeted(&self) -> bool {
        self.has_started
    }

    fn sends(&mut self, event: &Value) -> bool {
        self.delegations.extend(event.pointer("/delegation/id").cloned());
        true
    }
}
