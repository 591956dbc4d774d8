//! Layer normalization.

use rten_tensor::prelude::*;

use crate::{Engine, Rows, Stop, Vector, Weights};

pub struct Norm {
    weight: Vector,
    bias: Vector,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, Stop> {
        let part = |part| weights.tensor(&format!("{name}.{part}"), [weights.width()]);
        Ok(Self { weight: part("weight")?, bias: part("bias")? })
    }

    pub fn apply(&self, engine: &Engine, x: &Rows) -> Result<Rows, Stop> {
        let inputs = [x.view().into(), self.weight.view().into(), self.bias.view().into()];
        engine.run(&engine.normalization, inputs)
    }
}
