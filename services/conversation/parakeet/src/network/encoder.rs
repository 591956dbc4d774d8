//! From a spectrogram to a row for each 80 ms of sound.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use vox_inference::{Rows, Stop, Weights};

use super::attention;
use super::layer::Layer;
use super::operators::Operators;
use super::subsampling::Subsampling;
use crate::config::EncoderConfig;

/// More would only wait for the disk and for memory.
const MAX_LOADING_THREADS: usize = 8;

pub(super) struct Encoder {
    subsampling: Subsampling,
    layers: Vec<Layer>,
}

impl Encoder {
    pub(super) fn load(weights: &Weights, config: &EncoderConfig) -> Result<Self, Stop> {
        Ok(Self { subsampling: Subsampling::load(weights)?, layers: load_layers(weights, config)? })
    }

    pub(super) fn run(
        &self,
        operators: &Operators,
        spectrogram: &NdTensor<f32, 2>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Rows, Stop> {
        let engine = &operators.engine;
        let mut x = engine.on_threads(|| self.subsampling.apply(engine, spectrogram))?;
        let distances = attention::distances(x.size(0), x.size(1));
        for layer in &self.layers {
            if is_cancelled() {
                return Err(Stop::Cancelled);
            }
            x = engine.on_threads(|| layer.apply(operators, x, &distances))?;
        }
        Ok(x)
    }
}

/// The layers are nearly all of the file, so each core takes a share of them.
fn load_layers(weights: &Weights, config: &EncoderConfig) -> Result<Vec<Layer>, Stop> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let indices: Vec<_> = (0..config.layers).collect();
    let share = indices.len().div_ceil(cores.min(MAX_LOADING_THREADS)).max(1);
    let load = |indices: &[u8]| -> Result<Vec<_>, _> {
        indices.iter().map(|index| Layer::load(weights, *index, config.kernel.into())).collect()
    };
    let shares: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = indices.chunks(share).map(|it| scope.spawn(|| load(it))).collect();
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    let mut layers = Vec::new();
    for share in shares {
        layers.extend(share.map_err(|_| Stop::damaged("reading it crashed"))??);
    }
    Ok(layers)
}
