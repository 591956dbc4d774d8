//! Tells text in the Latin script from text in any other.

use unicode_script::{Script, UnicodeScript};

/// Whether most of the sentence is in a script other than Latin.
pub(crate) fn is_foreign(sentence: &str) -> bool {
    if sentence.is_ascii() {
        return false;
    }
    let (mut latin, mut other, mut in_this_word) = (0, 0, 0);
    for c in sentence.chars() {
        match c.script() {
            // A long path or identifier is still only one word.
            Script::Latin => {
                in_this_word += 1;
                latin += usize::from(in_this_word <= 4);
            }
            Script::Common if c.is_whitespace() => in_this_word = 0,
            Script::Common | Script::Inherited | Script::Unknown => {}
            Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul => {
                (other, in_this_word) = (other + 3, 0);
            }
            _ => other += 1,
        }
    }
    other > latin && other > 2
}
