//! A file as the runs of audio that playback takes: levelled, and faded at both ends.

use std::fs::File;
use std::io;
use std::time::Duration;

use vox_audio::Decoder;
use vox_proto::playback::Audio;

const RUNS_A_SECOND: usize = 4;
/// A track that is cut off in mid-wave would click against the next. This makes 3 ms.
const FADES_A_SECOND: usize = 333;

pub(crate) struct Reader {
    decoder: Decoder,
    gain: f32,
    /// It runs a fade ahead of what has been read, so that the end is known in time.
    held: Vec<f32>,
    has_begun: bool,
}

impl Reader {
    pub(crate) fn open(file: File, from: Duration, gain: f32) -> io::Result<Self> {
        let mut decoder = super::open(file)?;
        if !from.is_zero() {
            decoder.seek(from)?;
        }
        Ok(Self { decoder, gain, held: Vec::new(), has_begun: false })
    }

    /// `None` at the end.
    pub(crate) fn next(&mut self) -> io::Result<Option<Audio>> {
        let (rate, channels) = (self.decoder.rate, self.decoder.channels);
        let [run, fade] = [RUNS_A_SECOND, FADES_A_SECOND].map(|n| rate as usize / n * channels);
        let mut is_last = false;
        while !is_last && self.held.len() < run + fade {
            match self.decoder.read()? {
                Some(samples) => self.held.extend_from_slice(&samples),
                None => is_last = true,
            }
        }
        let rest = self.held.split_off(if is_last { self.held.len() } else { run });
        let mut samples = std::mem::replace(&mut self.held, rest);
        if samples.is_empty() {
            return Ok(None);
        }
        if !std::mem::replace(&mut self.has_begun, true) {
            ramp(samples.iter_mut(), fade);
        }
        if is_last {
            ramp(samples.iter_mut().rev(), fade);
        }
        for sample in &mut samples {
            *sample *= self.gain;
        }
        let pcm = vox_audio::to_pcm(&samples).into();
        Ok(Some(Audio { pcm, sample_rate: rate, channels: channels as u32 }))
    }
}

fn ramp<'a>(samples: impl Iterator<Item = &'a mut f32>, length: usize) {
    for (at, sample) in samples.take(length).enumerate() {
        *sample *= at as f32 / length as f32;
    }
}
