//! Edits that keep most of a text's shape.

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What means something in one format or another, and what is often mishandled.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", "\n", "\r\n", "\r", "\t", "\0", "\"", "'", "“", "\\", "=", ":", "#", ",", ".", "-", "/", "..", "$",
    "---\n", "```", "`", "*", "|", "<", ">", "[", "]", "{", "}", "(", ")", "\\ud83d", "\\u0000", "\x1b[",
    "\u{feff}", "\u{200d}", "\u{301}", "\u{202e}", "é", "İ", "ß", "語", "😀", "٣",
    "0", "-1", "1e999", "4294967296", "99999999999999999999",
];

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Insert(Index, String),
    Remove(Index, usize),
    /// A run, said this many times over.
    Repeat(Index, usize, usize),
    CopyLine(Index, Index),
    CutOff(Index),
}

pub(crate) fn edit() -> impl Strategy<Value = Edit> {
    let piece = prop_oneof![4 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let (at, times) = (any::<Index>, prop_oneof![9 => 2..20usize, 1 => 200..1000usize]);
    prop_oneof![
        6 => (at(), piece).prop_map(|(at, piece)| Edit::Insert(at, piece)),
        3 => (at(), 1..12usize).prop_map(|(at, length)| Edit::Remove(at, length)),
        2 => (at(), 1..8usize, times).prop_map(|(at, length, times)| Edit::Repeat(at, length, times)),
        1 => (at(), at()).prop_map(|(from, to)| Edit::CopyLine(from, to)),
        1 => at().prop_map(Edit::CutOff),
    ]
}

impl Edit {
    pub(crate) fn apply(&self, text: &mut String) {
        let place = |at: &Index| text.floor_char_boundary(at.index(text.len() + 1));
        let run = |at, length| place(at)..text.ceil_char_boundary(place(at) + length);
        let line_start = |at| text[..place(at)].rfind('\n').map_or(0, |end| end + 1);
        let (old, new) = match self {
            Self::Insert(at, piece) => (run(at, 0), piece.clone()),
            Self::Remove(at, length) => (run(at, *length), String::new()),
            Self::Repeat(at, length, times) => {
                (run(at, *length), text[run(at, *length)].repeat(*times))
            }
            Self::CopyLine(from, to) => {
                let line =
                    text[line_start(from)..].split_inclusive('\n').next().unwrap_or_default();
                (line_start(to)..line_start(to), line.into())
            }
            Self::CutOff(at) => (place(at)..text.len(), String::new()),
        };
        text.replace_range(old, &new);
    }
}

/// One of `samples`, after a few edits.
pub fn text(samples: impl IntoIterator<Item: Into<String>>) -> impl Strategy<Value = String> {
    let samples: Vec<String> = samples.into_iter().map(Into::into).collect();
    (select(samples), prop::collection::vec(edit(), 0..6)).prop_map(|(mut text, edits)| {
        edits.iter().for_each(|edit| edit.apply(&mut text));
        text
    })
}
