//! Runs single rten operators, on threads of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueOrView};

use crate::{Attribute, Stop, onnx};

/// The matrices are too small to keep more threads busy.
const MAX_THREADS: usize = 4;

pub struct Operator(Model);

impl Operator {
    /// Takes ONNX's names. An empty one leaves out an optional input.
    pub fn new(
        name: &str,
        inputs: &[&str],
        attributes: &[(&str, Attribute)],
    ) -> Result<Self, Stop> {
        let model = onnx::model(name, inputs, attributes);
        let loaded = ModelOptions::with_all_ops().enable_optimization(false).load(model);
        loaded.map(Self).map_err(Stop::damaged)
    }
}

pub struct Engine {
    /// Not rten's shared pool, where speech would queue behind recognition.
    threads: Arc<ThreadPool>,
    pub(crate) normalization: Operator,
}

impl Engine {
    pub fn new() -> Result<Self, Stop> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            threads: Arc::new(ThreadPool::with_num_threads(cores.min(MAX_THREADS))),
            normalization: Operator::new("LayerNormalization", &["x", "weight", "bias"], &[])?,
        })
    }

    /// Runs many operators with one hand-over to the threads. rten may panic on odd weights.
    pub fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Stop> + Send,
    ) -> Result<T, Stop> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.threads.run(work)));
        outcome.unwrap_or_else(|_| Err(Stop::damaged("it crashed")))
    }

    pub fn run<T: TryFrom<Value>, const N: usize>(
        &self,
        Operator(model): &Operator,
        inputs: [ValueOrView; N],
    ) -> Result<T, Stop> {
        let inputs = model.input_ids().iter().copied().zip(inputs).collect();
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let outputs = model.run(inputs, model.output_ids(), Some(options));
        let output = outputs.map_err(Stop::damaged)?.pop().and_then(|it| it.try_into().ok());
        output.ok_or_else(|| Stop::damaged("a layer's output has the wrong shape"))
    }
}
