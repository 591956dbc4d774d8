//! Signed 16-bit little-endian samples, as they travel and are stored.

const FULL_SCALE: f32 = 32_768.0;

/// Samples from -1 to 1. A last odd byte is left out.
pub fn to_floats(pcm: &[u8]) -> Vec<f32> {
    let (pairs, _) = pcm.as_chunks();
    pairs.iter().map(|pair| f32::from(i16::from_le_bytes(*pair)) / FULL_SCALE).collect()
}

/// Samples beyond full scale are clipped, and one that is not a number becomes silence.
pub fn to_pcm(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| ((sample * FULL_SCALE).round() as i16).to_le_bytes()).collect()
}

/// A last odd byte is left out.
pub fn to_samples(pcm: &[u8]) -> Vec<i16> {
    pcm.as_chunks().0.iter().map(|pair| i16::from_le_bytes(*pair)).collect()
}

pub fn from_samples(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sample_survives_the_round_trip() {
        let pcm: Vec<u8> = (i16::MIN..=i16::MAX).flat_map(i16::to_le_bytes).collect();
        assert_eq!(to_pcm(&to_floats(&pcm)), pcm);
    }

    #[test]
    fn what_does_not_fit_is_clipped() {
        assert_eq!(to_pcm(&[2.0, -2.0, f32::NAN]), [0xff, 0x7f, 0x00, 0x80, 0, 0]);
    }
}
