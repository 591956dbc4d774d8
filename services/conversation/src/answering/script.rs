//! What is put to the user, a step at a time, and what their words come to.

use vox_listening::Assurance;
use vox_proto::conversation::{
    Action, Allowed, Choice, Chosen, Denied, DialogOpened, Effect, Question,
    await_answer_response::Answer, dialog_opened::Ask, reading::Guard,
};
use vox_proto::playback::{Chime, Delivery};
use vox_proto::synth::Utterance;
use vox_redact::Redactor;
use vox_speakable::{Verdict, verdict};

use super::outcome::{Next, Outcome};
use super::{approval, as_spoken, choice, effect, reply, squeezed};
use crate::request::{Kind, Request};
use crate::wording;

/// No part of it is an answer, so its echo is none either.
pub(crate) const CUE: &str = " What do you say?";
const CUE_FOR_SEVERAL: &str = " You may name several. What do you say?";
const CUE_FOR_A_REFUSAL: &str = " You can refuse it from here.";
const MOST_QUESTIONS: usize = 4;
const LONGEST_QUESTION: usize = 400;
const LONGEST_REASON: usize = 1000;
/// Of what "tell me more" reads, in characters.
const LONGEST_MORE: usize = 1500;

/// What may be said in place of an answer, as it compares.
const AGAIN: &str = "saythatagain sayitagain sayagain repeat repeatthat comeagain pardon whatwasthat sorrywhat again";
const LATER: &str = "later notnow askmelater maybelater skip skipit skipthat leaveit";
const MORE: &str = "tellmemore readitout readit readthatout readtheplan readthecommand spellit spellitout whatsthecommand moredetails";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Script {
    /// A permission or a plan.
    Approval {
        /// All that a yes would allow. It follows the session's name.
        facts: String,
        guard: Option<Guard>,
        /// The command with every mark named, if it is one that can be.
        spelled: Option<String>,
    },
    /// Those that are still to be answered, and the choices for those before.
    Questions { left: Vec<Question>, choices: Vec<Choice> },
    /// The question that a turn ended on, which has been put already.
    Reply,
    /// A reply that may have been misheard, and waits for a yes.
    ReadBack(String),
}

impl Script {
    /// `None` if a voice cannot even refuse it. `told` is what is said of it otherwise.
    pub(crate) fn of(
        dialog: &DialogOpened,
        told: &str,
        effect: Option<&Effect>,
        redactor: &Redactor,
    ) -> Option<Self> {
        let unsaid = || (told.to_owned(), Some(Guard::Screen(String::new())));
        let (facts, guard) = match dialog.ask.as_ref()? {
            Ask::Questions(asked) => {
                let all = &asked.questions;
                let are_whole = (1..=MOST_QUESTIONS).contains(&all.len())
                    && all.iter().all(|it| is_said_whole(it, redactor));
                return are_whole
                    .then(|| Self::Questions { left: all.clone(), choices: Vec::new() });
            }
            _ if dialog.is_partial => unsaid(),
            Ask::Permission(request) => {
                effect::statement(request, effect, redactor).unwrap_or_else(unsaid)
            }
            Ask::Plan(_) => (told.into(), None),
        };
        let command = effect.filter(|it| it.action() == Action::Run);
        Some(Self::Approval {
            facts,
            guard,
            spelled: command.and_then(|it| vox_shell::spelled(&it.subject, redactor)),
        })
    }

    pub(crate) fn is_reply(&self) -> bool {
        matches!(self, Self::Reply | Self::ReadBack(_))
    }

    pub(crate) fn takes_several(&self) -> bool {
        matches!(self, Self::Questions { left, .. } if left.first().is_some_and(|it| it.multiple))
    }

    /// Whether a voice can do more than refuse it.
    pub(crate) fn takes_a_voice(&self) -> bool {
        !matches!(self, Self::Approval { guard: Some(Guard::Screen(_)), .. })
    }

