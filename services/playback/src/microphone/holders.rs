//! Who holds the microphone, and which of them hears it. It reads no clock and waits for nobody.

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};
use vox_proto::playback::{
    Audio, CaptureLive, CapturePaused, CaptureSignal, Claim, Device, Hold, MicrophoneHolder,
    capture_response::Update,
};
use vox_runtime::{Fault, Party, Reason};

use crate::echo::RATE;
use crate::outcome::shutting_down;
use crate::queue::Floor;

/// Ten seconds of audio.
const BACKLOG: usize = 500;
/// Of one box, so that none can shut the others out.
const MOST_HOLDERS: usize = 32;
/// So that a holder that has hung cannot keep everyone else quiet.
const FLOOR_LAPSES: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HolderId(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    Nobody,
    Background,
    Foreground(HolderId),
}

/// What may sound while the microphone is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Silence {
    /// Anything, and its echo is cancelled.
    #[default]
    Unasked,
    /// Only this home's speech and chimes.
    InACall,
    /// Nothing, but speech may end the hold.
    UntilSpeech,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Live,
    Paused,
    /// In the foreground, while the input is opened again. It is told of no pause.
    Interrupted,
}

pub(crate) struct Holder {
    pub(super) id: HolderId,
    party: Party,
    hold: Hold,
    state: State,
    has_signal: bool,
    /// Whether it has been sent anything but zeros.
    has_heard: bool,
    pub(crate) wants_silence: bool,
    floor_until: Option<Instant>,
    updates: mpsc::Sender<Update>,
    end: oneshot::Sender<Fault>,
}

/// What a holder receives. Dropping it lets go of the microphone.
pub(crate) struct HolderInbox {
    updates: mpsc::Receiver<Update>,
    end: oneshot::Receiver<Fault>,
}

impl HolderInbox {
    /// The reason for the end comes after all that was sent before it.
    pub(crate) async fn next(&mut self) -> Result<Update, Fault> {
        self.updates
            .recv()
            .await
            .ok_or_else(|| self.end.try_recv().unwrap_or_else(|_| shutting_down()))
    }
}

impl Holder {
    pub(crate) fn new(id: HolderId, party: Party, mut hold: Hold) -> (Self, HolderInbox) {
        if hold.claim() == Claim::Unspecified {
            hold.set_claim(Claim::Foreground);
        }
        let ((updates, received), (end, ended)) = (mpsc::channel(BACKLOG), oneshot::channel());
        let holder = Self {
            id,
            party,
            hold,
            state: State::Waiting,
            has_signal: false,
            has_heard: false,
            wants_silence: false,
            floor_until: None,
            updates,
            end,
        };
        (holder, HolderInbox { updates: received, end: ended })
    }

    pub(crate) fn floor(&self) -> Floor {
        Floor { party: self.party.clone(), source: self.hold.source.clone() }
    }

    fn is_foreground(&self) -> bool {
        self.hold.claim() != Claim::Background
    }

    /// One whose inbox is full is ended before it is sent anything more.
    fn send(&self, update: Update) {
        self.updates.try_send(update).ok();
    }
}

#[derive(Default)]
pub(crate) struct Holders {
    /// The foreground holder, if there is one, is the first.
    all: Vec<Holder>,
    /// Then the background hears nothing.
    pub(super) is_in_meeting: bool,
}

impl Holders {
    pub(super) fn admit(&mut self, holder: Holder, is_spoken_over: bool) -> Result<(), Fault> {
        self.forget_those_gone();
        let of_its_box = |old: &&Holder| old.party.box_name() == holder.party.box_name();
        if self.all.iter().filter(of_its_box).count() >= MOST_HOLDERS {
            return Err(Reason::MicrophoneBusy.because(format!(
                "The microphone is at its limit of {MOST_HOLDERS} listeners. Stop some, and try again."
            )));
        }
        if !holder.is_foreground() {
            self.all.push(holder);
            return Ok(());
        }
        if self.foreground().is_some_and(|old| old.hold.claim() == Claim::Exclusive) {
            return Err(Reason::MicrophoneBusy.because(
                "The microphone is in use, as by a call. See who holds it with `vox status`, and try again when they are done.",
            ));
        }
        if is_spoken_over && holder.hold.claim() == Claim::UntilSpeech {
            return Err(spoken_over());
        }
        let newer =
            Reason::Superseded.because("Something newer has taken the microphone. Try again.");
        self.end_where(Holder::is_foreground, &newer);
        self.all.insert(0, holder);
        Ok(())
    }

    pub(crate) fn end(&mut self, id: HolderId, why: &Fault) {
        self.end_where(|holder| holder.id == id, why);
    }

    pub(crate) fn end_all(&mut self, why: &Fault) {
        self.end_where(|_| true, why);
    }

    pub(crate) fn set_meeting(&mut self, is_on: bool, has_begun: bool) {
        self.is_in_meeting = is_on;
        let why = Reason::InMeeting.because(
            "Another program has begun to record, so Vox has stopped listening. If that is no meeting, add it to `presence.ignore`.",
        );
        self.end_where(|holder| has_begun && holder.is_foreground(), &why);
    }

