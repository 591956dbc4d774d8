//! Keeps the input open while anyone holds it, and marks its opening and closing with a tone.

mod holders;
mod tone;

use std::time::{Duration, Instant};

use vox_proto::playback::Device;
use vox_runtime::Fault;

use self::holders::Audience;
pub(crate) use self::holders::{Holder, HolderId, HolderInbox, Holders, Silence};
use self::tone::Tone;
use crate::chime::{CLOSING, OPENING, pips};
use crate::device::input::{self, Heard, Input};
use crate::device::{INPUT_TIMEOUT, input_unanswered};
use crate::speaker::{Listening, Output, OutputLost, Speaker};

/// A frozen server reports no error.
const STALLED_AFTER: Duration = Duration::from_secs(2);
/// From the last sound to the opening tone. With the tone it makes a second, for a speaker that
/// is later than it says and a room that rings.
const SETTLE: Duration = Duration::from_millis(600);
/// An input that is interrupted more often than this in a row is given up.
const MOST_REOPENINGS: u32 = 3;
/// One that has lasted this long starts the count again.
const STEADY_AFTER: Duration = Duration::from_secs(10);

struct Open {
    input: Input,
    /// The setting that it was opened for.
    setting: Option<String>,
    device: Option<Device>,
    /// Whether it has given any samples.
    running: bool,
    /// When to give up on its next samples.
    due: Instant,
    tapped: bool,
    since: Instant,
    /// How many inputs before it were interrupted, in a row.
    reopenings: u32,
    /// It was the system's default, and no longer is.
    is_outdated: bool,
    /// It replaces another, so its holders are told again when to speak.
    needs_tone: bool,
}

pub(crate) struct Microphone {
    pub(crate) holders: Holders,
    opener: Box<dyn Fn(Option<String>) -> Input + Send>,
    open: Option<Open>,
    /// For whom the last tone was.
    announced: Audience,
    tone: Tone,
    /// When something last sounded against the holder's request for silence.
    disturbed: Option<Instant>,
    pub(crate) failure: Option<Fault>,
}

impl Microphone {
    pub(crate) fn new(opener: impl Fn(Option<String>) -> Input + Send + 'static) -> Self {
        Self {
            holders: Holders::default(),
            opener: Box::new(opener),
            open: None,
            announced: Audience::Nobody,
            tone: Tone::default(),
            disturbed: None,
            failure: None,
        }
    }

    /// `setting` is the value of `microphone`. A change waits until the foreground changes hands.
    pub(crate) fn hold(
        &mut self,
        holder: Holder,
        setting: Option<String>,
        spoken_over: bool,
        now: Instant,
    ) -> Result<(), Fault> {
        let id = holder.id;
        self.holders.admit(holder, spoken_over)?;
        let is_held_by_another =
            matches!(self.holders.audience(), Audience::Foreground(it) if it != id);
        let is_wrong = |open: &Open| open.setting != setting || open.is_outdated;
        if self.open.as_ref().is_none_or(|open| is_wrong(open) && !is_held_by_another) {
            self.open = Some(self.opened(setting, now));
        }
        Ok(())
    }

    /// `lost` says whether the speaker has just lost its output.
    pub(crate) fn step(&mut self, speaker: &mut Speaker, lost: Option<&OutputLost>, now: Instant) {
        if let Err(fault) = self.hear(speaker.is_sounding(), now) {
            tracing::info!(%fault, "no microphone");
            self.holders.end_all(&fault);
            (self.open, self.failure) = (None, Some(fault));
        }
        self.holders.forget_those_gone();
        let is_clear = self.await_silence(speaker, now);
        self.announce(speaker, now);
        // Not before the closing tone is over, so that a holder who follows at once finds the
        // echo already learned.
        if self.holders.is_empty() && self.tone.is_over(now) && self.open.take().is_some() {
            tracing::info!("microphone closed");
        }
        speaker.set_listening(self.listening(), now);
        self.tone.step(speaker, lost, is_clear, now);
        let live = self.open.as_ref().filter(|open| open.running && self.tone.is_over(now));
        self.holders.update(live.and_then(|open| open.device.as_ref()));
    }

    /// Has the echo of the speaker's present stream cancelled.
    pub(crate) fn tap(&mut self, output: &mut Output) {
        if let Some(open) = self.open.as_mut().filter(|open| open.running)
            && let Some(reference) = output.tap(!open.tapped)
        {
            open.input.cancel_echo_of(reference);
            open.tapped = true;
        }
    }

    pub(crate) fn listening(&self) -> Listening {
        match self.holders.audience() {
            Audience::Foreground(_) => Listening::Foreground,
            _ if self.open.is_some() => Listening::Background,
            _ => Listening::Closed,
        }
    }

