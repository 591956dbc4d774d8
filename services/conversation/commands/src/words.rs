//! A recognizer's text as plain words, each with its place.

pub(crate) struct Word {
    /// In lower case, with no apostrophe.
    pub(crate) plain: String,
    pub(crate) start: usize,
    /// A comma or a stop follows it.
    pub(crate) ends_a_clause: bool,
}

const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

pub(crate) fn words(text: &str) -> Vec<Word> {
    let is_gap = |c: char| !c.is_alphanumeric() && !"'’".contains(c);
    let (mut found, mut start) = (Vec::new(), 0);
    for piece in text.split_inclusive(is_gap) {
        let plain = String::from_iter(piece.chars().filter(|c| c.is_alphanumeric())).to_lowercase();
        if !plain.is_empty() {
            found.push(Word {
                plain,
                start,
                ends_a_clause: piece.ends_with([',', '.', ':', ';', '!', '?']),
            });
        }
        start += piece.len();
    }
    found
}

pub(crate) fn joined(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.plain.as_str())).join(" ")
}

/// `text` as it was written, from the word at `at` on.
pub(crate) fn from<'a>(text: &'a str, words: &[Word], at: usize) -> &'a str {
    words.get(at).map_or("", |word| text[word.start..].trim_end())
}

pub(crate) fn number(word: &str) -> Option<u32> {
    let place =
        |list: &str| (0..).zip(list.split(' ')).find(|(_, it)| *it == word).map(|(at, _)| at);
    word.parse().ok().or_else(|| place(NUMBERS)).or_else(|| Some(20 + 10 * place(TENS)?))
}

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}
