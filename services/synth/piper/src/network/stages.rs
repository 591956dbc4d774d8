//! Where the flow and the decoder can be cut into stages that run on windows of time.
//!
//! A window needs context on both sides, and the work on that context is thrown away. Cutting
//! the graph into stages, each keeping its output, means that a stage pays only for its own
//! reach: the costliest ones, near the sample rate, need less than a frame or two.

use std::ops::Range;

use rten::NodeId;
use rten_tensor::Tensor;

use super::graph::Graph;
use super::signal::Signal;
use crate::Error;

/// The values at which Piper's export can be cut, each with how many of its steps, to either
/// side, affect one step of the next. The reaches are those of the largest ("high") decoder.
const CUTS: [(&str, usize); 7] = [
    // Four coupling layers, each of four convolutions that are five frames wide.
    ("/Add_output_0", 8),
    ("/flow/flows.6/Concat_output_0", 8),
    ("/flow/flows.4/Concat_output_0", 8),
    ("/flow/flows.2/Concat_output_0", 8),
    // Upsampling blocks, whose inputs have 1, 8 and 64 steps a frame.
    ("/Mul_7_output_0", 12),
    ("/dec/Div_output_0", 9),
    ("/dec/Div_1_output_0", 48),
];

/// Marks the frames that are not padding. With one phrase in the batch, that is all of them.
const FRAME_MASK: &str = "/Cast_2_output_0";

/// The encoder's width in "x_low" voices is 96, and in all the others 192.
const ENCODER_WIDTHS: [usize; 2] = [192, 96];

pub(super) struct Stage {
    pub(super) input: NodeId,
    output: NodeId,
    mask: NodeId,
    pub(super) reach: usize,
    /// Output steps for each input step.
    pub(super) upsampling: usize,
}

impl Stage {
    pub(super) fn run(
        &self,
        graph: &Graph,
        input: &Signal,
        steps: Range<usize>,
        speaker: i32,
    ) -> Result<Signal, Error> {
        let mask = Tensor::full(&[1, 1, steps.len()], 1.0_f32);
        let inputs = vec![(self.input, input.window(steps).into()), (self.mask, mask.into())];
        let [output] = graph.run(inputs, speaker, [self.output])?;
        Ok(output)
    }

    /// Gives `None` unless the graph has every cut, and a frame really passes through them.
    pub(super) fn find_all(graph: &Graph) -> Option<Vec<Self>> {
        ENCODER_WIDTHS.iter().find_map(|&width| Self::probe(graph, Signal::silence(width, 1)))
    }

    fn probe(graph: &Graph, mut signal: Signal) -> Option<Vec<Self>> {
        let mut stages = Vec::new();
        for (index, &(name, reach)) in CUTS.iter().enumerate() {
            let mut stage = Self {
                input: graph.find(name)?,
                output: match CUTS.get(index + 1) {
                    Some((next, _)) => graph.find(next)?,
                    None => graph.output,
                },
                mask: graph.find(FRAME_MASK)?,
                reach,
                upsampling: 1,
            };
            let steps = signal.end();
            signal = stage.run(graph, &signal, 0..steps, 0).ok()?;
            stage.upsampling = signal.end().checked_div(steps).filter(|&it| it > 0)?;
            stages.push(stage);
        }
        Some(stages)
    }
}
