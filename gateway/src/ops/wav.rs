//! Speech as a WAV file on the caller's side.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;
use vox_platform::RealPath;
use vox_proto::playback::Audio;
use vox_proto::synth::{SynthesizeRequest, synthesize_response::Part};
use vox_runtime::{Fault, Reason};

use super::speech::{Progress, Script};
use crate::clients::Clients;

#[derive(Default, Serialize)]
pub(crate) struct Written {
    pub(crate) path: PathBuf,
    pub(crate) seconds: f64,
    provider: String,
    voice: String,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fallback: Option<String>,
}

pub(crate) async fn write(
    clients: &Clients,
    script: &Script,
    path: &Path,
    progress: Progress<'_>,
) -> Result<Written, Fault> {
    script.check()?;
    let mut wav = WavFile::at(path)?;
    let mut synth = clients.synth().await?;
    let mut written = Written { path: wav.path.clone(), cached: true, ..Written::default() };
    for segment in &script.segments {
        wav.add_silence(script.pause.as_secs_f64()).map_err(|error| cannot_write(path, &error))?;
        let request = SynthesizeRequest {
            for_speaking: false,
            text: segment.text.clone(),
            voicing: Some(script.voicing_of(segment)),
            sample_rate: wav.writer.as_ref().map_or(0, |writer| writer.spec().sample_rate),
        };
        let mut parts = synth.synthesize(request).await?.into_inner();
        while let Some(response) = parts.message().await? {
            match response.part {
                Some(Part::Download(download)) => progress(&download),
                Some(Part::Audio(audio)) => wav.add(&audio)?,
                Some(Part::Utterance(utterance)) => {
                    written.cached &= utterance.cached;
                    (written.provider, written.voice) = (utterance.provider, utterance.voice);
                    written.fallback =
                        written.fallback.or(utterance.fallback.map(|why| why.message));
                }
                None => {}
            }
        }
    }
    written.seconds = wav
        .finish()?
        .ok_or_else(|| Reason::NothingToSay.because("The text made no sound. Give some words."))?;
    Ok(written)
}

fn cannot_write(path: &Path, error: &dyn std::error::Error) -> Fault {
    Reason::Storage
        .because(format!("Cannot write {}: {error}. Choose another path.", path.display()))
}

/// A WAV file that appears whole or not at all.
pub(super) struct WavFile {
    path: PathBuf,
    file: NamedTempFile,
    /// The header waits for the first audio, which tells the sample rate.
    writer: Option<hound::WavWriter<BufWriter<File>>>,
}

impl WavFile {
    pub(super) fn at(path: &Path) -> Result<Self, Fault> {
        let path = path.real_path().or_else(|_| std::path::absolute(path))?;
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(cannot_write(&path, &io::Error::other("it is not a plain file")));
        }
        let file = vox_platform::fs::temporary(0o666)
            .tempfile_in(path.parent().unwrap_or(&path))
            .map_err(|error| cannot_write(&path, &io::Error::from(error.kind())))?;
        Ok(Self { path, file, writer: None })
    }

    pub(super) fn add(&mut self, audio: &Audio) -> Result<(), Fault> {
        self.write(audio).map_err(|error| cannot_write(&self.path, &error))
    }

    /// Its length in seconds. With no audio, no file is made.
    pub(super) fn finish(self) -> Result<Option<f64>, Fault> {
        let Self { path, file, writer: Some(writer) } = self else { return Ok(None) };
        let seconds = f64::from(writer.duration()) / f64::from(writer.spec().sample_rate);
        writer.finalize().map_err(|error| cannot_write(&path, &error))?;
        file.persist(&path).map_err(|failed| cannot_write(&path, &failed.error))?;
        Ok(Some(seconds))
    }

    fn write(&mut self, audio: &Audio) -> hound::Result<()> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: audio.sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            empty => {
                empty.insert(hound::WavWriter::new(BufWriter::new(self.file.reopen()?), spec)?)
            }
        };
        // The format's lengths are 32 bits.
        if u64::from(writer.len()) * 2 + audio.pcm.len() as u64 > u64::from(u32::MAX - 64) {
            return Err(io::Error::other("a WAV file holds at most 4 GiB").into());
        }
        let (samples, _) = audio.pcm.as_chunks();
        samples.iter().try_for_each(|sample| writer.write_sample(i16::from_le_bytes(*sample)))
    }

    /// Silence, unless nothing has been said yet.
    fn add_silence(&mut self, seconds: f64) -> hound::Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let samples = (seconds * f64::from(writer.spec().sample_rate)) as u64;
        (0..samples).try_for_each(|_| writer.write_sample(0_i16))
    }
}
