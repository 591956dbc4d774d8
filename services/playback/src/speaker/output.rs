//! An open device, with the mixer that plays on it.

use std::time::{Duration, Instant};

use vox_proto::playback::Device;
use vox_runtime::{Fault, Reason};

use super::Listening;
use super::watchdog::{Symptom, Watchdog};
use crate::device::{DeviceRequest, Event, Found, Link};
use crate::mixer::{Feed, Lane, Mixer, MixerControl, Reference, mixer};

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

pub(super) struct Output {
    link: Link,
    wanted: DeviceRequest,
    found: Found,
    volume: u32,
    console: MixerControl,
    /// The console's mixer, until the device has been given it.
    unstarted: Option<Mixer>,
    running: bool,
    listening: Listening,
    watchdog: Watchdog,
}

impl Output {
    pub(super) fn new(
        link: Link,
        wanted: DeviceRequest,
        found: Found,
        volume: u32,
        now: Instant,
    ) -> Self {
        let (console, mixer) = mixer(found.rate, volume);
        let watchdog = Watchdog::new(now);
        Self {
            link,
            wanted,
            found,
            volume,
            console,
            unstarted: Some(mixer),
            running: false,
            listening: Listening::Closed,
            watchdog,
        }
    }

    pub(super) fn device(&self) -> &Device {
        &self.found.device
    }

    pub(super) fn wanted(&self) -> &DeviceRequest {
        &self.wanted
    }

    /// Why this is not the device that was asked for.
    pub(super) fn fallback(&self) -> Option<&Fault> {
        self.found.fallback.as_ref()
    }

    pub(super) fn set_volume(&mut self, percent: u32) {
        self.volume = percent;
        self.console.set_volume(percent);
    }

    pub(super) fn attend(&mut self, listening: Listening) {
        self.listening = listening;
    }

    pub(super) fn duck(&self, is_ducked: bool) {
        self.console.set_ducked(is_ducked);
    }

    pub(super) fn tap(&mut self, anew: bool) -> Option<Reference> {
        (anew || !self.console.is_tapped()).then(|| self.console.tap())?
    }

    pub(super) fn play(&mut self, lane: Lane) -> Option<Feed> {
        self.renew();
        self.console.play(lane)
    }

    /// Replaces a silent stream, where that is cheap.
    ///
    /// A running stream has one to two buffers of silence queued ahead of any new sound.
    /// A fresh one begins with the sound itself.
    pub(super) fn renew(&mut self) {
        let is_cheap = self.found.renewable && self.listening == Listening::Closed;
        if is_cheap && self.unstarted.is_none() && !self.is_sounding() {
            let (console, mixer) = mixer(self.found.rate, self.volume);
            (self.console, self.unstarted) = (console, Some(mixer));
        }
    }

    pub(super) fn start(&mut self, now: Instant) {
        if let Some(mixer) = self.unstarted.take() {
            self.link.start(mixer);
            self.watchdog = Watchdog::new(now);
        }
    }

    pub(super) fn step(&mut self, now: Instant) -> Result<(), Loss> {
        while let Some(event) = self.link.event() {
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
        match self.watchdog.observe(self.console.played(), now) {
            None => Ok(()),
            Some(Symptom::Stalled) => Err(Loss::Broken(Reason::NoSpeaker.because(format!(
                "The {host} output {name:?} has stopped taking sound. Check the device and its sound server, then run `vox doctor`."
            )))),
            Some(Symptom::Racing) => Err(Loss::Hopeless(Reason::NoSpeaker.because(format!(
                "The {host} output {name:?} is a null device: it discards sound. Connect a speaker, or set `device` to one from `vox devices`."
            )))),
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.running
    }

    pub(super) fn is_sounding(&mut self) -> bool {
        self.console.voices() > 0
    }

    /// Whether it has taken samples for `span`, not counting any time before `since`.
    pub(super) fn has_worked(&self, span: Duration, since: Option<Instant>) -> bool {
        self.unstarted.is_none() && self.watchdog.has_run(span, since)
    }
}
