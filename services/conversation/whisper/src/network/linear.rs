//! A linear layer in eight-bit integers: a quarter of the memory, and faster.
//!
//! Each row of the weights and of the input has a scale of its own. One scale for a whole input
//! would not do, as Whisper gives a few positions far larger values than the rest.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::Rows;
use super::operators::{Operators, ZERO_POINT};
use super::weights::Weights;
use crate::error::Stop;

/// An x86 processor without VNNI adds two products in 16 bits, which larger weights overflow.
const MAX_WEIGHT: f32 = 64.0;
const MAX_INPUT: f32 = 127.0;

pub(super) struct Linear {
    /// `[outputs, inputs]`
    weight: NdTensor<i8, 2>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Rows made ready for any number of linear layers.
pub(super) struct Quantized {
    values: NdTensor<u8, 2>,
    scales: Vec<f32>,
}

impl Linear {
    pub(super) fn load(weights: &Weights, name: &str, inputs: usize) -> Result<Self, Stop> {
        let (weight, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        let outputs = weights.length(&weight)?;
        let (mut values, mut scales) = (Vec::new(), Vec::new());
        weights.read_rows(&weight, &[outputs, inputs], |row| {
            let (scale, steps) = quantize(row, MAX_WEIGHT);
            scales.push(scale);
            values.extend(steps);
        })?;
        values.shrink_to_fit();
        let bias = match weights.has(&bias) {
            true => weights.tensor(&bias, [outputs])?.into_data(),
            false => vec![0.0; outputs],
        };
        Ok(Self { weight: NdTensor::from_data([outputs, inputs], values), scales, bias })
    }

    pub(super) fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// The weights of one output.
    pub(super) fn row(&self, output: usize) -> Option<Vec<f32>> {
        let scale = self.scales.get(output)?;
        Some(self.weight.slice(output).iter().map(|it| f32::from(*it) * scale).collect())
    }

    pub(super) fn apply(&self, operators: &Operators, x: &Quantized) -> Result<Rows, Stop> {
        let sums = operators.multiply(x.values.view(), self.weight.transposed())?;
        let mut values = Vec::with_capacity(sums.len());
        for (row, row_scale) in sums.to_slice().chunks(self.outputs()).zip(&x.scales) {
            let terms = row.iter().zip(&self.scales).zip(&self.bias);
            values.extend(terms.map(|((sum, scale), bias)| *sum as f32 * scale * row_scale + bias));
        }
        Ok(Rows::from_data(sums.shape(), values))
    }
}

impl From<Rows> for Quantized {
    fn from(x: Rows) -> Self {
        let (mut values, mut scales) = (Vec::with_capacity(x.len()), Vec::new());
        for row in x.to_slice().chunks(x.size(1)) {
            let (scale, steps) = quantize(row, MAX_INPUT);
            scales.push(scale);
            values.extend(steps.map(|step| ZERO_POINT.wrapping_add_signed(step)));
        }
        Self { values: NdTensor::from_data(x.shape(), values), scales }
    }
}

/// Gives the size of a step, and each value as at most `limit` steps from zero.
///
/// It works on the floats' bits because `max`, `round` and `as` would not be vectorized.
fn quantize(row: &[f32], limit: f32) -> (f32, impl Iterator<Item = i8>) {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let largest = row.iter().fold(0, |largest, it| largest.max(it.abs().to_bits() as i32));
    let scale = f32::from_bits(largest as u32).max(1e-20) / limit;
    let steps_per_unit = scale.recip();
    (scale, row.iter().map(move |it| (it * steps_per_unit + ROUNDER).to_bits() as i8))
}
