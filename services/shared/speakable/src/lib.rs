//! Turns what an agent writes into what a person would say.
//!
//! Text passes through these steps, each linear in its length: secrets, terminal codes, Markdown,
//! emoji, sentence ends, words, sentence length, and last the lexicon.

mod emoji;
mod language;
mod length;
mod lexicon;
mod markdown;
mod question;
mod script;
mod split;
mod terminal;
#[cfg(test)]
mod tests;
mod verdict;
mod vibe;
mod words;

pub use language::{language, without_lead_in};
pub use lexicon::{Lexicon, Problem};
pub use question::is_question;
pub use verdict::{Verdict, is_a_phrase, verdict};
use vox_redact::Redactor;

/// One unit of synthesis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// The speakable words, as shown to the user.
    pub text: String,
    /// The same words with the lexicon's respellings, for the voice.
    pub spoken: String,
}

/// One block of a message, as speakable sentences. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paragraph {
    pub kind: Kind,
    /// How many lists it is inside.
    pub depth: usize,
    pub sentences: Vec<String>,
}

/// What a paragraph was in the Markdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prose,
    Heading,
    Item,
    /// The phrase that stands for a code block or a table.
    Mention,
}

/// The sentences to say for `markdown`. Empty if it holds nothing to pronounce.
pub fn sentences(markdown: &str, lexicon: &Lexicon, redactor: &Redactor) -> Vec<Sentence> {
    sentences_in(markdown, None, lexicon, redactor)
}

/// [`sentences`] in a known language, such as `de` or `pt_BR`. With `None` it is found from the text.
pub fn sentences_in(
    markdown: &str,
    language: Option<&str>,
    lexicon: &Lexicon,
    redactor: &Redactor,
) -> Vec<Sentence> {
    paragraphs_in(markdown, language, redactor)
        .into_iter()
        .flat_map(|paragraph| paragraph.sentences)
        .map(|text| Sentence { spoken: lexicon.respell(&text), text })
        .collect()
}

/// The same words as [`sentences`], grouped as they were written.
pub fn paragraphs(markdown: &str, redactor: &Redactor) -> Vec<Paragraph> {
    paragraphs_in(markdown, None, redactor)
}

/// The same words as [`sentences_in`], grouped as they were written.
pub fn paragraphs_in(
    markdown: &str,
    language: Option<&str>,
    redactor: &Redactor,
) -> Vec<Paragraph> {
    let source = terminal::visible(&redactor.redact(markdown));
    let blocks = markdown::blocks(&redactor.redact(&source));
    let language = language
        .and_then(|code| code.split(['-', '_', '+']).next())
        .filter(|code| !code.is_empty())
        .or_else(|| language_of(&blocks))
        .filter(|code| !code.eq_ignore_ascii_case("en"));
    let mut paragraphs: Vec<_> = blocks
        .into_iter()
        .map(|block| Paragraph {
            kind: block.kind,
            depth: block.depth,
            sentences: block_sentences(&block, language, redactor),
        })
        .filter(|paragraph| !paragraph.sentences.is_empty())
        .collect();
    close_sentences(&mut paragraphs);
    paragraphs
}

/// `markdown` as it was written, less its secrets and terminal codes. Empty if markup may hide part of a secret.
pub fn without_secrets(markdown: &str, redactor: &Redactor) -> String {
    let source = redactor.redact(&terminal::visible(&redactor.redact(markdown))).into_owned();
    let hides_one = |block: &markdown::Block| {
        let text = terminal::visible(&block.text);
        redactor.finds_secret_in(&text)
            || redactor.finds_secret_in(&emoji::remove(&vibe::without_tags(&text)))
    };
    if markdown::blocks(&source).iter().any(hides_one) { String::new() } else { source }
}

/// Builds what is otherwise built on first use, so that a daemon's first request does not pay.
pub fn warm_up() {
    sentences("The password is ready in 5 ms.", &Lexicon::default(), &Redactor::new([]));
}

/// Other scripts are told sentence by sentence, as a Latin one among them gets another voice.
fn language_of(blocks: &[markdown::Block]) -> Option<&'static str> {
    let prose = blocks.iter().filter(|block| block.kind != Kind::Mention);
    let sample: String =
        prose.flat_map(|block| block.text.chars().chain(['\n'])).take(language::SAMPLE).collect();
    language(&sample).filter(|_| !script::is_foreign(without_lead_in(&sample)))
}

/// `language` is `None` for English.
fn block_sentences(
    block: &markdown::Block,
    language: Option<&str>,
    redactor: &Redactor,
) -> Vec<String> {
    // Entities can spell control characters, and taking out markup or emoji can rejoin a key.
    let text =
        emoji::remove(&vibe::without_tags(&redactor.redact(&terminal::visible(&block.text))));
    let mut number = block.number;
    let mut sentences = Vec::new();
    for written in split::sentences(&redactor.redact(&text), language) {
        let mut said = words::say(written, language.is_some() && !language::is_english(written));
        if let Some(number) = number.take_if(|_| said.contains(char::is_alphanumeric)) {
            said = format!("{number}: {said}");
        }
        let pieces = length::pieces(&said).filter(|piece| piece.contains(char::is_alphanumeric));
        sentences.extend(pieces.map(str::to_owned));
    }
    sentences
}

/// Gives a full stop to what only the layout ended, so that it stays a sentence once joined to
/// the next. The last words of plain prose are left as written.
fn close_sentences(paragraphs: &mut [Paragraph]) {
    let count = paragraphs.len();
    for (index, paragraph) in paragraphs.iter_mut().enumerate() {
        let ends_the_text = index + 1 == count && paragraph.kind == Kind::Prose;
        if let Some(last) = paragraph.sentences.last_mut()
            && !ends_the_text
            && last.ends_with(|c: char| c.is_alphanumeric() || c == ')')
            && !script::is_foreign(last)
        {
            last.push('.');
        }
    }
}

/// Splits after the longest prefix whose characters all pass `keep`.
fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

/// Whether `word` is in a list of words separated by spaces, in any ASCII case.
fn is_among(word: &str, list: &str) -> bool {
    word.len() <= 16
        && list.as_bytes().split(|&b| b == b' ').any(|w| w.eq_ignore_ascii_case(word.as_bytes()))
}
