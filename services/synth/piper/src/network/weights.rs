//! The weights in an ONNX file, by the name of the operator that uses them.
//!
//! An operator is named for its place in the network. Many of the tensors have only a number.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;

use rten_onnx::onnx::{DataType, ModelProto, NodeProto, TensorProto};
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::signal::Signal;

pub(super) struct Weights {
    operators: HashMap<String, NodeProto>,
    tensors: HashMap<String, TensorProto>,
    taken: RefCell<HashSet<String>>,
}

impl Weights {
    pub(super) fn read(path: &Path) -> Option<Self> {
        let graph = ModelProto::parse_file(File::open(path).ok()?).ok()?.graph?;
        let tensors = graph.initializer.into_iter().filter_map(|it| Some((it.name.clone()?, it)));
        let tensors = HashMap::from_iter(tensors);
        let has_weights = |it: &NodeProto| it.input.iter().any(|name| tensors.contains_key(name));
        let operators = graph.node.into_iter().filter(has_weights);
        let operators = operators.filter_map(|it| Some((it.name.clone()?, it))).collect();
        Some(Self { operators, tensors, taken: RefCell::default() })
    }

    /// The operator's weights at this place among its inputs. Their memory is handed over.
    pub(super) fn input(&self, operator: &str, place: usize) -> Option<Tensor<f32>> {
        self.named(self.operators.get(operator)?.input.get(place)?)
    }

    /// Of a convolution, which has then been taken. It may have none.
    pub(super) fn bias(&self, operator: &str, outputs: usize) -> Option<Vec<f32>> {
        let bias = match self.operators.get(operator)?.input.get(2) {
            Some(name) => self.named(name)?.into_data(),
            None => vec![0.0; outputs],
        };
        self.taken.borrow_mut().insert(operator.into());
        Some(bias)
    }

    pub(super) fn has(&self, operator: &str) -> bool {
        self.operators.contains_key(operator)
    }

    pub(super) fn named(&self, name: &str) -> Option<Tensor<f32>> {
        let tensor = self.tensors.get(name).filter(|it| it.data_type == Some(DataType::FLOAT))?;
        let bytes = tensor.raw_data.as_ref()?.take();
        let values = Vec::from_iter(bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)));
        let shape = Vec::from_iter(tensor.dims.iter().map(|size| *size as usize));
        Tensor::try_from_data(&shape, values).ok().filter(|it| !it.is_empty())
    }

    /// What a `Gather` looks its rows up in.
    pub(super) fn table(&self, operator: &str) -> Option<Signal> {
        Self::rows_of(self.input(operator, 0)?)
    }

    pub(super) fn rows_of(tensor: Tensor<f32>) -> Option<Signal> {
        Some(Signal { width: *tensor.shape().last()?, values: tensor.into_data() })
    }

    /// The first number of an attribute such as `strides`.
    pub(super) fn number(&self, operator: &str, attribute: &str) -> Option<usize> {
        let mut all = self.operators.get(operator)?.attribute.iter();
        let found = all.find(|it| it.name.as_deref() == Some(attribute))?;
        usize::try_from(*found.ints.first()?).ok()
    }

    /// Whether every convolution has been read whole.
    pub(super) fn are_all_taken(&self) -> bool {
        let convolves = |it: &NodeProto| it.op_type.iter().any(|kind| kind.starts_with("Conv"));
        let taken = self.taken.borrow();
        self.operators.iter().all(|(name, it)| !convolves(it) || taken.contains(name))
    }
}

/// Loads layers 0, 1, 2 and so on, until there is no more.
pub(super) fn numbered<T>(load: impl FnMut(usize) -> Option<T>) -> Vec<T> {
    (0..).map_while(load).collect()
}
