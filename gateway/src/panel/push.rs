//! One browser's updates, a line of JSON each. All the looking ends when it goes away, and waits
//! while it is slow, so nothing is ever queued for it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{LOG, Panel, assets, feeds, outcome};
use crate::clients::Clients;
use crate::ops::watch;

/// Lets each end find out that the other has gone without a word.
const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub(super) struct BrowserQuery {
    #[serde(default)]
    again: bool,
}

struct LogOnDrop;

impl Drop for LogOnDrop {
    fn drop(&mut self) {
        tracing::info!("{LOG} a browser disconnected");
    }
}

pub(super) async fn updates(
    State(panel): State<Panel>,
    Query(visit): Query<BrowserQuery>,
) -> Response {
    let clients = match Clients::at(&panel.folder) {
        Ok(clients) => clients,
        Err(fault) => return lines(stream::iter([outcome(Err::<(), _>(fault))])),
    };
    tracing::info!("{LOG} a browser {}", if visit.again { "reconnected" } else { "connected" });
    // A change of settings may move any service, so every feed then begins afresh.
    let updates = stream::repeat(clients).flat_map(|clients| {
        let change = watch::settings_change(&clients);
        feeds::all(&clients.passive()).take_until(change)
    });
    let (mut shown, on_drop) = (HashMap::new(), LogOnDrop);
    let news = updates.filter_map(move |(feed, mut update): feeds::Update| {
        let _until_the_end = &on_drop;
        update["feed"] = feed.into();
        let news = news_in(&update, shown.get(feed));
        shown.insert(feed, update);
        std::future::ready(news)
    });
    let edition = stream::iter([json!({ "feed": "edition", "ok": assets::edition() })]);
    let beats = stream::repeat(()).then(|()| tokio::time::sleep(HEARTBEAT)).map(|()| json!({}));
    lines(edition.chain(stream::select(news, beats)))
}

/// Of a list, the items that begin it as before are only counted, in `same`: the history is long,
/// and its last line changes with every word.
fn news_in(update: &Value, before: Option<&Value>) -> Option<Value> {
    match (update["ok"].as_array(), before.and_then(|before| before["ok"].as_array())) {
        _ if before == Some(update) => None,
        (Some(items), Some(old)) => {
            let same = items.iter().zip(old).take_while(|(item, old)| item == old).count();
            Some(json!({ "feed": update["feed"], "same": same, "ok": items[same..] }))
        }
        _ => Some(update.clone()),
    }
}

pub(super) fn lines(values: impl Stream<Item = Value> + Send + 'static) -> Response {
    let body = Body::from_stream(values.map(|value| Ok::<_, Infallible>(format!("{value}\n"))));
    ([(CONTENT_TYPE, "application/x-ndjson")], body).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_end_of_a_list_is_sent() {
        let list = |items: &[u8]| json!({ "feed": "history", "ok": items });
        let after = |before: &Value, items| news_in(&list(items), Some(before));
        let rest = |same, ok: &[u8]| Some(json!({ "feed": "history", "same": same, "ok": ok }));
        assert_eq!(after(&list(&[1, 2]), &[1, 2]), None);
        assert_eq!(after(&list(&[1, 2]), &[1, 3, 4]), rest(1, &[3, 4]));
        assert_eq!(after(&list(&[1, 2]), &[1]), rest(1, &[]));
        assert_eq!(after(&json!({ "error": "Down." }), &[1]), Some(list(&[1])));
    }
}
