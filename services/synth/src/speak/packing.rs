//! Speech as Opus, for a playback on another machine.

use vox_audio::opus::{self, Encoder};
use vox_proto::playback::{Opus, play_request::Step};
use vox_runtime::{Fault, Reason, blocking};

use crate::chunk::Chunk;

#[derive(Default)]
pub(super) struct OpusPacker {
    /// Made with the first audio, off the runtime's threads.
    encoder: Option<Encoder>,
}

impl OpusPacker {
    pub(super) async fn pack(&mut self, chunk: Chunk) -> Result<Step, Fault> {
        self.encode(move |opus| opus.push(&chunk.pcm, chunk.sample_rate)).await
    }

    /// What was held back, if anything.
    pub(super) async fn finish(mut self) -> Result<Option<Step>, Fault> {
        if self.encoder.is_none() {
            return Ok(None);
        }
        self.encode(Encoder::finish).await.map(Some)
    }

    async fn encode(
        &mut self,
        work: impl FnOnce(&mut Encoder) -> Result<Vec<Vec<u8>>, opus::Error> + Send + 'static,
    ) -> Result<Step, Fault> {
        let encoder = self.encoder.take();
        let (packets, encoder) = blocking(move || {
            let mut encoder = encoder.map_or_else(Encoder::new, Ok).map_err(broke)?;
            Ok((work(&mut encoder).map_err(broke)?, encoder))
        })
        .await?;
        self.encoder = Some(encoder);
        Ok(Step::Opus(Opus { packets }))
    }
}

fn broke(error: opus::Error) -> Fault {
    Reason::SynthesisFailed
        .because(format!("The speech could not be sent as Opus ({error}). Try another voice."))
}
