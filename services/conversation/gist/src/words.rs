//! Finds phrases in a sentence, in time that does not grow with the number of phrases.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

/// Phrases in lower case with `|` between them. `#` stands for any whole number above zero.
pub(crate) struct Phrases {
    list: &'static str,
    by_first_word: OnceLock<HashMap<&'static str, Vec<Vec<&'static str>>>>,
}

impl Phrases {
    pub(crate) const fn new(list: &'static str) -> Self {
        Self { list, by_first_word: OnceLock::new() }
    }

    /// How many words the longest phrase that `words` begin with has.
    fn at_start_of(&self, words: &[String]) -> Option<usize> {
        let index = self.by_first_word.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for phrase in self.list.split('|') {
                let words: Vec<_> = phrase.split(' ').collect();
                index.entry(words[0]).or_default().push(words);
            }
            index
        });
        let phrases = index.get(words.first()?.as_str())?.iter();
        phrases
            .filter(|phrase| words.get(..phrase.len()).is_some_and(|start| start == &phrase[..]))
            .map(Vec::len)
            .max()
    }
}

/// The words of a sentence, in lower case.
#[derive(Clone, Default)]
pub(crate) struct Words(Vec<String>);

impl Words {
    pub(crate) fn of(sentence: &str) -> Self {
        let lower = sentence.to_lowercase().replace('’', "'");
        let words = lower
            .split(|c: char| !c.is_alphanumeric() && c != '\'')
            .map(|word| word.trim_matches('\''))
            .filter(|word| !word.is_empty());
        let is_count = |word: &str| word.parse::<u64>().is_ok_and(|count| count > 0);
        Self(words.map(|word| if is_count(word) { "#" } else { word }.into()).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Where each of `phrases` stands, in order.
    pub(crate) fn find<'a>(&'a self, phrases: &'a Phrases) -> impl Iterator<Item = Range<usize>> {
        (0..self.len()).filter_map(|at| Some(at..at + phrases.at_start_of(&self.0[at..])?))
    }

    pub(crate) fn have(&self, phrases: &Phrases) -> bool {
        self.find(phrases).next().is_some()
    }

    /// Whether one of `phrases` starts within `range`, which may reach past the end.
    pub(crate) fn have_in(&self, range: Range<usize>, phrases: &Phrases) -> bool {
        (range.start..range.end.min(self.len()))
            .any(|at| phrases.at_start_of(&self.0[at..]).is_some())
    }

    /// How many words the one of `phrases` that starts at `at` has.
    pub(crate) fn length_at(&self, at: usize, phrases: &Phrases) -> Option<usize> {
        phrases.at_start_of(self.0.get(at..)?)
    }

    pub(crate) fn has_at(&self, at: usize, phrases: &Phrases) -> bool {
        self.length_at(at, phrases).is_some()
    }

    pub(crate) fn begin_with(&self, phrases: &Phrases) -> bool {
        self.has_at(0, phrases)
    }

    pub(crate) fn end_with(&self, phrases: &Phrases) -> bool {
        self.find(phrases).any(|found| found.end == self.len())
    }

    /// The words less any run of `phrases` at their start.
    pub(crate) fn after(&self, phrases: &Phrases) -> Self {
        let mut rest = &self.0[..];
        while let Some(length) = phrases.at_start_of(rest) {
            rest = &rest[length..];
        }
        Self(rest.to_vec())
    }

    pub(crate) fn are_only(&self, phrases: &Phrases) -> bool {
        self.len() > 0 && self.after(phrases).len() == 0
    }

    pub(crate) fn word(&self, at: usize) -> &str {
        self.0.get(at).map_or("", String::as_str)
    }
}
