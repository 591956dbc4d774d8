//! From a spectrogram to what the decoder listens to.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use vox_inference::{Norm, Quantized, Rows, Stop, Vector, Weights};

use super::layer_names;
use super::layers::{Attention, FeedForward, KeyValues};
use super::operators::{Mask, Operators};
use super::window::{POSITIONS, Window};
use crate::mel::BANDS;

pub(crate) struct Encoded {
    pub(super) rows: Quantized,
    /// See [`Window::weights`].
    pub(super) weights: Vec<f32>,
}

pub(crate) struct Encoder {
    convolutions: [(NdTensor<f32, 3>, Vector); 2],
    positions: Rows,
    layers: Vec<(Attention, FeedForward)>,
    norm: Norm,
}

impl Encoder {
    pub(super) fn load(weights: &Weights) -> Result<Self, Stop> {
        let width = weights.width();
        let convolution = |name, channels| {
            let weight = weights.tensor(&format!("encoder.{name}.weight"), [width, channels, 3])?;
            Ok((weight, weights.tensor(&format!("encoder.{name}.bias"), [width])?))
        };
        let layers = layer_names(weights, "encoder").map(|layer| {
            let attention = Attention::load(weights, &format!("{layer}.self_attn"))?;
            Ok((attention, FeedForward::load(weights, &layer)?))
        });
        Ok(Self {
            convolutions: [convolution("conv1", BANDS)?, convolution("conv2", width)?],
            positions: weights.tensor("encoder.embed_positions.weight", [POSITIONS, width])?,
            layers: layers.collect::<Result<_, _>>()?,
            norm: Norm::load(weights, "encoder.layer_norm")?,
        })
    }

    pub(crate) fn run(
        &self,
        operators: &Operators,
        spectrogram: NdTensor<f32, 3>,
        window: Window,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Encoded, Stop> {
        let mut x = operators.on_threads(|| self.embed(operators, spectrogram, &window))?;
        let mask = Mask::All(&window.weights);
        for (attention, feed_forward) in &self.layers {
            if is_cancelled() {
                return Err(Stop::Cancelled);
            }
            operators.on_threads(|| {
                attention.attend_to_self(operators, &mut x, &mut KeyValues::default(), mask)?;
                feed_forward.apply(operators, &mut x)
            })?;
        }
        let rows = operators.on_threads(|| operators.normalize(&self.norm, &x))?;
        Ok(Encoded { rows, weights: window.weights })
    }

    fn embed(
        &self,
        operators: &Operators,
        spectrogram: NdTensor<f32, 3>,
        window: &Window,
    ) -> Result<Rows, Stop> {
        let x = operators.convolve(spectrogram, &self.convolutions[0], false)?;
        let x = operators.convolve(x, &self.convolutions[1], true)?;
        let (width, sound) = (x.size(1), x.slice(0).transposed().to_vec());
        let places = self.positions.to_slice();
        let mut rows = Vec::with_capacity(window.positions.len() * width);
        for position in &window.positions {
            let heard = window.sound_at(*position);
            let terms = sound[heard * width..][..width].iter().zip(&places[position * width..]);
            rows.extend(terms.map(|(sound, place)| sound + place));
        }
        Ok(Rows::from_data([window.positions.len(), width], rows))
    }
}
