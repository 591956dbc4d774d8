//! No call waits for ever for its answer to begin. A stream that has begun may run for any time.
//!
//! tonic itself applies a shorter deadline that the caller sends.

use std::time::Duration;

use super::{Next, Request, Response, pass, refuse};
use crate::Reason;

/// Less than a client's own, so that it hears this reason first.
const DEADLINE: Duration = Duration::from_secs(25);

pub(super) async fn enforce(request: Request, next: Next) -> Response {
    tokio::time::timeout(DEADLINE, pass(request, next)).await.unwrap_or_else(|_| {
        let why = format!("The call took over {DEADLINE:?}. Run `vox doctor`.");
        refuse(Reason::DeadlineExceeded.because(why))
    })
}
