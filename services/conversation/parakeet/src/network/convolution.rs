//! The part of a layer that mixes each frame with its neighbours.

use rten_tensor::prelude::*;
use vox_inference::{Linear, Quantized, Rows, Stop, Weights};

use super::operators::Operators;

/// What batch normalization adds to a variance.
const EPSILON: f32 = 1e-5;

pub(super) struct Convolution {
    /// Gives values, and as many gates for them.
    input: Linear,
    /// For each neighbour, a weight for each channel. These and `bias` include the batch norm.
    taps: Vec<Vec<f32>>,
    bias: Vec<f32>,
    output: Linear,
}

impl Convolution {
    pub(super) fn load(weights: &Weights, name: &str, kernel: usize) -> Result<Self, Stop> {
        let width = weights.width();
        let linear = |part, outputs| {
            let name = format!("{name}.pointwise_conv{part}");
            Linear::load_sized(weights, &name, [outputs, width]).map(Linear::packed)
        };
        let norm = |part| weights.tensor(&format!("{name}.norm.{part}"), [width]);
        let (gain, offset) = (norm("weight")?, norm("bias")?);
        let (mean, variance) = (norm("running_mean")?, norm("running_var")?);
        let scale = |channel| gain[[channel]] / (variance[[channel]] + EPSILON).sqrt();
        let taps = weights.tensor(&format!("{name}.depthwise_conv.weight"), [width, 1, kernel])?;
        let tap = |tap| (0..width).map(|it| taps[[it, 0, tap]] * scale(it)).collect();
        Ok(Self {
            input: linear(1, 2 * width)?,
            taps: (0..kernel).map(tap).collect(),
            bias: (0..width).map(|it| offset[[it]] - mean[[it]] * scale(it)).collect(),
            output: linear(2, width)?,
        })
    }

    pub(super) fn apply(&self, operators: &Operators, x: &Quantized) -> Result<Rows, Stop> {
        let gated = gate(operators, &self.input.apply(x)?)?;
        self.output.apply(&operators.swish(self.convolve(&gated))?.into())
    }

    /// rten's own convolution would need the rows turned into columns and back.
    fn convolve(&self, x: &Rows) -> Rows {
        let ([frames, width], values) = (x.shape(), x.to_slice());
        let reach = self.taps.len() / 2;
        let mut sums = self.bias.repeat(frames);
        for (frame, sums) in sums.chunks_mut(width).enumerate() {
            let neighbours = values.chunks(width).skip(frame.saturating_sub(reach));
            for (row, tap) in neighbours.zip(&self.taps[reach.saturating_sub(frame)..]) {
                let terms = sums.iter_mut().zip(row).zip(tap);
                terms.for_each(|((sum, value), weight)| *sum += value * weight);
            }
        }
        Rows::from_data(x.shape(), sums)
    }
}

/// Multiplies the first half of each row by the sigmoid of its second half.
fn gate(operators: &Operators, x: &Rows) -> Result<Rows, Stop> {
    let (frames, width) = (x.size(0), x.size(1) / 2);
    let mut gated = operators.sigmoid(x.slice((.., width..)).to_tensor())?.into_data();
    for (gates, values) in gated.chunks_mut(width).zip(x.to_slice().chunks(2 * width)) {
        gates.iter_mut().zip(values).for_each(|(gate, value)| *gate *= value);
    }
    Ok(Rows::from_data([frames, width], gated))
}
