//! The model (StyleTTS 2), run in three stages.
//!
//! The first reads the text and gives its timing. The second gives the features of the sound and
//! the spectrum of its pitch. The third, which is nearly all of the work, makes samples from
//! those. Between stages the pace is set, a fault of the export is mended, and the silence at both
//! ends is dropped so that no work goes into it.

mod graph;
mod timing;

use std::ops::Range;
use std::path::Path;

use rten::NodeId;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use crate::Error;
use crate::symbols::Sequence;
use graph::Graph;
use timing::Timing;

const INPUTS: [&str; 3] = ["input_ids", "style", "speed"];
const OUTPUT: &str = "waveform";
/// What the first stage hands on: the frames that each input id lasts, and the encoded text.
const TIMED: [&str; 2] =
    ["/encoder/Clip_output_0", "/encoder/predictor/text_encoder/Concat_4_output_0"];
/// What the second hands on: the features, then the spectrum's real part, its imaginary part, and
/// their quotient.
const DESCRIBED: [&str; 4] = [
    "/decoder/decoder/generator/LeakyRelu_output_0",
    "/decoder/decoder/generator/Gather_4_output_0",
    "/decoder/decoder/generator/Gather_5_output_0",
    "/decoder/decoder/generator/Div_output_0",
];

const SAMPLES_PER_FRAME: usize = 600;
const FEATURES_PER_FRAME: usize = 2;
const SPECTRA_PER_FRAME: usize = 120;

pub(crate) struct Network {
    graph: Graph,
    inputs: [NodeId; 3],
    timed: [NodeId; 2],
    described: [NodeId; 4],
    output: NodeId,
}

pub(crate) struct Sound {
    pub(crate) samples: Vec<f32>,
    /// For each input id, the sample at which it ends. That can be past the last one.
    pub(crate) id_ends: Vec<usize>,
}

impl Network {
    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        let graph = Graph::load(path)?;
        let (inputs, [output]) = (graph.find(INPUTS)?, graph.find([OUTPUT])?);
        let (timed, described) = (graph.find(TIMED)?, graph.find(DESCRIBED)?);
        Ok(Self { graph, inputs, timed, described, output })
    }

    pub(crate) fn run(&self, text: &Sequence, style: &[f32], pace: f32) -> Result<Sound, Error> {
        let [ids_id, style_id, speed_id] = self.inputs;
        let ids = Tensor::from_data(&[1, text.ids.len()], text.ids.clone());
        let style = Tensor::from_data(&[1, style.len()], style.to_vec());
        let inputs = vec![
            (ids_id, ids.view().into()),
            (style_id, style.view().into()),
            (speed_id, Tensor::from([1.0_f32]).into()),
        ];
        let [natural, encoded] = self.graph.run(inputs, self.timed)?;
        let timing = Timing::new(&natural.into_data(), text, pace)
            .ok_or_else(|| self.graph.damaged("its timing makes no sense"))?;

        let [durations_id, encoded_id] = self.timed;
        let inputs = vec![
            (ids_id, ids.view().into()),
            (style_id, style.view().into()),
            (durations_id, Tensor::from_data(ids.shape(), timing.durations()).into()),
            (encoded_id, encoded.into()),
        ];
        let described = self.graph.run(inputs, self.described)?;

        let samples = self.generate(described, &style, &timing.sounding)?;
        let in_samples = |end: &usize| (end - timing.sounding.start) * SAMPLES_PER_FRAME;
        Ok(Sound { samples, id_ends: timing.ends.iter().map(in_samples).collect() })
    }

    /// The third stage, on only these frames.
    fn generate(
        &self,
        [features, real, imaginary, mut quotient]: [Tensor<f32>; 4],
        style: &Tensor<f32>,
        frames: &Range<usize>,
    ) -> Result<Vec<f32>, Error> {
        // The export takes a phase as atan(y / x). One 0 / 0 would make every sample NaN.
        quotient.apply(|&value| if value.is_nan() { 0.0 } else { value });

        let steps = frames.start * FEATURES_PER_FRAME..frames.end * FEATURES_PER_FRAME;
        // There is a spectrum at each end of a frame.
        let spectra = frames.start * SPECTRA_PER_FRAME..frames.end * SPECTRA_PER_FRAME + 1;
        let [_, style_id, _] = self.inputs;
        let [features_id, real_id, imaginary_id, quotient_id] = self.described;
        let inputs = vec![
            (style_id, style.view().into()),
            (features_id, self.window(&features, &steps)?.into()),
            (real_id, self.window(&real, &spectra)?.into()),
            (imaginary_id, self.window(&imaginary, &spectra)?.into()),
            (quotient_id, self.window(&quotient, &spectra)?.into()),
        ];
        let [samples] = self.graph.run(inputs, [self.output])?;
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err(self.graph.damaged("its output is not sound"));
        }
        Ok(samples.into_data())
    }

    /// Copies some steps of a value shaped `[1, channels, steps]`.
    fn window(&self, value: &Tensor<f32>, steps: &Range<usize>) -> Result<Tensor<f32>, Error> {
        match value.shape() {
            [1, _, length] if steps.end <= *length => {
                Ok(value.slice((.., .., steps.clone())).to_tensor())
            }
            _ => Err(self.graph.damaged("its parts differ in length")),
        }
    }
}
