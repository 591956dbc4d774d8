//! One ticket's audio and position, and the news of it for its caller.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use vox_proto::playback::{Audio, Clip, Program};
use vox_runtime::{Fault, Party, Reason};

use crate::mixer::{Feed, Lane};
use crate::outcome::{Ending, Outcome};
use crate::playhead::Playhead;
use crate::queue::TicketOptions;
use crate::ticket_audio::{Format, TicketAudio};

/// How far ahead of the listener audio is asked for, so that speech survives busy cores.
const AHEAD: Duration = Duration::from_secs(10);
const OVERRUN: Duration = Duration::from_secs(10);
/// A device takes this much in its first buffers. With less, it waits a moment for more.
const PRIMED: Duration = Duration::from_millis(150);
const PRIMING_WAIT: Duration = Duration::from_millis(50);
/// A network delays some audio more than the rest, so a box's starts this much later,
const JITTER: Duration = Duration::from_millis(30);
/// unless so much has come that it cannot matter.
const PLENTY: Duration = Duration::from_millis(500);
/// The resampler holds back less than this, so with more unheard it has not run dry.
const RESAMPLER_TAIL: Duration = Duration::from_millis(20);
const REPORT_EVERY: Duration = Duration::from_millis(80);
/// On a network each report is a packet, and at the same pace they would cost as much as the speech.
const REPORT_TO_A_BOX_EVERY: Duration = Duration::from_millis(250);
/// Words that gave way go on from this much earlier.
const REWIND: Duration = Duration::from_millis(1500);
/// Speech up to this long is kept whole, for a repeat.
const LONGEST_KEPT: Duration = Duration::from_secs(60);

/// The latest that a caller should know. A slow reader skips values and holds nobody up.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TicketEvent {
    pub(crate) queued: bool,
    pub(crate) want: Duration,
    pub(crate) heard: Duration,
    pub(crate) outcome: Option<Outcome>,
}

pub(crate) struct Track {
    pub(crate) lane: Lane,
    pub(crate) party: Party,
    /// What it says, if it is speech.
    pub(crate) clip: Option<Arc<Clip>>,
    pub(crate) program: Option<Program>,
    pub(crate) waits_for_meeting: bool,
    audio: Arc<TicketAudio>,
    first_audio: Option<Instant>,
    /// How it ends when the audio runs out. `None` while more audio may come.
    end: Option<Ending>,
    playhead: Option<Playhead>,
    heard: Duration,
    /// More than `heard` after a rewind.
    furthest: Duration,
    news: watch::Sender<TicketEvent>,
}

impl Track {
    pub(crate) fn new(terms: &TicketOptions, news: watch::Sender<TicketEvent>) -> Self {
        Self {
            lane: terms.lane,
            party: terms.party.clone(),
            clip: None,
            program: None,
            waits_for_meeting: false,
            end: None,
            audio: Arc::default(),
            first_audio: None,
            playhead: None,
            heard: Duration::ZERO,
            furthest: Duration::ZERO,
            news,
        }
    }

    /// Gives it all its audio, so that its caller sends none.
    pub(crate) fn set_audio(&mut self, audio: Arc<TicketAudio>) {
        self.audio = audio;
        self.end = Some(Ending::Heard);
    }

    pub(crate) fn push(&mut self, audio: &Audio, now: Instant) -> Result<(), Fault> {
        let format = Format::of(audio)?;
        if self.end.is_some() {
            return Err(Reason::BadRequest
                .because("This ticket takes no more audio. Send it only as it is wanted."));
        }
        let length = self.audio.length() + format.duration(audio.pcm.len());
        if length > self.news.borrow().want + OVERRUN {
            return Err(Reason::BadRequest.because(
                "The audio runs over the limit of 10 s past the want. Send it only as it is wanted.",
            ));
        }
        if audio.pcm.is_empty() {
            return Ok(());
        }
        self.first_audio.get_or_insert(now);
        Arc::make_mut(&mut self.audio).push(format, &audio.pcm)
    }

    /// No more audio follows. Fails if there is nothing to play.
    pub(crate) fn end(&mut self, failure: Option<Fault>) -> Result<(), Fault> {
        if self.audio.length().is_zero() {
            return Err(failure.unwrap_or_else(|| {
                Reason::BadRequest.because("The ticket ended with no audio. Send some first.")
            }));
        }
        self.end.get_or_insert(failure.map_or(Ending::Heard, Ending::Failed));
        Ok(())
    }

