//! A question, with what it takes to answer it.

use vox_speakable::{Kind, Paragraph, is_question};

use crate::asking;
use crate::closing::Asked;
use crate::context::{self, OPTIONS};
use crate::filler::without_filler;
use crate::fit::{self, room_after};
use crate::lead_in::is_lead_in;
use crate::list::{self, List};
use crate::words::{Phrases, Words};

static THIS: Phrases = Phrases::new("this|that");

/// The words for `asked`, within `max_chars`. Its context may take `stretch` more.
pub(crate) fn words(
    paragraphs: &[Paragraph],
    asked: &Asked,
    max_chars: usize,
    stretch: usize,
) -> String {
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
        let subject = context::of(&before, &first, room_after(&words, max_chars), stretch);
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
    // A cut may lose the very words that ask, so the stretch goes to them first.
    let whole = fit::closed(&first);
    let excess = fit::length(&whole).saturating_sub(max_chars);
    let (mut question, stretch) = match stretch.checked_sub(excess) {
        Some(left) => (whole, left),
        None => (fit::shortened(&whole, max_chars), stretch),
    };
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
    if let Some(options) =
        list.said("", '.', room + stretch.saturating_sub(1)).filter(|_| is_question(last) && !leads)
    {
        return format!("{question} {options}");
    }
    let context = takes_list.then(|| context::of(&before, &first, room, stretch)).flatten();
    let mut words = context.map_or(question.clone(), |context| format!("{context} {question}"));
    for other in others {
        if !fit::append(&mut words, &other, max_chars) {
            break;
        }
    }
    words
}
