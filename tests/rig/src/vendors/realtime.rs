//! OpenAI's Realtime socket, as far as reading text aloud goes.

use std::collections::HashMap;
use std::time::Instant;

use axum::extract::{Query, Request, State};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::audio;
use super::openai::{self, RATE, VOICES, invalid};
use super::socket::{self, Socket};
use super::state::{Answer, Asked, Mishap, Refusal, Shared, text};

struct Session {
    socket: Socket,
    desk: Shared,
    key: String,
    model: String,
    output: Value,
}

pub(super) async fn upgrade(
    State(desk): State<Shared>,
    Query(mut query): Query<HashMap<String, String>>,
    request: Request,
) -> Answer {
    let key = openai::key(request.headers())?.to_owned();
    let model = query.remove("model").filter(|model| model.starts_with("gpt-realtime-2.1"));
    let model = model.ok_or_else(openai::no_model)?;
    let output = json!({ "voice": "marin" });
    socket::accept(request, |socket| Session { socket, desk, key, model, output }.run())
}

/// Each method returns `None` once the socket is finished with.
impl Session {
    async fn run(mut self) -> Option<()> {
        self.send("session.created", json!({ "session": { "type": "realtime" } })).await?;
        loop {
            let message = self.socket.next().await?.ok()?;
            let Message::Text(message) = message else { continue };
            self.desk.lock().overheard += &format!("{message}\n");
            let event: Value = serde_json::from_str(&message).unwrap_or_default();
            match text(&event["type"]) {
                "session.update" => self.update(&event["session"]).await?,
                "response.create" => self.respond(&event["response"]).await?,
                _ => self.refuse(invalid("type")).await?,
            }
        }
    }

    async fn send(&mut self, kind: &str, mut event: Value) -> Option<()> {
        (event["type"], event["event_id"]) = (kind.into(), "event".into());
        self.socket.send(Message::text(event.to_string())).await.ok()
    }

    async fn refuse(&mut self, refusal: Refusal) -> Option<()> {
        self.send("error", refusal.body).await
    }

    async fn update(&mut self, session: &Value) -> Option<()> {
        let output = &session["audio"]["output"];
        let is_valid = session["type"] == "realtime"
            && output["format"] == json!({ "type": "audio/pcm", "rate": RATE })
            && VOICES[3..].contains(&text(&output["voice"]))
            && output["speed"].as_f64().is_none_or(|speed| (0.25..=1.5).contains(&speed));
        if !is_valid {
            return self.refuse(invalid("session")).await;
        }
        self.output = output.clone();
        self.send("session.updated", json!({ "session": session })).await
    }

    async fn respond(&mut self, response: &Value) -> Option<()> {
        let part = &response["input"][0]["content"][0];
        if part["type"] != "input_text" || response["output_modalities"] != json!(["audio"]) {
            return self.refuse(invalid("response")).await;
        }
        let fields = [text(&part["text"]), text(&self.output["voice"]), &self.model, &self.key];
        let asked = Asked::new(fields, response);
        let (mishap, _flight) = self.desk.admit(&asked);
        if let Some(refusal) = openai::refuse(mishap, &asked) {
            return self.refuse(refusal).await;
        }
        self.send("response.created", json!({ "response": { "status": "in_progress" } })).await?;
        let said = if mishap == Mishap::Reworded { "Certainly, I can help." } else { &asked.text };
        let place =
            json!({ "response_id": "r", "item_id": "i", "output_index": 0, "content_index": 0 });
        let with = |field: &str, value: &str| {
            let mut event = place.clone();
            event[field] = value.into();
            event
        };
        // The transcript runs ahead of the audio, but begins after it.
        let mut words = said.split_inclusive(' ');
        for chunk in audio::pcm(said, RATE, mishap).chunks(audio::CHUNK_BYTES - 1) {
            _ = asked.first_byte.set(Instant::now());
            let delta = with("delta", &BASE64_STANDARD.encode(chunk));
            self.send("response.output_audio.delta", delta).await?;
            if let Some(word) = words.next() {
                self.send("response.output_audio_transcript.delta", with("delta", word)).await?;
            }
        }
        match mishap {
            Mishap::Stall | Mishap::StallAt(_) => while self.socket.next().await?.is_ok() {},
            Mishap::CutAt(_) => tokio::time::sleep(audio::BEFORE_A_CUT).await,
            _ => {
                self.send("response.output_audio_transcript.done", with("transcript", said))
                    .await?;
                let done = json!({ "response": { "status": "completed" } });
                return self.send("response.done", done).await;
            }
        }
        None
    }
}
