//! Whether the user has answered a question of Vox's own. No model has a say in it.

use std::time::{Duration, Instant};

use vox_commands::{Launch, aloud};
use vox_proto::conversation::SpokenWords;
use vox_runtime::{Fault, Reason};

/// A yes that comes later than this may be to something else.
const OPEN_FOR: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct QuestionId(u64);

/// What Vox asks, in its own words and through synth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    pub id: QuestionId,
    pub words: String,
}

/// What only the user can let happen.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Proposal {
    Launch(Launch),
    Steer(Steer),
    /// A request of the inbox's, which decides what the answers so far come to.
    Request {
        address: String,
        words: String,
        said: Vec<SpokenWords>,
        is_dictated: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Steer {
    /// An address in the inbox, or the launcher's id.
    pub(super) to: String,
    pub(super) name: String,
    pub(super) text: String,
    pub(super) after_turn: bool,
}

impl Proposal {
    /// Nobody can agree to what they would not hear.
    pub(super) fn check_sayable(&self) -> Result<(), Fault> {
        aloud::is_said_whole(&self.words()).then_some(()).ok_or_else(|| {
            Reason::BadRequest.because("Not all of that can be read aloud. Use plainer words.")
        })
    }

    /// They end on nothing that, as an echo, would be a yes.
    fn words(&self) -> String {
        match self {
            Self::Launch(launch) => format!("{} What do you say?", launch.read_back()),
            Self::Steer(Steer { name, text, after_turn, .. }) => {
                let (when, text) =
                    (if *after_turn { ", after its turn" } else { "" }, aloud::in_full(text));
                format!(
                    "I would tell {}{when}: {}. What do you say?",
                    aloud::in_full(name),
                    text.trim_end_matches(['.', ' '])
                )
            }
            Self::Request { words, .. } => words.clone(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    To(Proposal),
    /// The question was not heard to its end, or was heard too long ago.
    Unheard,
}

#[derive(Default)]
pub(super) struct Confirmation {
    latest: QuestionId,
    /// What is proposed, and when its question was heard.
    open: Option<(Proposal, Option<Instant>)>,
    proposed: Option<Instant>,
}

impl Confirmation {
    /// `None` if the user has just heard this very question, and their answer is on its way.
    pub(super) fn propose(&mut self, proposal: Proposal, now: Instant) -> Option<Question> {
        match &self.open {
            Some((open, heard)) if *open == proposal && is_fresh(*heard, now) => return None,
            Some((open, None)) if *open == proposal => {}
            _ => self.latest.0 += 1,
        }
        let words = proposal.words();
        (self.open, self.proposed) = (Some((proposal, None)), Some(now));
        Some(Question { id: self.latest, words })
    }

    pub(super) fn heard(&mut self, id: QuestionId, now: Instant) {
        if let Some((_, heard)) = self.open.as_mut().filter(|_| id == self.latest) {
            *heard = Some(now);
        }
    }

    /// The user's next words settle the open question, if there is one, whatever they are.
    pub(super) fn answer(&mut self, now: Instant) -> Option<Answer> {
        let (proposal, heard) = self.open.take()?;
        Some(if is_fresh(heard, now) { Answer::To(proposal) } else { Answer::Unheard })
    }

    pub(super) fn is_awaited(&self, now: Instant) -> bool {
        self.open.as_ref().is_some_and(|(_, heard)| is_fresh(heard.or(self.proposed), now))
    }

    pub(super) fn withdraw(&mut self) {
        self.open = None;
    }
}

fn is_fresh(heard: Option<Instant>, now: Instant) -> bool {
    heard.is_some_and(|heard| now.saturating_duration_since(heard) <= OPEN_FOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(task: &str) -> Proposal {
        Proposal::Launch(Launch { agent: "pi", task: task.into(), ..Launch::default() })
    }

    fn heard(task: &str, now: Instant) -> Confirmation {
        let mut confirmation = Confirmation::default();
        let question = confirmation.propose(launch(task), now).unwrap();
        confirmation.heard(question.id, now);
        confirmation
    }

    #[test]
    fn a_heard_question_is_answered_once() {
        let now = Instant::now();
        let mut confirmation = heard("a", now);
        assert_eq!(confirmation.propose(launch("a"), now), None, "asking twice undoes nothing");
        assert_eq!(confirmation.answer(now), Some(Answer::To(launch("a"))));
        assert_eq!(confirmation.answer(now), None);
    }

    #[test]
    fn an_ok_approves_nothing_that_was_not_heard() {
        let now = Instant::now();
        let mut confirmation = Confirmation::default();
        let cut = confirmation.propose(launch("a"), now).unwrap();
        assert_eq!(confirmation.answer(now), Some(Answer::Unheard));

        confirmation.propose(launch("a"), now);
        confirmation.heard(cut.id, now);
        assert_eq!(confirmation.answer(now), Some(Answer::Unheard));

        let mut swapped = heard("a", now);
        swapped.propose(launch("b"), now);
        assert_eq!(swapped.answer(now), Some(Answer::Unheard));
        assert_eq!(heard("a", now).answer(now + 2 * OPEN_FOR), Some(Answer::Unheard));
    }
}
