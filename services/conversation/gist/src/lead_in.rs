//! Whether a sentence leads into what follows it, and whether it can be said alone.

use crate::asides::without_asides;
use crate::places::is_a_place;
use crate::weight::DOERS;
use crate::words::{Phrases, Words};

/// A lead-in that ends on one of these is half a sentence.
pub(crate) static HALF_SAID: Phrases = Phrases::new(
    "is|are|was|were|be|to|for|of|with|by|in|on|at|from|if|when|that|like|as|has|have|had|does|do|\
    would|will|could|can|should|shows|show|says|say|said|includes|include|contains|means|now|\
    because|and|or|either|both|then|see|get|run|use|try|suggest|recommend|think|returns|prints|\
    outputs|gives|produces|becomes|need|needs|correctly|example|simple|simpler|here|handles|\
    covers|via|using|it|found|only|also|are now|supports|provides|into|but|so|where|which|\
    including|for example|such as|about|simply|just|is this|understand|uses|makes",
);
/// A lead-in with one of these promises what follows it.
static POINTS_AHEAD: Phrases = Phrases::new("following|follows|these|below|like this|this way");
static PROMISES: Phrases =
    Phrases::new("a few|several|some|two|three|four|five|looking at|options|steps|things|ways");
static NAMES: Phrases =
    Phrases::new("what|what's|how|why|where|my|based|one note|one thing|key|or|to|so to");
static WRITER: Phrases = Phrases::new("i|i've|we|we've");
static VERBS: Phrases = Phrases::new(
    "is|are|was|were|has|have|it's|that's|i've|can|will|would|now|pass|passes|match|matches|works|\
    done|exists|makes|uses|shows|does|doesn't|not|no|yes|think",
);

pub(crate) fn is_lead_in(sentence: &str) -> bool {
    sentence.ends_with([':', '：'])
}

/// A line in bold, such as "How it works", only names what follows it.
pub(crate) fn is_a_title(sentence: &str) -> bool {
    static OPENINGS: Phrases = Phrases::new("what|what's|how|why|where");
    let words = Words::of(&without_asides(sentence));
    words.begin_with(&OPENINGS) && words.len() <= 7 && !sentence.contains([',', ':', '?'])
}

/// What a lead-in says by itself: "I added a cache that:" says "I added a cache."
pub(crate) fn alone(lead_in: &str) -> Option<&str> {
    const HOOKS: [&str; 8] = [
        " with the following ",
        " with these ",
        " as follows:",
        " including:",
        " that:",
        " which:",
        " by:",
        " with:",
    ];
    let unhooked = HOOKS.iter().find_map(|hook| Some(lead_in.split_once(hook)?.0));
    // "I confirmed that:" is nothing without its list.
    let kept = unhooked.filter(|it| Words::of(it).after(&DOERS).len() > 3).unwrap_or(lead_in);
    stands_alone(kept).then_some(kept)
}

/// It counts what follows it, and so is better said with some of that.
pub(crate) fn promises(lead_in: &str) -> bool {
    Words::of(lead_in).have(&PROMISES)
}

/// Whether a lead-in says something without what follows it: "Committed:", "The tests now pass:".
pub(crate) fn stands_alone(lead_in: &str) -> bool {
    let words = Words::of(&without_asides(lead_in));
    let is_past = words.word(0).ends_with("ed") && (words.len() == 1 || words.len() > 3);
    // "What was added" and "The points I've added" only name what follows.
    let is_a_name = words.begin_with(&NAMES)
        || (words.word(0) == "the" && words.have_in(2..5, &WRITER))
        || is_a_place(lead_in.trim_end_matches(':'));
    // "Added two tests for the cart" is whole, though the two go unsaid.
    let is_a_deed = is_past && words.len() > 5 && !words.have(&POINTS_AHEAD);
    let is_a_sentence =
        is_past || words.have(&VERBS) || (words.len() >= 8 && !lead_in.contains(", "));
    // "A section that explains" has yet to say what.
    let awaits_object = ["that", "which"].contains(&words.word(words.len().saturating_sub(2)));
    is_a_sentence
        && !awaits_object
        && !is_a_name
        && !words.end_with(&HALF_SAID)
        && (is_a_deed || !(words.have(&PROMISES) || words.have(&POINTS_AHEAD)))
}
