//! One conversation on an agent's socket.

use std::ops::ControlFlow;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::Instant;
use vox_runtime::{Fault, Reason};
use vox_vendor::VendorError;

use super::turns::{self, Turns};
use super::wire::{self, Event, Formats, ToolCall};
use crate::agent::{Outcome, Tools};
use crate::engine::cloud::{CallState, Encoder, Flow, Format, Protocol, Received};
use crate::journal::{Phase, Turn};

const MOST_TOOLS_AT_ONCE: usize = 16;
/// The vendor's score from which the user is taken to be speaking, and for how long after.
const VOICE: f64 = 0.5;
const VOICE_LASTS: Duration = Duration::from_millis(700);
/// An agent may choose to say nothing, and a reply's audio may never come.
const TO_REPLY: Duration = Duration::from_secs(10);
const LONGEST_UTTERANCE: usize = 64 * 1024;

pub(crate) struct Conversation {
    pub(super) output: Format,
    half_sample: Option<u8>,
    encoder: Encoder,
    turns: Turns,
    tools: Tools,
    running: FuturesUnordered<BoxFuture<'static, (String, Outcome)>>,
    /// The first and last times of the user's latest speech, until its transcript comes.
    speech: Option<(Instant, Instant)>,
    /// Since when more of a reply has been due.
    awaited: Option<Instant>,
}

impl Conversation {
    pub(super) fn new(tools: Tools, formats: &Formats) -> Result<Self, VendorError> {
        Ok(Self {
            output: formats.output()?,
            half_sample: None,
            encoder: Encoder::new(formats.input()?)?,
            turns: Turns::default(),
            tools,
            running: FuturesUnordered::new(),
            speech: None,
            awaited: None,
        })
    }

    fn take(
        &mut self,
        event: Event,
        state: &mut CallState,
        now: Instant,
    ) -> Result<(), VendorError> {
        match event {
            Event::Ping(id) => state.outbox.push(json!({ "type": "pong", "event_id": id })),
            Event::Audio(audio) => {
                if self.turns.audio(&mut state.replies, audio.event_id, audio.alignment) {
                    let pcm = self.output.decode(&audio.audio_base_64, &mut self.half_sample)?;
                    state.play(&pcm, true)?;
                    self.awaited = None;
                }
            }
            Event::Response(response) => {
                self.turns.response(&mut state.replies, response.event_id, &response.agent_response)
            }
            Event::Interruption(id) => {
                self.turns.interruption(&mut state.replies, id);
                state.cut(None);
                self.half_sample = None;
                self.hear_voice(now);
            }
            Event::Correction(correction) => turns::correct(&mut state.replies, &correction),
            Event::Complete(id) => turns::complete(&mut state.replies, id),
            Event::UserTranscript(words) if words.trim().len() > LONGEST_UTTERANCE => {
                return Err(VendorError::unavailable("a transcript was over the limit of 64 KiB"));
            }
            Event::UserTranscript(words) => self.hear_words(words.trim(), state, now),
            Event::VadScore(score) if score >= VOICE => self.hear_voice(now),
            Event::ToolCall(call) => self.run(call, state),
            Event::Error(trouble) => return Err(trouble),
            Event::VadScore(_) | Event::Metadata(_) | Event::Other => {}
        }
        Ok(())
    }

    fn speaking_since(&self, now: Instant) -> Option<Instant> {
        self.speech.filter(|(_, last)| now < *last + VOICE_LASTS).map(|(first, _)| first)
    }

    fn hear_voice(&mut self, now: Instant) {
        self.speech = Some((self.speaking_since(now).unwrap_or(now), now));
    }

    fn hear_words(&mut self, words: &str, state: &mut CallState, now: Instant) {
        let began = self.speech.take().map_or(now, |(first, _)| first);
        // A silence is transcribed as "...".
        if words.contains(char::is_alphanumeric) {
            state.journal.add(Turn::user(words));
            state.user_said(words, began);
            self.awaited = Some(now);
        }
    }

    fn run(&mut self, call: ToolCall, state: &mut CallState) {
        if self.running.len() >= MOST_TOOLS_AT_ONCE {
            let refusal = "Too many tools are running. Wait for their results.";
            return state.outbox.push(result(&call.tool_call_id, refusal, true));
        }
        let running = self.tools.run(&call.tool_name, call.parameters.unwrap_or_else(|| json!({})));
        self.running.push(async move { (call.tool_call_id, running.await) }.boxed());
    }
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    json!({ "type": "client_tool_result", "tool_call_id": id, "result": text, "is_error": is_error })
}

impl Protocol for Conversation {
    const PROVIDER: &str = "elevenlabs";
    type Task = (String, Outcome);

    fn audio(&mut self, samples: &[i16]) -> Option<Value> {
        Some(json!({ "user_audio_chunk": self.encoder.encode(samples)? }))
    }

    fn context(text: &str) -> Vec<Value> {
        vec![json!({ "type": "contextual_update", "text": text })]
    }

    fn receive(&mut self, received: Received, state: &mut CallState, now: Instant) -> Flow {
        match received {
            Received::Message(message) => {
                self.take(Event::read(message)?, state, now).map(ControlFlow::Continue)
            }
            Received::Closed { is_normal, reason } => match wire::trouble(&reason) {
                trouble if !is_normal || trouble.reason == Reason::QuotaSpent => Err(trouble),
                _ => Ok(ControlFlow::Break(())),
            },
        }
    }

    async fn task(&mut self) -> Option<Self::Task> {
        self.running.next().await
    }

    fn finish_task(&mut self, task: Self::Task, state: &mut CallState) -> Result<(), Fault> {
        let (id, outcome) = task;
        state.outbox.push(result(&id, &outcome.text, outcome.is_error()));
        state.announce(&outcome)?;
        self.awaited = (!state.replies.is_muted).then(Instant::now);
        Ok(())
    }

    fn advance(&mut self, state: &mut CallState, now: Instant) -> Phase {
        let is_idle = !state.is_playing();
        let has_run_out = self.awaited.take_if(|since| now >= *since + TO_REPLY).is_some();
        if is_idle && let Some(reply) = state.replies.open().filter(|reply| !reply.is_stopped) {
            if has_run_out || turns::is_voiced(reply) {
                turns::close(&mut state.replies);
            } else {
                self.awaited.get_or_insert(now);
            }
        }
        if self.speaking_since(now).is_some() {
            Phase::Hearing
        } else if self.awaited.is_some() || !self.running.is_empty() {
            Phase::Thinking
        } else {
            Phase::Listening
        }
    }

    fn conclude(&mut self, state: &mut CallState, _: Instant) {
        turns::close(&mut state.replies);
    }
}
