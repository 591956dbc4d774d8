//! Whether a sentence reports a failure or a step not done, as against describing or mending one.

use crate::words::{Phrases, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    Failure,
    NotDone,
}

static FAILS: Phrases = Phrases::new(
    "fail|fails|failed|failing|failure|failures|broken|broke|is red|are red|still red|timed out|\
    times out|crashed|crashes|errored|hangs|rejected|denied|aborted|not pass|not passing|\
    don't pass|doesn't pass|didn't pass|aren't passing|isn't passing|not compile|doesn't compile|\
    won't compile|doesn't build|not build|no longer compiles|no longer passes|no longer pass|\
    did not succeed|didn't succeed|was unsuccessful|did not go through|didn't go through|\
    exits with code #|exited with code #|exit code #|exited with status #|not working|is flaky|\
    are flaky",
);
/// What an agent runs. A failure of anything else is more likely a bug being described.
static RUNS: Phrases = Phrases::new(
    "test|tests|spec|specs|suite|build|builds|ci|lint|linter|linting|clippy|checks|typecheck|\
    type check|compilation|push|deploy|deployment|migration|install|installation|command|job|jobs|\
    pipeline|rebase|merge|release|publish|upload|commit|benchmark|pytest|e2e|attempt|attempts|\
    cargo|npm|make|script|permission|access|#|one|two|three|four|five|six|seven|eight|nine|ten|\
    several|still|rest|others",
);
static FAULTS: Phrases = Phrases::new(
    "errors remain|error remains|errors left|failures remain|remaining errors|remaining failures|\
    # errors|# error|# type errors|# lint errors|# compile errors|compilation errors|\
    compile errors|build errors|a merge conflict|are merge conflicts|has merge conflicts|\
    hit merge conflicts|conflicts remain|still doesn't|still does not|still not working|\
    didn't work|did not work|didn't help|still reproduces|still happens|still occurs|i broke|\
    i accidentally|i mistakenly|blocking the pr|ran out of|pass except|passes except|\
    passed except|only # tests pass",
);
static NOT_DONE: Phrases = Phrases::new(
    "did not|didn't|have not|haven't|could not|couldn't|was unable|am unable|unable to|\
    was not able|wasn't able|can't|cannot|skipped|failed to|gave up|had to skip|not yet|never ran|\
    stopped before|stopped short|deferred|postponed|left out|held off|don't have access|\
    do not have access|have no access|don't have permission|lack",
);
static FIRST_PERSON: Phrases = Phrases::new("i|i've|i'm");
static STILL: Phrases =
    Phrases::new("still|also|just|therefore|deliberately|intentionally|have|so|but|and|#");
/// Not having done these is no loss.
static HARMLESS: Phrases = Phrases::new(
    "change|changed|touch|touched|modify|modified|need|needed|have to|think|know|realize|notice|\
    mean|want|see|seen|find any|found any|break|alter|introduce|remove|expect|say|tell|recommend|\
    claim|honestly|be|think of|agree",
);
static LEFT: Phrases = Phrases::new(
    "not yet implemented|not yet done|not implemented yet|not done|not pushed|not committed|\
    not tested|not run|not deployed|not merged|not verified|not finished|not fixed|not applied|\
    not been pushed|not been run|not been tested|not been committed|not been deployed|\
    not been applied|not been verified|not yet pushed|not yet tested|not yet run|not yet been|\
    hasn't been|haven't been|wasn't run|weren't run|isn't done|isn't finished|isn't pushed|\
    isn't fixed|isn't implemented|could not be|couldn't be|is untested|are untested|\
    remains untested|still needs|still need|still to do|left to do|remains to be|still missing|\
    is incomplete|still incomplete|is unfinished|is blocked|are blocked|blocked by|blocked on|\
    you'll need to|you will need to|you need to|you must|nothing was pushed|nothing was committed|\
    nothing is pushed|tests were skipped|step was skipped|only partly|only partially|\
    aren't updated|isn't updated|not updated yet|isn't tested|aren't tested|isn't committed|\
    aren't committed|isn't deployed|isn't wired|not wired up|is not updated|are not updated|\
    were not updated|is unverified|are unverified|for later|for a follow up",
);
/// After one of these, the rest of the sentence is supposed or past.
static SUPPOSED: Phrases = Phrases::new(
    "if|when|whenever|unless|whether|would|might|may|could fail|can fail|should|in case|\
    previously|before the|before this|used to|originally|initially|at first|for example|otherwise|\
    why|so that|ensure|ensures|verifies|asserts|expects|is supposed|will fail",
);
/// After one of these, the rest of the clause is mended or handled.
static MENDED: Phrases = Phrases::new(
    "fix|fixed|fixes|fixing|resolved|resolves|mended|repaired|addressed|corrected|handle|handles|\
    handling|prevent|prevents|avoid|avoids|added|add|adds|wrote|write|writing|removed|retry|\
    retries|log|logs|logging|catch|catches|covers|cleared|eliminated|made|caused|causing",
);
static NONE: Phrases =
    Phrases::new("0|no|zero|none|nothing|without|never|was|were|on|for|not|doesn't|don't|won't");
