//! Recognises the spoken name of a place in the code or in a list.

use crate::words::{Phrases, Words};

/// A path, a line or an item's number, as it is spoken.
pub(crate) fn is_a_place(text: &str) -> bool {
    static STEPS: Phrases = Phrases::new("slash|dot");
    let words = Words::of(text);
    let is_a_file = words.word(words.len().saturating_sub(2)) == "dot";
    let is_only_a_path = words.len() <= 4 * words.find(&STEPS).count() + 1;
    (is_a_file && is_only_a_path && !text.starts_with(char::is_uppercase))
        || text.starts_with("line ")
        || (words.len() == 2 && words.word(0) == "number")
}
