//! Greedy decoding of a token-and-duration transducer.
//!
//! At a frame, the model chooses a token or the blank, and also how many frames to move on by.

use vox_inference::{Stop, likeliest, log_probability};

/// Without a limit, a model could stay at one frame for ever.
pub(crate) const MAX_TOKENS_PER_FRAME: usize = 10;

/// One sound, and the text that has been written for it so far.
pub(crate) trait Scorer {
    fn frames(&self) -> usize;

    /// Adds a token to the text. The blank starts it.
    fn push(&mut self, token: u32) -> Result<(), Stop>;

    /// The logits of each token up to the blank, then those of each duration.
    fn logits(&self, frame: usize) -> Result<Vec<f32>, Stop>;
}

pub(crate) struct Token {
    pub(crate) id: u32,
    pub(crate) log_probability: f32,
}

pub(crate) fn search(
    scorer: &mut impl Scorer,
    blank: u32,
    durations: &[u8],
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<Token>, Stop> {
    let (mut tokens, mut frame, mut tokens_at_frame) = (Vec::new(), 0, 0);
    scorer.push(blank)?;
    while frame < scorer.frames() {
        if is_cancelled() {
            return Err(Stop::Cancelled);
        }
        let logits = scorer.logits(frame)?;
        let (token_logits, duration_logits) = logits.split_at(blank as usize + 1);
        let id = likeliest(token_logits);
        let log_probability = log_probability(token_logits, id)?;
        if id != blank {
            tokens.push(Token { id, log_probability });
            scorer.push(id)?;
            tokens_at_frame += 1;
        }
        let must_move = id == blank || tokens_at_frame == MAX_TOKENS_PER_FRAME;
        let duration = durations[likeliest(duration_logits) as usize].max(must_move.into());
        if duration > 0 {
            frame += usize::from(duration);
            tokens_at_frame = 0;
        }
    }
    Ok(tokens)
}
