//! What went wrong or was left undone, from anywhere in a reply.

mod results;
mod sentence;

use std::collections::HashSet;

use vox_speakable::{Kind, Paragraph};

pub(crate) use self::results::failures as in_results;
use self::sentence::{Trouble, is_current, trouble};
use crate::filler::without_filler;
use crate::fit::{self, length};
use crate::list::{self, List};
use crate::words::{Phrases, Words};
use crate::{STRETCH, asking, statements};

/// In characters. One piece of news leaves room for another.
const LONGEST: usize = 130;
/// Room for "There are 12 more problems."
const COUNT_ROOM: usize = 34;

/// Titles of a list that is bad news as a whole.
static TITLES: Phrases = Phrases::new(
    "not done|not yet done|not implemented|not fixed|not completed|not tested|still to do|to do|\
    todo|left to do|what's left|remaining|remaining work|remaining issues|remaining failures|\
    known issues|outstanding|blocked|blockers|blocker|failures|failed|failing|failing tests|\
    failed tests|test failures|still failing|still broken|skipped|unresolved|incomplete",
);
/// Under such a title, a failure is a bug being described.
static DESCRIPTIONS: Phrases = Phrases::new(
    "before|previously|without|why|if|when|would|what was|the problem|the bug|root cause|cons|\
    scenario|example|how it works|what it does|impact|symptom|symptoms",
);
/// A cross mark is said as "failed", but before these it only marks what was taken out.
static NO_NEWS: Phrases =
    Phrases::new("failed deleted|failed removed|failed dropped|failed no more");
static PRESENT: Phrases = Phrases::new("fail|fails|crashes|hangs|times out");
/// A failure told before one of these has been mended.
static ALL_MENDED: Phrases = Phrases::new(
    "all tests now pass|all tests pass now|now all tests pass|all # tests now pass|\
    everything passes now|everything now passes|all green now|they now pass|they pass now|\
    it now passes|it passes now|i fixed it|i fixed them|i fixed both|i fixed that",
);

pub(crate) struct News {
    trouble: Trouble,
    words: String,
}

/// Each piece of bad news in `paragraphs`, and then each of `results`.
pub(crate) fn find(paragraphs: &[Paragraph], results: Vec<String>) -> Vec<News> {
    let mut found: Vec<News> = Vec::new();
    // Failures before this many pieces were mended later in the reply.
    let (mut at, mut mended) = (0, 0);
    let (mut describes, mut section_describes) = (false, false);
    while let Some(paragraph) = paragraphs.get(at) {
        at += 1;
        describes &=
            paragraph.kind == Kind::Item || paragraphs[at.saturating_sub(2)].kind == Kind::Heading;
        for (index, written) in paragraph.sentences.iter().enumerate() {
            let sentence = list::unnumbered(written);
            let words = Words::of(sentence);
            if words.have(&ALL_MENDED) {
                mended = found.len();
            }
            if words.begin_with(&NO_NEWS) {
                continue;
            }
            let is_title = words.are_only(&TITLES);
            let reported =
                trouble(sentence).filter(|_| paragraph.kind != Kind::Heading || words.len() > 2);
            let is_a_title = paragraph.kind == Kind::Heading || statements::is_lead_in(sentence);
            if is_a_title && paragraph.kind != Kind::Item {
                describes = words.have(&DESCRIPTIONS);
            }
            if paragraph.kind == Kind::Heading {
                section_describes = describes;
            }
            // Further down a section, only the present tense still describes.
            let describes = describes || (section_describes && words.have(&PRESENT));
            let reported = reported.filter(|it| {
                (it.0 != Trouble::Failure && words.word(0) != "unable")
                    || !describes
                    || is_current(&words)
            });
            let leads = index + 1 == paragraph.sentences.len()
                && paragraph.kind != Kind::Item
                && (is_title || (reported.is_some() && statements::is_lead_in(sentence)));
            let list = List::at_start_of(if leads { &paragraphs[at..] } else { &[] });
            let is_empty = matches!(list.items[..], [only] if is_none(only));
            let lead = format!("{}:", sentence.trim_end_matches([':', '.']));
            let listed = list.said(&lead, '.', LONGEST).or_else(|| {
                let first = list.items.first().filter(|_| is_title)?;
                Some(fit::shortened(&format!("{lead} {}", fit::closed(first)), LONGEST))
            });
            let is_labelled = sentence
                .split_once(": ")
                .is_some_and(|(label, rest)| Words::of(label).are_only(&TITLES) && !is_none(rest));
            if is_empty {
                continue;
            } else if let Some(words) = listed {
                found.push(News { trouble: reported.map_or(Trouble::NotDone, |it| it.0), words });
                at += list.span;
            } else if let Some((trouble, start)) = reported.filter(|_| !is_title) {
                found.push(News { trouble, words: briefly(sentence, start) });
            } else if is_labelled
                || (paragraph.kind != Kind::Heading && asking::states_a_need(sentence))
            {
                found.push(News { trouble: Trouble::NotDone, words: briefly(sentence, 0) });
            }
        }
    }
    let stands = |(at, news): &(usize, News)| {
        *at >= mended || news.trouble != Trouble::Failure || news.words.contains("still")
    };
    let mut found: Vec<_> = found.into_iter().enumerate().filter(stands).map(|it| it.1).collect();
    let results = results.iter().map(|it| fit::shortened(&fit::closed(it), LONGEST));
    found.extend(results.map(|words| News { trouble: Trouble::Failure, words }));
    let mut seen = HashSet::new();
    found.retain(|news| seen.insert(news.words.clone()));
    found
}

/// The news that `said` leaves out, within [`STRETCH`]. What does not fit is counted.
pub(crate) fn beyond(found: &[News], said: &str) -> String {
    let said = said.to_lowercase();
    let is_unsaid = |it: &&News| !said.contains(it.words.to_lowercase().trim_end_matches('.'));
    let unsaid: Vec<&News> = found.iter().filter(is_unsaid).collect();
    // Many failures must not crowd out the one step that was not done.
    let first_of = |trouble| unsaid.iter().position(|news| news.trouble == trouble);
    let firsts = [Trouble::Failure, Trouble::NotDone].map(first_of);
    let others = (0..unsaid.len()).filter(|at| !firsts.contains(&Some(*at)));
    let mut room = STRETCH - COUNT_ROOM;
    let mut chosen: Vec<usize> = (firsts.into_iter().flatten().chain(others))
        .filter(|&at| {
            room.checked_sub(length(&unsaid[at].words) + 1).map(|left| room = left).is_some()
        })
        .collect();
    chosen.sort_unstable();
    let mut words: Vec<String> = chosen.iter().map(|&at| unsaid[at].words.clone()).collect();
    match unsaid.len() - chosen.len() {
        0 => {}
        1 => words.push("There is 1 more problem.".into()),
        more => words.push(format!("There are {more} more problems.")),
    }
    words.join(" ")
}

fn is_none(text: &str) -> bool {
    ["none", "nothing", "0"].contains(&Words::of(text).word(0))
}

/// A long sentence is cut round the clause at `start`, which holds the news.
fn briefly(sentence: &str, start: usize) -> String {
    let plain = |text: &str| {
        let text = without_filler(text).unwrap_or_else(|| text.into());
        fit::closed(text.strip_suffix(':').map_or(&*text, fit::without_loose_end))
    };
    let cut = fit::shortened(&plain(sentence), LONGEST);
    if start == 0 || trouble(&cut).is_some() {
        return cut;
    }
    fit::shortened(&plain(sentence[start..].trim()), LONGEST)
}
