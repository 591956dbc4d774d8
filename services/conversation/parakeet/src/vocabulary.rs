//! Parakeet's tokens, as pieces of text.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use vox_inference::{Stop, read_json};

/// How a piece marks the start of a word.
const SPACE: char = '\u{2581}';

#[derive(Deserialize)]
struct TokenizerFile {
    model: Pieces,
}

#[derive(Deserialize)]
struct Pieces {
    vocab: HashMap<String, usize>,
}

pub(crate) struct Vocabulary {
    pieces: Vec<String>,
}

impl Vocabulary {
    /// `count` is the number of tokens before the blank.
    pub(crate) fn load(folder: &Path, count: usize) -> Result<Self, Stop> {
        let file: TokenizerFile = read_json(folder, "tokenizer.json")?;
        let mut pieces: Vec<_> = file.model.vocab.into_iter().collect();
        pieces.sort_unstable_by_key(|(_, id)| *id);
        if !pieces.iter().map(|(_, id)| *id).eq(0..count) {
            return Err(Stop::damaged("tokenizer.json is for another vocabulary"));
        }
        Ok(Self { pieces: pieces.into_iter().map(|(piece, _)| piece).collect() })
    }

    /// Markers such as `<unk>` are left out.
    pub(crate) fn text(&self, tokens: impl Iterator<Item = u32>) -> String {
        let is_marker = |piece: &str| piece.starts_with('<') && piece.ends_with('>');
        let pieces = tokens.map(|token| self.piece(token)).filter(|piece| !is_marker(piece));
        let text: String = pieces.collect();
        let words = text.split(|letter: char| letter == SPACE || letter.is_control());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn is_punctuation(&self, token: u32) -> bool {
        !self.piece(token).contains(char::is_alphanumeric)
    }

    fn piece(&self, token: u32) -> &str {
        self.pieces.get(token as usize).map_or("", String::as_str)
    }
}
