//! Makes an embedding of a voice, with CAM++.

use std::path::Path;

use rten_tensor::NdTensor;

use crate::filterbank::{BANDS, Filterbank};
use crate::network::Network;
use crate::{Embedding, Error, RATE, seconds};

/// Less than a syllable says nothing of a voice.
const SHORTEST: usize = RATE / 5;
/// The mean of short pieces tells voices apart as well as the whole does, in bounded memory.
const LONGEST_PIECE: usize = 2 * RATE;

/// The loaded model. Threads can share it.
pub struct Embedder {
    network: Network,
    filterbank: Filterbank,
}

impl Embedder {
    pub fn load(file: &Path) -> Result<Self, Error> {
        let embedder = Self { network: Network::load(file)?, filterbank: Filterbank::new() };
        // A wrong file should fail now, not when someone speaks.
        embedder.embed(&[0; SHORTEST])?;
        Ok(embedder)
    }

    /// It hears every sample, so pauses should be cut out first, as [`crate::Speech`] does.
    pub fn embed(&self, samples: &[i16]) -> Result<Embedding, Error> {
        Embedding::mean(&self.embed_pieces(samples)?)
    }

    /// One for each of some equal pieces, in order.
    pub(crate) fn embed_pieces(&self, samples: &[i16]) -> Result<Vec<Embedding>, Error> {
        if samples.len() < SHORTEST {
            let (heard, needed) = (seconds(samples.len()), seconds(SHORTEST));
            return Err(Error::TooLittleSpeech { heard, needed });
        }
        let length = samples.len() / samples.len().div_ceil(LONGEST_PIECE);
        samples.chunks_exact(length).map(|piece| self.embed_piece(piece)).collect()
    }

    fn embed_piece(&self, samples: &[i16]) -> Result<Embedding, Error> {
        let rows = self.filterbank.features(samples);
        let features = NdTensor::from_data([1, rows.len(), BANDS], rows.into_flattened());
        let [values] = self.network.run(vec![("x", features.into())], ["embedding"])?;
        values.try_into().map_err(|reason| self.network.damaged(reason))
    }
}
