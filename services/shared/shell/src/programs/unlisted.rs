//! Programs of which nothing is known: a file that is run, or a name that is in no table.

use super::table;
use crate::danger::Danger;
use crate::has;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::{FED, RUNS_MORE, SCRIPT};
use crate::supplied::RUNS_WRITTEN;
use crate::word::Word;

impl Reader<'_> {
    /// Runs a file by its path.
    pub(super) fn file(&mut self, file: &Word, given: &[Word]) {
        let target = self.target(file, Access::Use);
        if self.has_downloaded {
            self.screen(SCRIPT);
            self.warn_of(Danger::Downloaded);
        } else if self.was_written(&target.path) {
            self.screen(RUNS_WRITTEN);
        } else if self.has_input {
            self.screen(FED);
        }
        let (said, mut dangers) = self.unlisted_arguments(given);
        dangers.extend(target.dangers);
        // A folder of that name holds a build.
        dangers
            .extend(Danger::suggested_by(&self.within_repo(&file.text).replace("/release/", "/")));
        let with = said.map(|said| format!(" with {said}")).unwrap_or_default();
        // Without an extension, its name could pass for that of a well-known program.
        let is_clear = target.path.extension().is_some() || file.text.contains("://");
        let kind = if is_clear { "" } else { "the file " };
        self.step(dangers, format!("run {kind}{}{with}{}", target.name, self.here()));
    }

    pub(super) fn unlisted(&mut self, name: &str, given: &[Word]) {
        // It may be a shell of some kind, or a wrapper, and what it is fed may be orders.
        if self.has_input {
            self.screen(FED);
        }
        if self.has_downloaded {
            self.warn(Danger::Downloaded, "pass a download to a program");
        }
        if given.iter().any(|word| table::runs_more(&word.text)) {
            self.screen(RUNS_MORE);
        }
        let (said, mut dangers) = self.unlisted_arguments(given);
        dangers.extend(Danger::suggested_by(name));
        let is_word = |word: &&Word| word.text.chars().all(|c| c.is_ascii_lowercase());
        let start = given.iter().take(2).take_while(is_word).map(|word| self.name(&word.text));
        let more = (!given.is_empty()).then(|| "with long arguments".to_owned());
        let start = start.chain(more).collect::<Vec<_>>().join(" ");
        let words = format!("run {} {}", self.name(name), said.unwrap_or(start));
        self.step(dangers, format!("{}{}", words.trim_end(), self.here()));
        // A program that is not known may still be a wrapper of one that is.
        self.find_dangers(given, given.len());
    }

    /// The program may run the project's code, or code in its arguments.
    fn unlisted_arguments(&mut self, given: &[Word]) -> (Option<String>, Vec<Danger>) {
        self.check_supplied();
        self.check_code_options(given);
        self.check_folder(Access::Use);
        self.whole(given)
    }

    /// Many programs take code after one of these letters.
    fn check_code_options(&self, given: &[Word]) {
        let is_code = |pair: &[Word]| {
            has("-c -e -E -x", &pair[0].text) && pair[1].text.contains([' ', '(', ';', '\n'])
        };
        if given.windows(2).any(is_code) {
            self.screen(SCRIPT);
        }
    }
}
