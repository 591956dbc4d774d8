//! What is put to the user, a step at a time, and what their words come to.

use vox_proto::conversation::{
    Allowed, Choice, Chosen, Denied, Effect, Question, await_answer_response::Answer,
    dialog_opened::Ask,
};
use vox_proto::playback::{Chime, Delivery};
use vox_proto::synth::Utterance;
use vox_redact::Redactor;
use vox_runtime::Fault;
use vox_speakable::{Verdict, verdict};

use super::{as_spoken, choice, effect, reply, squeezed};
use crate::wording;

/// No part of it is an answer, so its echo is none either.
const CUE: &str = " What do you say?";
const CUE_FOR_SEVERAL: &str = " You may name several. What do you say?";
const MOST_QUESTIONS: usize = 4;
const LONGEST_QUESTION: usize = 400;
const LONGEST_REASON: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Script {
    Permission {
        claim: String,
        facts: String,
    },
    /// Those that are still to be answered, and the choices for those before.
    Questions {
        left: Vec<Question>,
        choices: Vec<Choice>,
    },
    /// The question that a turn ended on, which has been put already.
    Reply,
}

/// How a voice prompt ended.
#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    Answered(Answer),
    Prompt(String),
    Cancelled,
    /// Something was said, and it settles nothing.
    Doubt,
    Silence,
    /// Nothing was listened for to the end.
    Left,
    Failed(Fault),
}

impl Script {
    /// `None` if the dialog needs the keyboard.
    pub(crate) fn of(ask: &Ask, effect: Option<&Effect>, redactor: &Redactor) -> Option<Self> {
        match ask {
            Ask::Permission(request) => {
                let said = effect::statement(effect?, &request.description, redactor)?;
                Some(Self::Permission { claim: said.claim, facts: said.facts })
            }
            Ask::Questions(asked) => {
                let all = &asked.questions;
                let are_whole = (1..=MOST_QUESTIONS).contains(&all.len())
                    && all.iter().all(|it| is_said_whole(it, redactor));
                are_whole.then(|| Self::Questions { left: all.clone(), choices: Vec::new() })
            }
            Ask::Plan(_) => None,
        }
    }

    /// The present step's words, to follow the project's name.
    pub(crate) fn want(&self, redactor: &Redactor) -> Option<String> {
        match self {
            Self::Permission { claim, facts } => Some(format!("{claim}{facts}")),
            Self::Questions { left, .. } => {
                Some(wording::questions(left, LONGEST_QUESTION, redactor))
            }
            Self::Reply => None,
        }
    }

    /// What follows those words when an answer will be listened for.
    pub(crate) fn cue(&self) -> &'static str {
        match self {
            Self::Questions { left, .. } if left.first().is_some_and(|it| it.multiple) => {
                CUE_FOR_SEVERAL
            }
            Self::Permission { .. } | Self::Questions { .. } => CUE,
            Self::Reply => "",
        }
    }

    /// Whether all that matters left the speaker, by synth's own account of what it said.
    pub(crate) fn was_heard_in(&self, said: &Utterance) -> bool {
        let facts = if let Self::Permission { facts, .. } = self { facts.as_str() } else { "" };
        said.delivery() == Delivery::Heard
            && said.chime() == Chime::Unspecified
            && squeezed(&said.text).ends_with(&squeezed(&format!("{facts}{}", self.cue())))
    }

    /// Hints for the recognizer. A yes is never among them, as it may make its hints out of noise.
    pub(crate) fn expected(&self) -> Vec<String> {
        let Self::Questions { left, .. } = self else { return Vec::new() };
        let labels = left.iter().take(1).flat_map(|question| &question.options);
        labels.map(|label| as_spoken(label)).collect()
    }

    /// `None` if there is a next step to put.
    pub(crate) fn take(&mut self, said: &str, redactor: &Redactor) -> Option<Outcome> {
        Some(match self {
            Self::Permission { .. } => match verdict(said) {
                Verdict::Yes => Outcome::Answered(Answer::Allowed(Allowed {})),
                Verdict::No => {
                    let words = redactor.redact(said.trim()).chars().take(LONGEST_REASON).collect();
                    Outcome::Answered(Answer::Denied(Denied { words }))
                }
                Verdict::Doubt => Outcome::Doubt,
            },
            Self::Questions { left, choices } => {
                let Some(options) = left.first().and_then(|it| choice::chosen(it, said)) else {
                    return Some(Outcome::Doubt);
                };
                left.remove(0);
                choices.push(Choice { options, words: String::new() });
                left.is_empty().then_some(())?;
                Outcome::Answered(Answer::Chosen(Chosen { choices: std::mem::take(choices) }))
            }
            Self::Reply => reply::prompt(said).map_or(Outcome::Cancelled, Outcome::Prompt),
        })
    }
}

