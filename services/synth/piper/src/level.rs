//! Loudness: from the network's floats to samples for the speaker.

/// One gain for everything, so that loudness cannot jump between chunks or sentences.
const GAIN: f32 = 1.6;
/// Above this, the rare peak is rounded off and not clipped.
const KNEE: f32 = 0.75;
const CEILING: f32 = 0.98;
/// About -46 dBFS before the gain: above a voice's room tone, below its softest consonants.
const SILENCE: f32 = 0.005;

pub fn is_audible(sample: &f32) -> bool {
    sample.abs() > SILENCE
}

pub fn to_pcm(sample: f32) -> i16 {
    let level = sample.abs() * GAIN;
    let limited = if level > KNEE {
        let room = CEILING - KNEE;
        KNEE + room * ((level - KNEE) / room).tanh()
    } else {
        level
    };
    (limited.copysign(sample) * f32::from(i16::MAX)).round() as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_samples_are_scaled_and_loud_ones_never_clip() {
        assert!((to_pcm(0.2) - 2 * to_pcm(0.1)).abs() <= 1);
        assert!(to_pcm(0.6) < to_pcm(0.7));
        assert!(to_pcm(1.0) < i16::MAX);
        assert_eq!(to_pcm(-1.0), -to_pcm(1.0));
    }
}
