//! The way back to the desk, for the tasks that it starts.

use tokio::sync::{mpsc, oneshot};
use tracing::Span;

use super::{Desk, Job};

#[derive(Clone)]
pub(crate) struct Inbox(pub(super) mpsc::WeakSender<(Job, Span)>);

impl Inbox {
    /// `None` once the desk has closed.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk) -> T + Send + 'static,
    ) -> Option<T> {
        let (done, result) = oneshot::channel();
        let job: Job = Box::new(move |desk| drop(done.send(job(desk))));
        self.0.upgrade()?.send((job, Span::current())).await.ok()?;
        result.await.ok()
    }
}
