//! The outcome of a reply, and as much of its opening as there is room for.

use crate::asides::without_asides;
use crate::fit::{self, length};
use crate::statements::Statement;
use crate::weight::{DEEDS, DOERS, STEPS, weight};
use crate::words::{Phrases, Words};

/// In characters. With this much said, a new section is not begun.
pub(crate) const ENOUGH: usize = 60;
/// In characters, the most that a bare "All done." takes.
const BARE: usize = 12;
/// A statement more paragraphs than this from the last is about something else.
const FAR: usize = 4;

static ANSWERS: Phrases = Phrases::new("yes|no|nope|yep|yeah|correct|nothing|none|not");
static PASSES: Phrases = Phrases::new("all pass|both pass|passes|all succeed");
/// An offer or a tip, which is no part of what happened.
static TIPS: Phrases = Phrases::new("if you|if you'd|when you");
/// In a reply's first statement, these are enough: "Cleanup complete.", "All 18 are addressed."
static ENDS: Phrases =
    Phrases::new("done|complete|pass|passes|passed|passing|green|clean|builds|ready");
static POINTERS: Phrases = Phrases::new("it|this|that|these|them|they");

/// The statement that tells the outcome. The first has the better claim, if it has any.
pub(crate) fn outcome(statements: &[Statement]) -> Option<usize> {
    if opens_on_work(statements)
        || weight(&statements.first()?.text) > 0
        || Words::of(&statements[0].text).begin_with(&ANSWERS)
    {
        return Some(0);
    }
    // A reply that opens on a bare list is all detail, and its checks sum it up best.
    let checks = statements.iter().rposition(|it| Words::of(&it.text).end_with(&PASSES));
    let checks = checks.filter(|_| !statements[0].is_prose);
    let weights = statements.iter().map(|statement| weight(&statement.text)).enumerate().rev();
    let best = weights.filter(|(_, weight)| *weight > 0).max_by_key(|(_, weight)| *weight);
    best.map(|(at, _)| at).or(checks)
}

/// Whether the reply tells of work done, as against explaining or proposing.
pub(crate) fn is_report(statements: &[Statement]) -> bool {
    opens_on_work(statements)
        || statements.iter().take(FAR).any(|it| (1..3).contains(&weight(&it.text)))
}

fn opens_on_work(statements: &[Statement]) -> bool {
    statements.first().is_some_and(|first| {
        let words = Words::of(&without_asides(&first.text));
        let ends = words.find(&ENDS).count();
        ends > 1 || (words.len() <= 10 && (ends > 0 || words.end_with(&DEEDS)))
    })
}

/// The statements to say, in order, within `max_chars`.
pub(crate) fn of(statements: &[Statement], max_chars: usize) -> Vec<String> {
    let outcome = outcome(statements);
    // "I fixed it" needs the statement before it.
    let lead = outcome.map_or(0..0, |at| {
        let words = Words::of(&statements[at].text);
        let points_back = at > 0
            && weight(&statements[at].text) < 3
            && words.have_in(0..3, &POINTERS)
            && length(&statements[at - 1].text) + length(&statements[at].text) < max_chars;
        at - usize::from(points_back)..at + 1
    });
    let is_a_step = |it: &Statement| Words::of(&it.text).after(&DOERS).begin_with(&STEPS);
    // What follows an outcome bears on it more than what led up to it.
    let mut after = &statements[lead.end..];
    // After a bare "Done." and a heading, what was done may still be some way off.
    if statements[lead.clone()].iter().all(|it| Words::of(&it.text).len() <= 3)
        && after.first().is_some_and(|next| next.starts_afresh)
    {
        after = &after[after.iter().take(FAR).position(|it| weight(&it.text) > 1).unwrap_or(0)..];
    }
    let rest = after.iter().chain(&statements[..lead.start]);
    let rest = rest.filter(|it| outcome.is_none() || !is_a_step(it));
    let rest = rest.filter(|it| it.at == 0 || !Words::of(&it.text).begin_with(&TIPS));

    let (mut said, mut used, mut last_at) = (Vec::new(), 0, 0);
    for statement in statements[lead].iter().chain(rest) {
        let room = max_chars.saturating_sub(used);
        let is_list = !statement.list.items.is_empty();
        let is_far = used > 0 && statement.at.abs_diff(last_at) > FAR;
        last_at = statement.at;
        if (used >= ENOUGH || is_far) && statement.starts_afresh && weight(&statement.text) == 0 {
            break;
        }
        let words = match statement.told(room, used > BARE) {
            Some(words) if is_list || used < ENOUGH || words == statement.text => words,
            None if said.is_empty() && !is_list => fit::shortened(&statement.text, room),
            None if said.is_empty() => continue,
            _ => break,
        };
        used += length(&words) + 1;
        let was_cut = words != statement.text;
        said.push(words);
        if was_cut {
            break;
        }
    }
    said
}
