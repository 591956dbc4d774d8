//! The callers that wait for text.

use std::sync::Arc;
use std::time::SystemTime;

use futures::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;
use vox_proto::conversation::ListenWaiter;
use vox_runtime::{Fault, Reason, Service};

const MOST_WAITING: usize = 256;

type Reply = Result<String, Fault>;
/// Dropping it leaves the queue.
type Waiting = BoxFuture<'static, Reply>;

#[derive(Clone, Default)]
pub(crate) struct Waiters(Arc<Mutex<WaiterQueue>>);

#[derive(Default)]
struct WaiterQueue {
    last_id: u64,
    /// Oldest first.
    waiting: Vec<(ListenWaiter, oneshot::Sender<Reply>)>,
    /// Each message that is being written holds a copy.
    drafts: Arc<()>,
}

impl Waiters {
    /// A session has one waiter, or its reply could go to one that its agent has forgotten.
    pub(crate) fn join(&self, session: &str, project: &str) -> Result<Waiting, Fault> {
        let newer = "A newer `vox listen --wait` waits for this session. Leave the reply to it.";
        self.release_session(session, Err(Reason::Superseded.because(newer)));
        let mut queue = self.queue();
        if queue.waiting.len() >= MOST_WAITING {
            return Err(Reason::QueueFull.because(format!(
                "The limit of {MOST_WAITING} waiting listeners is reached. End some of them."
            )));
        }
        queue.last_id += 1;
        let waiter = ListenWaiter {
            id: queue.last_id,
            session: session.into(),
            project: project.into(),
            since: Some(SystemTime::now().into()),
        };
        let (sender, reply) = oneshot::channel();
        queue.waiting.push((waiter, sender));
        Ok(Box::pin(async {
            reply.await.unwrap_or_else(|_| Err(Service::Conversation.stopping()))
        }))
    }

    /// A message is being written for as long as this is kept.
    pub(crate) fn draft(&self) -> Arc<()> {
        self.queue().drafts.clone()
    }

    pub(crate) fn has_draft(&self) -> bool {
        Arc::strong_count(&self.queue().drafts) > 1
    }

    pub(crate) fn list(&self) -> Vec<ListenWaiter> {
        self.queue().waiting.iter().map(|(waiter, _)| waiter.clone()).collect()
    }

    pub(crate) fn release_session(&self, session: &str, reply: Reply) -> bool {
        !session.is_empty() && self.release(|it| it.session == session, reply).is_some()
    }

    /// Gives `reply` to the latest waiter that is `wanted`, and returns who took it.
    pub(crate) fn release(
        &self,
        wanted: impl Fn(&ListenWaiter) -> bool,
        reply: Reply,
    ) -> Option<ListenWaiter> {
        let mut queue = self.queue();
        let at = queue.waiting.iter().rposition(|(waiter, _)| wanted(waiter))?;
        let (waiter, sender) = queue.waiting.remove(at);
        sender.send(reply).ok().map(|()| waiter)
    }

    fn queue(&self) -> MutexGuard<'_, WaiterQueue> {
        let mut queue = self.0.lock();
        queue.waiting.retain(|(_, sender)| !sender.is_closed());
        queue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_reply_goes_to_the_latest_waiter_that_is_still_there() {
        let waiters = Waiters::default();
        let [_first, second, gone] = [""; 3].map(|it| waiters.join(it, "").unwrap());
        drop(gone);
        assert!(!waiters.release_session("", Ok("stray".into())));
        assert_eq!(waiters.release(|_| true, Ok("hello".into())).unwrap().id, 2);
        assert_eq!(second.await.unwrap(), "hello");
        assert_eq!(waiters.list().len(), 1);
    }

    #[tokio::test]
    async fn a_session_keeps_only_its_newest_waiter() {
        let waiters = Waiters::default();
        let [old, new, _other] = ["a", "a", "b"].map(|it| waiters.join(it, "").unwrap());
        assert_eq!(old.await.unwrap_err().reason(), Reason::Superseded);
        assert!(waiters.release_session("a", Ok("go".into())));
        assert_eq!(new.await.unwrap(), "go");
    }
}
