//! What it takes to answer a question: its options, or the statements that it is about.

use std::collections::BTreeMap;

use vox_speakable::{Kind, Paragraph, is_question};

use crate::fit;
use crate::list::{self, List};
use crate::statements::{self, Statement};
use crate::weight::weight;
use crate::words::{Phrases, Words};
use crate::{asking, summary};

/// After more statements than this, even a whole question is hard to place.
const FEW_STATEMENTS: usize = 3;
/// How many statements back a proposal is still what "this" means.
const NEAR: usize = 4;

static PROPOSALS: Phrases = Phrases::new(
    "i'd suggest|i suggest|i'd recommend|i recommend|i would recommend|i propose|i'd lean|i think|\
    i'd go|we could|we can|we should|i could|i can add|the fix|a fix|fix is|solution|approach|\
    proposal|proposed|recommendation|your suggestion|my instinct|the plan|the change would|\
    should be|should use|would be to|need to|is redundant|result|would catch|would fix|\
    would prevent|would have prevented",
);
static POINTERS: Phrases = Phrases::new(
    "this|that|that's|these|those|it|it's|they|which|but|so|and|or|also|then|otherwise|however|\
    both|plus|else",
);
static THIS: Phrases = Phrases::new("this|that|these");
pub(crate) static OPTIONS: Phrases = Phrases::new(
    "option|options|alternative|alternatives|approaches|ways|choices|either|fixes|solutions|could",
);

/// What to say before `question`: the option that it names, its options, or its subject.
pub(crate) fn of(
    before: &[Paragraph],
    question: &str,
    room: usize,
    stretch: usize,
) -> Option<String> {
    let (plain_room, room) = (room, (room + stretch).saturating_sub(1));
    let statements = statements::of(before);
    // "Option 1 is cleaner. Shall I do that?" names its option a sentence early.
    let recent = statements.iter().rev().take(2).find(|it| it.text.contains("ption "));
    let favourite = recent.filter(|_| {
        asking::leans_on_context(question)
            && !asking::is_a_choice(question)
            && !question.contains("ption ")
    });
    named_option(before, &statements, question, room)
        .or_else(|| named_option(before, &statements, &favourite?.text, room))
        .or_else(|| asking::is_a_choice(question).then(|| options(before, &statements, room))?)
        .or_else(|| asking::follows_up(question).then(|| outcome(&statements, room))?)
        .or_else(|| {
            let leans = asking::leans_on_context(question) || asking::is_a_choice(question);
            // A whole question is only placed, which is not worth a longer notice.
            let room = if leans { room } else { plain_room };
            (leans || statements.len() > FEW_STATEMENTS).then(|| {
                subject(&statements, before.len().saturating_sub(1), question, leans, room)
            })?
        })
}

/// What a summary of the reply would open with.
fn outcome(statements: &[Statement], room: usize) -> Option<String> {
    let mut said = summary::of(statements, room).into_iter().filter(|_| room >= summary::ENOUGH);
    let mut words = said.next()?;
    if let Some(next) = said.next().filter(|_| fit::length(&words) < summary::ENOUGH) {
        fit::append(&mut words, &next, room);
    }
    Some(words)
}

fn named_option(
    before: &[Paragraph],
    statements: &[Statement],
    question: &str,
    room: usize,
) -> Option<String> {
    let (_, rest) =
        ["Option ", "option ", "step "].iter().find_map(|it| question.split_once(it))?;
    let mut chars = rest.chars();
    let name = chars.next().filter(|_| !chars.next().is_some_and(char::is_alphanumeric))?;
    let is_explained = rest.contains('(') || rest.contains(" or ");
    // A numbered list is of options only if it was announced so.
    let lists = statements
        .iter()
        .filter(|it| question.contains("step ") || Words::of(&it.text).have(&OPTIONS))
        .filter(|it| !it.text.contains(&format!("ption {name}")));
    let number = format!("{name}: ");
    let numbered = lists.flat_map(|it| &it.list.items).rfind(|it| it.starts_with(&number));
    let labelled = before.iter().rfind(|it| {
        list::label(it) == Some(name) && !list::title(it).starts_with(|c: char| c.is_ascii_digit())
    });
    let option = labelled.map(list::title).or(numbered.copied()).filter(|_| !is_explained)?;
    fit::by_clauses(&fit::closed(option), room)
}

/// Paragraphs that are labelled as options, or else the likeliest list.
fn options(before: &[Paragraph], statements: &[Statement], room: usize) -> Option<String> {
    let labelled = before.iter().filter(|it| it.kind != Kind::Item && list::label(it).is_some());
    let mut items: Vec<_> = labelled.map(list::title).collect();
    let restart = items.iter().rposition(|it| {
        ["A", "1"].contains(&it.trim_start_matches("Option ").get(..1).unwrap_or_default())
    });
    items.drain(..restart.unwrap_or(0));
    let lists = || statements.iter().rev().filter(|it| it.list.items.len() > 1);
    let announced = lists().take(2).find(|it| Words::of(&it.text).have(&OPTIONS));
    let last_labelled =
        before.iter().rposition(|it| it.kind != Kind::Item && list::label(it).is_some());
    let list = match announced {
        Some(announced) if Some(announced.at) > last_labelled => &announced.list,
        _ if items.len() > 1 => &List { items, ..List::default() },
        _ => &lists().next()?.list,
    };
    list.said("", '.', room)
}

