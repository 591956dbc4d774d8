//! A stream with a mixer in its callback, and how cpal makes one.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use audio_thread_priority::promote_current_thread_to_real_time;
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, SupportedBufferSize};
use vox_proto::playback::Device;
use vox_runtime::Reason;

use super::clause;
use super::errors::{Remedy, for_output};
use crate::device::Event;
use crate::device::output::Reporter;
use crate::mixer::Mixer;

pub(super) trait Sink {
    fn rate(&self) -> Result<u32, cpal::Error>;

    /// Plays `mixer`, about `period` frames at a time.
    fn start(&self, rate: u32, period: u32, mixer: Mixer, on_error: OnError) -> Started;
}

/// A stream that plays until it is dropped.
pub(super) type Started = Result<Box<dyn Any>, cpal::Error>;
pub(super) type Outputs = Vec<(Device, Rc<dyn Sink>)>;

pub(super) struct Stream {
    /// Set once its errors are of no more interest.
    muted: Arc<AtomicBool>,
    _stream: Box<dyn Any>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Closing a stream can raise an error, which says nothing of the one that replaced it.
        self.muted.store(true, Ordering::SeqCst);
    }
}

impl Stream {
    pub(super) fn start(
        sink: &dyn Sink,
        device: &Device,
        rate: u32,
        period: u32,
        mixer: Mixer,
        reporter: Reporter,
    ) -> Result<Self, cpal::Error> {
        let Device { host, name, .. } = device.clone();
        let muted = Arc::new(AtomicBool::new(false));
        let (is_muted, opened) = (muted.clone(), Instant::now());
        // Reports only the first error that matters, as ALSA can raise thousands a second.
        let on_error = Box::new(move |error: cpal::Error| {
            let remedy = for_output(error.kind(), opened.elapsed());
            if remedy == Remedy::GoOn || is_muted.swap(true, Ordering::SeqCst) {
                return;
            }
            reporter.report(match remedy {
                Remedy::Reopen => Event::Moved,
                _ => Event::Failed(Reason::NoSpeaker.because(format!(
                    "The {host} output {name:?} was lost ({}). Check the device and its sound server, then run `vox doctor`.",
                    clause(&error)
                ))),
            });
        });
        Ok(Self { _stream: sink.start(rate, period, mixer, on_error)?, muted })
    }
}

pub(super) type OnError = Box<dyn FnMut(cpal::Error) + Send>;

impl Sink for cpal::Device {
    fn rate(&self) -> Result<u32, cpal::Error> {
        Ok(self.default_output_config()?.sample_rate())
    }

    fn start(&self, sample_rate: u32, period: u32, mixer: Mixer, on_error: OnError) -> Started {
        let config = self.default_output_config()?;
        // A headset changes rate when its microphone opens, and cpal would set it back for all programs.
        if config.sample_rate() != sample_rate {
            return Err(cpal::Error::with_message(
                ErrorKind::StreamInvalidated,
                "its rate has changed",
            ));
        }
        let build = match config.sample_format() {
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            SampleFormat::I8 => build::<i8>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::I64 => build::<i64>,
            SampleFormat::U8 => build::<u8>,
            SampleFormat::U16 => build::<u16>,
            SampleFormat::U24 => build::<cpal::U24>,
            SampleFormat::U32 => build::<u32>,
            SampleFormat::U64 => build::<u64>,
            _ => return Err(cpal::Error::new(ErrorKind::UnsupportedConfig)),
        };
        let buffer_size = BufferSize::Fixed(match *config.buffer_size() {
            SupportedBufferSize::Range { min, max } => period.min(max).max(min),
            SupportedBufferSize::Unknown => period,
        });
        let config = cpal::StreamConfig { buffer_size, ..config.config() };
        let stream = build(self, config, mixer, on_error)?;
        stream.play()?;
        Ok(Box::new(stream))
    }
}

fn build<T: SizedSample + FromSample<f32>>(
    handle: &cpal::Device,
    config: cpal::StreamConfig,
    mut mixer: Mixer,
    on_error: OnError,
) -> Result<cpal::Stream, cpal::Error> {
    let channels = usize::from(config.channels.max(1));
    // Core Audio's thread is real-time already, on terms that it has set to suit the device.
    let mut to_promote = (!cfg!(target_os = "macos")).then_some(config.sample_rate);
    let render = move |output: &mut [T], info: &cpal::OutputCallbackInfo| {
        // The thread is cpal's, so it asks from here. A refusal leaves it at ordinary priority.
        if let Some(rate) = to_promote.take() {
            let _ = promote_current_thread_to_real_time((output.len() / channels) as u32, rate);
        }
        let time = info.timestamp();
        let delay = time.playback.saturating_duration_since(time.callback);
        // Exactly 1 is out of range for the 24-bit formats.
        mixer.render(output, channels, delay, |sample| T::from_sample(sample.min(0.999_999)));
    };
    handle.build_output_stream(config, render, on_error, None)
}
