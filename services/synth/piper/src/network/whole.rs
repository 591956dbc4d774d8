//! Runs a file's own graph, from text to sound in one go.

use std::path::Path;

use rten::{Model, NodeId};
use rten_tensor::Tensor;

use super::Settings;

pub(super) struct Graph {
    model: Model,
    ids: NodeId,
    id_count: NodeId,
    scales: NodeId,
    /// Only multi-speaker voices have this input.
    speaker: Option<NodeId>,
    output: NodeId,
}

impl Graph {
    pub(super) fn load(path: &Path) -> Result<Self, String> {
        let model = Model::load_file(path).map_err(|error| error.to_string())?;
        let input = |name| model.find_node(name).ok_or(format!("it has no input named {name}"));
        Ok(Self {
            ids: input("input")?,
            id_count: input("input_lengths")?,
            scales: input("scales")?,
            speaker: model.find_node("sid"),
            output: *model.output_ids().first().ok_or("it has no output")?,
            model,
        })
    }

    pub(super) fn run(&self, ids: &[i32], settings: Settings) -> Result<Vec<f32>, String> {
        let scales = [settings.noise_scale, settings.length_scale, settings.duration_noise_scale];
        let mut inputs = vec![
            (self.ids, Tensor::from_data(&[1, ids.len()], ids.to_vec()).into()),
            (self.id_count, Tensor::from([ids.len() as i32]).into()),
            (self.scales, Tensor::from(scales).into()),
        ];
        inputs.extend(self.speaker.map(|id| (id, Tensor::from([settings.speaker]).into())));
        let outputs = self.model.run_n(inputs, [self.output], None);
        let [sound] = outputs.map_err(|error| error.to_string())?;
        let sound: Tensor<f32> = sound.try_into().map_err(|_| "its output is not sound")?;
        Ok(sound.into_data())
    }
}
