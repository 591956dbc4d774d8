//! Every error leaves with a stable reason: the gRPC library's own too, and a panic.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tonic::{Code, Status};

use super::{Next, Request, Response, pass, refuse};
use crate::{Fault, Reason};

pub(super) async fn attach(request: Request, next: Next) -> Response {
    // The health protocol gives its bare codes a meaning.
    let is_health = request.uri().path().starts_with("/grpc.health.");
    let Ok(response) = AssertUnwindSafe(pass(request, next)).catch_unwind().await else {
        let why = "The service broke on this call. Report it, with logs/vox.log.";
        return refuse(Reason::Internal.because(why));
    };
    match Status::from_header_map(response.headers()) {
        Some(status) if status.code() != Code::Ok && !is_health => {
            let fault = Fault::from(status);
            tracing::debug!(reason = fault.reason().name(), "refused");
            refuse(fault)
        }
        _ => response,
    }
}
