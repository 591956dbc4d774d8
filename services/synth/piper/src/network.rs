//! A Piper model, which is VITS (Kim, Kong and Son, 2021).
//!
//! The text encoder attends to the whole phrase, so it runs once. What follows it, the flow and
//! the decoder, is convolutions: each step of their output depends only on nearby steps of their
//! input. So they are run on windows of time, and still give exactly what a whole run would.
//!
//! The layers are written out here, and only their weights come from the file. Running the file's
//! own graph takes three times as long to the first sound, as it has thousands of small operators.

mod decoder;
mod durations;
mod encoder;
mod flow;
mod layers;
mod pipeline;
mod signal;
mod weights;
mod whole;

use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::contain_panic;
use durations::Durations;
use encoder::Encoder;
use pipeline::{Pipeline, Stage};
use signal::Signal;
use weights::Weights;
use whole::Graph;

/// The network's inputs other than the text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    pub(crate) noise_scale: f32,
    pub(crate) length_scale: f32,
    pub(crate) duration_noise_scale: f32,
    pub(crate) speaker: i32,
}

pub(crate) struct Network {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Layers(Box<Layers>),
    /// An export whose layers we do not know.
    Whole(Box<Graph>),
}

struct Layers {
    /// A row for each, if there are several.
    speakers: Option<Signal>,
    encoder: Encoder,
    durations: Durations,
    stages: Vec<Box<dyn Stage>>,
}

/// What the stages need besides their input.
struct Manner {
    speaker: Option<Signal>,
    noise_scale: f32,
}

/// One phrase on its way through the network.
pub(crate) struct Decoding<'a> {
    /// For each input id, the sample at which it ends.
    pub(crate) id_ends: Vec<usize>,
    path: &'a Path,
    source: Source<'a>,
}

enum Source<'a> {
    Staged(Pipeline<'a>),
    Whole(Vec<f32>),
}

impl Network {
    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        // Not on the threads that multiply, where another voice may be speaking.
        match contain_panic(|| Weights::read(path).and_then(Layers::load).ok_or("unknown")) {
            Ok(layers) => Ok(Self { path: path.into(), kind: Kind::Layers(layers.into()) }),
            Err(_) => Self::load_whole(path),
        }
    }

    pub(crate) fn load_whole(path: &Path) -> Result<Self, Error> {
        let graph = contain_panic(|| Graph::load(path)).map_err(|reason| damaged(path, reason))?;
        Ok(Self { path: path.into(), kind: Kind::Whole(graph.into()) })
    }

    #[cfg(test)]
    pub(crate) fn is_staged(&self) -> bool {
        matches!(self.kind, Kind::Layers(_))
    }

    /// Runs as little of the network as gives the phrase's timing.
    pub(crate) fn start(&self, ids: &[i32], settings: Settings) -> Result<Decoding<'_>, Error> {
        let (id_ends, source) = on_threads(&self.path, || match &self.kind {
            Kind::Layers(layers) => layers.start(ids, settings).map_err(String::from),
            Kind::Whole(graph) => {
                let samples = graph.run(ids, settings)?;
                // Durations are unknown here, so every id gets an equal share of the time.
                let id_ends = (1..=ids.len()).map(|count| count * samples.len() / ids.len());
                Ok((id_ends.collect(), Source::Whole(samples)))
            }
        })?;
        Ok(Decoding { id_ends, path: &self.path, source })
    }
}

impl Layers {
    fn load(weights: Weights) -> Option<Self> {
        let mut stages = flow::stages(&weights)?;
        stages.extend(decoder::stages(&weights)?);
        let layers = Self {
            speakers: weights.table("/emb_g/Gather"),
            encoder: Encoder::load(&weights)?,
            durations: Durations::load(&weights)?,
            stages,
        };
        // A layer that has been left out would change the voice, and nothing would show it.
        let has_its_speakers = layers.speakers.is_some() == weights.has("/dec/cond/Conv");
        (weights.are_all_taken() && has_its_speakers).then_some(layers)
    }

    fn start(&self, ids: &[i32], settings: Settings) -> Result<(Vec<usize>, Source<'_>), &str> {
        let speaker = self.speakers.as_ref().map(|all| all.pick(&[settings.speaker]));
        let speaker = speaker.map(|it| it.ok_or("it lacks that speaker")).transpose()?;
        let (hidden, sounds) = self.encoder.run(ids).ok_or("it lacks one of the phonemes")?;
        let frames = self.durations.of(&hidden, speaker.as_ref(), settings);
        let frames = frames.ok_or("its timing makes no sense")?;
        let owners = (0..).zip(&frames).flat_map(|(id, count)| std::iter::repeat_n(id, *count));
        let input = sounds.pick(&Vec::from_iter(owners)).ok_or("its layers do not fit")?;

        let samples_per_frame: usize = self.stages.iter().map(|it| it.upsampling()).product();
        let id_ends = frames.iter().scan(0, |end, count| {
            *end += count * samples_per_frame;
            Some(*end)
        });
        let manner = Manner { speaker, noise_scale: settings.noise_scale };
        Ok((id_ends.collect(), Source::Staged(Pipeline::new(&self.stages, input, manner))))
    }
}

impl Decoding<'_> {
    /// Gives the next `count` samples or a few more; at the end fewer, and then none.
    pub(crate) fn read(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        on_threads(self.path, || {
            let samples = match &mut self.source {
                Source::Staged(pipeline) => pipeline.read(count),
                Source::Whole(samples) => samples.drain(..count.min(samples.len())).collect(),
            };
            let is_sound = samples.iter().all(|it| it.is_finite());
            is_sound.then_some(samples).ok_or("its output is not sound")
        })
    }
}

/// With one hand-over to the threads that multiply. A layer panics on weights of the wrong shape.
fn on_threads<T: Send, E: std::fmt::Display>(
    path: &Path,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, Error> {
    let outcome = rten::thread_pool().run(|| contain_panic(work));
    outcome.map_err(|reason| damaged(path, reason))
}

fn damaged(path: &Path, reason: String) -> Error {
    Error::Model { path: path.into(), reason }
}
