//! A ticket's Opus, turned into the audio that the engine takes.

use vox_audio::opus::{self, Decoder};
use vox_proto::playback::{Audio, Opus};
use vox_runtime::{Fault, Reason};

/// As far as one message could ever run past a want. A small message can hold hours of silence.
const MOST_BYTES: usize = 20 * 2 * opus::RATE as usize;

#[derive(Default)]
pub(crate) struct Decoding(Option<Decoder>);

impl Decoding {
    pub(crate) async fn next(&mut self, run: Opus) -> Result<Audio, Fault> {
        let decoder = self.0.take();
        let (decoder, pcm) = tokio::task::spawn_blocking(move || decode(decoder, &run)).await??;
        self.0 = Some(decoder);
        Ok(Audio { pcm: pcm.into(), sample_rate: opus::RATE, channels: 1 })
    }
}

fn decode(decoder: Option<Decoder>, run: &Opus) -> Result<(Decoder, Vec<u8>), Fault> {
    let bad = |error| {
        Reason::BadRequest.because(format!("The audio is not Opus ({error}). Send whole packets."))
    };
    let mut decoder = decoder.map_or_else(Decoder::new, Ok).map_err(bad)?;
    let mut pcm = Vec::new();
    for packet in &run.packets {
        pcm.extend(decoder.decode(packet).map_err(bad)?);
        if pcm.len() > MOST_BYTES {
            return Err(Reason::BadRequest.because(
                "The Opus is over the limit of 20 s a message. Send it as it is wanted.",
            ));
        }
    }
    Ok((decoder, pcm))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn broken_or_endless_opus_is_refused() {
        const SILENCE: [u8; 3] = [0xf8, 0xff, 0xfe];
        for packets in [vec![vec![]], vec![vec![0xff; 2]], vec![SILENCE.to_vec(); 500_000]] {
            let refusal = Decoding::default().next(Opus { packets }).await.unwrap_err();
            assert_eq!(refusal.reason(), Reason::BadRequest);
        }
    }
}
