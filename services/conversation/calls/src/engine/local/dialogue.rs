//! Joins what is heard, what the call agent writes and what is spoken.

use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until};
use vox_listening::Listening;
use vox_runtime::{Fault, Reason};

use super::turns::{Action, Turns};
use crate::agent::{Agent, Event, Kind, Outcome, Pending, QuestionId};
use crate::engine::EngineInputs;
use crate::journal::{Delivery, Number, Phase, Role, Turn};
use crate::phrases::is_goodbye;
use crate::recap;
use crate::reply_speaker::{Gate, ReplySpeaker};

const FIRST_CUE_AFTER: Duration = Duration::from_secs(3);
const BETWEEN_CUES: Duration = Duration::from_secs(5);
/// How long a reply waits for the user to say again what was unclear.
const TO_SAY_IT_AGAIN: Duration = Duration::from_secs(6);

/// A reply that the agent is still writing.
struct Draft {
    writing: crate::agent::Turn,
    /// Unset until it has words.
    number: Option<Number>,
}

pub(super) struct Dialogue<'a> {
    inputs: &'a EngineInputs,
    agent: &'a Agent,
    turns: Turns,
    speaker: ReplySpeaker,
    draft: Option<Draft>,
    /// The first turn that the agent has not been told of.
    told_up_to: usize,
    /// A launch's question, and the turn that puts it.
    question: Option<(QuestionId, Number)>,
    /// A request to say it again, and when the reply that it holds up goes on.
    asking_again: Option<(Number, Instant)>,
    launches: FuturesUnordered<Pending>,
    cues: FuturesUnordered<BoxFuture<'a, ()>>,
    next_cue: Instant,
}

impl<'a> Dialogue<'a> {
    pub(super) fn new(inputs: &'a EngineInputs, agent: &'a Agent, greeting: &str) -> Self {
        let mut speaker = ReplySpeaker::new(inputs.voice.clone());
        speaker.line(greeting);
        Self {
            inputs,
            agent,
            turns: Turns::default(),
            speaker,
            draft: None,
            told_up_to: 0,
            question: None,
            asking_again: None,
            launches: FuturesUnordered::new(),
            cues: FuturesUnordered::new(),
            next_cue: Instant::now(),
        }
    }

    /// The microphone closes as this returns.
    pub(super) async fn hold(&mut self, mut listening: Listening) -> Result<(), Fault> {
        let (inputs, floor) = (self.inputs, listening.floor());
        let mut transfers = inputs.project.clone();
        let mut agent_failed = self.agent.failed().boxed();
        loop {
            let phase = self.phase();
            inputs.journal.enter(phase);
            let is_asking = inputs.tools.awaits_answer();
            floor.hold(is_asking || phase != Phase::Listening);
            floor.ask_for_silence(is_asking);
            if phase != Phase::Thinking || self.asking_again.is_some() {
                self.next_cue = Instant::now() + FIRST_CUE_AFTER;
                self.cues.clear();
            }
            self.note_question();
            let gate = self.gate();
            let go_on_at = self.asking_again.map(|(_, time)| time);
            tokio::select! {
                biased;
                () = inputs.hanging_up.cancelled() => return Ok(()),
                silenced = self.speaker.next(gate) => {
                    if let Some(why) = silenced? {
                        self.give_up_reply(&why).await;
                    }
                }
                event = listening.next() => {
                    for action in self.turns.hear(event?, self.speaker.is_sounding()) {
                        self.act(action).await;
                    }
                }
                Some(event) = written(&mut self.draft) => self.read(event)?,
                fault = &mut agent_failed => return Err(fault),
                Some(outcome) = self.launches.next() => self.announce(outcome),
                Ok(()) = transfers.changed() => {
                    let project = transfers.borrow_and_update().clone();
                    self.speaker.line(&format!("Now talking about {project}."));
                }
                () = sleep_until(go_on_at.unwrap_or(self.next_cue)) => self.time_is_up(),
                Some(()) = self.cues.next() => {}
            }
        }
    }

    /// Ends the reply where it stands. The agent is interrupted, but a tool that it began goes on.
    pub(super) async fn give_up_reply(&mut self, why: &Fault) {
        if self.draft.take().is_some_and(|draft| draft.number.is_none()) {
            self.speaker.begin(Role::Assistant);
        }
        (self.question, self.asking_again) = (None, None);
        self.cues.clear();
        self.speaker.abandon(why).await;
    }

