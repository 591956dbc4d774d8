//! The passages of speech in an audio file, found only as fast as they are taken.

use std::fs::File;
use std::time::Duration;

use tokio::sync::mpsc;
use vox_audio::Decoder;
use vox_runtime::{Fault, Reason};

use crate::RATE;
use crate::detector::{Detector, FRAME, Frame};
use crate::segmenter::{Rules, Segmenter, Step, frames};

const RULES: Rules = Rules {
    lull: frames(Duration::from_millis(400)),
    pause: frames(Duration::from_secs(2)),
    longest: usize::MAX,
};

#[derive(Default)]
pub(crate) struct Passage {
    pub(crate) offset: Duration,
    pub(crate) samples: Vec<i16>,
}

fn not_audio(why: impl std::fmt::Display) -> Fault {
    Reason::NotAudio.because(format!(
        "The file cannot be transcribed, as {why}. Give a whole WAV, MP3, FLAC, Ogg, Opus, M4A, \
         WebM or AIFF file."
    ))
}

/// It blocks, and stops once nobody takes what is `found`.
pub(crate) fn find_passages(
    file: File,
    mut detector: Detector,
    found: mpsc::Sender<Passage>,
) -> Result<(), Fault> {
    let mut decoder = Decoder::mono(file, RATE).map_err(not_audio)?;
    let segmenter = Segmenter::new(RULES);
    let mut finder = Finder { segmenter, passage: Passage::default(), position: 0, found };
    let samples = |floats: Vec<f32>| vox_audio::to_samples(&vox_audio::to_pcm(&floats));
    let damage = loop {
        match decoder.read() {
            Ok(Some(_)) if finder.found.is_closed() => return Ok(()),
            Ok(Some(run)) => finder.take(detector.push(&samples(run))),
            Ok(None) => break decoder.is_cut_off().then_some("cut off"),
            Err(_) => break Some("damaged"),
        }
    };
    let end = time(finder.position).as_secs_f32();
    finder.take(detector.finish());
    let last = finder.segmenter.finish();
    finder.follow(last);
    damage.map_or(Ok(()), |damage| {
        Err(Reason::NotAudio.because(format!(
            "The file is {damage} after {end:.1} s, and only that much was read. Copy it again."
        )))
    })
}

/// The start of a file, as far as `most` samples. It blocks.
pub(crate) fn samples_of(file: File, most: usize) -> Result<Vec<i16>, Fault> {
    let (mut decoder, mut samples) = (Decoder::mono(file, RATE).map_err(not_audio)?, Vec::new());
    while samples.len() < most
        && let Some(run) = decoder.read().map_err(not_audio)?
    {
        samples.extend(vox_audio::to_samples(&vox_audio::to_pcm(&run)));
    }
    Ok(samples)
}

fn time(samples: usize) -> Duration {
    Duration::from_secs(samples as u64) / RATE
}

struct Finder {
    segmenter: Segmenter,
    passage: Passage,
    /// In samples.
    position: usize,
    found: mpsc::Sender<Passage>,
}

impl Finder {
    fn take(&mut self, frames: Vec<Frame>) {
        for frame in frames {
            self.position += FRAME;
            let steps = self.segmenter.push(&frame);
            self.follow(steps);
        }
    }

    fn follow(&mut self, steps: Vec<Step>) {
        for step in steps {
            match step {
                Step::Audio(samples) if self.passage.samples.is_empty() => {
                    self.passage = Passage { offset: time(self.position - samples.len()), samples };
                }
                Step::Audio(samples) => self.passage.samples.extend(samples),
                Step::Cut => drop(self.found.blocking_send(std::mem::take(&mut self.passage))),
                _ => {}
            }
        }
    }
}
