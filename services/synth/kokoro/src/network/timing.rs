//! How many frames each input id lasts, and which frames have sound.

use std::ops::Range;

use crate::symbols::Sequence;

/// Sound starts a few frames before its first symbol does.
const MARGIN_FRAMES: usize = 6;
/// Two minutes. Only a damaged model asks for more, and it would use up the memory.
const MOST_FRAMES: usize = 4800;

pub(super) struct Timing {
    /// For each input id, the frame at which it ends.
    pub(super) ends: Vec<usize>,
    pub(super) sounding: Range<usize>,
}

impl Timing {
    /// `natural` is what the model would choose. Gives `None` if that makes no sense.
    ///
    /// The model's own speed input also scales the opening silence. Then a fast voice swallows its
    /// first word and a slow one invents one. So here only the words are scaled.
    pub(super) fn new(natural: &[f32], text: &Sequence, pace: f32) -> Option<Self> {
        if natural.len() != text.ids.len() {
            return None;
        }
        let spoken = 1..text.words.last()?.end;
        let mut ends = Vec::new();
        let (mut exact, mut end) = (0.0, 0);
        for (index, frames) in natural.iter().enumerate() {
            exact += if spoken.contains(&index) { frames / pace } else { *frames };
            if !(0.0..=MOST_FRAMES as f32).contains(&exact) {
                return None;
            }
            // Most symbols last a frame or two, so rounding each alone would miss the pace.
            end = (exact.round() as usize).max(end + 1);
            ends.push(end);
        }
        // The model counts the start of the closing silence into the last phoneme.
        let sounding = ends[0].saturating_sub(MARGIN_FRAMES)..ends[spoken.end - 1];
        Some(Self { ends, sounding })
    }

    pub(super) fn durations(&self) -> Vec<f32> {
        let starts = [0].iter().chain(&self.ends);
        self.ends.iter().zip(starts).map(|(end, start)| (end - start) as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_scales_the_words_and_not_the_silence_around_them() {
        let natural = [16.0, 3.0, 3.0, 10.0, 7.0, 1.0];
        for (pace, durations, sounding) in [
            (1.0, natural, 10..32),
            (2.0, [16.0, 2.0, 1.0, 5.0, 7.0, 1.0], 10..24),
            (0.5, [16.0, 6.0, 6.0, 20.0, 7.0, 1.0], 10..48),
        ] {
            let timing = Timing::new(&natural, &Sequence::new("ɡˈO."), pace).unwrap();
            assert_eq!((timing.durations(), timing.sounding), (durations.to_vec(), sounding));
        }
    }

    #[test]
    fn a_damaged_models_timing_is_refused() {
        for natural in [&[1.0, 1.0][..], &[1.0, f32::NAN, 1.0], &[1.0, 1e9, 1.0]] {
            assert!(Timing::new(natural, &Sequence::new("O"), 1.0).is_none());
        }
    }
}
