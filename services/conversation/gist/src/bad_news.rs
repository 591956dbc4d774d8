//! What went wrong or was left undone, from anywhere in a reply.

mod results;
mod sentence;
mod signs;

use std::collections::HashSet;

use vox_speakable::{Kind, Paragraph};

pub(crate) use self::results::failures as in_results;
use self::sentence::trouble;
use self::signs::is_current;
use crate::asides::without_asides;
use crate::filler::{capitalised, without_filler};
use crate::fit::{self, length};
use crate::list::{self, List};
use crate::words::{Phrases, Words};
use crate::{STRETCH, asking, lead_in};

/// In characters. One piece of news leaves room for another.
const LONGEST: usize = 130;
/// How many of a report's last paragraphs may hold a caveat.
const CLOSING: usize = 2;
/// Room for "There are 12 more problems."
const COUNT_ROOM: usize = 34;

/// A short title with one of these stands over bad news.
static TITLES: Phrases = Phrases::new(
    "not done|not yet|not implemented|not fixed|not completed|not tested|not covered|not verified|\
    to do|todo|what's left|what is left|remaining|what remains|known issue|known issues|limitation|\
    limitations|caveat|caveats|outstanding|still open|open items|open issues|follow ups|blocked|\
    blockers|blocker|unresolved|incomplete|your attention|required setup|manual steps|heads up|\
    left for you",
);
/// These are such a title only by themselves.
static BARE_TITLES: Phrases = Phrases::new(
    "failures|failed|failing|skipped|still|broken|tests failing|failing tests|failed tests|\
    test failures",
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trouble {
    Failure,
    NotDone,
}

pub(crate) struct News {
    trouble: Trouble,
    words: String,
}

/// Each piece of bad news in `paragraphs`, and then each of `results`.
/// A report of work, unlike an explanation, keeps its caveats for its last paragraphs.
pub(crate) fn find(paragraphs: &[Paragraph], is_report: bool, results: Vec<String>) -> Vec<News> {
    let prose = (0..paragraphs.len()).rev().filter(|&at| paragraphs[at].kind == Kind::Prose);
    let closing: Vec<_> = prose.take(if is_report { CLOSING } else { 0 }).collect();
    let mut found: Vec<News> = Vec::new();
    // Failures before this many pieces were mended later in the reply.
    let (mut at, mut mended) = (0, 0);
    let (mut describes, mut section_describes) = (false, false);
    while let Some(paragraph) = paragraphs.get(at) {
        let is_caveat = closing.contains(&at) || list::title(paragraph).starts_with("Note: ");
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
            let is_a_title = paragraph.kind == Kind::Heading || lead_in::is_lead_in(sentence);
            let is_title = (is_a_title || words.len() <= 2) && is_bad_title(&words);
            // An aside in a long sentence would be heard without what it is about.
            let shorter = (length(sentence) > LONGEST).then(|| without_asides(sentence));
            let sentence = shorter
                .as_deref()
                .filter(|it| {
                    trouble(it, is_caveat).is_some()
                        || !(is_current(&words)
                            && matches!(trouble(sentence, false), Some((Trouble::Failure, _))))
                })
                .unwrap_or(sentence);
            let reported = trouble(sentence, is_caveat)
                .filter(|_| paragraph.kind != Kind::Heading || words.len() > 2);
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
                && (is_title || (reported.is_some() && lead_in::is_lead_in(sentence)));
            // A title's list may have a lead-in of its own.
            let skipped =
                usize::from(is_title && paragraphs.get(at).is_some_and(is_only_a_lead_in));
            let list = List::at_start_of(if leads { &paragraphs[at + skipped..] } else { &[] })
                .unnumbered();
            let is_empty = matches!(list.items[..], [only] if is_none(only));
            let lead = format!("{}:", sentence.trim_end_matches([':', '.']));
            let listed = list.said(&lead, '.', LONGEST).or_else(|| {
                let next = paragraphs.get(at).filter(|it| leads && it.kind == Kind::Prose);
                let next = paragraph
                    .sentences
                    .get(index + 1)
                    .map(String::as_str)
                    .or(next.map(list::title));
                let first =
                    list.items.first().copied().or(next.filter(|it| !lead_in::is_lead_in(it)));
                let first = first.filter(|it| !is_none(it) && (is_title || list.span > 0))?;
                Some(fit::shortened(&format!("{lead} {}", fit::closed(first)), LONGEST))
            });
            let is_labelled = sentence
                .split_once(": ")
                .is_some_and(|(label, rest)| is_bad_title(&Words::of(label)) && !is_none(rest));
            let is_narration = is_a_title && without_filler(sentence).is_none();
            if is_empty {
                continue;
            } else if let Some(words) = listed {
                found.push(News { trouble: reported.map_or(Trouble::NotDone, |it| it.0), words });
                at += if list.span > 0 { skipped + list.span } else { 0 };
            } else if let Some((trouble, start)) = reported.filter(|_| !(is_title || is_narration))
            {
                found.push(News { trouble, words: briefly(sentence, start, is_caveat) });
            } else if is_labelled
                || (paragraph.kind != Kind::Heading && asking::states_a_need(sentence))
            {
                found.push(News { trouble: Trouble::NotDone, words: briefly(sentence, 0, false) });
            }
        }
    }
    let stands = |(at, news): &(usize, News)| {
        *at >= mended || news.trouble != Trouble::Failure || news.words.contains("still")
    };
    let mut found: Vec<_> = found.into_iter().enumerate().filter(stands).map(|it| it.1).collect();
    let results = results.iter().map(|it| fit::shortened(&fit::closed(it), LONGEST));
    found.extend(results.map(|words| News { trouble: Trouble::Failure, words }));
    // What follows a title has been said with it.
    found.dedup_by(|next, titled| titled.words.contains(next.words.trim_end_matches('.')));
    let mut seen = HashSet::new();
    found.retain(|news| seen.insert(news.words.clone()));
    found
}

