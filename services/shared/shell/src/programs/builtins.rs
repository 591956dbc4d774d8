//! Commands that the shell runs itself.

use crate::danger::Danger;
use crate::has;
use crate::parse::{UNCLEAR, is_number};
use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
use crate::word::Word;

/// These change how the shell reads what follows.
const SHELL_CHANGERS: &str = "alias unalias trap shopt setopt unsetopt enable hash builtin declare \
    typeset local readonly let mapfile readarray getopts bind fc zmodload autoload emulate popd \
    repeat foreach noglob nocorrect print integer float functions vared r sched compgen complete history";

impl Reader<'_> {
    pub(super) fn builtin(&mut self, name: &str, given: &[Word]) -> bool {
        let texts = || given.iter().map(|word| word.text.as_str());
        match (name, given) {
            ("cd", []) => self.change_folder(&Word::plain("~")),
            ("cd" | "pushd", [to]) => self.change_folder(to),
            ("cd" | "pushd" | "chdir", _) => self.change_folder(&Word::unknown()),
            ("printf", [first, ..]) if first.text.starts_with("-v") || !first.is_known() => {
                self.screen(NOT_KNOWN);
            }
            // zsh evaluates what stands for a number, and `%n` and `wait -p` set a variable.
            ("printf", [format, rest @ ..]) if takes_numbers(&format.text) => {
                if !rest.iter().all(|word| is_number(&word.text)) {
                    self.screen(UNCLEAR);
                }
            }
            ("exit" | "break" | "continue" | "wait", _) => {
                if texts().any(|text| text.contains(char::is_alphabetic)) {
                    self.screen(UNCLEAR);
                }
            }
            ("echo" | "printf" | "basename" | "dirname", _) => {
                given.iter().for_each(|word| self.check_listing(word));
            }
            ("true" | "false" | ":" | "sleep" | "seq" | "tr", _) => {}
            ("test" | "[", _) => self.condition(given),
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
}

fn takes_numbers(format: &str) -> bool {
    let is_width = |c: char| c.is_ascii_digit() || "-.".contains(c);
    format
        .replace("%%", "")
        .split('%')
        .skip(1)
        .any(|it| !it.trim_start_matches(is_width).starts_with('s'))
}

fn is_harmless_shell_option(text: &str) -> bool {
    let flags = text.strip_prefix(['-', '+']).filter(|flags| !flags.is_empty());
    has("pipefail errexit nounset", text)
        || flags.is_some_and(|flags| flags.chars().all(|flag| "euxo".contains(flag)))
}
