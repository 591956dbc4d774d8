//! Cutting text into words, and telling when two runs of them are said alike.

use unicode_script::{Script, UnicodeScript};

use super::numbers;

/// The most words that one word or number is taken to become.
pub(super) const LONGEST_RUN: usize = 16;
const LONGEST_RESPELLING: usize = 5;
/// Each may be said by one of its names, or passed over.
const SIGNS: [(&str, &str); 9] = [
    (".", "dot point"),
    ("%", "percent"),
    ("&", "and"),
    ("+", "plus"),
    ("=", "equals"),
    ("/", "slash"),
    ("@", "at"),
    ("#", "number hash sharp"),
    ("_", "underscore"),
];
/// English words that would change a count, whatever the language was taken to be.
const AMOUNTS: [&str; 7] = ["no", "none", "all", "some", "many", "few", "several"];

/// How much may differ.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub(super) in_spelling: bool,
    /// Set outside English, where the words for numbers and signs are not known.
    pub(super) in_numbers: bool,
}

/// In lower case: runs of letters, runs of digits, signs, and the letters of unspaced scripts.
pub(super) fn split(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().replace(['\'', '’'], "").chars().collect();
    let (mut words, mut word) = (Vec::new(), String::new());
    for (at, &c) in letters.iter().enumerate() {
        let after = &letters[at + 1..];
        if c == ','
            && is_number(&word)
            && after.iter().take_while(|c| c.is_ascii_digit()).count() == 3
        {
            continue;
        }
        let goes_on = |last: char| {
            c.is_alphanumeric()
                && last.is_ascii_digit() == c.is_ascii_digit()
                && !is_unspaced(last)
                && !is_unspaced(c)
        };
        if word.ends_with(|last| !goes_on(last)) {
            words.push(std::mem::take(&mut word));
        }
        let is_full_stop = c == '.' && !after.first().is_some_and(|c| c.is_alphanumeric());
        if c.is_alphanumeric() {
            word.push(c);
        } else if !is_full_stop && is_sign(&c.to_string()) {
            words.push(c.into());
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words.dedup_by(|word, before| is_number(before) && ["st", "nd", "rd", "th"].contains(&&**word));
    words.iter_mut().filter(|word| *word == "okay").for_each(|word| word.truncate(2));
    words
}

pub(super) fn is_sign(word: &str) -> bool {
    SIGNS.iter().any(|(sign, _)| *sign == word)
}

/// Whether `word` and `run`, which is not empty, are the same thing said.
pub(super) fn are_alike(word: &str, run: &[String], tolerance: Tolerance) -> bool {
    if run.concat() == word {
        return true;
    }
    if let Some((_, names)) = SIGNS.iter().find(|(sign, _)| *sign == word) {
        return matches!(run, [said] if tolerance.in_numbers || names.split(' ').any(|it| it == said));
    }
    if !run.iter().all(|word| word.chars().all(char::is_alphabetic)) {
        return false;
    }
    if !is_number(word) {
        return tolerance.in_spelling && is_respelling(word, run);
    }
    match numbers::digits(run) {
        Some(digits) => digits.trim_start_matches('0') == word.trim_start_matches('0'),
        None => {
            let most = if word.len() == 1 { 1 } else { 2 * word.len() };
            tolerance.in_numbers && run.len() <= most && !AMOUNTS.contains(&&*run[0])
        }
    }
}

fn is_respelling(word: &str, run: &[String]) -> bool {
    let sound = consonants(word);
    let sounds_so = |run: &[String]| consonants(&run.concat()) == sound;
    if sound.len() < 2 || run.len() > LONGEST_RESPELLING || !sounds_so(run) {
        return false;
    }
    match run {
        // "Legal" is not "illegal", nor "fit" "fat".
        [other] => {
            word.starts_with(is_vowel) == other.starts_with(is_vowel)
                && word.len().max(other.len()) > 4
        }
        // A word at either end that is not needed has been added.
        _ => !sounds_so(&run[1..]) && !sounds_so(&run[..run.len() - 1]),
    }
}

fn consonants(word: &str) -> Vec<char> {
    let plain = word.replace("ph", "f").replace(['c', 'q'], "k").replace(['z', 'ß'], "s");
    let mut letters: Vec<char> = plain.chars().collect();
    letters.dedup();
    letters.retain(|c| !is_vowel(*c));
    letters
}

fn is_vowel(c: char) -> bool {
    "aeiouyàáâäèéêëìíîïòóôöùúûü".contains(c)
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

pub(super) fn is_unspaced(c: char) -> bool {
    use Script::{Han, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};
    matches!(c.script(), Han | Hiragana | Katakana | Khmer | Lao | Myanmar | Thai)
}
