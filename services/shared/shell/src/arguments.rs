//! Says arguments of which nothing is known, and finds the dangers that they suggest.

use crate::address;
use crate::danger::Danger;
use crate::letters::letter;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::LONG_ARGUMENTS;
use crate::word::{UNKNOWN, Word};

const MOST_WORDS_IN_ARGUMENTS: usize = 18;
const OUTPUT_OPTIONS: &str = "-o -out --out --output --outfile --out-file --output-file --outputfile \
    --outdir --out-dir --output-dir";

impl Reader<'_> {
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
                    said.extend(rest.chars().map(letter));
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
            let host = address::host(&text[start..]);
            if !address::is_local(host) {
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
}
