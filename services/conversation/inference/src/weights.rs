//! Reads a safetensors file a piece at a time, so that it is never all in memory.

use std::fs::File;
use std::path::Path;

use rten_tensor::NdTensor;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use vox_platform::fs::ReadWriteAt;

use crate::Stop;

const MAX_HEADER_BYTES: u64 = 1 << 20;
/// Few enough to stay in the processor's cache while they are worked on.
const BYTES_PER_READ: usize = 1 << 16;

pub struct Weights {
    file: File,
    tensors: Metadata,
    data_start: u64,
    prefix: &'static str,
    width: usize,
}

impl Weights {
    /// `prefix` is put before every name. `norm` names a layer norm, which tells the width.
    pub fn open(path: &Path, prefix: &'static str, norm: &str) -> Result<Self, Stop> {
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
        let weights = Self { file, tensors, data_start, prefix, width: 0 };
        Ok(Self { width: weights.length(&format!("{norm}.weight"))?, ..weights })
    }

    /// Of the rows that pass from layer to layer.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn has(&self, name: &str) -> bool {
        self.length(name).is_ok()
    }

    /// A tensor's first dimension, which is never 0.
    pub fn length(&self, name: &str) -> Result<usize, Stop> {
        let length = self.find(name).and_then(|it| it.shape.first().copied()).filter(|it| *it > 0);
        length.ok_or_else(|| Stop::damaged(format!("it lacks {name}")))
    }

    pub fn tensor<const N: usize>(
        &self,
        name: &str,
        shape: [usize; N],
    ) -> Result<NdTensor<f32, N>, Stop> {
        let mut values = Vec::new();
        self.read_rows(name, &shape, |row| values.extend(row))?;
        Ok(NdTensor::from_data(shape, values))
    }

    /// Hands over each run along the last dimension.
    pub(crate) fn read_rows(
        &self,
        name: &str,
        shape: &[usize],
        mut take: impl FnMut(&[f32]),
    ) -> Result<(), Stop> {
        // A convolution of width 1 is read as the linear layer that it is.
        let fits = |found: &[usize]| {
            found.strip_prefix(shape).is_some_and(|rest| rest.iter().all(|size| *size == 1))
        };
        let found = self.find(name).filter(|it| it.dtype == Dtype::F32 && fits(&it.shape));
        let found = found.filter(|_| !shape.contains(&0));
        let unfit = || Stop::damaged(format!("it lacks {name} as {shape:?} 32-bit floats"));
        let (start, end) = found.ok_or_else(unfit)?.data_offsets;
        let row_length = *shape.last().ok_or_else(unfit)?;
        let block = BYTES_PER_READ.next_multiple_of(4 * row_length);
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

    fn find(&self, name: &str) -> Option<&TensorInfo> {
        self.tensors.info(&format!("{}{name}", self.prefix))
    }
}
