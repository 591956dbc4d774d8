//! One of the network's values over time: a row of channels for each step.

use std::ops::Range;
use std::slice::{ChunksExact, ChunksExactMut};

use rten_simd::SimdUnaryOp;
use rten_tensor::Matrix;

#[derive(Clone, Default)]
pub(super) struct Signal {
    pub(super) values: Vec<f32>,
    pub(super) width: usize,
}

impl Signal {
    pub(super) fn repeating(row: &[f32], steps: usize) -> Self {
        Self { values: row.repeat(steps), width: row.len() }
    }

    pub(super) fn steps(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    pub(super) fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub(super) fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    pub(super) fn at(&self, steps: Range<usize>) -> &[f32] {
        &self.values[steps.start * self.width..steps.end * self.width]
    }

    pub(super) fn at_mut(&mut self, steps: Range<usize>) -> &mut [f32] {
        &mut self.values[steps.start * self.width..steps.end * self.width]
    }

    pub(super) fn matrix(&self) -> Matrix<'_, f32> {
        Matrix::from_data([self.steps(), self.width], &self.values[..])
    }

    /// The rows with these numbers, if it has them all.
    pub(super) fn pick(&self, numbers: &[i32]) -> Option<Self> {
        let rows = numbers.iter().map(|it| self.rows().nth(usize::try_from(*it).ok()?));
        Some(Self { values: rows.collect::<Option<Vec<_>>>()?.concat(), width: self.width })
    }

    pub(super) fn channels(&self, wanted: Range<usize>) -> Self {
        let rows = Vec::from_iter(self.rows().map(|row| &row[wanted.clone()]));
        Self { values: rows.concat(), width: wanted.len() }
    }

    /// `other` has as many steps, or one that stands for all.
    pub(super) fn plus(mut self, other: &Self) -> Self {
        assert_eq!(self.width, other.width);
        self.values.chunks_mut(other.values.len()).for_each(|part| add(part, 1.0, &other.values));
        self
    }

    pub(super) fn times(mut self, factor: f32) -> Self {
        self.values.iter_mut().for_each(|it| *it *= factor);
        self
    }

    pub(super) fn through(mut self, function: impl SimdUnaryOp<f32>) -> Self {
        function.map_mut(&mut self.values);
        self
    }
}

pub(super) fn add(to: &mut [f32], factor: f32, values: &[f32]) {
    to.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
