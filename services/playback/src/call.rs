//! One Play call: its requests go to the engine, and its news comes back.

use std::time::{Duration, Instant};

use futures::Stream;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{Status, Streaming};
use vox_proto::playback::{
    self as wire, PlayRequest, PlayResponse, Queued, play_request::Step, play_response::Update,
};
use vox_proto::time::to_wire;
use vox_runtime::{Caller, Fault, Reason};

use crate::decoding::Decoding;
use crate::engine::Handle;
use crate::outcome::{Ending, Outcome, Stop, shutting_down};
use crate::queue::TicketId;
use crate::track::TicketEvent;

pub(crate) struct Call {
    pub(crate) id: TicketId,
    pub(crate) caller: Caller,
    pub(crate) engine: Handle,
    pub(crate) news: watch::Receiver<TicketEvent>,
    /// Cancelled when the responses are dropped, which is how a hang-up shows.
    pub(crate) hung_up: CancellationToken,
}

impl Call {
    pub(crate) fn responses(&self) -> impl Stream<Item = Result<PlayResponse, Status>> + use<> {
        let responses = Responses {
            news: self.news.clone(),
            sent: TicketEvent::default(),
            caller: self.caller.clone(),
            _hang_up: self.hung_up.clone().drop_guard(),
        };
        futures::stream::unfold(responses, |mut responses| async {
            let update = responses.next().await?;
            Some((Ok(PlayResponse { update: Some(update) }), responses))
        })
    }

    /// Serves the call until its ticket has an outcome, and logs that.
    pub(crate) async fn follow(self, requests: Streaming<PlayRequest>) {
        let serving = async {
            let ending = tokio::select! {
                biased;
                () = self.hung_up.cancelled() => Ending::Stopped(Stop::Cancelled),
                revoked = self.caller.revoked() => Ending::Failed(revoked),
                Some(ending) = self.forward(requests) => ending,
            };
            let id = self.id;
            self.engine.tell(move |engine| engine.queue.stop(id, &ending)).await.ok();
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = outcome(self.news.clone()) => outcome,
            never = serving => never,
        };
        tracing::info!(
            ticket = self.id.0,
            from = Some(self.caller.party().box_name()).filter(|name| !name.is_empty()),
            delivery = outcome.delivery().as_str_name(),
            heard_ms = outcome.heard.as_millis(),
            reason = outcome.fault().map(|fault| fault.reason().name()),
            "ticket ended"
        );
    }

    /// Passes audio on until its end. Returns an ending if the ticket cannot go on.
    async fn forward(&self, mut requests: Streaming<PlayRequest>) -> Option<Ending> {
        let id = self.id;
        let mut decoding = Decoding::default();
        let failure = loop {
            let step = requests.message().await.map(|request| request.map(|it| it.step));
            let audio = match step {
                Ok(Some(Some(Step::Audio(audio)))) => audio,
                Ok(Some(Some(Step::Opus(run)))) => match decoding.next(run).await {
                    Ok(audio) => audio,
                    Err(fault) => return Some(Ending::Failed(fault)),
                },
                Ok(Some(Some(Step::Volume(percent)))) => {
                    self.engine.tell(move |engine| engine.set_volume(id, percent)).await.ok()?;
                    continue;
                }
                Ok(Some(Some(Step::End(end)))) => break end.failure.map(Fault::from),
                Ok(Some(_)) => {
                    return Some(Ending::Failed(Reason::BadRequest.because(
                        "That step is out of place. Send one ticket, then audio, then the end.",
                    )));
                }
                Ok(None) => {
                    // tonic shows a hang-up as a half-close. Let the responses be dropped first.
                    tokio::task::yield_now().await;
                    break None;
                }
                Err(status) => {
                    return Some(match Fault::from(status) {
                        broken if broken.reason() == Reason::ServiceUnavailable => {
                            Ending::Stopped(Stop::Cancelled)
                        }
                        refused => Ending::Failed(refused),
                    });
                }
            };
            self.engine.tell(move |engine| engine.push(id, &audio, Instant::now())).await.ok()?;
        };
        self.engine.tell(move |engine| engine.end(id, failure)).await.ok();
        None
    }
}

async fn outcome(mut news: watch::Receiver<TicketEvent>) -> Outcome {
    let outcome = news.wait_for(|news| news.outcome.is_some()).await.map(|n| n.outcome.clone());
    outcome.ok().flatten().unwrap_or_else(|| abandoned(news.borrow().heard))
}

/// The engine lets go of a ticket with no outcome only when it stops.
fn abandoned(heard: Duration) -> Outcome {
    Outcome { ending: Ending::Failed(shutting_down()), heard }
}

struct Responses {
    news: watch::Receiver<TicketEvent>,
    sent: TicketEvent,
    caller: Caller,
    _hang_up: DropGuard,
}

impl Responses {
    async fn next(&mut self) -> Option<Update> {
        if self.sent.outcome.is_some() {
            return None;
        }
        let sent = &mut self.sent;
        let fresh = self.news.wait_for(|news| news != sent).await.map(|news| news.clone());
        let news = fresh.unwrap_or_else(|_| TicketEvent {
            outcome: Some(abandoned(sent.heard)),
            ..sent.clone()
        });
        Some(if news.queued != sent.queued {
            sent.queued = news.queued;
            Update::Queued(Queued {})
        } else if news.want != sent.want && news.outcome.is_none() {
            sent.want = news.want;
            Update::Want(to_wire(news.want))
        } else if news.heard != sent.heard {
            sent.heard = news.heard;
            Update::Heard(to_wire(news.heard))
        } else {
            sent.outcome.clone_from(&news.outcome);
            let mut outcome = wire::Outcome::from(news.outcome?);
            self.caller.hide_paths(&mut outcome.failure);
            Update::Outcome(outcome)
        })
    }
}