    pub(crate) fn takes_a_plain_yes(&self) -> bool {
        matches!(self, Self::Approval { guard: None, .. })
    }

    /// The present step's words, to follow the session's name.
    pub(crate) fn want(&self, redactor: &Redactor) -> Option<String> {
        Some(match self {
            Self::Approval { facts, guard, .. } => match guard {
                None => facts.clone(),
                Some(Guard::Phrase(phrase)) => {
                    format!("{facts} To allow it, say: confirm {phrase}.")
                }
                Some(Guard::Screen(why)) if why.is_empty() => {
                    format!("{facts}{}", wording::NEEDS_SCREEN)
                }
                Some(Guard::Screen(why)) => {
                    format!("{facts} That needs the screen, as {}.", redactor.redact(why))
                }
            },
            Self::Questions { left, .. } => wording::questions(left, LONGEST_QUESTION, redactor),
            Self::ReadBack(text) => {
                format!(" would be told: {}.", redactor.redact(text).trim_end_matches('.'))
            }
            Self::Reply => return None,
        })
    }

    /// What follows those words when an answer will be listened for.
    pub(crate) fn cue(&self) -> &'static str {
        match self {
            _ if self.takes_several() => CUE_FOR_SEVERAL,
            _ if !self.takes_a_voice() => CUE_FOR_A_REFUSAL,
            Self::Approval { .. } | Self::Questions { .. } => CUE,
            Self::ReadBack(_) => " Is that right?",
            Self::Reply => "",
        }
    }

    /// What "tell me more" gives.
    pub(crate) fn more(&self, request: Option<&Request>, redactor: &Redactor) -> String {
        let prose = request.filter(|it| it.kind != Kind::Permission);
        let text =
            prose.and_then(|it| vox_gist::start_of(&it.details.text, LONGEST_MORE, redactor));
        let more = match (self, text) {
            (Self::Approval { spelled: Some(spelled), .. }, _) => {
                format!("The command is: {spelled}.")
            }
            (_, Some(text)) => text,
            _ => "The rest can only be shown on a screen.".into(),
        };
        format!("{more}{}", Some(self.cue()).filter(|it| !it.is_empty()).unwrap_or(CUE))
    }

    /// The words by which a user knows which request it is.
    pub(crate) fn gist(&self, redactor: &Redactor) -> String {
        match self {
            Self::Approval { facts, .. } => facts.clone(),
            _ => self.want(redactor).unwrap_or_default(),
        }
    }

    /// What has to be heard whole before a yes counts. It may be empty.
    pub(crate) fn facts(&self) -> &str {
        match self {
            Self::Approval { facts, .. } if self.takes_a_voice() => facts,
            _ => "",
        }
    }

    /// Whether all that matters left the speaker, by synth's own account of what it said.
    /// A follow-up comes only after the facts have been heard.
    pub(crate) fn was_heard_in(&self, said: &Utterance, is_follow_up: bool) -> bool {
        let words = squeezed(&said.text);
        let has_facts = words.contains(&squeezed(self.facts()));
        said.delivery() == Delivery::Heard
            && said.chime() == Chime::Unspecified
            && (is_follow_up || has_facts && words.ends_with(&squeezed(self.cue())))
    }

    /// Hints for the recognizer. A yes is never among them, as it may make its hints out of noise.
    pub(crate) fn expected(&self) -> Vec<String> {
        let Self::Questions { left, .. } = self else { return Vec::new() };
        let labels = left.iter().take(1).flat_map(|question| &question.options);
        labels.filter(|it| verdict(it) != Verdict::Yes).map(|label| as_spoken(label)).collect()
    }

    /// What to do about speech that could not be made out.
    pub(crate) fn after_unclear(&self) -> Next {
        match self {
            Self::Approval { guard: Some(Guard::Screen(_)), .. } => Next::Over(Outcome::Silence),
            Self::Approval { guard: Some(Guard::Phrase(phrase)), .. } => {
                approval::refusal("", Some(phrase), &Assurance::default()).unwrap_or(Next::Again)
            }
            Self::Approval { .. } | Self::ReadBack(_) => Next::Unclear(approval::YES_OR_NO.into()),
            Self::Questions { .. } => Next::Unclear("Which one was that?".into()),
            Self::Reply => Next::Unclear("What was that?".into()),
        }
    }

    pub(crate) fn take(&mut self, said: &str, heard: &Assurance, redactor: &Redactor) -> Next {
        let chosen = match self {
            Self::Questions { left, .. } => left.first().and_then(|it| choice::chosen(it, said)),
            _ => None,
        };
        let whole = squeezed(said);
        let is_among = |list: &str| {
            chosen.is_none()
                && list
                    .split(' ')
                    .any(|it| it == whole.trim_start_matches("please").trim_end_matches("please"))
        };
        let is_no = verdict(said) == Verdict::No;
        let is_doubtful = heard.speaker == vox_listening::Speaker::Doubtful;
        let outcome = match self {
            _ if is_among(AGAIN) => return Next::Again,
            _ if is_among(MORE) => return Next::More,
            // "Not now" and "skip it" answer many a question.
            Self::Reply if is_among("askmelater") => Outcome::Later,
            Self::Approval { .. } | Self::Questions { .. } | Self::ReadBack(_)
                if is_among(LATER) =>
            {
                Outcome::Later
            }
            // Anyone may refuse, but a stranger's words are no prompt.
            Self::Approval { .. } if is_no => {
                let words = redactor.redact(said.trim()).chars().take(LONGEST_REASON).collect();
                Outcome::Answered(Answer::Denied(Denied {
                    words: if heard.may_act() { words } else { String::new() },
                }))
            }
            Self::Approval { guard: Some(Guard::Screen(_)), .. } => Outcome::Doubt,
            Self::Approval { guard, .. } => {
                let phrase = if let Some(Guard::Phrase(phrase)) = guard {
                    Some(phrase.as_str())
                } else {
                    None
                };
                let allowed = Next::Over(Outcome::Answered(Answer::Allowed(Allowed {})));
                return approval::refusal(said, phrase, heard).unwrap_or(allowed);
            }
            Self::ReadBack(_) if is_no || reply::prompt(said).is_none() => Outcome::Cancelled,
            Self::ReadBack(text) => {
                return approval::refusal(said, None, heard)
                    .unwrap_or(Next::Over(Outcome::Prompt(text.clone())));
            }
            _ if let Some(refusal) = approval::stranger(heard) => return refusal,
            Self::Questions { left, choices } => {
                let Some(options) = chosen else { return self.after_unclear() };
                let is_faint_yes = !heard.is_clear() && verdict(said) == Verdict::Yes;
                if is_doubtful || is_faint_yes {
                    return Next::Unclear(
                        "Say which one again, with the words: I would like.".into(),
                    );
                }
                left.remove(0);
                choices.push(Choice { options, words: String::new() });
                if !left.is_empty() {
                    return Next::Step;
                }
                Outcome::Answered(Answer::Chosen(Chosen { choices: std::mem::take(choices) }))
            }
            Self::Reply => return self.take_prompt(said, heard),
        };
        Next::Over(outcome)
    }

    /// Takes words that are all meant for the agent.
    pub(crate) fn take_prompt(&mut self, said: &str, heard: &Assurance) -> Next {
        match reply::prompt(said) {
            _ if let Some(refusal) = approval::stranger(heard) => refusal,
            None => Next::Over(Outcome::Cancelled),
            Some(text) if heard.is_clear() && heard.may_act() => Next::Over(Outcome::Prompt(text)),
            Some(text) => {
                *self = Self::ReadBack(text);
                Next::Step
            }
        }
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
mod tests;
