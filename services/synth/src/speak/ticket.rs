//! Following one ticket at playback, and feeding it audio as it asks.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use vox_audio::WordTimeline;
use vox_proto::playback::{
    Chime, Delivery, End, Outcome, Ticket, play_request::Step, play_response::Update,
};
use vox_proto::time::from_wire;
use vox_runtime::{Fault, PlayNews, PlaySteps};

use super::packing::{Codec, Packer};
use super::{Job, Playback};
use crate::chunk::Chunk;
use crate::narration::{Credits, Narration};

/// Made and sent before a far playback asks, so that the first sound waits for no round trip.
const HEAD_START: Duration = Duration::from_secs(1);

/// The audio for a ticket.
pub(super) struct Feed {
    narration: Narration,
    pause: Duration,
    /// Whether it failed before it had made a sound.
    pub(super) is_speechless: bool,
}

/// What the feeding half and the listening half of a ticket tell each other.
struct Shared {
    steps: PlaySteps,
    want: watch::Sender<Duration>,
    codec: Codec,
    marks: Mutex<WordTimeline>,
    credits: Mutex<Option<Credits>>,
}

impl Shared {
    async fn until_wanted(&self) {
        let sent = self.marks.lock().end().0;
        drop(self.want.subscribe().wait_for(|want| *want > sent).await);
    }

    async fn send_audio(&self, chunk: Chunk, packer: &mut Packer) -> Result<(), Fault> {
        self.until_wanted().await;
        let sent = self.marks.lock().end().0 + chunk.length();
        self.marks.lock().0.push((sent, chunk.said_bytes));
        self.steps.send(packer.pack(chunk).await?).await;
        Ok(())
    }
}

impl Feed {
    pub(super) fn new(narration: Narration, pause: Duration) -> Self {
        Self { narration, pause, is_speechless: false }
    }

    pub(super) fn credits(&self) -> Credits {
        self.narration.credits()
    }

    /// Fails only if there was no audio that could be sent. A later failure is for playback to report.
    async fn run(&mut self, shared: &Shared) -> Result<(), Fault> {
        shared.until_wanted().await;
        let mut next = self.narration.next().await;
        self.is_speechless = next.is_err();
        let first = next.clone()?;
        let mut packer = Packer::new(shared.codec);
        if let Some(first) = first {
            *shared.credits.lock() = Some(self.credits());
            for silence in Chunk::silence(self.pause, first.sample_rate) {
                shared.send_audio(silence, &mut packer).await?;
            }
        }
        while let Ok(Some(chunk)) = next {
            *shared.credits.lock() = Some(self.credits());
            shared.send_audio(chunk, &mut packer).await?;
            shared.until_wanted().await;
            next = self.narration.next().await;
        }
        if let Some(rest) = packer.finish().await? {
            shared.steps.send(rest).await;
        }
        shared.steps.send(Step::End(End { failure: next.err().map(Into::into) })).await;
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
        let shared = Shared {
            steps,
            want: watch::Sender::new(want),
            codec: if is_far { Codec::Opus } else { Codec::Pcm },
            marks: Mutex::new(marks),
            credits: Mutex::default(),
        };
        let listening = async { self.listen(news.await?, &shared).await };
        let feeding = async {
            match feed {
                Some(feed) => feed.run(&shared).await,
                None => Ok(()),
            }
        };
        tokio::select! {
            biased;
            ended = listening => ended,
            Err(speechless) = feeding => Err(speechless),
        }
    }

    async fn listen(&mut self, mut news: PlayNews, shared: &Shared) -> Result<(), Fault> {
        loop {
            match news.next().await? {
                Update::Queued(_) => {
                    if let Some(entry) = self.unqueued.take() {
                        entry.leave_for_queue();
                    }
                    // A chime that stands in for speech is a second ticket, but no news to the caller.
                    if self.place.take().is_some() {
                        self.caller.tell(&self.record);
                    }
                }
                Update::Want(want) => drop(shared.want.send_replace(from_wire(want))),
                Update::Heard(heard) => self.progress(from_wire(heard), shared),
                Update::Outcome(outcome) => {
                    self.adopt(outcome, &shared.marks.lock());
                    return Ok(());
                }
            }
        }
    }

    fn progress(&mut self, heard: Duration, shared: &Shared) {
        self.record.heard_bytes = shared.marks.lock().said_by(heard);
        if let Some(credits) = shared.credits.lock().take() {
            self.record.credit(credits, &self.redactor);
        }
        if self.record.delivery == Delivery::Playing {
            return self.synth.history.note_progress(self.record.id, self.record.heard_bytes);
        }
        self.record.delivery = Delivery::Playing;
        if self.is_voiced {
            let waited = self.record.created.elapsed().unwrap_or_default().saturating_sub(heard);
            vox_runtime::telemetry::metrics::first_sound(&self.record.provider, waited);
        }
        self.note();
        self.caller.tell(&self.record);
    }

    fn adopt(&mut self, outcome: Outcome, marks: &WordTimeline) {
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
