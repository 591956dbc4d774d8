//! Turns a stream of text into whole clauses with no secret in them.

use vox_redact::{Redactor, Secret};

use crate::agent::blocks::Blocks;

/// A quotation that has gone on for longer is no value.
const LONGEST_QUOTED: usize = 400;
const LONGEST_CONTEXT: usize = 512;

pub(crate) struct Clauses {
    /// Values that may have a clause's end inside them.
    known: Vec<Secret>,
    redactor: Redactor,
    /// What has lately been let out, as it was written. It may announce a secret.
    context: String,
    waiting: String,
    blocks: Blocks,
    /// How much of the stream came before what is waiting.
    released: usize,
}

impl Clauses {
    pub(crate) fn new(mut known: Vec<Secret>, redactor: Redactor) -> Self {
        known.retain(|value| ends(value.expose()).next().is_some());
        Self {
            known,
            redactor,
            context: String::new(),
            waiting: String::new(),
            blocks: Blocks::default(),
            released: 0,
        }
    }

    pub(crate) fn feed(&mut self, delta: &str) -> Option<String> {
        self.waiting.push_str(delta);
        self.blocks.feed(delta);
        let between = self.blocks.between();
        let [from, to] = [between.start, between.end].map(|it| it.saturating_sub(self.released));
        let mut ends = ends(&self.waiting[..to]).rev().take_while(|end| *end >= from);
        let end = ends.find(|end| self.can_stop(&self.waiting[..*end]));
        drop(ends);
        self.release(end?)
    }

    /// All that is left, as the message is over.
    pub(crate) fn finish(&mut self) -> Option<String> {
        self.release(self.waiting.len())
    }

    /// False in what may prove to be the middle of a secret.
    fn can_stop(&self, text: &str) -> bool {
        let line = text.rsplit('\n').next().unwrap_or(text);
        let is_open = |quote: char| {
            line.matches(quote).count() % 2 == 1
                && line.rfind(quote).is_some_and(|at| line.len() - at < LONGEST_QUOTED)
        };
        let is_begun = |value: &str| ends(value).any(|end| text.ends_with(&value[..end]));
        !is_open('"') && !is_open('`') && !self.known.iter().any(|it| is_begun(it.expose()))
    }

    fn release(&mut self, end: usize) -> Option<String> {
        let clause: String = self.waiting.drain(..end).collect();
        self.released += end;
        let before = self.redactor.redact(&self.context).into_owned();
        self.context.push_str(&clause);
        let after = self.redactor.redact(&self.context);
        let same = after.chars().zip(before.chars()).take_while(|(one, other)| one == other);
        let new = after[same.map(|(it, _)| it.len_utf8()).sum()..].to_owned();
        // A clause that was changed may be part of a private key, which runs on for many lines.
        if new == clause && self.context.len() > LONGEST_CONTEXT {
            self.context = clause;
        }
        Some(new).filter(|new| !new.is_empty())
    }
}

/// Where each clause ends, with the blank that shows it.
fn ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices().filter_map(|(at, next)| {
        let is_end = "\n。，；！？".contains(next)
            || (next == ' ' && text[..at].ends_with(['.', ',', ';', ':', '!', '?', '…', '।']));
        is_end.then_some(at + next.len_utf8())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn letter_by_letter(text: &str, known: &[Secret]) -> Vec<String> {
        let mut clauses = Clauses::new(known.to_vec(), Redactor::new([]));
        let mut out: Vec<String> =
            text.chars().flat_map(|c| clauses.feed(&c.to_string())).collect();
        out.extend(clauses.finish());
        out
    }

    #[test]
    fn a_clause_comes_out_as_soon_as_it_is_whole() {
        let clauses = letter_by_letter("Yes, in main.rs at 3.14. 好。Next", &[]);
        assert_eq!(clauses, ["Yes, ", "in main.rs at 3.14. ", "好。", "Next"]);
    }

    #[test]
    fn code_and_tables_are_said_as_they_would_be_if_they_came_whole() {
        let said = |text: &str| {
            let sentences = vox_speakable::sentences(
                text,
                &vox_speakable::Lexicon::default(),
                &Redactor::new([]),
            );
            Vec::from_iter(sentences.into_iter().map(|it| it.text))
        };
        for text in [
            "~~~sh\nmake all\n~~~\n|a|b|\n|-|-|\n|1|2|",
            "Run this.\n\n```\nmake all; ls\n\nrm a. b\n```\nThen wait.",
            "````md\n```\ninner, too\n```\n````\nDone.",
            "See.\r\n\r\nName | Size\r\n--- | ---\r\na, b | 2. 5\r\n\r\nThat is all.",
            "See.\n\n> ```\n> one, two\n> ```\n\nDone.",
            "See.\n\n    one, two\n    three\n\nDone.",
            "```\nnever closed, at all\n",
        ] {
            let streamed = letter_by_letter(text, &[]).into_iter().flat_map(|it| said(&it));
            assert_eq!(Vec::from_iter(streamed), said(text), "{text}");
        }
        assert_eq!(letter_by_letter("Use `a | b`, then go.", &[]), ["Use `a | b`, ", "then go."]);
    }

    #[test]
    fn a_secret_is_caught_across_deltas_and_across_clauses() {
        let known = [Secret::new("sloe, gin fizz"), Secret::new("greengage")];
        let key = format!(
            "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----",
            "abc\n".repeat(200)
        );
        let cases = [
            ("It is greengage. Yes.", "It is a secret. Yes."),
            ("It is sloe, gin fizz. Or sloe, then.", "It is a secret. Or sloe, then."),
            ("The password is: hunter22. Yes.", "The password is: a secret. Yes."),
            (r#"Set password="horse, staple 9". Yes."#, r#"Set password="a secret". Yes."#),
            (&format!("See: {key}. Yes."), "See: a secret. Yes."),
        ];
        for (text, expected) in cases {
            assert_eq!(letter_by_letter(text, &known).concat(), expected);
        }
    }
}
