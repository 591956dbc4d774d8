//! The rten operators that Parakeet's layers need.

use rten_tensor::{NdTensor, NdTensorView};
use vox_inference::{Engine, Operator, Rows, Stop};

/// `[1, heads, rows, columns]`
pub(super) type Heads<'a> = NdTensorView<'a, f32, 4>;

pub(super) struct Operators {
    pub(super) engine: Engine,
    swish: Operator,
    sigmoid: Operator,
    product: Operator,
    attention: Operator,
}

impl Operators {
    pub(super) fn new() -> Result<Self, Stop> {
        Ok(Self {
            engine: Engine::new()?,
            swish: Operator::new("Swish", &["x"], &[])?,
            sigmoid: Operator::new("Sigmoid", &["x"], &[])?,
            product: Operator::new("MatMul", &["left", "right"], &[])?,
            attention: Operator::new("Attention", &["q", "k", "v", "bias"], &[])?,
        })
    }

    pub(super) fn swish(&self, x: Rows) -> Result<Rows, Stop> {
        self.engine.run(&self.swish, [x.into()])
    }

    pub(super) fn sigmoid(&self, x: Rows) -> Result<Rows, Stop> {
        self.engine.run(&self.sigmoid, [x.into()])
    }

    pub(super) fn multiply(&self, left: Heads, right: Heads) -> Result<NdTensor<f32, 4>, Stop> {
        self.engine.run(&self.product, [left.into(), right.into()])
    }

    /// Takes the queries, the keys, the values and what is added to the scores.
    pub(super) fn attend(&self, inputs: [Heads; 4]) -> Result<NdTensor<f32, 4>, Stop> {
        self.engine.run(&self.attention, inputs.map(Into::into))
    }
}
