//! The tower layers that stand in front of every service.

mod activity;
mod auth;
mod deadline;
mod details;
mod size;
pub(crate) mod trace;

use std::convert::Infallible;
use std::sync::Arc;

use tonic::body::Body;
use tower::util::BoxCloneSyncService;
use tower::{Layer, ServiceBuilder, ServiceExt};

pub(crate) use self::activity::Activity;
use crate::access::Gate;

type Request = http::Request<Body>;
type Response = http::Response<Body>;
/// The rest of the stack.
pub(crate) type Next = BoxCloneSyncService<Request, Response, Infallible>;

/// The layers, outermost first.
pub(crate) fn stack(gate: Arc<Gate>, activity: Activity, services: Next) -> Next {
    ServiceBuilder::new()
        .layer(layer(trace::follow))
        .layer(layer(details::attach))
        .layer(layer(move |request, next| auth::require(gate.clone(), request, next)))
        .layer(layer(move |request, next| activity.clone().follow(request, next)))
        .layer(layer(deadline::enforce))
        .map_request(size::limit)
        .service(services)
}

/// Makes a layer of an async function that is given the request and the rest of the stack.
fn layer<S, F, Answer>(around: F) -> impl Layer<S, Service = Next> + Clone
where
    S: tower::Service<Request, Response = Response, Error = Infallible>
        + Clone
        + Send
        + Sync
        + 'static,
    S::Future: Send,
    F: Fn(Request, Next) -> Answer + Clone + Send + Sync + 'static,
    Answer: Future<Output = Response> + Send + 'static,
{
    tower::layer::layer_fn(move |inner: S| {
        let (around, next) = (around.clone(), Next::new(inner));
        Next::new(tower::service_fn(move |request| {
            let answer = around(request, next.clone());
            async move { Ok(answer.await) }
        }))
    })
}

async fn pass(request: Request, next: Next) -> Response {
    let Ok(response) = next.oneshot(request).await;
    response
}

fn refuse(fault: crate::Fault) -> Response {
    tonic::Status::from(fault).into_http()
}

#[cfg(test)]
mod tests;
