//! The reply to a caller of Speak, who may read its stream slowly or never, and is never waited for.

use futures::StreamExt;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use vox_proto::synth::{ModelProgress, SpeakResponse};
use vox_runtime::{Caller, Fault, Replies, Service};

use crate::record::Record;

/// Room for all that must arrive: one word of a wait, then queued, playing and the outcome.
const RESERVED: usize = 4;
const PROGRESS_BACKLOG: usize = 4;

pub(super) struct Reply {
    pub(super) caller: Caller,
    verdict: Option<oneshot::Sender<Result<(), Fault>>>,
    news: mpsc::Sender<SpeakResponse>,
}

impl Reply {
    /// Also returns the call's answer, which is ready once it is accepted or refused.
    pub(super) fn new(
        caller: Caller,
    ) -> (Self, impl Future<Output = Result<Replies<SpeakResponse>, Fault>>) {
        let (verdict, judged) = oneshot::channel();
        let (news, stream) = mpsc::channel(RESERVED + PROGRESS_BACKLOG);
        let answer = async move {
            judged.await.unwrap_or_else(|_| Err(Service::Synth.broke()))?;
            Ok(ReceiverStream::new(stream).map(Ok).boxed())
        };
        (Self { caller, verdict: Some(verdict), news }, answer)
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.verdict.is_none()
    }

    /// Accepts or refuses the call. Only the first answer counts.
    pub(super) fn answer(&mut self, answer: Result<(), Fault>) {
        if let Some(verdict) = self.verdict.take() {
            drop(verdict.send(answer));
        }
    }

    pub(super) fn tell(&self, record: &Record) {
        if let Ok(room) = self.news.try_reserve() {
            let utterance = Some(record.shown_to(&self.caller));
            room.send(SpeakResponse { utterance, ..SpeakResponse::default() });
        }
    }

    /// Progress is skipped while the caller is behind.
    pub(super) fn tell_progress(&self, progress: ModelProgress) {
        if progress.finished || self.news.capacity() > RESERVED {
            let news = SpeakResponse { download: Some(progress), ..SpeakResponse::default() };
            drop(self.news.try_send(news));
        }
    }

    pub(super) fn tell_of_slow_vendor(&self) {
        drop(self.news.try_send(SpeakResponse { awaits_vendor: true, ..SpeakResponse::default() }));
    }

    pub(super) fn hung_up(&self) -> impl Future<Output = ()> + use<> {
        let news = self.news.clone();
        async move { news.closed().await }
    }
}