fn is_said_whole(question: &Question, redactor: &Redactor) -> bool {
    let said =
        squeezed(&wording::questions(std::slice::from_ref(question), LONGEST_QUESTION, redactor));
    let is_in_it = |text: &String| {
        let words = squeezed(&as_spoken(text));
        !words.is_empty() && said.contains(&words)
    };
    (1..=wording::MOST_OPTIONS).contains(&question.options.len())
        && question.options.iter().chain([&question.text]).all(is_in_it)
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::{Action, Permission, Questions};

    use super::*;

    fn push() -> Script {
        let effect = Effect {
            action: Action::Run.into(),
            subject: "git push".into(),
            arguments: Vec::new(),
        };
        Script::of(&Ask::Permission(Permission::default()), Some(&effect), &Redactor::new([]))
            .unwrap()
    }

    fn asking(questions: &[(&str, &[&str])]) -> Option<Script> {
        let question = |(text, options): &(&str, &[&str])| Question {
            text: (*text).into(),
            options: options.iter().map(|label| (*label).into()).collect(),
            multiple: false,
        };
        Script::of(
            &Ask::Questions(Questions { questions: questions.iter().map(question).collect() }),
            None,
            &Redactor::new([]),
        )
    }

    #[test]
    fn only_the_very_words_heard_to_their_end_count() {
        let whole = Utterance {
            text: "shop wants to run: git push. What do you say?".into(),
            delivery: Delivery::Heard.into(),
            ..Utterance::default()
        };
        assert!(push().was_heard_in(&whole));
        for delivery in [
            Delivery::Playing,
            Delivery::Cut,
            Delivery::Deduped,
            Delivery::Dropped,
            Delivery::Failed,
        ] {
            assert!(
                !push().was_heard_in(&Utterance { delivery: delivery.into(), ..whole.clone() })
            );
        }
        assert!(
            !push().was_heard_in(&Utterance { chime: Chime::NeedsYou.into(), ..whole.clone() })
        );
        let text = "shop wants to run: git a secret. What do you say?".into();
        assert!(!push().was_heard_in(&Utterance { text, ..whole }));
    }

    #[test]
    fn no_echo_of_a_cue_is_an_answer() {
        let words: Vec<&str> = CUE_FOR_SEVERAL.trim_end_matches('?').split(' ').collect();
        for tail in (0..words.len()).map(|at| words[at..].join(" ")) {
            assert_eq!(push().take(&tail, &Redactor::new([])), Some(Outcome::Doubt));
        }
    }

    #[test]
    fn a_no_keeps_its_words_and_loses_its_secrets() {
        let words = "No, the password is a secret".into();
        let denied = Outcome::Answered(Answer::Denied(Denied { words }));
        assert_eq!(push().take("No, the password is hunter2abc", &Redactor::new([])), Some(denied));
    }

    #[test]
    fn questions_are_put_in_turn_and_answered_together() {
        let mut script =
            asking(&[("Colour?", &["Red", "Blue"]), ("Size?", &["Big", "Small"])]).unwrap();
        assert_eq!(script.take("Yes", &Redactor::new([])), Some(Outcome::Doubt));
        assert_eq!(script.take("Blue", &Redactor::new([])), None);
        assert_eq!(script.want(&Redactor::new([])).unwrap(), " asks: Size? Big, or Small?");
        let choices =
            [1, 0].map(|place| Choice { options: vec![place], words: String::new() }).into();
        assert_eq!(
            script.take("Big", &Redactor::new([])),
            Some(Outcome::Answered(Answer::Chosen(Chosen { choices })))
        );
    }

    #[test]
    fn a_question_that_is_not_said_whole_needs_the_keyboard() {
        let long = "Keep the table and ".repeat(5) + "then drop it";
        for options in
            [&[][..], &["a", "b", "c", "d", "e", "f", "g"], &["Keep", &long], &["Keep", "🙂"]]
        {
            assert_eq!(asking(&[("Which?", &["Red"]), ("Which?", options)]), None, "{options:?}");
        }
        assert_eq!(
            Script::of(&Ask::Permission(Permission::default()), None, &Redactor::new([])),
            None
        );
    }
}
