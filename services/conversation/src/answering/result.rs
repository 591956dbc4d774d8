//! What came of putting one step of a question to the user.

use vox_listening::{Assurance, Heard};
use vox_proto::playback::Delivery;
use vox_proto::synth::Utterance;
use vox_runtime::{Fault, Reason};

use super::outcome::Outcome;
use super::script::Script;
use super::squeezed;

/// Why a step has yet to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lost {
    /// A later question took its place in the queue, or its microphone.
    ToAnother,
    /// The user spoke before the microphone was live.
    FirstWords,
    Hushed,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Step {
    Said(String, Assurance),
    /// Somebody spoke, and could not be made out.
    Unclear,
    Lost(Lost),
    Over(Outcome),
}

/// For a question that was not heard to its end.
pub(crate) fn unheard(said: &Utterance) -> Step {
    let reason = said.failure.clone().map(|failure| Fault::from(failure).reason());
    match (said.delivery(), reason) {
        (Delivery::Dropped, Some(Reason::Superseded)) => Step::Lost(Lost::ToAnother),
        (Delivery::Cut, _) | (Delivery::Dropped, Some(Reason::Hushed)) => Step::Lost(Lost::Hushed),
        _ => Step::Over(Outcome::Left),
    }
}

/// Part of what was said can mean the opposite of the whole, as "do it" is the end of "don't do it".
pub(crate) fn step_of(utterance: vox_listening::Utterance, script: &Script) -> Step {
    let is_at_limit = |why: &Fault| *script == Script::Reply && why.reason() == Reason::TextTooLong;
    match (utterance.heard, utterance.cut_short.filter(|why| !is_at_limit(why))) {
        (_, Some(why)) => ended_by(why),
        (Heard::Words(words), None) if utterance.lacks_start && !opens_an_answer(&words) => {
            Step::Lost(Lost::FirstWords)
        }
        (Heard::Words(words), None) => Step::Said(words, utterance.assurance),
        (Heard::Unclear | Heard::Noise, None) => Step::Unclear,
    }
}

fn opens_an_answer(words: &str) -> bool {
    let first = squeezed(words.split_whitespace().next().unwrap_or_default());
    ["yes", "yeah", "yep", "yup", "sure", "no", "nope", "dont", "cancel"].contains(&first.as_str())
}

pub(crate) fn ended_by(fault: Fault) -> Step {
    match fault.reason() {
        Reason::Superseded => Step::Lost(Lost::ToAnother),
        Reason::NothingHeard => Step::Over(Outcome::Silence),
        // A call or a meeting has the microphone.
        Reason::MicrophoneBusy | Reason::InMeeting | Reason::ShuttingDown => {
            Step::Over(Outcome::Left)
        }
        _ => Step::Over(Outcome::Failed(fault)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(words: &str, lacks_start: bool, cut_short: Option<Reason>) -> Step {
        let (heard, cut_short) =
            (Heard::Words(words.into()), cut_short.map(|it| it.because("So.")));
        let utterance = vox_listening::Utterance { cut_short, lacks_start, ..heard.into() };
        step_of(utterance, &Script::Reply)
    }

    #[test]
    fn words_that_may_follow_an_unheard_not_are_asked_for_again() {
        for words in ["Do it.", "Go ahead.", "Postgres", "Push the branch.", "Yesterday's."] {
            assert_eq!(reply(words, true, None), Step::Lost(Lost::FirstWords));
            assert_eq!(reply(words, false, None), Step::Said(words.into(), Assurance::default()));
        }
        for words in ["Yes.", "No, not that.", "Don’t push."] {
            assert_eq!(reply(words, true, None), Step::Said(words.into(), Assurance::default()));
        }
    }

    #[test]
    fn half_a_reply_is_sent_only_at_the_limit() {
        assert_eq!(
            reply("Drop it", false, Some(Reason::TextTooLong)),
            Step::Said("Drop it".into(), Assurance::default())
        );
        for why in [Reason::ServiceUnavailable, Reason::QuotaSpent, Reason::MicrophoneLost] {
            assert_eq!(
                reply("Drop it", false, Some(why)),
                Step::Over(Outcome::Failed(why.because("So.")))
            );
        }
    }
}
