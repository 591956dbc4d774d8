//! The ONNX graph, and runs of any part of it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rten::{Model, NodeId, ValueOrView};
use rten_tensor::Tensor;
use vox_piper::shared::contain_panic;

use crate::Error;

pub(super) struct Graph {
    path: PathBuf,
    model: Model,
}

impl Graph {
    pub(super) fn load(path: &Path) -> Result<Self, Error> {
        let model = contain_panic(|| Model::load_file(path)).map_err(|why| damaged(path, why))?;
        Ok(Self { path: path.to_owned(), model })
    }

    pub(super) fn find<const N: usize>(&self, names: [&str; N]) -> Result<[NodeId; N], Error> {
        all(names.iter().map(|name| self.model.find_node(name)))
            .ok_or_else(|| self.damaged(format!("it lacks one of {}", names.join(", "))))
    }

    /// Runs the part of the graph between `inputs` and `outputs`, which may be inner values.
    pub(super) fn run<const N: usize>(
        &self,
        inputs: Vec<(NodeId, ValueOrView)>,
        outputs: [NodeId; N],
    ) -> Result<[Tensor<f32>; N], Error> {
        let values = contain_panic(|| self.model.run(inputs, &outputs, None));
        let values = values.map_err(|reason| self.damaged(reason))?;
        all(values.into_iter().map(|value| value.try_into().ok()))
            .ok_or_else(|| self.damaged("its values are not floats"))
    }

    pub(super) fn damaged(&self, reason: impl Display) -> Error {
        damaged(&self.path, reason)
    }
}

fn all<T, const N: usize>(items: impl Iterator<Item = Option<T>>) -> Option<[T; N]> {
    items.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn damaged(path: &Path, reason: impl Display) -> Error {
    Error::Model { path: path.to_owned(), reason: reason.to_string() }
}
