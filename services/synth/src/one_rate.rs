//! Brings the audio of several voices to one sample rate.

use vox_audio::{Resampler, to_floats, to_pcm};
use vox_proto::playback::Audio;
use vox_runtime::{Fault, Reason};

use crate::chunk::Chunk;

#[derive(Default)]
pub(crate) struct OneRate {
    sample_rate: Option<u32>,
    /// With the rate that it converts from.
    resampler: Option<(u32, Resampler)>,
}

impl OneRate {
    /// Zero means the rate of the first voice.
    pub(crate) fn at(sample_rate: u32) -> Result<Self, Fault> {
        match sample_rate {
            0 => Ok(Self::default()),
            8_000..=192_000 => Ok(Self { sample_rate: Some(sample_rate), resampler: None }),
            _ => Err(Reason::BadRequest.because("Ask for a sample rate from 8,000 to 192,000.")),
        }
    }

    /// The audio that is ready. Some may be held back until the next chunk, or the end.
    pub(crate) fn convert(&mut self, chunk: Chunk) -> Result<Option<Audio>, Fault> {
        let (from, to) = (chunk.sample_rate, *self.sample_rate.get_or_insert(chunk.sample_rate));
        let outgoing = self.resampler.take_if(|(rate, _)| *rate != from);
        let mut pcm = outgoing.map_or(Vec::new(), |(_, resampler)| to_pcm(&resampler.finish()));
        if from == to {
            pcm.extend_from_slice(&chunk.pcm);
            return Ok(audio(pcm, to));
        }
        let mut resampler = match self.resampler.take() {
            Some((_, resampler)) => resampler,
            None => Resampler::new(from, to, 1).map_err(|error| {
                Reason::SynthesisFailed.because(format!("Vox {error}. Choose another voice."))
            })?,
        };
        pcm.extend(to_pcm(&resampler.push(&to_floats(&chunk.pcm))));
        self.resampler = Some((from, resampler));
        Ok(audio(pcm, to))
    }

    pub(crate) fn finish(self) -> Option<Audio> {
        audio(to_pcm(&self.resampler?.1.finish()), self.sample_rate?)
    }
}

fn audio(pcm: Vec<u8>, sample_rate: u32) -> Option<Audio> {
    (!pcm.is_empty()).then(|| Audio { pcm: pcm.into(), sample_rate, channels: 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_second_of_every_voice_comes_out_at_the_first_rate() {
        let mut one_rate = OneRate::default();
        let mut all = Vec::new();
        for rate in [16_000, 22_050, 22_050, 16_000, 8_000] {
            all.extend(one_rate.convert(Chunk::new(&vec![99; rate as usize], rate, 0)).unwrap());
        }
        all.extend(one_rate.finish());
        assert!(all.iter().all(|audio| audio.sample_rate == 16_000));
        assert_eq!(all.iter().map(|audio| audio.pcm.len() / 2).sum::<usize>(), 5 * 16_000);
    }
}
