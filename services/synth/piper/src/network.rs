//! A Piper model (VITS), run in stages where its export allows.
//!
//! The text encoder attends to the whole phrase, so it runs once, and all the noise is drawn
//! there. What follows it, the flow and the decoder, is convolutions: each step of their output
//! depends only on nearby steps of their input. So they can be run on windows of time and still
//! give exactly what a whole run would.

mod graph;
mod pipeline;
mod signal;
mod stages;

use std::path::Path;

use rten::NodeId;

use crate::Error;
use graph::Graph;
pub(crate) use graph::Settings;
use pipeline::Pipeline;
use stages::Stage;

/// The number of frames that each input id lasts.
const DURATIONS: &str = "/Ceil_output_0";

pub(crate) struct Network {
    graph: Graph,
    /// `None` for an export whose inner values we do not know; it is run whole.
    staged: Option<(Vec<Stage>, NodeId)>,
}

/// One phrase on its way through the network.
pub(crate) struct Decoding<'a> {
    /// For each input id, the sample at which it ends.
    pub(crate) id_ends: Vec<usize>,
    source: Source<'a>,
}

enum Source<'a> {
    Staged(Pipeline<'a>),
    Whole(Vec<f32>),
}

impl Network {
    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        let graph = Graph::load(path)?;
        let staged = Stage::find_all(&graph).zip(graph.find(DURATIONS));
        Ok(Self { graph, staged })
    }

    #[cfg(test)]
    pub(crate) fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// Runs as little of the network as gives the phrase's timing.
    pub(crate) fn start(&self, ids: &[i32], settings: Settings) -> Result<Decoding<'_>, Error> {
        let Some((stages, durations)) = &self.staged else {
            return self.run_whole(ids, settings);
        };
        let [encoded, durations] =
            self.graph.run_text(ids, settings, [stages[0].input, *durations])?;
        let pipeline = Pipeline::new(&self.graph, stages, encoded, settings.speaker);
        let samples_per_frame: usize = stages.iter().map(|stage| stage.upsampling).product();
        let id_ends = durations.into_first_channel().into_iter().scan(0, |frames, duration| {
            *frames += duration as usize;
            Some(*frames * samples_per_frame)
        });
        Ok(Decoding { id_ends: id_ends.collect(), source: Source::Staged(pipeline) })
    }

    /// Durations are unknown here, so every id gets an equal share of the time.
    pub(crate) fn run_whole(&self, ids: &[i32], settings: Settings) -> Result<Decoding<'_>, Error> {
        let [audio] = self.graph.run_text(ids, settings, [self.graph.output])?;
        let samples = audio.into_first_channel();
        let id_ends = (1..=ids.len()).map(|count| count * samples.len() / ids.len());
        Ok(Decoding { id_ends: id_ends.collect(), source: Source::Whole(samples) })
    }
}

impl Decoding<'_> {
    /// Gives the next `count` samples or a few more; at the end fewer, and then none.
    pub(crate) fn read(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        match &mut self.source {
            Source::Staged(pipeline) => pipeline.read(count),
            Source::Whole(samples) => Ok(samples.drain(..count.min(samples.len())).collect()),
        }
    }
}
