//! Brings sentences within a number of characters.

use vox_speakable::is_question;

use crate::asides::{ends_in_aside, without_asides};
use crate::filler::BACKGROUND;
use crate::words::{Phrases, Words};
use crate::{asking, lead_in};

const CLAUSE_MARKS: [char; 5] = [',', ';', ':', '，', '、'];
/// A sentence is still whole if it stops before one of these.
const JOINTS: [&str; 11] = [
    " because ",
    " since ",
    " so ",
    " which ",
    " while ",
    " but ",
    " and ",
    " instead of ",
    " rather than ",
    " to ensure ",
    " without ",
];
/// No sentence ends on one of these.
static LOOSE_ENDS: Phrases = Phrases::new(
    "a|an|the|and|or|but|of|to|in|on|at|for|with|by|from|as|is|are|was|were|that|which|when|if|\
    into|its|their|your|our|slash|dot|dash|for example|that is|not|only|than|via|like|because|\
    that's|it's",
);
/// What one of these opens takes more than a few words to finish.
static OPENERS: Phrases = Phrases::new("when|if|whether|because|both|between|either|while|unless");

pub(crate) fn length(text: &str) -> usize {
    text.chars().count()
}

/// As many whole sentences as fit. A first one that is too long is cut at a clause or a word.
pub(crate) fn fit(
    sentences: impl IntoIterator<Item: AsRef<str>>,
    max_chars: usize,
) -> Option<String> {
    let mut sentences = sentences.into_iter().map(|sentence| closed(sentence.as_ref()));
    let mut words = sentences.next()?;
    if length(&words) > max_chars {
        return Some(shortened(&words, max_chars));
    }
    for sentence in sentences {
        if !append(&mut words, &sentence, max_chars) {
            break;
        }
    }
    Some(words)
}

/// Adds `sentence` if it fits.
pub(crate) fn append(words: &mut String, sentence: &str, max_chars: usize) -> bool {
    let fits = length(sentence) <= room_after(words, max_chars);
    if fits {
        words.extend([if words.is_empty() { "" } else { " " }, sentence]);
    }
    fits
}

/// How long a sentence may be that is joined to `words`.
pub(crate) fn room_after(words: &str, max_chars: usize) -> usize {
    max_chars.saturating_sub(length(words) + usize::from(!words.is_empty()))
}

/// `sentence`, cut at a word if it cannot be cut at a clause.
pub(crate) fn shortened(sentence: &str, max_chars: usize) -> String {
    if let Some(whole) = by_clauses(sentence, max_chars) {
        return whole;
    }
    let sentence = without_asides(sentence);
    if asks_at_its_end(&sentence) {
        let skipped = length(&sentence).saturating_sub(max_chars);
        let tail = &sentence[head(&sentence, skipped).len()..];
        let clause =
            tail.split_once(CLAUSE_MARKS).filter(|(_, rest)| rest.split_whitespace().count() > 3);
        return clause
            .or_else(|| tail.split_once(' '))
            .map_or(tail, |(_, rest)| rest)
            .trim()
            .into();
    }
    let head = head(&sentence, max_chars.saturating_sub(1));
    ended_like(without_loose_end(head.rsplit_once(' ').map_or(head, |(kept, _)| kept)), &sentence)
}

/// Less the last words, if they only lead to more.
pub(crate) fn without_loose_end(mut kept: &str) -> &str {
    while let Some((before, last)) = kept.rsplit_once(' ')
        && Words::of(last).are_only(&LOOSE_ENDS)
    {
        kept = before;
    }
    kept
}

/// `sentence` less its asides and last clauses, if that is enough to make it fit.
pub(crate) fn by_clauses(sentence: &str, max_chars: usize) -> Option<String> {
    if length(sentence) <= max_chars {
        return Some(sentence.into());
    }
    let sentence = without_asides(sentence);
    if length(&sentence) <= max_chars {
        return Some(sentence);
    }
    if asks_at_its_end(&sentence) {
        return None;
    }
    let head = head(&sentence, max_chars.saturating_sub(1));
    let is_whole = |at: &usize| {
        let kept = Words::of(&head[..*at]);
        let is_a_label = head[*at..].starts_with(':') && !lead_in::stands_alone(&head[..*at]);
        *at > (head.len() / 4).max(20)
            && !kept.end_with(&LOOSE_ENDS)
            && !kept.have_in(kept.len().saturating_sub(4)..kept.len(), &OPENERS)
            && !is_a_label
            && !ends_in_aside(&head[..*at])
    };
    let marks = head.match_indices(CLAUSE_MARKS).map(|(at, _)| at);
    let joints = JOINTS.iter().flat_map(|joint| head.match_indices(joint)).map(|(at, _)| at);
    // A comma right after "If …" or "When …" closes only the condition.
    let opening = Words::of(head);
    let is_led_up_to = opening.begin_with(&asking::CONDITIONS) || opening.begin_with(&BACKGROUND);
    let condition = is_led_up_to.then(|| head.find(','));
    let is_past_condition =
        |at: &usize| condition.is_none_or(|end| end.is_some_and(|end| *at > end));
    let mut cuts: Vec<_> = marks.chain(joints).filter(is_past_condition).collect();
    cuts.sort_unstable();
    let cut = cuts.into_iter().rfind(is_whole)?;
    Some(ended_like(&head[..cut], &sentence))
}

fn asks_at_its_end(sentence: &str) -> bool {
    is_question(sentence) && !asking::opens_as_a_question(sentence)
}

fn ended_like(start: &str, sentence: &str) -> String {
    let mark = if is_question(sentence) { '?' } else { '.' };
    format!("{}{mark}", start.trim_end_matches(CLAUSE_MARKS).trim_end())
}

fn head(text: &str, chars: usize) -> &str {
    &text[..text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at)]
}

/// A list item has no full stop, and would run into the next. A colon would promise more.
pub(crate) fn closed(sentence: &str) -> String {
    let bare = sentence.trim_end_matches([':', '：', ',', ' ']);
    let is_open = bare.len() < sentence.len()
        || bare.trim_end_matches(['"', ')']).ends_with(char::is_alphanumeric);
    if is_open { format!("{bare}.") } else { bare.into() }
}
