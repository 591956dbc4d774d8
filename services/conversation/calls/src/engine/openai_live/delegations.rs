//! The model's delegations, which go to the call agent one at a time.
//!
//! A delegation says nothing of what is wanted, so the agent is given the transcript.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;
use vox_runtime::Fault;
use vox_vendor::VendorError;

use super::budget;
use super::wire::Append;
use crate::agent::{Agent, Event, Kind, Turn as AgentTurn};
use crate::engine::cloud::CallState;
use crate::journal::{Role, Turn};
use crate::recap;

const MOST_WAITING: usize = 16;
/// The transcript lags, so a request is taken as whole once it has stopped for this long,
const SETTLED: Duration = Duration::from_millis(400);
/// and one that is missing is waited for this long.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const LONGEST_TRANSCRIPT: usize = 24 * 1024;

const NO_AGENT: &str = "I cannot look at the code or start anything in this call.";
const NO_REQUEST: &str = "I did not catch that. Please say it again.";
const NOTHING_NEW: &str = "That request is already being dealt with. There is nothing to add.";
const NO_ANSWER: &str = "The agent has finished, and had nothing more to say.";

pub(super) struct Delegations<'a> {
    agent: Option<&'a Agent>,
    /// Each one's id, and when it came.
    waiting: VecDeque<(String, Instant)>,
    work: Option<Work>,
    /// How many of the journal's turns have been dealt with, and when they last were.
    told: usize,
    told_at: Option<Instant>,
}

struct Work {
    id: String,
    turn: AgentTurn,
    /// The agent's words that have not been sent.
    unsent: String,
    has_answered: bool,
}

impl<'a> Delegations<'a> {
    pub(super) fn new(agent: Option<&'a Agent>) -> Self {
        Self { agent, waiting: VecDeque::new(), work: None, told: 0, told_at: None }
    }

    pub(super) fn add(&mut self, id: String, now: Instant) -> Result<(), VendorError> {
        if self.waiting.len() >= MOST_WAITING {
            return Err(VendorError::unavailable("it delegated far more than can be answered"));
        }
        self.waiting.push_back((id, now));
        Ok(())
    }

    pub(super) fn is_busy(&self) -> bool {
        self.work.is_some() || !self.waiting.is_empty()
    }

    /// The user's words so far need no answer from the agent.
    pub(super) fn pass_over(&mut self, state: &CallState, now: Instant) {
        (self.told, self.told_at) = (state.journal.read(|record| record.turns.len()), Some(now));
    }

    /// Whether the next should begin, once the user's utterance has been ended.
    pub(super) fn is_due(&self, users_silence: Duration, state: &CallState, now: Instant) -> bool {
        let Some((_, since)) = self.waiting.front().filter(|_| self.work.is_none()) else {
            return false;
        };
        let is_settled = users_silence >= SETTLED && now >= *since + SETTLED;
        // The agent is to be told how the reply that was talked over ended.
        let is_ready = || !state.replies.is_one_ending() && self.request(state).is_some();
        is_settled && (now >= *since + LONGEST_WAIT || is_ready())
    }

    fn request(&self, state: &CallState) -> Option<String> {
        state.journal.read(|record| request(record.turns.get(self.told..)?))
    }

    pub(super) fn begin(&mut self, state: &mut CallState, now: Instant) {
        let Some((id, since)) = self.waiting.pop_front() else { return };
        state.record();
        let is_repeat = self.told_at.is_some_and(|at| at + LONGEST_WAIT >= since);
        match (self.agent, self.request(state)) {
            (None, _) => Append::Commentary.send(NO_AGENT, Some(&id), state),
            (_, None) if is_repeat => Append::Thinking.send(NOTHING_NEW, Some(&id), state),
            (_, None) => Append::Commentary.send(NO_REQUEST, Some(&id), state),
            (Some(agent), Some(request)) => {
                let turn = agent.ask(&request);
                self.work = Some(Work { id, turn, unsent: String::new(), has_answered: false });
                self.pass_over(state, now);
            }
        }
    }

    /// Cancel-safe. Talking over the model does not stop the agent.
    pub(super) async fn next(&mut self) -> Option<Event> {
        match &mut self.work {
            Some(work) => Some(work.turn.next().await),
            None => Some(Event::Failed(self.agent?.failed().await)),
        }
    }

    pub(super) fn take(&mut self, event: Event, state: &mut CallState) -> Result<(), Fault> {
        match (event, &mut self.work) {
            (Event::Failed(fault), _) => return Err(fault),
            (_, None) => {}
            (Event::Text(clauses), Some(work)) => {
                if work.unsent.len() + clauses.len() > budget::APPEND {
                    work.answer(state);
                }
                work.unsent += &clauses;
            }
            // The model has said "let me look" already.
            (Event::Working, Some(work)) if !work.has_answered => {
                work.send(Append::Thinking, state)
            }
            (Event::Working, Some(work)) => work.answer(state),
            (Event::Tool(outcome), Some(work)) => {
                state.announce(&outcome)?;
                if matches!(outcome.kind, Kind::NeedsConfirmation(_)) {
                    work.unsent += &format!(" {}", outcome.text);
                    work.send(Append::Thinking, state);
                    work.has_answered = true;
                }
            }
            (Event::Complete, Some(work)) => {
                work.answer(state);
                if !work.has_answered {
                    Append::Commentary.send(NO_ANSWER, Some(&work.id), state);
                }
                self.work = None;
            }
        }
        Ok(())
    }
}

impl Work {
    fn answer(&mut self, state: &mut CallState) {
        self.has_answered |= !self.unsent.trim().is_empty();
        self.send(Append::Commentary, state);
    }

    fn send(&mut self, append: Append, state: &mut CallState) {
        append.send(&std::mem::take(&mut self.unsent), Some(&self.id), state);
    }
}

/// The agent's prompt for these turns, if the user has said anything in them.
fn request(turns: &[Turn]) -> Option<String> {
    let asked = turns.iter().rposition(|turn| turn.role == Role::User)?;
    let transcript = recap::transcript(turns);
    let transcript = &transcript
        [transcript.ceil_char_boundary(transcript.len().saturating_sub(LONGEST_TRANSCRIPT))..];
    // What follows the request is only the voice saying that it will look.
    let over: Vec<Turn> = turns[..asked].iter().filter(|turn| !turn.is_open()).cloned().collect();
    let recap = recap::of(&over).unwrap_or_default();
    Some(format!(
        "Another model is the voice of this call, and says your answers in its own words. It has \
         passed you the user's latest request. The call since you last answered:\n\n{transcript}{recap}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::journal::Delivery;

    #[test]
    fn a_request_needs_the_users_words_and_tells_of_the_reply_that_they_cut() {
        let said = |text: &str, delivery| Turn {
            text: text.into(),
            delivery,
            ..Turn::reply(Role::Assistant)
        };
        let mut turns = [
            said("It is", Delivery::Cut),
            Turn::user("Why?"),
            said("One moment.", Delivery::Heard),
        ];
        turns[1].make_safe(&vox_redact::Redactor::new([]));
        assert_eq!(request(&turns[..1]), None);
        let request = request(&turns).unwrap();
        assert!(request.contains("User: Why?") && request.contains("only a fragment"), "{request}");
    }
}
