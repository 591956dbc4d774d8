//! The convolutions that turn each eight frames of the spectrogram into one row.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use vox_inference::{Attribute, Engine, Linear, Operator, Rows, Stop, Vector, Weights};

use crate::mel::BANDS;

const NAME: &str = "encoder.subsampling";
/// Three convolutions each halve both the frames and the bands.
const FACTOR: usize = 8;

/// `[1, channels, frames, bands]`
type Planes = NdTensor<f32, 4>;

pub(super) struct Subsampling {
    first: Filters,
    /// Each halves the channels one by one, and then mixes them.
    later: [(Filters, Filters); 2],
    relu: Operator,
    output: Linear,
}

struct Filters {
    operator: Operator,
    weight: NdTensor<f32, 4>,
    bias: Vector,
}

impl Subsampling {
    pub(super) fn load(weights: &Weights) -> Result<Self, Stop> {
        let channels = weights.length(&format!("{NAME}.layers.0.bias"))?;
        let halving = |index, groups| Filters::load(weights, index, [channels, 1, 3, 3], 2, groups);
        let mixing = |index| Filters::load(weights, index, [channels, channels, 1, 1], 1, 1);
        let first = halving(0, 1)?;
        let shape = [weights.width(), channels * (BANDS / FACTOR)];
        Ok(Self {
            first,
            later: [(halving(2, channels)?, mixing(3)?), (halving(5, channels)?, mixing(6)?)],
            relu: Operator::new("Relu", &["x"], &[])?,
            output: Linear::load_sized(weights, &format!("{NAME}.linear"), shape)?.packed(),
        })
    }

    pub(super) fn apply(
        &self,
        engine: &Engine,
        spectrogram: &NdTensor<f32, 2>,
    ) -> Result<Rows, Stop> {
        let relu = |x: Planes| engine.run::<Planes, 1>(&self.relu, [x.into()]);
        let shape = [1, 1, spectrogram.size(1), BANDS];
        let x = Planes::from_data(shape, spectrogram.transposed().to_vec());
        let mut x = relu(self.first.apply(engine, x)?)?;
        for (halving, mixing) in &self.later {
            x = relu(mixing.apply(engine, halving.apply(engine, x)?)?)?;
        }
        let [_, channels, frames, bands] = x.shape();
        let rows = Rows::from_data([frames, channels * bands], x.permuted([0, 2, 1, 3]).to_vec());
        self.output.apply(&rows.into())
    }
}

impl Filters {
    fn load(
        weights: &Weights,
        index: usize,
        shape: [usize; 4],
        stride: u64,
        groups: usize,
    ) -> Result<Self, Stop> {
        let size = shape[3] as u64;
        let attributes = [
            ("kernel_shape", Attribute::Integers(&[size; 2])),
            ("pads", Attribute::Integers(&[size / 2; 4])),
            ("strides", Attribute::Integers(&[stride; 2])),
            ("group", Attribute::Integer(groups as u64)),
        ];
        Ok(Self {
            weight: weights.tensor(&format!("{NAME}.layers.{index}.weight"), shape)?,
            bias: weights.tensor(&format!("{NAME}.layers.{index}.bias"), [shape[0]])?,
            operator: Operator::new("Conv", &["x", "weight", "bias"], &attributes)?,
        })
    }

    fn apply(&self, engine: &Engine, x: Planes) -> Result<Planes, Stop> {
        engine.run(&self.operator, [x.into(), self.weight.view().into(), self.bias.view().into()])
    }
}