static NONE_OF: Phrases = Phrases::new("0|no|zero|none|nothing|without");
static MENDED_SINCE: Phrases = Phrases::new(
    "now pass|now passes|now passing|pass now|passes now|now fixed|now green|are fixed|is fixed|\
    been fixed|were fixed|are resolved|been resolved|were resolved|are gone|i fixed|as expected|\
    as intended|on purpose|fixed|resolved",
);
static LASTING: Phrases = Phrases::new("still|remain|remains|remaining|not fixed|not resolved");
static GIVEN: Phrases = Phrases::new("if|when|whenever|unless");
static IS: Phrases = Phrases::new("is|are|keeps|keep");
static HAPPENED: Phrases = Phrases::new("when i ran|when i tried|when i reran|when i re ran");
static AFRESH: Phrases = Phrases::new("and #|and now|and then|and the build|and the tests");
static COUNTS: Phrases = Phrases::new("#");

/// The trouble that `sentence` reports, and the byte at which its part of the sentence starts.
pub(crate) fn trouble(sentence: &str) -> Option<(Trouble, usize)> {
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
    for clause in clauses(sentence) {
        let words = Words::of(clause);
        is_supposed &= !["but", "however"].contains(&words.word(0));
        let supposed = words.find(&SUPPOSED).find(|it| !words.have_in(it.start..it.end, &HAPPENED));
        let supposed_from = supposed.map_or(usize::MAX, |found| found.start);
        let is_real = |at: usize| !is_supposed && at < supposed_from;
        let stands = |at: usize| {
            // In "fixed the lint and 3 tests failed" the count starts afresh.
            let from =
                words.find(&AFRESH).map(|it| it.start).take_while(|start| *start < at).last();
            let is_past = words.have_in(from.unwrap_or(0)..at, &MENDED)
                || is_mended > Some(words_before + at);
            is_real(at) && (words.have(&LASTING) || !is_past)
        };
        if failures(&words).any(stands) || is_a_failed_item(sentence, clause, &words) {
            return Some((Trouble::Failure, start));
        }
        if clause.trim_end_matches(['.', ',', '(', ' ']).to_lowercase().ends_with(": skipped") {
            return Some((Trouble::NotDone, start));
        }
        if omissions(&words, start == 0, clause.contains(" Not ") && !clause.contains(": Not "))
            .any(is_real)
        {
            return Some((Trouble::NotDone, start));
        }
        is_supposed |= supposed_from == 0 || (start == 0 && supposed_from == 1);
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

/// It has a count or a "still", and so is of this run and no description.
pub(crate) fn is_current(words: &Words) -> bool {
    words.have(&LASTING) || words.have(&COUNTS)
}

fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split_inclusive([',', ';', '(']).flat_map(|part| {
        let (one, other) = part.split_at(part.find(" but ").unwrap_or(0));
        [one, other].into_iter().filter(|clause| !clause.is_empty())
    })
}

/// Where `words` say that something which the agent runs has failed.
fn failures(words: &Words) -> impl Iterator<Item = usize> {
    let near = |at: usize, reach: usize| at.saturating_sub(reach)..at;
    let failed = words.find(&FAILS).filter(move |found| {
        let (at, word) = (found.start, words.word(found.start));
        let is_noun = word.starts_with("failure");
        let is_named = words
            .have_in(near(at, if is_noun { 2 } else { 5 }), if is_noun { &COUNTS } else { &RUNS })
            || (word == "failing" && words.have_in(near(at, 1), &IS))
            || (["failing", "failed"].contains(&word) && words.have_in(at + 1..at + 2, &RUNS));
        let is_passive = ["rejected", "denied", "aborted"].contains(&word);
        let is_none = (words.have_in(near(at, 1), &NONE) && !is_passive)
            || words.have_in(near(at, 3), &NONE_OF)
            || words.word(found.end) == "0";
        // "3 failed 0 skipped" has its count in front.
        // "It fails when the disk is full" tells how it behaves.
        let is_general = ["fail", "fails"].contains(&word)
            && !is_current(words)
            && words.have_in(found.end..words.len(), &GIVEN);
        is_named
            && !is_general
            && (!is_none || (words.have_in(near(at, 1), &COUNTS) && at + 2 < words.len()))
    });
    let faults = words.find(&FAULTS).filter(move |it| !words.have_in(near(it.start, 3), &NONE_OF));
    failed.chain(faults).map(|found| found.start)
}

/// "Docs: failed", which is also how a cross mark is said.
fn is_a_failed_item(sentence: &str, clause: &str, words: &Words) -> bool {
    let bare = clause.trim_end_matches(['.', ',', '(', ' ']).to_lowercase();
    let is_short = words.len() <= 6 && !sentence.contains("No ");
    is_short && [": failed", ": fail", ": failing"].iter().any(|end| bare.ends_with(end))
}

/// Where `words` say that a step was left out.
fn omissions(words: &Words, opens: bool, is_titled: bool) -> impl Iterator<Item = usize> {
    let own = words.find(&NOT_DONE).filter(move |found| {
        let subject = (0..found.start).rev().find(|&at| !words.have_in(at..at + 1, &STILL));
        let is_own = subject
            .map_or(opens || words.word(0) == "but", |at| words.have_in(at..at + 1, &FIRST_PERSON));
        is_own && !words.have_in(found.end..found.end + 1, &HARMLESS)
    });
    let left = words.find(&LEFT).filter(move |found| {
        // "Input Not Verified" names a finding, where "is not verified" reports one.
        let is_a_name = words.word(found.start) == "not" && is_titled;
        !is_a_name
            && !words.have_in(found.end..found.end + 1, &HARMLESS)
            && !words.have_in(found.start.saturating_sub(2)..found.start, &NONE_OF)
    });
    own.chain(left).map(|found| found.start)
}
