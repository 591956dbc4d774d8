//! Whether a sentence reports a failure or a step not done, as against describing or mending one.

use super::Trouble;
use super::signs::{self, Setting};
use crate::words::{Phrases, Words};

/// After one of these, the rest of the sentence is supposed or past.
static SUPPOSED: Phrases = Phrases::new(
    "if|when|whenever|unless|whether|would|might|may|could fail|can fail|should|in case|previously|\
    before the|before this|used to|originally|initially|at first|first draft|the old code|\
    for example|otherwise|why|so that|ensure|ensures|verifies|asserts|expects|is supposed|\
    will fail",
);
/// After one of these, the rest of the clause is mended or handled.
static MENDED: Phrases = Phrases::new(
    "fix|fixed|fixes|fixing|resolved|resolves|mended|repaired|addressed|corrected|handle|handles|\
    handling|prevent|prevents|avoid|avoids|added|add|adds|wrote|write|writing|removed|retry|\
    retries|log|logs|logging|catch|catches|covers|cleared|eliminated|made|caused|causing|replaced|\
    returns|instead of",
);
static MENDED_SINCE: Phrases = Phrases::new(
    "now pass|now passes|now passing|pass now|passes now|now fixed|now green|are fixed|is fixed|\
    been fixed|were fixed|are resolved|been resolved|were resolved|are gone|i fixed|as expected|\
    as intended|on purpose|fixed|resolved",
);
static HAPPENED: Phrases = Phrases::new("when i ran|when i tried|when i reran|when i re ran");
static AFRESH: Phrases = Phrases::new("and #|and now|and then|and the build|and the tests");
/// How status marks are said.
static MARKS: Phrases = Phrases::new("failed|fail|failing|skipped|warning|blocked");

/// The trouble that `sentence` reports, and the byte at which its part of the sentence starts.
pub(super) fn trouble(sentence: &str, is_caveat: bool) -> Option<(Trouble, usize)> {
    if vox_speakable::is_question(sentence) {
        return None;
    }
    let sentence_words = Words::of(sentence);
    if sentence.starts_with("To do:") {
        return Some((Trouble::NotDone, 0));
    }
    if passes_in_part(sentence) {
        return Some((Trouble::Failure, 0));
    }
    let is_mended = sentence_words.find(&MENDED_SINCE).last().map(|found| found.start);
    let (mut start, mut words_before, mut is_supposed) = (0, 0, false);
    let mut setting = Setting { opens: true, is_caveat, follows_good: false };
    for clause in clauses(sentence) {
        let words = Words::of(clause);
        is_supposed &= !["but", "however"].contains(&words.word(0));
        let supposed = words.find(&SUPPOSED).find(|it| !words.has_at(it.start, &HAPPENED));
        let supposed_from = supposed.map_or(usize::MAX, |found| found.start);
        // In "fixed the lint and 3 tests failed" the count starts afresh.
        let mended_from = words.find(&MENDED).next().map_or(usize::MAX, |found| found.start);
        let afresh = words.find(&AFRESH).find(|it| it.start > mended_from);
        let mending = mended_from.saturating_add(1)..afresh.map_or(usize::MAX, |it| it.start);
        let is_lasting = signs::is_lasting(&words);
        // "Input Not Verified" names a finding, where "is not verified" reports one.
        let is_a_name = clause.contains(" Not ") && !clause.contains(": Not ");
        let stands = |&(at, trouble): &(usize, Trouble)| {
            let is_past = mending.contains(&at) || is_mended > Some(words_before + at);
            let is_over =
                if trouble == Trouble::Failure { is_past && !is_lasting } else { is_a_name };
            !is_supposed && at < supposed_from && !is_over
        };
        let sign = signs::of(&words, setting).find(stands).map(|(_, trouble)| trouble);
        if let Some(trouble) = sign.or_else(|| marked(clause, setting.opens)) {
            return Some((trouble, start));
        }
        is_supposed |= supposed_from == 0 || (start == 0 && supposed_from == 1);
        setting.opens = false;
        setting.follows_good |= signs::is_good(&words);
        start += clause.len();
        words_before += words.len();
    }
    None
}

/// "38 of 41 tests pass", which tells of a failure without the word.
fn passes_in_part(sentence: &str) -> bool {
    let tokens: Vec<&str> = sentence.split(' ').filter(|token| *token != "out").collect();
    tokens.windows(3).enumerate().any(|(at, count)| {
        let [some, all] = [count[0], count[2]].map(|number| number.parse::<u64>().ok());
        let is_short = some.is_some() && some < all;
        is_short
            && ["of", "slash"].contains(&count[1])
            && tokens[at + 3..].iter().take(3).any(|word| word.starts_with("pass"))
    })
}

fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split_inclusive([',', ';', '(', ')']).flat_map(|part| {
        let (one, other) = part.split_at(part.find(" but ").unwrap_or(0));
        [one, other].into_iter().filter(|clause| !clause.is_empty())
    })
}

/// "Docs: failed" and "warning: the index is gone", which is how status marks are said.
fn marked(clause: &str, opens: bool) -> Option<Trouble> {
    let (label, rest) = clause.split_once(": ")?;
    let (label, rest) = (Words::of(label), Words::of(rest));
    let is_marked = rest.are_only(&MARKS) || (opens && label.are_only(&MARKS));
    let is_failure = label.word(0).starts_with("fail") || rest.word(0).starts_with("fail");
    (is_marked && label.word(0) != "no").then_some(if is_failure {
        Trouble::Failure
    } else {
        Trouble::NotDone
    })
}
