//! What can be told about a recording without understanding it.

mod made;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

/// The level under which a sample counts as silence: -50 dB.
pub(crate) const AUDIBLE: f32 = 0.003;
const STEPS_PER_SECOND: usize = 100;
const PHASES: usize = 4;
/// The same audio scores about 0.1 or less, and other words in the same voice 0.4 or more.
const ALIKE: f32 = 0.2;

/// Mono samples.
#[derive(Clone)]
pub struct Sound {
    samples: Vec<f32>,
    rate: usize,
}

impl Sound {
    pub fn new(samples: Vec<f32>, rate: usize) -> Self {
        Self { samples, rate }
    }

    pub fn from_wav(path: &Path) -> Self {
        let mut wav = hound::WavReader::open(path).expect("a WAV file");
        assert_eq!(wav.spec().channels, 1);
        let samples = wav.samples::<i16>().map(|sample| sample.expect("a whole WAV file"));
        let samples = samples.map(|sample| f32::from(sample) / 32768.0).collect();
        Self::new(samples, wav.spec().sample_rate as usize)
    }

    pub fn save(&self, path: &Path) {
        let (sample_rate, sample_format) = (self.rate as u32, hound::SampleFormat::Float);
        let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format };
        let mut wav = hound::WavWriter::create(path, spec).expect("a scratch file");
        self.samples.iter().for_each(|it| wav.write_sample(*it).expect("room for it"));
        wav.finalize().expect("room for it");
    }

    /// With `noise` under it from `start` on, `decibels` below its own level, and for half a second round it.
    #[must_use]
    pub fn over(&self, noise: &Self, start: usize, decibels: f32) -> Self {
        let level =
            |it: &[f32]| (it.iter().map(|it| it * it).sum::<f32>() / it.len() as f32).sqrt();
        let gain = level(self.trimmed()) / level(&noise.samples) / 10_f32.powf(decibels / 20.0);
        let margin = vec![0.0; self.rate / 2];
        let own = [&margin[..], &self.samples, &margin].concat().into_iter();
        let mixed = own.zip(noise.samples.iter().cycle().skip(start)).map(|(a, b)| a + gain * b);
        Self::new(mixed.collect(), self.rate)
    }

    /// Runs of 16-bit samples, as JSON carries them.
    pub fn from_base64(runs: &[String], rate: usize) -> Self {
        let pcm: Vec<u8> =
            runs.iter().flat_map(|it| BASE64_STANDARD.decode(it).expect("base64")).collect();
        let samples =
            pcm.as_chunks().0.iter().map(|it| f32::from(i16::from_le_bytes(*it)) / 32768.0);
        Self::new(samples.collect(), rate)
    }

    /// One after another.
    pub fn joined(parts: &[&Self]) -> Self {
        let samples = parts.iter().flat_map(|part| &part.samples).copied().collect();
        Self::new(samples, parts[0].rate)
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    pub fn rate(&self) -> usize {
        self.rate
    }

    pub fn is_silent(&self) -> bool {
        self.peak() <= AUDIBLE
    }

    pub fn peak(&self) -> f32 {
        peak(&self.samples)
    }

    /// From the first sound to the last.
    pub fn seconds(&self) -> f32 {
        self.trimmed().len() as f32 / self.rate as f32
    }

    /// Pauses do not count.
    pub fn voiced_seconds(&self) -> f32 {
        let steps = self.samples.chunks(self.rate / STEPS_PER_SECOND);
        steps.filter(|step| peak(step) > AUDIBLE).count() as f32 / STEPS_PER_SECOND as f32
    }

    /// The longest silence between two sounds, in seconds.
    pub fn longest_pause(&self) -> f32 {
        let pauses = self.trimmed().split(|sample| sample.abs() > AUDIBLE);
        pauses.map(<[f32]>::len).max().unwrap_or(0) as f32 / self.rate as f32
    }

    /// The peak of its last quarter of a millisecond. A sound that ends high ends in a click.
    pub fn final_level(&self) -> f32 {
        peak(self.trimmed().rchunks(self.rate / 4000).next().unwrap_or_default())
    }

    /// Whether it is the same audio, whatever the volume, the sample rate and the pauses.
    pub fn is_like(&self, other: &Self) -> bool {
        self.difference(other) < ALIKE
    }

    #[track_caller]
    pub fn assert_like(&self, other: &Self) {
        let (difference, ours, theirs) = (self.difference(other), self.seconds(), other.seconds());
        assert!(
            difference < ALIKE,
            "{ours} s of sound is {difference} from the {theirs} s expected"
        );
    }

    /// How far apart two loudness contours are. A busy machine can stretch a recording with
    /// gaps, so the samples themselves cannot be compared.
    pub fn difference(&self, other: &Self) -> f32 {
        let theirs = other.contour(0);
        // The two may not be cut into steps at the same places.
        let tries = (0..PHASES).map(|phase| edit_distance(&self.contour(phase), &theirs));
        tries.fold(f32::INFINITY, f32::min)
    }

    /// The loudness of each step that has sound in it, relative to the mean.
    fn contour(&self, phase: usize) -> Vec<f32> {
        let step = self.rate / STEPS_PER_SECOND;
        let loudness = |span: &[f32]| span.iter().map(|sample| sample * sample).sum::<f32>().sqrt();
        let spans = self.trimmed().windows(3 * step).skip(step * phase / PHASES).step_by(step);
        let mut levels: Vec<f32> = spans.map(loudness).collect();
        let floor = peak(&levels) / 20.0;
        levels.retain(|level| *level > floor);
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        levels.iter().map(|level| level / mean).collect()
    }

    fn trimmed(&self) -> &[f32] {
        let is_audible = |sample: &f32| sample.abs() > AUDIBLE;
        let first = self.samples.iter().position(is_audible);
        let ends = first.zip(self.samples.iter().rposition(is_audible));
        ends.map_or(&[], |(first, last)| &self.samples[first..=last])
    }
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |most, sample| sample.abs().max(most))
}

/// Per step. Skipping a step costs as much as being wrong by the mean loudness.
fn edit_distance(ours: &[f32], theirs: &[f32]) -> f32 {
    if ours.is_empty() || theirs.is_empty() {
        return f32::INFINITY;
    }
    let mut row: Vec<f32> = (0..=theirs.len()).map(|skipped| skipped as f32).collect();
    for level in ours {
        let mut diagonal = row[0];
        row[0] += 1.0;
        for (at, their_level) in theirs.iter().enumerate() {
            let matched = diagonal + (level - their_level).abs();
            diagonal = row[at + 1];
            row[at + 1] = matched.min(diagonal + 1.0).min(row[at] + 1.0);
        }
    }
    row[theirs.len()] / ours.len().min(theirs.len()) as f32
}
