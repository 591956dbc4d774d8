//! Respellings for words that voices get wrong.

mod file;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

pub use file::Problem;
use unicode_segmentation::UnicodeSegmentation;

use crate::{is_among, script, words};

static DEVELOPER: LazyLock<Table> =
    LazyLock::new(|| Table::of(file::parse(include_str!("lexicon/developer.txt")).0));

/// The built-in developer lexicon, with the user's entries over it. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    user: Arc<Table>,
}

impl Lexicon {
    /// Reads the text of a pronunciation file. Lines with a problem are skipped; the rest apply.
    pub fn with_user_file(text: &str) -> (Lexicon, Vec<Problem>) {
        let (entries, problems) = file::parse(text);
        (Lexicon { user: Arc::new(Table::of(entries)) }, problems)
    }

    pub(crate) fn respell(&self, sentence: &str) -> String {
        let built_in = (!script::is_foreign(sentence)).then(|| &*DEVELOPER);
        let words = words_of(sentence);
        let mut spoken = String::with_capacity(sentence.len());
        let (mut copied, mut index) = (0, 0);
        while let Some(first) = words.get(index) {
            let rest = &words[index..];
            let found = self
                .user
                .longest(sentence, rest, true)
                .or_else(|| built_in?.longest(sentence, rest, false));
            let found =
                found.or_else(|| built_in.and(letter_a(sentence, first, words[..index].last())));
            let Some((count, respelling)) = found else {
                index += 1;
                continue;
            };
            spoken.push_str(&sentence[copied..first.start]);
            spoken.push_str(respelling);
            copied = rest[count - 1].end;
            index += count;
        }
        spoken + &sentence[copied..]
    }
}

/// Voices read the A of a spelled hash as the article, and "5 AM" as the verb.
fn letter_a(sentence: &str, word: &Word, previous: Option<&Word>) -> Option<(usize, &'static str)> {
    let previous = &previous.filter(|previous| previous.end + 1 == word.start)?.folded;
    match &sentence[word.start..word.end] {
        "A" if previous.len() == 1 || is_among(previous, "hash commit hex starting") => {
            Some((1, "eigh"))
        }
        "AM" | "am" if previous.parse::<u8>().is_ok() => Some((1, "eigh em")),
        _ => None,
    }
}

struct Word {
    start: usize,
    end: usize,
    folded: String,
}

fn words_of(text: &str) -> Vec<Word> {
    text.unicode_word_indices()
        .map(|(start, word)| {
            let word = word.strip_suffix("'s").unwrap_or(word);
            Word { start, end: start + word.len(), folded: word.to_lowercase() }
        })
        .collect()
}

#[derive(Debug, Default)]
struct Table {
    /// By an entry's words run together: how many words it has, and how to say them.
    entries: HashMap<String, (usize, String)>,
    /// Every start of a key, so that a search stops as soon as it cannot succeed.
    starts: HashSet<String>,
}

impl Table {
    fn of(entries: Vec<file::Entry>) -> Self {
        let mut table = Self::default();
        for entry in entries {
            // Entries are matched against speakable text, so `Node.js` must be "Node dot js".
            let words = words_of(&words::say(&entry.written, false));
            let key: String = words.iter().map(|word| word.folded.as_str()).collect();
            table
                .starts
                .extend(key.char_indices().map(|(at, c)| key[..at + c.len_utf8()].to_owned()));
            table.entries.insert(key, (words.len(), entry.respelling));
        }
        table
    }

    /// The longest entry that starts `words`. With `rejoin`, `myapp` also finds "My App".
    fn longest(&self, sentence: &str, words: &[Word], rejoin: bool) -> Option<(usize, &str)> {
        let (mut key, mut found, mut was_camel_case) = (String::new(), None, rejoin);
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                if !matches!(&sentence[words[index - 1].end..word.start], "" | " " | "-") {
                    break;
                }
                was_camel_case &= sentence[word.start..].starts_with(char::is_uppercase);
            }
            key.push_str(&word.folded);
            if !self.starts.contains(&key) {
                break;
            }
            if let Some((count, respelling)) = self.entries.get(&key)
                && (index < *count || was_camel_case)
            {
                found = Some((index + 1, respelling.as_str()));
            }
        }
        found
    }
}
