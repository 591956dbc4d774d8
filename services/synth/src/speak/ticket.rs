//! Following one ticket at playback, and feeding it audio as it asks.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;
use vox_audio::WordTimeline;
use vox_proto::playback::{
    Chime, Delivery, End, Outcome, Ticket, play_request::Step, play_response::Update,
};
use vox_proto::time::from_wire;
use vox_runtime::{Fault, PlayNews, PlaySteps};

use super::packing::OpusPacker;
use super::{Job, Playback};
use crate::chunk::Chunk;
use crate::narration::{Attribution, Narration};

/// Made and sent before a far playback asks, so that the first sound waits for no round trip.
const HEAD_START: Duration = Duration::from_secs(1);

/// The audio for a ticket.
pub(super) struct Feed {
    pub(super) narration: Narration,
    pub(super) pause: Duration,
    /// Whether it failed before it had made a sound.
    pub(super) failed_at_start: bool,
}

/// What the feeding half and the listening half of a ticket tell each other.
struct TicketState {
    steps: PlaySteps,
    want: watch::Sender<Duration>,
    is_far: bool,
    marks: Mutex<WordTimeline>,
    attribution: Mutex<Option<Attribution>>,
}

impl TicketState {
    async fn until_wanted(&self) {
        let sent = self.marks.lock().end().0;
        drop(self.want.subscribe().wait_for(|want| *want > sent).await);
    }

    async fn send_audio(&self, chunk: Chunk, packer: &mut OpusPacker) -> Result<(), Fault> {
        self.until_wanted().await;
        let sent = self.marks.lock().end().0 + chunk.length();
        self.marks.lock().0.push((sent, chunk.said_bytes));
        let step = if self.is_far { packer.pack(chunk).await? } else { Step::Audio(chunk.into()) };
        self.steps.send(step).await;
        Ok(())
    }
}

impl Feed {
    /// Fails only if there was no audio that could be sent. A later failure is for playback to report.
    async fn run(&mut self, state: &TicketState) -> Result<(), Fault> {
        state.until_wanted().await;
        let mut next = self.narration.next().await;
        self.failed_at_start = next.is_err();
        let first = next.clone()?;
        let mut packer = OpusPacker::default();
        if let Some(first) = first {
            *state.attribution.lock() = Some(self.narration.attribution());
            for silence in Chunk::silence(self.pause, first.sample_rate) {
                state.send_audio(silence, &mut packer).await?;
            }
        }
        while let Ok(Some(chunk)) = next {
            *state.attribution.lock() = Some(self.narration.attribution());
            state.send_audio(chunk, &mut packer).await?;
            state.until_wanted().await;
            next = self.narration.next().await;
        }
        if let Some(rest) = packer.finish().await? {
            state.steps.send(rest).await;
        }
        state.steps.send(Step::End(End { failure: next.err().map(Into::into) })).await;
        Ok(())
    }
}

impl Job {
    /// Takes a ticket and follows it to its outcome. Dropping this stops the sound and the work.
    pub(super) async fn play(
        &mut self,
        playback: Playback,
        ticket: Ticket,
        feed: Option<&mut Feed>,
        marks: WordTimeline,
    ) -> Result<(), Fault> {
        if let Some(place) = &self.place {
            place.turn().await;
        }
        self.accept();
        let playback = playback?;
        let is_far = playback.endpoint().is_far();
        // Behind another ticket there is time to wait for the want.
        let (_open, is_alone) = self.synth.order.open_ticket();
        let want = if is_far && is_alone { HEAD_START } else { Duration::ZERO };
        let (steps, news) = vox_runtime::play(playback, ticket);
        let state = TicketState {
            steps,
            want: watch::Sender::new(want),
            is_far,
            marks: Mutex::new(marks),
            attribution: Mutex::default(),
        };
        let listening = async { self.listen(news.await?, &state).await };
        let feeding = async {
            match feed {
                Some(feed) => feed.run(&state).await,
                None => Ok(()),
            }
        };
        tokio::select! {
            biased;
            ended = listening => ended,
            Err(failure) = feeding => Err(failure),
        }
    }

    async fn listen(&mut self, mut news: PlayNews, state: &TicketState) -> Result<(), Fault> {
        loop {
            match news.next().await? {
                Update::Queued(_) => {
                    if let Some(entry) = self.unqueued.take() {
                        entry.leave_for_queue();
                    }
                    // A chime that stands in for speech is a second ticket, but no news to the caller.
                    if self.place.take().is_some() {
                        self.reply.tell(&self.record);
                    }
                }
                Update::Want(want) => drop(state.want.send_replace(from_wire(want))),
                Update::Heard(heard) => self.progress(from_wire(heard), state),
                Update::Outcome(outcome) => {
                    self.record_outcome(outcome, &state.marks.lock());
                    return Ok(());
                }
            }
        }
    }

    fn progress(&mut self, heard: Duration, state: &TicketState) {
        self.record.heard_bytes = state.marks.lock().said_by(heard);
        if let Some(attribution) = state.attribution.lock().take() {
            self.record.attribute(attribution, &self.redactor);
        }
        if self.record.delivery == Delivery::Playing {
            return self.synth.history.note_progress(self.record.id, self.record.heard_bytes);
        }
        self.record.delivery = Delivery::Playing;
        if self.is_voiced {
            let age = Timestamp::now().duration_since(self.record.created);
            let waited = Duration::try_from(age).unwrap_or_default().saturating_sub(heard);
            vox_runtime::telemetry::metrics::first_sound(&self.record.provider, waited);
        }
        self.note();
        self.reply.tell(&self.record);
    }

    fn record_outcome(&mut self, outcome: Outcome, marks: &WordTimeline) {
        let record = &mut self.record;
        record.delivery = outcome.delivery();
        record.heard_bytes = match (record.delivery, record.chime) {
            (Delivery::Heard, Chime::Unspecified) => record.text.len(),
            _ => marks.said_by(outcome.heard.map(from_wire).unwrap_or_default()),
        };
        record.failure = outcome.failure.map(Into::into);
        record.duplicate = outcome.duplicate;
    }
}
