//! A linear layer in eight-bit integers: a quarter of the memory, and faster.
//!
//! Each row of the weights and of the input has a scale of its own. One scale for a whole input
//! would not do, as Whisper gives a few positions far larger values than the rest.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use crate::{Rows, Stop, Weights};

/// An x86 processor without VNNI adds two products in 16 bits, which larger weights overflow.
const MAX_WEIGHT: f32 = 64.0;
const MAX_INPUT: f32 = 127.0;
/// What an activation of zero is stored as.
const ZERO_POINT: u8 = 128;

type Multiplier = GemmExecutor<u8, i8, i32>;

enum Matrix {
    /// `[outputs, inputs]`
    Plain(NdTensor<i8, 2>),
    Packed(PackedBMatrix<i8>),
}

pub struct Linear {
    weight: Matrix,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Rows made ready for any number of linear layers.
pub struct Quantized {
    values: NdTensor<u8, 2>,
    scales: Vec<f32>,
}

impl Linear {
    /// With as many outputs as the file has.
    pub fn load(weights: &Weights, name: &str, inputs: usize) -> Result<Self, Stop> {
        Self::load_sized(weights, name, [weights.length(&format!("{name}.weight"))?, inputs])
    }

    /// `shape` is `[outputs, inputs]`.
    pub fn load_sized(weights: &Weights, name: &str, shape: [usize; 2]) -> Result<Self, Stop> {
        Self::load_parts(weights, &format!("{name}.weight"), &format!("{name}.bias"), shape)
    }

    /// The file may lack the bias.
    pub fn load_parts(
        weights: &Weights,
        weight: &str,
        bias: &str,
        shape @ [outputs, inputs]: [usize; 2],
    ) -> Result<Self, Stop> {
        let (mut values, mut scales) = (Vec::new(), Vec::new());
        weights.read_rows(weight, &shape, |row| {
            // Not sooner, as only now is the file known to hold so many.
            values.reserve_exact(outputs * inputs - values.len());
            let (scale, steps) = quantize(row, MAX_WEIGHT);
            scales.push(scale);
            values.extend(steps);
        })?;
        let bias = match weights.has(bias) {
            true => weights.tensor(bias, [outputs])?.into_data(),
            false => vec![0.0; outputs],
        };
        Ok(Self { weight: Matrix::Plain(NdTensor::from_data(shape, values)), scales, bias })
    }

    /// Puts the weights in the order that rten multiplies in, which it otherwise does at each use.
    /// It pays for inputs of a few dozen rows. A single row is quicker without.
    pub fn packed(mut self) -> Self {
        if let Matrix::Plain(weight) = &self.weight {
            self.weight = Matrix::Packed(Multiplier::new().prepack_b(weight.transposed()));
        }
        self
    }

    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// The weights of one output, unless they are packed.
    pub fn row(&self, output: usize) -> Option<Vec<f32>> {
        let Matrix::Plain(weight) = &self.weight else { return None };
        let scale = self.scales.get(output)?;
        Some(weight.slice(output).iter().map(|it| f32::from(*it) * scale).collect())
    }

    /// Call it within [`Engine::on_threads`](crate::Engine::on_threads), to use those threads.
    pub fn apply(&self, x: &Quantized) -> Result<Rows, Stop> {
        let sums = self.multiply(x)?;
        let mut values = Vec::with_capacity(sums.len());
        for (row, row_scale) in sums.chunks(self.outputs()).zip(&x.scales) {
            let terms = row.iter().zip(&self.scales).zip(&self.bias);
            values.extend(terms.map(|((sum, scale), bias)| *sum as f32 * scale * row_scale + bias));
        }
        Ok(Rows::from_data([x.scales.len(), self.outputs()], values))
    }

    fn multiply(&self, x: &Quantized) -> Result<Vec<i32>, Stop> {
        let weight = match &self.weight {
            Matrix::Plain(weight) => GemmInputB::Unpacked(weight.transposed()),
            Matrix::Packed(weight) => GemmInputB::Packed(weight),
        };
        let zero_point = &vec![ZERO_POINT; x.scales.len()];
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point }), ..<_>::default() };
        let mut sums = vec![0; x.scales.len() * self.outputs()];
        let input = GemmInputA::Unpacked(x.values.view());
        Multiplier::new().gemm(&mut sums, input, weight, options).map_err(Stop::damaged)?;
        Ok(sums)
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
    // Unlike `max`, `clamp` keeps a NaN, so that damage reaches the scores and is reported.
    let scale = f32::from_bits(largest as u32).clamp(1e-20, f32::INFINITY) / limit;
    let steps_per_unit = scale.recip();
    (scale, row.iter().map(move |it| (it * steps_per_unit + ROUNDER).to_bits() as i8))
}
