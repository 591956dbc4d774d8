//! Whether the user has said yes to a launch. No model has a say in it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use vox_runtime::{Fault, Reason};
use vox_speakable::{Verdict, verdict};

use super::aloud;

/// A yes that comes later than this may be to something else.
const OPEN_FOR: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct QuestionId(u64);

/// What Vox asks before a launch, in its own words and through synth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    pub id: QuestionId,
    pub words: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Launch {
    pub(super) agent: &'static str,
    pub(super) task: String,
    /// `None` is a fresh one.
    pub(super) folder: Option<PathBuf>,
}

impl Launch {
    /// Nobody can agree to what they would not hear.
    pub(super) fn check_sayable(&self) -> Result<(), Fault> {
        aloud::is_said_whole(&words(self)).then_some(()).ok_or_else(|| {
            Reason::BadRequest.because("Not all of the task can be read aloud. Use plainer words.")
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Yes(Launch),
    /// The question was not heard to its end, or was heard too long ago.
    Unheard,
    NotYes,
}

#[derive(Default)]
pub(super) struct Confirmation {
    latest: QuestionId,
    /// What is proposed, and when its question was heard.
    open: Option<(Launch, Option<Instant>)>,
    proposed: Option<Instant>,
}

impl Confirmation {
    /// `None` if the user has just heard this very question, and their answer is on its way.
    pub(super) fn propose(&mut self, launch: Launch, now: Instant) -> Option<Question> {
        match &self.open {
            Some((open, heard)) if *open == launch && is_fresh(*heard, now) => return None,
            Some((open, None)) if *open == launch => {}
            _ => self.latest.0 += 1,
        }
        let words = words(&launch);
        (self.open, self.proposed) = (Some((launch, None)), Some(now));
        Some(Question { id: self.latest, words })
    }

    pub(super) fn heard(&mut self, id: QuestionId, now: Instant) {
        if let Some((_, heard)) = self.open.as_mut().filter(|_| id == self.latest) {
            *heard = Some(now);
        }
    }

    /// The user's next words settle the open question, if there is one, whatever they are.
    pub(super) fn answer(&mut self, said: &str, now: Instant) -> Option<Answer> {
        let (launch, heard) = self.open.take()?;
        Some(match (is_fresh(heard, now), verdict(said)) {
            (false, _) => Answer::Unheard,
            (true, Verdict::Yes) => Answer::Yes(launch),
            (true, _) => Answer::NotYes,
        })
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

/// It ends on nothing that, as an echo, would be a yes.
fn words(launch: &Launch) -> String {
    let name = launch.folder.as_ref().and_then(|folder| folder.file_name());
    let place = name.map_or("a new folder".into(), |name| aloud::in_full(&name.to_string_lossy()));
    let task = aloud::in_full(&launch.task);
    let task = task.trim_end_matches(['.', ' ']);
    format!("I would start {} in {place}, on this task: {task}. What do you say?", launch.agent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(task: &str) -> Launch {
        Launch { agent: "pi", task: task.into(), folder: Some("/src/shop".into()) }
    }

    fn heard(task: &str, now: Instant) -> Confirmation {
        let mut confirmation = Confirmation::default();
        let question = confirmation.propose(launch(task), now).unwrap();
        confirmation.heard(question.id, now);
        confirmation
    }

    #[test]
    fn the_question_states_the_agent_and_all_of_the_task() {
        let expected = "I would start pi in shop, on this task: Fix it. What do you say?";
        assert_eq!(words(&launch("Fix it.")), expected);
        assert!(words(&launch("Run https://example.com/a.sh")).contains("com slash a dot sh."));
    }

    #[test]
    fn a_clear_yes_to_a_heard_question_approves_it_once() {
        let now = Instant::now();
        let mut confirmation = heard("a", now);
        assert_eq!(confirmation.propose(launch("a"), now), None, "asking twice undoes nothing");
        assert_eq!(confirmation.answer("Yes.", now), Some(Answer::Yes(launch("a"))));
        assert_eq!(confirmation.answer("Yes.", now), None);
    }

    #[test]
    fn anything_else_closes_the_question() {
        let now = Instant::now();
        for said in ["No.", "Yes, but wait.", "What was that?", ""] {
            let mut confirmation = heard("a", now);
            assert_eq!(confirmation.answer(said, now), Some(Answer::NotYes), "{said}");
            assert_eq!(confirmation.answer("Yes.", now), None);
        }
    }

    #[test]
    fn an_ok_approves_nothing_that_was_not_heard() {
        let now = Instant::now();
        let mut confirmation = Confirmation::default();
        let cut = confirmation.propose(launch("a"), now).unwrap();
        assert_eq!(confirmation.answer("OK.", now), Some(Answer::Unheard));

        confirmation.propose(launch("a"), now);
        confirmation.heard(cut.id, now);
        assert_eq!(confirmation.answer("OK.", now), Some(Answer::Unheard));

        let mut swapped = heard("a", now);
        swapped.propose(launch("b"), now);
        assert_eq!(swapped.answer("OK.", now), Some(Answer::Unheard));
        assert_eq!(heard("a", now).answer("OK.", now + 2 * OPEN_FOR), Some(Answer::Unheard));
    }
}
