//! The ways to the coordinator: for its callers, and back for the tasks that it starts.

use tokio::sync::{mpsc, oneshot};
use tracing::Span;

use super::{Coordinator, Job, ONE_TURN};

/// The coordinator stays open for as long as this is held.
pub(crate) struct Handle(pub(super) mpsc::Sender<(Job, Span)>);

impl Handle {
    /// The job is done whether or not its caller stays. `None` once the coordinator has closed.
    ///
    /// A busy coordinator slows its callers, but takes the job first, as no hook sends its event twice.
    pub(crate) async fn hand_in<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Coordinator) -> T + Send + 'static,
    ) -> Option<()> {
        let result = self.enqueue(job).await?;
        if self.0.max_capacity() - self.0.capacity() > ONE_TURN {
            let _ = result.await;
        }
        Some(())
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Coordinator) -> T + Send + 'static,
    ) -> Option<T> {
        self.enqueue(job).await?.await.ok()
    }

    async fn enqueue<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Coordinator) -> T + Send + 'static,
    ) -> Option<oneshot::Receiver<T>> {
        let (done, result) = oneshot::channel();
        let job: Job = Box::new(move |coordinator| drop(done.send(job(coordinator))));
        self.0.send((job, Span::current())).await.ok()?;
        Some(result)
    }
}

#[derive(Clone)]
pub(crate) struct WeakHandle(pub(super) mpsc::WeakSender<(Job, Span)>);

impl WeakHandle {
    /// `None` once the coordinator has closed.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Coordinator) -> T + Send + 'static,
    ) -> Option<T> {
        Handle(self.0.upgrade()?).ask(job).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coordinator::MOST_WAITING;

    #[tokio::test]
    async fn an_event_that_finds_the_coordinator_full_waits_for_room() {
        let (jobs, mut waiting) = mpsc::channel(1);
        let handle = Handle(jobs);
        handle.hand_in(|_| ()).await.unwrap();
        let (second, _first) = tokio::join!(biased; handle.hand_in(|_| ()), waiting.recv());
        assert!(second.is_some());
        assert_eq!(waiting.len(), 1);
    }

    #[tokio::test]
    async fn a_busy_coordinator_holds_its_caller_up_and_keeps_the_event_of_one_that_gives_up() {
        let (jobs, waiting) = mpsc::channel(MOST_WAITING);
        let handle = Handle(jobs);
        for ahead in 0..2 * ONE_TURN {
            let time_limit = std::time::Duration::ZERO;
            let handed_in = tokio::time::timeout(time_limit, handle.hand_in(|_| ())).await;
            assert_eq!((handed_in.is_ok(), waiting.len()), (ahead < ONE_TURN, ahead + 1));
        }
    }
}
