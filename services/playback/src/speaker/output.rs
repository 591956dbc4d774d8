//! An open device, with the mixer that plays on it.

use std::time::{Duration, Instant};

use vox_proto::playback::Device;
use vox_runtime::{Fault, Reason};

use super::Listening;
use super::watchdog::{Symptom, Watchdog};
use crate::device::{Event, Found, OutputHandle};
use crate::mixer::{Mixer, MixerControl, Reference, mixer};

/// Why there is no longer an output.
pub(super) enum Loss {
    /// Another one should be used.
    Moved,
    /// It was there and has failed, so it may well come back.
    Broken(Fault),
    /// None could be opened.
    Unavailable(Fault),
    /// Opening it again would not help.
    Hopeless(Fault),
}

pub(crate) struct Output {
    handle: OutputHandle,
    pub(super) found: Found,
    pub(crate) control: MixerControl,
    /// The mixer that `control` belongs to, until the device has been given it.
    unstarted: Option<Mixer>,
    pub(super) running: bool,
    pub(super) listening: Listening,
    /// Whether this mixer has given a copy of what it plays.
    tapped: bool,
    watchdog: Watchdog,
}

impl Output {
    pub(super) fn new(handle: OutputHandle, found: Found, volume: u32, now: Instant) -> Self {
        let (control, mixer) = mixer(found.rate, volume);
        Self {
            handle,
            found,
            control,
            unstarted: Some(mixer),
            running: false,
            listening: Listening::Closed,
            tapped: false,
            watchdog: Watchdog::new(now),
        }
    }

    /// A copy of what it plays, if this stream has given none yet or one is wanted `anew`.
    pub(crate) fn tap(&mut self, anew: bool) -> Option<Reference> {
        let reference = (anew || !self.tapped).then(|| self.control.tap())??;
        self.tapped = true;
        Some(reference)
    }

    /// Replaces a silent stream, where that is cheap.
    ///
    /// A running stream has one to two buffers of silence queued ahead of any new sound.
    /// A fresh one begins with the sound itself.
    pub(super) fn renew(&mut self, volume: u32) {
        let is_cheap = self.found.renewable && self.listening == Listening::Closed;
        if is_cheap && self.unstarted.is_none() && !self.is_sounding() {
            let (control, mixer) = mixer(self.found.rate, volume);
            (self.control, self.unstarted) = (control, Some(mixer));
            self.tapped = false;
        }
    }

    /// Hands the device any new mixer, with the sounds that it now holds.
    pub(crate) fn start(&mut self, now: Instant) {
        if let Some(mixer) = self.unstarted.take() {
            self.handle.start(mixer);
            self.watchdog = Watchdog::new(now);
        }
    }

    pub(super) fn step(&mut self, now: Instant) -> Result<(), Loss> {
        while let Some(event) = self.handle.event() {
            match event {
                Event::Found(_) => {}
                Event::Running => self.running = true,
                Event::Moved => return Err(Loss::Moved),
                Event::Failed(fault) => return Err(Loss::Broken(fault)),
            }
        }
        // A renewed mixer's clock is not the one that the watchdog has followed.
        if self.unstarted.is_some() {
            return Ok(());
        }
        let Device { host, name, .. } = &self.found.device;
        match self.watchdog.observe(self.control.played(), now) {
            None => Ok(()),
            Some(Symptom::Stalled) => Err(Loss::Broken(Reason::NoSpeaker.because(format!(
                "The {host} output {name:?} has stopped taking sound. Check the device and its sound server, then run `vox doctor`."
            )))),
            Some(Symptom::Racing) => Err(Loss::Hopeless(Reason::NoSpeaker.because(format!(
                "The {host} output {name:?} is a null device: it discards sound. Connect a speaker, or set `device` to one from `vox devices`."
            )))),
        }
    }

    pub(super) fn is_sounding(&mut self) -> bool {
        self.control.voices() > 0
    }

    /// Whether it has taken samples for `span`, not counting any time before `since`.
    pub(super) fn has_worked(&self, span: Duration, since: Option<Instant>) -> bool {
        self.unstarted.is_none() && self.watchdog.has_run(span, since)
    }
}
