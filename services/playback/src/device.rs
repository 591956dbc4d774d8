//! The edge with the sound system.
//!
//! Any call into it may hang for as long as a server is frozen, closing a stream included.
//! So each open device has a plain thread, which is told to end and is never waited for.

#[cfg(not(feature = "device"))]
#[path = "device/absent.rs"]
mod backend;
#[cfg(feature = "device")]
mod backend;
pub(crate) mod input;
pub(crate) mod output;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore, oneshot, watch};
use vox_proto::playback::ListDevicesResponse;
use vox_runtime::{Fault, Reason};

use self::input::{Heard, Input};
pub(crate) use self::output::{Event, Found, OutputHandle, OutputThread};

/// How long the sound system has to answer.
pub(crate) const OUTPUT_TIMEOUT: Duration = Duration::from_secs(3);
/// A headset takes seconds to switch its microphone on.
pub(crate) const INPUT_TIMEOUT: Duration = Duration::from_secs(5);
/// Threads that hang count until the server answers or dies.
const MOST_THREADS: usize = 32;

/// The output that the settings ask for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DeviceRequest {
    /// An id or a name. `None` follows the system's default.
    pub(crate) device: Option<String>,
    pub(crate) buffer_frames: u32,
}

/// Begins to open an output. `news` is notified of each of its events.
pub(crate) fn open_output(request: DeviceRequest, news: Arc<Notify>) -> OutputHandle {
    let (handle, thread) = output::channel(news);
    let reporter = thread.reporter.clone();
    if let Err(fault) = spawn("vox-output", move || backend::serve(&request, &thread)) {
        reporter.report(Event::Failed(fault));
    }
    handle
}

/// Begins to open the input with this id or name, or else the default one.
pub(crate) fn open_input(name: Option<String>, news: Arc<Notify>) -> Input {
    let (input, thread) = input::channel(news);
    let record = move || {
        if let Err(fault) = backend::listen(name.as_deref(), &thread) {
            let _ = thread.report(Heard::Failed(fault));
        }
    };
    // With no thread it gives no samples, and is given up on as one that does not answer.
    spawn("vox-input", record).ok();
    input
}

pub(crate) async fn list() -> Result<ListDevicesResponse, Fault> {
    let (reply, devices) = oneshot::channel();
    spawn("vox-devices", || drop(reply.send(backend::list())))?;
    let answer = tokio::time::timeout(OUTPUT_TIMEOUT, devices).await;
    answer.ok().and_then(Result::ok).ok_or_else(unanswered)?
}

/// The programs that record from a microphone. None, if that cannot be told.
pub(crate) async fn recorders() -> Vec<String> {
    let (reply, names) = oneshot::channel();
    spawn("vox-recorders", || drop(reply.send(backend::recorders()))).ok();
    tokio::time::timeout(OUTPUT_TIMEOUT, names).await.ok().and_then(Result::ok).unwrap_or_default()
}

/// Tells of each change to [`recorders`] until it is dropped. It closes if the sound system cannot.
pub(crate) fn watch_recorders() -> watch::Receiver<()> {
    let (news, changes) = watch::channel(());
    spawn("vox-recorders", move || backend::watch_recorders(&news)).ok();
    changes
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), Fault> {
    static THREADS: Semaphore = Semaphore::const_new(MOST_THREADS);
    let permit = THREADS.try_acquire().map_err(|_| unanswered())?;
    let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
        work();
        drop(permit);
    });
    thread.map(drop).map_err(|error| {
        Reason::NoSpeaker
            .because(format!("No thread could be started for the output: {error}. Try again."))
    })
}

pub(crate) fn unanswered() -> Fault {
    let restart = match std::env::consts::OS {
        "macos" => "Restart Core Audio with `sudo killall coreaudiod`",
        "windows" => "Restart the Windows Audio service",
        _ => "Restart PipeWire or PulseAudio",
    };
    Reason::NoSpeaker
        .because(format!("The sound system does not answer. {restart}, then run `vox doctor`."))
}

pub(crate) fn input_unanswered() -> Fault {
    if cfg!(target_os = "macos") {
        return Reason::NoMicrophone.because(
            "The microphone did not start. If macOS is asking whether to allow it, answer, then try again. If not, run `vox doctor`.",
        );
    }
    Reason::NoMicrophone.because(format!("The microphone did not start. {}", unanswered()))
}
