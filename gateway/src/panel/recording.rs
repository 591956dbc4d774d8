//! Push to talk. The microphone is open for as long as the request is, so a closed page lets go.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use futures::channel::mpsc;
use futures::{SinkExt, StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::broadcast::{self, error::RecvError};
use vox_proto::conversation::{ListenMode, ListenPhase};

use super::{Panel, outcome, push};
use crate::clients::Clients;
use crate::ops::listen::{self, Listen, Progress};

/// A slow browser misses some of the levels.
const BACKLOG: usize = 64;

/// Carries a press of Stop to the recording that has this id.
#[derive(Clone)]
pub(super) struct Finishes(broadcast::Sender<Arc<str>>);

impl Default for Finishes {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Finishes {
    pub(super) fn finish(&self, id: &str) {
        // It may have ended by itself.
        let _ = self.0.send(id.into());
    }

    fn of(&self, id: String) -> impl Future<Output = ()> + use<> {
        let mut finishes = self.0.subscribe();
        async move {
            loop {
                match finishes.recv().await {
                    Ok(finished) if *finished != *id => {}
                    Err(RecvError::Lagged(_)) => {}
                    Ok(_) | Err(RecvError::Closed) => return,
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Recording {
    id: String,
}

/// For as long as this request is open, nothing that is overheard ends a wait.
pub(super) async fn draft(State(panel): State<Panel>) -> Response {
    let (mut news, received) = mpsc::channel(1);
    let holding = async move {
        let listen = Listen { mode: ListenMode::Draft, ..Listen::default() };
        let tell = |_| drop(news.try_send(json!({ "ok": true })));
        if let Ok(clients) = Clients::at(&panel.folder) {
            // The page sees that it has ended, and the feeds say why.
            let _ = listen::listen(&clients.passive(), listen, std::future::pending(), tell).await;
        }
        None
    };
    push::lines(stream::select(received, stream::once(holding).filter_map(std::future::ready)))
}

/// Streams the phase and the level, and last the words.
pub(super) async fn record(State(panel): State<Panel>, Json(asked): Json<Recording>) -> Response {
    let finish = panel.finishes.of(asked.id);
    let (mut news, received) = mpsc::channel(BACKLOG);
    let listening = async move {
        let listen = Listen { mode: ListenMode::PushToTalk, ..Listen::default() };
        let tell = |progress| drop(news.try_send(shown(progress)));
        let heard =
            async { listen::listen(&Clients::at(&panel.folder)?, listen, finish, tell).await }
                .await;
        let _ = news.send(outcome(heard)).await;
        None
    };
    push::lines(stream::select(received, stream::once(listening).filter_map(std::future::ready)))
}

fn shown(progress: Progress) -> Value {
    match progress {
        Progress::Level(level) => json!({ "level": level }),
        Progress::Phase(ListenPhase::Recognizing) => json!({ "phase": "recognizing" }),
        Progress::Phase(_) | Progress::Warning(_) => json!({ "phase": "open" }),
    }
}
