//! What the vendors have been asked, and what is to go wrong.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

/// A way for one request to go. Each vendor words an error in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    None,
    /// All is well after 300 ms, about as long as a real vendor takes.
    Late,
    QuotaSpent,
    ModelRetired,
    /// With `Retry-After` in seconds.
    Busy(u32),
    /// A 5xx whose message quotes the key.
    Broken,
    /// A page of HTML, under this status and content type.
    Page(u16, &'static str),
    /// A redirect to the same URL.
    Redirect,
    /// No answer at all.
    Stall,
    /// This percentage of the audio, and then nothing more.
    StallAt(usize),
    /// This percentage of the audio, and then a broken connection once the text could have begun.
    CutAt(usize),
    /// The Realtime model answers the text, and does not read it.
    Reworded,
}

/// One good request for speech.
#[derive(Clone, Debug)]
pub struct Asked {
    /// As it would be read aloud, with no SSML.
    pub text: String,
    pub voice: String,
    pub model: String,
    /// For Polly, the key's id.
    pub key: String,
    pub body: Value,
    pub time: Instant,
    /// When its first audio was sent.
    pub first_byte: Arc<OnceLock<Instant>>,
}

impl Asked {
    pub(super) fn new([text, voice, model, key]: [&str; 4], body: &Value) -> Self {
        let [text, voice, model, key] = [text, voice, model, key].map(Into::into);
        let (body, time) = (body.clone(), Instant::now());
        Self { text, voice, model, key, body, time, first_byte: Arc::default() }
    }
}

#[derive(Default)]
pub(super) struct Facts {
    pub(super) plan: VecDeque<Mishap>,
    pub(super) asked: Vec<Asked>,
    pub(super) script: super::transcription::Script,
    pub(super) calls: super::calls::Calls,
    pub(super) withdrawn: Vec<String>,
    pub(super) overheard: String,
    pub(super) connections: usize,
    pub(super) is_frozen: bool,
    /// Each open answer holds a copy.
    pub(super) flights: Arc<()>,
}

#[derive(Default)]
pub(super) struct Desk(Mutex<Facts>);

pub(super) type Shared = Arc<Desk>;

impl Desk {
    pub(super) fn lock(&self) -> MutexGuard<'_, Facts> {
        self.0.lock().expect("the vendors' state")
    }

    pub(super) fn admit(&self, asked: &Asked) -> (Mishap, Arc<()>) {
        let mut facts = self.lock();
        facts.asked.push(asked.clone());
        (facts.plan.pop_front().unwrap_or(Mishap::None), facts.flights.clone())
    }
}

pub(super) async fn overhear(State(desk): State<Shared>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    desk.lock().overheard += &format!("{} {}\n", head.uri, String::from_utf8_lossy(&body));
    if desk.lock().is_frozen {
        std::future::pending::<()>().await;
    }
    next.run(Request::from_parts(head, Body::from(body))).await
}

pub(super) fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An error, in a form small enough to return.
pub(super) struct Refusal {
    pub(super) status: u16,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Value,
}

pub(super) type Answer = Result<Response, Refusal>;

impl Refusal {
    pub(super) fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("a status");
        (status, axum::response::AppendHeaders(self.headers), axum::Json(self.body)).into_response()
    }
}
