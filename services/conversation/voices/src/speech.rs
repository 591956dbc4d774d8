//! The speech in a recording, without its pauses.

use crate::{Error, FRAME, Gate, Silero, seconds};

/// Frames kept before and after speech, as its first and last sounds are soft.
const BEFORE: usize = 3;
const AFTER: usize = 2;

/// Pauses would blur an embedding, and make a short word pass for a phrase.
pub struct Speech {
    samples: Vec<i16>,
    frames: usize,
}

impl Speech {
    pub fn find(silero: &Silero, recording: &[i16]) -> Result<Self, Error> {
        let (mut stream, mut gate) = (silero.stream(), Gate::default());
        let mut is_speech = Vec::new();
        for frame in recording.as_chunks().0 {
            is_speech.push(gate.push(stream.score(frame)?));
            if let Some(onset @ [.., true]) = is_speech.last_chunk_mut::<{ Gate::ONSET }>() {
                onset.fill(true);
            }
        }
        let is_kept = |at: usize| {
            is_speech[at.saturating_sub(AFTER)..is_speech.len().min(at + BEFORE + 1)]
                .contains(&true)
        };
        let kept = recording.chunks(FRAME).enumerate().filter(|(at, _)| is_kept(*at));
        Ok(Self {
            samples: kept.flat_map(|(_, frame)| frame).copied().collect(),
            frames: is_speech.iter().filter(|it| **it).count(),
        })
    }

    pub fn samples(&self) -> &[i16] {
        &self.samples
    }

    /// How long the speech itself lasts, without the margins that were kept.
    pub fn seconds(&self) -> f32 {
        seconds(self.frames * FRAME)
    }
}
