//! Audio as vendors' sockets carry it: mono, in base64, as 16-bit samples or as G.711 µ-law.

use base64::prelude::{BASE64_STANDARD, Engine};
use vox_audio::{Resampler, from_samples, to_floats, to_pcm, to_samples};
use vox_vendor::VendorError;

use super::link::malformed;

const MU_LAW_BIAS: i32 = 0x84;
const MU_LAW_LOUDEST: i32 = 32_635;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Pcm(u32),
    MuLaw,
}

impl Format {
    pub(crate) fn rate(self) -> u32 {
        match self {
            Self::Pcm(rate) => rate,
            Self::MuLaw => 8000,
        }
    }

    /// As 16-bit samples. `half` carries a sample that is split between two messages.
    pub(crate) fn decode(
        self,
        base64: &str,
        half: &mut Option<u8>,
    ) -> Result<Vec<u8>, VendorError> {
        let mut bytes = Vec::from_iter(half.take());
        BASE64_STANDARD.decode_vec(base64, &mut bytes).map_err(|_| malformed())?;
        if self == Self::MuLaw {
            return Ok(bytes.into_iter().map(expand).flat_map(i16::to_le_bytes).collect());
        }
        if bytes.len() % 2 == 1 {
            *half = bytes.pop();
        }
        Ok(bytes)
    }
}

/// Turns the microphone's samples into a vendor's format.
pub(crate) struct Encoder {
    format: Format,
    resampler: Resampler,
}

impl Encoder {
    pub(crate) fn new(format: Format) -> Result<Self, VendorError> {
        let resampler = Resampler::new(vox_listening::RATE, format.rate(), 1);
        let resampler = resampler.map_err(|error| VendorError::unavailable(error.to_string()))?;
        Ok(Self { format, resampler })
    }

    /// `None` while the resampler holds all of it back.
    pub(crate) fn encode(&mut self, samples: &[i16]) -> Option<String> {
        let mut bytes = to_pcm(&self.resampler.push(&to_floats(&from_samples(samples))));
        if self.format == Format::MuLaw {
            bytes = to_samples(&bytes).into_iter().map(compress).collect();
        }
        (!bytes.is_empty()).then(|| BASE64_STANDARD.encode(bytes))
    }
}

fn expand(code: u8) -> i16 {
    let code = i32::from(!code);
    let size = ((((code & 0xf) << 3) + MU_LAW_BIAS) << (code >> 4 & 7)) - MU_LAW_BIAS;
    (if code & 0x80 == 0 { size } else { -size }) as i16
}

fn compress(sample: i16) -> u8 {
    let size = i32::from(sample).abs().min(MU_LAW_LOUDEST) + MU_LAW_BIAS;
    let exponent = size.ilog2() as i32 - 7;
    let sign = if sample < 0 { 0x80 } else { 0 };
    !((sign | exponent << 4 | size >> (exponent + 3) & 0xf) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mu_law_has_the_standard_values_and_every_code_survives() {
        assert_eq!([0xff, 0x80, 0x00, 0xef].map(expand), [0, 32_124, -32_124, 132]);
        assert_eq!([i16::MAX, i16::MIN].map(compress), [0x80, 0x00]);
        // 0x7f is minus zero.
        assert!((0..=255).filter(|code| *code != 0x7f).all(|code| compress(expand(code)) == code));
    }

    #[test]
    fn a_sample_split_between_messages_is_joined() {
        let mut half = None;
        let mut decode =
            |bytes: &[u8]| Format::Pcm(8000).decode(&BASE64_STANDARD.encode(bytes), &mut half);
        assert_eq!([decode(&[1, 2, 3]), decode(&[4])], [Ok(vec![1, 2]), Ok(vec![3, 4])]);
        assert!(Format::Pcm(8000).decode("not base64", &mut None).is_err());
    }

    #[test]
    fn a_second_of_the_microphone_is_a_second_in_any_format() {
        for (format, bytes) in [(Format::Pcm(44_100), 88_200), (Format::MuLaw, 8000)] {
            let encoded = Encoder::new(format).unwrap().encode(&[0; 16_000]).unwrap();
            let length = BASE64_STANDARD.decode(encoded).unwrap().len();
            assert!((bytes * 97 / 100..=bytes).contains(&length), "{length}");
        }
    }
}
