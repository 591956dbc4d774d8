//! Whisper's tokens: pieces of text, and the special ones that steer it.

use std::collections::HashMap;
use std::path::Path;

use rten_text::models::{Bpe, BpeOptions, Model, char_to_byte, merge_pairs_from_lines};
use serde::Deserialize;
use vox_inference::{Stop, read_json};

/// Each token of a hint costs time, and a long one is more often echoed.
const MAX_HINT_TOKENS: usize = 96;
const MAX_HINT_CHARS: usize = 1000;

#[derive(Deserialize)]
struct TokenizerFile {
    model: Pieces,
}

#[derive(Deserialize)]
struct Pieces {
    vocab: HashMap<String, u32>,
    merges: Vec<String>,
}

/// `generation_config.json`. A model for English alone has no languages or tasks.
#[derive(Deserialize)]
pub(crate) struct SpecialTokens {
    #[serde(rename = "decoder_start_token_id")]
    pub(crate) start: u32,
    /// The tokens before this one are text, and those after it are special.
    #[serde(rename = "eos_token_id")]
    pub(crate) end: u32,
    /// Brackets, notes of music and the like, with which Whisper describes sounds.
    #[serde(rename = "suppress_tokens")]
    pub(crate) never: Vec<u32>,
    #[serde(rename = "begin_suppress_tokens")]
    pub(crate) never_first: Vec<u32>,
    #[serde(rename = "prev_sot_token_id")]
    earlier_text: u32,
    #[serde(rename = "no_timestamps_token_id")]
    no_timestamps: u32,
    #[serde(default, rename = "lang_to_id")]
    languages: HashMap<String, u32>,
    #[serde(default, rename = "task_to_id")]
    tasks: HashMap<String, u32>,
}

impl SpecialTokens {
    /// The file does not name it, but it has this place in every model.
    pub(crate) fn no_speech(&self) -> u32 {
        self.no_timestamps.saturating_sub(1)
    }

    /// What follows the start token, for a language such as `en` or `pt-BR`.
    pub(crate) fn task(&self, language: &str) -> Option<Vec<u32>> {
        let code = language.trim().split(['-', '_']).next()?.to_lowercase();
        if self.languages.is_empty() {
            return (code == "en").then(|| vec![self.no_timestamps]);
        }
        // Whisper has codes of its own for these.
        let code = match code.as_str() {
            "nb" => "no",
            "jv" => "jw",
            "fil" => "tl",
            code => code,
        };
        let language = self.languages.get(&format!("<|{code}|>"))?;
        Some(vec![*language, *self.tasks.get("transcribe")?, self.no_timestamps])
    }
}

pub(crate) struct Vocabulary {
    pub(crate) special: SpecialTokens,
    pieces: Bpe,
    /// Pieces are written in an alphabet with a letter for each byte.
    bytes: HashMap<char, u8>,
}

impl Vocabulary {
    pub(crate) fn load(folder: &Path) -> Result<Self, Stop> {
        let TokenizerFile { model } = read_json(folder, "tokenizer.json")?;
        let pieces = Bpe::new(BpeOptions {
            merges: &merge_pairs_from_lines(&model.merges),
            vocab: Some(model.vocab.into_iter().collect()),
            ..BpeOptions::default()
        });
        Ok(Self {
            special: read_json(folder, "generation_config.json")?,
            pieces: pieces.map_err(Stop::damaged)?,
            bytes: char_to_byte(),
        })
    }

    /// As much of the hint's start as fits, dressed as what was said before. It is only ever text.
    pub(crate) fn prompt(&self, hint: &str) -> Vec<u32> {
        let hint: String = hint.chars().take(MAX_HINT_CHARS).collect();
        let mut tokens = vec![self.special.earlier_text];
        for word in hint.split_whitespace() {
            let word = self.pieces.encode(&format!(" {word}")).unwrap_or_default();
            if tokens.len() + word.len() > MAX_HINT_TOKENS {
                break;
            }
            tokens.extend(word);
        }
        if tokens.len() == 1 {
            return Vec::new();
        }
        // Whisper copies the style, and is surer of a short answer that follows a whole sentence.
        tokens.extend(self.pieces.encode(".").unwrap_or_default());
        tokens
    }

    pub(crate) fn text(&self, tokens: &[u32]) -> String {
        let letters: String = tokens.iter().flat_map(|it| self.pieces.get_token_str(*it)).collect();
        let bytes: Vec<u8> = letters.chars().flat_map(|it| self.bytes.get(&it)).copied().collect();
        // A text that was stopped may end within a character.
        let text: String = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
        text.replace(char::is_control, " ").trim().to_owned()
    }
}
