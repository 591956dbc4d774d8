//! Whether what a model says it said is the text that it was given.
//!
//! A transcript spells names and numbers its own way, so words may be respelled, joined or split.
//! None may be dropped or added.

mod numbers;
mod words;

use std::collections::BTreeSet;

use crate::language;
use words::{LONGEST_RUN, Tolerance};

/// With this many letters right, the model is reading and not replying.
const CONVINCING_LETTERS: usize = 12;
/// In a shorter text, any other spelling is another message.
const LETTERS_TO_RESPELL: usize = 6;
/// Far more than any piece, so that a model that runs on costs no more memory.
const LONGEST_TRANSCRIPT: usize = 16 * 1024;
/// Common in English, and not words of its neighbours.
const ENGLISH: [&str; 12] =
    ["the", "and", "are", "with", "that", "this", "not", "you", "it", "have", "were", "from"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// Too little has come, or its last words match nothing yet.
    TooSoon,
    Faithful,
    Strayed,
}

pub(super) struct Transcript {
    text: Vec<String>,
    tolerance: Tolerance,
    said: String,
    /// Each count of the text's words, and of the said, at which the two agree.
    agreed: BTreeSet<(usize, usize)>,
    pub(super) verdict: Verdict,
}

impl Transcript {
    /// With no `language`, the text is English if it looks so.
    pub(super) fn of(text: &str, language: Option<&str>) -> Self {
        let text = words::split(text);
        let looks_english =
            |word: &String| ENGLISH.contains(&&**word) || (word.len() > 5 && word.ends_with("ed"));
        let is_english = language
            .map_or_else(|| text.iter().any(looks_english), |code| language::base(code) == "en");
        let in_spelling = text.concat().chars().count() >= LETTERS_TO_RESPELL;
        let tolerance = Tolerance { in_spelling, in_numbers: !is_english };
        let agreed = [(0, 0)].into();
        Self { text, tolerance, said: String::new(), agreed, verdict: Verdict::TooSoon }
    }

    pub(super) fn add(&mut self, more: &str) {
        self.append(more);
        // The last word may be unfinished.
        let is_unfinished = |c: char| !c.is_whitespace() && !words::is_unspaced(c);
        let said = words::split(self.said.trim_end_matches(is_unfinished));
        let matched = self.align(&said);
        self.verdict = match said.len().saturating_sub(matched) {
            0 if said.concat().chars().count() >= CONVINCING_LETTERS => Verdict::Faithful,
            0..LONGEST_RUN => Verdict::TooSoon,
            _ => Verdict::Strayed,
        };
    }

    /// Takes the whole transcript in place of its parts.
    pub(super) fn end_as(&mut self, whole: &str) {
        self.said.clear();
        self.append(whole);
        self.end();
    }

    pub(super) fn end(&mut self) {
        let said = words::split(&self.said);
        self.agreed = [(0, 0)].into();
        self.align(&said);
        let is_whole = self.agreed.contains(&(self.text.len(), said.len()));
        self.verdict = if is_whole { Verdict::Faithful } else { Verdict::Strayed };
    }

    fn append(&mut self, more: &str) {
        self.said += &more[..more.floor_char_boundary(LONGEST_TRANSCRIPT - self.said.len())];
    }

    /// Carries the agreement on, and returns how many of the said words it covers.
    fn align(&mut self, said: &[String]) -> usize {
        let covered = |agreed: &BTreeSet<(usize, usize)>| agreed.iter().map(|it| it.1).max();
        let recent = covered(&self.agreed).unwrap_or_default().saturating_sub(LONGEST_RUN);
        let mut open: Vec<_> = self.agreed.iter().copied().filter(|it| it.1 >= recent).collect();
        while let Some((t, s)) = open.pop() {
            let (text, said) = (&self.text[t..], said.get(s..).unwrap_or_default());
            let forth = steps(text, said, self.tolerance).map(|run| (t + 1, s + run));
            let back = steps(said, text, self.tolerance).map(|run| (t + run, s + 1));
            open.extend(forth.chain(back).filter(|place| self.agreed.insert(*place)));
        }
        covered(&self.agreed).unwrap_or_default()
    }
}

