//! What is worth saying of an agent's reply: what it asks or else its outcome, and any bad news.

mod asides;
mod asking;
mod bad_news;
mod closing;
mod context;
mod directive;
mod filler;
mod fit;
mod lead_in;
mod list;
mod places;
mod question;
mod statements;
mod summary;
mod weight;
mod words;

use vox_redact::Redactor;
use vox_speakable::{Kind, Paragraph};

use self::bad_news::News;
use self::directive::Directive;
use self::fit::fit;
use self::statements::Statement;
use self::words::Words;

/// How many characters bad news and the context of a question may add to `max_chars`.
pub const STRETCH: usize = 300;

/// The part of a reply that its user should hear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gist {
    /// It ends on a question or a request, or says that it needs something.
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
    /// The words are within `max_chars`, or [`STRETCH`] more for bad news or a question's context.
    pub fn of(reply: &str, max_chars: usize, redactor: &Redactor) -> Self {
        Self::of_in(reply, None, max_chars, redactor)
    }

    /// [`Gist::of`] for a reply in a known language. With `None` it is found from the text.
    pub fn of_in(
        reply: &str,
        language: Option<&str>,
        max_chars: usize,
        redactor: &Redactor,
    ) -> Self {
        let read =
            |text: &str| with_labels_joined(vox_speakable::paragraphs_in(text, language, redactor));
        let paragraphs = read(reply);
        let ask = |stretch: usize| {
            let ask = |paragraphs: &[Paragraph]| {
                Some(question::words(paragraphs, &closing::find(paragraphs)?, max_chars, stretch))
            };
            ask(&paragraphs).or_else(|| ask(&read(closing::above_footer(reply)?)))
        };
        match Directive::find(reply) {
            Some(Directive::Skip) => Self::Skip,
            Some(Directive::Say(text)) => {
                let own = read(&text);
                let needs_answer = ask(0).is_some() || closing::find(&own).is_some();
                let words = fit(own.iter().flat_map(|paragraph| &paragraph.sentences), max_chars);
                words
                    .map_or(Self::Nothing, if needs_answer { Self::Question } else { Self::Chosen })
            }
            None => {
                // A secret may span lines, so it goes before the reply is taken apart.
                let results = bad_news::in_results(&redactor.redact(reply));
                let said = |line: &String| Some(read(line).into_iter().next()?.sentences.join(" "));
                let results = results.iter().filter_map(said).collect();
                let statements = statements::of(&paragraphs);
                let news = bad_news::find(&paragraphs, summary::is_report(&statements), results);
                match ask(bad_news::room_left(&news).min(max_chars / 2)) {
                    Some(question) => {
                        Self::Question(joined([&bad_news::beyond(&news, &question), &question]))
                    }
                    None => summarised(&paragraphs, &statements, &news, max_chars)
                        .map_or(Self::Nothing, Self::Summary),
                }
            }
        }
    }
}

/// Whether a summary tells of something that failed or was not done.
pub fn is_bad_news(summary: &str, redactor: &Redactor) -> bool {
    !bad_news::find(&vox_speakable::paragraphs(summary, redactor), true, Vec::new()).is_empty()
}

/// The first sentences of any text, made speakable.
pub fn start_of(text: &str, max_chars: usize, redactor: &Redactor) -> Option<String> {
    let paragraphs = vox_speakable::paragraphs(text, redactor);
    // Headings count only where there is nothing else.
    let of_kinds = |kinds: &[Kind]| fit(sentences_of(&paragraphs, kinds), max_chars);
    of_kinds(&[Kind::Prose, Kind::Item]).or_else(|| of_kinds(&[Kind::Heading]))
}

fn sentences_of<'a>(
    paragraphs: &'a [Paragraph],
    kinds: &[Kind],
) -> impl Iterator<Item = &'a String> {
    let wanted = paragraphs.iter().filter(|paragraph| kinds.contains(&paragraph.kind));
    wanted.flat_map(|paragraph| &paragraph.sentences)
}

/// The summary, whose lesser statements give way to bad news.
fn summarised(
    paragraphs: &[Paragraph],
    statements: &[Statement],
    news: &[News],
    max_chars: usize,
) -> Option<String> {
    let mut said = summary::of(statements, max_chars);
    let mut unsaid = bad_news::beyond(news, &said.join(" "));
    while said.len() > 1 && fit::length(&joined([&said.join(" "), &unsaid])) > max_chars {
        said.pop();
        unsaid = bad_news::beyond(news, &said.join(" "));
    }
    // With no outcome to lead, the bad news is the outcome.
    let (said, has_outcome) = (said.join(" "), summary::outcome(statements).is_some());
    let words = joined(if has_outcome { [&said, &unsaid] } else { [&unsaid, &said] });
    if !words.is_empty() {
        return Some(words);
    }
    // A reply that is only "OK." or only a title has nothing better to say.
    let is_bare = matches!(paragraphs, [only] if only.sentences.len() == 1
        && !filler::is_narration(&Words::of(&only.sentences[0])));
    let kinds: &[Kind] = if is_bare { &[Kind::Prose, Kind::Heading] } else { &[Kind::Heading] };
    let whole = sentences_of(paragraphs, kinds).filter(|it| !lead_in::is_lead_in(it));
    fit(whole.filter(|it| is_bare || filler::without_filler(it).is_some()).take(1), max_chars)
}

fn joined(parts: [&str; 2]) -> String {
    parts.join(" ").trim().into()
}

/// The full stop in "A. Keep it" and "2. Drop it" ends no sentence.
fn with_labels_joined(mut paragraphs: Vec<Paragraph>) -> Vec<Paragraph> {
    for Paragraph { sentences, .. } in &mut paragraphs {
        if let [label, rest, ..] = &mut sentences[..]
            && let [mark @ (b'A'..=b'H' | b'1'..=b'9'), b'.'] = label.as_bytes()
        {
            *rest = format!("{}: {rest}", char::from(*mark));
            sentences.remove(0);
        }
    }
    paragraphs
}

#[cfg(test)]
mod tests;
