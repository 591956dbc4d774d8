//! One session on a Live socket.

use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use vox_audio::to_samples;
use vox_runtime::{Fault, Reason};
use vox_vendor::VendorError;

use super::delegations::Delegations;
use super::turns::{Turns, Utterance};
use super::wire::{self, Append, Event, RATE, Words};
use crate::agent::Agent;
use crate::engine::cloud::{CallState, Encoder, Flow, Format, Protocol, Received};
use crate::journal::{Number, Phase, Turn};

const FORMAT: Format = Format::Pcm(RATE);
/// About -44 dB. Between replies the model sends silence, which must not hold the speaker.
const QUIETEST_VOICE: u16 = 200;
/// A session that ends this soon after an error is taken to have ended for it.
const FATAL_WITHIN: Duration = Duration::from_secs(5);

pub(crate) struct Session<'a> {
    encoder: Encoder,
    half_sample: Option<u8>,
    /// How much of the microphone has been sent, which is how far the session's timeline has got.
    sent: Duration,
    turns: Turns,
    /// The journal's turn for the utterance that is under way.
    caption: Option<Number>,
    delegations: Delegations<'a>,
    latest_error: Option<(VendorError, Instant)>,
}

impl<'a> Session<'a> {
    pub(super) fn new(agent: Option<&'a Agent>) -> Result<Self, VendorError> {
        Ok(Self {
            encoder: Encoder::new(FORMAT)?,
            half_sample: None,
            sent: Duration::ZERO,
            turns: Turns::default(),
            caption: None,
            delegations: Delegations::new(agent),
            latest_error: None,
        })
    }

    /// The call goes on, unless the account can have no more answers.
    fn note_error(&mut self, trouble: VendorError, now: Instant) -> Result<(), VendorError> {
        if matches!(trouble.reason, Reason::QuotaSpent | Reason::BadKey) {
            return Err(trouble);
        }
        tracing::warn!(reason = trouble.reason.name(), "OpenAI refused a part of the call");
        self.latest_error = Some((trouble, now));
        Ok(())
    }

    fn closing(&mut self, reason: &str, now: Instant) -> VendorError {
        let closing = wire::closing(reason);
        let is_unexplained = closing.reason == Reason::VendorUnavailable;
        let cause = self.latest_error.take().filter(|(_, at)| now < *at + FATAL_WITHIN);
        cause.filter(|_| is_unexplained).map_or(closing, |(error, _)| error)
    }

    fn play(
        &mut self,
        base64: &str,
        state: &mut CallState,
        now: Instant,
    ) -> Result<(), VendorError> {
        let pcm = FORMAT.decode(base64, &mut self.half_sample)?;
        let is_voiced = to_samples(&pcm).iter().any(|it| it.unsigned_abs() >= QUIETEST_VOICE);
        if is_voiced {
            self.turns.voice(&mut state.replies, now);
        }
        let has_begun = state.replies.open().is_some_and(|reply| !reply.length().is_zero());
        if is_voiced || has_begun { state.play(&pcm, is_voiced) } else { Ok(()) }
    }

    fn hear(&mut self, words: &Words, state: &mut CallState, now: Instant) {
        let ended = self.turns.user_words(words, now);
        self.end(ended, state, now);
        let Some(text) = self.turns.saying.as_deref().map(str::trim) else { return };
        // The model may answer before the utterance is known to be over.
        state.replies.is_muted = false;
        match self.caption {
            Some(number) => state.journal.amend(number, |turn| turn.text = text.into()),
            None => {
                let growing = Turn { text_complete: false, ..Turn::user(text) };
                self.caption = Some(state.journal.add(growing));
            }
        }
    }

    fn end(&mut self, utterance: Option<Utterance>, state: &mut CallState, now: Instant) {
        let Some(Utterance { text, start }) = utterance else { return };
        if let Some(number) = self.caption.take() {
            state.journal.amend(number, |turn| turn.text_complete = true);
        }
        let began = now.checked_sub(self.sent.saturating_sub(start)).unwrap_or(now);
        if state.user_said(&text, began) {
            self.delegations.pass_over(state, now);
        }
    }
}

impl Protocol for Session<'_> {
    const PROVIDER: &'static str = "openai";
    type Task = crate::agent::Event;

    fn audio(&mut self, samples: &[i16]) -> Option<Value> {
        self.sent += Duration::from_secs(samples.len() as u64) / vox_listening::RATE;
        let audio = self.encoder.encode(samples)?;
        Some(json!({ "type": "session.input_audio.append", "audio": audio }))
    }

    fn context(text: &str) -> Vec<Value> {
        Append::Thinking.messages(text, None)
    }

    fn receive(&mut self, received: Received, state: &mut CallState, now: Instant) -> Flow {
        let event = match received {
            Received::Message(message) => Event::read(message)?,
            Received::Closed { reason, .. } => return Err(self.closing(&reason, now)),
        };
        match event {
            Event::Audio { delta } => self.play(&delta, state, now)?,
            Event::UserWords(words) => self.hear(&words, state, now),
            Event::ModelWords(words) => self.turns.model_words(&mut state.replies, &words, now),
            Event::Delegated { delegation } => self.delegations.add(delegation.id, now)?,
            Event::Closed { reason } if reason == "remote_hangup" => {
                return Ok(ControlFlow::Break(()));
            }
            Event::Closed { reason } => return Err(self.closing(&reason, now)),
            Event::Error(trouble) => self.note_error(trouble, now)?,
            Event::Started | Event::Other => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    async fn task(&mut self) -> Option<Self::Task> {
        self.delegations.next().await
    }

    fn finish_task(&mut self, event: Self::Task, state: &mut CallState) -> Result<(), Fault> {
        self.delegations.take(event, state)
    }

    fn advance(&mut self, state: &mut CallState, now: Instant) -> Phase {
        if self.turns.advance(&mut state.replies, now) {
            state.cut(None);
        }
        let is_due = self.delegations.is_due(self.turns.users_silence(now), state, now);
        let ended =
            if is_due { self.turns.end_utterance() } else { self.turns.end_utterance_if_due(now) };
        self.end(ended, state, now);
        if is_due {
            self.delegations.begin(state, now);
        }
        match (&self.turns.saying, self.delegations.is_busy()) {
            (Some(_), _) => Phase::Hearing,
            (None, true) => Phase::Thinking,
            (None, false) => Phase::Listening,
        }
    }

    fn conclude(&mut self, state: &mut CallState, now: Instant) {
        self.turns.conclude(&mut state.replies, now);
    }

    fn farewell() -> Option<Value> {
        Some(json!({ "type": "session.close" }))
    }
}
