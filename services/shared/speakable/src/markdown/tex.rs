//! TeX, which is rewritten in plain signs before Markdown can take its marks for its own.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag};

use crate::{is_among, split_while};

const DELIMITERS: [(&str, &str); 4] = [("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]")];
/// In bytes. It bounds the search for a closing mark.
const LONGEST: usize = 600;
/// A listener cannot follow a formula of more parts than this.
const MOST_PARTS: usize = 24;
const TOO_HARD: &str = "a formula";

#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("neq ne", "≠"), ("leq le", "≤"), ("geq ge", "≥"), ("lt", "<"), ("gt", ">"), ("times cdot", "×"),
    ("div", "÷"), ("pm", "±"), ("approx sim", "≈"), ("equiv", "≡"), ("in", "∈"), ("notin", "∉"),
    ("infty", "∞"), ("sqrt", "√"), ("to rightarrow", "→"), ("land", "∧"), ("lor", "∨"),
    ("left right text mathrm mathbf mathbb mathcal operatorname quad dots ldots cdots", ""),
];
/// Commands that are said by their names.
const NAMES: &str = "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi omega log \
    ln exp sin cos tan min max mod gcd";

/// `source` with each formula outside code in plain signs, or only mentioned.
pub(super) fn rewritten(source: &str) -> Cow<'_, str> {
    if !DELIMITERS.iter().any(|(opener, _)| source.contains(opener)) {
        return source.into();
    }
    let (mut plain, mut at) = (String::with_capacity(source.len()), 0);
    for (event, range) in Parser::new(source).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) && range.start >= at {
            push_prose(&source[at..range.start], &mut plain);
            plain.push_str(&source[range.clone()]);
            at = range.end;
        }
    }
    push_prose(&source[at..], &mut plain);
    plain.into()
}

fn push_prose(mut rest: &str, plain: &mut String) {
    while let Some(at) = rest.find(['$', '\\']) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        // In "US$5" and "dir\(old\)" the mark belongs to a word.
        let is_joined = plain.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '\\');
        if let Some((formula, after)) = formula(rest).filter(|_| !is_joined) {
            plain.push_str(&in_signs(formula).unwrap_or_else(|| TOO_HARD.into()));
            rest = after;
        } else {
            plain.push_str(&rest[..1]);
            rest = &rest[1..];
        }
    }
    plain.push_str(rest);
}

/// The formula that `text` starts with, and what follows it.
fn formula(text: &str) -> Option<(&str, &str)> {
    let (opener, closer) = DELIMITERS.iter().find(|(opener, _)| text.starts_with(opener))?;
    let inner = &text[opener.len()..];
    let (body, _) = inner[..inner.floor_char_boundary(LONGEST)].split_once(closer)?;
    let after = &inner[body.len() + closer.len()..];
    // In "$5-$10" and "$A/$B" the second mark opens something too.
    let is_two_prices = *opener == "$"
        && (body.trim() != body
            || body.contains('\n')
            || body.ends_with(['-', '/', ':', ',', '(', '\\'])
            || after.starts_with(|c: char| c.is_ascii_alphanumeric() || "{(_".contains(c)));
    (!is_two_prices && is_mathematics(body)).then_some((body, after))
}

/// It has a command, or else signs and short names but no words.
fn is_mathematics(body: &str) -> bool {
    let has_command = body.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
    let is_name =
        |run: &str| (run.len() <= 2 && !is_among(run, "or to of is in vs")) || is_among(run, NAMES);
    has_command
        || body.contains(['^', '='])
        || (body.contains(|c: char| c.is_alphabetic() || c == '+')
            && body.split(|c: char| !c.is_alphabetic()).all(is_name))
}

/// `None` if the formula is too long, or has a structure that plain signs would misstate.
fn in_signs(formula: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    let mut rest = formula.trim();
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let (part, after) = match c {
            '\\' if !after.starts_with(char::is_alphabetic) => ("", after),
            '\\' => {
                let (name, after) = split_while(after, |c| c.is_ascii_alphabetic());
                if let Some((above, below, after)) = simple_fraction(name, after) {
                    parts.extend([above, "÷"]);
                    (below, after)
                } else {
                    let sign = SIGNS.iter().find(|(names, _)| is_among(name, names));
                    (sign.map(|it| it.1).or(is_among(name, NAMES).then_some(name))?, after)
                }
            }
            '0'..='9' => split_while(rest, |c| c.is_ascii_digit() || c == '.'),
            _ if c.is_alphabetic() => split_while(rest, char::is_alphabetic),
            '{' => group(rest)?,
            '^' => ("to the power of", after),
            '-' => ("−", after),
            '*' => ("×", after),
            '/' => ("÷", after),
            '!' => ("factorial", after),
            '&' | '|' | '}' => return None,
            '_' | '~' | '[' | ']' | '`' => ("", after),
            _ => rest.split_at(c.len_utf8()),
        };
        parts.extend(Some(part).filter(|part| !part.is_empty()));
        rest = after.trim_start();
    }
    let signs = parts.join(" ").replace("( ", "(").replace(" )", ")").replace(" ,", ",");
    (parts.len() <= MOST_PARTS).then_some(signs)
}

fn simple_fraction<'a>(command: &str, text: &'a str) -> Option<(&'a str, &'a str, &'a str)> {
    let (above, rest) = group(text).filter(|_| is_among(command, "frac dfrac tfrac"))?;
    let (below, rest) = group(rest)?;
    Some((above, below, rest))
}

/// Braces round one name or number. Round more, they group in a way that speech would lose.
fn group(text: &str) -> Option<(&str, &str)> {
    let (inner, rest) = text.strip_prefix('{')?.split_once('}')?;
    inner.chars().all(|c| c.is_alphanumeric() || c == ' ').then_some((inner.trim(), rest))
}
