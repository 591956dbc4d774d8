//! Draws each frame's sound at random, and turns it into what the decoder takes.

use fastrand_contrib::RngExt;
use rten_vecmath::{Exp, Sigmoid, Tanh};

use super::Manner;
use super::layers::{Conv, ForSpeaker};
use super::pipeline::Stage;
use super::signal::{Signal, add};
use super::weights::{Weights, numbered};

pub(super) fn stages(weights: &Weights) -> Option<Vec<Box<dyn Stage>>> {
    let mut stages: Vec<Box<dyn Stage>> = vec![Box::new(Draw)];
    for number in [6, 4, 2, 0] {
        stages.push(Box::new(Coupling::load(weights, &format!("/flow/flows.{number}"))?));
    }
    Some(stages)
}

/// It has no reach, so no frame is drawn twice.
struct Draw;

impl Stage for Draw {
    fn reach(&self) -> usize {
        0
    }

    fn run(&self, x: Signal, manner: &Manner) -> Signal {
        let (half, mut random) = (x.width / 2, fastrand::Rng::new());
        let mut noise = x.channels(half..x.width).through(Exp {}).times(manner.noise_scale);
        noise.values.iter_mut().for_each(|spread| *spread *= random.f32_normal_approx(0.0, 1.0));
        noise.plus(&x.channels(0..half))
    }
}

/// Reverses the channels, and shifts their second half by what a WaveNet makes of the first.
struct Coupling {
    first: Conv,
    for_speaker: ForSpeaker,
    /// The second of each gives the next layer's input and then a part of the result.
    layers: Vec<[Conv; 2]>,
    last: Conv,
}

impl Coupling {
    fn load(weights: &Weights, name: &str) -> Option<Self> {
        let conv = |layer: &str| Conv::load(weights, &format!("{name}/{layer}"));
        let layer = |kind, number| conv(&format!("enc/{kind}_layers.{number}"));
        Some(Self {
            first: conv("pre")?,
            for_speaker: ForSpeaker::load(weights, &format!("{name}/enc/cond_layer")),
            layers: numbered(|number| Some([layer("in", number)?, layer("res_skip", number)?])),
            last: conv("post")?,
        })
    }
}

impl Stage for Coupling {
    fn reach(&self) -> usize {
        self.layers.iter().flatten().map(Conv::reach).sum()
    }

    fn run(&self, mut x: Signal, manner: &Manner) -> Signal {
        x.rows_mut().for_each(<[f32]>::reverse);
        let half = x.width / 2;
        let mut hidden = self.first.of(&x.channels(0..half));
        let (width, for_speaker) = (hidden.width, self.for_speaker.row(manner.speaker.as_ref()));
        let mut result = Signal::repeating(&vec![0.0; width], x.steps());
        for (number, [over_time, outputs]) in self.layers.iter().enumerate() {
            let own = 2 * width * number..2 * width * (number + 1);
            let own = for_speaker.as_ref().map(|all| all.channels(own));
            let outputs = outputs.of(&gated(&own.iter().fold(over_time.of(&hidden), Signal::plus)));
            // The last layer gives only its part of the result.
            result = result.plus(&outputs.channels(outputs.width - width..outputs.width));
            hidden = hidden.plus(&outputs.channels(0..width));
        }
        for (row, shift) in x.rows_mut().zip(self.last.of(&result).rows()) {
            add(&mut row[half..], -1.0, shift);
        }
        x
    }
}

/// The second half of the channels says how much of the first gets through.
fn gated(x: &Signal) -> Signal {
    let mut values = x.channels(0..x.width / 2).through(Tanh {});
    let gates = x.channels(x.width / 2..x.width).through(Sigmoid {});
    values.values.iter_mut().zip(gates.values).for_each(|(value, gate)| *value *= gate);
    values
}