    /// Whether it has audio to begin or go on with.
    pub(crate) fn is_supplied(&self, now: Instant) -> bool {
        let length = self.audio.length();
        if self.end.is_some() {
            true
        } else if self.playhead.is_some() {
            length > self.heard + RESAMPLER_TAIL
        } else {
            let jitter = if self.party.is_owner() { Duration::ZERO } else { JITTER };
            let wait = if length >= PRIMED { jitter } else { PRIMING_WAIT + jitter };
            length >= PLENTY || self.first_audio.is_some_and(|first| now - first >= wait)
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        !self.heard.is_zero()
    }

    /// Whether it is a program that is under way, with its end not near.
    pub(crate) fn is_steady(&self) -> bool {
        self.lane == Lane::Program
            && self.is_attached()
            && self.has_begun()
            && self.audio.length() > self.heard + PLENTY
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.playhead.is_some()
    }

    /// Plays into `feed`, from where it was last heard.
    pub(crate) fn attach(&mut self, feed: Feed, now: Instant) {
        self.playhead = Some(Playhead::new(feed, self.heard, now));
    }

    /// The output has failed, so the last position that it reported is not trusted.
    pub(crate) fn detach(&mut self) {
        self.playhead = None;
    }

    /// The output has gone. The next one goes on from where this one got to.
    pub(crate) fn suspend(&mut self, now: Instant) {
        if let Some(playhead) = self.playhead.take() {
            self.heard = playhead.heard(now).min(self.audio.length());
        }
    }

    pub(crate) fn is_spoken(&self) -> bool {
        self.program.is_some_and(|program| program.spoken)
    }

    /// Fades out, to go on when it is next attached: words from a moment earlier.
    pub(crate) fn give_way(&mut self, now: Instant) {
        self.suspend(now);
        self.furthest = self.furthest.max(self.heard);
        if self.lane == Lane::Speech || self.is_spoken() {
            self.heard = self.furthest.saturating_sub(REWIND);
        }
    }

    /// Keeps the mixer supplied or fades it out. Returns an ending once it has fallen silent.
    pub(crate) fn play(&mut self, stopping: bool, now: Instant) -> Result<Option<Ending>, Fault> {
        let end = self.end.clone().unwrap_or(Ending::Heard);
        let Some(playhead) = &mut self.playhead else { return Ok(stopping.then_some(end)) };
        playhead.feed.set_volume(self.program.and_then(|it| it.volume).unwrap_or(100));
        if stopping {
            playhead.feed.fade_out();
        } else {
            playhead.fill(&self.audio, self.end.is_some())?;
        }
        let over = playhead.is_over(now);
        let length = self.audio.length();
        self.heard = if over && !stopping { length } else { playhead.heard(now).min(length) };
        self.furthest = self.furthest.max(self.heard);
        if self.lane == Lane::Program || length > LONGEST_KEPT {
            Arc::make_mut(&mut self.audio).forget_before(self.furthest.saturating_sub(REWIND));
        }
        let is_near = self.party.is_owner() || self.lane == Lane::Program;
        let every = if is_near { REPORT_EVERY } else { REPORT_TO_A_BOX_EVERY };
        self.report(|news| {
            let first = news.heard.is_zero();
            if first || self.heard >= news.heard + every {
                news.heard = self.heard;
            }
        });
        Ok(over.then_some(end))
    }

    pub(crate) fn take_underruns(&self) -> u64 {
        self.playhead.as_ref().map_or(0, |playhead| playhead.feed.take_underruns())
    }

    /// The audio, if all of it came and was kept.
    pub(crate) fn whole_audio(&self) -> Option<Arc<TicketAudio>> {
        (self.end == Some(Ending::Heard) && self.audio.length() <= LONGEST_KEPT)
            .then(|| self.audio.clone())
    }

    pub(crate) fn announce_queued(&self) {
        self.report(|news| news.queued = true);
    }

    /// Asks for audio up to a whole second, so that a want is not sent for every step.
    pub(crate) fn ask_for_audio(&self) {
        if self.end.is_none() {
            self.report(|news| news.want = AHEAD + Duration::from_secs(self.furthest.as_secs()));
        }
    }

    pub(crate) fn conclude(self, ending: Ending) {
        let outcome = Outcome { ending, heard: self.furthest.max(self.heard) };
        self.report(|news| news.outcome = Some(outcome));
    }

    fn report(&self, change: impl FnOnce(&mut TicketEvent)) {
        self.news.send_if_modified(|news| {
            let before = news.clone();
            change(news);
            *news != before
        });
    }
}
