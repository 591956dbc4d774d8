//! Pulls an encoded phrase through the stages, only as far as its reader has asked.

use super::graph::Graph;
use super::signal::Signal;
use super::stages::Stage;
use crate::Error;

pub(super) struct Pipeline<'a> {
    graph: &'a Graph,
    speaker: i32,
    lanes: Vec<Lane<'a>>,
    samples_read: usize,
}

/// A stage's progress through this phrase, counted in steps of its input.
struct Lane<'a> {
    stage: &'a Stage,
    input: Signal,
    done: usize,
    total: usize,
}

impl<'a> Pipeline<'a> {
    /// `input` is what the encoder made.
    pub(super) fn new(graph: &'a Graph, stages: &'a [Stage], input: Signal, speaker: i32) -> Self {
        let mut total = input.end();
        let mut lanes = Vec::new();
        for stage in stages {
            lanes.push(Lane { stage, input: Signal::default(), done: 0, total });
            total *= stage.upsampling;
        }
        lanes[0].input = input;
        Self { graph, speaker, lanes, samples_read: 0 }
    }

    pub(super) fn read(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        let mut audio = Signal::default();
        let until = self.samples_read.saturating_add(count);
        produce(self.graph, self.speaker, &mut self.lanes, until, &mut audio)?;
        self.samples_read += audio.end();
        Ok(audio.into_first_channel())
    }
}

/// Has the last of `lanes` append its output, up to step `until`, to `output`.
fn produce(
    graph: &Graph,
    speaker: i32,
    lanes: &mut [Lane],
    until: usize,
    output: &mut Signal,
) -> Result<(), Error> {
    let Some((lane, earlier)) = lanes.split_last_mut() else { return Ok(()) };
    let (reach, upsampling) = (lane.stage.reach, lane.stage.upsampling);
    let goal = until.div_ceil(upsampling).min(lane.total);
    if goal <= lane.done {
        return Ok(());
    }
    let window = lane.done.saturating_sub(reach)..(goal + reach).min(lane.total);
    produce(graph, speaker, earlier, window.end, &mut lane.input)?;

    let result = lane.stage.run(graph, &lane.input, window.clone(), speaker)?;
    if result.end() != window.len() * upsampling {
        return Err(graph.damaged("its decoder gave the wrong length"));
    }
    let in_result = |step: usize| (step - window.start) * upsampling;
    output.extend(&result, in_result(lane.done)..in_result(goal));
    lane.done = goal;
    lane.input.discard_before(goal.saturating_sub(reach));
    Ok(())
}
