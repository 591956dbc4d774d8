//! Self-attention that scores a key both by its content and by its distance from the query.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use vox_inference::{Linear, Quantized, Rows, Stop, Weights};

use super::operators::{Heads, Operators};

const LONGEST_WAVE: f32 = 10_000.0;

pub(super) struct Attention {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    distance: Linear,
    output: Linear,
    /// Added to a query before it meets the keys.
    content_bias: Vec<f32>,
    /// Added to a query before it meets the distances.
    distance_bias: Vec<f32>,
}

/// A row of sines and cosines for each distance, from `frames - 1` down to `1 - frames`.
pub(super) fn distances(frames: usize, width: usize) -> Quantized {
    let rate = |column: usize| LONGEST_WAVE.powf(-((column / 2 * 2) as f32) / width as f32);
    let rates: Vec<_> = (0..width).map(rate).collect();
    let rows = Rows::from_fn([2 * frames - 1, width], |[row, column]| {
        let angle = ((frames - 1) as f32 - row as f32) * rates[column];
        if column % 2 == 0 { angle.sin() } else { angle.cos() }
    });
    rows.into()
}

impl Attention {
    pub(super) fn load(weights: &Weights, name: &str) -> Result<Self, Stop> {
        let (width, heads) = (weights.width(), weights.length(&format!("{name}.bias_u"))?);
        if !width.is_multiple_of(heads) {
            return Err(Stop::damaged("its width is not a whole number of heads"));
        }
        let linear = |part| {
            let name = format!("{name}.{part}_proj");
            Linear::load_sized(weights, &name, [width, width]).map(Linear::packed)
        };
        let bias = |part| weights.tensor(&format!("{name}.bias_{part}"), [heads, width / heads]);
        Ok(Self {
            heads,
            query: linear("q")?,
            key: linear("k")?,
            value: linear("v")?,
            distance: linear("relative_k")?,
            output: linear("o")?,
            content_bias: bias("u")?.into_data(),
            distance_bias: bias("v")?.into_data(),
        })
    }

    pub(super) fn apply(
        &self,
        operators: &Operators,
        x: &Quantized,
        distances: &Quantized,
    ) -> Result<Rows, Stop> {
        let queries = self.query.apply(x)?;
        let bias = self.score_distances(operators, &queries, distances)?;
        let rows = [plus(&queries, &self.content_bias), self.key.apply(x)?, self.value.apply(x)?];
        let [q, k, v] = rows.each_ref().map(|rows| self.split(rows));
        let found = operators.attend([q, k, v, bias.view()])?;
        let found = Rows::from_data(queries.shape(), found.permuted([0, 2, 1, 3]).to_vec());
        self.output.apply(&found.into())
    }

    /// Gives `[1, heads, queries, keys]`.
    fn score_distances(
        &self,
        operators: &Operators,
        queries: &Rows,
        distances: &Quantized,
    ) -> Result<NdTensor<f32, 4>, Stop> {
        let [frames, width] = queries.shape();
        let queries = plus(queries, &self.distance_bias);
        let distances = self.distance.apply(distances)?;
        let columns = self.split(&distances).permuted([0, 1, 3, 2]);
        let by_distance = operators.multiply(self.split(&queries), columns)?;
        let scale = ((width / self.heads) as f32).sqrt().recip();
        let mut by_key = Vec::with_capacity(self.heads * frames * frames);
        for (row, query) in by_distance.to_slice().chunks(2 * frames - 1).zip((0..frames).cycle()) {
            // The first key is at a distance of `query`, and each later one at one less.
            by_key.extend(row[frames - 1 - query..][..frames].iter().map(|score| score * scale));
        }
        Ok(NdTensor::from_data([1, self.heads, frames, frames], by_key))
    }

    fn split<'a>(&self, rows: &'a Rows) -> Heads<'a> {
        let shape = [1, rows.size(0), self.heads, rows.size(1) / self.heads];
        Heads::from_data(shape, rows.data().unwrap_or_default()).permuted([0, 2, 1, 3])
    }
}

fn plus(rows: &Rows, bias: &[f32]) -> Rows {
    let mut sums = Vec::with_capacity(rows.len());
    for row in rows.to_slice().chunks(bias.len()) {
        sums.extend(row.iter().zip(bias).map(|(value, bias)| value + bias));
    }
    Rows::from_data(rows.shape(), sums)
}
