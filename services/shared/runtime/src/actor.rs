//! State that one task owns, and that others reach by sending it jobs.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::task::spawn_blocking;
use tracing::Span;

use crate::{Context, Fault, Service};

/// So many jobs go at once, or on a busy machine the hops between threads would set the pace.
const MOST_A_TURN: usize = 32;

pub type Job<S> = Box<dyn FnOnce(&mut S) + Send>;
pub type Mailbox<S> = mpsc::Receiver<Job<S>>;

/// The way in. Every call fails once the task has ended.
pub struct Actor<S> {
    jobs: mpsc::Sender<Job<S>>,
    service: Service,
}

impl<S> Clone for Actor<S> {
    fn clone(&self) -> Self {
        Self { jobs: self.jobs.clone(), service: self.service }
    }
}

impl<S: 'static> Actor<S> {
    /// With `room` jobs waiting, callers wait too.
    pub fn new(service: Service, room: usize) -> (Self, Mailbox<S>) {
        let (jobs, mailbox) = mpsc::channel(room);
        (Self { jobs, service }, mailbox)
    }

    /// Returns once `job` is queued, with a way to its result. It is done even if that is dropped.
    pub async fn tell<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<oneshot::Receiver<T>, Fault> {
        let ((done, result), span) = (oneshot::channel(), Span::current());
        let job: Job<S> = Box::new(move |state| drop(done.send(span.in_scope(|| job(state)))));
        self.jobs.send(job).await.map_err(|_| self.service.stopping())?;
        Ok(result)
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        self.tell(job).await?.await.map_err(|_| self.service.stopping())
    }

    /// The job is done whether or not its caller stays. A busy task slows its callers, but takes
    /// the job first.
    pub async fn hand_in<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<(), Fault> {
        let result = self.tell(job).await?;
        if self.backlog() > MOST_A_TURN {
            let _ = result.await;
        }
        Ok(())
    }

    /// For news that the next will replace. It is dropped if half of the room is taken.
    pub fn mention(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        if self.backlog() < self.jobs.capacity() {
            drop(self.jobs.try_send(Box::new(job)));
        }
    }

    pub fn backlog(&self) -> usize {
        self.jobs.max_capacity() - self.jobs.capacity()
    }
}

/// State whose jobs read files or long text, and so run off the runtime's threads.
pub trait Blocking: Send + Sized + 'static {
    /// Does the jobs that waited, which may be none.
    fn take_turn(&mut self, jobs: Vec<Job<Self>>);

    /// How soon to take a turn even if no job comes.
    fn next_turn(&self) -> Option<Duration> {
        None
    }

    fn close(&mut self) {}

    /// Takes turns until the process stops. A panic stops the process.
    fn spawn(
        context: &Context,
        name: &'static str,
        mut mailbox: Mailbox<Self>,
        open: impl FnOnce() -> Self + Send + 'static,
    ) {
        let stopping = context.stopping().clone();
        context.spawn_essential(name, async move {
            let mut turn = spawn_blocking(|| Box::new(open()));
            while let Ok(mut state) = turn.await {
                let (mut jobs, wait) = (Vec::new(), state.next_turn());
                tokio::select! {
                    biased;
                    1.. = mailbox.recv_many(&mut jobs, MOST_A_TURN) => {}
                    () = stopping.cancelled() => return drop(spawn_blocking(move || state.close()).await),
                    () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => {}
                }
                turn = spawn_blocking(move || {
                    state.take_turn(jobs);
                    state
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Home, Reason};

    impl Blocking for u32 {
        fn take_turn(&mut self, jobs: Vec<Job<Self>>) {
            jobs.into_iter().for_each(|job| job(self));
        }
    }

    #[tokio::test]
    async fn a_panic_fails_its_caller_and_stops_the_process() {
        let context = Context::new(Home::at("/nowhere".into()));
        let (actor, mailbox) = Actor::new(Service::Programs, 1);
        u32::spawn(&context, "counter", mailbox, || 7);
        assert_eq!(actor.ask(|count| *count).await, Ok(7));

        let fault = actor.ask::<()>(|_| panic!("on purpose")).await.unwrap_err();
        assert_eq!(fault.reason(), Reason::ShuttingDown);
        context.stopping().cancelled().await;
        assert!(context.check_tasks().unwrap_err().to_string().contains("counter"));
    }

    #[tokio::test]
    async fn a_busy_task_holds_its_caller_up_and_keeps_the_job_of_one_that_gives_up() {
        let (actor, waiting) = Actor::<()>::new(Service::Conversation, 1024);
        for ahead in 0..2 * MOST_A_TURN {
            let handed_in = tokio::time::timeout(Duration::ZERO, actor.hand_in(|()| ())).await;
            assert_eq!((handed_in.is_ok(), waiting.len()), (ahead < MOST_A_TURN, ahead + 1));
        }
    }
}
