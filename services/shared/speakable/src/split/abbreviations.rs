//! Full stops that end no sentence, in languages other than English.

use crate::is_among;

/// None of these is an English word, so they hold even where the language is not known.
const ANYWHERE: &str = "bzw ggf evtl inkl zzgl vgl bspw sog d.h u.a z.t p.ex p.ej mme mlle sra srta \
    dott sig.ra bijv d.w.z o.a m.b.t tzn tzw m.in např tzv t.ex f.eks bl.a напр π.χ";
const IN_OTHER_LANGUAGES: &str = "ca nr hr fr abs kap bsp mio mrd sr sres dra ud uds ej pág núm \
    aprox av ex env mm sig ing avv es pag dhr mevr np tj ul ok zob př kpl esim pl dvs";
/// Words as well as abbreviations, so they count only after "p.", "ad" or "par".
const ALSO_WORDS: &str = "es ex ok";
/// These close a list, and so may close the sentence.
const MAY_END: &str = "usw ecc enz itd itp osv atd jne stb";
/// Languages that write "3." for "3rd".
const DOTTED_ORDINALS: &str = "de da nb no nn is fi et lv pl cs sk sl hr sr bs hu tr";
/// German nouns have capitals, so there the words around a number must tell.
const BEFORE_ORDINAL: &str = "am im vom zum zur beim der die das den dem des jeden jede ab seit";
const MONTHS: &str = "januar februar märz april mai juni juli august september oktober november \
    dezember";

/// Whether the sentence goes on after `word` and its full stop. `language` is never English.
pub(super) fn continues(previous: &str, word: &str, next: &str, language: Option<&str>) -> bool {
    let next_word = next.split(char::is_whitespace).next().unwrap_or_default();
    let is_dotted_letter = |word: &str| {
        word.trim_start_matches('(').trim_end_matches(',').strip_suffix('.').is_some_and(is_letter)
    };
    // "z. B.", "p. ex." and "т. е." are each one abbreviation.
    let opens_pair = is_letter(word)
        && (is_dotted_letter(next_word) || is_among(next_word, "ex. ej. es. eks."))
        && (word.starts_with(char::is_lowercase) || word == "Z");
    let closes_pair = is_dotted_letter(previous)
        && previous.contains(|c: char| c.is_lowercase() || c == 'Z')
        && (is_letter(word) || is_among(word, "ex ej es eks"))
        && previous != "т.";
    if opens_pair || closes_pair || is_among(word, ANYWHERE) {
        return true;
    }
    let lower_next = next.starts_with(char::is_lowercase);
    let Some(language) = language else { return lower_next && previous == "т." };
    if (1..=3).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_digit()) {
        let month = next_word.trim_end_matches(|c: char| !c.is_alphabetic());
        return is_among(language, DOTTED_ORDINALS)
            && (lower_next || is_among(previous, BEFORE_ORDINAL) || is_among(month, MONTHS));
    }
    // After a number, a letter or two is a unit.
    if previous.ends_with(|c: char| c.is_ascii_digit()) || is_among(word, MAY_END) {
        return lower_next && word.chars().count() <= 3;
    }
    if is_among(word, ALSO_WORDS) {
        return is_among(previous, "ad par") || next.starts_with(|c: char| c.is_ascii_digit());
    }
    let is_initial = is_letter(word) && word.is_ascii() && !is_among(previous, "plan option");
    is_initial || is_among(word, IN_OTHER_LANGUAGES)
}

fn is_letter(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().nth(1).is_none()
}
