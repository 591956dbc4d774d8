//! Speech to text at OpenAI, a compatible server and ElevenLabs. The words come from a script.

use std::collections::{HashMap, VecDeque};
use std::io::Cursor;

use axum::extract::{DefaultBodyLimit, Multipart, Query, Request, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::socket::{self, Socket};
use super::state::{Answer, Asked, Mishap, Refusal, Shared, text};
use super::{Vendors, elevenlabs, openai};

const RATE: u32 = 16_000;

/// One good request for text.
#[derive(Clone, Debug, Default)]
pub struct Dictated {
    /// The form's fields, or the socket's query.
    pub fields: Vec<(String, String)>,
    /// At 16 kHz.
    pub audio: Vec<i16>,
}

impl Dictated {
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.fields.iter().filter(|(it, _)| it == name).map(|(_, value)| &**value).collect()
    }

    fn has_one_of(&self, name: &str, known: &[&str]) -> bool {
        matches!(self.all(name)[..], [value] if known.contains(&value))
    }

    pub fn seconds(&self) -> f32 {
        self.audio.len() as f32 / RATE as f32
    }
}

#[derive(Default)]
pub(super) struct Script {
    words: VecDeque<String>,
    plan: VecDeque<Mishap>,
    dictated: Vec<Dictated>,
    /// The last audio, and what it was said to hold.
    last: (Vec<i16>, String),
}

impl Vendors {
    /// Adds what the next utterances are heard as, one each. With none left, nothing is heard.
    pub fn transcripts(&self, words: &[&str]) {
        self.state.lock().script.words.extend(words.iter().map(ToString::to_string));
    }

    /// What befalls the next good requests for text, one each.
    pub fn plan_transcription(&self, mishaps: impl IntoIterator<Item = Mishap>) {
        self.state.lock().script.plan = mishaps.into_iter().collect();
    }

    /// Takes the good requests for text since this was last called.
    pub fn dictated(&self) -> Vec<Dictated> {
        std::mem::take(&mut self.state.lock().script.dictated)
    }
}

impl Script {
    fn hear(&mut self, dictated: Dictated) -> Result<String, Mishap> {
        self.dictated.push(dictated.clone());
        if let Some(mishap) = self.plan.pop_front().filter(|it| *it != Mishap::None) {
            return Err(mishap);
        }
        // An utterance that went on after a pause is sent again, longer.
        let (last, words) = &self.last;
        let goes_on = (1..dictated.audio.len()).contains(&last.len());
        let words = match goes_on && dictated.audio.starts_with(last) {
            true => words.clone(),
            false => self.words.pop_front().unwrap_or_default(),
        };
        self.last = (dictated.audio, words.clone());
        Ok(words)
    }
}

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/openai/v1/audio/transcriptions", post(at_openai))
        .route("/compatible/v1/audio/transcriptions", post(compatibly))
        .route("/v1/speech-to-text", post(at_scribe))
        .route("/v1/speech-to-text/realtime", get(upgrade))
        .layer(DefaultBodyLimit::max(25_000_000))
}

/// `None` unless it has a WAV file of mono at 16 kHz, with a name that says so.
async fn read(mut form: Multipart) -> Option<Dictated> {
    let mut dictated = Dictated::default();
    while let Some(field) = form.next_field().await.ok()? {
        let name = field.name()?.to_owned();
        if name != "file" {
            dictated.fields.push((name, field.text().await.ok()?));
        } else if field.file_name()?.ends_with(".wav") {
            let wav = hound::WavReader::new(Cursor::new(field.bytes().await.ok()?)).ok();
            let wav =
                wav.filter(|wav| (wav.spec().sample_rate, wav.spec().channels) == (RATE, 1))?;
            dictated.audio = wav.into_samples().collect::<Result<_, _>>().ok()?;
        }
    }
    Some(dictated).filter(|it| !it.audio.is_empty())
}

async fn answer(
    desk: &Shared,
    dictated: Dictated,
    key: &str,
    refuse: fn(Mishap, &Asked) -> Option<Refusal>,
) -> Result<String, Refusal> {
    let heard = desk.lock().script.hear(dictated);
    match heard.map_err(|mishap| refuse(mishap, &Asked::new(["", "", "", key], &Value::Null))) {
        Ok(words) => Ok(words),
        Err(Some(refusal)) => Err(refusal),
        Err(None) => std::future::pending().await,
    }
}

