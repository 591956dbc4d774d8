//! Secrets that are fed to a program's input, as in `echo X | sudo -S`.

use crate::vendor::is_key_char;
use crate::{REPLACEMENT, Span, is_among, runs, value, window};

const LONGEST_COMMAND: usize = 400;
const READERS: &str = "chpasswd passwd smbpasswd htpasswd mkpasswd kinit cryptsetup su \
    --stdin-pass --with-token";
/// One of these words, such as `docker login` or `gh secret set`, after the program's name.
const VERBS: &str = "login secret secrets unlock";

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    for word in runs(text, is_key_char).filter(|it| is_among(&text[it.clone()], "echo printf yes"))
    {
        let line = window(&text[word.end..], LONGEST_COMMAND);
        let length = given_len(line);
        let (given, rest) = line.split_at(length);
        if let Some(next) = rest.strip_prefix('|').filter(|next| !next.starts_with('|'))
            && let next = next.trim_start_matches([' ', '\\', '\r', '\n'])
            && reads_secret(&next[..given_len(next)])
        {
            spans.extend(secret_in(given).map(|it| word.end + it.start..word.end + it.end));
        }
    }
    for (at, sign) in text.match_indices("<<") {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_COMMAND))..at];
        if reads_secret(before.rsplit(['|', ';', '&', '\n']).next().unwrap_or_default()) {
            let start = at + sign.len();
            let found = fed(window(&text[start..], LONGEST_COMMAND));
            spans.extend(found.map(|it| start + it.start..start + it.end));
        }
    }
}

/// What follows `<<`: a here-string, or the lines of a here-document.
fn fed(rest: &str) -> Option<Span> {
    if let Some(line) = rest.strip_prefix('<') {
        return secret_in(&line[..given_len(line)]).map(|it| it.start + 1..it.end + 1);
    }
    let (opening, body) = rest.split_once('\n')?;
    let end = opening.split_whitespace().next()?.trim_matches(['-', '\'', '"']);
    let lines = body.split(&format!("\n{end}")).next()?.trim_end();
    let is_secret = !end.is_empty() && !lines.is_empty() && !lines.starts_with(REPLACEMENT);
    let start = opening.len() + 1;
    (is_secret && !value::is_placeholder(lines)).then_some(start..start + lines.len())
}

/// Up to the first sign outside quotes that ends a command.
fn given_len(line: &str) -> usize {
    let mut quote = None;
    let mut last = ' ';
    let ends = |c: char| {
        let goes_on = std::mem::replace(&mut last, c) == '\\';
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        (c == '\n' && !goes_on) || (quote.is_none() && matches!(c, '|' | ';' | '&' | '`'))
    };
    line.find(ends).unwrap_or(line.len())
}

fn reads_secret(command: &str) -> bool {
    let words: Vec<&str> =
        command.split_whitespace().filter_map(|word| word.rsplit('/').next()).collect();
    let is_filter = words.first().is_some_and(|first| is_among(first, "grep rg sed awk jq tee"));
    let names_one = |word: &&str| {
        let is_flag = word.starts_with("--pass") || word.ends_with("-stdin");
        is_flag || is_among(word, READERS) || is_among(word, VERBS)
    };
    let is_sudo = |pair: &[&str]| {
        pair[0] == "sudo" && pair[1].starts_with('-') && words.iter().any(|it| takes_stdin(it))
    };
    !is_filter && (words.iter().any(names_one) || words.windows(2).any(is_sudo))
}

fn takes_stdin(flag: &str) -> bool {
    flag == "--stdin" || (flag.starts_with('-') && flag.len() <= 4 && flag.contains('S'))
}

/// All but its flags and its format.
fn secret_in(given: &str) -> Option<Span> {
    let is_form = |word: &str| is_among(word.trim_matches(['\'', '"']), r"-n -e -ne -en %s %s\n");
    let start = runs(given, |c| !c.is_whitespace()).find(|it| !is_form(&given[it.clone()]))?.start;
    let secret = given[start..].trim_end_matches([' ', '\\', '\r', '\n']);
    let inside = secret.trim_matches(['\'', '"']);
    let is_secret =
        given.starts_with([' ', '\'', '"']) && inside.len() >= 4 && !inside.contains(REPLACEMENT);
    (is_secret && !value::is_placeholder(inside)).then_some(start..start + secret.len())
}
