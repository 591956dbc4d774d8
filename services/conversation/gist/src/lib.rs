//! What is worth saying of an agent's reply: its closing question, or else its opening.

mod asking;
mod closing;
mod directive;

use vox_redact::Redactor;
use vox_speakable::{Kind, Paragraph};

use self::directive::Directive;

/// The part of a reply that its user should hear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gist {
    /// It ends on a question or a request.
    Question(String),
    Summary(String),
    /// It gives these words to be said, and needs no answer.
    Chosen(String),
    /// It has no words that can be spoken.
    Nothing,
    /// It asks not to be spoken.
    Skip,
}

impl Gist {
    pub fn of(reply: &str, max_chars: usize, redactor: &Redactor) -> Self {
        let paragraphs = vox_speakable::paragraphs(reply, redactor);
        let question = closing::question(&paragraphs, max_chars).or_else(|| {
            closing::question(
                &vox_speakable::paragraphs(closing::above_footer(reply)?, redactor),
                max_chars,
            )
        });
        match Directive::find(reply) {
            Some(Directive::Skip) => Self::Skip,
            Some(Directive::Say(text)) => {
                let own = vox_speakable::paragraphs(&text, redactor);
                let needs_answer =
                    question.is_some() || closing::question(&own, max_chars).is_some();
                let words = fit(own.iter().flat_map(|paragraph| &paragraph.sentences), max_chars);
                words
                    .map_or(Self::Nothing, if needs_answer { Self::Question } else { Self::Chosen })
            }
            None => question
                .map(Self::Question)
                .or_else(|| opening(&paragraphs, max_chars).map(Self::Summary))
                .unwrap_or(Self::Nothing),
        }
    }
}

/// The first sentences of any text, made speakable.
pub fn start_of(text: &str, max_chars: usize, redactor: &Redactor) -> Option<String> {
    opening(&vox_speakable::paragraphs(text, redactor), max_chars)
}

/// The first sentences. Headings and mentions of code count only where there is nothing else.
fn opening(paragraphs: &[Paragraph], max_chars: usize) -> Option<String> {
    let of_kinds = |kinds: &[Kind]| {
        let wanted = paragraphs.iter().filter(|paragraph| kinds.contains(&paragraph.kind));
        fit(wanted.flat_map(|paragraph| &paragraph.sentences), max_chars)
    };
    of_kinds(&[Kind::Prose, Kind::Item]).or_else(|| of_kinds(&[Kind::Heading]))
}

/// As many whole sentences as fit. A first one that is too long is cut at a clause or a word.
fn fit<'a>(sentences: impl IntoIterator<Item = &'a String>, max_chars: usize) -> Option<String> {
    let mut sentences = sentences.into_iter().map(|sentence| closed(sentence));
    let mut words = sentences.next()?;
    if words.chars().count() > max_chars {
        return Some(shortened(&words, max_chars));
    }
    for sentence in sentences {
        if words.chars().count() + 1 + sentence.chars().count() > max_chars {
            break;
        }
        words = format!("{words} {sentence}");
    }
    Some(words)
}

/// A statement keeps its start. A question keeps its end, which is where it asks.
fn shortened(sentence: &str, max_chars: usize) -> String {
    const CLAUSE_MARKS: [char; 5] = [',', ';', ':', '，', '、'];
    if asking::is_question(sentence) {
        let tail =
            &sentence[sentence.char_indices().nth_back(max_chars - 1).map_or(0, |(at, _)| at)..];
        let clause =
            tail.split_once(CLAUSE_MARKS).filter(|(_, rest)| rest.split_whitespace().count() > 3);
        return clause
            .or_else(|| tail.split_once(' '))
            .map_or(tail, |(_, rest)| rest)
            .trim()
            .into();
    }
    let head = &sentence[..sentence.char_indices().nth(max_chars - 1).map_or(0, |(at, _)| at)];
    let clause = head.rfind(CLAUSE_MARKS).filter(|at| *at > head.len() / 2);
    format!("{}.", &head[..clause.or_else(|| head.rfind(' ')).unwrap_or(head.len())])
}

/// A list item has no full stop, and would run into the next.
fn closed(sentence: &str) -> String {
    if sentence.ends_with(char::is_alphanumeric) { format!("{sentence}.") } else { sentence.into() }
}

#[cfg(test)]
mod tests;
