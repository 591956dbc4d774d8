//! Calls the parser, within limits that keep its stack small and its time short.
//!
//! It recurses and backtracks at every bracket, so brackets are counted before it sees them.

use std::panic::catch_unwind;

use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, ast};

use crate::has;

/// In bytes.
pub(crate) const LONGEST: usize = 16_384;
const MOST_TOKENS: usize = 600;
const MOST_EXPANSIONS: usize = 40;
/// Of groups, loops and conditions in a command, and of open brackets in a word that substitutes.
const MOST_BRACKETS: usize = 8;

pub(crate) const TOO_LONG: &str = "it is too long";
pub(crate) const TOO_DEEP: &str = "it is nested too deeply";
pub(crate) const UNCLEAR: &str = "its syntax is unusual";

fn options() -> ParserOptions {
    // In zsh, brackets after a pattern can run a command.
    ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() }
}

pub(crate) fn program(text: &str) -> Result<ast::Program, &'static str> {
    if count(text, &["$(", "${", "$[", "$\\\n"]) > MOST_EXPANSIONS {
        return Err(TOO_DEEP);
    }
    // After a line that goes on, the parser and the shell can differ on where a comment starts.
    if has_odd_here_tag(text) || text.contains("\\\n#") {
        return Err(UNCLEAR);
    }
    // The tokenizer loops for ever if the text ends on the line of a here-document's empty tag.
    // A backslash can take one newline away.
    let text = format!("{text}\n\n");
    let tokenize = || brush_parser::uncached_tokenize_str(&text, &options().tokenizer_options());
    let tokens = guarded(tokenize)?;
    let opens = |token: &&Token| has("( { [[ if for while until case coproc", token.to_str());
    // The parser takes digits before a redirection for a small number.
    let overflows = |pair: &[Token]| {
        let (number, next) = (pair[0].to_str(), pair[1].to_str());
        let touches = pair[0].location().end.index == pair[1].location().start.index;
        is_number(number) && number.len() > 1 && touches && next.starts_with(['<', '>'])
    };
    // It tries every word as `name[index]=value`.
    let is_deep_index = |token: &Token| {
        let after = token.to_str().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        after.starts_with('[') && (count(after, &["(", "["]) > MOST_BRACKETS || after.contains('$'))
    };
    if tokens.len() > MOST_TOKENS {
        Err(TOO_LONG)
    } else if tokens.iter().filter(opens).count() > MOST_BRACKETS
        || tokens.iter().any(is_deep_index)
        || tokens.iter().filter(|token| token.to_str() == "!").count() > MOST_EXPANSIONS
    {
        Err(TOO_DEEP)
    } else if tokens.windows(2).any(overflows) {
        Err(UNCLEAR)
    } else {
        guarded(|| brush_parser::parse_tokens(&tokens, &options()))
    }
}

/// The parts of a word, or of the body of a here-document.
pub(crate) fn pieces(text: &str, is_body: bool) -> Result<Vec<WordPieceWithSource>, &'static str> {
    let nests = |(at, mark): (usize, &str)| {
        let inner = &text[at + 2..];
        inner
            .find([if mark == "${" { '}' } else { ']' }, '$', '`', '('])
            .is_none_or(|end| inner[end..].starts_with(['$', '`', '(']))
    };
    if text.match_indices("${").chain(text.match_indices("$[")).any(nests) {
        return Err(UNCLEAR);
    }
    if count(text, &["$(", "${", "$["]) > 0
        && (count(text, &["(", "["]) > MOST_BRACKETS || count(text, &["$(("]) > 2)
    {
        return Err(TOO_DEEP);
    }
    let parse = if is_body { word::parse_heredoc } else { word::parse };
    guarded(|| parse(text, &options()))
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn count(text: &str, marks: &[&str]) -> usize {
    marks.iter().map(|mark| text.matches(mark).count()).sum()
}

/// With a tag that is empty or that expands, the parser and the shell can end the text apart.
fn has_odd_here_tag(text: &str) -> bool {
    text.replace("\\\n", "").replace("<<<", " ").split("<<").skip(1).any(|after| {
        let tag = after.strip_prefix('-').unwrap_or(after).trim_start_matches([' ', '\t']);
        let tag = tag.split(char::is_whitespace).next().unwrap_or_default();
        let name = tag.strip_prefix(['\'', '"', '\\']).unwrap_or(tag);
        name.starts_with(['\'', '"', '\\']) || tag.contains(['$', '`'])
    })
}

/// A fault in the parser must not take the hook down with it.
fn guarded<T, E>(
    parse: impl FnOnce() -> Result<T, E> + std::panic::UnwindSafe,
) -> Result<T, &'static str> {
    catch_unwind(parse).ok().and_then(Result::ok).ok_or(UNCLEAR)
}
