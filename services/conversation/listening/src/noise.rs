//! Whether a voice stands clear of the room.

use crate::RATE;

const WINDOW: usize = RATE as usize / 32;
/// Between the loudest moment and the quiet ones. Talk that is 20 dB below the voice measures about this.
const LEAST_DECIBELS: f64 = 28.0;

/// `passage` has the quiet before and after its speech.
pub(crate) fn is_noisy(passage: &[i16]) -> bool {
    let energy = |window: &[i16]| window.iter().map(|it| f64::from(*it).powi(2)).sum::<f64>();
    let mut levels = Vec::from_iter(passage.chunks_exact(WINDOW).map(energy));
    levels.sort_by(f64::total_cmp);
    // Speech can fill most of a long passage, but never its margins.
    let quiet = levels.get((levels.len() / 5).min(8));
    quiet
        .zip(levels.last())
        .is_some_and(|(quiet, loud)| 10.0 * (loud / quiet).log10() < LEAST_DECIBELS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_held_against_the_quiet_round_it() {
        for (room, is_it) in [(0, false), (100, false), (1000, true)] {
            let passage = [vec![room; 6000], vec![10_000; 6000], vec![room; 4000]].concat();
            assert_eq!(is_noisy(&passage), is_it, "{room}");
        }
        assert!(!is_noisy(&[]));
    }
}
