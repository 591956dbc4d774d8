//! Calls to an ntfy server.

use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;
use vox_runtime::{Fault, Reason};

use super::pairing::{PRESSES_PREFIX, Pairing};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Two of the server's keepalives.
const SILENCE: Duration = Duration::from_secs(100);
/// A message is at most 4 KB, and JSON can make six bytes of one.
const LONGEST_LINE: usize = 64 * 1024;

pub(super) struct Trouble {
    fault: Fault,
    status: Option<StatusCode>,
}

impl Trouble {
    /// The same call would fail again, and another may not.
    pub(super) fn is_of_this_call(&self) -> bool {
        matches!(self.status.map(|it| it.as_u16()), Some(400 | 404 | 405 | 413))
    }
}

impl From<Trouble> for Fault {
    fn from(trouble: Trouble) -> Self {
        trouble.fault
    }
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self { fault, status: None }
    }
}

fn failed(why: &str) -> Fault {
    Reason::PhoneFailed.because(format!("The phone's ntfy server {why}"))
}

/// An address would give the topic away, so no error has one.
fn unreachable(error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let first: &dyn std::error::Error = &error;
    let cause = std::iter::successors(Some(first), |it| it.source()).last().unwrap_or(first);
    failed(&format!("cannot be reached ({cause}). Check the network and its address."))
}

async fn call(pairing: &Pairing, method: Method, path: &[&str]) -> Result<RequestBuilder, Fault> {
    let url = pairing.address()?.join(path, &[]);
    let client = vox_vendor::http_client(&url)
        .await
        .map_err(|_| failed("cannot be called, as no certificates can be read here."))?;
    Ok(client.request(method, url))
}

async fn send(call: RequestBuilder, token: &str) -> Result<Response, Trouble> {
    let call = if token.is_empty() { call } else { call.bearer_auth(token) };
    let answer = timeout(TIMEOUT, call.send())
        .await
        .map_err(|_| failed("does not answer. Check the network."))?;
    let response = answer.map_err(unreachable)?;
    let why = match response.status() {
        status if status.is_success() => return Ok(response),
        StatusCode::TOO_MANY_REQUESTS => {
            "has reached its limit of messages. Vox will try again, more slowly.".into()
        }
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            "refuses Vox. Run `vox phone pair` with a `--token` that may use topics named vox-*."
                .into()
        }
        status => {
            format!("answered {status}. Check that it is ntfy 2.16 or later, and its address.")
        }
    };
    Err(Trouble { fault: failed(&why), status: Some(response.status()) })
}

/// Whether the topic can be read, and a press could get through. It sends nothing to the phone.
pub(super) async fn check(pairing: &Pairing) -> Result<(), Fault> {
    let allowed =
        send(call(pairing, Method::GET, &[&pairing.topic, "auth"]).await?, &pairing.token).await?;
    if !allowed
        .headers()
        .get("content-type")
        .is_some_and(|it| it.as_bytes().starts_with(b"application/json"))
    {
        return Err(failed("is not at that address: something else answers there."));
    }
    let Some(buttons) = &pairing.buttons else { return Ok(()) };
    // A button has no token, as all who can read a push would have it too.
    match send(call(pairing, Method::POST, &[&buttons.topic]).await?.body("check"), "").await {
        Err(Trouble { status: Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN), .. }) => {
            Err(failed(&format!(
                "would refuse a button's press. Run `ntfy access everyone '{PRESSES_PREFIX}*' write-only` there, or pair without --answers."
            )))
        }
        sent => Ok(sent.map(drop)?),
    }
}

pub(super) async fn publish(pairing: &Pairing, push: &Value) -> Result<(), Trouble> {
    send(call(pairing, Method::POST, &[""]).await?.json(push), &pairing.token).await.map(drop)
}

pub(super) async fn clear(pairing: &Pairing, id: &str) -> Result<(), Trouble> {
    send(call(pairing, Method::PUT, &[&pairing.topic, id, "clear"]).await?, &pairing.token)
        .await
        .map(drop)
}

/// The text of each message that the server has kept, and of each new one. It ends only by failing.
pub(super) async fn follow(
    pairing: &Pairing,
    topic: &str,
) -> Result<impl Stream<Item = Result<String, Fault>> + use<>, Fault> {
    let asked = call(pairing, Method::GET, &[topic, "json"]).await?.query(&[("since", "all")]);
    let bytes = send(asked, &pairing.token).await?.bytes_stream().map_err(std::io::Error::other);
    let lines =
        FramedRead::new(StreamReader::new(bytes), LinesCodec::new_with_max_length(LONGEST_LINE));
    Ok(futures::stream::try_unfold(lines.boxed(), async |mut lines| {
        while let Ok(Some(Ok(line))) = timeout(SILENCE, lines.next()).await {
            let event: Value = serde_json::from_str(&line).unwrap_or_default();
            if let Some(text) = event["message"].as_str().filter(|_| event["event"] == "message") {
                return Ok(Some((text.to_owned(), lines)));
            }
        }
        Err(failed("has broken off, so buttons do nothing until it is back. Vox keeps trying."))
    }))
}
