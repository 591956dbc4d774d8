//! An address is never a credential: every call shows a token, on a Unix socket too.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use http_body::Frame;
use http_body_util::Limited;
use tonic::Status;
use tonic::body::Body;

use super::{Next, Request, Response, pass, refuse};
use crate::access::{Gate, Need, ON_BEHALF_OF, need_of};
use crate::server::Peer;
use crate::{Caller, Fault, Scope, fault};

/// All that a call with no token may send.
const ANONYMOUS_BYTES: usize = 64 * 1024;

pub(super) async fn require(gate: Arc<Gate>, mut request: Request, next: Next) -> Response {
    let peer = request.extensions().get::<Peer>().cloned();
    peer.iter().for_each(Peer::note_call);
    let need = need_of(request.uri().path());
    if need == Some(Need::Nothing) {
        return pass(request.map(|body| Body::new(Limited::new(body, ANONYMOUS_BYTES))), next)
            .await;
    }
    let admitted = gate.admit(bearer(request.headers()).unwrap_or_default()).await;
    let allowed = admitted.and_then(|caller| {
        peer.iter().for_each(|peer| peer.belongs_to(&caller));
        allow(caller, need, &request)
    });
    let caller = match allowed {
        Ok(caller) => caller,
        Err(fault) => return refuse(fault),
    };
    request.extensions_mut().insert(caller.clone());
    let mut response = pass(request, next).await;
    if caller.party().is_owner() {
        return response;
    }
    hide_paths(&caller, response.headers_mut());
    let revoked = caller.revoked().boxed();
    response.map(|body| Body::new(RevocableBody { body: Some(body), caller, revoked }))
}

fn allow(caller: Caller, need: Option<Need>, request: &Request) -> Result<Caller, Fault> {
    let caller = match request.headers().get(ON_BEHALF_OF) {
        Some(other) => caller.acting_for(other.to_str().unwrap_or_default())?,
        None => caller,
    };
    if let Need::Scope(scope) = need.ok_or_else(fault::unknown_method)? {
        caller.require(scope, request.uri().path().rsplit('/').next().unwrap_or_default())?;
    }
    Ok(caller)
}

fn bearer(headers: &http::HeaderMap) -> Option<&str> {
    let (scheme, token) =
        headers.get(http::header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Takes this machine's paths out of an error that is on its way to a box.
fn hide_paths(caller: &Caller, headers: &mut http::HeaderMap) {
    let error = Status::from_header_map(headers).filter(|it| it.code() != tonic::Code::Ok);
    if let Some(fault) = error.filter(|_| !caller.has(Scope::Admin)).map(Fault::from) {
        let _ = Status::from(caller.with_paths_hidden(fault)).add_header(headers);
    }
}

/// An answer that ends, with the reason, when its caller's token is revoked.
struct RevocableBody {
    body: Option<Body>,
    caller: Caller,
    revoked: BoxFuture<'static, Fault>,
}

impl http_body::Body for RevocableBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.get_mut();
        let Some(body) = &mut this.body else { return Poll::Ready(None) };
        if let Poll::Ready(fault) = this.revoked.poll_unpin(context) {
            this.body = None;
            let mut trailers = http::HeaderMap::new();
            let added = Status::from(fault).add_header(&mut trailers);
            return Poll::Ready(Some(added.map(|()| Frame::trailers(trailers))));
        }
        Pin::new(body).poll_frame(context).map_ok(|mut frame| {
            if let Some(trailers) = frame.trailers_mut() {
                hide_paths(&this.caller, trailers);
            }
            frame
        })
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }
}
