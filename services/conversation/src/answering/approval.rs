//! Whether what was said is enough to act on: the words, how well they were heard, and whose they are.

use vox_listening::{Assurance, Speaker};
use vox_speakable::{Verdict, is_a_phrase, verdict};

use super::outcome::{Next, Outcome};
use super::squeezed;

pub(super) const YES_OR_NO: &str = "Yes or no?";
/// A recognizer makes "yeah" out of noise and of "no", but not this.
const PLAIN_PHRASE: &str = "yes, go ahead";
/// Long enough to tell a voice by.
const MORE_WORDS: &str = "and allow it this time";

/// `None` if it approves. `phrase` is what has to follow "confirm", if anything has.
pub(super) fn refusal(said: &str, phrase: Option<&str>, heard: &Assurance) -> Option<Next> {
    let wanted = phrase.map_or(PLAIN_PHRASE.into(), |phrase| format!("confirm {phrase}"));
    let ask_for =
        |words: &str| Some(Next::Unclear(format!("To allow it, say: {words}. What do you say?")));
    match phrase {
        Some(phrase) if !confirms(said, phrase) => return ask_for(&wanted),
        None if verdict(said) != Verdict::Yes => return Some(Next::Unclear(YES_OR_NO.into())),
        None if !heard.is_clear() && !is_a_phrase(said) => return ask_for(&wanted),
        _ => {}
    }
    match &heard.speaker {
        Speaker::Doubtful => ask_for(&format!("{wanted}, {MORE_WORDS}")),
        _ => stranger(heard),
    }
}

/// The end of a voice prompt whose answer is not known to be the owner's, and cannot become so.
pub(super) fn stranger(heard: &Assurance) -> Option<Next> {
    match &heard.speaker {
        Speaker::Anyone | Speaker::Owner | Speaker::Doubtful => None,
        Speaker::Other => Some(Next::Over(Outcome::NotTheOwner)),
        Speaker::Unknown(fault) => Some(Next::Over(Outcome::Failed(fault.clone()))),
    }
}

/// The phrase, with nothing round it but a yes.
fn confirms(said: &str, phrase: &str) -> bool {
    let words = Vec::from_iter(said.split([' ', '-']).filter(|it| !squeezed(it).is_empty()));
    let is_only_yes = |words: &[&str]| verdict(&format!("yes {}", words.join(" "))) == Verdict::Yes;
    let is_confirm = |word: &&str| ["confirm", "confirmed"].contains(&squeezed(word).as_str());
    let Some(start) = words.iter().position(is_confirm) else { return false };
    let end = (start + 1..=words.len())
        .find(|end| squeezed(&words[start + 1..*end].concat()) == squeezed(phrase));
    end.is_some_and(|end| {
        !said.contains('?') && is_only_yes(&words[..start]) && is_only_yes(&words[end..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is asked for next, "" for an approval, or "over".
    fn after(said: &str, phrase: Option<&str>, heard: Assurance) -> String {
        match refusal(said, phrase, &heard) {
            None => String::new(),
            Some(Next::Unclear(words)) => {
                words.replace("To allow it, say: ", "").replace(". What do you say?", "")
            }
            Some(_) => "over".into(),
        }
    }

    #[test]
    fn a_danger_takes_the_phrase_that_names_it() {
        for (said, is_allowed) in [
            ("Confirm force push.", true),
            ("Yes, confirmed, force-push please.", true),
            ("Confirm force push, and allow it this time.", true),
            ("Yes.", false),
            ("Confirm.", false),
            ("Force push.", false),
            ("Confirm delete files.", false),
            ("Confirm force push?", false),
            ("Don't confirm force push.", false),
            ("Confirm force push. No, wait.", false),
            ("Say: confirm force push. What do you say?", false),
        ] {
            let wanted = if is_allowed { "" } else { "confirm force push" };
            assert_eq!(after(said, Some("force push"), Assurance::default()), wanted, "{said}");
        }
    }

    #[test]
    fn a_yes_has_to_be_well_heard_and_the_owners() {
        let noisy = || Assurance { is_noisy: true, ..Assurance::default() };
        let unsure = Assurance { is_unsure: true, ..Assurance::default() };
        let by = |speaker| Assurance { speaker, ..Assurance::default() };
        let broken = Speaker::Unknown(vox_runtime::Reason::ModelMissing.because("So."));
        for (said, heard, wanted) in [
            ("Sure.", by(Speaker::Anyone), ""),
            ("Yes.", by(Speaker::Owner), ""),
            ("Yes, but wait.", by(Speaker::Owner), YES_OR_NO),
            ("Yeah.", noisy(), PLAIN_PHRASE),
            ("Yeah, yeah. Thank you.", noisy(), PLAIN_PHRASE),
            ("Yes.", unsure, PLAIN_PHRASE),
            ("Yes, go ahead.", noisy(), ""),
            ("Yes.", by(Speaker::Doubtful), "yes, go ahead, and allow it this time"),
            ("Yes, go ahead, and allow it this time.", by(Speaker::Owner), ""),
            ("Yes, go ahead.", by(Speaker::Other), "over"),
            ("Yes, go ahead.", by(broken), "over"),
        ] {
            assert_eq!(after(said, None, heard), wanted, "{said}");
        }
    }
}
