//! Turns text into the symbols that a voice was trained on.
//!
//! English is built in, so the usual voices need nothing installed. Other languages go to the
//! system's `espeak-ng`, which is what their voices were trained with; building them all in
//! would add tens of megabytes to the daemon.

mod built_in;
mod program;

use std::path::Path;

use crate::Error;
use crate::config::{Config, PhonemeType};
use crate::phrases::{clause_mark, closing_mark};
use built_in::BuiltIn;
use program::Program;

pub(crate) enum Phonemizer {
    BuiltIn(BuiltIn),
    Program(Program),
    /// The voice reads letters, not phonemes.
    Letters,
}

/// The built-in phonemizer, for a voice that has no Piper configuration.
pub struct English(Phonemizer);

impl English {
    /// `accent` is eSpeak's name for it, such as `en-us`.
    pub fn new(accent: &str, scratch_dir: &Path) -> Result<Self, Error> {
        Ok(Self(Phonemizer::BuiltIn(BuiltIn::new(accent, scratch_dir)?)))
    }

    /// Gives words between spaces, ending in the phrase's own clause mark or `default_mark`.
    pub fn phonemize(&self, phrase: &str, default_mark: char) -> Result<String, Error> {
        self.0.phonemize(phrase, default_mark)
    }
}

impl Phonemizer {
    pub(crate) fn new(config: &Config, scratch_dir: &Path) -> Result<Self, Error> {
        let language = config.espeak_voice();
        let base = language.split(['-', '_', '+']).next().unwrap_or_default();
        Ok(match config.phoneme_type {
            PhonemeType::Text => Self::Letters,
            PhonemeType::Espeak if base.eq_ignore_ascii_case("en") => {
                Self::BuiltIn(BuiltIn::new(language, scratch_dir)?)
            }
            PhonemeType::Espeak => Self::Program(Program::find(language)?),
        })
    }

    /// Gives words between spaces, with their clause marks. A phrase with no mark of its own
    /// ends in `default_mark`, since voices were trained on whole clauses and trail off without.
    pub(crate) fn phonemize(&self, phrase: &str, default_mark: char) -> Result<String, Error> {
        let text = plain_text(phrase);
        let mut phonemes = match self {
            Self::BuiltIn(built_in) => without_notes(&built_in.phonemize(&text)?),
            Self::Program(program) => without_notes(&program.phonemize(&text)?),
            Self::Letters => text,
        };
        let is_trailing = |c: char| c.is_whitespace() || clause_mark(c).is_some();
        phonemes.truncate(phonemes.trim_end_matches(is_trailing).len());
        phonemes.push(closing_mark(phrase).unwrap_or(default_mark));
        Ok(phonemes)
    }
}

/// Removes what eSpeak would obey (`[[phonemes]]`, control codes) or pass through unread.
fn plain_text(phrase: &str) -> String {
    let mut text = String::with_capacity(phrase.len());
    for c in phrase.chars() {
        match clause_mark(c) {
            Some(mark) if mark != c => {
                text.truncate(text.trim_end().len());
                text.extend([mark, ' ']);
            }
            _ if c.is_control() || "[](){}_\"“”«»".contains(c) => text.push(' '),
            _ => text.push(c),
        }
    }
    text
}

/// Removes eSpeak's notes of a change of language, such as `(en)`, and the dots that it leaves
/// inside words, which a voice would take for full stops.
fn without_notes(phonemes: &str) -> String {
    let mut kept = String::with_capacity(phonemes.len());
    let mut chars = phonemes.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '(' => _ = chars.find(|&c| c == ')'),
            '.' if chars.peek().is_some_and(|next| next.is_alphabetic()) => kept.push(' '),
            _ => kept.push(c),
        }
    }
    kept
}
