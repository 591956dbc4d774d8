//! A question, with what it takes to answer it.

use vox_speakable::{Kind, Paragraph, is_question};

use crate::closing::Asked;
use crate::filler::without_filler;
use crate::fit::{self, room_after};
use crate::list::{self, List};
use crate::statements::{self, Statement, is_lead_in};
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
    both",
);
static THIS: Phrases = Phrases::new("this|that");
static OPTIONS: Phrases = Phrases::new(
    "option|options|alternative|alternatives|approaches|ways|choices|either|fixes|solutions|could",
);

/// The words for `asked`, within `max_chars`.
pub(crate) fn words(paragraphs: &[Paragraph], asked: &Asked, max_chars: usize) -> String {
    let (at, sentence) = asked.at;
    let mut before = paragraphs[..=at].to_vec();
    before[at].sentences.truncate(sentence);
    let first = asked.questions.first().copied().unwrap_or_default();
    let first = without_filler(first).unwrap_or_else(|| first.into());
    let last = asked.questions.last().copied().unwrap_or_default();

    let takes_list = paragraphs[at].kind != Kind::Item;
    // A list under "That would mean:" holds no options.
    let has_own_lead_in = paragraphs[at]
        .sentences
        .last()
        .is_some_and(|it| is_lead_in(it) && !asking::asks(it) && !Words::of(it).have(&OPTIONS));
    let list =
        List::at_start_of(if takes_list && !has_own_lead_in { &paragraphs[at + 1..] } else { &[] });
    let is_heading = paragraphs[at].kind == Kind::Heading && !is_question(&first);
    let leads = is_lead_in(&first) || is_heading;
    let lead =
        if is_heading { format!("{}:", first.trim_end_matches(['.', ':'])) } else { first.clone() };
    let end = if leads && asking::is_an_offer(&first) { '?' } else { '.' };
    let points_back = Words::of(&first).have_in(0..3, &THIS);
    if points_back && let Some(words) = list.said(&lead, end, max_chars * 3 / 5) {
        let statements = statements::of(&before);
        let subject = subject(&statements, &first, room_after(&words, max_chars));
        return subject.map_or(words.clone(), |subject| format!("{subject} {words}"));
    }
    if (leads || asked.questions.len() == 1)
        && let Some(mut words) = list.said(&lead, end, max_chars)
    {
        if asked.questions.len() > 1 {
            fit::append(&mut words, last, max_chars);
        }
        return words;
    }
    // "What I need from you:" may be finished by a paragraph.
    let next = paragraphs.get(at + 1).filter(|next| leads && next.kind != Kind::Mention);
    let first = next.map_or(first, |next| format!("{lead} {}", list::title(next)));
    let mut question = fit::shortened(&fit::closed(&first), max_chars);
    if is_lead_in(&first) && end == '?' {
        question.pop();
        question.push('?');
    }

    // "Or shall I wait?" is half of the question, and so comes before any context.
    let mut others = asked.questions.iter().skip(1).map(|it| fit::closed(it)).peekable();
    let is_alternative = |it: &String| Words::of(it).word(0) == "or" || fit::length(it) < 40;
    while let Some(other) = others.next_if(is_alternative) {
        let brief = fit::by_clauses(&other, room_after(&question, max_chars));
        if !brief.is_some_and(|it| fit::append(&mut question, &it, max_chars)) {
            break;
        }
    }
    let room = room_after(&question, max_chars);
    if let Some(options) = list.said("", '.', room).filter(|_| is_question(last) && !leads) {
        return format!("{question} {options}");
    }
    let context = takes_list.then(|| context(&before, &first, room)).flatten();
    let mut words = context.map_or(question.clone(), |context| format!("{context} {question}"));
    for other in others {
        if !fit::append(&mut words, &other, max_chars) {
            break;
        }
    }
    words
}

/// What to say before `question`: the option that it names, its options, or its subject.
fn context(before: &[Paragraph], question: &str, room: usize) -> Option<String> {
    let statements = statements::of(before);
    // "Option 1 is cleaner. Shall I do that?" names its option a sentence early.
    let favourite = statements.last().filter(|_| {
        asking::leans_on_context(question)
            && !asking::is_a_choice(question)
            && !question.contains("ption ")
    });
    named_option(before, &statements, question, room)
        .or_else(|| named_option(before, &statements, &favourite?.text, room))
        .or_else(|| asking::is_a_choice(question).then(|| options(before, &statements, room))?)
        .or_else(|| {
            let is_needed = asking::leans_on_context(question)
                || asking::is_a_choice(question)
                || statements.len() > FEW_STATEMENTS;
            is_needed.then(|| subject(&statements, question, room))?
        })
}

fn named_option(
    before: &[Paragraph],
    statements: &[Statement],
    question: &str,
    room: usize,
) -> Option<String> {
    let (_, rest) = question.split_once("Option ").or_else(|| question.split_once("option "))?;
    let mut chars = rest.chars();
    let name = chars.next().filter(|_| !chars.next().is_some_and(char::is_alphanumeric))?;
    let is_explained = rest.contains('(') || rest.contains(" or ");
    // A numbered list is of options only if it was announced so.
    let lists = statements.iter().filter(|it| Words::of(&it.text).have(&OPTIONS));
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
        _ if items.len() > 1 => &List { items, span: 0 },
        _ => &lists().next()?.list,
    };
    list.said("", '.', room)
}

/// The statement that a question is most likely about.
fn subject(statements: &[Statement], question: &str, room: usize) -> Option<String> {
    let asked = Words::of(question);
    let topics: Vec<&str> =
        (0..asked.len()).map(|at| stem(asked.word(at))).filter(|it| is_topic(it)).collect();
    let leans = asking::leans_on_context(question) || asking::is_a_choice(question);
    let outcome = summary::outcome(statements);
    let mut scored: Vec<_> = (statements.iter().enumerate())
        .filter_map(|(at, statement)| {
            let words = Words::of(&statement.text);
            let distance = statements.len() - 1 - at;
            let is_shared =
                |topic: &&&str| (0..words.len()).any(|at| stem(words.word(at)) == **topic);
            let is_deed = Some(at) == outcome && summary::weight(&statement.text) > 0;
            let shared = topics.iter().filter(is_shared).take(2).count();
            let proposes = words.have(&PROPOSALS) || statement.is_proposed;
            let points_back =
                words.begin_with(&POINTERS) || ["that", "that's"].contains(&words.word(2));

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
    let best = || scored.iter().rev().take(3).map(|(_, at)| &statements[*at]);
    best().find_map(|statement| statement.said(room)).or_else(|| {
        let text = &best().find(|it| it.list.items.is_empty())?.text;
        (room >= 60 && leans).then(|| fit::shortened(text, room))
    })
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
