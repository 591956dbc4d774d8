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
mod unlisted;
mod wrappers;

use crate::danger::Danger;
use crate::has;
use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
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
                if has(TOOL_FOLDERS, folder.trim_start_matches("./")) && table::is_tool(name) =>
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
}
