//! One piece's sound, trimmed and divided into words.

use std::time::Duration;

use vox_piper::shared::{WordEnd, is_audible, samples_in, to_pcm};

use crate::network::Sound;
use crate::{Chunk, SAMPLE_RATE};

/// Kept beside the first and last audible samples, so that a soft consonant is not cut.
const ONSET: Duration = Duration::from_millis(10);
const DECAY: Duration = Duration::from_millis(30);

/// The model is louder than Piper's, for which the shared gain is set.
const GAIN: f32 = 0.75;

/// A chunk for each word. `start` is the piece's byte offset in its sentence.
pub(crate) fn chunks(sound: &Sound, words: &[WordEnd], start: usize) -> Vec<Chunk> {
    let Sound { samples, id_ends } = sound;
    let (Some(first), Some(last)) =
        (samples.iter().position(is_audible), samples.iter().rposition(is_audible))
    else {
        return Vec::new();
    };
    let mut position = first.saturating_sub(samples_in(ONSET, SAMPLE_RATE));
    let end = samples.len().min(last + samples_in(DECAY, SAMPLE_RATE));

    let mut chunks: Vec<Chunk> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_last = index + 1 == words.len();
        let word_end = if is_last { end } else { id_ends[word.ids - 1].clamp(position, end) };
        let spoken_bytes = start + word.bytes;
        if word_end > position {
            let samples = samples[position..word_end].iter().map(|it| to_pcm(it * GAIN)).collect();
            chunks.push(Chunk { samples, spoken_bytes });
        } else if let Some(previous) = chunks.last_mut() {
            previous.spoken_bytes = spoken_bytes;
        }
        position = word_end;
    }
    chunks
}