    pub(crate) fn needs_speaker(&self) -> bool {
        self.tone.needs_speaker()
    }

    /// When to give up on the input, if it is open.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.open.as_ref().map(|open| open.due)
    }

    pub(crate) fn device(&self) -> Option<&Device> {
        self.open.as_ref()?.device.as_ref()
    }

    fn opened(&self, setting: Option<String>, now: Instant) -> Open {
        Open {
            input: (self.opener)(setting.clone()),
            setting,
            device: None,
            running: false,
            due: now + INPUT_TIMEOUT,
            tapped: false,
            since: now,
            reopenings: 0,
            is_outdated: false,
            needs_tone: false,
        }
    }

    /// Opens the input afresh. `why` is a clause, for the holders that cannot go on over a gap.
    fn reopen(&mut self, why: &str, now: Instant) -> Result<(), Fault> {
        let Some(old) = self.open.take() else { return Ok(()) };
        let fault = input::lost(&old.device.unwrap_or_default(), why);
        let before = if now - old.since < STEADY_AFTER { old.reopenings } else { 0 };
        if before >= MOST_REOPENINGS {
            return Err(fault);
        }
        tracing::info!(why, "microphone interrupted");
        self.holders.interrupt(&fault);
        if !self.holders.is_empty() {
            let open = self.opened(old.setting, now);
            self.open = Some(Open { reopenings: before + 1, needs_tone: true, ..open });
        }
        Ok(())
    }

    fn hear(&mut self, is_sounding: bool, now: Instant) -> Result<(), Fault> {
        // An answer is given in silence, and must not lose the "don't" at its start.
        let is_answer = match self.holders.silence() {
            Silence::Unasked => false,
            Silence::InACall => !is_sounding,
            Silence::UntilSpeech | Silence::Whole => true,
        };
        let Some(open) = &mut self.open else { return Ok(()) };
        while let Some(heard) = open.input.next() {
            match heard {
                Heard::Found(device) => {
                    tracing::info!(device = device.id, host = device.host, "microphone opened");
                    open.device = Some(device);
                }
                Heard::Chunk { pcm, quieted, has_signal } => {
                    (open.running, open.due, self.failure) = (true, now + STALLED_AFTER, None);
                    self.holders.deliver(if is_answer { pcm } else { quieted }, has_signal);
                }
                Heard::DefaultChanged => open.is_outdated = open.setting.is_none(),
                Heard::Interrupted(why) => return self.reopen(&why, now),
                Heard::Failed(fault) => return Err(fault),
            }
        }
        // A holder in the foreground keeps the input that it began with.
        if open.is_outdated && self.holders.audience() == Audience::Background {
            return self.reopen("the default input keeps changing", now);
        }
        match &open.device {
            _ if now < open.due => Ok(()),
            Some(device) if open.running => Err(input::lost(device, "it stopped giving samples")),
            _ => Err(input_unanswered()),
        }
    }

    /// Whether the holder has any silence that it needs, from this home and from the others.
    fn await_silence(&mut self, speaker: &mut Speaker, now: Instant) -> bool {
        if self.holders.silence() == Silence::UntilSpeech
            && speaker.other_homes.have_come_between(now)
        {
            self.holders.speech_sounds();
        }
        let is_needed = self.holders.silence() != Silence::Unasked;
        let others_are_silent = speaker.other_homes.hush(is_needed, now);
        if is_needed && self.tone.is_silent() && (!others_are_silent || speaker.is_sounding()) {
            self.disturbed = Some(now);
        }
        !is_needed || self.disturbed.is_none_or(|time| now - time >= SETTLE)
    }

    /// An opening tone waits for the input to work, so that it never invites speech in vain.
    fn announce(&mut self, speaker: &mut Speaker, now: Instant) {
        let audience = self.holders.audience();
        let is_running = self.open.as_ref().is_some_and(|open| open.running);
        let is_again =
            audience != Audience::Nobody && self.open.as_ref().is_some_and(|open| open.needs_tone);
        let pitches = match (self.announced, audience) {
            (before, after) if before == after && !is_again => return,
            (_, Audience::Nobody) | (Audience::Foreground(_), Audience::Background) => CLOSING,
            _ if is_running => OPENING,
            _ => return,
        };
        self.announced = audience;
        if let Some(open) = &mut self.open {
            open.needs_tone = false;
        }
        if !self.holders.is_in_meeting || matches!(audience, Audience::Foreground(_)) {
            self.tone = Tone::Due(pips(pitches));
            speaker.wake(now);
        }
    }
}
