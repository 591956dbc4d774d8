//! Variables, which can change what any later program does.

use crate::danger::Danger;
use crate::has;
use crate::parse::{UNCLEAR, is_number};
use crate::paths::Access;
use crate::reader::Reader;
use crate::word::Word;

const CHANGES_WHAT_RUNS: &str = "a variable changes what runs";
/// With a plain value, these change only how a program reports or what it builds for.
const HARMLESS: &str = "CI DEBUG VERBOSE TERM TZ LANG LC_ALL NO_COLOR FORCE_COLOR COLUMNS PORT \
    NODE_ENV MIX_ENV RAILS_ENV RACK_ENV APP_ENV RUST_LOG RUST_BACKTRACE LOG_LEVEL GOOS GOARCH \
    CGO_ENABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE CARGO_TERM_COLOR DOCKER_BUILDKIT";
const HARMLESS_SETTINGS: &str = "PAGER=cat GIT_PAGER=cat GH_PAGER=cat PAGER= GIT_PAGER= GH_PAGER= \
    GIT_EDITOR=true EDITOR=true GIT_TERMINAL_PROMPT=0";
/// These choose which code runs or where it connects. Case is ignored, as zsh ties `path` to `PATH`.
const POWERFUL: &str = "HOME IFS ENV SHELL CC CXX LD AR PS4 VISUAL BROWSER PWD OLDPWD ZDOTDIR \
    RUSTC RUSTDOC GOROOT GOENV GLOBIGNORE NULLCMD READNULLCMD TMPDIR POSIXLY_CORRECT MAKE RM \
    GOTOOLCHAIN WGETRC TAPE";
/// The shell sets these itself, or evaluates them.
const SPECIAL: &str = "_ REPLY RANDOM SRANDOM SECONDS LINENO OPTIND OPTARG HISTCMD HISTFILE MATCH \
    PROMPT RPROMPT PS0 PS1 PS2 PS3 argv functions aliases commands";
const POWERFUL_STARTS: &str = "LD_ DYLD_ GIT_ BASH SSH_ XDG_ NPM_ PIP_ UV_ CARGO_ RUSTUP_ PERL \
    PYTHON RUBY LESS GH_ DOCKER_ BUNDLE_ YARN_ JAVA_ TAR_ CURL_";
const POWERFUL_ENDS: &str = "PATH PAGER EDITOR FLAGS OPTS OPT OPTIONS PROXY COMMAND WRAPPER \
    ASKPASS CONFIG FILES _FUNCTIONS";

impl Reader<'_> {
    /// Reads `NAME=value`. `is_exported` says whether programs are sure to see it.
    pub(crate) fn setting(&mut self, setting: &Word, is_exported: bool) {
        if let Some((name, value)) = setting.text.split_once('=') {
            if has(HARMLESS_SETTINGS, &setting.text) || self.is_harmless_setting(name, value) {
                self.variables.insert(name.into(), Word::unknown());
            } else {
                self.assign(name, Word::plain(value), is_exported);
            }
        }
    }

    /// Common values of variables that could otherwise change what runs.
    fn is_harmless_setting(&self, name: &str, value: &str) -> bool {
        match name {
            "PYTHONPATH" => {
                let is_own = |path: &str| {
                    self.is_inside(path)
                        && (path == "."
                            || !path
                                .trim_start_matches("./")
                                .split('/')
                                .any(|step| step.starts_with('.')))
                };
                Word::plain(value).is_known() && value.split(':').all(is_own)
            }
            "NODE_OPTIONS" => value.strip_prefix("--max-old-space-size=").is_some_and(is_number),
            "RUSTFLAGS" | "RUSTDOCFLAGS" => matches!(value, "-D warnings" | "-Dwarnings"),
            _ => false,
        }
    }

    pub(crate) fn assign(&mut self, name: &str, value: Word, is_exported: bool) {
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            || value.text.starts_with('(')
            || (has(SPECIAL, name) && value.is_known())
        {
            self.screen(UNCLEAR);
        }
        self.check_value(&value);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,=:*".contains(c);
        let is_harmless =
            has(HARMLESS, name) && value.text.chars().all(is_plain) && !value.text.contains("prod");
        if !is_harmless && is_powerful(name) {
            self.screen(CHANGES_WHAT_RUNS);
            self.act(format!("change the {} variable", self.name(name)));
        } else if !is_harmless && (is_exported || !name.contains(char::is_lowercase)) {
            // A name in capitals may be exported already.
            let (said, dangers) = self.whole(std::slice::from_ref(&value));
            let said = said.map(|value| format!(" to {value}")).unwrap_or_default();
            self.step(dangers, format!("set {}{said}", self.name(name)));
        }
        // An earlier step of a loop was read with the old value.
        if self.is_in_loop && self.variables.get(name).is_some_and(Word::is_known) {
            self.screen("it changes a variable in a loop");
        }
        let lasts = self.is_certain && !is_exported;
        self.variables.insert(name.into(), if lasts { value } else { Word::unknown() });
    }

    /// It gets a value that is not known.
    pub(crate) fn forget(&mut self, name: &str) {
        self.assign(name, Word::unknown(), false);
    }

    /// A variable from before the command shows only by its name that it holds a secret.
    pub(crate) fn check_variable(&mut self, name: &str) {
        if !self.variables.contains_key(name) && vox_redact::prints_secret(&format!("echo ${name}"))
        {
            self.warn(Danger::Secrets, "read a secret variable");
        }
    }

    /// make takes variables as arguments, and runs what they hold.
    pub(crate) fn check_make_variables(&self, given: &[Word]) {
        for (name, value) in given.iter().filter_map(|word| word.text.split_once('=')) {
            if is_powerful(name.trim_end_matches(['+', ':', '?', ' ']))
                || name.contains(['!', '$'])
                || value.contains(['$', '`', ';', '|', '&', '>'])
            {
                self.screen(CHANGES_WHAT_RUNS);
            }
        }
    }

    /// The words of a test, which can tell whether a file is there.
    pub(crate) fn condition(&mut self, words: &[Word]) {
        for word in words {
            self.check_value(word);
            if word.text == "-v" {
                self.screen(UNCLEAR);
            } else if word.is_known()
                && (word.text.starts_with(['/', '~']) || word.text.contains("../"))
            {
                self.use_file(word, Access::List);
            }
        }
    }

    /// Some builtins evaluate an array's index, and so run a substitution even inside quotes.
    pub(crate) fn check_value(&self, value: &Word) {
        if value.text.split_once('[').is_some_and(|(_, index)| index.contains(['$', '`'])) {
            self.screen(UNCLEAR);
        }
    }
}

fn is_powerful(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    has(POWERFUL, &name)
        || POWERFUL_STARTS.split_whitespace().any(|start| name.starts_with(start))
        || POWERFUL_ENDS.split_whitespace().any(|end| name.ends_with(end))
}
