//! The ways to the desk: for its callers, and back for the tasks that it starts.

use tokio::sync::{mpsc, oneshot};
use tracing::Span;

use super::{Desk, Job};

/// The desk stays open for as long as this is held.
pub(crate) struct Counter(pub(super) mpsc::Sender<(Job, Span)>);

impl Counter {
    /// The job is done whether or not its result is waited for. `None` once the desk has closed.
    ///
    /// A full desk slows its callers, within their deadlines, as no hook sends its event twice.
    pub(crate) async fn hand_in<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk) -> T + Send + 'static,
    ) -> Option<oneshot::Receiver<T>> {
        let (done, result) = oneshot::channel();
        let job: Job = Box::new(move |desk| drop(done.send(job(desk))));
        self.0.send((job, Span::current())).await.ok()?;
        Some(result)
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk) -> T + Send + 'static,
    ) -> Option<T> {
        self.hand_in(job).await?.await.ok()
    }
}

#[derive(Clone)]
pub(crate) struct Inbox(pub(super) mpsc::WeakSender<(Job, Span)>);

impl Inbox {
    /// `None` once the desk has closed.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk) -> T + Send + 'static,
    ) -> Option<T> {
        Counter(self.0.upgrade()?).ask(job).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_event_that_finds_the_desk_full_waits_for_room() {
        let (jobs, mut waiting) = mpsc::channel(1);
        let counter = Counter(jobs);
        counter.hand_in(|_| ()).await.unwrap();
        let (second, _first) = tokio::join!(biased; counter.hand_in(|_| ()), waiting.recv());
        assert!(second.is_some());
        assert_eq!(waiting.len(), 1);
    }
}
