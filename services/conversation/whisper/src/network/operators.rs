//! The rten operators that Whisper needs, and the threads that run them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueOrView};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView, Tensor};

use super::onnx::{self, Attribute};
use super::{Rows, Vector};
use crate::error::Stop;

/// In every size of Whisper.
pub(super) const HEAD_WIDTH: usize = 64;
/// What an activation of zero is stored as in eight bits.
pub(super) const ZERO_POINT: u8 = 128;
/// The matrices are too small to keep more threads busy.
const MAX_THREADS: usize = 4;

pub(crate) struct Operators {
    /// Not rten's shared pool, where speech would queue behind recognition.
    threads: Arc<ThreadPool>,
    convolution: Model,
    halving_convolution: Model,
    gelu: Model,
    normalization: Model,
    product: Model,
    attention: Model,
    causal_attention: Model,
}

/// Which keys a query attends to.
#[derive(Clone, Copy)]
pub(super) enum Mask<'a> {
    /// All of them, each with this added to its score.
    All(&'a [f32]),
    /// Those up to its own. The queries are for the last keys' positions.
    Earlier,
}

impl Operators {
    pub(crate) fn new() -> Result<Self, Stop> {
        let load = |operator, inputs: &[&str], attributes: &[_]| {
            let model = onnx::model(operator, inputs, attributes);
            let loaded = ModelOptions::with_all_ops().enable_optimization(false).load(model);
            loaded.map_err(Stop::damaged)
        };
        let convolution = |stride| {
            let attributes = [
                ("kernel_shape", Attribute::Integers(&[3])),
                ("pads", Attribute::Integers(&[1, 1])),
                ("strides", Attribute::Integers(stride)),
            ];
            load("Conv", &["x", "weight", "bias"], &attributes)
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            threads: Arc::new(ThreadPool::with_num_threads(cores.min(MAX_THREADS))),
            convolution: convolution(&[1])?,
            halving_convolution: convolution(&[2])?,
            gelu: load("Gelu", &["x"], &[])?,
            normalization: load("LayerNormalization", &["x", "weight", "bias"], &[])?,
            product: load("MatMulInteger", &["x", "weight", "zero"], &[])?,
            attention: load("Attention", &["q", "k", "v", "bias"], &[])?,
            causal_attention: load(
                "Attention",
                &["q", "k", "v", "", "", "", "length"],
                &[("is_causal", Attribute::Integer(1))],
            )?,
        })
    }

    /// Runs many operators with one hand-over to the threads. rten may panic on odd weights.
    pub(super) fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Stop> + Send,
    ) -> Result<T, Stop> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.threads.run(work)));
        outcome.unwrap_or_else(|_| Err(Stop::damaged("it crashed")))
    }

    /// A convolution over `[1, channels, time]`, and the activation that follows it.
    pub(super) fn convolve(
        &self,
        x: NdTensor<f32, 3>,
        (weight, bias): &(NdTensor<f32, 3>, Vector),
        halves: bool,
    ) -> Result<NdTensor<f32, 3>, Stop> {
        let model = if halves { &self.halving_convolution } else { &self.convolution };
        let x: Tensor = self.run(model, [x.into(), weight.view().into(), bias.view().into()])?;
        self.run(&self.gelu, [x.into()])
    }

    pub(super) fn gelu(&self, x: Rows) -> Result<Rows, Stop> {
        self.run(&self.gelu, [x.into()])
    }

    pub(super) fn normalize(&self, x: &Rows, weight: &Vector, bias: &Vector) -> Result<Rows, Stop> {
        self.run(&self.normalization, [x.view().into(), weight.view().into(), bias.view().into()])
    }

    pub(super) fn multiply(
        &self,
        x: NdTensorView<u8, 2>,
        weight: NdTensorView<i8, 2>,
    ) -> Result<NdTensor<i32, 2>, Stop> {
        self.run(&self.product, [x.into(), weight.into(), Tensor::from(ZERO_POINT).into()])
    }

    /// `keys` and `values` are rows as wide as those of `queries`.
    pub(super) fn attend(
        &self,
        queries: &Rows,
        keys: &[f32],
        values: &[f32],
        mask: Mask,
    ) -> Result<Rows, Stop> {
        let width = queries.size(1);
        let flat = queries.to_slice();
        let [q, k, v] = [&*flat, keys, values].map(|rows| {
            let shape = [1, rows.len() / width, width / HEAD_WIDTH, HEAD_WIDTH];
            let mut heads = NdTensorView::from_data(shape, rows);
            heads.permute([0, 2, 1, 3]);
            ValueOrView::from(heads)
        });
        let (model, limit) = match mask {
            Mask::All(bias) => {
                (&self.attention, NdTensorView::from_data([bias.len()], bias).into())
            }
            Mask::Earlier => {
                (&self.causal_attention, Tensor::from([(keys.len() / width) as i32]).into())
            }
        };
        let heads: NdTensor<f32, 4> = self.run(model, [q, k, v, limit])?;
        Ok(Rows::from_data(queries.shape(), heads.permuted([0, 2, 1, 3]).to_vec()))
    }

    fn run<T: TryFrom<Value>, const N: usize>(
        &self,
        model: &Model,
        inputs: [ValueOrView; N],
    ) -> Result<T, Stop> {
        let inputs = model.input_ids().iter().copied().zip(inputs).collect();
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let outputs = model.run(inputs, model.output_ids(), Some(options));
        let output = outputs.map_err(Stop::damaged)?.pop().and_then(|it| it.try_into().ok());
        output.ok_or_else(|| Stop::damaged("a layer's output has the wrong shape"))
    }
}
