//! How surely a sentence tells what came of the work.

use crate::words::{Phrases, Words};

static VERDICTS: Phrases = Phrases::new(
    "bottom line|in short|in summary|to summarize|to sum up|verdict|conclusion|answer|\
    short answer|the short answer|outcome|solution|root cause|the root cause|the real issue|\
    the cause|summary|in one sentence|tl dr",
);
pub(crate) static DOERS: Phrases =
    Phrases::new("i|i've|we|we've|have|successfully|also|now|just|all|so|then");
pub(crate) static DEEDS: Phrases = Phrases::new(
    "done|fixed|added|implemented|created|committed|pushed|merged|updated|removed|deleted|renamed|\
    refactored|replaced|moved|changed|rewrote|wrote|deployed|released|published|reverted|resolved|\
    finished|completed|migrated|upgraded|installed|opened|rebased|switched|built|addressed|made",
);
static STATES: Phrases = Phrases::new(
    "tests pass|tests passed|tests now pass|tests are passing|tests are green|linting pass|\
    checks pass|build passes|build is green|ci is green|is complete|is now complete|is done|\
    is fixed|is now fixed|are fixed|been fixed|been implemented|been merged|been pushed|is ready|\
    pr created|is deployed|is live|now works|works now|now pass|now passes|lint pass|lint passes|\
    all green|fix is working|is now working|implementation complete",
);
/// How the agent went about it, which matters less than what came of it.
pub(crate) static STEPS: Phrases = Phrases::new(
    "looked|checked|read|searched|started|began|examined|reviewed|investigated|traced|inspected|\
    went|dug|explored|spent|opened the|first",
);

/// A verdict outweighs a deed, and a deed a state. Zero if it is none of them.
pub(crate) fn weight(sentence: &str) -> u8 {
    let words = Words::of(sentence);
    let deed = words.after(&DOERS);
    let is_supposed = words.begin_with(&crate::asking::CONDITIONS);
    if words.begin_with(&VERDICTS) {
        3
    } else if deed.begin_with(&DEEDS) && !deed.begin_with(&STEPS) {
        2
    } else {
        u8::from(words.have(&STATES) && !is_supposed)
    }
}
