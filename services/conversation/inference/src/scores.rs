//! Choosing a token by its logit.

use crate::Stop;

pub fn likeliest(logits: &[f32]) -> u32 {
    let best = logits.iter().zip(0..).max_by(|one, other| one.0.total_cmp(other.0));
    best.map_or(0, |(_, token)| token)
}

pub fn log_probability(logits: &[f32], token: u32) -> Result<f32, Stop> {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    // Nearly all are too unlikely to be worth an `exp`.
    let total: f32 = logits.iter().filter(|it| **it > top - 16.0).map(|it| (it - top).exp()).sum();
    let score = logits.get(token as usize).map(|logit| logit - top - total.ln());
    score.filter(|it| it.is_finite()).ok_or_else(|| Stop::damaged("its scores are not numbers"))
}
