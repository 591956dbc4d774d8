//! Our end of a cloud call: what sounds, what the journal says of it, and what the model is told.

use std::time::Duration;

use crate::agent::{Kind, Outcome};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::time::Instant;
use vox_proto::playback::Clip;
use vox_runtime::{Fault, Reason};
use vox_vendor::Trouble;

use super::asides::{Answer, Asides, News};
use super::reply::{Facts, Replies};
use super::speaker::{Progress, Speaker};
use crate::engine::EngineInputs;
use crate::journal::{Delivery, Journal, Phase, Role, Turn};
use crate::recap;
use crate::voice::Voice;

const CUE_EVERY: Duration = Duration::from_secs(3);
/// A model that is told what was wrong usually mends it, so one slip does not end a call.
const MOST_SLIPS: u32 = 3;
const CONFIRMED: &str = "The user has confirmed, and Vox is starting the agent. \
    Vox will tell them how it went. Do not ask for the launch again.";
const UNCONFIRMED: &str = "The user has not confirmed the launch, so nothing was started.";

enum Outgoing {
    Message(Value),
    Context(String),
}

pub(crate) struct CallState {
    pub(crate) replies: Replies,
    pub(crate) journal: Journal,
    speaker: Speaker,
    asides: Asides,
    voice: Voice,
    /// Who voices the replies.
    clip: Clip,
    phase: Phase,
    cue_at: Instant,
    cues: FuturesUnordered<BoxFuture<'static, ()>>,
    outbox: Vec<Outgoing>,
    /// How many requests for tools in a row have made no sense.
    slips: u32,
}

impl CallState {
    pub(crate) fn new(inputs: &EngineInputs, provider: &str, voice: &str, rate: u32) -> Self {
        let clip = Clip { text: String::new(), provider: provider.into(), voice: voice.into() };
        Self {
            replies: Replies::default(),
            journal: inputs.journal.clone(),
            speaker: Speaker::new(inputs.voice.clone(), clip.clone(), rate),
            asides: Asides::new(inputs.voice.clone(), inputs.tools.clone()),
            voice: inputs.voice.clone(),
            clip,
            phase: Phase::Connecting,
            cue_at: Instant::now(),
            cues: FuturesUnordered::new(),
            outbox: Vec::new(),
            slips: 0,
        }
    }

    pub(crate) fn send(&mut self, message: Value) {
        self.outbox.push(Outgoing::Message(message));
    }

    /// Gives the model something to know, and not to say.
    pub(crate) fn tell(&mut self, text: impl Into<String>) {
        self.outbox.push(Outgoing::Context(text.into()));
    }

    pub(super) fn take_messages(&mut self, context: fn(&str) -> Vec<Value>) -> Vec<Value> {
        let messages = |outgoing| match outgoing {
            Outgoing::Message(message) => vec![message],
            Outgoing::Context(text) => context(&self.journal.redactor.redact(&text)),
        };
        self.outbox.drain(..).flat_map(messages).collect()
    }

    /// Plays `pcm` for the open reply. Unless it `is_voiced`, the reply is whole without it.
    pub(crate) fn play(&mut self, pcm: &[u8], is_voiced: bool) -> Result<(), Trouble> {
        if let Some(reply) = self.replies.open().filter(|reply| !reply.is_stopped()) {
            let span = self.speaker.play(pcm)?;
            if is_voiced {
                reply.add_audio(span);
            }
        }
        Ok(())
    }

    /// Whether any of the vendor's audio is sounding or waiting to.
    pub(crate) fn is_playing(&self) -> bool {
        self.speaker.is_busy()
    }

    /// Stops the vendor's audio, and drops what waits.
    pub(crate) fn cut(&mut self, failure: Option<&Fault>) {
        self.replies.stop(self.speaker.cut(), failure);
    }

    /// Says what the user should know of a tool's outcome.
    pub(crate) fn announce(&mut self, outcome: &Outcome) -> Result<(), Fault> {
        let is_slip = matches!(&outcome.kind, Kind::Failed(fault)
            if matches!(fault.reason(), Reason::UnknownTool | Reason::BadRequest));
        self.slips = if is_slip { self.slips + 1 } else { 0 };
        if self.slips == MOST_SLIPS {
            return Err(Reason::UnknownTool.because(
                "The model kept asking for tools in ways that do not work. Try another model.",
            ));
        }
        if let Kind::NeedsConfirmation(question) = &outcome.kind {
            self.asides.ask(question);
            // A yes could otherwise be to whatever the model said next.
            self.replies.is_muted = true;
        } else if let Some(notice) = outcome.notice() {
            self.asides.say(notice);
        }
        Ok(())
    }

