//! One Conformer layer: attention and a convolution, between two feed-forward halves.

use vox_inference::{Linear, Norm, Quantized, Rows, Stop, Weights};

use super::attention::Attention;
use super::convolution::Convolution;
use super::operators::Operators;

/// Each part has a norm in front of it.
pub(super) struct Layer {
    first: (Norm, FeedForward),
    attention: (Norm, Attention),
    convolution: (Norm, Convolution),
    last: (Norm, FeedForward),
    norm: Norm,
}

struct FeedForward {
    widen: Linear,
    narrow: Linear,
}

impl Layer {
    pub(super) fn load(weights: &Weights, index: u8, kernel: usize) -> Result<Self, Stop> {
        let name = |part| format!("encoder.layers.{index}.{part}");
        let norm = |part| Norm::load(weights, &name(part));
        let feed_forward = |part| FeedForward::load(weights, &name(part));
        Ok(Self {
            first: (norm("norm_feed_forward1")?, feed_forward("feed_forward1")?),
            attention: (norm("norm_self_att")?, Attention::load(weights, &name("self_attn"))?),
            convolution: (norm("norm_conv")?, Convolution::load(weights, &name("conv"), kernel)?),
            last: (norm("norm_feed_forward2")?, feed_forward("feed_forward2")?),
            norm: norm("norm_out")?,
        })
    }

    pub(super) fn apply(
        &self,
        operators: &Operators,
        mut x: Rows,
        distances: &Quantized,
    ) -> Result<Rows, Stop> {
        let normal = |norm: &Norm, x: &Rows| norm.apply(&operators.engine, x).map(Quantized::from);
        let (norm, part) = &self.first;
        add(part.apply(operators, &normal(norm, &x)?)?, 0.5, &mut x);
        let (norm, part) = &self.attention;
        add(part.apply(operators, &normal(norm, &x)?, distances)?, 1.0, &mut x);
        let (norm, part) = &self.convolution;
        add(part.apply(operators, &normal(norm, &x)?)?, 1.0, &mut x);
        let (norm, part) = &self.last;
        add(part.apply(operators, &normal(norm, &x)?)?, 0.5, &mut x);
        self.norm.apply(&operators.engine, &x)
    }
}

impl FeedForward {
    fn load(weights: &Weights, name: &str) -> Result<Self, Stop> {
        let widen = Linear::load(weights, &format!("{name}.linear1"), weights.width())?.packed();
        let shape = [weights.width(), widen.outputs()];
        let narrow = Linear::load_sized(weights, &format!("{name}.linear2"), shape)?.packed();
        Ok(Self { widen, narrow })
    }

    fn apply(&self, operators: &Operators, x: &Quantized) -> Result<Rows, Stop> {
        self.narrow.apply(&operators.swish(self.widen.apply(x)?)?.into())
    }
}

fn add(change: Rows, share: f32, x: &mut Rows) {
    let terms = x.data_mut().unwrap_or_default().iter_mut().zip(change.into_data());
    terms.for_each(|(value, change)| *value += share * change);
}
