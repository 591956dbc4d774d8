//! The grammar of bad news within one clause: what is negated, and what an ill word is said of.

use super::Trouble;
use crate::words::{Phrases, Words};

/// Said of a thing, these mean that it went wrong.
static FAILS: Phrases = Phrases::new(
    "fail|fails|failed|failing|broken|broke|red|timed out|times out|timing out|crashed|crashes|\
    crashing|errored|errors out|hangs|hung|panicked|panics|segfaults|segfaulted|rejected|denied|\
    refused|aborted|was killed|got killed|blocked|stuck|stalled|unsuccessful|flaky|regressed|\
    expired|unreachable|unavailable|is down|was down|complains|non zero|exit code #|with code #|\
    with status #",
);
/// These are as common in the account of a fix, and so need more to make them news.
static ILLS: Phrases = Phrases::new(
    "wrong|incorrect|missing|stale|out of date|outdated|worse|slower|corrupt|corrupted|\
    garbage|leaking|pending|incomplete|partial|partly|partially|stub|stubbed|placeholder|\
    workaround|stopped",
);
static COPULAS: Phrases = Phrases::new("is|are|it's|that's|status|been|looks|comes out");
/// In a caveat, these tell that the work is not over.
static UNSETTLED: Phrases =
    Phrases::new("for now|so far|persists|worse|keeps returning|only the happy path");
static FAULTS: Phrases = Phrases::new(
    "error|errors|failure|failures|warning|warnings|conflict|conflicts|regression|regressions|\
    vulnerability|vulnerabilities|panics|timeout|timeouts",
);
/// What an agent runs. A failure of anything else is more likely a bug being described.
static RUNS: Phrases = Phrases::new(
    "test|tests|spec|specs|suite|build|builds|ci|lint|linter|linting|clippy|checks|typecheck|\
    type check|compilation|push|deploy|deployment|migration|install|installation|command|job|jobs|\
    pipeline|rebase|merge|release|publish|upload|commit|benchmark|pytest|e2e|attempt|attempts|\
    cargo|npm|make|script|permission|access|rest|others",
);
static COUNTS: Phrases =
    Phrases::new("#|one|two|three|four|five|six|seven|eight|nine|ten|several|a few");
/// What brings a fault about, or comes upon one.
static MEETS: Phrases = Phrases::new(
    "hit|got|getting|ran into|introduced|there are|there is|there's|has|stopped on|remaining|still|\
    compile|compilation|build",
);
static STANDING: Phrases = Phrases::new("existing|preexisting|unrelated");
static LASTING: Phrases =
    Phrases::new("still|remain|remains|remaining|keeps|not fixed|not resolved");
static CONTRASTS: Phrases = Phrases::new("but|however|though|although");
/// These need no subject.
static LEFT: Phrases = Phrases::new(
    "unfortunately|sadly|no luck|accidentally|mistakenly|by mistake|ran out of|gave up|yet to|\
    still needs|still need|still to do|left to do|remains to be|still outstanding|still open|\
    remains open|remain open|still happens|still occurs|still reproduces|you'll need to|\
    you will need to|you need to|you must|for later|for a follow up|blocking the pr|untested|\
    unverified|unfinished|unimplemented|unresolved|unfixed|remain unhandled|were skipped|\
    was skipped|only # tests pass|left for you|item left|items left|thing left",
);
static OWN_LAPSES: Phrases = Phrases::new(
    "skipped|failed|broke|stopped|deferred|postponed|left out|held off|lack|have no|had to|\
    ran into|hit|got a #|rolled back",
);

static NEGATIONS: Phrases =
    Phrases::new("not|never|cannot|unable|no longer|nothing|none of them|none of which");
