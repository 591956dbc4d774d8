//! ElevenLabs: streamed speech and the paged list of voices.

use std::collections::HashMap;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, Uri};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::state::{Answer, Asked, Mishap, Refusal, Shared, header, text};
use super::{ELEVENLABS_KEY, OTHER_KEY, audio};

type Parameters = Query<HashMap<String, String>>;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/v2/voices", get(list))
        .route("/v1/music/stream", post(super::music::compose))
        .route("/v1/text-to-speech/{voice}/stream", post(speak))
}

/// Stock voices, and then on the second page the account's own.
pub(super) fn voices() -> Vec<Value> {
    let stock = (0..120).map(|number| (format!("Aria {number}"), "premade"));
    let own = [("Maisie - Friendly and casual".into(), "professional"), ("Zoë".into(), "cloned")];
    let voice = |(number, (name, category)): (usize, (String, &str))| {
        let id = format!("voice{number:015}");
        json!({ "voice_id": id, "name": name, "category": category, "labels": { "age": "young" } })
    };
    stock.chain(own).enumerate().map(voice).collect()
}

pub(super) fn error(status: u16, code: &str, message: &str) -> Refusal {
    Refusal::new(status, json!({ "detail": { "status": code, "message": message } }))
}

pub(super) fn invalid(field: &str) -> Refusal {
    let detail = json!([{ "loc": ["body", field], "msg": "Invalid value", "type": "value_error" }]);
    Refusal::new(422, json!({ "detail": detail }))
}

pub(super) fn key(headers: &HeaderMap) -> Result<&str, Refusal> {
    match header(headers, "xi-api-key") {
        key @ (ELEVENLABS_KEY | OTHER_KEY) => Ok(key),
        key => Err(error(401, "invalid_api_key", &format!("Invalid API key: {key}"))),
    }
}

async fn list(Query(query): Parameters, headers: HeaderMap) -> Answer {
    key(&headers)?;
    let size = query.get("page_size").map_or(Some(10), |size| size.parse().ok());
    let size: usize = size.filter(|size| *size <= 100).ok_or_else(|| invalid("page_size"))?;
    let token = query.get("next_page_token");
    let start = token.map_or(Some(0), |token| token.strip_prefix("a+b&")?.parse().ok());
    let start: usize = start.ok_or_else(|| invalid("next_page_token"))?;
    let all = voices();
    let has_more = start + size < all.len();
    let page = json!({
        "voices": all.iter().skip(start).take(size).collect::<Vec<_>>(),
        "has_more": has_more,
        "next_page_token": has_more.then(|| format!("a+b&{}", start + size)),
        "total_count": all.len(),
    });
    Ok(Json(page).into_response())
}

async fn speak(
    State(desk): State<Shared>,
    Path(voice): Path<String>,
    Query(query): Parameters,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Answer {
    let key = key(&headers)?;
    let words = body["text"].as_str().filter(|it| !it.is_empty()).ok_or_else(|| invalid("text"))?;
    let model = body["model_id"].as_str().unwrap_or("eleven_multilingual_v2");
    check(model, words, &body)?;
    let is_known = voices().iter().any(|known| known["voice_id"] == *voice);
    if !is_known || desk.lock().withdrawn.contains(&voice) {
        return Err(error(404, "voice_not_found", "A voice with that id was not found."));
    }
    let rate = query.get("output_format").and_then(|it| it.strip_prefix("pcm_")?.parse().ok());
    let rate = match rate {
        Some(44_100) => return Err(error(403, "subscription_required", "That format needs Pro.")),
        Some(rate @ (8000 | 16_000 | 22_050 | 24_000 | 32_000 | 48_000)) => rate,
        Some(_) => return Err(invalid("output_format")),
        None => return Ok(([("content-type", "audio/mpeg")], "ID3".repeat(99)).into_response()),
    };
    let takes_tags = model.starts_with("eleven_v");
    let words = words.rsplit_once("] ").filter(|_| takes_tags).map_or(words, |(_, rest)| rest);
    audio::answer(&desk, &uri, Asked::new([words, &voice, model, key], &body), rate, refuse).await
}

fn check(model: &str, words: &str, body: &Value) -> Result<(), Refusal> {
    let limit = match model {
        "eleven_v3" | "eleven_v3_conversational" => 5000,
        "eleven_v4" | "eleven_v4_turbo" | "eleven_multilingual_v2" | "eleven_turbo_v2" => 10_000,
        "eleven_flash_v2" => 30_000,
        "eleven_flash_v2_5" | "eleven_turbo_v2_5" => 40_000,
        _ => return Err(error(400, "unsupported_model", "There is no such model.")),
    };
    if words.chars().count() > limit {
        return Err(error(400, "max_character_limit_exceeded", "The text is too long."));
    }
    if model == "eleven_multilingual_v2" && !text(&body["language_code"]).is_empty() {
        return Err(error(400, "unsupported_language", "That model takes no language_code."));
    }
    let stability = body["voice_settings"]["stability"].as_f64();
    if model.starts_with("eleven_v3") && stability.is_some_and(|it| ![0.0, 0.5, 1.0].contains(&it))
    {
        return Err(error(400, "invalid_ttd_stability", "It must be one of 0.0, 0.5 and 1.0."));
    }
    for (name, value) in body["voice_settings"].as_object().into_iter().flatten() {
        let within = |least, most| value.as_f64().is_some_and(|it| (least..=most).contains(&it));
        let is_valid = match name.as_str() {
            "speed" | "style" if model.starts_with("eleven_v4") => false,
            "speed" => within(0.7, 1.2),
            "stability" | "similarity_boost" | "style" => within(0.0, 1.0),
            "use_speaker_boost" => value.is_boolean(),
            _ => false,
        };
        if !is_valid && !value.is_null() {
            return Err(error(400, "invalid_voice_settings", &format!("Invalid {name}.")));
        }
    }
    Ok(())
}

pub(super) fn refuse(mishap: Mishap, asked: &Asked) -> Option<Refusal> {
    Some(match mishap {
        Mishap::QuotaSpent => error(401, "quota_exceeded", "You have 0 credits remaining."),
        Mishap::ModelRetired => error(400, "unsupported_model", "That model is gone."),
        Mishap::Busy(seconds) => {
            error(429, "too_many_concurrent_requests", "Too many.").with("retry-after", seconds)
        }
        Mishap::Broken => error(500, "internal_error", &format!("Lost {} somewhere.", asked.key)),
        _ => return None,
    })
}
