//! A hub on loopback that can misbehave when it is asked for the model file.

use std::io;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use futures::{StreamExt, stream};
use tokio::net::TcpListener;

use super::{COMMIT, CONFIG, MODEL};

const BUSY: StatusCode = StatusCode::SERVICE_UNAVAILABLE;

#[derive(Debug, Clone, Copy)]
pub(super) enum Behaviour {
    Honest,
    NotFound,
    WrongBytes,
    EndsEarly,
    HangsUp,
    Stalls,
    NeverEnds,
    /// It sends at most 30,000 bytes for each request.
    Flaky,
    /// It answers 503 at first.
    Overloaded,
    IgnoresRanges,
    HasOnlyMain,
    LoginPage,
}

#[derive(Clone)]
pub(super) struct FakeHub {
    pub(super) url: String,
    behaviour: Behaviour,
    /// Each file, with the byte that it was asked for from, if any.
    requests: Arc<Mutex<Vec<String>>>,
}

impl FakeHub {
    pub(super) async fn start(behaviour: Behaviour) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let hub = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            behaviour,
            requests: Arc::default(),
        };
        let routes = axum::Router::new().route("/voices/resolve/{revision}/{file}", get(answer));
        tokio::spawn(axum::serve(listener, routes.with_state(hub.clone())).into_future());
        hub
    }

    pub(super) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

async fn answer(
    State(hub): State<FakeHub>,
    Path((revision, file)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    if revision != if matches!(hub.behaviour, Behaviour::HasOnlyMain) { "main" } else { COMMIT } {
        let is_overloaded = matches!(hub.behaviour, Behaviour::Overloaded);
        return if is_overloaded { BUSY } else { StatusCode::NOT_FOUND }.into_response();
    }
    let range = headers.get("range").map(|it| it.to_str().unwrap());
    let from = range.map(|it| it["bytes=".len()..it.len() - 1].parse::<usize>().unwrap());
    let request = from.map_or(file.clone(), |from| format!("{file} from {from}"));
    hub.requests.lock().unwrap().push(request);
    if file.ends_with(".json") {
        return CONFIG.into_response();
    }
    let status = if from.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let from = from.unwrap_or(0);
    let up_to = |end: usize| stream::iter([io::Result::Ok(&MODEL[from..end.min(MODEL.len())])]);
    // The server writes what it has only once the body has nothing ready.
    let failure = stream::once(async {
        tokio::task::yield_now().await;
        Err(io::Error::other("gone"))
    });
    let half = &MODEL[..MODEL.len() / 2];
    let body = match hub.behaviour {
        Behaviour::Overloaded if hub.requests().len() < 3 => return BUSY.into_response(),
        Behaviour::Honest | Behaviour::HasOnlyMain | Behaviour::Overloaded => MODEL[from..].into(),
        Behaviour::IgnoresRanges => return MODEL.into_response(),
        Behaviour::NotFound => return StatusCode::NOT_FOUND.into_response(),
        Behaviour::LoginPage => return Html("<p>Log in").into_response(),
        Behaviour::WrongBytes => vec![0; MODEL.len() - from].into(),
        Behaviour::EndsEarly => half.into(),
        Behaviour::HangsUp => Body::from_stream(up_to(half.len()).chain(failure)),
        Behaviour::Flaky => Body::from_stream(up_to(from + 30_000).chain(failure)),
        Behaviour::Stalls => Body::from_stream(up_to(half.len()).chain(stream::pending())),
        Behaviour::NeverEnds => Body::from_stream(stream::repeat(half).map(io::Result::Ok)),
    };
    (status, body).into_response()
}
