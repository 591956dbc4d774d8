//! Says one sentence as a developer would, a token at a time.

mod characters;
mod compound;
mod cursor;
mod dates;
mod foreign;
mod identifiers;
mod numbers;
mod places;
mod positions;
mod signs;
mod speech;
mod symbols;
mod units;

pub(crate) use characters::name as symbol_name;
use speech::Speech;

use crate::language::without_lead_in;
use crate::script::is_foreign;
use crate::split_while;

/// What lies between spaces, with the sentence's own punctuation set apart.
#[derive(Clone, Copy, Default)]
struct Token<'a> {
    lead: &'a str,
    core: &'a str,
    trail: &'a str,
}

/// The cores of the tokens on either side. Empty at an edge of the sentence or clause.
#[derive(Clone, Copy, Default)]
struct Neighbours<'a> {
    previous: &'a str,
    next: &'a str,
}

/// In another language or script, signs and numbers are left for its voice.
pub(crate) fn say(sentence: &str, in_other_language: bool) -> String {
    // Redaction puts a space into a URL that held credentials.
    let sentence = sentence.replace("://a secret@", "://secret@");
    if in_other_language || (!sentence.is_ascii() && is_foreign(without_lead_in(&sentence))) {
        return foreign::say(&sentence);
    }
    let mut speech = Speech::default();
    let mut tokens = sentence.split_whitespace().map(Token::new).peekable();
    let mut previous = "";
    while let Some(token) = tokens.next() {
        let is_last = tokens.peek().is_none();
        let ends_clause = token.trail.contains([',', ';', ':', '.']);
        let next = tokens.peek().filter(|_| !ends_clause).map_or("", |next| next.core);
        token.say(Neighbours { previous, next }, is_last, &mut speech);
        previous = if ends_clause { "" } else { token.core };
    }
    speech.finish()
}

impl<'a> Token<'a> {
    fn new(written: &'a str) -> Self {
        let (lead, rest) =
            split_while(written, |c| matches!(c, '(' | '[' | '{' | '"' | '\'' | '“' | '‘' | '«'));
        let core = rest.trim_end_matches([
            '.', ',', ';', ':', '!', '?', ')', ']', '}', '"', '\'', '”', '’', '»', '…',
        ]);
        Self { lead, core, trail: &rest[core.len()..] }
    }

    fn say(self, neighbours: Neighbours, is_last: bool, speech: &mut Speech) {
        self.lead.chars().for_each(|c| speech.open(c));
        let mut trail = self.trail;
        if let Some(words) = shorthand(self.core, trail.starts_with('.')) {
            speech.word(words);
            trail = trail.strip_prefix('.').filter(|_| !is_last).unwrap_or(trail);
        } else if self.core == "x"
            && starts_with_digit(neighbours.previous)
            && starts_with_digit(neighbours.next)
        {
            speech.word("times");
        } else if self.core.is_empty() && trail == ".." {
            return speech.word("dot dot");
        } else if self.core.is_empty() && trail == "??" && !is_last {
            return speech.word("or else");
        } else if !places::say(self.core, speech) {
            compound::say(self.core, neighbours, speech);
        }
        trail.chars().for_each(|c| speech.close(c));
    }
}

fn shorthand(core: &str, dotted: bool) -> Option<&'static str> {
    Some(match core {
        "e.g" | "E.g" => "for example",
        "i.e" | "I.e" => "that is",
        "etc" if dotted => "et cetera",
        "vs" => "versus",
        "cf" if dotted => "compare",
        "approx" => "approximately",
        "a.k.a" => "also known as",
        "w.r.t" => "with respect to",
        "a.m" | "A.M" => "AM",
        "p.m" | "P.M" => "PM",
        "U.S" => "US",
        "U.K" => "UK",
        "and/or" => "and or",
        "w/" => "with",
        "w/o" => "without",
        "n/a" | "N/A" => "not applicable",
        "I/O" | "i/o" => "I O",
        "CI/CD" => "CI CD",
        "TCP/IP" => "TCP IP",
        "24/7" => "24 7",
        "50/50" => "50 50",
        "2>&1" => "with stderr to stdout",
        "+/-" => "plus or minus",
        "TL;DR" | "tl;dr" => "in short",
        _ => return None,
    })
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// Splits after the leading digits.
fn digits(text: &str) -> (&str, &str) {
    split_while(text, |c| c.is_ascii_digit())
}