/// What may stand between a negation and its subject or its verb.
static HELPERS: Phrases = Phrases::new(
    "do|does|did|has|have|had|am|is|are|was|were|be|been|being|can|could|will|able|to|yet|still|\
    also|just|even|fully|actually|really|therefore|deliberately|intentionally|so|but|and|#",
);
static FIRST_PERSON: Phrases = Phrases::new("i|i've|i'm");
static UNABLE: Phrases = Phrases::new("couldn't|could not|unable|able|can't|cannot");
static PAST: Phrases = Phrases::new(
    "didn't|did not|haven't|have not|hasn't|has not|couldn't|could not|wasn't|was not|weren't|\
    were not|unable|never",
);
static SUCCEEDS: Phrases = Phrases::new(
    "pass|passes|passed|passing|compile|compiles|compiling|build|builds|building|work|works|worked|\
    working|succeed|help|helped|start|boot|go through|come up|came up|green|respond|responding",
);
static STEPS: Phrases = Phrases::new(
    "done|finished|finish|complete|completed|started|pushed|committed|merged|deployed|published|\
    tested|run|ran|executed|verified|validated|exercised|covered|implemented|fixed|resolved|\
    addressed|applied|updated|migrated|wired|installed|ready",
);
/// Not having done these is no loss.
static UNTOUCHED: Phrases = Phrases::new(
    "change|changed|touch|touched|modify|modified|break|alter|introduce|remove|add|needed",
);
static MUSINGS: Phrases = Phrases::new(
    "need|think|know|realize|notice|mean|want|see|seen|find any|found any|expect|say|tell|\
    recommend|claim|honestly|agree|believe|easily|love|like|mind",
);
static NONE: Phrases = Phrases::new("0|no|zero|none|nothing|without|never|not|doesn't|don't|won't");
/// After these, "failed" names a kind of thing: "between failed attempts".
static NAMING: Phrases = Phrases::new("a|an|the|any|each|on|for|of|between|after|in|as|to|against");
static WAS: Phrases = Phrases::new("was|were");
static GIVEN: Phrases = Phrases::new("if|when|whenever|unless");
static GOOD: Phrases = Phrases::new(
    "pass|passes|passed|passing|green|works|done|clean|compiles|fine|valid|correct|used|needed|\
    supported",
);
static EXCEPT: Phrases = Phrases::new("except|apart from|other than|aside from|but not|save for");

/// Where a clause stands.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) opens: bool,
    /// It is where a report of work has its caveats, so a weaker sign is enough.
    pub(super) is_caveat: bool,
    /// Its sentence has told of something good: "It compiles, but…".
    pub(super) follows_good: bool,
}

pub(super) fn is_good(words: &Words) -> bool {
    words.have(&GOOD)
}

/// It has a count or a "still", and so is of this run and no description.
pub(super) fn is_current(words: &Words) -> bool {
    is_lasting(words) || (0..words.len()).any(|at| words.word(at) == "#")
}

pub(super) fn is_lasting(words: &Words) -> bool {
    words.have(&LASTING)
}

