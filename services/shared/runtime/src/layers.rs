//! The tower layers that stand in front of every service.

mod activity;
mod auth;
mod deadline;
mod details;
mod size;
pub(crate) mod trace;

use std::convert::Infallible;
use std::sync::Arc;

use futures::FutureExt;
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
        .service(Next::new(services.map_request(size::limit)))
}

/// Makes a layer of an async function that is given the request and the rest of the stack.
fn layer<F, Answer>(around: F) -> impl Layer<Next, Service = Next>
where
    F: Fn(Request, Next) -> Answer + Clone + Send + Sync + 'static,
    Answer: Future<Output = Response> + Send + 'static,
{
    tower::layer::layer_fn(move |next: Next| {
        let around = around.clone();
        Next::new(tower::service_fn(move |request| around(request, next.clone()).map(Ok)))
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