/// The news that `said` leaves out, within [`STRETCH`]. What does not fit is counted.
pub(crate) fn beyond(found: &[News], said: &str) -> String {
    let said = said.to_lowercase();
    let said = without_asides(&said) + &said;
    let is_unsaid = |it: &&News| {
        // A list that was cut short has been said if its start has.
        let start = it.words.rsplit_once("; and ").filter(|_| it.words.ends_with(" more."));
        !said.contains(start.map_or(&*it.words, |it| it.0).to_lowercase().trim_end_matches('.'))
    };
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

/// How much of [`STRETCH`] the news leaves for other words.
pub(crate) fn room_left(found: &[News]) -> usize {
    let needed: usize = found.iter().map(|news| length(&news.words) + 1).sum();
    (STRETCH - COUNT_ROOM).saturating_sub(needed)
}

fn is_only_a_lead_in(paragraph: &Paragraph) -> bool {
    paragraph.kind == Kind::Prose && lead_in::is_lead_in(list::title(paragraph))
}

fn is_bad_title(title: &Words) -> bool {
    let is_undone = title.have(&TITLES) && !["no", "fixed", "resolved"].contains(&title.word(0));
    (is_undone && (title.len() <= 6 || title.begin_with(&TITLES))) || title.are_only(&BARE_TITLES)
}

fn is_none(text: &str) -> bool {
    ["none", "nothing", "0"].contains(&Words::of(text).word(0))
}

/// A long sentence is cut round the clause at `start`, which holds the news.
fn briefly(sentence: &str, start: usize, is_caveat: bool) -> String {
    let plain = |text: &str| {
        let text = without_filler(text).unwrap_or_else(|| text.into());
        fit::closed(text.strip_suffix(':').map_or(&*text, fit::without_loose_end))
    };
    let cut = fit::shortened(&plain(sentence), LONGEST);
    if start == 0 || trouble(&cut, is_caveat).is_some() {
        return cut;
    }
    // News in an aside ends with it.
    let rest = without_asides(sentence[start..].trim());
    fit::shortened(&plain(&capitalised(rest.split(')').next().unwrap_or(&rest))), LONGEST)
}
