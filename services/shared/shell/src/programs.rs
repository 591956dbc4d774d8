//! Finds what one program does with its arguments.

mod files;
mod git;
mod github;
mod interpreters;
mod network;
mod streams;
mod table;
mod wrappers;

pub(crate) use network::{host, is_local};

use crate::danger::Danger;
use crate::has;
use crate::paths::Access;
use crate::reader::{FED, NOT_KNOWN, Reader, SCRIPT};
use crate::word::Word;

/// A program in one of these is the one that its name says.
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin";
/// Where a project keeps the tools that it has installed.
const TOOL_FOLDERS: &str = "node_modules/.bin .venv/bin venv/bin vendor/bin";
/// Launchers that a project keeps, and the tools that they stand for.
const LAUNCHERS: [(&str, &str); 3] =
    [("./gradlew", "gradle"), ("./mvnw", "mvn"), ("bin/rails", "rails")];
/// These change how the shell reads what follows.
const SHELL_CHANGERS: &str = "alias unalias trap shopt setopt unsetopt enable hash builtin declare \
    typeset local readonly let mapfile readarray getopts bind fc zmodload autoload emulate popd \
    repeat foreach noglob nocorrect print integer float functions vared";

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
            (_, Some((folder, name))) if has(SYSTEM_FOLDERS, folder) => self.program(name, given),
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
        if name.contains(|c: char| c.is_ascii_uppercase()) || name.starts_with('-') {
            self.screen("its program has an unusual name");
        }
        let name = &name.to_ascii_lowercase();
        // kubectl joins a kind to a name, as in `secret/db`.
        let bare = given
            .iter()
            .flat_map(|word| word.text.split(|c| name == "kubectl" && "/,.".contains(c)));
        let bare =
            bare.filter(|text| text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)));
        if vox_redact::prints_secret(&bare.fold(name.clone(), |line, word| line + " " + word)) {
            self.warn(Danger::Secrets, "show a secret");
        }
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

    fn builtin(&mut self, name: &str, given: &[Word]) -> bool {
        let texts = || given.iter().map(|word| word.text.as_str());
        match (name, given) {
            ("cd", []) => self.change_folder(&Word::plain("~")),
            ("cd" | "pushd", [to]) => self.change_folder(to),
            ("cd" | "pushd" | "chdir", _) => self.change_folder(&Word::unknown()),
            ("printf", [first, ..]) if first.text.starts_with("-v") || !first.is_known() => {
                self.screen(NOT_KNOWN);
            }
            ("echo" | "printf" | "true" | "false" | ":" | "exit" | "break" | "continue", _)
            | ("sleep" | "wait" | "seq" | "tr" | "basename" | "dirname", _) => {}
            ("test" | "[", _) => self.check_for_subscripts(given),
            ("set", [_, ..]) if texts().all(is_harmless_shell_option) => {}
            ("export", [_, ..]) if texts().all(|text| !text.starts_with('-')) => {
                for setting in given {
                    if !setting.text.split('=').next().is_some_and(|it| Word::plain(it).is_known())
                    {
                        self.screen(NOT_KNOWN);
                    }
                    self.setting(setting, true);
                }
            }
            ("read", _) if texts().all(|text| text == "-r" || !text.starts_with('-')) => {
                texts().filter(|text| *text != "-r").for_each(|name| self.forget(name));
            }
            ("unset", _) if texts().all(|text| !text.starts_with('-')) => {
                texts().for_each(|name| self.forget(name));
            }
            ("set" | "export", []) => self.warn(Danger::Secrets, "show every variable"),
            _ if has(SHELL_CHANGERS, name) || has("set export read unset", name) => {
                self.screen("it changes how the shell works");
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Runs a file by its path.
    fn file(&mut self, file: &Word, given: &[Word]) {
        let target = self.target(file, Access::Use);
        if self.has_downloaded {
            self.screen(SCRIPT);
            self.warn(Danger::Downloaded, Danger::Downloaded.summary());
        } else if self.was_written(&target.path) {
            self.screen("it runs a file that it writes");
        } else if self.has_input {
            self.screen(FED);
        }
        self.check_folder(Access::Use);
        let (said, mut dangers) = self.whole(given);
        dangers.extend(target.dangers);
        dangers.extend(Danger::suggested_by(file.text.rsplit('/').next().unwrap_or_default()));
        let with = said.map(|said| format!(" with {said}")).unwrap_or_default();
        // Without an extension, its name could pass for that of a well-known program.
        let kind = if target.path.extension().is_some() { "" } else { "the file " };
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

fn is_harmless_shell_option(text: &str) -> bool {
    let flags = text.strip_prefix(['-', '+']).filter(|flags| !flags.is_empty());
    has("pipefail errexit nounset", text)
        || flags.is_some_and(|flags| flags.chars().all(|flag| "euxo".contains(flag)))
}
