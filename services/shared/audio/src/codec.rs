//! The codec of a file's track: one of symphonia's, or Opus, which it lacks.

use opus_pure::OpusDecoder;
use symphonia::core::codecs::audio::well_known as known;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

const OPUS_RATE: u32 = 48_000;
/// 120 ms.
const LONGEST_OPUS_PACKET: usize = 5760;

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
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(audio, &AudioDecoderOptions::default())
            .map_err(|_| format!("Vox cannot decode its codec{name}"))?;
        let rate = audio.sample_rate.filter(|rate| *rate > 0).ok_or("it has no sample rate")?;
        Ok((Self::Symphonia(decoder), rate))
    }

    /// Interleaved samples and their number of channels, unless the packet is bad.
    pub(crate) fn decode(&mut self, packet: &Packet) -> Option<(Vec<f32>, usize)> {
        let mut samples = Vec::new();
        match self {
            Self::Symphonia(decoder) => {
                let decoded = decoder.decode(packet).ok()?;
                decoded.copy_to_vec_interleaved(&mut samples);
                Some((samples, decoded.num_planes().max(1)))
            }
            Self::Opus(decoder, channels) => {
                samples.resize(LONGEST_OPUS_PACKET * *channels, 0.0);
                let frames =
                    decoder.decode(&packet.data, LONGEST_OPUS_PACKET, &mut samples).ok()?;
                samples.truncate(frames * *channels);
                Some((samples, *channels))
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
