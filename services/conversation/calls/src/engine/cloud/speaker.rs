//! A vendor's audio on playback. All that it sends in a call lies on one timeline, whichever
//! tickets carry it, and positions are on that.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use vox_proto::playback::{
    self as wire, Audio, Clip, Delivery, play_request::Step, play_response::Update,
};
use vox_proto::time::from_wire;
use vox_runtime::Fault;
use vox_vendor::VendorError;

use crate::voice::{Voice, queueing};

/// A ticket that has run dry for this long is ended, and so lets go of the speaker.
const GRACE: Duration = Duration::from_millis(400);
/// Playback reports its position at least this often.
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);
const LONGEST_BACKLOG: Duration = Duration::from_secs(600);
const MOST_PIECES: usize = 1 << 15;

pub(super) struct Speaker {
    pub(super) voice: Voice,
    /// Who voices the replies.
    pub(super) clip: Clip,
    rate: u32,
    /// The end of the timeline.
    end: Duration,
    /// Only the first is at playback.
    tickets: VecDeque<Ticket>,
    /// Feeds the last ticket, which runs dry at that time.
    feed: Option<(mpsc::Sender<Audio>, Instant)>,
}

/// Dropping it stops its sound.
struct Ticket {
    span: Range<Duration>,
    /// How much of it was heard, and when playback said so.
    heard: watch::Receiver<Option<(Duration, Instant)>>,
    playing: BoxFuture<'static, Result<wire::Outcome, Fault>>,
}

impl Speaker {
    pub(super) fn new(voice: Voice, clip: Clip, rate: u32) -> Self {
        Self { voice, clip, rate, end: Duration::ZERO, tickets: VecDeque::new(), feed: None }
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.tickets.is_empty()
    }

    /// Queues 16-bit samples, and says where they lie.
    pub(super) fn play(&mut self, pcm: &[u8]) -> Result<Range<Duration>, VendorError> {
        let flooded = || VendorError::unavailable("it sent audio far faster than it can be heard");
        let start = self.end;
        for second in pcm.chunks(2 * self.rate as usize) {
            let audio = Audio { pcm: second.to_vec().into(), sample_rate: self.rate, channels: 1 };
            let length = length(&audio);
            let (feed, dry) = self.feed.take().unwrap_or_else(|| (self.open(), Instant::now()));
            feed.try_send(audio).map_err(|_| flooded())?;
            self.feed = Some((feed, dry.max(Instant::now()) + length));
            self.end += length;
            if let Some(ticket) = self.tickets.back_mut() {
                ticket.span.end = self.end;
            }
        }
        if self.end.saturating_sub(self.position()) > LONGEST_BACKLOG {
            return Err(flooded());
        }
        Ok(start..self.end)
    }

    fn open(&mut self) -> mpsc::Sender<Audio> {
        let (feed, audio) = mpsc::channel(MOST_PIECES);
        let (report, heard) = watch::channel(None);
        let playing = play(self.voice.clone(), self.clip.clone(), audio, report).boxed();
        self.tickets.push_back(Ticket { span: self.end..self.end, heard, playing });
        feed
    }

    /// Lets the audio so far be the last of its ticket.
    pub(super) fn finish(&mut self) {
        self.feed = None;
    }

    pub(super) fn finish_if_dry(&mut self, now: Instant) {
        self.feed.take_if(|(_, dry)| now >= *dry + GRACE);
    }

    /// Playback's last word on it, and what has been played since.
    fn position(&self) -> Duration {
        let Some(Ticket { span, heard, .. }) = self.tickets.front() else { return self.end };
        let since = |(heard, at): (Duration, Instant)| heard + at.elapsed().min(BETWEEN_REPORTS);
        span.end.min(span.start + heard.borrow().map(since).unwrap_or_default())
    }

    /// Stops the sound at once, and says how far it got.
    pub(super) fn cut(&mut self) -> Duration {
        let position = self.position();
        self.tickets.clear();
        self.feed = None;
        position
    }

    /// The position up to which all has left the speaker, or `None` if somebody has hushed it.
    ///
    /// Cancel-safe. The sound goes on only while this is awaited again and again.
    pub(super) async fn next(&mut self) -> Result<Option<Duration>, Fault> {
        let Some(ticket) = self.tickets.front_mut() else { return std::future::pending().await };
        let outcome = tokio::select! {
            biased;
            Ok(()) = ticket.heard.changed() => {
                let heard = ticket.heard.borrow().map(|(heard, _)| heard).unwrap_or_default();
                return Ok(Some(ticket.span.end.min(ticket.span.start + heard)));
            }
            outcome = &mut ticket.playing => outcome,
        };
        let end = ticket.span.end;
        // A future that has ended must not be polled again, nor its position move on.
        ticket.playing = std::future::pending().boxed();
        let outcome = outcome?;
        match (outcome.delivery(), outcome.failure) {
            (Delivery::Heard, _) => {
                self.tickets.pop_front();
                Ok(Some(end))
            }
            (Delivery::Failed, Some(failure)) => Err(failure.into()),
            _ => Ok(None),
        }
    }
}

fn length(audio: &Audio) -> Duration {
    Duration::from_secs(audio.pcm.len() as u64 / 2) / audio.sample_rate
}

/// One ticket, which ends when `audio` does.
async fn play(
    voice: Voice,
    clip: Clip,
    mut audio: mpsc::Receiver<Audio>,
    heard: watch::Sender<Option<(Duration, Instant)>>,
) -> Result<wire::Outcome, Fault> {
    let ticket = wire::Ticket {
        source: voice.source.clone(),
        queueing: Some(queueing()),
        content: Some(wire::ticket::Content::Speech(clip)),
    };
    let (steps, news) = vox_runtime::play(voice.playback().await?, ticket);
    // One piece may run past the want, so the first need not wait for it.
    let (want, mut wanted) = watch::channel(Duration::from_nanos(1));
    let feeding = async move {
        let mut sent = Duration::ZERO;
        loop {
            let piece = audio.recv().await?;
            wanted.wait_for(|want| *want > sent).await.ok()?;
            sent += length(&piece);
            steps.send(Step::Audio(piece)).await;
        }
    };
    let following = async {
        let mut news = news.await?;
        loop {
            match news.next().await? {
                Update::Want(total) => drop(want.send_replace(from_wire(total))),
                Update::Heard(length) => {
                    heard.send_replace(Some((from_wire(length), Instant::now())));
                }
                Update::Outcome(outcome) => return Ok(outcome),
                Update::Queued(_) => {}
            }
        }
    };
    tokio::select! {
        outcome = following => outcome,
        Some(never) = feeding => never,
    }
}
