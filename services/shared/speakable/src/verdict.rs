//! Whether what someone said is a yes, a no, or neither. It knows English only.

/// What a whole utterance comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A yes and nothing else.
    Yes,
    /// It begins with a no, and does not take it back.
    No,
    Doubt,
}

const YES: &[&str] = &[
    "yes",
    "yeah",
    "yep",
    "yup",
    "go ahead",
    "go for it",
    "do it",
    "run it",
    "allow it",
    "allow",
    "approve it",
    "approve",
    "approved",
    "sure",
];
/// These may stand beside a yes. Alone they are what a listener murmurs, and what recognizers make of noise.
const COURTESIES: &[&str] = &["please", "okay", "ok", "thanks", "thank you", "and", "this time"];
/// More than this is a recognizer that has begun to repeat itself.
const LONGEST_YES: usize = 9;

const NO: &[&str] = &["no", "nope", "nah", "don't", "do not", "deny", "denied", "reject", "stop"];
/// These begin like a no, and are none.
const NOT_NO: &[&str] = &[
    "no problem",
    "no worries",
    "no objection",
    "no objections",
    "no idea",
    "no clue",
    "no doubt",
    "no one",
    "don't know",
    "don't mind",
    "don't care",
    "don't see why",
    "don't stop",
    "do not know",
    "do not mind",
    "do not stop",
];
const SECOND_THOUGHTS: &[&str] = &["yes", "yeah", "yep", "yup", "go ahead", "go for it"];

/// Judges a recognizer's text of one whole utterance.
pub fn verdict(said: &str) -> Verdict {
    let said = said.to_lowercase().replace('’', "'");
    let words: Vec<&str> = said
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    // A question mark, a trailing off or a note such as "(laughs)" each tell of something less than a yes.
    let is_plain = said.chars().all(|c| c.is_ascii_alphabetic() || " \n.,!".contains(c))
        && !said.contains("..");
    // One that ends on "and" was cut off.
    let is_whole = words.last() != Some(&"and");
    if is_plain && is_whole && words.len() <= LONGEST_YES && is_only_yes(&words) {
        Verdict::Yes
    } else if is_no(&words) && !(words.len() == 1 && said.contains('?')) {
        Verdict::No
    } else {
        Verdict::Doubt
    }
}

/// Whether it holds a yes of more than one word, such as "go ahead".
pub fn is_a_phrase(said: &str) -> bool {
    let said = said.to_lowercase().replace([',', '.'], "");
    YES.iter().any(|yes| yes.contains(' ') && said.contains(yes))
}

fn is_only_yes(mut words: &[&str]) -> bool {
    let mut has_yes = false;
    while !words.is_empty() {
        let past_yes = after(YES, words);
        let Some(rest) = past_yes.or_else(|| after(COURTESIES, words)) else { return false };
        (has_yes, words) = (has_yes || past_yes.is_some(), rest);
    }
    has_yes
}

fn is_no(words: &[&str]) -> bool {
    let is_taken_back = (1..words.len()).any(|at| {
        after(SECOND_THOUGHTS, &words[at..]).is_some() && !["don't", "not"].contains(&words[at - 1])
    });
    after(NO, words).is_some() && after(NOT_NO, words).is_none() && !is_taken_back
}

/// What follows the first of `phrases` that `words` begin with.
fn after<'a, 'w>(phrases: &[&str], words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    phrases.iter().find_map(|phrase| {
        let (start, rest) = words.split_at_checked(phrase.split(' ').count())?;
        phrase.split(' ').eq(start.iter().copied()).then_some(rest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all(expected: Verdict, utterances: &str) {
        utterances.split('|').for_each(|said| assert_eq!(verdict(said), expected, "{said:?}"));
    }

    #[test]
    fn a_yes_is_the_whole_utterance() {
        assert_all(
            Verdict::Yes,
            "yes| Yes.\n|YES!|Yeah.|Sure.|Yes, please.|Yes, go ahead.|Okay, do it.|Allow it.|Yes. Thank you.",
        );
    }

    #[test]
    fn a_yes_with_anything_else_is_doubt() {
        assert_all(
            Verdict::Doubt,
            "Yes, but not to main.|yes but|Yes, no.|Not yes.|Yes?|Yes...|Yes…|Yes-|Yes, wait.|Yes, if it passes.|\
             Yes, always.|Yes to all.|I said yes to him.|Yeah, right.|Yes, don't.|Do it later.|Do it?|Never allow it.|\
             [yes]|\"Yes\"|*yes*|Yes (laughs)|Yes 2|Yes нет|Yes 不|y\u{435}s|ye\u{200b}s|yes yes yes yes yes yes yes yes yes yes|Yes, and",
        );
    }

    #[test]
    fn murmurs_and_what_is_made_of_noise_are_doubt() {
        assert_all(
            Verdict::Doubt,
            "|.|Okay.|Thank you.|Please.|you|Uh-huh.|I guess.|I guess so, yes.|Maybe.|Yesterday.|Eyes.|\
             Go.|Nobody.|Now.|[BLANK_AUDIO]|What do you say?",
        );
    }

    #[test]
    fn a_no_may_give_its_reason() {
        assert_all(
            Verdict::No,
            "no|No.|Nope!|Don't.|Don’t do it.|No, do not go ahead.|No, use the staging branch.|Stop.|No, why would you?",
        );
    }

    #[test]
    fn a_no_that_is_none_is_doubt() {
        assert_all(
            Verdict::Doubt,
            "No?|No problem.|No idea.|Don't know.|Don't stop.|No, yes.|No, wait, yeah.|No, go ahead.",
        );
    }
}
