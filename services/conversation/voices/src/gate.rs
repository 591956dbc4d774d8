//! When a run of scores counts as speech.

/// Instruments often reach the usual 0.5, and seldom this.
const OPENING_SCORE: f32 = 0.7;
/// The soft sounds within a word score lower than its vowels.
const HOLDING_SCORE: f32 = 0.35;

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    /// Unbroken frames that counted, up to [`Self::ONSET`].
    run: usize,
}

impl Gate {
    /// The frames that it takes to open. A third would lose a clipped "no".
    pub const ONSET: usize = 2;

    /// Whether the frame with this score is speech. The first `true` is the last frame of an onset.
    pub fn push(&mut self, score: f32) -> bool {
        let needed = if self.run == Self::ONSET { HOLDING_SCORE } else { OPENING_SCORE };
        self.run = if score >= needed { Self::ONSET.min(self.run + 1) } else { 0 };
        self.run == Self::ONSET
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(scores: &[f32]) -> String {
        let mut gate = Gate::default();
        scores.iter().map(|score| if gate.push(*score) { '#' } else { '.' }).collect()
    }

    #[test]
    fn it_opens_only_on_unbroken_high_scores() {
        assert_eq!(judged(&[1.0, 0.6, 1.0, 0.0, 0.6, 0.6, 0.6, 0.7, 0.7]), "........#");
    }

    #[test]
    fn it_holds_through_soft_sounds_and_then_needs_a_new_onset() {
        assert_eq!(judged(&[0.9, 0.9, 0.4, 0.4, 0.3, 0.4, 0.9, 0.9]), ".###...#");
    }

    #[test]
    fn a_score_that_is_not_a_number_is_not_speech() {
        assert_eq!(judged(&[0.9, 0.9, f32::NAN, f32::NAN]), ".#..");
    }
}
