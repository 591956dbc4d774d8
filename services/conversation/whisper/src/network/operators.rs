//! The rten operators that Whisper needs, and the threads that run them.

use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView, Tensor};
use vox_inference::{Attribute, Engine, Norm, Operator, Quantized, Rows, Stop, Vector};

/// In every size of Whisper.
pub(super) const HEAD_WIDTH: usize = 64;

pub(crate) struct Operators {
    engine: Engine,
    convolution: Operator,
    halving_convolution: Operator,
    gelu: Operator,
    attention: Operator,
    causal_attention: Operator,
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
        let convolution = |stride| {
            let attributes = [
                ("kernel_shape", Attribute::Integers(&[3])),
                ("pads", Attribute::Integers(&[1, 1])),
                ("strides", Attribute::Integers(stride)),
            ];
            Operator::new("Conv", &["x", "weight", "bias"], &attributes)
        };
        Ok(Self {
            engine: Engine::new()?,
            convolution: convolution(&[1])?,
            halving_convolution: convolution(&[2])?,
            gelu: Operator::new("Gelu", &["x"], &[])?,
            attention: Operator::new("Attention", &["q", "k", "v", "bias"], &[])?,
            causal_attention: Operator::new(
                "Attention",
                &["q", "k", "v", "", "", "", "length"],
                &[("is_causal", Attribute::Integer(1))],
            )?,
        })
    }

    pub(super) fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Stop> + Send,
    ) -> Result<T, Stop> {
        self.engine.on_threads(work)
    }

    /// A convolution over `[1, channels, time]`, and the activation that follows it.
    pub(super) fn convolve(
        &self,
        x: NdTensor<f32, 3>,
        (weight, bias): &(NdTensor<f32, 3>, Vector),
        halves: bool,
    ) -> Result<NdTensor<f32, 3>, Stop> {
        let operator = if halves { &self.halving_convolution } else { &self.convolution };
        let x: Tensor =
            self.engine.run(operator, [x.into(), weight.view().into(), bias.view().into()])?;
        self.engine.run(&self.gelu, [x.into()])
    }

    pub(super) fn gelu(&self, x: Rows) -> Result<Rows, Stop> {
        self.engine.run(&self.gelu, [x.into()])
    }

    /// Only linear layers follow a norm.
    pub(super) fn normalize(&self, norm: &Norm, x: &Rows) -> Result<Quantized, Stop> {
        norm.apply(&self.engine, x).map(Quantized::from)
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
            heads.into()
        });
        let (operator, limit) = match mask {
            Mask::All(bias) => {
                (&self.attention, NdTensorView::from_data([bias.len()], bias).into())
            }
            Mask::Earlier => {
                (&self.causal_attention, Tensor::from([(keys.len() / width) as i32]).into())
            }
        };
        let heads: NdTensor<f32, 4> = self.engine.run(operator, [q, k, v, limit])?;
        Ok(Rows::from_data(queries.shape(), heads.permuted([0, 2, 1, 3]).to_vec()))
    }
}
