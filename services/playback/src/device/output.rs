//! The two ends of the channel to an output's thread. Neither ever waits for the other to read.

use std::sync::{Arc, mpsc};

use tokio::sync::Notify;
use vox_proto::playback::Device;
use vox_runtime::Fault;

use crate::mixer::Mixer;
use crate::other_homes::SharedFiles;

/// More than a working thread ever falls behind by. A stuck one is caught by the watchdog.
const DEPTH: usize = 8;

pub(crate) struct Found {
    pub(crate) device: Device,
    pub(crate) rate: u32,
    /// Whether a stream can be replaced in a few milliseconds, with no sound from the hardware.
    pub(crate) renewable: bool,
    /// Why this is not the device that was asked for.
    pub(crate) fallback: Option<Fault>,
    /// The lock files that it shares with other homes on its sound system.
    pub(crate) files: Option<SharedFiles>,
}

pub(crate) enum Event {
    /// It is waiting for a mixer.
    Found(Box<Found>),
    Running,
    /// The same device request now leads to another device.
    Moved,
    Failed(Fault),
}

pub(crate) fn channel(news: Arc<Notify>) -> (OutputHandle, OutputThread) {
    let (mixers, arriving) = mpsc::sync_channel(DEPTH);
    let (reports, events) = mpsc::sync_channel(DEPTH);
    (
        OutputHandle { mixers, events },
        OutputThread { mixers: arriving, reporter: Reporter { reports, news } },
    )
}

/// The service's end. Dropping it closes the device.
pub(crate) struct OutputHandle {
    mixers: mpsc::SyncSender<Mixer>,
    events: mpsc::Receiver<Event>,
}

impl OutputHandle {
    /// Plays `mixer` on a new stream, in place of any before it.
    pub(crate) fn start(&self, mixer: Mixer) {
        self.mixers.try_send(mixer).ok();
    }

    pub(crate) fn event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }
}

/// The thread's end.
pub(crate) struct OutputThread {
    pub(crate) mixers: mpsc::Receiver<Mixer>,
    pub(crate) reporter: Reporter,
}

#[derive(Clone)]
pub(crate) struct Reporter {
    reports: mpsc::SyncSender<Event>,
    news: Arc<Notify>,
}

impl Reporter {
    pub(crate) fn report(&self, event: Event) {
        if self.reports.try_send(event).is_ok() {
            self.news.notify_one();
        }
    }
}
