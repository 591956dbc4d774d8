//! Joins what is heard, what the call agent writes and what is spoken.

use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until};
use vox_listening::{Listening, Speaker};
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

/// A reply that was begun during the user's pause. Nothing of it shows until they have finished.
struct EarlyReply {
    /// What it answers.
    words: String,
    writing: crate::agent::Turn,
    so_far: Vec<Event>,
}

pub(super) struct Dialogue<'a> {
    inputs: &'a EngineInputs,
    agent: &'a Agent,
    turns: Turns,
    speaker: ReplySpeaker,
    draft: Option<Draft>,
    early: Option<EarlyReply>,
    /// The sound of its first sentence, being made.
    preparing: FuturesUnordered<BoxFuture<'a, ()>>,
    /// The first turn that the agent has not been told of.
    told_up_to: usize,
    /// A question of Vox's own, and the turn that puts it.
    question: Option<(QuestionId, Number)>,
    /// A request to say it again, and when the reply that it holds up goes on.
    asking_again: Option<(Number, Instant)>,
    /// The work that answers to such questions have set going.
    answered: FuturesUnordered<Pending>,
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
            early: None,
            preparing: FuturesUnordered::new(),
            told_up_to: 0,
            question: None,
            asking_again: None,
            answered: FuturesUnordered::new(),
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
                    let (is_sounding, played) = (self.speaker.is_sounding(), || self.speaker.played());
                    for action in self.turns.hear(event?, is_sounding, played) {
                        self.act(action).await?;
                    }
                    self.early.take_if(|_| !self.turns.is_users());
                }
                Some(event) = written_early(&mut self.early) => self.keep(event),
                Some(()) = self.preparing.next() => {}
                Some(event) = written(&mut self.draft) => self.read(event)?,
                fault = &mut agent_failed => return Err(fault),
                Some(outcome) = self.answered.next() => self.announce(outcome),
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
        let is_waited_for = self.draft.is_some() || !self.answered.is_empty();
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

    async fn act(&mut self, action: Action) -> Result<(), Fault> {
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
            Action::Guess(words) => {
                let is_free =
                    self.draft.is_none() && self.speaker.is_idle() && self.answered.is_empty();
                if is_free && !is_goodbye(&words) && !self.inputs.tools.awaits_answer() {
                    let writing = self.agent.ask_early(&self.prompt_for(&words, false));
                    self.early = Some(EarlyReply { words, writing, so_far: Vec::new() });
                }
            }
            Action::DropGuess => {
                self.early = None;
                self.preparing.clear();
            }
            // A later turn of the owner's could carry out what a stranger had asked for.
            Action::Answer { words, assurance, .. } if assurance.speaker == Speaker::Other => {
                self.early = None;
                self.inputs.tools.note_assurance(assurance);
                if let Some(refusal) = self.inputs.tools.user_said(&words) {
                    self.answered.push(refusal);
                } else if !is_goodbye(&words) {
                    self.speaker.line("I don't know that voice.");
                }
            }
            Action::Answer { words, was_over_speech, assurance } => {
                self.inputs.tools.note_assurance(assurance);
                return self.answer(&words, was_over_speech);
            }
            Action::AskAgain => {
                let has_reply = self.draft.is_some() || !self.speaker.is_idle();
                let number = self.speaker.line("Sorry, I didn't catch that. Say it again?");
                self.asking_again = has_reply.then(|| (number, Instant::now() + TO_SAY_IT_AGAIN));
            }
        }
        Ok(())
    }

    fn answer(&mut self, words: &str, was_over_speech: bool) -> Result<(), Fault> {
        let early = self.early.take().filter(|it| it.words == words);
        // The call finds it in the journal, and hangs up.
        if is_goodbye(words) {
            return Ok(());
        }
        if let Some(work) = self.inputs.tools.user_said(words) {
            self.answered.push(work);
            return Ok(());
        }
        let (writing, so_far) = match early {
            Some(early) => (early.writing.made_sure(), early.so_far),
            None => (self.agent.ask(&self.prompt_for(words, was_over_speech)), Vec::new()),
        };
        self.told_up_to = self.inputs.journal.turns().len();
        self.draft = Some(Draft { writing, number: None });
        so_far.into_iter().try_for_each(|event| self.read(event))
    }

    fn prompt_for(&self, words: &str, was_over_speech: bool) -> String {
        let turns = self.inputs.journal.turns();
        let recap =
            recap::of(&turns[self.told_up_to..]).or(was_over_speech.then(recap::of_overlap));
        let words = self.inputs.settings.redactor.redact(words);
        recap.map_or_else(|| words.to_string(), |recap| format!("{recap}\n\n{words}"))
    }

    fn keep(&mut self, event: Event) {
        let Some(early) = &mut self.early else { return };
        if let (Event::Text(clauses), []) = (&event, &early.so_far[..]) {
            let sentences = vox_speakable::sentences(
                clauses,
                &Default::default(),
                &self.inputs.journal.redactor,
            );
            let voice = &self.inputs.voice;
            self.preparing.extend(
                sentences.into_iter().take(1).map(|it| voice.prepare(it.text).map(drop).boxed()),
            );
        }
        early.so_far.push(event);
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

/// A turn that has failed says so again and again.
async fn written_early(early: &mut Option<EarlyReply>) -> Option<Event> {
    let early = early.as_mut().filter(|it| !matches!(it.so_far.last(), Some(Event::Failed(_))))?;
    Some(early.writing.next().await)
}