    fn phase(&self) -> Phase {
        let is_waited_for = self.draft.is_some() || !self.launches.is_empty();
        if self.speaker.is_sounding() {
            Phase::Speaking
        } else if self.turns.is_users() {
            Phase::Hearing
        } else if self.speaker.has_words_for(self.gate()) {
            Phase::Speaking
        } else if is_waited_for || !self.speaker.is_idle() {
            Phase::Thinking
        } else {
            Phase::Listening
        }
    }

    fn gate(&self) -> Gate {
        match self.asking_again {
            _ if !self.turns.may_speak(self.speaker.is_sounding()) => Gate::Shut,
            Some((number, _)) => Gate::Only(number),
            None => Gate::Open,
        }
    }

    fn time_is_up(&mut self) {
        if self.asking_again.take().is_none() && self.phase() == Phase::Thinking {
            self.next_cue = Instant::now() + BETWEEN_CUES;
            self.cues.clear();
            self.cues.push(self.inputs.voice.cue().boxed());
        }
    }

    /// Words that began before the question had ended are no answer to it.
    fn note_question(&mut self) {
        let (journal, is_quiet) = (&self.inputs.journal, !self.turns.is_users());
        let is_heard = |number| is_quiet && journal.delivery(number) == Some(Delivery::Heard);
        if let Some((id, _)) = self.question.take_if(|(_, number)| is_heard(*number)) {
            self.inputs.tools.question_heard(id, Instant::now().into_std());
        }
    }

    async fn act(&mut self, action: Action) {
        match action {
            Action::Pause if self.speaker.is_sounding() => {
                tracing::info!("the user spoke over a reply");
                self.speaker.pause().await;
            }
            Action::Pause => {}
            Action::Yield { words, is_whole } => {
                self.give_up_reply(&Reason::Superseded.because("The user spoke first.")).await;
                self.inputs.journal.add(Turn { text_complete: is_whole, ..Turn::user(&words) });
            }
            Action::Answer { words, was_over_speech } => self.answer(&words, was_over_speech),
            Action::AskAgain => {
                let has_reply = self.draft.is_some() || !self.speaker.is_idle();
                let number = self.speaker.line("Sorry, I didn't catch that. Say it again?");
                self.asking_again = has_reply.then(|| (number, Instant::now() + TO_SAY_IT_AGAIN));
            }
        }
    }

    fn answer(&mut self, words: &str, was_over_speech: bool) {
        // The call finds it in the journal, and hangs up.
        if is_goodbye(words) {
            return;
        }
        if let Some(launch) = self.inputs.tools.user_said(words) {
            return self.launches.push(launch);
        }
        let turns = self.inputs.journal.turns();
        let told_up_to = std::mem::replace(&mut self.told_up_to, turns.len());
        let recap = recap::of(&turns[told_up_to..]).or(was_over_speech.then(recap::of_overlap));
        let words = self.inputs.settings.redactor.redact(words);
        let prompt = recap.map_or_else(|| words.to_string(), |recap| format!("{recap}\n\n{words}"));
        self.draft = Some(Draft { writing: self.agent.ask(&prompt), number: None });
    }

    fn read(&mut self, event: Event) -> Result<(), Fault> {
        let Some(draft) = &mut self.draft else { return Ok(()) };
        match event {
            Event::Text(clauses) => {
                let number =
                    *draft.number.get_or_insert_with(|| self.speaker.begin(Role::Assistant));
                self.speaker.add(number, &clauses);
            }
            Event::Working => {}
            Event::Tool(outcome) => self.announce(outcome),
            Event::Complete => {
                if let Some(number) = self.draft.take().and_then(|draft| draft.number) {
                    self.speaker.complete(number);
                } else if self.speaker.is_idle() {
                    self.speaker.line("The agent had nothing to say.");
                }
            }
            Event::Failed(fault) => return Err(fault),
        }
        Ok(())
    }

    fn announce(&mut self, outcome: Outcome) {
        if let Some(notice) = outcome.notice() {
            self.speaker.line(&notice);
        }
        if let Kind::NeedsConfirmation(question) = outcome.kind {
            self.question = Some((question.id, self.speaker.line(&question.words)));
        }
    }
}

async fn written(draft: &mut Option<Draft>) -> Option<Event> {
    Some(draft.as_mut()?.writing.next().await)
}
