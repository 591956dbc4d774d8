//! Finds the language of a text, when there is no doubt of it.
//!
//! `whatlang` compares letter patterns, which is unsure of one sentence and is misled by names from
//! code. So it sees only plain words, and a language's commonest words must bear it out.

mod known;

use unicode_script::{Script, UnicodeScript};
use whatlang::{Detector, Lang};

use self::known::{CODES, COMMON_WORDS, ENGLISH};
use crate::{is_among, script};

/// In bytes. More than this tells nothing new.
pub(crate) const SAMPLE: usize = 1500;
const LONGEST_LEAD_IN: usize = 100;
const MOST_WORDS_IN_A_NAME: usize = 5;

/// The ISO 639-1 code of the language of `text`, less any lead-in. `None` if there is doubt.
pub fn language(text: &str) -> Option<&'static str> {
    // Vox puts English of its own after a question, and between its options.
    let text = without_lead_in(text).trim_end_matches("What do you say?");
    let text = text.trim_end_matches("You may name several. ");
    let sample = &text[..text.floor_char_boundary(SAMPLE)].replace(", or ", ", ");
    let found =
        if script::is_foreign(sample) { in_other_script(sample) } else { in_latin(sample) }?;
    CODES.split(' ').find_map(|pair| pair.strip_prefix(found.code())?.strip_prefix('='))
}

/// A notice less the "shop: " or "shop asks: " that Vox put before the agent's words.
pub fn without_lead_in(text: &str) -> &str {
    let head = &text[..text.floor_char_boundary(LONGEST_LEAD_IN)];
    let Some((lead, _)) = head.split_once(": ") else { return text };
    // Vox may put a sentence of its own, such as "Still waiting.", before the name.
    let name = lead.rsplit(". ").next().unwrap_or(lead);
    let is_name = lead.is_ascii()
        && !lead.contains('\n')
        && name.split(' ').count() <= MOST_WORDS_IN_A_NAME
        && candidates(&plain_words(lead)).is_empty();
    if is_name || lead.ends_with(" asks") { &text[lead.len() + ": ".len()..] } else { text }
}

/// Whether enough of the words are English and nothing else.
pub(crate) fn is_english(text: &str) -> bool {
    let words = plain_words(&text[..text.floor_char_boundary(SAMPLE)]);
    let english = count_among(&words, ENGLISH);
    english >= 2 && english * 5 >= words.len()
}

fn in_other_script(text: &str) -> Option<Lang> {
    let native: String = text.chars().filter(|c| c.script() != Script::Latin).collect();
    // Japanese is mostly in Chinese characters at times, but Chinese never has kana.
    if native.contains(|c: char| matches!(c.script(), Script::Hiragana | Script::Katakana)) {
        return Some(Lang::Jpn);
    }
    let sure =
        whatlang::detect(&native).filter(whatlang::Info::is_reliable).map(|info| info.lang());
    // The Cyrillic languages are too alike for `whatlang`, but some letters belong to one alone.
    let is_russian =
        native.contains(['ы', 'э']) && !native.contains(['і', 'ў', 'ө', 'ү', 'ә', 'қ', 'ң']);
    (native.contains(['ї', 'є']).then_some(Lang::Ukr)).or(is_russian.then_some(Lang::Rus)).or(sure)
}

fn in_latin(text: &str) -> Option<Lang> {
    if is_english(text) {
        return Some(Lang::Eng);
    }
    let words = plain_words(text);
    let candidates = candidates(&words);
    let accented = words.iter().filter(|word| !word.is_ascii()).count();
    if count_among(&words, ENGLISH) * 8 > words.len() || (candidates.is_empty() && accented < 2) {
        return None;
    }
    let prose = words.join(" ");
    let sure = whatlang::detect(&prose).filter(whatlang::Info::is_reliable).map(|info| info.lang());
    if let Some(lang) = sure.filter(|lang| candidates.contains(lang) || accented * 8 >= words.len())
    {
        return Some(lang).filter(|lang| *lang != Lang::Eng);
    }
    match candidates[..] {
        [] => None,
        [only] => Some(only),
        _ => Detector::with_allowlist(candidates)
            .detect(&prose)
            .filter(|info| info.confidence() >= 0.25)
            .map(|info| info.lang()),
    }
}

/// The languages with the most of their common words here. One or two could be names from code.
fn candidates(words: &[String]) -> Vec<Lang> {
    let mut distinct = words.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let has_accent = words.iter().any(|word| !word.is_ascii());
    let counts = COMMON_WORDS.map(|(lang, list)| (lang, count_among(&distinct, list)));
    let most = counts.iter().map(|(_, count)| *count).max().unwrap_or(0);
    let needed = if has_accent || distinct.len() <= 4 { 2 } else { 3 };
    let is_enough = most >= needed && most * 10 >= distinct.len();
    counts.iter().filter(|(_, count)| is_enough && *count == most).map(|(lang, _)| *lang).collect()
}

fn count_among(words: &[String], list: &str) -> usize {
    words.iter().filter(|word| is_among(word, list)).count()
}

/// In lower case, and without paths, flags, acronyms and other names from code.
fn plain_words(text: &str) -> Vec<String> {
    let mut opens = true;
    text.split_whitespace()
        // In mid-sentence, "Las" and "El" are parts of names.
        .filter(|token| {
            let opens = std::mem::replace(&mut opens, token.ends_with(['.', '?', '!', ':']));
            opens
                || token.len() > 3
                || !token.starts_with(char::is_uppercase)
                || token.starts_with('I')
        })
        .filter(|token| !token.starts_with(['-', '`']))
        // "de, en, es" is a list of codes.
        .filter(|token| !matches!(token.as_bytes(), [_, _, b',']))
        .map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|token| token.chars().all(|c| c.is_alphabetic() || "'’-".contains(c)))
        .filter(|token| !token.is_empty() && !token.chars().skip(1).any(char::is_uppercase))
        .map(|token| token.to_lowercase().replace('’', "'"))
        .collect()
}
