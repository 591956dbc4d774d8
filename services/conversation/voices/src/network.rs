//! An ONNX file on rten, whose every failure is an error that names the file.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rten::{Model, RunOptions, ThreadPool, ValueOrView};
use rten_tensor::Tensor;

use crate::Error;

type Failure = Box<dyn std::error::Error>;

pub(crate) struct Network {
    file: PathBuf,
    model: Model,
    /// Not rten's shared pool, where listening would queue behind speaking.
    threads: Arc<ThreadPool>,
}

impl Network {
    pub(crate) fn load(file: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(file)
            .map_err(|source| Error::Unreadable { file: file.into(), source })?;
        let model = guarded(file, || Ok(Model::load(bytes)?))?;
        // The layers are too small to gain from a second thread.
        let threads = Arc::new(ThreadPool::with_num_threads(1));
        Ok(Self { file: file.into(), model, threads })
    }

    /// The values of these outputs, all of them finite.
    pub(crate) fn run<const N: usize>(
        &self,
        inputs: Vec<(&str, ValueOrView)>,
        outputs: [&str; N],
    ) -> Result<[Vec<f32>; N], Error> {
        guarded(&self.file, || {
            let inputs = inputs.into_iter().map(|(name, it)| Ok((self.model.node_id(name)?, it)));
            let inputs = inputs.collect::<Result<_, Failure>>()?;
            let outputs = outputs.iter().map(|name| self.model.node_id(name));
            let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
            let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
            let values = self.model.run(inputs, &outputs, Some(options))?;

            let mut results = std::array::from_fn(|_| Vec::new());
            for (result, value) in results.iter_mut().zip(values) {
                *result = Tensor::<f32>::try_from(value)?.into_data();
                if !result.iter().all(|it| it.is_finite()) {
                    return Err("its output is not a number".into());
                }
            }
            Ok(results)
        })
    }

    pub(crate) fn damaged(&self, reason: impl Display) -> Error {
        damaged(&self.file, reason)
    }
}

/// rten may panic on an odd graph.
fn guarded<T>(file: &Path, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Error> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it crashed".into()));
    outcome.map_err(|reason| damaged(file, reason))
}

fn damaged(file: &Path, reason: impl Display) -> Error {
    Error::Damaged { file: file.into(), reason: reason.to_string() }
}
