//! The numbers that describe a voice.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

const LENGTH: usize = 192;

/// A vector of length one. It is stored as a list of numbers, and checked when it is read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub struct Embedding(Vec<f32>);

impl Embedding {
    /// The cosine between the two, from -1 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0).clamp(-1.0, 1.0)
    }

    pub(crate) fn mean(all: &[Self]) -> Result<Self, Error> {
        let sums = (0..LENGTH).map(|at| all.iter().map(|it| it.0[at]).sum());
        sums.collect::<Vec<f32>>().try_into()
    }
}

impl TryFrom<Vec<f32>> for Embedding {
    type Error = Error;

    fn try_from(mut values: Vec<f32>) -> Result<Self, Error> {
        let norm = dot(&values, &values).sqrt();
        if values.len() != LENGTH || !norm.is_normal() {
            return Err(Error::InvalidEmbedding);
        }
        // Rounding must not change one that was stored.
        if (norm - 1.0).abs() > 1e-5 {
            values.iter_mut().for_each(|it| *it /= norm);
        }
        Ok(Self(values))
    }
}

/// The numbers identify a person, so they stay out of logs.
impl fmt::Debug for Embedding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Embedding").finish_non_exhaustive()
    }
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}
