//! Names and arguments as plain words, which cannot end a sentence or be taken for markup.

use crate::danger::Danger;
use crate::parse::is_number;
use crate::paths::Access;
use crate::reader::{LONG_ARGUMENTS, NOT_KNOWN, ODD_CHARACTERS, Reader, SECRET};
use crate::spelling::{mark, runs};
use crate::word::{UNKNOWN, Word};

const MOST_WORDS_IN_NAME: usize = 14;
const MOST_WORDS_IN_ARGUMENTS: usize = 18;
/// A longer run of letters is no word that a listener can follow.
const LONGEST_WORD: usize = 24;

const OUTPUT_OPTIONS: &str = "-o -out --out --output --outfile --out-file --output-file --outputfile \
    --outdir --out-dir --output-dir";

/// Speech would put a longer word in the place of each.
pub(crate) const SHORTHAND: &str = "ns ms sec secs min mins hr hrs kb mb gb px km cm mm kg fps rps qps kbps vs \
    approx etc cf";

impl Reader<'_> {
    /// A name is data, so a long one is cut short.
    pub(crate) fn name(&self, text: &str) -> String {
        let mut words = self.words_of(text);
        if words.len() > MOST_WORDS_IN_NAME {
            words.truncate(MOST_WORDS_IN_NAME / 2);
            words.push("and so on".into());
        }
        if words.is_empty() { "blank".into() } else { words.join(" ") }
    }

    /// Arguments of which nothing is known, said in full, and the dangers that they suggest.
    /// `None` if there are none, or if they cannot be said.
    pub(crate) fn whole(&mut self, arguments: &[Word]) -> (Option<String>, Vec<Danger>) {
        let (mut said, mut dangers) = (Vec::new(), Vec::new());
        let is_prose = |word: &Word| word.text.split(' ').count() > MOST_WORDS_IN_ARGUMENTS;
        if arguments.iter().any(is_prose) {
            self.screen(LONG_ARGUMENTS);
        }
        self.check_outputs(arguments);
        for argument in arguments {
            let text = argument.text.as_str();
            let rest = text.trim_start_matches('-');
            // A sentence or a file is data, where a bare word or an option is an order.
            let is_path = text.contains('/') && !text.contains(' ') && rest.len() == text.len();
            let is_file =
                is_path && (text.contains('.') || text.starts_with('/') || self.exists(text));
            if !is_file && !is_prose(argument) {
                dangers.extend(Danger::suggested_by(text));
            }
            match text.len() - rest.len() {
                1 if rest.len() <= 3 && rest.chars().all(|c| c.is_ascii_alphabetic()) => {
                    said.push("dash".into());
                    said.extend(rest.chars().map(crate::spelling::letter));
                }
                dashes => {
                    said.extend(vec!["dash".to_owned(); dashes.min(2)]);
                    said.extend(self.words_of(self.within_repo(rest)));
                }
            }
            self.check_as_paths(argument);
        }
        if said.len() > MOST_WORDS_IN_ARGUMENTS || arguments.iter().any(is_prose) {
            self.screen(LONG_ARGUMENTS);
            said.clear();
            for danger in dangers.drain(..) {
                self.warn(danger, format!("perhaps {}", danger.summary()));
            }
        }
        ((!said.is_empty()).then(|| said.join(" ")), dangers)
    }

    /// In most programs, options with these names write over the file that they are given.
    fn check_outputs(&mut self, arguments: &[Word]) {
        for (at, argument) in arguments.iter().enumerate() {
            let (name, value) = match argument.text.split_once('=') {
                Some((name, value)) => (name, Some(argument.part(value))),
                None => (argument.text.as_str(), arguments.get(at + 1).cloned()),
            };
            if crate::has(OUTPUT_OPTIONS, &name.to_ascii_lowercase())
                && let Some(file) = value.filter(|file| self.exists(&file.text))
            {
                self.use_file(&file, Access::Replace);
            }
        }
    }

    /// Any part of an argument may be a file that its program writes.
    fn check_as_paths(&mut self, argument: &Word) {
        let text = argument.text.strip_prefix("file://").unwrap_or(&argument.text);
        if let Some(start) = text.find("://") {
            let host = crate::programs::host(&text[start..]);
            if !crate::programs::is_local(host) {
                self.warn(Danger::Remote, format!("reach {}", self.name(host)));
            }
            return;
        }
        let pieces = text.split(['=', ',', ':', '@', ' ', '\n']).take(MOST_WORDS_IN_ARGUMENTS);
        for piece in pieces.filter(|piece| !piece.is_empty() && !piece.contains(UNKNOWN)) {
            // A value may be joined to its option, as in `-o/etc/hosts`.
            let joined = piece.find(['/', '.', '~']).filter(|_| piece.starts_with('-'));
            let target = self.target(&argument.part(&piece[joined.unwrap_or(0)..]), Access::Use);
            if !target.dangers.is_empty() {
                self.step(target.dangers, format!("use {}", target.name));
            }
        }
    }

    pub(crate) fn within_repo<'t>(&self, text: &'t str) -> &'t str {
        let below = self.root.to_str().and_then(|root| text.strip_prefix(root)?.strip_prefix('/'));
        below.filter(|rest| !rest.is_empty()).or(text.strip_prefix("./")).unwrap_or(text)
    }

    fn words_of(&self, text: &str) -> Vec<String> {
        if self.is_secret(text) {
            self.screen(SECRET);
            return vec!["a secret".into()];
        }
        if text.contains(UNKNOWN) {
            self.screen(NOT_KNOWN);
            return vec!["something unknown".into()];
        }
        if !text.is_ascii() {
            self.screen(ODD_CHARACTERS);
            return vec!["an unusual name".into()];
        }
        let (mut words, mut rest) = (Vec::<String>::new(), text);
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
            let run = &rest[..length];
            if length == 0 {
                words.extend(mark(first).filter(|_| !"-_: ".contains(first)).map(String::from));
            } else if words.last().is_some_and(|last| last == "a hash")
                && run.len() >= 4
                && run.chars().all(|c| c.is_ascii_hexdigit())
            {
                // The further groups of a UUID.
            } else if is_hash(run) {
                words.push(if is_number(run) { "a long number" } else { "a hash" }.into());
            } else {
                words.extend(runs(run).map(|part| match part.len() {
                    1 => part.to_ascii_uppercase(),
                    _ if crate::has(SHORTHAND, &part.to_ascii_lowercase()) => in_letters(part),
                    7.. if is_number(part) => "a long number".into(),
                    2..=LONGEST_WORD => part.to_ascii_lowercase(),
                    _ => {
                        self.screen(LONG_ARGUMENTS);
                        "a long word".into()
                    }
                }));
            }
            rest = &rest[length.max(1)..];
        }
        words
    }

    /// Some secrets show only by what stands beside them, so the whole command is the judge.
    pub(crate) fn is_secret(&self, text: &str) -> bool {
        let was_removed = |left: &String| {
            text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| !left.contains(run))
        };
        self.redacted.as_ref().is_some_and(was_removed) || self.redactor.finds_secret_in(text)
    }
}

pub(crate) fn in_letters(word: &str) -> String {
    word.to_ascii_uppercase().chars().map(String::from).collect::<Vec<_>>().join(" ")
}

fn is_hash(run: &str) -> bool {
    run.len() >= 7
        && run.contains(|c: char| c.is_ascii_digit())
        && run.chars().all(|c| c.is_ascii_hexdigit())
}

pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first, last] if !first.contains(" and ") && !first.contains(',') => {
            format!("{first} and {last}")
        }
        [most @ .., last] => format!("{}, and {last}", most.join(", ")),
    }
}

pub(crate) fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
