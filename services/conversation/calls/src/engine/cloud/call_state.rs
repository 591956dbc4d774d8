//! Our end of a cloud call: what sounds, what the journal says of it, and what the model is told.

use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::time::Instant;
use vox_proto::playback::Clip;
use vox_runtime::{Fault, Reason};
use vox_vendor::VendorError;

use super::Protocol;
use super::announcements::{Announcements, Asked};
use super::reply::{Replies, ReplyStatus};
use super::speaker::Speaker;
use crate::agent::{Kind, Outcome, Pending, Tools};
use crate::engine::EngineInputs;
use crate::journal::{Delivery, Journal, Phase, Role, Turn};
use crate::recap;

const CUE_EVERY: Duration = Duration::from_secs(3);
/// A model that is told what was wrong usually mends it, so one bad request does not end a call.
const MOST_BAD_REQUESTS: u32 = 3;
const CONFIRMED: &str = "The user has answered Vox's question, and Vox is acting on it. \
    Vox will tell them how it went. Do not ask for it again.";
const UNCONFIRMED: &str = "The user has not confirmed it, so nothing was started or sent.";

pub(crate) struct CallState {
    pub(crate) replies: Replies,
    pub(crate) journal: Journal,
    speaker: Speaker,
    announcements: Announcements,
    tools: Tools,
    answered: FuturesUnordered<Pending>,
    phase: Phase,
    cue_at: Instant,
    cues: FuturesUnordered<BoxFuture<'static, ()>>,
    /// Messages for the vendor.
    pub(crate) outbox: Vec<Value>,
    /// The vendor's [`Protocol::context`].
    context: fn(&str) -> Vec<Value>,
    /// How many requests for tools in a row have made no sense.
    bad_requests: u32,
}

impl CallState {
    pub(crate) fn new<P: Protocol>(inputs: &EngineInputs, voice: &str, rate: u32) -> Self {
        let clip = Clip { text: String::new(), provider: P::PROVIDER.into(), voice: voice.into() };
        Self {
            replies: Replies::default(),
            journal: inputs.journal.clone(),
            speaker: Speaker::new(inputs.voice.clone(), clip, rate),
            announcements: Announcements::new(inputs.voice.clone()),
            tools: inputs.tools.clone(),
            answered: FuturesUnordered::new(),
            phase: Phase::Connecting,
            cue_at: Instant::now(),
            cues: FuturesUnordered::new(),
            outbox: Vec::new(),
            context: P::context,
            bad_requests: 0,
        }
    }

    /// Gives the model something to know, and not to say.
    pub(crate) fn tell(&mut self, text: &str) {
        self.outbox.extend((self.context)(&self.journal.redactor.redact(text)));
    }