async fn at_openai(State(desk): State<Shared>, headers: HeaderMap, form: Multipart) -> Answer {
    let key = openai::key(&headers)?;
    let dictated = read(form).await.ok_or_else(|| openai::invalid("file"))?;
    if !dictated.has_one_of("model", &["gpt-transcribe", "whisper-1", "gpt-4o-transcribe"]) {
        return Err(openai::no_model());
    }
    let own = match dictated.has_one_of("model", &["gpt-transcribe"]) {
        true => ["languages[]", "keywords[]"].as_slice(),
        false => &["language"],
    };
    let is_known =
        |name| own.contains(&name) || ["model", "response_format", "prompt"].contains(&name);
    if let Some((name, _)) = dictated.fields.iter().find(|(name, _)| !is_known(name.as_str())) {
        return Err(openai::invalid(name));
    }
    let words = answer(&desk, dictated, key, openai::refuse).await?;
    Ok(Json(json!({ "text": words })).into_response())
}

async fn compatibly(State(desk): State<Shared>, form: Multipart) -> Answer {
    let refusal = |status, detail| Refusal::new(status, json!({ "detail": detail }));
    let dictated = read(form).await.ok_or_else(|| refusal(422, "There is no file."))?;
    if !dictated.has_one_of("model", &["whisper-1"]) {
        return Err(refusal(404, "That model is not installed."));
    }
    Ok(Json(json!({ "text": answer(&desk, dictated, "", openai::refuse).await? })).into_response())
}

async fn at_scribe(State(desk): State<Shared>, headers: HeaderMap, form: Multipart) -> Answer {
    let key = elevenlabs::key(&headers)?;
    let dictated = read(form).await.ok_or_else(|| elevenlabs::invalid("file"))?;
    if !dictated.has_one_of("model_id", &["scribe_v2", "scribe_v3"]) {
        return Err(elevenlabs::invalid("model_id"));
    }
    let words = answer(&desk, dictated, key, elevenlabs::refuse).await?;
    let reply =
        json!({ "text": words, "language_code": "eng", "language_probability": 1.0, "words": [] });
    Ok(Json(reply).into_response())
}

async fn upgrade(
    State(desk): State<Shared>,
    Query(fields): Query<Vec<(String, String)>>,
    request: Request,
) -> Answer {
    let has_key = elevenlabs::key(request.headers()).is_ok();
    socket::accept(request, move |socket| scribe_live(socket, desk, fields, has_key))
}

async fn scribe_live(
    mut socket: Socket,
    desk: Shared,
    fields: Vec<(String, String)>,
    has_key: bool,
) -> Option<()> {
    let error = |kind| json!({ "message_type": kind, "error": "That cannot be done." });
    let mut dictated = Dictated { fields, audio: Vec::new() };
    let terms = dictated.all("keyterms");
    let is_valid = dictated.has_one_of("model_id", &["scribe_v2_realtime", "scribe_v3_live"])
        && dictated.has_one_of("audio_format", &["pcm_16000"])
        && terms.len() <= 50
        && terms.iter().all(|term| term.chars().count() <= 20);
    if !has_key || !is_valid {
        return send(&mut socket, error(if has_key { "invalid_request" } else { "auth_error" }))
            .await;
    }
    let config: HashMap<_, _> = dictated.fields.iter().cloned().collect();
    let started = json!({ "message_type": "session_started", "session_id": "1", "config": config });
    send(&mut socket, started).await?;
    loop {
        let Message::Text(message) = socket.next().await?.ok()? else { continue };
        desk.lock().overheard += &format!("{message}\n");
        let chunk: Value = serde_json::from_str(&message).unwrap_or_default();
        let pcm = BASE64_STANDARD.decode(text(&chunk["audio_base_64"])).ok();
        let Some(pcm) = pcm.filter(|_| chunk["message_type"] == "input_audio_chunk") else {
            return send(&mut socket, error("input_error")).await;
        };
        dictated.audio.extend(pcm.as_chunks().0.iter().map(|pair| i16::from_le_bytes(*pair)));
        if chunk["commit"] != true {
            continue;
        }
        let heard = desk.lock().script.hear(dictated.clone());
        dictated.audio.clear();
        let words = match heard {
            Ok(words) => words,
            Err(Mishap::QuotaSpent) => return send(&mut socket, error("quota_exceeded")).await,
            Err(Mishap::Stall) => std::future::pending().await,
            Err(_) => return send(&mut socket, error("transcriber_error")).await,
        };
        send(&mut socket, json!({ "message_type": "partial_transcript", "text": "so far" }))
            .await?;
        send(&mut socket, json!({ "message_type": "committed_transcript", "text": words })).await?;
    }
}

async fn send(socket: &mut Socket, message: Value) -> Option<()> {
    socket.send(Message::text(message.to_string())).await.ok()
}
