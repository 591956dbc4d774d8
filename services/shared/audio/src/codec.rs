//! The codec of a file's track: one of symphonia's, or Opus, which it lacks.

use opus_pure::OpusDecoder;
use symphonia::core::codecs::audio::{
    AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known as known,
};
use symphonia::core::packet::Packet;

const OPUS_RATE: u32 = 48_000;
/// 120 ms.
const LONGEST_OPUS_PACKET: usize = 5760;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) rate: u32,
    pub(crate) channels: usize,
}

pub(crate) struct Run {
    /// Interleaved.
    pub(crate) samples: Vec<f32>,
    pub(crate) shape: Shape,
}

pub(crate) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    /// With its number of channels.
    Opus(Box<OpusDecoder>, usize),
}

impl Codec {
    /// With the rate that it decodes to. The error says why there is none.
    pub(crate) fn of(audio: &AudioCodecParameters) -> Result<(Self, u32), String> {
        let name = match audio.codec {
            known::CODEC_ID_OPUS => {
                let channels = audio.channels.as_ref().map_or(2, |it| it.count());
                let opus = OpusDecoder::new(OPUS_RATE as i32, channels)
                    .map_err(|_| "it is Opus with more than two channels")?;
                return Ok((Self::Opus(Box::new(opus), channels), OPUS_RATE));
            }
            known::CODEC_ID_AAC => ", which is AAC other than mono or stereo AAC-LC",
            known::CODEC_ID_AC3 | known::CODEC_ID_EAC3 => ", AC-3",
            known::CODEC_ID_ADPCM_IMA_WAV | known::CODEC_ID_ADPCM_MS => ", ADPCM",
            known::CODEC_ID_MP1 | known::CODEC_ID_MP2 => ", MP1 or MP2",
            _ => "",
        };
        let decoder =
            decoder_of(audio).ok_or_else(|| format!("Vox cannot decode its codec{name}"))?;
        let rate = audio.sample_rate.filter(|rate| *rate > 0).ok_or("it has no sample rate")?;
        Ok((Self::Symphonia(decoder), rate))
    }

    /// `None` if the packet is bad.
    pub(crate) fn decode(&mut self, packet: &Packet) -> Option<Run> {
        match self {
            Self::Symphonia(decoder) => run_of(decoder, packet).or_else(|| {
                // An MP3 decoder keeps to its first frame's shape, and joined files may differ.
                let audio =
                    Some(decoder.codec_params()).filter(|it| it.codec == known::CODEC_ID_MP3)?;
                let mut fresh = decoder_of(audio)?;
                let run = run_of(&mut fresh, packet)?;
                *decoder = fresh;
                Some(run)
            }),
            Self::Opus(decoder, channels) => {
                let mut samples = vec![0.0; LONGEST_OPUS_PACKET * *channels];
                let frames =
                    decoder.decode(&packet.data, LONGEST_OPUS_PACKET, &mut samples).ok()?;
                samples.truncate(frames * *channels);
                Some(Run { samples, shape: Shape { rate: OPUS_RATE, channels: *channels } })
            }
        }
    }

    /// After a seek. Opus finds its way by itself.
    pub(crate) fn reset(&mut self) {
        if let Self::Symphonia(decoder) = self {
            decoder.reset();
        }
    }
}

fn decoder_of(audio: &AudioCodecParameters) -> Option<Box<dyn AudioDecoder>> {
    symphonia::default::get_codecs().make_audio_decoder(audio, &AudioDecoderOptions::default()).ok()
}

fn run_of(decoder: &mut Box<dyn AudioDecoder>, packet: &Packet) -> Option<Run> {
    let (decoded, mut samples) = (decoder.decode(packet).ok()?, Vec::new());
    decoded.copy_to_vec_interleaved(&mut samples);
    let shape = Shape { rate: decoded.spec().rate(), channels: decoded.num_planes().max(1) };
    Some(Run { samples, shape })
}
