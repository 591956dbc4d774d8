//! Reads a safetensors file a piece at a time, so that it is never all in memory.

use std::fs::File;
use std::path::Path;

use rten_tensor::NdTensor;
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use vox_platform::fs::ReadWriteAt;

use super::operators::HEAD_WIDTH;
use crate::error::Stop;

const MAX_HEADER_BYTES: u64 = 1 << 20;
const ROWS_PER_READ: usize = 64;

pub(super) struct Weights {
    file: File,
    tensors: Metadata,
    data_start: u64,
    /// Of the rows that pass from layer to layer.
    pub(super) width: usize,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self, Stop> {
        let file = File::open(path).map_err(Stop::damaged)?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).map_err(Stop::damaged)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(Stop::damaged("its weights are not a safetensors file"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8).map_err(Stop::damaged)?;
        // This checks that the tensors' shapes and places agree, and leave no gaps.
        let tensors: Metadata = serde_json::from_slice(&header).map_err(Stop::damaged)?;
        let data_start = 8 + length;
        let size = file.metadata().map_err(Stop::damaged)?.len();
        if size.checked_sub(data_start) != Some(tensors.data_len() as u64) {
            return Err(Stop::damaged("its weights are not of the size that they declare"));
        }
        let mut weights = Self { file, tensors, data_start, width: 0 };
        weights.width = weights.length("encoder.layer_norm.weight")?;
        if !weights.width.is_multiple_of(HEAD_WIDTH) {
            return Err(Stop::damaged("its width is not a whole number of heads"));
        }
        Ok(weights)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.length(name).is_ok()
    }

    /// A tensor's first dimension, which is never 0.
    pub(super) fn length(&self, name: &str) -> Result<usize, Stop> {
        let found = self.tensors.info(&format!("model.{name}"));
        let length = found.and_then(|it| it.shape.first().copied()).filter(|it| *it > 0);
        length.ok_or_else(|| Stop::damaged(format!("it lacks {name}")))
    }

    /// The names of the encoder's or the decoder's layers.
    pub(super) fn layers(&self, half: &str) -> impl Iterator<Item = String> {
        let names = (0..).map(move |index| format!("{half}.layers.{index}"));
        names.take_while(|layer| self.has(&format!("{layer}.fc1.weight")))
    }

    pub(super) fn tensor<const N: usize>(
        &self,
        name: &str,
        shape: [usize; N],
    ) -> Result<NdTensor<f32, N>, Stop> {
        let mut values = Vec::new();
        self.read_rows(name, &shape, |row| values.extend(row))?;
        Ok(NdTensor::from_data(shape, values))
    }

    /// Hands over each run along the last dimension. No dimension of `shape` may be 0.
    pub(super) fn read_rows(
        &self,
        name: &str,
        shape: &[usize],
        mut take: impl FnMut(&[f32]),
    ) -> Result<(), Stop> {
        let found = self.tensors.info(&format!("model.{name}"));
        let found = found.filter(|it| it.dtype == Dtype::F32 && it.shape == shape);
        let unfit = || Stop::damaged(format!("it lacks {name} as {shape:?} 32-bit floats"));
        let (start, end) = found.ok_or_else(unfit)?.data_offsets;
        let row_length = *shape.last().ok_or_else(unfit)?;
        let block = 4 * row_length * ROWS_PER_READ;
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for at in (start..end).step_by(block) {
            bytes.resize(block.min(end - at), 0);
            let read = self.file.read_exact_at(&mut bytes, self.data_start + at as u64);
            read.map_err(Stop::damaged)?;
            values.clear();
            values.extend(bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)));
            if values.iter().fold(false, |is_odd, it| is_odd | !it.is_finite()) {
                return Err(Stop::damaged(format!("{name} holds what is not a number")));
            }
            values.chunks(row_length).for_each(&mut take);
        }
        Ok(())
    }
}
