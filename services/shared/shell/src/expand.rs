//! Expands a word as far as that can be done without running anything.

use brush_parser::word::{Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource};

use crate::parse::{self, UNCLEAR};
use crate::reader::Reader;
use crate::word::{UNKNOWN, Word};

const MOST_ALTERNATIVES: usize = 12;
/// A variable can be doubled again and again.
const LONGEST_VALUE: usize = 1024;

/// Substitutions that give one plain word, and what stands for that word.
const PLAIN_OUTPUTS: [(&str, &str); 7] = [
    ("git branch --show-current", "the-current-branch"),
    ("git rev-parse --abbrev-ref HEAD", "the-current-branch"),
    ("git rev-parse HEAD", "HEAD"),
    ("git rev-parse --short HEAD", "HEAD"),
    ("date +%s", "the-time"),
    ("date +%Y%m%d", "the-date"),
    ("nproc", "8"),
];

impl Reader<'_> {
    /// The words that `written` becomes, with one pair of braces expanded.
    pub(crate) fn words(&mut self, written: &str) -> Vec<Word> {
        let alternatives = || {
            let (start, rest) = written.split_once('{')?;
            let (inner, end) = rest.split_once('}')?;
            let is_simple = !written.contains(['\'', '"', '\\', '$', '`'])
                && !rest.contains('{')
                && (2..=MOST_ALTERNATIVES).contains(&inner.split(',').count());
            is_simple.then(|| inner.split(',').map(|it| format!("{start}{it}{end}")).collect())
        };
        let alternatives: Vec<String> = alternatives().unwrap_or_else(|| vec![written.into()]);
        alternatives.iter().filter(|it| !it.is_empty()).map(|it| self.word(it)).collect()
    }

    pub(crate) fn word(&mut self, written: &str) -> Word {
        if let Some(text) = quoted_message(written) {
            return Word::plain(&text);
        }
        let (mut word, mut bare) = (Word::default(), String::new());
        match parse::pieces(written, false) {
            Ok(pieces) => self.expand(&pieces, false, &mut word, &mut bare),
            Err(reason) => {
                self.give_up(written, reason);
                if let Some((inner, _)) =
                    written.split_once("$(").and_then(|it| it.1.rsplit_once(')'))
                {
                    self.apart(|reader| reader.nested_script(inner));
                }
                return Word::unknown();
            }
        }
        // These end a word, so the two stages of the parser disagree on where it ends.
        if bare.contains([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>']) {
            self.give_up(&bare, UNCLEAR);
        }
        let braced = bare.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
        // zsh turns `=name` into the path of a program.
        if braced.is_some_and(|(inner, _)| inner.contains(',') || inner.contains(".."))
            || written.strip_prefix('=').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        {
            word.text.push(UNKNOWN);
            word.may_split = true;
        }
        word.is_pattern |= bare.contains(['*', '?']) || (bare.contains('[') && bare.contains(']'));
        word
    }

    pub(crate) fn here_document(&mut self, body: &str) {
        // The shell joins such lines before it looks for the end, and the parser does not.
        // Here it also takes a bracket in a comment for the end of a substitution.
        let mut substitutions =
            body.split("$(").skip(1).filter_map(|after| after.split(')').next());
        let may_end_early =
            substitutions.any(|start| start.contains(['#', '(', '\'', '"', '\\', '<']));
        if body.contains("\\\n") || may_end_early {
            self.give_up(body, UNCLEAR);
        }
        match parse::pieces(body, true) {
            Ok(pieces) => self.expand(&pieces, true, &mut Word::default(), &mut String::new()),
            Err(reason) => self.give_up(body, reason),
        }
    }

    /// `bare` gathers the text that stands outside quotes.
    fn expand(
        &mut self,
        pieces: &[WordPieceWithSource],
        is_quoted: bool,
        word: &mut Word,
        bare: &mut String,
    ) {
        for (index, piece) in pieces.iter().enumerate() {
            let next = match pieces.get(index + 1).map(|next| &next.piece) {
                Some(WordPiece::Text(text)) => text.as_str(),
                _ => "",
            };
            let value = match &piece.piece {
                WordPiece::Text(text) => {
                    // The parser leaves as text an expansion that it does not know, such as zsh's.
                    let joined = format!("{text}{next}");
                    if ["${", "$(", "$[", "$=", "$~", "`"].iter().any(|it| joined.contains(it)) {
                        self.screen(UNCLEAR);
                    }
                    *bare += if is_quoted { "" } else { text };
                    word.text += text;
                    continue;
                }
                WordPiece::SingleQuotedText(text) => {
                    word.text += text;
                    continue;
                }
                WordPiece::EscapeSequence(text) => {
                    word.text += text.get(1..).unwrap_or_default().trim_start_matches('\n');
                    continue;
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.expand(inner, true, word, bare);
                    continue;
                }
                WordPiece::AnsiCQuotedText(text) => {
                    let text = text.replace("\\n", "\n").replace("\\t", "\t");
                    word.text += &if text.contains('\\') { UNKNOWN.into() } else { text };
                    continue;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => Word::plain("~"),
                WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                    Word::plain(&format!("~{user}"))
                }
                WordPiece::TildeExpansion(_) => Word::unknown(),
                WordPiece::ParameterExpansion(expression) => self.parameter(expression, next),
                WordPiece::CommandSubstitution(command) => self.output(command),
                WordPiece::BackquotedCommandSubstitution(command) => {
                    // Shells differ in what a backslash means here.
                    if command.contains(['\\', '`']) {
                        self.screen(UNCLEAR);
                    }
                    self.output(command)
                }
                WordPiece::ArithmeticExpression(sum) => {
                    // A variable in a sum is itself evaluated, which can run a command.
                    if sum.value.contains(|c: char| c.is_alphabetic() || "_$`".contains(c)) {
                        self.screen(UNCLEAR);
                        self.deeper(|reader| reader.here_document(&sum.value));
                    }
                    Word::unknown()
                }
            };
            let splits = value.text.is_empty() || value.text.contains([UNKNOWN, ' ', '\t', '\n']);
            word.text += &value.text;
            word.is_pattern |=
                value.is_pattern || (!is_quoted && value.text.contains(['*', '?', '[']));
            if splits && !is_quoted {
                word.may_split = true;
                word.text.push(UNKNOWN);
            }
        }
    }

    /// `next` is the text that follows it.
    fn parameter(&mut self, expression: &ParameterExpr, next: &str) -> Word {
        if let ParameterExpr::Parameter { parameter: Parameter::Named(name), .. }
        | ParameterExpr::UseDefaultValues { parameter: Parameter::Named(name), .. }
        | ParameterExpr::RemoveSmallestSuffixPattern {
            parameter: Parameter::Named(name),
            ..
        }
        | ParameterExpr::RemoveLargestPrefixPattern {
            parameter: Parameter::Named(name), ..
        } = expression
        {
            self.check_variable(name);
        }
        // zsh evaluates what follows as an index.
        if next.starts_with('[') {
            self.screen(UNCLEAR);
        }
        match expression {
            // zsh reads what follows as a modifier.
            ParameterExpr::Parameter { parameter: Parameter::Named(name), indirect: false }
                if !next.starts_with(':') =>
            {
                match (self.variables.get(name), name.as_str()) {
                    (Some(value), _) if value.text.len() <= LONGEST_VALUE => value.clone(),
                    (None, "HOME") => Word::plain("~"),
                    (None, "PWD") => self.present_folder(),
                    _ => Word::unknown(),
                }
            }
            ParameterExpr::Parameter { parameter, indirect: false }
            | ParameterExpr::UseDefaultValues { parameter, indirect: false, .. }
            | ParameterExpr::ParameterLength { parameter, indirect: false }
            | ParameterExpr::RemoveSmallestSuffixPattern { parameter, indirect: false, .. }
            | ParameterExpr::RemoveLargestPrefixPattern { parameter, indirect: false, .. }
                if !matches!(parameter, Parameter::NamedWithIndex { index, .. } if !parse::is_number(index)) =>
            {
                Word::unknown()
            }
            _ => {
                self.screen(UNCLEAR);
                Word::unknown()
            }
        }
    }

    fn present_folder(&self) -> Word {
        match self.folders.as_slice() {
            [only] => only.to_str().map_or_else(Word::unknown, Word::plain),
            _ => Word::unknown(),
        }
    }

    fn output(&mut self, command: &str) -> Word {
        if command == "pwd" {
            return self.present_folder();
        }
        if command == "git rev-parse --show-toplevel" && self.folders == [self.root.clone()] {
            return self.present_folder();
        }
        let is_branch = |c: char| c.is_ascii_alphanumeric() || " /_".contains(c);
        if command.strip_prefix("git merge-base ").is_some_and(|rest| rest.chars().all(is_branch)) {
            return Word::plain("the-merge-base");
        }
        if let Some((_, stands_for)) = PLAIN_OUTPUTS.iter().find(|known| known.0 == command) {
            return Word::plain(stands_for);
        }
        self.apart(|reader| reader.nested_script(command));
        Word::unknown()
    }
}

/// The text of `"$(cat <<'EOF' ... EOF)"`, in which agents pass a message. The shell expands
/// nothing in it, but the parser of words would take its quotes and brackets for syntax.
fn quoted_message(written: &str) -> Option<String> {
    let (start, rest) = written.split_once("$(cat <<")?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=\"".contains(c);
    let (tag, rest) = rest.trim_start_matches(' ').strip_prefix('\'')?.split_once("'\n")?;
    let lines = rest.strip_suffix(")\"")?.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    let body = lines.strip_suffix(tag)?.strip_suffix('\n')?;
    let is_whole = start.chars().all(is_plain)
        && start.matches('"').count() == 1
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !body.lines().any(|line| line.starts_with(tag));
    is_whole.then(|| start.replace('"', "") + body)
}
