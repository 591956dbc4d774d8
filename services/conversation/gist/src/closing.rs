//! The question or request that a reply ends on, or the need that it states.

use vox_speakable::{Kind, Paragraph, is_question};

use crate::asking::{self, asks};
use crate::lead_in::is_lead_in;
use crate::list::{self, is_item};

const LONGEST_FOOTER: usize = 120;
/// How many paragraphs of remarks may follow an offer that is still open.
const MOST_REMARKS: usize = 3;

/// Where a reply asks.
pub(crate) struct Asked<'a> {
    /// The paragraph, and the first sentence in it that asks.
    pub(crate) at: (usize, usize),
    /// There is at least one.
    pub(crate) questions: Vec<&'a str>,
}

pub(crate) fn find(paragraphs: &[Paragraph]) -> Option<Asked<'_>> {
    let mut prose = (0..paragraphs.len())
        .rev()
        .filter(|&at| paragraphs[at].kind != Kind::Mention && !is_item(&paragraphs[at]));
    let Some(last) = prose.next() else { return listed(paragraphs, 0, false) };
    let is_announced =
        paragraphs[last].sentences.iter().any(|it| it.to_lowercase().contains("question"));
    let closing = listed(paragraphs, last + 1, true)
        .filter(|_| is_announced)
        .or_else(|| in_paragraph(paragraphs, last, asks))
        .or_else(|| listed(paragraphs, last + 1, false));
    let offer =
        prose.take(MOST_REMARKS).find_map(|at| in_paragraph(paragraphs, at, asking::stays_open));
    match (offer, closing) {
        // "Or leave it?" finishes an earlier question.
        (Some(mut offer), Some(closing)) if closing.questions[0].starts_with("Or ") => {
            offer.questions.extend(closing.questions);
            Some(offer)
        }
        (Some(offer), Some(closing)) if asking::is_vague(closing.questions[0]) => Some(offer),
        (offer, closing) => closing.or(offer).or_else(|| need(paragraphs)),
    }
}

/// The last need that the reply states, wherever it stands.
fn need(paragraphs: &[Paragraph]) -> Option<Asked<'_>> {
    (0..paragraphs.len()).rev().find_map(|at| in_paragraph(paragraphs, at, asking::states_a_need))
}

/// The reply less a short note under a rule at its end.
pub(crate) fn above_footer(reply: &str) -> Option<&str> {
    reply
        .rsplit_once("\n\n---")
        .filter(|(_, footer)| footer.len() <= LONGEST_FOOTER)
        .map(|(above, _)| above)
}

fn in_paragraph(
    paragraphs: &[Paragraph],
    at: usize,
    counts: impl Fn(&str) -> bool,
) -> Option<Asked<'_>> {
    let Paragraph { kind, sentences, .. } = &paragraphs[at];
    // A heading such as "What changed?" introduces what follows it.
    let introduces = |sentence: &str| {
        *kind == Kind::Heading
            && at + 1 < paragraphs.len()
            && !asking::is_personal(sentence)
            && !asking::states_a_need(sentence)
    };
    let first = sentences.iter().position(|sentence| counts(sentence) && !introduces(sentence))?;
    let asked = &sentences[first..];
    let questions = asked.iter().map(String::as_str).filter(|it| asks(it)).map(list::unnumbered);
    let questions: Vec<_> = questions.collect();
    (!is_answered_by_itself(asked) && !questions.is_empty())
        .then_some(Asked { at: (at, first), questions })
}

/// A list asks if it ends on a question, or was announced as questions.
fn listed(paragraphs: &[Paragraph], start: usize, announced: bool) -> Option<Asked<'_>> {
    let list = &paragraphs[start..];
    // List items are often fragments, such as "Confirm dialog fixed", so only a mark counts.
    let ends_on_one = list.last()?.sentences.iter().any(|sentence| is_question(sentence));
    let sentences = list.iter().flat_map(|item| &item.sentences).map(String::as_str);
    let questions: Vec<_> = sentences.filter(|it| is_question(it) && !is_lead_in(it)).collect();
    ((announced || ends_on_one) && !questions.is_empty())
        .then_some(Asked { at: (start, 0), questions })
}

/// "Why did it fail? The cache was stale." explains, and waits for nobody.
fn is_answered_by_itself(sentences: &[String]) -> bool {
    let [question, rest @ ..] = sentences else { return false };
    is_question(question)
        && rest.first().is_some_and(|answer| asking::is_rhetorical(question, answer))
        && !rest.iter().any(|sentence| asks(sentence))
}
