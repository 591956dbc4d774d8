//! A command, a path or a value as words, with every mark named. What cannot be said so is refused.

use vox_redact::Redactor;

const LONGEST: usize = 120;
/// A longer run of letters is no word that a listener can follow.
const LONGEST_WORD: usize = 20;
/// A word that is the name of a mark would pass for that mark.
const NAMES: [&str; 15] = [
    "dash",
    "hyphen",
    "dot",
    "slash",
    "underscore",
    "tilde",
    "equals",
    "comma",
    "plus",
    "colon",
    "sign",
    "space",
    "quote",
    "unquote",
    "capital",
];

/// `None` for anything with a secret, a second command, an expansion or a character beyond plain ASCII.
pub(super) fn spelled(text: &str, redactor: &Redactor) -> Option<String> {
    if text.len() > LONGEST || redactor.finds_secret_in(text) {
        return None;
    }
    let (mut said, mut previous, mut open_quote) = (String::new(), "", None);
    for written in text.split(' ') {
        let mut part = written;
        let opens = open_quote.is_none() && part.starts_with(['"', '\'']);
        if opens {
            (open_quote, part) = (part.chars().next(), &part[1..]);
        }
        let closed = open_quote.and_then(|quote| part.strip_suffix(quote));
        part = closed.unwrap_or(part);
        open_quote = open_quote.filter(|_| closed.is_none());

        said += between(previous, part);
        said += if opens { "quote " } else { "" };
        said += &argument(part)?;
        said += if closed.is_some() { " unquote" } else { "" };
        previous = part;
    }
    open_quote.is_none().then_some(said)
}

/// Beside a mark a space is named, as `rm -r / tmp` must not sound like `rm -r /tmp`.
fn between(left: &str, right: &str) -> &'static str {
    let is_mark = |c: char| !c.is_ascii_alphanumeric();
    if left.is_empty() {
        ""
    } else if left.ends_with(is_mark) || right.starts_with(|c| is_mark(c) && c != '-') {
        " space "
    } else if left.starts_with('-') {
        ", "
    } else {
        " "
    }
}

fn argument(written: &str) -> Option<String> {
    let mut rest = written.trim_start_matches('-');
    let mut words = vec!["dash".to_owned(); written.len() - rest.len()];
    // Each letter of a short option means something, and so does its case.
    let mut is_options = words.len() == 1;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let word = rest[..length].to_ascii_lowercase();
        match length {
            0 => words.push(mark(first)?.into()),
            _ if length > LONGEST_WORD || NAMES.contains(&word.as_str()) => return None,
            _ if is_options => words.extend(rest[..length].chars().map(letter)),
            _ => words.push(word),
        }
        (rest, is_options) = (&rest[length.max(1)..], false);
    }
    (!words.is_empty()).then(|| words.join(" "))
}

fn letter(letter: char) -> String {
    let case = if letter.is_ascii_uppercase() { "capital " } else { "" };
    format!("{case}{}", letter.to_ascii_uppercase())
}

fn mark(mark: char) -> Option<&'static str> {
    Some(match mark {
        // Unlike a dash, it does not begin an option.
        '-' => "hyphen",
        '.' => "dot",
        '/' => "slash",
        '_' => "underscore",
        '~' => "tilde",
        '=' => "equals",
        ',' => "comma",
        '+' => "plus",
        ':' => "colon",
        '@' => "at sign",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_mark_is_named() {
        for (written, said) in [
            ("git push", "git push"),
            ("git push --force origin +main", "git push dash dash force, origin space plus main"),
            ("git branch -D fix-login", "git branch dash capital D, fix hyphen login"),
            ("rm -rf /tmp", "rm dash R F space slash tmp"),
            ("rm -rf / tmp", "rm dash R F space slash space tmp"),
            ("cat ../a/b/c.txt", "cat space dot dot slash a slash b slash c dot txt"),
            ("git commit -m \"Fix it\"", "git commit dash M, quote fix it unquote"),
            ("CI=1 make", "ci equals 1 make"),
        ] {
            assert_eq!(spelled(written, &Redactor::new([])).as_deref(), Some(said));
        }
    }

    #[test]
    fn what_a_shell_would_make_more_of_is_refused() {
        for mark in "|&;<>$`(){}[]*?!#%^\\\n\r\t\0\u{1b}\"'".chars() {
            for written in
                [format!("ls a{mark}b"), format!("ls {mark}"), format!("ls \"a{mark}b\"")]
            {
                assert_eq!(spelled(&written, &Redactor::new([])), None, "{written:?}");
            }
        }
    }

    #[test]
    fn what_would_be_misheard_or_left_out_is_refused() {
        for written in [
            "",
            "ls  a",
            "ls \"\"",
            "ls \"a b",
            "ls 'a\"",
            "g\u{456}t push",
            "git\u{a0}push",
            "git pu\u{200b}sh",
            "ls \u{202e}a",
            "ls \u{2013}a",
            "echo 'a unquote b'",
            "rm slash",
            "mysql --password=hunter2abc",
            "ls abcdefghijklmnopqrstuvwxyz",
            &"ls a ".repeat(30),
        ] {
            assert_eq!(spelled(written, &Redactor::new([])), None, "{written:?}");
        }
    }

    #[test]
    fn no_two_commands_sound_alike() {
        let (mut seen, mut commands) = (HashMap::new(), vec![String::from("rm")]);
        for _ in 0..4 {
            let longer = |start: &String| {
                [" ", " ab", "/", "/ab", ".", "-", "-ab", "~"].map(|end| format!("{start}{end}"))
            };
            commands = commands.iter().flat_map(longer).collect();
            for command in &commands {
                let Some(said) = spelled(command, &Redactor::new([])) else { continue };
                let other = seen.insert(said.replace(',', ""), command.clone());
                assert!(
                    other.as_ref().is_none_or(|other| other == command),
                    "{command:?}, {other:?}"
                );
            }
        }
        assert!(seen.len() > 1000);
    }
}
