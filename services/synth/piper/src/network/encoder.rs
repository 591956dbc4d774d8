//! From phonemes to what each should sound like: a transformer that knows relative positions.

use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_vecmath::{LeakyRelu, Softmax};

use super::layers::{Conv, Norm, product};
use super::signal::{Signal, add};
use super::weights::{Weights, numbered};

pub(super) struct Encoder {
    phonemes: Signal,
    blocks: Vec<Block>,
    sounds: Conv,
}

struct Block {
    attention: Attention,
    feed_forward: [Conv; 2],
    norms: [Norm; 2],
}

struct Attention {
    /// For queries, keys, values and the output.
    convs: [Conv; 4],
    /// A row for each nearby position, from behind to ahead. It is as wide as a head.
    near_keys: Signal,
    near_values: Signal,
}

impl Encoder {
    pub(super) fn load(weights: &Weights) -> Option<Self> {
        Some(Self {
            phonemes: weights.table("/enc_p/emb/Gather")?,
            blocks: numbered(|number| Block::load(weights, number)),
            sounds: Conv::load(weights, "/enc_p/proj")?,
        })
    }

    /// For each id: what its length is told from, and the means and log spreads of its sound.
    pub(super) fn run(&self, ids: &[i32]) -> Option<(Signal, Signal)> {
        let embedded = self.phonemes.pick(ids)?.times((self.phonemes.width as f32).sqrt());
        let hidden = self.blocks.iter().fold(embedded, |x, block| block.of(&x));
        let sounds = self.sounds.of(&hidden);
        Some((hidden, sounds))
    }
}

impl Block {
    fn load(weights: &Weights, number: usize) -> Option<Self> {
        let conv = |layer, name| {
            Conv::load(weights, &format!("/enc_p/encoder/{layer}_layers.{number}/conv_{name}"))
        };
        let near = |name| {
            let name = format!("enc_p.encoder.attn_layers.{number}.emb_rel_{name}");
            Weights::rows_of(weights.named(&name).filter(|it| it.size(0) == 1)?)
        };
        let norm = |at| Norm::load(weights, &format!("/enc_p/encoder/norm_layers_{at}.{number}"));
        let convs =
            [conv("attn", "q")?, conv("attn", "k")?, conv("attn", "v")?, conv("attn", "o")?];
        Some(Self {
            attention: Attention { convs, near_keys: near("k")?, near_values: near("v")? },
            feed_forward: [conv("ffn", "1")?, conv("ffn", "2")?],
            norms: [norm(1)?, norm(2)?],
        })
    }

    fn of(&self, x: &Signal) -> Signal {
        let x = self.norms[0].of(self.attention.of(x).plus(x));
        let wide = self.feed_forward[0].of(&x).through(LeakyRelu { alpha: 0.0 });
        self.norms[1].of(self.feed_forward[1].of(&wide).plus(&x))
    }
}

impl Attention {
    fn of(&self, x: &Signal) -> Signal {
        let whole = [0, 1, 2].map(|which| self.convs[which].of(x));
        let mut joined = Signal::repeating(&vec![0.0; x.width], x.steps());
        for start in (0..x.width).step_by(self.near_keys.width) {
            let head = start..start + self.near_keys.width;
            let attended = self.head(whole.each_ref().map(|it| it.channels(head.clone())));
            for (row, part) in joined.rows_mut().zip(attended.rows()) {
                row[head.clone()].copy_from_slice(part);
            }
        }
        self.convs[3].of(&joined)
    }

    fn head(&self, [queries, keys, values]: [Signal; 3]) -> Signal {
        let (steps, places) = (keys.steps(), self.near_keys.steps());
        // Each nearby step, with its row in the tables.
        let near = |step: usize| {
            (0..places)
                .filter_map(move |place| Some(((step + place).checked_sub(places / 2)?, place)))
                .filter(move |(other, _)| *other < steps)
        };
        let queries = queries.times((keys.width as f32).sqrt().recip());
        let mut shares = product(&queries, keys.matrix().transposed());
        let by_place = product(&queries, self.near_keys.matrix().transposed());
        for (step, (row, by_place)) in shares.rows_mut().zip(by_place.rows()).enumerate() {
            near(step).for_each(|(other, place)| row[other] += by_place[place]);
            Softmax::new_mut(row).dispatch();
        }
        let mut attended = product(&shares, values.matrix());
        for (step, (row, shares)) in attended.rows_mut().zip(shares.rows()).enumerate() {
            for (other, place) in near(step) {
                add(row, shares[other], self.near_values.at(place..place + 1));
            }
        }
        attended
    }
}
