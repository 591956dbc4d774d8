//! The channel to an input's thread, which also cancels the echo.

use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use tokio::sync::Notify;
use vox_proto::playback::Device;
use vox_runtime::{Fault, Reason};

use crate::echo::{Canceller, Cleaned, RATE};
use crate::mixer::Reference;

/// 20 ms.
const CHUNK: usize = RATE as usize / 50;
/// Ten seconds of chunks.
const DEPTH: usize = 500;
const MOST_REFERENCES: usize = 8;

pub(crate) enum Heard {
    /// It is being opened.
    Found(Device),
    Chunk {
        pcm: Vec<u8>,
        /// The same without what is left of an echo.
        quieted: Vec<u8>,
        /// Whether the device itself gave anything but zeros.
        has_signal: bool,
    },
    /// The system has another default input. This one goes on.
    DefaultChanged,
    /// It has stopped, and should work if it is opened again. With a clause that says why.
    Interrupted(String),
    Failed(Fault),
}

pub(crate) fn channel(news: Arc<Notify>) -> (Input, InputThread) {
    let (reports, heard) = mpsc::sync_channel(DEPTH);
    let (references, arriving) = mpsc::sync_channel(MOST_REFERENCES);
    (Input { heard, references }, InputThread { reports, references: arriving, news })
}

/// The service's end. Dropping it closes the device.
pub(crate) struct Input {
    heard: mpsc::Receiver<Heard>,
    references: mpsc::SyncSender<Reference>,
}

impl Input {
    pub(crate) fn next(&self) -> Option<Heard> {
        self.heard.try_recv().ok()
    }

    /// Cancels the echo of this, in place of any before it.
    pub(crate) fn cancel_echo_of(&self, reference: Reference) {
        self.references.try_send(reference).ok();
    }
}

/// The thread's end.
pub(crate) struct InputThread {
    reports: mpsc::SyncSender<Heard>,
    references: mpsc::Receiver<Reference>,
    news: Arc<Notify>,
}

/// Takes mono samples at [`RATE`] and when the last was captured. It breaks when no more are wanted.
pub(crate) type Deliver<'a> = &'a mut dyn FnMut(&[f32], Instant) -> ControlFlow<()>;

impl InputThread {
    /// Breaks if the other end is gone, or so far behind that audio would go missing.
    pub(crate) fn report(&self, heard: Heard) -> ControlFlow<()> {
        let sent = self.reports.try_send(heard);
        self.news.notify_one();
        if sent.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// Passes on all that `record` delivers. Its error is a clause that says why it stopped.
    pub(crate) fn serve(
        &self,
        device: &Device,
        record: impl FnOnce(Deliver<'_>) -> Result<(), String>,
    ) -> Result<(), Fault> {
        if self.report(Heard::Found(device.clone())).is_break() {
            return Ok(());
        }
        let mut canceller = Canceller::new();
        let (mut clean, mut has_signal, mut has_worked) = (Cleaned::default(), false, false);
        let recorded = record(&mut |samples, captured| {
            has_worked = true;
            has_signal |= samples.iter().any(|sample| *sample != 0.0);
            if let Some(reference) = self.references.try_iter().last() {
                canceller.follow(reference);
            }
            canceller.clean(samples, captured, &mut clean);
            while clean.whole.len() >= CHUNK {
                let [pcm, quieted] = [&mut clean.whole, &mut clean.quieted]
                    .map(|samples| vox_audio::to_pcm(samples.drain(..CHUNK).as_slice()));
                let has_signal = std::mem::take(&mut has_signal);
                self.report(Heard::Chunk { pcm, quieted, has_signal })?;
            }
            ControlFlow::Continue(())
        });
        recorded.map_err(|why| if has_worked { lost(device, &why) } else { unopened(device, &why) })
    }
}

pub(crate) fn lost(Device { name, .. }: &Device, why: &str) -> Fault {
    Reason::MicrophoneLost.because(format!(
        "The microphone {name:?} was lost ({why}). Check the device and its sound server, then try again."
    ))
}

fn unopened(Device { name, .. }: &Device, why: &str) -> Fault {
    Reason::NoMicrophone.because(format!(
        "The microphone {name:?} cannot be opened ({why}). Check that it is connected and that Vox may use it, or set `microphone` to another from `vox devices`."
    ))
}
