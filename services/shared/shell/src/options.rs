//! Sorts a program's arguments by a list of the options that it is known to have.
//!
//! | In the list | Means |
//! |---|---|
//! | `+abc` | the flags `-a`, `-b` and `-c` |
//! | `--all`, `-race` | a flag, which may have a value after `=` |
//! | `-n=` | it takes a value, which is data |
//! | `-f<`, `-o>`, `-C@` | it takes a file to read, a file to write, or a folder to work in |
//! | `-#` | a number is an option, as in `head -5` |
//! | `--` | options go on after `--`, for the program that is run in turn |

use crate::parse::is_number;
use crate::word::{UNKNOWN, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    Nothing,
    Data,
    Input,
    Output,
    Folder,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) options: Vec<(String, Takes, Word)>,
    pub(crate) operands: Vec<Word>,
    /// Options that are not listed, each with the word after it if that may be its value.
    pub(crate) unknown: Vec<Word>,
    /// How many operands came before the first of those.
    pub(crate) sure_operands: usize,
    /// Whether something that is not known yet may turn out to be an option.
    pub(crate) is_open: bool,
}

impl Arguments {
    pub(crate) fn new(words: &[Word], list: &str) -> Self {
        let mut found = Self::default();
        let (mut words, mut are_over) = (words.iter().peekable(), false);
        while let Some(word) = words.next() {
            found.is_open |= !are_over && (word.may_split || word.text.starts_with(UNKNOWN));
            if are_over || word.text == "-" || !word.text.starts_with('-') {
                found.operands.push(word.clone());
                found.sure_operands += usize::from(found.unknown.is_empty());
            } else if word.text == "--" {
                are_over = !crate::has(list, "--");
            } else if !found.option(word, list, &mut words) {
                found.unknown.push(word.clone());
                let may_be_value =
                    |next: &&&Word| !word.text.contains('=') && !next.text.starts_with('-');
                found.unknown.extend(words.peek().filter(may_be_value).map(|next| (*next).clone()));
            }
        }
        found.is_open |= found.options.iter().any(|(_, _, value)| value.may_split);
        found
    }

    /// Whether all of it is in the list.
    fn option<'w>(
        &mut self,
        word: &Word,
        list: &str,
        rest: &mut impl Iterator<Item = &'w Word>,
    ) -> bool {
        let text = word.text.as_str();
        let (name, joined) =
            text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let mut keep = |name: &str, takes: Takes, joined: Option<&str>| {
            let value = match joined {
                None if takes != Takes::Nothing => rest.next().cloned().unwrap_or_default(),
                _ => word.part(joined.unwrap_or_default()),
            };
            self.options.push((name.into(), takes, value));
        };
        if let Some(takes) = listed(list, name).filter(|_| name.len() > 2) {
            keep(name, takes, joined);
            return true;
        }
        if text.starts_with("--") {
            // Most programs take any start of a long option. It is still said, as some do not.
            let longer = entries(list).filter(|(full, _)| name.len() > 2 && full.starts_with(name));
            for (full, takes) in longer {
                keep(full, if joined.is_some() { takes } else { Takes::Nothing }, joined);
            }
            return false;
        }
        if is_number(&text[1..]) && crate::has(list, "-#") {
            return true;
        }
        let mut is_listed = true;
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            match listed(list, &name) {
                Some(Takes::Nothing) => keep(&name, Takes::Nothing, None),
                Some(takes) => {
                    let joined = &text[at + letter.len_utf8()..];
                    keep(&name, takes, Some(joined).filter(|it| !it.is_empty()));
                    break;
                }
                None => is_listed &= letter.is_ascii_digit() && crate::has(list, "-#"),
            }
        }
        is_listed
    }

    /// `names` are separated by spaces.
    pub(crate) fn values(&self, names: &'static str) -> impl Iterator<Item = &Word> {
        self.options
            .iter()
            .filter(move |option| crate::has(names, &option.0))
            .map(|option| &option.2)
    }

    pub(crate) fn has(&self, names: &'static str) -> bool {
        self.values(names).next().is_some()
    }
}

/// The words that follow a wrapper's own options. `valued` lists those that take a value.
pub(crate) fn split_leading<'w>(words: &'w [Word], valued: &str) -> (&'w [Word], &'w [Word]) {
    let mut at = 0;
    while let Some(word) = words.get(at).filter(|word| word.text.starts_with('-')) {
        at += if crate::has(valued, &word.text) { 2 } else { 1 };
        if word.text == "--" {
            break;
        }
    }
    words.split_at(at.min(words.len()))
}

fn entries(list: &str) -> impl Iterator<Item = (&str, Takes)> {
    list.split_ascii_whitespace().map(|entry| {
        let takes = match entry.as_bytes().last() {
            Some(b'=') => Takes::Data,
            Some(b'<') => Takes::Input,
            Some(b'>') => Takes::Output,
            Some(b'@') => Takes::Folder,
            _ => return (entry, Takes::Nothing),
        };
        (&entry[..entry.len() - 1], takes)
    })
}

fn listed(list: &str, name: &str) -> Option<Takes> {
    let is_among = |entry: &str| {
        name.len() == 2 && entry.strip_prefix('+').is_some_and(|flags| flags.contains(&name[1..]))
    };
    entries(list).find(|(entry, _)| *entry == name || is_among(entry)).map(|(_, takes)| takes)
}
