//! Variables, which can change what any later program does.

use crate::danger::Danger;
use crate::has;
use crate::parse::UNCLEAR;
use crate::reader::Reader;
use crate::word::Word;

/// With a plain value, these change only how a program reports or what it builds for.
const HARMLESS: &str = "CI DEBUG VERBOSE TERM TZ LANG LC_ALL NO_COLOR FORCE_COLOR COLUMNS PORT \
    NODE_ENV MIX_ENV RAILS_ENV RACK_ENV APP_ENV RUST_LOG RUST_BACKTRACE LOG_LEVEL GOOS GOARCH \
    CGO_ENABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE CARGO_TERM_COLOR DOCKER_BUILDKIT";
const HARMLESS_SETTINGS: &str = "PAGER=cat GIT_PAGER=cat GH_PAGER=cat PAGER= GIT_PAGER= GH_PAGER= \
    GIT_EDITOR=true EDITOR=true GIT_TERMINAL_PROMPT=0 PYTHONPATH=. PYTHONPATH=src";
/// These choose which code runs or where it connects. Case is ignored, as zsh ties `path` to `PATH`.
const POWERFUL: &str = "HOME IFS ENV SHELL CC CXX LD AR PS4 VISUAL BROWSER PWD OLDPWD ZDOTDIR \
    RUSTC RUSTDOC GOROOT GOENV GLOBIGNORE NULLCMD READNULLCMD TMPDIR POSIXLY_CORRECT";
const POWERFUL_STARTS: &str = "LD_ DYLD_ GIT_ BASH SSH_ XDG_ NPM_ PIP_ UV_ CARGO_ RUSTUP_ PERL \
    PYTHON RUBY LESS GH_ DOCKER_ BUNDLE_ YARN_ JAVA_ TAR_ CURL_";
const POWERFUL_ENDS: &str = "PATH PAGER EDITOR FLAGS OPTS OPT OPTIONS PROXY COMMAND WRAPPER \
    ASKPASS CONFIG FILES";

impl Reader<'_> {
    /// Reads `NAME=value`. `is_exported` says whether programs are sure to see it.
    pub(crate) fn setting(&mut self, setting: &Word, is_exported: bool) {
        if let Some((name, value)) = setting.text.split_once('=')
            && !has(HARMLESS_SETTINGS, &setting.text)
        {
            self.assign(name, Word::plain(value), is_exported);
        }
    }

    pub(crate) fn assign(&mut self, name: &str, value: Word, is_exported: bool) {
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            || value.text.starts_with('(')
        {
            self.screen(UNCLEAR);
        }
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,=:*".contains(c);
        let is_harmless =
            has(HARMLESS, name) && value.text.chars().all(is_plain) && !value.text.contains("prod");
        if !is_harmless && is_powerful(name) {
            self.screen("a variable changes what runs");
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

    /// Only as it is written does a variable show, by its name, that it holds a secret.
    pub(crate) fn check_echo(&mut self, written: &str) {
        for after in written.split('$').skip(1) {
            let mut names =
                after.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_');
            if vox_redact::prints_secret(&format!("echo ${}", names.next().unwrap_or_default())) {
                self.warn(Danger::Secrets, "show a secret");
            }
        }
    }

    /// Some builtins evaluate an array's index, and so run a substitution even inside quotes.
    pub(crate) fn check_for_subscripts(&self, words: &[Word]) {
        let could_run = |word: &Word| {
            word.text.split_once('[').is_some_and(|(_, index)| index.contains(['$', '`']))
        };
        if words.iter().any(could_run) || words.iter().any(|word| word.text == "-v") {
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