    /// Takes each whole utterance of the user's, and says whether it confirmed a launch.
    pub(crate) fn user_said(&mut self, words: &str, began: Instant) -> bool {
        self.replies.is_muted = false;
        let answer = self.asides.user_said(words, began);
        match answer {
            Answer::Confirmed => self.tell(CONFIRMED),
            Answer::Unconfirmed => self.tell(UNCONFIRMED),
            Answer::Unasked => {}
        }
        answer == Answer::Confirmed
    }

    pub(super) fn transfer(&mut self, project: &str) {
        self.tell(format!(
            "The call has been transferred to another agent session, in the project {project}. \
             Look things up afresh: what you know so far is about the earlier one."
        ));
        self.asides.say(format!("This call is now about {project}."));
    }

    /// Cancel-safe. It returns whenever something has been heard or done.
    pub(super) async fn next(&mut self) -> Result<(), Fault> {
        tokio::select! {
            progress = self.speaker.next() => self.follow(progress?),
            news = self.asides.next() => match news? {
                News::Said => {}
                // A reply that began before the question may have more queued behind it.
                News::Asked(true) => self.cut(None),
                News::Asked(false) => self.replies.is_muted = false,
                News::Launched(outcome) => {
                    self.announce(&outcome)?;
                    self.tell(outcome.text);
                }
            },
            Some(()) = self.cues.next() => {}
        }
        Ok(())
    }

    fn follow(&mut self, progress: Progress) {
        match progress {
            Progress::Heard(position) => self.replies.hear(position),
            Progress::Stopped => self.cut(None),
        }
    }

    pub(super) async fn play_out(&mut self) {
        self.speaker.finish();
        while self.speaker.is_busy()
            && let Ok(progress) = self.speaker.next().await
        {
            self.follow(progress);
            self.record();
        }
    }

    /// Settles on the call's phase, and fills a long wait with the cue.
    pub(super) fn enter(&mut self, waited_for: Phase, now: Instant) -> Phase {
        self.speaker.finish_if_dry(now);
        let phase = match waited_for {
            _ if self.speaker.is_busy() || self.asides.is_speaking() => Phase::Speaking,
            Phase::Listening if self.asides.is_launching() => Phase::Thinking,
            phase => phase,
        };
        if phase != self.phase {
            (self.phase, self.cue_at) = (phase, now + CUE_EVERY);
            self.journal.enter(phase);
        }
        if phase == Phase::Thinking && now >= self.cue_at && self.cues.is_empty() {
            self.cue_at = now + CUE_EVERY;
            let voice = self.voice.clone();
            self.cues.push(async move { voice.cue().await }.boxed());
        }
        phase
    }

    /// Brings the journal up to date, and tells the model of each reply that was not heard out.
    pub(crate) fn record(&mut self) {
        for reply in self.replies.all.iter_mut().filter(|reply| !reply.text.trim().is_empty()) {
            let facts = reply.facts();
            let write = |turn: &mut Turn| write(turn, &facts, &self.clip, reply.failure.as_ref());
            let mut turn = Turn::reply(Role::Assistant);
            write(&mut turn);
            let is_settled = reply.is_over() && (reply.is_complete || reply.is_closed());
            if is_settled && facts.delivery != Delivery::Heard && !reply.is_recapped {
                reply.is_recapped = true;
                self.outbox.extend(recap::of(std::slice::from_ref(&turn)).map(Outgoing::Context));
            }
            let number = match &reply.recorded {
                Some((_, recorded)) if *recorded == facts => continue,
                Some((number, _)) => {
                    self.journal.amend(*number, write);
                    *number
                }
                None => self.journal.add(turn),
            };
            reply.recorded = Some((number, facts));
        }
    }
}

fn write(turn: &mut Turn, facts: &Facts, clip: &Clip, failure: Option<&Fault>) {
    (turn.text, turn.text_complete) = (facts.text.clone(), facts.is_complete);
    (turn.delivery, turn.heard_text) = (facts.delivery, facts.heard.clone());
    (turn.provider, turn.voice) = (clip.provider.clone(), clip.voice.clone());
    let unplayed = || Reason::Superseded.because("The call moved on before it could be played.");
    let is_dropped = facts.delivery == Delivery::Dropped;
    turn.failure = failure.cloned().or_else(|| is_dropped.then(unplayed)).map(Into::into);
}