    pub(crate) fn speech_sounds(&mut self) {
        self.end_where(|holder| holder.hold.claim() == Claim::UntilSpeech, &spoken_over());
    }

    /// Each request for the floor also says whether its holder wants `silence`.
    pub(crate) fn set_floor(&mut self, id: HolderId, taken: bool, silence: bool, now: Instant) {
        if let Some(holder) = self.all.iter_mut().find(|holder| holder.id == id) {
            holder.floor_until = taken.then_some(now + FLOOR_LAPSES);
            holder.wants_silence = silence;
        }
    }

    pub(crate) fn floor(&self, now: Instant) -> Option<Floor> {
        let holder = self.foreground().filter(|it| it.floor_until.is_some_and(|end| now < end))?;
        Some(holder.floor())
    }

    /// An echo canceller lets words through, and a "yes" in a song must approve nothing.
    pub(crate) fn silence(&self) -> Silence {
        match self.foreground().map(|holder| (holder.hold.claim(), holder.wants_silence)) {
            Some((Claim::UntilSpeech, _)) => Silence::UntilSpeech,
            Some((Claim::Exclusive, true)) => Silence::InACall,
            Some((_, true)) => Silence::Whole,
            _ => Silence::Unasked,
        }
    }

    /// All may know that it is held, but by whom only as far as `view` goes.
    pub(crate) fn as_seen_by(&self, view: &Party) -> Vec<MicrophoneHolder> {
        let describe = |holder: &Holder| {
            let known = |words: &str| if view.includes(&holder.party) { words } else { "" }.into();
            MicrophoneHolder {
                claim: holder.hold.claim,
                purpose: known(&holder.hold.purpose),
                r#box: known(holder.party.box_name()),
                paused: holder.state == State::Paused,
                live: holder.state == State::Live,
            }
        };
        self.all.iter().map(describe).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn audience(&self) -> Audience {
        match self.foreground() {
            Some(holder) => Audience::Foreground(holder.id),
            None if self.is_empty() => Audience::Nobody,
            None => Audience::Background,
        }
    }

    pub(super) fn forget_those_gone(&mut self) {
        self.all.retain(|holder| !holder.updates.is_closed());
    }

    /// Tells each where it stands. `live` is the input, if it runs and no tone is sounding.
    pub(super) fn update(&mut self, live: Option<&Device>) {
        self.end_the_stalled();
        let is_taken = self.is_in_meeting || self.foreground().is_some();
        for holder in &mut self.all {
            let is_passed_over = is_taken && !holder.is_foreground();
            match (holder.state, live.filter(|_| !is_passed_over)) {
                (State::Waiting | State::Paused, Some(device)) => {
                    holder.state = State::Live;
                    holder.send(Update::Live(CaptureLive { device: Some(device.clone()) }));
                }
                (State::Interrupted, Some(_)) => holder.state = State::Live,
                (State::Live | State::Waiting, None) if is_passed_over => {
                    holder.state = State::Paused;
                    holder.send(Update::Paused(CapturePaused {}));
                }
                _ => {}
            }
        }
    }

    /// Sound will be missing. The foreground has no pauses, so there one that may have heard the
    /// start of a sentence ends with `why`.
    pub(super) fn interrupt(&mut self, why: &Fault) {
        self.end_where(|holder| holder.is_foreground() && holder.has_heard, why);
        for holder in self.all.iter_mut().filter(|holder| holder.state == State::Live) {
            if holder.is_foreground() {
                holder.state = State::Interrupted;
            } else {
                holder.state = State::Paused;
                holder.send(Update::Paused(CapturePaused {}));
            }
        }
    }

    pub(super) fn deliver(&mut self, pcm: Vec<u8>, has_signal: bool) {
        self.end_the_stalled();
        let audio = Audio { pcm: pcm.into(), sample_rate: RATE, channels: 1 };
        for holder in &mut self.all {
            if has_signal && !std::mem::replace(&mut holder.has_signal, true) {
                holder.send(Update::Signal(CaptureSignal {}));
            }
            if holder.state == State::Live {
                holder.has_heard |= has_signal;
                holder.send(Update::Audio(audio.clone()));
            }
        }
    }

    fn foreground(&self) -> Option<&Holder> {
        self.all.first().filter(|holder| holder.is_foreground())
    }

    /// Audio with a piece missing could turn "yes, but" into "yes", so none is ever skipped.
    fn end_the_stalled(&mut self) {
        let is_stalled = |holder: &Holder| holder.updates.capacity() < 2;
        if self.all.iter().any(is_stalled) {
            let why = "The listener fell 10 s behind the microphone. Check the link and how busy the machine is, then try again.";
            self.end_where(is_stalled, &Reason::MicrophoneLost.because(why));
        }
    }

    fn end_where(&mut self, chosen: impl Fn(&Holder) -> bool, why: &Fault) {
        for holder in self.all.extract_if(.., |holder| chosen(holder)) {
            holder.end.send(why.clone()).ok();
        }
    }
}

fn spoken_over() -> Fault {
    Reason::Superseded.because("Vox has said something else since, so it is no longer listening.")
}
