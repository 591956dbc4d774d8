//! One conversation on an agent's socket.

use std::ops::ControlFlow;
use std::time::Duration;

use crate::agent::{Outcome, Tools};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::Instant;
use vox_runtime::{Fault, Reason};
use vox_vendor::Trouble;

use super::turns::{self, Turns};
use super::wire::{self, Event, Formats, ToolCall};
use crate::engine::cloud::{self, CallState, Encoder, Flow, Format, Protocol, Received};
use crate::journal::{Phase, Turn};

const MOST_TOOLS_AT_ONCE: usize = 16;
/// The vendor's score from which the user is taken to be speaking, and for how long after.
const VOICE: f64 = 0.5;
const VOICE_LASTS: Duration = Duration::from_millis(700);
/// An agent may choose to say nothing, and a reply's audio may never come.
const TO_REPLY: Duration = Duration::from_secs(10);
const LONGEST_UTTERANCE: usize = 64 * 1024;

pub(super) struct Conversation {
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
    pub(super) fn new(tools: Tools, formats: &Formats) -> Result<Self, Trouble> {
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

    fn take(&mut self, event: Event, state: &mut CallState, now: Instant) -> Result<(), Trouble> {
        match event {
            Event::Ping { ping_event } => {
                state.send(json!({ "type": "pong", "event_id": ping_event.event_id }));
            }
            Event::Audio { audio_event: audio } => {
                if self.turns.audio(&mut state.replies, audio.event_id, audio.alignment) {
                    state.play(
                        &self.output.decode(&audio.audio_base_64, &mut self.half_sample)?,
                        true,
                    )?;
                    self.awaited = None;
                }
            }
            Event::AgentResponse { agent_response_event: it } => {
                self.turns.response(&mut state.replies, it.event_id, &it.agent_response);
            }
            Event::Interruption { interruption_event } => {
                self.turns.interruption(&mut state.replies, interruption_event.event_id);
                state.cut(None);
                self.half_sample = None;
                self.hear_voice(now);
            }
            Event::AgentResponseCorrection { agent_response_correction_event: correction } => {
                turns::correct(&mut state.replies, &correction);
            }
            Event::AgentResponseComplete { agent_response_complete_event: it } => {
                turns::complete(&mut state.replies, it.event_id);
            }
            Event::UserTranscript { user_transcription_event: it } => {
                self.hear_words(it.user_transcript.trim(), state, now)?;
            }
            Event::VadScore { vad_score_event: it } if it.vad_score >= VOICE => {
                self.hear_voice(now)
            }
            Event::ClientToolCall { client_tool_call } => self.run(client_tool_call, state),
            Event::Error(error) => return Err(error.trouble()),
            Event::VadScore { .. } | Event::Metadata { .. } | Event::Other => {}
        }
        Ok(())
    }

    fn speaking_since(&self, now: Instant) -> Option<Instant> {
        self.speech.filter(|(_, last)| now < *last + VOICE_LASTS).map(|(first, _)| first)
    }

    fn hear_voice(&mut self, now: Instant) {
        self.speech = Some((self.speaking_since(now).unwrap_or(now), now));
    }

    fn hear_words(
        &mut self,
        words: &str,
        state: &mut CallState,
        now: Instant,
    ) -> Result<(), Trouble> {
        if words.len() > LONGEST_UTTERANCE {
            return Err(Trouble::unavailable("a transcript was over the limit of 64 KiB"));
        }
        let began = self.speech.take().map_or(now, |(first, _)| first);
        // A silence is transcribed as "...".
        if words.contains(char::is_alphanumeric) {
            state.journal.add(Turn::user(words));
            state.user_said(words, began);
            self.awaited = Some(now);
        }
        Ok(())
    }

    fn run(&mut self, call: ToolCall, state: &mut CallState) {
        if self.running.len() >= MOST_TOOLS_AT_ONCE {
            let refusal = "Too many tools are running. Wait for their results.";
            return state.send(result(&call.tool_call_id, refusal, true));
        }
        let running = self.tools.run(&call.tool_name, call.parameters.unwrap_or_else(|| json!({})));
        self.running.push(async move { (call.tool_call_id, running.await) }.boxed());
    }
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    json!({ "type": "client_tool_result", "tool_call_id": id, "result": text, "is_error": is_error })
}

impl Protocol for Conversation {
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
                self.take(cloud::read(message)?, state, now).map(ControlFlow::Continue)
            }
            Received::Closed { is_normal, reason } => match wire::trouble(&reason) {
                trouble if !is_normal || trouble.reason == Reason::QuotaSpent => Err(trouble),
                _ => Ok(ControlFlow::Break(())),
            },
        }
    }

    async fn task(&mut self) -> Self::Task {
        match self.running.next().await {
            Some(done) => done,
            None => std::future::pending().await,
        }
    }

    fn finish_task(
        &mut self,
        (id, outcome): Self::Task,
        state: &mut CallState,
    ) -> Result<(), Fault> {
        state.send(result(&id, &outcome.text, outcome.is_error()));
        state.announce(&outcome)?;
        self.awaited = (!state.replies.is_muted).then(Instant::now);
        Ok(())
    }

    fn advance(&mut self, state: &mut CallState, now: Instant) -> Phase {
        let is_idle = !state.is_playing();
        let has_run_out = self.awaited.take_if(|since| now >= *since + TO_REPLY).is_some();
        if is_idle && let Some(reply) = state.replies.open().filter(|reply| !reply.is_stopped()) {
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

    fn farewell() -> Option<Value> {
        None
    }
}
