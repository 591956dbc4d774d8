//! Finds what one program does with its arguments.

mod builtins;
mod files;
mod git;
mod github;
mod interpreters;
mod network;
mod quirks;
mod streams;
mod table;
mod wrappers;

pub(crate) use network::{host, is_local};

use crate::danger::Danger;
use crate::has;
use crate::paths::Access;
use crate::reader::{FED, NOT_KNOWN, Reader, SCRIPT};
use crate::supplied::RUNS_WRITTEN;
use crate::word::Word;

/// A program in one of these is the one that its name says.
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin";
/// Where a project keeps the tools that it has installed.
const TOOL_FOLDERS: &str = "node_modules/.bin .venv/bin venv/bin vendor/bin";
/// Launchers that a project keeps, and the tools that they stand for.
const LAUNCHERS: [(&str, &str); 3] =
    [("./gradlew", "gradle"), ("./mvnw", "mvn"), ("bin/rails", "rails")];

impl Reader<'_> {
    pub(crate) fn run(&mut self, words: &[Word]) {
        let Some((program, given)) = words.split_first() else { return };
        if !program.is_known() || (program.is_pattern && program.text != "[") {
            self.screen(NOT_KNOWN);
            let danger = self.has_downloaded.then_some(Danger::Downloaded);
            let words = danger.map_or("run a program that it picks as it runs", Danger::summary);
            return self.step(Vec::from_iter(danger), words);
        }
        let text = program.text.as_str();
        let launched = LAUNCHERS.iter().find(|launcher| launcher.0 == text);
        match (launched, text.rsplit_once('/')) {
            (_, None) => self.program(text, given),
            (_, Some((folder, name))) if has(SYSTEM_FOLDERS, folder) => {
                // It is no builtin, so it cannot move the shell.
                self.apart(|reader| reader.program(name, given));
            }
            _ if self.has_downloaded || !self.written.is_empty() => self.file(program, given),
            (Some((_, tool)), _) => self.program(tool, given),
            (_, Some((folder, name)))
                if has(TOOL_FOLDERS, folder.trim_start_matches("./")) && is_tool(name) =>
            {
                self.program(name, given);
            }
            _ => self.file(program, given),
        }
    }

    fn program(&mut self, name: &str, given: &[Word]) {
        // Some disks ignore case, so that `RM` is `rm`.
        // Some wrappers hand an odd name to a shell, and zsh takes `..` for a `cd`.
        let is_usual =
            |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.+:[".contains(c);
        if !name.chars().all(is_usual) || name.starts_with('-') || name == ".." {
            self.screen("its program has an unusual name");
        }
        let name = &name.to_ascii_lowercase();
        self.check_arguments(name, given);
        let is_known = self.builtin(name, given)
            || self.wrapper(name, given)
            || self.interpreter(name, given)
            || self.file_tool(name, given)
            || self.stream_tool(name, given)
            || self.network_tool(name, given)
            || (name == "git" && self.git(given))
            || (name == "gh" && self.github_api(given))
            || self.listed(name, given);
        if !is_known {
            self.unlisted(name, given);
        }
    }

    /// Runs a file by its path.
    fn file(&mut self, file: &Word, given: &[Word]) {
        let target = self.target(file, Access::Use);
        if self.has_downloaded {
            self.screen(SCRIPT);
            self.warn(Danger::Downloaded, Danger::Downloaded.summary());
        } else if self.was_written(&target.path) {
            self.screen(RUNS_WRITTEN);
        } else if self.has_input {
            self.screen(FED);
        }
        self.check_supplied();
        self.check_code_options(given);
        self.check_folder(Access::Use);
        let (said, mut dangers) = self.whole(given);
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

    fn unlisted(&mut self, name: &str, given: &[Word]) {
        // It may be a shell of some kind, or a wrapper, and what it is fed may be orders.
        if self.has_input {
            self.screen(FED);
        }
        if self.has_downloaded {
            self.warn(Danger::Downloaded, "pass a download to a program");
        }
        if given.iter().any(|word| table::runs_more(&word.text)) {
            self.screen(crate::reader::RUNS_MORE);
        }
        self.check_supplied();
        self.check_code_options(given);
        self.check_folder(Access::Use);
        let (said, mut dangers) = self.whole(given);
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

    /// Many programs take code after one of these letters.
    fn check_code_options(&self, given: &[Word]) {
        let is_code = |pair: &[Word]| {
            has("-c -e -E -x", &pair[0].text) && pair[1].text.contains([' ', '(', ';', '\n'])
        };
        if given.windows(2).any(is_code) {
            self.screen(SCRIPT);
        }
    }

    /// Says only the dangers of a well-known program, if one is among the first `reach` words.
    pub(crate) fn find_dangers(&mut self, given: &[Word], reach: usize) {
        let wrapped =
            given.iter().take(reach).position(|word| has(wrappers::OFTEN_WRAPPED, &word.text));
        if let Some(at) = wrapped.filter(|_| !self.is_spent()) {
            let from = self.steps.len();
            self.apart(|reader| reader.run(&given[at..]));
            let found = self.steps.split_off(from);
            self.steps.extend(found.into_iter().filter(|step| !step.dangers.is_empty()));
        }
    }

    /// " in web", if the shell stands in a folder below the top of the repo.
    fn here(&self) -> String {
        let inner = self.folders.first().and_then(|folder| folder.strip_prefix(&self.root).ok());
        let name = inner.and_then(|inner| inner.file_name()?.to_str());
        name.map(|name| format!(" in {}", self.name(name))).unwrap_or_default()
    }
}

fn is_tool(name: &str) -> bool {
    table::is_tool(name) || name.starts_with("python")
}