    /// Plays `pcm` for the open reply. Unless it `is_voiced`, the reply is whole without it.
    pub(crate) fn play(&mut self, pcm: &[u8], is_voiced: bool) -> Result<(), VendorError> {
        if let Some(reply) = self.replies.open().filter(|reply| !reply.is_stopped) {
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
        let is_bad = matches!(&outcome.kind, Kind::Failed(fault)
            if matches!(fault.reason(), Reason::UnknownTool | Reason::BadRequest));
        self.bad_requests = if is_bad { self.bad_requests + 1 } else { 0 };
        if self.bad_requests == MOST_BAD_REQUESTS {
            return Err(Reason::UnknownTool.because(
                "The model kept asking for tools in ways that do not work. Try another model.",
            ));
        }
        if let Kind::NeedsConfirmation(question) = &outcome.kind {
            self.announcements.ask(question);
            // A yes could otherwise be to whatever the model said next.
            self.replies.is_muted = true;
        } else if let Some(notice) = outcome.notice() {
            self.announcements.say(notice);
        }
        Ok(())
    }

    /// Takes each whole utterance of the user's, and says whether it answered a question of Vox's.
    pub(crate) fn user_said(&mut self, words: &str, began: Instant) -> bool {
        self.replies.is_muted = false;
        let question = self.announcements.take_question();
        // Words that began before the question had ended do not answer it.
        if let Some(Asked { id, heard_at: Some(ended) }) = question
            && ended <= began
        {
            self.tools.question_heard(id, ended.into_std());
        }
        let Some(work) = self.tools.user_said(words) else {
            if question.is_some() {
                self.tell(UNCONFIRMED);
            }
            return false;
        };
        self.answered.push(work);
        self.tell(CONFIRMED);
        true
    }

    pub(super) fn transfer(&mut self, project: &str) {
        self.tell(&format!(
            "The call has been transferred to another agent session, in the project {project}. \
             Look things up afresh: what you know so far is about the earlier one."
        ));
        self.announcements.say(format!("This call is now about {project}."));
    }

    /// Cancel-safe. It returns whenever something has been heard or done.
    pub(super) async fn next(&mut self) -> Result<(), Fault> {
        tokio::select! {
            heard = self.speaker.next() => self.follow(heard?),
            was_heard = self.announcements.next() => match was_heard? {
                None => {}
                // A reply that began before the question may have more queued behind it.
                Some(true) => self.cut(None),
                Some(false) => self.replies.is_muted = false,
            },
            Some(outcome) = self.answered.next() => {
                self.announce(&outcome)?;
                self.tell(&outcome.text);
            }
            Some(()) = self.cues.next() => {}
        }
        Ok(())
    }

    fn follow(&mut self, heard: Option<Duration>) {
        match heard {
            Some(position) => self.replies.hear(position),
            None => self.cut(None),
        }
    }

    pub(super) async fn play_out(&mut self) {
        self.speaker.finish();
        while self.speaker.is_busy()
            && let Ok(heard) = self.speaker.next().await
        {
            self.follow(heard);
            self.record();
        }
    }

    /// Settles on the call's phase, and fills a long wait with the cue.
    pub(super) fn enter(&mut self, waited_for: Phase, now: Instant) -> Phase {
        self.speaker.finish_if_dry(now);
        let phase = match waited_for {
            _ if self.speaker.is_busy() || self.announcements.is_speaking() => Phase::Speaking,
            Phase::Listening if !self.answered.is_empty() => Phase::Thinking,
            phase => phase,
        };
        if phase != self.phase {
            (self.phase, self.cue_at) = (phase, now + CUE_EVERY);
            self.journal.enter(phase);
        }
        if phase == Phase::Thinking && now >= self.cue_at && self.cues.is_empty() {
            self.cue_at = now + CUE_EVERY;
            let voice = self.speaker.voice.clone();
            self.cues.push(async move { voice.cue().await }.boxed());
        }
        phase
    }

    /// Brings the journal up to date, and tells the model of each reply that was not heard out.
    pub(crate) fn record(&mut self) {
        let (clip, mut recaps) = (&self.speaker.clip, Vec::new());
        for reply in self.replies.all.iter_mut().filter(|reply| !reply.text.trim().is_empty()) {
            let status = reply.status();
            let write = |turn: &mut Turn| write(turn, &status, clip, reply.failure.as_ref());
            let mut turn = Turn::reply(Role::Assistant);
            write(&mut turn);
            let is_settled = reply.is_over() && (reply.is_complete || reply.is_closed);
            if is_settled && status.delivery != Delivery::Heard && !reply.is_recapped {
                reply.is_recapped = true;
                recaps.extend(recap::of(std::slice::from_ref(&turn)));
            }
            let number = match &reply.recorded {
                Some((_, recorded)) if *recorded == status => continue,
                Some((number, _)) => {
                    self.journal.amend(*number, write);
                    *number
                }
                None => self.journal.add(turn),
            };
            reply.recorded = Some((number, status));
        }
        recaps.iter().for_each(|recap| self.tell(recap));
    }
}

fn write(turn: &mut Turn, status: &ReplyStatus, clip: &Clip, failure: Option<&Fault>) {
    (turn.text, turn.text_complete) = (status.text.clone(), status.is_complete);
    (turn.delivery, turn.heard_text) = (status.delivery, status.heard.clone());
    (turn.provider, turn.voice) = (clip.provider.clone(), clip.voice.clone());
    let unplayed = || Reason::Superseded.because("The call moved on before it could be played.");
    let is_dropped = status.delivery == Delivery::Dropped;
    turn.failure = failure.cloned().or_else(|| is_dropped.then(unplayed)).map(Into::into);
}
