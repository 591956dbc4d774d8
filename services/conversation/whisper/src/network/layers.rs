//! The parts that the encoder's and the decoder's layers share.

use rten_tensor::prelude::*;
use vox_inference::{Linear, Norm, Quantized, Rows, Stop, Weights};

use super::operators::{Mask, Operators};

/// The keys and values of the positions that one attention layer can look at.
#[derive(Default)]
pub(super) struct KeyValues {
    keys: Vec<f32>,
    values: Vec<f32>,
}

pub(super) struct Attention {
    norm: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
}

impl Attention {
    pub(super) fn load(weights: &Weights, name: &str) -> Result<Self, Stop> {
        let part = |part| Linear::load(weights, &format!("{name}.{part}_proj"), weights.width());
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}_layer_norm"))?,
            query: part("q")?,
            key: part("k")?,
            value: part("v")?,
            output: part("out")?,
        })
    }

    pub(super) fn remember(&self, x: &Quantized, cache: &mut KeyValues) -> Result<(), Stop> {
        cache.keys.extend(self.key.apply(x)?.into_data());
        cache.values.extend(self.value.apply(x)?.into_data());
        Ok(())
    }

    /// Lets `x` attend to `cache` and to itself, and leaves it in `cache`.
    pub(super) fn attend_to_self(
        &self,
        operators: &Operators,
        x: &mut Rows,
        cache: &mut KeyValues,
        mask: Mask,
    ) -> Result<(), Stop> {
        let normal = operators.normalize(&self.norm, x)?;
        self.remember(&normal, cache)?;
        add(x, &self.look_up(operators, &normal, cache, mask)?);
        Ok(())
    }

    pub(super) fn attend_to(
        &self,
        operators: &Operators,
        x: &mut Rows,
        cache: &KeyValues,
        mask: Mask,
    ) -> Result<(), Stop> {
        let normal = operators.normalize(&self.norm, x)?;
        add(x, &self.look_up(operators, &normal, cache, mask)?);
        Ok(())
    }

    fn look_up(
        &self,
        operators: &Operators,
        normal: &Quantized,
        cache: &KeyValues,
        mask: Mask,
    ) -> Result<Rows, Stop> {
        let queries = self.query.apply(normal)?;
        let found = operators.attend(&queries, &cache.keys, &cache.values, mask)?;
        self.output.apply(&found.into())
    }
}

pub(super) struct FeedForward {
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl FeedForward {
    pub(super) fn load(weights: &Weights, layer: &str) -> Result<Self, Stop> {
        let widen = Linear::load(weights, &format!("{layer}.fc1"), weights.width())?;
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.final_layer_norm"))?,
            narrow: Linear::load(weights, &format!("{layer}.fc2"), widen.outputs())?,
            widen,
        })
    }

    pub(super) fn apply(&self, operators: &Operators, x: &mut Rows) -> Result<(), Stop> {
        let wide = self.widen.apply(&operators.normalize(&self.norm, x)?)?;
        add(x, &self.narrow.apply(&operators.gelu(wide)?.into())?);
        Ok(())
    }
}

fn add(x: &mut Rows, change: &Rows) {
    let values = x.data_mut().unwrap_or_default();
    values.iter_mut().zip(&*change.to_slice()).for_each(|(value, change)| *value += change);
}