/// Each number of the words of `other` that the first word of `one` can stand for.
fn steps(one: &[String], other: &[String], tolerance: Tolerance) -> impl Iterator<Item = usize> {
    (0..=other.len().min(LONGEST_RUN)).filter(move |&run| match one.first() {
        Some(word) if run == 0 => words::is_sign(word),
        Some(word) => words::are_alike(word, &other[..run], tolerance),
        None => false,
    })
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Faithful, Strayed, TooSoon};
    use super::*;

    const TEXT: &str = "Shall I rerun the 112 failing jay son checks?";

    fn verdict(text: &str, said: &str) -> Verdict {
        let mut transcript = Transcript::of(text, None);
        transcript.end_as(said);
        transcript.verdict
    }

    #[test]
    fn words_may_be_respelled_joined_or_split() {
        for (text, said) in [
            (TEXT, "shall I re-run the one hundred and twelve failing JSON checks"),
            (
                "The 3rd run, in 2024, gave a 404.",
                "The third run in twenty twenty-four gave a four oh four",
            ),
            (
                "It took 1,200 ms, up 1.5%.",
                "It took one thousand two hundred ms, up one point five percent.",
            ),
            ("Two colours don't match.", "2 colors do not match."),
            ("OK", "Okay."),
            ("23 Tests fehlgeschlagen.", "Dreiundzwanzig Tests fehlgeschlagen."),
            ("有23个测试失败。", "有二十三个测试，失败"),
        ] {
            assert_eq!(verdict(text, said), Faithful, "{said}");
        }
    }

    #[test]
    fn no_word_may_be_dropped_added_or_changed() {
        for (text, said) in [
            (TEXT, "Yes, please rerun them."),
            (TEXT, "Shall I rerun the 112"),
            (TEXT, "Shall I rerun the 112 failing JSON checks? Let me know!"),
            (TEXT, ""),
            ("The migration is not safe to run today.", "The migration is safe to run today."),
            ("The migration is safe.", "The migration is unsafe."),
            ("That move is legal.", "That move is illegal."),
            ("You can merge it.", "You can't merge it."),
            ("3 tests failed.", "Ninety tests failed."),
            ("3 tests failed.", "Most tests failed."),
            ("3 errors.", "No errors."),
            ("23 Tests fehlgeschlagen.", "24 Tests fehlgeschlagen."),
            ("No", "OK"),
        ] {
            assert_eq!(verdict(text, said), Strayed, "{said}");
        }
    }

    #[test]
    fn audio_is_vouched_for_only_while_the_words_agree() {
        let mut transcript = Transcript::of(TEXT, Some("en-GB"));
        let parts =
            ["Shall I re", "run the ", "one hundred ", "twelve ", "good ", &"on ".repeat(20)];
        let verdicts = parts.map(|part| {
            transcript.add(part);
            transcript.verdict
        });
        assert_eq!(verdicts, [TooSoon, Faithful, TooSoon, Faithful, TooSoon, Strayed]);
    }

    #[test]
    fn fuzz_any_transcript_gets_a_verdict_and_the_text_itself_is_faithful() {
        let texts = [
            "The build of v2.10 passed 1,204 tests at 9:30, for $4.50.",
            "构建通过了。Zwölf Prüfungen, 3rd of twenty-one.",
        ];
        vox_fuzz::check((vox_fuzz::text(texts), vox_fuzz::text(texts)), |(text, said)| {
            // No sentence is longer.
            let text = &text[..text.floor_char_boundary(300)];
            let mut transcript = Transcript::of(text, None);
            said.split_inclusive(' ').take(100).for_each(|delta| transcript.add(delta));
            transcript.end_as(&said);
            assert_ne!(transcript.verdict, Verdict::TooSoon);
            transcript.end_as(text);
            assert_eq!(transcript.verdict, Verdict::Faithful);
        });
    }
}
