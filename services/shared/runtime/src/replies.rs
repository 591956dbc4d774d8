//! What a service's methods return.

use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status};

use crate::{Caller, Context, Fault, Reason, Service};

pub type Answer<T> = Result<Response<T>, Status>;
pub type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// The way back to one caller.
pub struct ReplySender<T>(mpsc::Sender<T>);

impl<T> ReplySender<T> {
    /// Waits while the caller is behind. If it has gone, the work that sends is about to be dropped.
    pub async fn send(&self, message: T) {
        drop(self.0.send(message).await);
    }

    /// For news that a slow reader can do without.
    pub fn mention(&self, message: T) {
        if self.0.capacity() > self.0.max_capacity() / 2 {
            drop(self.0.try_send(message));
        }
    }
}

impl Service {
    /// Streams what `work` sends, at most `room` messages ahead of the caller. The work is dropped
    /// when the caller hangs up or loses its token, or the process stops.
    pub fn reply<T: Send + 'static, F: Future<Output = Result<(), Fault>> + Send + 'static>(
        self,
        context: &Context,
        caller: Caller,
        room: usize,
        work: impl FnOnce(ReplySender<T>) -> F,
    ) -> Replies<T> {
        let ((sender, messages), (mut verdict, ended)) = (mpsc::channel(room), oneshot::channel());
        let (work, stopping) = (work(ReplySender(sender)), context.stopping().clone());
        context.spawn(async move {
            let result = tokio::select! {
                result = work => result,
                fault = caller.revoked() => Err(fault),
                () = stopping.cancelled() => Err(self.stopping()),
                () = verdict.closed() => return,
            };
            drop(verdict.send(result.map_err(|fault| caller.with_paths_hidden(fault))));
        });
        let failure = stream::once(ended).filter_map(move |ended| async move {
            ended.unwrap_or_else(|_| Err(self.broke())).err().map(|fault| Err(fault.into()))
        });
        ReceiverStream::new(messages).map(Ok).chain(failure).boxed()
    }

    pub fn broke(self) -> Fault {
        Reason::Internal
            .because(format!("A task in {self} broke. Try again, and report it if it recurs."))
    }
}
