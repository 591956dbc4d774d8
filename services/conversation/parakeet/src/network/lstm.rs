//! One layer of the LSTM that follows the text.

use vox_inference::{Linear, Rows, Stop, Weights};

pub(super) struct Lstm {
    input: Linear,
    recurrent: Linear,
}

#[derive(Clone)]
pub(super) struct State {
    pub(super) output: Vec<f32>,
    cells: Vec<f32>,
}

impl State {
    pub(super) fn new(width: usize) -> Self {
        Self { output: vec![0.0; width], cells: vec![0.0; width] }
    }
}

impl Lstm {
    pub(super) fn load(weights: &Weights, index: u8, width: usize) -> Result<Self, Stop> {
        let linear = |part| {
            let name = |kind| format!("decoder.lstm.{kind}_{part}_l{index}");
            Linear::load_parts(weights, &name("weight"), &name("bias"), [4 * width, width])
        };
        Ok(Self { input: linear("ih")?, recurrent: linear("hh")? })
    }

    pub(super) fn step(&self, input: &[f32], state: &mut State) -> Result<(), Stop> {
        let width = input.len();
        let new = apply_to_row(&self.input, input)?;
        let old = apply_to_row(&self.recurrent, &state.output)?;
        for (at, (cell, output)) in state.cells.iter_mut().zip(&mut state.output).enumerate() {
            let [write, keep, value, read] =
                [0, 1, 2, 3].map(|gate| new[gate * width + at] + old[gate * width + at]);
            *cell = sigmoid(keep) * *cell + sigmoid(write) * value.tanh();
            *output = sigmoid(read) * cell.tanh();
        }
        Ok(())
    }
}

pub(super) fn apply_to_row(linear: &Linear, row: &[f32]) -> Result<Vec<f32>, Stop> {
    linear.apply(&Rows::from_data([1, row.len()], row.to_vec()).into()).map(Rows::into_data)
}

fn sigmoid(x: f32) -> f32 {
    (1.0 + (-x).exp()).recip()
}
