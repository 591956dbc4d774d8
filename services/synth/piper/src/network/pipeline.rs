//! Pulls an encoded phrase through the stages, only as far as its reader has asked.
//!
//! A window needs context on both sides, and the work on that context is thrown away. Each stage
//! keeps its own input, and so pays only for its own reach.

use super::Manner;
use super::signal::Signal;

pub(super) trait Stage: Send + Sync {
    /// How many steps of its input, to either side, affect one step of its output.
    fn reach(&self) -> usize;

    /// Output steps for each input step.
    fn upsampling(&self) -> usize {
        1
    }

    fn run(&self, window: Signal, manner: &Manner) -> Signal;
}

pub(super) struct Pipeline<'a> {
    manner: Manner,
    lanes: Vec<Lane<'a>>,
    samples_read: usize,
}

/// A stage's progress through this phrase, counted in steps of its input.
struct Lane<'a> {
    stage: &'a dyn Stage,
    /// From the first step that is still within reach.
    input: Signal,
    done: usize,
    total: usize,
}

impl<'a> Pipeline<'a> {
    pub(super) fn new(stages: &'a [Box<dyn Stage>], input: Signal, manner: Manner) -> Self {
        let mut total = input.steps();
        let mut lanes = Vec::new();
        for stage in stages {
            lanes.push(Lane { stage: &**stage, input: Signal::default(), done: 0, total });
            total *= stage.upsampling();
        }
        lanes[0].input = input;
        Self { manner, lanes, samples_read: 0 }
    }

    pub(super) fn read(&mut self, count: usize) -> Vec<f32> {
        let mut audio = Signal::default();
        produce(&mut self.lanes, &self.manner, self.samples_read.saturating_add(count), &mut audio);
        self.samples_read += audio.steps();
        audio.values
    }
}

/// Has the last of `lanes` append its output, up to step `until`, to `output`.
fn produce(lanes: &mut [Lane], manner: &Manner, until: usize, output: &mut Signal) {
    let Some((lane, earlier)) = lanes.split_last_mut() else { return };
    let (reach, upsampling) = (lane.stage.reach(), lane.stage.upsampling());
    let goal = until.div_ceil(upsampling).min(lane.total);
    if goal <= lane.done {
        return;
    }
    let window = lane.done.saturating_sub(reach)..(goal + reach).min(lane.total);
    produce(earlier, manner, window.end, &mut lane.input);

    let (values, width) = (lane.input.at(0..window.len()).to_vec(), lane.input.width);
    let result = lane.stage.run(Signal { values, width }, manner);
    let in_result = |step: usize| (step - window.start) * upsampling;
    output.values.extend(result.at(in_result(lane.done)..in_result(goal)));
    output.width = result.width;
    lane.done = goal;
    lane.input.values.drain(..(goal.saturating_sub(reach) - window.start) * width);
}
