//! Names as plain words, which cannot end a sentence or be taken for markup.

use crate::letters::{SHORTHAND, in_letters, mark, runs};
use crate::parse::is_number;
use crate::reader::Reader;
use crate::reasons::{LONG_ARGUMENTS, NOT_KNOWN, ODD_CHARACTERS, SECRET};
use crate::word::UNKNOWN;

const MOST_WORDS_IN_NAME: usize = 14;
/// A longer run of letters is no word that a listener can follow.
const LONGEST_WORD: usize = 24;

impl Reader<'_> {
    /// A name is data, so a long one is cut short.
    pub(crate) fn name(&self, text: &str) -> String {
        let mut words = self.words_of(text);
        if words.len() > MOST_WORDS_IN_NAME {
            words.truncate(MOST_WORDS_IN_NAME / 2);
            words.push("and so on".into());
        }
        if words.is_empty() { "blank".into() } else { words.join(" ") }
    }

    pub(crate) fn words_of(&self, text: &str) -> Vec<String> {
        if self.is_secret(text) {
            self.screen(SECRET);
            return vec!["a secret".into()];
        }
        if text.contains(UNKNOWN) {
            self.screen(NOT_KNOWN);
            return vec!["something unknown".into()];
        }
        if !text.is_ascii() {
            self.screen(ODD_CHARACTERS);
            return vec!["an unusual name".into()];
        }
        let (mut words, mut rest) = (Vec::<String>::new(), text);
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
            let run = &rest[..length];
            if length == 0 {
                words.extend(mark(first).filter(|_| !"-_: ".contains(first)).map(String::from));
            } else if words.last().is_some_and(|last| last == "a hash")
                && run.len() >= 4
                && run.chars().all(|c| c.is_ascii_hexdigit())
            {
                // The further groups of a UUID.
            } else if is_hash(run) {
                words.push(if is_number(run) { "a long number" } else { "a hash" }.into());
            } else {
                words.extend(runs(run).map(|part| match part.len() {
                    1 => part.to_ascii_uppercase(),
                    _ if crate::has(SHORTHAND, &part.to_ascii_lowercase()) => in_letters(part),
                    7.. if is_number(part) => "a long number".into(),
                    2..=LONGEST_WORD => part.to_ascii_lowercase(),
                    _ => {
                        self.screen(LONG_ARGUMENTS);
                        "a long word".into()
                    }
                }));
            }
            rest = &rest[length.max(1)..];
        }
        words
    }

    /// Some secrets show only by what stands beside them, so the whole command is the judge.
    pub(crate) fn is_secret(&self, text: &str) -> bool {
        let was_removed = |left: &String| {
            text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| !left.contains(run))
        };
        self.redacted.as_ref().is_some_and(was_removed) || self.redactor.finds_secret_in(text)
    }
}

fn is_hash(run: &str) -> bool {
    run.len() >= 7
        && run.contains(|c: char| c.is_ascii_digit())
        && run.chars().all(|c| c.is_ascii_hexdigit())
}
