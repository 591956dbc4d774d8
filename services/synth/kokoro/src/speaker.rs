//! One of Kokoro's voices.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;
use crate::phonemes::Accent;

/// The file has a style for each length of text, from one symbol up.
const STYLES: usize = 510;
const STYLE_WIDTH: usize = 256;
const FILE_BYTES: usize = STYLES * STYLE_WIDTH * size_of::<f32>();
/// Real voices stay far below this. Larger values make the model give noise.
const LARGEST_VALUE: f32 = 100.0;

/// Half a megabyte that tells the model whom to sound like.
pub struct Speaker {
    styles: Vec<f32>,
    pub(crate) accent: Accent,
}

impl Speaker {
    /// Loads a file such as `af_heart.bin`. The names of British voices start with `b`.
    pub fn load(voice_file: &Path, is_british: bool) -> Result<Self, Error> {
        let damaged = |reason| Error::Voice { path: voice_file.to_owned(), reason };
        let mut bytes = Vec::new();
        File::open(voice_file)
            .and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| damaged(error.to_string()))?;
        if bytes.len() != FILE_BYTES {
            return Err(damaged(format!("it is not {FILE_BYTES} bytes long")));
        }
        let styles: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
        if !styles.iter().all(|value| value.abs() < LARGEST_VALUE) {
            return Err(damaged("its values are out of range".to_owned()));
        }
        Ok(Self { styles, accent: if is_british { Accent::British } else { Accent::American } })
    }

    pub(crate) fn style(&self, symbols: usize) -> &[f32] {
        let row = symbols.clamp(1, STYLES) - 1;
        &self.styles[row * STYLE_WIDTH..][..STYLE_WIDTH]
    }
}
