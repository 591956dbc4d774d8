//! From one frame of sound, and the tokens so far, to a score for each token and each duration.

use rten_tensor::prelude::*;
use vox_inference::{Engine, Linear, Rows, Stop, Weights};

use super::lstm::{Lstm, State, apply_to_row};
use crate::config::Config;
use crate::search::Scorer;

pub(super) struct Decoder {
    tokens: Rows,
    layers: Vec<Lstm>,
    /// These two bring the text and the sound to where they can be added.
    text: Linear,
    sound: Linear,
    scores: Linear,
}

/// One text on its way through the decoder.
pub(crate) struct Decoding<'a> {
    decoder: &'a Decoder,
    engine: &'a Engine,
    sound: Rows,
    states: Vec<State>,
    text: Vec<f32>,
}

impl Decoder {
    pub(super) fn load(weights: &Weights, config: &Config) -> Result<Self, Stop> {
        let width = weights.length("encoder_projector.bias")?;
        let count = usize::from(config.blank) + 1;
        let linear = |name, shape| Linear::load_sized(weights, name, shape);
        let layers = (0..config.decoder_layers).map(|index| Lstm::load(weights, index, width));
        Ok(Self {
            tokens: weights.tensor("decoder.embedding.weight", [count, width])?,
            layers: layers.collect::<Result<_, _>>()?,
            text: linear("decoder.decoder_projector", [width, width])?,
            sound: linear("encoder_projector", [width, weights.width()])?.packed(),
            scores: linear("joint.head", [count + config.durations.len(), width])?,
        })
    }

    pub(super) fn start<'a>(
        &'a self,
        engine: &'a Engine,
        sound: Rows,
    ) -> Result<Decoding<'a>, Stop> {
        let sound = engine.on_threads(|| self.sound.apply(&sound.into()))?;
        let width = sound.size(1);
        let states = vec![State::new(width); self.layers.len()];
        Ok(Decoding { decoder: self, engine, sound, states, text: vec![0.0; width] })
    }
}

impl Scorer for Decoding<'_> {
    fn frames(&self) -> usize {
        self.sound.size(0)
    }

    fn push(&mut self, token: u32) -> Result<(), Stop> {
        let Self { decoder, engine, .. } = *self;
        self.text = engine.on_threads(|| {
            let mut x = decoder.tokens.slice(token as usize).to_vec();
            for (layer, state) in decoder.layers.iter().zip(&mut self.states) {
                layer.step(&x, state)?;
                x.clone_from(&state.output);
            }
            apply_to_row(&decoder.text, &x)
        })?;
        Ok(())
    }

    fn logits(&self, frame: usize) -> Result<Vec<f32>, Stop> {
        let terms = self.sound.slice(frame).iter().zip(&self.text);
        // Unlike `max`, `clamp` keeps a NaN, so that damage is reported.
        let joint: Vec<_> =
            terms.map(|(sound, text)| (sound + text).clamp(0.0, f32::MAX)).collect();
        self.engine.on_threads(|| apply_to_row(&self.decoder.scores, &joint))
    }
}
