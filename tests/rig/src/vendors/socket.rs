//! Turning a request into a WebSocket.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::openai::invalid;
use super::state::{Answer, header};

pub(super) type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub(super) fn accept<F: Future<Output = Option<()>> + Send>(
    request: Request,
    serve: impl FnOnce(Socket) -> F + Send + 'static,
) -> Answer {
    if header(request.headers(), "sec-websocket-version") != "13" {
        return Err(invalid("upgrade"));
    }
    let proof = derive_accept_key(header(request.headers(), "sec-websocket-key").as_bytes());
    tokio::spawn(async move {
        let upgraded = TokioIo::new(hyper::upgrade::on(request).await.ok()?);
        serve(WebSocketStream::from_raw_socket(upgraded, Role::Server, None).await).await
    });
    let headers =
        [("connection", "Upgrade"), ("upgrade", "websocket"), ("sec-websocket-accept", &proof)];
    Ok((StatusCode::SWITCHING_PROTOCOLS, headers).into_response())
}
