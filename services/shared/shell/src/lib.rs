//! Reads a shell command into what it does, and decides how a voice may approve it.
//!
//! The command is parsed (`parse`) and walked (`walk`), its words are expanded (`expand`), and each
//! program is looked up (`programs`). The steps that this finds become one clause (`notice`).
//! A command inside another is read through the callbacks in `reader::Nested`.
//! Nothing is run, and nothing is read but through [`Place`].

mod address;
mod arguments;
mod danger;
mod expand;
mod found;
mod letters;
mod names;
mod notice;
mod options;
mod parse;
mod path_names;
mod paths;
mod programs;
mod reader;
mod reasons;
mod redirects;
mod say;
mod search;
mod spelling;
mod step;
mod supplied;
mod targets;
#[cfg(test)]
mod tests;
mod variables;
mod walk;
mod word;

use std::path::{Path, PathBuf};

pub use spelling::spelled;
use vox_redact::Redactor;

use self::reader::{Nested, Reader};

/// Where a command would run.
pub struct Place<'a> {
    /// The top of the repo.
    pub root: &'a Path,
    /// Where the shell stands.
    pub folder: &'a Path,
    /// An absolute path with its links followed. Its last steps need not exist. `None` if it
    /// cannot be told.
    pub real: &'a dyn Fn(&Path) -> Option<PathBuf>,
    /// Whether anything is at an absolute path. It tells creating from overwriting, and a branch
    /// from a file.
    pub exists: &'a dyn Fn(&Path) -> bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// Follows "shop wants to ". It holds only ASCII letters, digits, spaces and commas.
    pub wish: String,
    pub approval: Approval,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Approval {
    Yes,
    /// What follows "confirm". It names the worst danger.
    Phrase(String),
    /// Why a voice may not approve, such as "it runs a script".
    Screen(String),
}

pub fn read(command: &str, place: &Place, redactor: &Redactor) -> Reading {
    if command.len() > parse::LONGEST {
        return Reading {
            wish: "run a very long command".into(),
            approval: Approval::Screen(parse::TOO_LONG.into()),
        };
    }
    let nested = Nested {
        script: |reader, text| reader.script(text),
        run: |reader, words| reader.run(words),
    };
    let mut reader = Reader::new(command, place, redactor, nested);
    if command.contains(|c| vox_redact::is_control(c) && c != '\n' && c != '\t') {
        reader.screen(reasons::ODD_CHARACTERS);
    }
    reader.script(command);
    notice::reading(reader.steps, reader.reason.get(), redactor)
}

/// What follows "confirm" for a tool of which only its name and arguments are known.
pub fn phrase_for_words(words: &str) -> Option<&'static str> {
    danger::Danger::suggested_by(words).min().map(danger::Danger::phrase)
}

/// The same for reading a file, whose path is absolute only if it is outside the repo.
pub fn phrase_for_reading(path: &str) -> Option<&'static str> {
    let secret = vox_redact::is_secret_file(path).then_some(danger::Danger::Secrets);
    secret.or(path.starts_with('/').then_some(danger::Danger::Outside)).map(danger::Danger::phrase)
}

/// Whether `word` is in a list of words separated by spaces.
fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
