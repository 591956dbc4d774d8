//! Mono speech as Opus, for where a network has to carry it.

use opus_pure::{Application, MAX_PACKET_BYTES, OpusDecoder, OpusEncoder};

use crate::{Resampler, from_samples, to_floats};

/// What speech is coded at, and decodes to.
pub const RATE: u32 = 24_000;
/// 20 ms.
const FRAME: usize = RATE as usize / 50;
/// 120 ms, the most that a packet can hold.
const LONGEST_PACKET: usize = 6 * FRAME;
/// Leaves as much again for gRPC, TLS or ssh, and TCP.
const BITS_PER_SECOND: i32 = 24_000;
/// Of 10. It runs beside the voice, in the moments before the first sound.
const COMPLEXITY: i32 = 5;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn failed(error: impl std::fmt::Display) -> Error {
    Error(error.to_string())
}

/// Codes one stream, whose sample rate may change on the way.
pub struct Encoder {
    opus: Box<OpusEncoder>,
    resampler: Option<(u32, Resampler)>,
    /// Samples that do not yet fill a frame.
    pending: Vec<f32>,
}

impl Encoder {
    pub fn new() -> Result<Self, Error> {
        let mut opus = OpusEncoder::new(RATE as i32, 1, Application::Audio).map_err(failed)?;
        (opus.bitrate_bps, opus.complexity) = (BITS_PER_SECOND, COMPLEXITY);
        Ok(Self { opus: Box::new(opus), resampler: None, pending: Vec::new() })
    }

    /// Takes 16-bit samples, and returns the packets that are ready.
    pub fn push(&mut self, pcm: &[u8], rate: u32) -> Result<Vec<Vec<u8>>, Error> {
        let mut resampler = match self.resampler.take() {
            Some((current, resampler)) if current == rate => resampler,
            other => {
                self.pending.extend(other.into_iter().flat_map(|(_, old)| old.finish()));
                Resampler::new(rate, RATE, 1).map_err(failed)?
            }
        };
        self.pending.extend(resampler.push(&to_floats(pcm)));
        self.resampler = Some((rate, resampler));
        self.packets()
    }

    /// The last packets, with enough silence after the speech to bring all of it out.
    pub fn finish(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.pending.extend(self.resampler.take().into_iter().flat_map(|(_, last)| last.finish()));
        let flushed = self.pending.len() + self.opus.lookahead();
        self.pending.resize(flushed.next_multiple_of(FRAME), 0.0);
        self.packets()
    }

    fn packets(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let mut room = vec![0; MAX_PACKET_BYTES];
        let mut packets = Vec::new();
        for frame in self.pending.chunks_exact(FRAME) {
            let length = self.opus.encode(frame, FRAME, &mut room).map_err(failed)?;
            packets.push(room[..length].to_vec());
        }
        self.pending.drain(..packets.len() * FRAME);
        Ok(packets)
    }
}

pub struct Decoder(Box<OpusDecoder>);

impl Decoder {
    pub fn new() -> Result<Self, Error> {
        Self::at(RATE)
    }

    /// One that decodes to another of Opus's own rates, such as 16 kHz.
    pub fn at(rate: u32) -> Result<Self, Error> {
        OpusDecoder::new(rate as i32, 1).map(|opus| Self(Box::new(opus))).map_err(failed)
    }

    /// The stream's next packet, as 16-bit samples at the decoder's rate.
    pub fn decode(&mut self, packet: &[u8]) -> Result<Vec<u8>, Error> {
        // The codec would make up sound for it, as for one that was lost.
        if packet.is_empty() {
            return Err(failed("a packet is empty"));
        }
        let mut samples = [0; LONGEST_PACKET];
        let count = self.0.decode_s16(packet, LONGEST_PACKET, &mut samples).map_err(failed)?;
        Ok(from_samples(&samples[..count.min(LONGEST_PACKET)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::to_pcm;

    #[test]
    fn a_stream_decodes_at_16_khz_too() {
        let tone: Vec<f32> = (0..16_000).map(|at| (at as f32 * 0.2).sin() / 2.0).collect();
        let packets = Encoder::new().unwrap().push(&to_pcm(&tone), 16_000).unwrap();
        let mut decoder = Decoder::at(16_000).unwrap();
        let pcm: Vec<u8> = packets.iter().flat_map(|it| decoder.decode(it).unwrap()).collect();
        let samples = to_floats(&pcm);
        assert_eq!(samples.len(), packets.len() * 320);
        let power = samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32;
        assert!((0.11..0.14).contains(&power), "{power}");
    }

    #[test]
    fn a_tone_comes_back_whole_and_small_across_a_change_of_rate() {
        let mut encoder = Encoder::new().unwrap();
        let mut packets = Vec::new();
        for rate in [22_050, 16_000] {
            let step = 440.0 * std::f32::consts::TAU / rate as f32;
            let tone: Vec<f32> = (0..rate).map(|at| (at as f32 * step).sin() / 2.0).collect();
            for run in to_pcm(&tone).chunks(1234) {
                packets.extend(encoder.push(run, rate).unwrap());
            }
        }
        packets.extend(encoder.finish().unwrap());
        assert!(packets.concat().len() * 8 / 2 < 30_000);

        let mut decoder = Decoder::new().unwrap();
        let pcm: Vec<u8> = packets.iter().flat_map(|it| decoder.decode(it).unwrap()).collect();
        let samples = to_floats(&pcm);
        assert_eq!(samples.len(), 2 * RATE as usize + FRAME);
        let power = samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32;
        assert!((0.11..0.14).contains(&power), "{power}");
    }
}
