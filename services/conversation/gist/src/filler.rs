//! Words that tell the listener nothing: exclamations, courtesies, and narration of the reply.

use crate::asides::ends_in_aside;
use crate::words::{Phrases, Words};

static EXCLAMATIONS: Phrases = Phrases::new(
    "perfect|great|excellent|good|nice|awesome|wonderful|fantastic|cool|ok|okay|alright|all right|\
    ah|aha|oh|ha|hmm|wait|well|actually|interesting|got it|i see|understood|sure|of course|\
    absolutely|certainly|exactly|right|agreed|much better|makes sense|that makes sense|no problem|\
    thanks|thank you|sorry|my apologies|my mistake|my bad|i apologize|you're right|you are right|\
    you're absolutely right|you are absolutely right|you're correct|fair enough|that's it|\
    good news|great news|hope this helps|hope that helps|happy to help|to your question|\
    to clarify|that's exactly right|that's right|exactly right|found it|success|sounds good|\
    you're welcome",
);
/// With one of `PRAISED`, a remark on what the user said.
static PRAISE: Phrases = Phrases::new(
    "that's|that is|a|the|very|really|good|great|excellent|nice|fair|valid|smart|interesting|hard|\
    right|ha|ah",
);
static PRAISED: Phrases = Phrases::new(
    "question|questions|point|points|catch|call|idea|thinking|find|eye|challenge|observation|\
    instinct|suggestion|concern|feedback|insight|spot",
);
static LINKS: Phrases = Phrases::new("now|so|and|first|next|then|but|ok|okay|finally");
static NARRATION: Phrases = Phrases::new(
    "let me|let's|i'm glad|glad|you're right to|you are right to|you're absolutely right to|\
    you are absolutely right to|i'll help|i can help|i appreciate|my apologies for|apologies for|here's|\
    here is|here are|below is|below are|i'll summarize|i'll summarise|i'll explain|i'll walk|\
    i'll show|i'll break|i will summarize|i will explain|allow me|i see the issue|\
    i see the problem|i see what|i see it|i can see the issue|i can see the problem|i understand|\
    i have everything|i have all the|i have enough|i have what i need|i get it|thanks for|\
    thank you for|sorry for|sorry about|i apologize for|feel free|hope this|hope that|i hope|\
    happy to|don't hesitate|please don't hesitate|please let me know if|just let me know|\
    summary of|is there anything else|anything else|i can address|i can answer|i can give|\
    i can explain",
);
static UNDERSTANDING: Phrases = Phrases::new(
    "full picture|clear picture|complete picture|whole picture|good understanding|\
    clear understanding|complete understanding|full understanding|thorough understanding|\
    comprehensive understanding|now i see|now i have it|definitive answer|real picture|\
    now i understand|here's a summary|here's what|here's the|here's how|here's exactly|here's why|\
    here's my|here is what|here is the|here are the",
);
/// What follows one of these is the news.
static PREAMBLES: [&str; 7] = [
    "Yes, you're right,",
    "Let me note that ",
    "I should mention that ",
    "I see that ",
    "I can see that ",
    "Great news that ",
    "Note that ",
];
static RECAPS: Phrases = Phrases::new("to summarize|to summarise|to recap|to sum up|in summary");
static TITLES: Phrases = Phrases::new(
    "summary|overview|changes|made|details|what|changed|was|done|i|did|key|the|final|analysis",
);

/// `sentence` from where it starts to say something. `None` if it never does.
pub(crate) fn without_filler(sentence: &str) -> Option<String> {
    let opened = PREAMBLES.iter().find_map(|opening| sentence.strip_prefix(opening));
    let mut rest = opened.map_or(sentence, str::trim_start);
    // "Good call, the default is safer." A few rounds are enough for any real sentence.
    for _ in 0..4 {
        let Some((first, after)) = rest.split_once([',', ':', ';']) else { break };
        let words = Words::of(first);
        let opens_with_filler = is_exclamation(&words)
            || (rest[first.len()..].starts_with(':') && is_narration(&words));
        if !opens_with_filler || ends_in_aside(first) || after.trim().is_empty() {
            break;
        }
        rest = after.trim_start().trim_start_matches("and ");
    }
    // "The fix is in, here's what changed:" keeps its first half.
    let narration = [", and here's ", ", here's ", ", here is ", ", here are ", ", let me "]
        .iter()
        .find_map(|start| rest.split_once(start));
    let rest = narration.map_or(rest, |(before, _)| before);
    let words = Words::of(rest);
    let is_title = words.are_only(&TITLES) && words.word(0) != "done" && words.word(0) != "changed";
    let only_sets_the_scene = (narration.is_some() && words.begin_with(&BACKGROUND))
        || (rest.ends_with(':') && words.begin_with(&RECAPS) && !rest.contains(", "));
    let is_a_cheer = rest.ends_with('!') && words.len() <= 3 && words.begin_with(&CHEERS);
    if is_exclamation(&words)
        || is_narration(&words)
        || only_sets_the_scene
        || is_a_cheer
        || (is_title && words.word(0) != "i")
    {
        return None;
    }
    Some(if sentence.starts_with(rest) { rest.into() } else { capitalised(rest) })
}

/// A clause that opens with one of these only sets the scene.
pub(crate) static BACKGROUND: Phrases =
    Phrases::new("based on|after|looking at|given|from|now that|for|to|with|once|if|when|since");
static CHEERS: Phrases = Phrases::new("good|great|excellent|nice|perfect|happy|enjoy");

fn is_exclamation(words: &Words) -> bool {
    words.are_only(&EXCLAMATIONS)
        || (words.begin_with(&PRAISE) && words.after(&PRAISE).are_only(&PRAISED))
}

pub(crate) fn is_narration(words: &Words) -> bool {
    words.after(&LINKS).begin_with(&NARRATION) || words.have_in(0..7, &UNDERSTANDING)
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
