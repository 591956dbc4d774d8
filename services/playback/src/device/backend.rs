//! Finds an output and plays on it. Everything here blocks.

#[cfg(any(target_os = "macos", test))]
mod bluetooth;
mod errors;
mod inputs;
#[cfg(target_os = "linux")]
#[path = "backend/linux.rs"]
mod platform;
#[cfg(not(target_os = "linux"))]
#[path = "backend/native.rs"]
mod platform;
#[cfg(target_os = "linux")]
mod pulse;
mod ring;
mod stream;

use std::path::PathBuf;
use std::rc::Rc;

use cpal::traits::{DeviceTrait, HostTrait};
use vox_proto::playback::{Device, ListDevicesResponse};
use vox_runtime::{Fault, Reason};
use vox_settings::did_you_mean;

pub(super) use self::inputs::listen;
pub(super) use self::platform::{recorders, watch_recorders};
use self::stream::{Outputs, Sink, Stream};
use super::{DeviceRequest, Event, Found, OutputThread};
use crate::other_homes::SharedFiles;

/// `buffer_frames` counts at this rate, so that it is the same time on every device.
const NOMINAL_RATE: u64 = 48_000;

/// The outputs of one sound system.
struct OutputList {
    outputs: Outputs,
    /// See [`Found::renewable`].
    renewable: bool,
    /// The socket of its server, or else a name for it.
    server: PathBuf,
    /// The sound systems that were passed over, and why, as sentences.
    tried: String,
}

struct Choice {
    found: Found,
    handle: Rc<dyn Sink>,
    server: PathBuf,
}

pub(super) fn list() -> Result<ListDevicesResponse, Fault> {
    let OutputList { mut outputs, tried, .. } = platform::outputs(true)?;
    // ALSA lists its plugins whether or not there is anything behind them.
    // JACK's cannot be asked without noise on stderr, so it works only by name.
    outputs.retain(|(device, _)| (device.host.as_str(), device.id.as_str()) != ("ALSA", "jack"));
    outputs.retain(|(_, handle)| match handle.rate() {
        Ok(_) => true,
        Err(error) => error.kind() == cpal::ErrorKind::DeviceBusy,
    });
    if outputs.is_empty() {
        return Err(no_speaker(&format!("{tried}No other output works.")));
    }
    let inputs = platform::inputs(true).unwrap_or_default();
    Ok(ListDevicesResponse {
        devices: outputs.into_iter().map(|(device, _)| device).collect(),
        microphones: inputs.into_iter().map(|(device, _)| device).collect(),
    })
}

/// Plays each mixer that comes through `thread`, until its other end is dropped.
pub(super) fn serve(request: &DeviceRequest, thread: &OutputThread) {
    // Dropped only after the last report, as closing it may hang.
    let mut stream = None;
    if let Err(fault) = play(request, thread, &mut stream) {
        thread.reporter.report(Event::Failed(fault));
    }
}

fn play(
    request: &DeviceRequest,
    thread: &OutputThread,
    stream: &mut Option<Stream>,
) -> Result<(), Fault> {
    let reporter = &thread.reporter;
    let Choice { mut found, mut handle, server } = choose(request)?;
    let unshared =
        |error: &std::io::Error| tracing::warn!(%error, "other Vox homes cannot be told to wait");
    found.files = SharedFiles::of(&server).inspect_err(unshared).ok();
    let (device, rate, fell_back) = (found.device.clone(), found.rate, found.fallback.is_some());
    let period = (u64::from(request.buffer_frames) * u64::from(rate) / NOMINAL_RATE) as u32;
    reporter.report(Event::Found(found.into()));
    for mixer in &thread.mixers {
        if stream.take().is_some() {
            // The server moves a running stream to a new default, but not one that is yet to be.
            let latest = choose(request)?;
            if latest.server != server
                || latest.found.device.id != device.id
                || latest.found.fallback.is_some() != fell_back
            {
                reporter.report(Event::Moved);
                break;
            }
            handle = latest.handle;
        }
        let started = Stream::start(&*handle, &device, rate, period, mixer, reporter.clone());
        *stream = Some(started.map_err(|error| no_speaker(&cannot_open(&device, &error)))?);
        reporter.report(Event::Running);
    }
    Ok(())
}

