//! Measuring by EBU R 128, so that every track plays at one loudness.

use std::fs::File;
use std::io;
use std::time::Duration;

use ebur128::{Channel, EbuR128, Mode};

const TARGET_LUFS: f64 = -18.0;
/// The meter's gate. Silence, and anything under 0.4 s, reads as this.
const FLOOR_LUFS: f64 = -70.0;
/// 20 dB. More would only raise the noise.
const MOST_GAIN: f64 = 10.0;
/// 1 dB under full scale.
const CEILING: f64 = 0.89;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure {
    pub(crate) length: Duration,
    pub(crate) lufs: f64,
    pub(crate) peak: f64,
}

/// Decodes the whole file, so it also finds out whether it can be played.
pub(crate) fn measure(file: File) -> io::Result<Measure> {
    let mut decoder = super::open(file)?;
    let (rate, channels) = (decoder.rate, decoder.channels as u32);
    let mode = Mode::I | Mode::SAMPLE_PEAK | Mode::HISTOGRAM;
    let mut meter = EbuR128::new(channels, rate, mode).map_err(io::Error::other)?;
    if channels == 1 {
        // It will come out of both speakers.
        meter.set_channel(0, Channel::DualMono).map_err(io::Error::other)?;
    }
    let mut frames = 0;
    while let Some(samples) = decoder.read()? {
        frames += samples.len() as u64 / u64::from(channels);
        meter.add_frames_f32(&samples).map_err(io::Error::other)?;
    }
    if frames == 0 {
        return Err(io::Error::other("it holds no audio"));
    }
    let peaks = (0..channels).filter_map(|channel| meter.sample_peak(channel).ok());
    let lufs = meter.loudness_global().map_err(io::Error::other)?.max(FLOOR_LUFS);
    Ok(Measure {
        length: Duration::from_secs(frames) / rate,
        lufs: (lufs * 100.0).round() / 100.0,
        peak: (peaks.fold(0.0, f64::max) * 1e4).ceil() / 1e4,
    })
}

/// What brings a track to the common loudness, or as near as it gets without clipping.
pub(crate) fn gain(lufs: f64, peak: f64) -> f32 {
    if lufs <= FLOOR_LUFS || peak <= 0.0 {
        return 1.0;
    }
    10_f64.powf((TARGET_LUFS - lufs) / 20.0).min(MOST_GAIN).min(CEILING / peak) as f32
}
