//! Shells and other programs that run code which they are given.

use crate::danger::Danger;
use crate::has;
use crate::options::split_leading;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::{NOT_KNOWN, SCRIPT};
use crate::word::{Word, joined};

const SHELLS: &str = "sh bash rbash zsh dash ash ksh mksh";
/// Python modules that the tables know by their names.
const MODULES: &str = "pytest unittest mypy ruff black isort flake8 pylint pip venv py_compile json.tool http.server timeit pdb zipfile tarfile";
const LANGUAGES: [(&str, &str); 8] = [
    ("python pypy ipython", "Python"),
    ("node nodejs tsx ts-node", "JavaScript"),
    ("ruby irb", "Ruby"),
    ("perl", "Perl"),
    ("php", "PHP"),
    ("elixir iex", "Elixir"),
    ("osascript", "AppleScript"),
    ("fish csh tcsh lua luajit julia tclsh expect", "inline"),
];

impl Reader<'_> {
    pub(super) fn interpreter(&mut self, name: &str, given: &[Word]) -> bool {
        let plain = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let first = given.first().map_or("", |word| word.text.as_str());
        if has(SHELLS, name) {
            self.shell(given);
        } else if has("source .", name)
            && given.len() == 1
            && has(".venv/bin/activate venv/bin/activate", first)
            && self.written.is_empty()
        {
            self.check_folder(Access::Use);
        } else if has("source .", name) {
            // It can give any later word another meaning.
            self.screen(SCRIPT);
            self.code("shell", given);
        } else if has("pwsh powershell", name.to_lowercase().trim_end_matches(".exe")) {
            // A word that looks like a file may be a command there.
            self.screen(SCRIPT);
            self.act("run a PowerShell command");
        } else if name.eq_ignore_ascii_case("cmd.exe") {
            self.screen(SCRIPT);
            self.act("run a Windows command");
        } else if name == "eval" {
            self.screen(SCRIPT);
            self.deeper(|reader| reader.nested_script(&joined(given)));
        } else if let Some((_, language)) = LANGUAGES.iter().find(|row| has(row.0, plain)) {
            match given {
                [only] if only.text == "--version" || (plain == "node" && first == "-v") => {
                    self.look(format!("show the version of {plain}"))
                }
                [_, module, rest @ ..] if plain == "python" && first == "-m" => {
                    if !(has(MODULES, &module.text) && self.listed(&module.text, rest)) {
                        self.unlisted(name, given);
                    }
                }
                [_, rest @ ..] if plain == "node" && first == "--test" => {
                    return self.listed("mocha", rest);
                }
                _ => self.code(language, given),
            }
        } else {
            return false;
        }
        true
    }

    fn shell(&mut self, given: &[Word]) {
        let (options, rest) = split_leading(given, "-o -euo -eo");
        if rest.first().is_some_and(|it| it.text.starts_with('+')) {
            self.screen(SCRIPT);
        }
        let flags = || options.iter().filter_map(|option| option.text.strip_prefix('-'));
        if flags().any(|flags| flags.contains(|flag| !"ceuxlno".contains(flag))) {
            self.screen(SCRIPT);
        }
        match rest {
            [script, more @ ..] if flags().any(|flags| flags.contains('c')) => {
                if !script.is_known() || !more.is_empty() {
                    self.screen(NOT_KNOWN);
                }
                // It sees only the variables that are exported.
                let variables = self.variables.clone();
                self.variables.values_mut().for_each(|value| *value = Word::unknown());
                self.apart(|reader| reader.nested_script(&script.text));
                self.variables = variables;
            }
            [file] if matches!(options, [only] if only.text == "-n") => {
                let (name, dangers) = self.targets(&[(file, Access::Read)]);
                self.step(dangers, format!("check the syntax of {name}"));
            }
            _ => self.code("shell", rest),
        }
    }

    /// A file of code is named. Code in the command, or on its input, is left to the screen.
    fn code(&mut self, language: &str, given: &[Word]) {
        let given = &given[given.iter().take_while(|word| has("-u -B", &word.text)).count()..];
        match given.split_first() {
            Some((file, rest)) if !file.text.starts_with('-') && file.text != "/dev/stdin" => {
                self.file(file, rest);
            }
            _ if self.has_downloaded && given.iter().all(|word| !has("-c -e", &word.text)) => {
                self.screen(SCRIPT);
                self.warn_of(Danger::Downloaded);
            }
            _ => {
                self.screen(SCRIPT);
                self.check_folder(Access::Use);
                self.act(format!("run some {language} code"));
            }
        }
    }
}
