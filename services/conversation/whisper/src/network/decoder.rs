//! From what was heard, and the tokens so far, to a score for each token that could come next.

use rten_tensor::prelude::*;
use vox_inference::{Linear, Norm, Rows, Stop, Weights};

use super::encoder::Encoded;
use super::layer_names;
use super::layers::{Attention, FeedForward, KeyValues};
use super::operators::{Mask, Operators};

const POSITIONS: usize = 448;

pub(crate) struct Decoder {
    /// Turns tokens into rows, and rows into scores.
    tokens: Linear,
    positions: Rows,
    layers: Vec<Layer>,
    norm: Norm,
}

struct Layer {
    text: Attention,
    sound: Attention,
    feed_forward: FeedForward,
}

/// A sound, as each layer looks it up.
pub(crate) struct Memory {
    layers: Vec<KeyValues>,
    weights: Vec<f32>,
}

/// One text on its way through the decoder.
pub(crate) struct Decoding<'a> {
    decoder: &'a Decoder,
    operators: &'a Operators,
    memory: &'a Memory,
    layers: Vec<KeyValues>,
    length: usize,
}

impl Decoder {
    pub(super) fn load(weights: &Weights) -> Result<Self, Stop> {
        let width = weights.width();
        let layers = layer_names(weights, "decoder").map(|layer| {
            Ok(Layer {
                text: Attention::load(weights, &format!("{layer}.self_attn"))?,
                sound: Attention::load(weights, &format!("{layer}.encoder_attn"))?,
                feed_forward: FeedForward::load(weights, &layer)?,
            })
        });
        Ok(Self {
            tokens: Linear::load(weights, "decoder.embed_tokens", width)?,
            positions: weights.tensor("decoder.embed_positions.weight", [POSITIONS, width])?,
            layers: layers.collect::<Result<_, _>>()?,
            norm: Norm::load(weights, "decoder.layer_norm")?,
        })
    }

    pub(crate) fn token_count(&self) -> usize {
        self.tokens.outputs()
    }

    pub(crate) fn memorize(&self, operators: &Operators, sound: Encoded) -> Result<Memory, Stop> {
        let remember = |layer: &Layer| {
            let mut cache = KeyValues::default();
            layer.sound.remember(&sound.rows, &mut cache).map(|()| cache)
        };
        let layers = operators.on_threads(|| self.layers.iter().map(remember).collect())?;
        Ok(Memory { layers, weights: sound.weights })
    }

    pub(crate) fn start<'a>(
        &'a self,
        operators: &'a Operators,
        memory: &'a Memory,
    ) -> Decoding<'a> {
        let layers = self.layers.iter().map(|_| KeyValues::default()).collect();
        Decoding { decoder: self, operators, memory, layers, length: 0 }
    }
}

impl Decoding<'_> {
    /// Adds one token or more to the text, and gives the logits of the token that follows.
    pub(crate) fn push(&mut self, tokens: &[u32]) -> Result<Vec<f32>, Stop> {
        let Self { decoder, operators, memory, .. } = *self;
        operators.on_threads(|| {
            let mut x = self.embed(tokens).ok_or_else(|| Stop::damaged("a token is unknown"))?;
            let caches = self.layers.iter_mut().zip(&memory.layers);
            for (layer, (text, sound)) in decoder.layers.iter().zip(caches) {
                layer.text.attend_to_self(operators, &mut x, text, Mask::Earlier)?;
                layer.sound.attend_to(operators, &mut x, sound, Mask::All(&memory.weights))?;
                layer.feed_forward.apply(operators, &mut x)?;
            }
            self.length += tokens.len();
            let last = x.slice(tokens.len() - 1..).to_tensor();
            let logits = decoder.tokens.apply(&operators.normalize(&decoder.norm, &last)?)?;
            Ok(logits.into_data())
        })
    }

    fn embed(&self, tokens: &[u32]) -> Option<Rows> {
        let (width, places) = (self.decoder.positions.size(1), self.decoder.positions.to_slice());
        let mut places = places.chunks(width).skip(self.length);
        let mut rows = Vec::with_capacity(tokens.len() * width);
        for token in tokens {
            let terms = self.decoder.tokens.row(*token as usize)?.into_iter().zip(places.next()?);
            rows.extend(terms.map(|(token, place)| token + place));
        }
        Some(Rows::from_data([tokens.len(), width], rows))
    }
}
