//! Writes a text a token at a time, always taking the likeliest, and stops one that runs away.

use vox_inference::{Stop, likeliest, log_probability};

use crate::network::Decoding;
use crate::vocabulary::Vocabulary;
use crate::{SAMPLE_RATE, Transcript};

/// Half of the decoder's positions, as in Whisper's own code. The rest are for the hint.
const MAX_TOKENS: usize = 224;
/// Fast English has 6. Scripts that take several tokens a letter have far more.
const MAX_TOKENS_PER_SECOND: usize = 20;
/// People repeat themselves too, so it is a loop only once it outruns them.
const LOOP_TOKENS_PER_SECOND: usize = 7;
const LOOP_ROUNDS: usize = 3;
const LOOP_TOKENS: usize = 16;

pub(crate) struct Search<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) task: Vec<u32>,
    pub(crate) samples: &'a [f32],
    pub(crate) hint: &'a str,
    pub(crate) is_cancelled: &'a dyn Fn() -> bool,
}

impl Search<'_> {
    /// Asked without a hint, which would sway it.
    pub(crate) fn no_speech_probability(&self, mut decoding: Decoding) -> Result<f32, Stop> {
        let special = &self.vocabulary.special;
        Ok(log_probability(&decoding.push(&[special.start])?, special.no_speech())?.exp())
    }

    pub(crate) fn run(
        &self,
        mut decoding: Decoding,
        prompt: &[u32],
        no_speech_probability: f32,
    ) -> Result<Transcript, Stop> {
        let special = &self.vocabulary.special;
        let opening = [prompt, &[special.start], &self.task].concat();
        let seconds = self.samples.len().div_ceil(SAMPLE_RATE as usize);
        let limit = (seconds * MAX_TOKENS_PER_SECOND).min(MAX_TOKENS);
        let (mut tokens, mut scores) = (Vec::new(), Vec::new());
        let is_runaway = loop {
            if (self.is_cancelled)() {
                return Err(Stop::Cancelled);
            }
            let mut logits =
                decoding.push(tokens.last().map_or(&opening[..], std::slice::from_ref))?;
            logits.truncate(special.end as usize + 1);
            let never_first = special.never_first.iter().filter(|_| tokens.is_empty());
            for token in special.never.iter().chain(never_first) {
                if let Some(logit) = logits.get_mut(*token as usize) {
                    *logit = f32::NEG_INFINITY;
                }
            }
            let token = likeliest(&logits);
            scores.push(log_probability(&logits, token)?);
            if token == special.end {
                break false;
            }
            tokens.push(token);
            if let Some(length) = length_before_loop(&tokens, seconds) {
                tokens.truncate(length);
                break true;
            }
            if tokens.len() >= limit {
                break true;
            }
        };
        Ok(Transcript {
            text: self.vocabulary.text(&tokens),
            no_speech_probability,
            mean_log_probability: scores.iter().sum::<f32>() / scores.len() as f32,
            is_runaway,
        })
    }
}

/// If the tokens end by going round in a circle, how many there are up to its second round.
pub(crate) fn length_before_loop(tokens: &[u32], seconds: usize) -> Option<usize> {
    if tokens.len() <= seconds * LOOP_TOKENS_PER_SECOND {
        return None;
    }
    (1..=tokens.len() / LOOP_ROUNDS).find_map(|period| {
        let pairs = tokens.iter().rev().zip(tokens.iter().rev().skip(period));
        let echoed = pairs.take_while(|(token, earlier)| token == earlier).count();
        (echoed + period >= (period * LOOP_ROUNDS).max(LOOP_TOKENS)).then(|| tokens.len() - echoed)
    })
}