/// The statement that a question is most likely about.
fn subject(
    statements: &[Statement],
    paragraph: usize,
    question: &str,
    leans: bool,
    room: usize,
) -> Option<String> {
    let asked = Words::of(question);
    let topics: Vec<&str> =
        (0..asked.len()).map(|at| stem(asked.word(at))).filter(|it| is_topic(it)).collect();
    let outcome = summary::outcome(statements);
    let mut scored: Vec<_> = (statements.iter().enumerate())
        .filter_map(|(at, statement)| {
            let words = Words::of(&statement.text);
            let distance = statements.len() - 1 - at;
            let is_shared =
                |topic: &&&str| (0..words.len()).any(|at| stem(words.word(at)) == **topic);
            let is_deed = Some(at) == outcome && weight(&statement.text) > 0;
            let shared = topics.iter().filter(is_shared).take(2).count();
            let proposes = words.have(&PROPOSALS) || statement.is_proposed;
            let points_back = points_back(&words);

            let score = 3 * shared
                + 2 * usize::from(proposes && distance < NEAR)
                + 4 * usize::from(proposes)
                + 2 * usize::from(statement.list.items.is_empty())
                + 3 * usize::from(is_deed)
                + 3 * usize::from(at == 0)
                + 3_usize.saturating_sub(distance)
                + 4 * usize::from(!points_back || (at == 0 && words.len() > 10))
                + 6 * usize::from(
                    words.len() > 4 || statement.is_proposed || is_deed && words.len() > 2,
                );
            // A whole question needs no context, so only what surely bears on it is added.
            let is_bare_answer = (words.len() < 6
                && ["yes", "no", "yeah"].contains(&words.word(0)))
                || (words.len() == 1 && statements.len() > FEW_STATEMENTS);
            let bears = leans || at == 0 || is_deed || proposes || shared > 1;
            (bears && !is_bare_answer).then_some((score, at))
        })
        .collect();
    scored.sort_unstable();
    let best = || scored.iter().rev().take(3).map(|(_, at)| *at);
    let Some((at, words)) = best().find_map(|at| Some((at, statements[at].said(room)?))) else {
        let text = &statements[best().find(|&at| statements[at].list.items.is_empty())?].text;
        return (room >= 100 && leans).then(|| fit::shortened(text, room));
    };
    // What the question's own paragraph says last is the likeliest second.
    let own = statements.len().checked_sub(1).filter(|&last| {
        statements[last].at == paragraph && !Words::of(&statements[last].text).begin_with(&THIS)
    });
    let is_sure = !leans || statements.len() <= FEW_STATEMENTS;
    Some(if is_sure {
        words
    } else {
        widened(statements, at, words, own.into_iter().chain(best()), room)
    })
}

/// One statement may be the wrong guess, so what it leans on and the next best are said with it.
fn widened(
    statements: &[Statement],
    at: usize,
    words: String,
    best: impl Iterator<Item = usize>,
    room: usize,
) -> String {
    let leans = |at: usize| {
        let words = Words::of(&statements[at].text);
        at > 0 && (points_back(&words) || words.end_with(&THIS))
    };
    let left = fit::room_after(&words, room);
    let mut said = BTreeMap::from([(at, words)]);
    for other in leans(at).then(|| at - 1).into_iter().chain(best) {
        let is_placed = !leans(other)
            || statements[other].text.starts_with("So ")
            || other + 1 == at
            || said.contains_key(&(other - 1));
        let words = statements[other].told(left, true).filter(|_| is_placed && other != at);
        let is_whole = |it: &String| it.len() >= statements[other].text.len();
        if let Some(words) =
            words.filter(|it| is_whole(it) && Words::of(it).len() > 3 && !is_question(it))
        {
            said.insert(other, words);
            break;
        }
    }
    said.into_values().collect::<Vec<_>>().join(" ")
}

fn points_back(words: &Words) -> bool {
    words.begin_with(&POINTERS) || ["that", "that's"].contains(&words.word(2))
}

/// Enough of a word to match its other forms.
fn stem(word: &str) -> &str {
    &word[..word.floor_char_boundary(5)]
}

fn is_topic(stem: &str) -> bool {
    const COMMON: &str = "want would like this that these those them with shoul shall imple \
        prefe have what which make your from just";
    stem.len() >= 4 && !COMMON.split(' ').any(|common| common == stem)
}