/// Each sign of trouble in a clause, and the word at which it stands.
pub(super) fn of(words: &Words, setting: Setting) -> impl Iterator<Item = (usize, Trouble)> {
    let turns = setting.is_caveat && setting.follows_good && words.begin_with(&CONTRASTS);
    let last_given = words.find(&GIVEN).last().map(|it| it.start).filter(|_| !is_current(words));
    let first_good = words.find(&GOOD).next().map(|it| it.start);
    (0..words.len()).filter_map(move |at| {
        let here = |phrases| words.has_at(at, phrases);
        let before = |reach, phrases| words.have_in(at.saturating_sub(reach)..at, phrases);
        let word = words.word(at);
        if here(&NEGATIONS) || word.ends_with("n't") {
            return Some((at, negated(words, at, setting, turns)?));
        }
        // "3 failed 0 skipped" has its count in front.
        let is_none = (before(3, &NONE) || words.word(at + 1) == "0") && !before(1, &COUNTS);
        if is_none {
            return None;
        }
        let is_named = before(5, &RUNS) || before(5, &COUNTS) || before(3, &LASTING);
        let is_failure = if here(&FAILS) {
            // "It fails when the disk is full" tells how it behaves.
            let is_general = word.starts_with("fail") && word.len() < 6 && last_given > Some(at);
            let was_so = before(1, &WAS) && (word.ends_with("ing") || word == "broken");
            let is_so = word == "failing" && ["is", "are"].contains(&words.word(at.max(1) - 1));
            (is_named
                || is_so
                || turns
                || setting.is_caveat
                || (at == 0 && setting.opens && word == "failed"))
                && !(is_general || was_so || before(1, &NAMING))
        } else if here(&FAULTS) {
            before(1 + usize::from(word.ends_with('s')), &COUNTS)
                || before(3, &MEETS)
                || (word.starts_with("failure")
                    && words.have_in(at.saturating_sub(9)..at + 7, &STANDING))
                || words.has_at(at + 1, &LASTING)
        } else {
            let is_so = turns || (setting.is_caveat && before(3, &COPULAS));
            // What is still so in a caveat is seldom good.
            let lingers = setting.is_caveat
                && word == "still"
                && before(1, &COPULAS)
                && !words.has_at(at + 1, &GOOD);
            lingers || (here(&ILLS) && (is_so || before(2, &LASTING)))
        };
        let is_exception =
            here(&EXCEPT) && (setting.follows_good || first_good.is_some_and(|it| it < at));
        let is_lapse = here(&OWN_LAPSES) && subject(words, at).is_some_and(is_own(words));
        let is_left = here(&LEFT)
            || (setting.is_caveat && here(&UNSETTLED))
            || is_lapse
            || (at == 0 && setting.opens && word == "skipped");
        (is_failure || is_exception)
            .then_some((at, Trouble::Failure))
            .or(is_left.then_some((at, Trouble::NotDone)))
    })
}

/// What it means that the verb after `at` is negated.
fn negated(words: &Words, at: usize, setting: Setting, turns: bool) -> Option<Trouble> {
    let end = at + words.length_at(at, &NEGATIONS).unwrap_or(1);
    let verb = (end..end + 5).find(|&it| !words.has_at(it, &HELPERS))?;
    let group = at.saturating_sub(1)..verb;
    let (is_unable, is_past) = (words.have_in(group.clone(), &UNABLE), words.have_in(group, &PAST));
    let is_own = match subject(words, at) {
        Some(subject) => is_own(words)(subject) || (words.word(subject) == "we" && is_past),
        None => {
            (is_past || (is_unable && words.word(end) != "be"))
                && words.word(at) != "never"
                && (setting.opens || words.word(0) == "but")
        }
    };
    let is_obliged = words.word(end) == "have" && words.word(end + 1) == "to";
    let is_untouched = words.has_at(verb, &UNTOUCHED) && !is_unable;
    if words.has_at(verb, &MUSINGS) || is_untouched || is_obliged {
        return None;
    }
    let is_named = words.have_in(at.saturating_sub(5)..at, &RUNS);
    let is_lasting = words.have_in(at.saturating_sub(2)..at, &LASTING);
    if words.has_at(verb, &SUCCEEDS) && (is_named || is_past || setting.is_caveat || is_lasting) {
        return Some(if is_own { Trouble::NotDone } else { Trouble::Failure });
    }
    // "It doesn't run on Fridays" tells how it behaves.
    let is_habit = ["doesn't", "don't"].contains(&words.word(at))
        || (["does", "do"].contains(&words.word(at.saturating_sub(1))) && !setting.is_caveat);
    let is_general =
        (is_habit && !is_named) || (words.word(at) == "never" && !is_named && !setting.is_caveat);
    let is_left = (words.has_at(verb, &STEPS) && !is_general)
        || (setting.is_caveat
            && ((is_unable && words.word(0) != "so")
                || (end..end + 6).any(|it| words.word(it) == "yet")))
        || words.word(end) == "yet"
        || (is_unable && is_past);
    (is_own || is_left || (is_lasting && setting.is_caveat) || turns).then_some(Trouble::NotDone)
}

fn subject(words: &Words, verb: usize) -> Option<usize> {
    (verb.saturating_sub(6)..verb).rev().find(|&at| !words.has_at(at, &HELPERS))
}

fn is_own(words: &Words) -> impl Fn(usize) -> bool {
    |subject| words.has_at(subject, &FIRST_PERSON)
}
