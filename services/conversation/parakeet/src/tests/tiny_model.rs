//! A model of Parakeet's shape, with few and arbitrary weights.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::noise;

const WIDTH: usize = 32;
const HEADS: usize = 2;
const WIDE: usize = 48;
const KERNEL: usize = 5;
const CHANNELS: usize = 4;
const DECODER_WIDTH: usize = 24;
const LAYERS: usize = 2;
const DURATIONS: [u8; 3] = [0, 1, 2];
pub(super) const PIECES: [&str; 7] = ["<unk>", "▁Re", "base", "▁it", ".", "▁", "7"];

pub(super) struct TinyModel {
    pub(super) config: Value,
    /// The shape and the values for each name.
    pub(super) tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl TinyModel {
    pub(super) fn new() -> Self {
        let config = json!({
            "blank_token_id": PIECES.len(),
            "durations": DURATIONS,
            "num_decoder_layers": LAYERS,
            "encoder_config": {
                "num_hidden_layers": LAYERS,
                "conv_kernel_size": KERNEL,
                "scale_input": false,
                "convolution_bias": false,
            },
        });
        let mut model = Self { config, tensors: BTreeMap::new() };
        model.add_subsampling();
        (0..LAYERS).for_each(|index| model.add_layer(&format!("encoder.layers.{index}")));
        model.add_decoder();
        model
    }

    pub(super) fn values(&mut self, name: &str) -> &mut [f32] {
        &mut self.tensors.get_mut(name).unwrap().1
    }

    pub(super) fn write(&self) -> TempDir {
        let (mut header, mut data) = (Map::new(), Vec::new());
        for (name, (shape, values)) in &self.tensors {
            let place = [data.len(), data.len() + 4 * values.len()];
            let entry = json!({ "dtype": "F32", "shape": shape, "data_offsets": place });
            header.insert(name.clone(), entry);
            data.extend(values.iter().flat_map(|it| it.to_le_bytes()));
        }
        let header = serde_json::to_vec(&header).unwrap();
        let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
        let vocab: BTreeMap<_, _> = PIECES.into_iter().zip(0..).collect();
        let tokenizer = json!({ "model": { "vocab": vocab } });

        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("model.safetensors"), weights).unwrap();
        fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
        fs::write(folder.path().join("config.json"), self.config.to_string()).unwrap();
        folder
    }

    fn add_subsampling(&mut self) {
        let layer = |index| format!("encoder.subsampling.layers.{index}");
        for index in [0, 2, 5] {
            self.add_with_bias(&layer(index), &[CHANNELS, 1, 3, 3]);
        }
        for index in [3, 6] {
            self.add_with_bias(&layer(index), &[CHANNELS, CHANNELS, 1, 1]);
        }
        self.add_with_bias("encoder.subsampling.linear", &[WIDTH, CHANNELS * 16]);
    }

    fn add_layer(&mut self, layer: &str) {
        for part in ["feed_forward1", "self_att", "conv", "feed_forward2", "out"] {
            self.add_with_bias(&format!("{layer}.norm_{part}"), &[WIDTH]);
        }
        let mut add = |part: &str, shape: &[usize]| self.add(format!("{layer}.{part}"), shape);
        for half in [1, 2] {
            add(&format!("feed_forward{half}.linear1.weight"), &[WIDE, WIDTH]);
            add(&format!("feed_forward{half}.linear2.weight"), &[WIDTH, WIDE]);
        }
        for part in ["q", "k", "v", "relative_k", "o"] {
            add(&format!("self_attn.{part}_proj.weight"), &[WIDTH, WIDTH]);
        }
        add("self_attn.bias_u", &[HEADS, WIDTH / HEADS]);
        add("self_attn.bias_v", &[HEADS, WIDTH / HEADS]);
        add("conv.pointwise_conv1.weight", &[2 * WIDTH, WIDTH, 1]);
        add("conv.depthwise_conv.weight", &[WIDTH, 1, KERNEL]);
        add("conv.pointwise_conv2.weight", &[WIDTH, WIDTH, 1]);
        for part in ["weight", "bias", "running_mean", "running_var"] {
            add(&format!("conv.norm.{part}"), &[WIDTH]);
        }
    }

    fn add_decoder(&mut self) {
        let (tokens, width) = (PIECES.len() + 1, DECODER_WIDTH);
        self.add("decoder.embedding.weight".into(), &[tokens, width]);
        for index in 0..LAYERS {
            for part in ["ih", "hh"] {
                self.add(format!("decoder.lstm.weight_{part}_l{index}"), &[4 * width, width]);
                self.add(format!("decoder.lstm.bias_{part}_l{index}"), &[4 * width]);
            }
        }
        self.add_with_bias("decoder.decoder_projector", &[width, width]);
        self.add_with_bias("encoder_projector", &[width, WIDTH]);
        self.add_with_bias("joint.head", &[tokens + DURATIONS.len(), width]);
    }

    fn add_with_bias(&mut self, name: &str, shape: &[usize]) {
        self.add(format!("{name}.weight"), shape);
        self.add(format!("{name}.bias"), &shape[..1]);
    }

    /// The values are of a size that keeps each layer's output near that of its input.
    fn add(&mut self, name: String, shape: &[usize]) {
        let inputs: usize = shape[1..].iter().product();
        let (middle, spread) = match shape {
            [_] if name.ends_with("weight") || name.ends_with("running_var") => (1.0, 0.5),
            [_] => (0.0, 0.5),
            _ => (0.0, (3.0 / inputs as f32).sqrt()),
        };
        let values = noise(&name).take(shape[0] * inputs).map(|it| middle + spread * it);
        self.tensors.insert(name, (shape.to_vec(), values.collect()));
    }
}
