//! Finds a microphone and records from it. Everything here blocks.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use audio_thread_priority::promote_current_thread_to_real_time;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};
use vox_audio::{Downmix, Resampler};
use vox_proto::playback::Device;
use vox_runtime::{Fault, Reason};

use super::errors::{InputState, Remedy, for_input};
use super::ring::{GAP, Writer, ring};
use super::{clause, described, find, platform, stream};
use crate::device::INPUT_TIMEOUT;
use crate::device::input::{Deliver, Heard, InputThread};
use crate::echo::RATE;
use crate::frames;

const POLL: Duration = Duration::from_millis(10);
const RING_SECONDS: usize = 2;
/// Core Audio's input streams are not told of a new default, so it is looked for.
const LOOK_FOR_DEFAULT: Duration = Duration::from_secs(1);
const MOST_ERRORS: usize = 8;

pub(super) trait Source {
    /// Goes on until `deliver` breaks. The error is a clause that says why it could not.
    /// Changes to the device go to `thread`.
    fn record(&self, deliver: Deliver<'_>, thread: &InputThread) -> Result<(), String>;
}

pub(super) type Inputs = Vec<(Device, Box<dyn Source>)>;

/// Records into `thread`, until its other end is dropped. An input that was named has no fallback,
/// as the user chooses what may hear them.
pub(crate) fn listen(name: Option<&str>, thread: &InputThread) -> Result<(), Fault> {
    let inputs = platform::inputs(name.is_some()).map_err(|tried| no_microphone(&tried))?;
    let devices: Vec<&Device> = inputs.iter().map(|(device, _)| device).collect();
    let index = match name.filter(|_| !devices.is_empty()) {
        Some(name) => find("input", name, &devices).map_err(|why| {
            Reason::NoMicrophone.because(format!(
                "{why} Connect it, set `microphone` to one from `vox devices`, or unset it."
            ))
        })?,
        None => devices.iter().position(|device| device.is_default).unwrap_or(0),
    };
    let (device, source) =
        inputs.get(index).ok_or_else(|| no_microphone("The sound system lists no input."))?;
    // On a busy machine, a canceller that falls behind loses sound.
    if let Err(why) = promote_current_thread_to_real_time(RATE / 50, RATE) {
        tracing::debug!("the microphone runs at ordinary priority: {why}");
    }
    thread.serve(device, |deliver| source.record(deliver, thread))
}

/// `tried` is whole sentences.
fn no_microphone(tried: &str) -> Fault {
    Reason::NoMicrophone.because(format!(
        "There is no microphone. {tried} Connect one and look for it in `vox devices`, or run `vox link HOST --mic` on a machine that has one."
    ))
}

/// The inputs of `host` that work: the default first, and the rest if `all`.
pub(super) fn inputs_of(host: &cpal::Host, all: bool) -> Inputs {
    let rest = all.then(|| host.input_devices().ok()).flatten().into_iter().flatten();
    let mut inputs = described(host, host.default_input_device(), rest);
    // ALSA's null device is no microphone, and JACK's cannot be asked without noise on stderr.
    inputs.retain(|(device, handle)| {
        !["null", "jack"].contains(&device.id.as_str())
            && handle
                .default_input_config()
                .err()
                .is_none_or(|it| it.kind() == ErrorKind::DeviceBusy)
    });
    inputs.into_iter().map(|(device, handle)| (device, Box::new(handle) as _)).collect()
}

impl Source for cpal::Device {
    fn record(&self, deliver: Deliver<'_>, thread: &InputThread) -> Result<(), String> {
        let first_default = platform::default_input();
        let config = self.default_input_config().map_err(|error| clause(&error))?;
        let rate = config.sample_rate();
        let mut resampler = Resampler::new(rate, RATE, 1).map_err(|error| clause(&error))?;
        let channels = usize::from(config.channels().max(1));
        let mut downmix = Downmix::new(channels, rate);
        let (writer, mut reader) = ring(RING_SECONDS * rate as usize * channels);
        let (report, errors) = mpsc::sync_channel(MOST_ERRORS);
        let on_error = Box::new(move |error: cpal::Error| drop(report.try_send(error)));
        let build = match config.sample_format() {
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::U8 => build::<u8>,
            SampleFormat::U16 => build::<u16>,
            other => return Err(format!("its samples are {other}")),
        };
        let stream =
            build(self, config.config(), writer, on_error).map_err(|error| clause(&error))?;
        stream.play().map_err(|error| clause(&error))?;
        let (mut last_heard, mut last_look) = (Instant::now(), Instant::now());
        let mut state = InputState { has_delivered: false, default_has_changed: false };
        while last_heard.elapsed() < INPUT_TIMEOUT {
            let error = match errors.recv_timeout(POLL) {
                Err(RecvTimeoutError::Disconnected) => break,
                error => error.ok(),
            };
            if !state.default_has_changed
                && (error.is_some() || last_look.elapsed() >= LOOK_FOR_DEFAULT)
            {
                last_look = Instant::now();
                state.default_has_changed = platform::default_input() != first_default;
                if state.default_has_changed {
                    let _ = thread.report(Heard::DefaultChanged);
                }
            }
            if let Some(error) = error {
                let why = if error.kind() == ErrorKind::Xrun { GAP.into() } else { clause(&error) };
                match for_input(error.kind(), state) {
                    // Another error may be waiting, and has to be seen before any sound after it.
                    Remedy::GoOn => continue,
                    Remedy::Reopen => {
                        let _ = thread.report(Heard::Interrupted(why));
                        return Ok(());
                    }
                    Remedy::Fail => return Err(why),
                }
            }
            let (heard, captured) = reader.read()?;
            if heard.is_empty() {
                continue;
            }
            (last_heard, state.has_delivered) = (Instant::now(), true);
            if deliver(&resampler.push(&downmix.push(&heard)), captured).is_break() {
                return Ok(());
            }
        }
        Err("it gives no samples".into())
    }
}

fn build<T: SizedSample>(
    handle: &cpal::Device,
    config: cpal::StreamConfig,
    mut writer: Writer,
    on_error: stream::OnError,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels.max(1));
    let take = move |input: &[T], info: &cpal::InputCallbackInfo| {
        // The device tells when the first sample was captured.
        let length = frames::duration((input.len() / channels) as u64, config.sample_rate);
        let (time, now) = (info.timestamp(), Instant::now());
        let age = time.callback.saturating_duration_since(time.capture).saturating_sub(length);
        writer.write(input.iter().map(|it| it.to_sample()), now.checked_sub(age).unwrap_or(now));
    };
    handle.build_input_stream(config, take, on_error, None)
}
