//! The few things that a call understands without a model.

const GOODBYES: [&str; 6] = ["goodbye", "bye", "hang up", "hangup", "end call", "end the call"];
const COURTESIES: &str = "ok okay alright all right great good thanks thank you very much please \
    vox now then and so for that thats is it can lets";
const MURMURS: &str = "mm mmm hm hmm mhm mmhmm uh huh um ah oh er thank thanks you";
const INTERJECTIONS: &str = "stop wait hold hang no nope what why how sorry pause enough cancel";

/// In words.
const LONGEST_ECHO: usize = 80;

/// Only if that is all that was said: "why did it hang up?" is a question.
pub(crate) fn is_goodbye(said: &str) -> bool {
    let all = format!(" {} ", words(said).join("  "));
    let spaced = |phrase: &str| format!(" {} ", phrase.replace(' ', "  "));
    let rest = GOODBYES.iter().fold(all.clone(), |rest, phrase| rest.replace(&spaced(phrase), ""));
    rest != all && !said.contains('?') && rest.split_whitespace().all(|it| is_among(it, COURTESIES))
}

/// What a listener says to show that they follow, and what a recognizer makes of a garbled echo.
pub(crate) fn is_murmur(said: &str) -> bool {
    words(said).iter().all(|word| is_among(word, MURMURS))
}

/// What people break in with. A scrap of echo comes out as "Okay", "Yes" or "Bye".
pub(crate) fn is_interjection(said: &str) -> bool {
    words(said).iter().any(|word| is_among(word, INTERJECTIONS))
}

/// Whether most of `said` is a run of what Vox has just `played`. An echo comes out with a word or two wrong.
pub(crate) fn is_echo(said: &str, played: &str) -> bool {
    let (said, played) = (words(said), words(played));
    let played = &played[played.len().saturating_sub(LONGEST_ECHO)..];
    let slack = said.len() / 3;
    // On macOS, an impl in objc2 keeps the compiler from inferring these types.
    let is_it = |run: &[String]| {
        strsim::generic_levenshtein::<Vec<String>, Vec<String>, _, _>(&run.to_vec(), &said) <= slack
    };
    // A lone "stop" may be the user's, whatever Vox was saying.
    let is_own = said.len() == 1 && is_among(&said[0], INTERJECTIONS);
    !is_own
        && (1..=LONGEST_ECHO).contains(&said.len())
        && played.windows(said.len().min(played.len()).max(1)).any(is_it)
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(Into::into).collect()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_vox_has_just_played_are_its_echo() {
        let played = "I will go through the retries now. Do not stop the queue.";
        for (said, is_it) in [
            ("I will go", true),
            ("through the red tries now.", false),
            ("go through the tries now", true),
            ("Retries.", true),
            ("Stop.", false),
            ("No, go through the logs instead", false),
            ("", false),
        ] {
            assert_eq!(is_echo(said, played), is_it, "{said}");
        }
        assert!(!is_echo("Hello", ""));
    }

    #[test]
    fn a_goodbye_is_one_only_when_it_stands_alone() {
        for said in ["Goodbye.", "Hang up", "OK, that’s all, thanks. Bye-bye!", "Good bye"] {
            assert!(is_goodbye(said), "{said}");
        }
        for said in ["Don't hang up.", "Can it hang up?", "The goodbye page is slow", "Thanks", ""]
        {
            assert!(!is_goodbye(said), "{said}");
        }
    }

    #[test]
    fn a_yes_is_no_murmur() {
        assert_eq!(
            ["Mm-hmm.", "Thank you.", "Yes.", "Oh, stop"].map(is_murmur),
            [true, true, false, false]
        );
    }
}
