//! Which parts of Whisper's 30 s window are worked out.
//!
//! Working out all of it takes ten times as long as a short utterance needs. Cutting it off after
//! the sound makes the model repeat itself, as it waits for the silence that it was trained with.
//! So that silence is sampled: one position stands for a run of them, and attention counts it as
//! many times.

use crate::MAX_SAMPLES;
use crate::mel::HOP;

const FRAMES_PER_POSITION: usize = 2;
pub(super) const POSITIONS: usize = MAX_SAMPLES / HOP / FRAMES_PER_POSITION;
/// The positions after the sound that are all kept: 0.3 s.
const MARGIN: usize = 15;
const RUN: usize = 32;

pub(crate) struct Window {
    /// So many from the start are all kept.
    dense: usize,
    pub(super) positions: Vec<usize>,
    /// For each of `positions`, the logarithm of how many it stands for, to add to its scores.
    pub(super) weights: Vec<f32>,
}

impl Window {
    pub(crate) fn whole() -> Self {
        Self::around(MAX_SAMPLES)
    }

    pub(crate) fn around(samples: usize) -> Self {
        let dense = (samples.div_ceil(HOP * FRAMES_PER_POSITION) + MARGIN).min(POSITIONS);
        let sparse = (dense..POSITIONS).step_by(RUN).map(|start| {
            let count = RUN.min(POSITIONS - start);
            (start + count / 2, (count as f32).ln())
        });
        let (positions, weights) = (0..dense).map(|position| (position, 0.0)).chain(sparse).unzip();
        Self { dense, positions, weights }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.dense == POSITIONS
    }

    /// The length of the spectrogram that it needs.
    pub(crate) fn frames(&self) -> usize {
        self.dense * FRAMES_PER_POSITION
    }

    /// The position within that spectrogram which sounds as `position` does.
    pub(super) fn sound_at(&self, position: usize) -> usize {
        // Silence is alike everywhere, but for the last position, where the convolutions end.
        if self.is_whole() { position } else { position.min(self.dense - 2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_window_stands_for_the_whole_30_seconds() {
        for samples in [0, 1, 48_000, MAX_SAMPLES - 5_120, MAX_SAMPLES] {
            let window = Window::around(samples);
            let counted: f32 = window.weights.iter().map(|weight| weight.exp()).sum();
            assert_eq!(counted.round() as usize, POSITIONS);
            assert!(window.positions.iter().all(|it| window.sound_at(*it) < window.dense));
        }
        assert!(Window::around(48_000).positions.len() < POSITIONS / 7);
    }
}
