//! sed, awk and jq, whose first argument is a small program.

use crate::danger::Danger;
use crate::options::Arguments;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::SCRIPT;
use crate::word::Word;

impl Reader<'_> {
    pub(super) fn stream_tool(&mut self, name: &str, given: &[Word]) -> bool {
        match name {
            "sed" | "gsed" => self.sed(given),
            "awk" | "gawk" | "mawk" | "nawk" => {
                let found = Arguments::new(given, "-F= -v=");
                let (programs, files) = found.operands.split_at(found.operands.len().min(1));
                self.filter(&found, programs.iter().all(awk_only_prints), files, false);
            }
            "jq" | "gh" => {
                let shows_variables = |word: &Word| {
                    let mut words =
                        word.text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
                    words.any(|word| matches!(word.split('.').next(), Some("env" | "ENV")))
                };
                let queries = Arguments::new(given, "-q= --jq=");
                let mut queries =
                    queries.values("-q --jq").chain(given.iter().filter(|_| name == "jq"));
                if name == "jq"
                    && given
                        .iter()
                        .any(|it| it.text.contains("import \"") || it.text.contains("include \""))
                {
                    self.screen(SCRIPT);
                }
                if queries.any(shows_variables) {
                    self.warn(Danger::Secrets, "show variables");
                }
                return false;
            }
            _ => return false,
        }
        true
    }

    fn sed(&mut self, given: &[Word]) {
        // `-i` takes a suffix, which on macOS is a word of its own and often empty.
        let is_suffixed = |word: &Word| {
            word.text
                .strip_prefix("-i.")
                .is_some_and(|it| it.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        let plain = |word: &Word| if is_suffixed(word) { Word::plain("-i") } else { word.clone() };
        let mut given: Vec<Word> = given.iter().map(plain).collect();
        given.dedup_by(|word, before| word.text.is_empty() && before.text == "-i");
        let found = Arguments::new(&given, "+nErsuzi -e= --expression= --quiet --in-place");
        let inline = usize::from(!found.has("-e --expression")).min(found.operands.len());
        let (first, files) = found.operands.split_at(inline);
        let is_plain = found.values("-e --expression").chain(first).all(sed_only_edits)
            && found.values("--in-place").all(|suffix| !suffix.text.contains('/'));
        self.filter(&found, is_plain, files, found.has("-i --in-place"));
    }

    fn filter(&mut self, found: &Arguments, is_plain: bool, files: &[Word], edits: bool) {
        if !is_plain || !found.unknown.is_empty() || found.is_open {
            self.screen(SCRIPT);
            self.act("run a text script");
        }
        let access = if edits { Access::Change } else { Access::Read };
        let (names, mut dangers) =
            self.targets(&files.iter().map(|it| (it, access)).collect::<Vec<_>>());
        if names.is_empty() {
            return;
        }
        dangers.extend(edits.then_some(Danger::Overwrite));
        match (edits, dangers.is_empty()) {
            (true, _) => self.step(dangers, format!("rewrite {names} in place")),
            (_, true) => self.look(format!("read {names}")),
            (_, false) => self.step(dangers, format!("read {names}")),
        }
    }
}

/// Without these, awk can neither run a command nor open a file of its choosing.
fn awk_only_prints(program: &Word) -> bool {
    let text = program.text.replace("||", "").replace(">=", "");
    let redirects = text.find("print").is_some_and(|at| text[at..].contains('>'));
    let reaches = ["system", "getline", "|", "@", "ENVIRON", "ARGV", "SYMTAB", "\\\n"];
    program.is_known() && !redirects && !reaches.iter().any(|word| text.contains(word))
}

/// Whether it only prints, deletes and substitutes. Other commands write files or run programs.
fn sed_only_edits(script: &Word) -> bool {
    let mut rest = script.text.as_str();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let next = match first {
            '/' => delimited(after, '/', true),
            's' => after.chars().next().filter(|mark| "/|#,:@!".contains(*mark)).and_then(|mark| {
                let flags = delimited(delimited(&after[1..], mark, true)?, mark, false)?;
                Some(flags.trim_start_matches(['g', 'i', 'I']))
            }),
            _ => "0123456789$,+~!;{}pdq= \n".contains(first).then_some(after),
        };
        let Some(next) = next else { return false };
        rest = next;
    }
    script.is_known()
}

/// What follows the closing `mark`. `None` if that stands in brackets, where versions of sed differ.
fn delimited(text: &str, mark: char, is_pattern: bool) -> Option<&str> {
    let (mut is_escaped, mut open) = (false, 0_usize);
    let mut bracket_at = 0;
    for (at, c) in text.char_indices() {
        match c {
            '\n' => return None,
            _ if c == mark && open > 0 => return None,
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            _ if c == mark => return Some(&text[at + 1..]),
            '[' if is_pattern => (open, bracket_at) = (open + 1, at),
            ']' if !matches!(&text[bracket_at..at], "[" | "[^") => open = open.saturating_sub(1),
            _ => {}
        }
    }
    None
}
