//! The question or request that a reply ends on.

use vox_speakable::{Kind, Paragraph};

use super::asking::{self, asks, is_question};
use super::fit;

const LONGEST_FOOTER: usize = 120;

/// What the last paragraph asks. Options or a code block may follow it.
pub(super) fn question(paragraphs: &[Paragraph], max_chars: usize) -> Option<String> {
    let last = paragraphs
        .iter()
        .rposition(|paragraph| paragraph.kind != Kind::Mention && !is_option(paragraph));
    let Some(at) = last else { return listed_questions(paragraphs, false, max_chars) };
    let (before, lead, after) = (&paragraphs[..at], &paragraphs[at], &paragraphs[at + 1..]);

    // A heading such as "What changed?" introduces what follows it.
    let introduces = |sentence: &str| {
        lead.kind == Kind::Heading && !after.is_empty() && !asking::is_personal(sentence)
    };
    let Some(first) =
        lead.sentences.iter().position(|sentence| asks(sentence) && !introduces(sentence))
    else {
        let announced =
            lead.sentences.iter().any(|sentence| sentence.to_lowercase().contains("question"));
        return listed_questions(after, announced, max_chars);
    };
    let (earlier, asked) = lead.sentences.split_at(first);
    if is_answered_by_itself(asked) {
        return None;
    }
    let questions: Vec<&String> = asked.iter().filter(|sentence| asks(sentence)).collect();
    let context = context(&asked[0], earlier, before);
    let length: usize =
        context.iter().chain(&questions).map(|sentence| sentence.chars().count() + 1).sum();
    let context = context.into_iter().filter(|_| length <= max_chars + 1);
    fit(context.chain(questions).chain(options(after)), max_chars)
}

/// The reply less a short note under a rule at its end.
pub(super) fn above_footer(reply: &str) -> Option<&str> {
    reply
        .rsplit_once("\n\n---")
        .filter(|(_, footer)| footer.len() <= LONGEST_FOOTER)
        .map(|(above, _)| above)
}

/// "Approved?" means little without the sentence before it, nor "Pick one." without the list.
fn context<'a>(question: &str, earlier: &'a [String], before: &'a [Paragraph]) -> Vec<&'a String> {
    match earlier.last() {
        Some(sentence)
            if question.split_whitespace().count() <= 3 && question.chars().count() < 20 =>
        {
            vec![sentence]
        }
        None if asking::is_a_choice(question) => {
            let list_starts =
                before.iter().rposition(|paragraph| !is_option(paragraph)).map_or(0, |at| at + 1);
            options(&before[list_starts..]).collect()
        }
        _ => Vec::new(),
    }
}

/// A list asks if it ends on a question, or was announced as questions.
fn listed_questions(list: &[Paragraph], announced: bool, max_chars: usize) -> Option<String> {
    // List items are often fragments, such as "Confirm dialog fixed", so only a mark counts.
    let ends_on_one = list.last()?.sentences.iter().any(|sentence| is_question(sentence));
    fit(
        options(list).filter(|sentence| (announced || ends_on_one) && is_question(sentence)),
        max_chars,
    )
}

fn options(paragraphs: &[Paragraph]) -> impl Iterator<Item = &String> {
    paragraphs.iter().filter(|paragraph| is_option(paragraph)).flat_map(|option| &option.sentences)
}

/// A list item, or a paragraph that is labelled as one: "A. Keep it", "Option 2: drop it".
fn is_option(paragraph: &Paragraph) -> bool {
    let start = paragraph.sentences.first().map_or("", String::as_str);
    let mut label = start.strip_prefix("Option ").unwrap_or(start).chars();
    let is_labelled = label.next().is_some_and(|c| c.is_ascii_alphanumeric())
        && label.next().is_some_and(|c| ".:,)".contains(c))
        && label.next().is_none_or(|c| c == ' ');
    paragraph.kind == Kind::Item || (paragraph.kind == Kind::Prose && is_labelled)
}

/// "Why did it fail? The cache was stale." explains, and waits for nobody.
fn is_answered_by_itself(sentences: &[String]) -> bool {
    let [question, rest @ ..] = sentences else { return false };
    rest.first().is_some_and(|answer| asking::is_rhetorical(question, answer))
        && !rest.iter().any(|sentence| asks(sentence))
}