fn choose(request: &DeviceRequest) -> Result<Choice, Fault> {
    let OutputList { outputs, renewable, server, tried } =
        platform::outputs(request.device.is_some())?;
    let open = |(device, handle): &(Device, Rc<dyn Sink>), fallback| {
        let rate = handle.rate().map_err(|error| cannot_open(device, &error))?;
        let found = Found { device: device.clone(), rate, renewable, fallback, files: None };
        Ok::<_, String>(Choice { found, handle: handle.clone(), server: server.clone() })
    };
    let mut problem = String::new();
    if let Some(name) = &request.device {
        let devices: Vec<&Device> = outputs.iter().map(|(device, _)| device).collect();
        match find("output", name, &devices).and_then(|index| open(&outputs[index], None)) {
            Ok(choice) => return Ok(choice),
            Err(why) => problem = why + " ",
        }
    }
    let fallback = request.device.as_ref().map(|_| {
        Reason::NoSpeaker.because(format!(
            "{problem}The default output is used instead. Set `device` to one from `vox devices`, or unset it."
        ))
    });
    let default = outputs.iter().find(|(device, _)| device.is_default);
    let default = default.ok_or_else(|| "There is no default output.".to_owned());
    (default.and_then(|output| open(output, fallback)))
        .map_err(|why| no_speaker(&format!("{tried}{problem}{why}")))
}

/// The index of the device with this id or, failing that, this name.
fn find(kind: &str, name: &str, devices: &[&Device]) -> Result<usize, String> {
    (devices.iter().position(|device| device.id == name))
        .or_else(|| devices.iter().position(|device| device.name.eq_ignore_ascii_case(name)))
        .ok_or_else(|| {
            let ids = devices.iter().map(|device| device.id.as_str());
            let names = devices.iter().filter(|d| d.name != d.id).map(|d| d.name.as_str());
            format!("There is no {kind} {name:?}. {}", did_you_mean(name, ids.chain(names)))
        })
}

/// The outputs of `host` as cpal describes them: the default first, and the rest if `all`.
fn outputs_of(host: &cpal::Host, all: bool) -> Outputs {
    let rest = all.then(|| host.output_devices().ok()).flatten().into_iter().flatten();
    let outputs = described(host, host.default_output_device(), rest).into_iter();
    outputs.map(|(device, handle)| (device, Rc::new(handle) as _)).collect()
}

/// Each once, the default first.
fn described(
    host: &cpal::Host,
    default: Option<cpal::Device>,
    rest: impl Iterator<Item = cpal::Device>,
) -> Vec<(Device, cpal::Device)> {
    let default = default.map(|handle| (handle, true));
    let mut devices: Vec<(Device, cpal::Device)> = Vec::new();
    for (handle, is_default) in default.into_iter().chain(rest.map(|handle| (handle, false))) {
        let (Ok(id), Ok(description)) = (handle.id(), handle.description()) else { continue };
        if devices.iter().all(|(known, _)| known.id != id.id()) {
            let device = Device {
                id: id.id().into(),
                name: description.name().into(),
                host: host.id().name().into(),
                is_default,
                bluetooth: description.interface_type() == cpal::InterfaceType::Bluetooth,
            };
            devices.push((device, handle));
        }
    }
    devices
}

fn cannot_open(device: &Device, error: &cpal::Error) -> String {
    format!("The {} output {:?} cannot be opened ({}).", device.host, device.id, clause(error))
}

/// An error's words, fit to go inside a sentence.
fn clause(error: &impl ToString) -> String {
    error.to_string().trim_end_matches('.').into()
}

/// `tried` is whole sentences.
fn no_speaker(tried: &str) -> Fault {
    Reason::NoSpeaker.because(format!("There is no speaker. {tried} {}", platform::ADVICE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_found_by_id_or_name_and_a_typo_gets_the_near_match() {
        let device =
            |id: &str, name: &str| Device { id: id.into(), name: name.into(), ..Device::default() };
        let devices = [&device("hdmi", "Monitor"), &device("usb", "Headphones")];
        assert_eq!(find("output", "usb", &devices), Ok(1));
        assert_eq!(find("output", "monitor", &devices), Ok(0));
        assert!(
            find("output", "hedphones", &devices)
                .unwrap_err()
                .ends_with("Did you mean Headphones?")
        );
    }
}
