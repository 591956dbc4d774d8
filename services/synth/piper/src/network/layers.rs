//! The layers that the parts of the network share.

use std::ops::Range;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::signal::Signal;
use super::weights::Weights;

type Multiplier = GemmExecutor<f32, f32, f32>;

/// A convolution over time, with zeros beyond both ends.
pub(super) struct Conv {
    /// For each place in the kernel: how many steps ahead it looks, and `[inputs, outputs]`.
    taps: Vec<(isize, PackedBMatrix<f32>)>,
    bias: Vec<f32>,
    /// Output steps for each input step. They are computed side by side, as one wide row.
    pub(super) upsampling: usize,
}

impl Conv {
    pub(super) fn load(weights: &Weights, layer: &str) -> Option<Self> {
        let operator = format!("{layer}/Conv");
        let kernel: NdTensor<f32, 3> = weights.input(&operator, 1)?.try_into().ok()?;
        let ([outputs, _, length], dilation) =
            (kernel.shape(), weights.number(&operator, "dilations")?);
        let tap = |at| {
            let matrix = kernel.slice((.., .., at)).transposed().to_tensor();
            (offset(at, length, dilation), Multiplier::new().prepack_b(matrix.view()))
        };
        let bias = weights.bias(&operator, outputs)?;
        Some(Self { taps: (0..length).map(tap).collect(), bias, upsampling: 1 })
    }

    /// A transposed one, whose kernel is twice as long as its stride.
    pub(super) fn load_upsampler(weights: &Weights, layer: &str) -> Option<Self> {
        let operator = format!("{layer}/ConvTranspose");
        let kernel: NdTensor<f32, 3> = weights.input(&operator, 1)?.try_into().ok()?;
        let [inputs, outputs, length] = kernel.shape();
        let stride = weights.number(&operator, "strides").filter(|it| 2 * it == length)?;
        let padding = weights.number(&operator, "pads").filter(|it| 2 * it == stride)?;
        let tap = |ahead: isize| {
            let matrix = NdTensor::from_fn([inputs, stride * outputs], |[input, column]| {
                let at = (column / outputs + padding).checked_add_signed(-ahead * stride as isize);
                at.and_then(|at| kernel.get([input, column % outputs, at]).copied()).unwrap_or(0.0)
            });
            (ahead, Multiplier::new().prepack_b(matrix.view()))
        };
        let bias = weights.bias(&operator, outputs)?.repeat(stride);
        Some(Self { taps: (-1..=1).map(tap).collect(), bias, upsampling: stride })
    }

    /// How many steps of its input, to either side, affect one of its output.
    pub(super) fn reach(&self) -> usize {
        self.taps.first().map_or(0, |(ahead, _)| ahead.unsigned_abs())
    }

    pub(super) fn of(&self, x: &Signal) -> Signal {
        let mut sums = Signal::repeating(&self.bias, x.steps());
        for (ahead, matrix) in &self.taps {
            let (from, to) = overlap(x.steps(), *ahead);
            let rows = Matrix::from_data([from.len(), x.width], x.at(from));
            add_product(sums.at_mut(to), rows, GemmInputB::Packed(matrix));
        }
        Signal { width: sums.width / self.upsampling, ..sums }
    }
}

/// A convolution in which each channel sees only itself.
pub(super) struct ChannelConv {
    taps: Vec<(isize, Vec<f32>)>,
    bias: Vec<f32>,
}

impl ChannelConv {
    pub(super) fn load(weights: &Weights, layer: &str) -> Option<Self> {
        let operator = format!("{layer}/Conv");
        let kernel: NdTensor<f32, 3> = weights.input(&operator, 1)?.try_into().ok()?;
        let (length, dilation) = (kernel.size(2), weights.number(&operator, "dilations")?);
        let tap = |at| (offset(at, length, dilation), kernel.slice((.., 0, at)).to_vec());
        let bias = weights.bias(&operator, kernel.size(0))?;
        Some(Self { taps: (0..length).map(tap).collect(), bias })
    }

    pub(super) fn of(&self, x: &Signal) -> Signal {
        let mut sums = Signal::repeating(&self.bias, x.steps());
        for (ahead, factors) in &self.taps {
            let (from, to) = overlap(x.steps(), *ahead);
            for (sums, row) in sums.at_mut(to).chunks_mut(x.width).zip(x.at(from).chunks(x.width)) {
                sums.iter_mut().zip(row).zip(factors).for_each(|((sum, it), by)| *sum += it * by);
            }
        }
        sums
    }
}

fn offset(at: usize, length: usize, dilation: usize) -> isize {
    (at as isize - (length as isize - 1) / 2) * dilation as isize
}

/// The steps that a tap reads, and those that it adds to.
fn overlap(steps: usize, ahead: isize) -> (Range<usize>, Range<usize>) {
    let shift = ahead.unsigned_abs().min(steps);
    let (early, late) = (0..steps - shift, shift..steps);
    if ahead < 0 { (early, late) } else { (late, early) }
}

pub(super) fn product(left: &Signal, right: Matrix<f32>) -> Signal {
    let mut sums = Signal::repeating(&vec![0.0; right.size(1)], left.steps());
    add_product(&mut sums.values, left.matrix(), GemmInputB::Unpacked(right));
    sums
}

fn add_product(sums: &mut [f32], left: Matrix<f32>, right: GemmInputB<f32>) {
    let adding = GemmOptions { beta: 1.0, ..GemmOptions::default() };
    let added = Multiplier::new().gemm(sums, GemmInputA::Unpacked(left), right, adding);
    assert!(added.is_ok(), "the layers do not fit");
}

/// Layer normalization, over the channels of each step.
pub(super) struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    const EPSILON: f32 = 1e-5;

    pub(super) fn load(weights: &Weights, layer: &str) -> Option<Self> {
        let part = |part| weights.named(&format!("{}.{part}", layer[1..].replace('/', ".")));
        Some(Self { scale: part("gamma")?.into_data(), bias: part("beta")?.into_data() })
    }

    pub(super) fn of(&self, mut x: Signal) -> Signal {
        for row in x.rows_mut() {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + Self::EPSILON).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        x
    }
}

/// What a part of the network adds at every step for the speaker, if there are several.
pub(super) struct ForSpeaker(Option<Conv>);

impl ForSpeaker {
    pub(super) fn load(weights: &Weights, layer: &str) -> Self {
        Self(Conv::load(weights, layer))
    }

    pub(super) fn row(&self, speaker: Option<&Signal>) -> Option<Signal> {
        Some(self.0.as_ref()?.of(speaker?))
    }
}
