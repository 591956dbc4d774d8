//! What kind of character each is, and the names of symbols.

use super::units;

pub(crate) fn name(symbol: char) -> Option<&'static str> {
    Some(match symbol {
        '!' => "exclamation mark",
        '"' => "double quote",
        '#' => "hash",
        '%' => "percent",
        '&' => "ampersand",
        '\'' => "single quote",
        '(' => "open paren",
        ')' => "close paren",
        '*' => "star",
        '+' => "plus",
        ',' => "comma",
        '-' => "dash",
        '.' => "dot",
        '/' => "slash",
        ':' => "colon",
        ';' => "semicolon",
        '<' => "less than",
        '=' => "equals",
        '>' => "greater than",
        '?' => "question mark",
        '@' => "at",
        '[' => "open bracket",
        '\\' => "backslash",
        ']' => "close bracket",
        '^' => "caret",
        '_' => "underscore",
        '`' => "backtick",
        '{' => "open brace",
        '|' => "pipe",
        '}' => "close brace",
        '~' => "tilde",
        '≠' => "is not equal to",
        '≤' | '⩽' => "less than or equal to",
        '≥' | '⩾' => "greater than or equal to",
        '≈' | '≃' | '∼' => "about",
        '≡' => "is identical to",
        '±' => "plus or minus",
        '−' => "minus",
        '×' | '⋅' => "times",
        '÷' => "divided by",
        '¬' => "not",
        '∧' => "and",
        '∨' => "or",
        '∈' => "in",
        '∉' => "not in",
        '∞' => "infinity",
        '√' => "root",
        '∑' => "sum of",
        '→' | '⟶' | '⇒' | '↦' => "to",
        '←' => "from",
        '↑' | '▲' => "up",
        '↓' | '▼' => "down",
        '°' => "degrees",
        '²' => "squared",
        '³' => "cubed",
        '½' => "one half",
        '¼' => "one quarter",
        '¾' => "three quarters",
        '§' => "section",
        '⌘' => "command",
        '⌥' => "option",
        '⇧' => "shift",
        _ => return units::currency(symbol).map(|(one, _)| one),
    })
}

/// Anything outside ASCII that is not a known symbol counts, so combining marks stay in place.
pub(super) fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    !is_drawing(c) && !matches!(c, '\u{2010}'..='\u{205f}' | '·') && name(c).is_none()
}

/// Arrows, boxes, bullets, spinners and icon fonts.
pub(super) fn is_drawing(c: char) -> bool {
    matches!(c, '•' | '\u{2190}'..='\u{2bff}' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}
