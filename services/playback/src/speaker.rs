//! Keeps an output open while it is needed, and gets it back when it is lost.

mod lead_in;
mod output;
mod preferences;
mod watchdog;

use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use vox_proto::playback::Device;
use vox_runtime::Fault;

use self::lead_in::LeadIn;
use self::output::Loss;
pub(crate) use self::output::Output;
pub(crate) use self::preferences::Preferences;
use crate::device::{self, DeviceRequest, Event, OutputHandle};
use crate::mixer::{Feed, Lane};
use crate::other_homes::OtherHomes;

/// How long the device stays open after it was last needed.
const LINGER: Duration = Duration::from_secs(3);
/// How long tickets wait for an output that was lost under them.
const RECOVERY: Duration = Duration::from_millis(2500);
const RETRY_EVERY: Duration = Duration::from_millis(100);
/// How long a device must take samples to pass a check.
const CHECK_TIME: Duration = Duration::from_millis(150);

/// What the queue needs of the speaker.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Demand {
    Idle,
    Wanted,
    /// A change of settings must wait for the utterance to end.
    Speaking,
}

/// How the microphone is being used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Listening {
    Closed,
    /// A stream is not replaced, since the echo would have to be learned again.
    Background,
    /// Nor is it released.
    Foreground,
}

/// The output has gone, and every [`Feed`] with it.
pub(crate) enum OutputLost {
    /// Another is being opened.
    Interrupted,
    Failed(Fault),
}

enum State {
    Released,
    Retrying { at: Instant },
    Finding { handle: OutputHandle, until: Instant },
    Open(Box<Output>),
}

type Verdict = Result<Device, Fault>;

pub(crate) struct Speaker {
    pub(crate) other_homes: OtherHomes,
    open: Box<dyn Fn(&DeviceRequest) -> OutputHandle + Send>,
    preferences: Preferences,
    /// The request that the present output was opened for.
    request: DeviceRequest,
    state: State,
    lead_in: LeadIn,
    /// When to give up on getting a lost output back.
    recover_by: Option<Instant>,
    release_at: Option<Instant>,
    pub(crate) failure: Option<Fault>,
    checks: Vec<(Instant, oneshot::Sender<Verdict>)>,
}

impl Speaker {
    pub(crate) fn new(open: impl Fn(&DeviceRequest) -> OutputHandle + Send + 'static) -> Self {
        Self {
            other_homes: OtherHomes::default(),
            open: Box::new(open),
            preferences: Preferences::default(),
            request: DeviceRequest::default(),
            state: State::Released,
            lead_in: LeadIn::default(),
            recover_by: None,
            release_at: None,
            failure: None,
            checks: Vec::new(),
        }
    }

    pub(crate) fn prefer(&mut self, preferences: Preferences) {
        if let State::Open(output) = &mut self.state {
            output.control.set_volume(preferences.volume);
        }
        self.preferences = preferences;
    }

    /// Something is about to sound. An open output that has rested begins its lead-in.
    pub(crate) fn wake(&mut self, now: Instant) {
        if let State::Open(output) = &self.state {
            self.lead_in.arm(self.preferences.lead_in, &output.found.device, now);
        }
    }

    /// Answers once the configured output has taken samples, or has failed to.
    pub(crate) fn check(
        &mut self,
        preferences: Preferences,
        now: Instant,
    ) -> oneshot::Receiver<Verdict> {
        self.prefer(preferences);
        if let State::Open(output) = &mut self.state {
            output.renew(self.preferences.volume);
        }
        let (reply, verdict) = oneshot::channel();
        self.checks.push((now, reply));
        verdict
    }

    pub(crate) fn step(&mut self, demand: Demand, now: Instant) -> Option<OutputLost> {
        self.checks.retain(|(_, reply)| !reply.is_closed());
        let needed = demand != Demand::Idle || self.is_checking();
        if needed {
            self.release_at = Some(now + LINGER);
        } else if self.release_at.is_none_or(|at| now >= at) {
            self.release();
        }
        let loss = self.advance(demand, needed, now).err()?;
        self.state = State::Released;
        self.recover(loss, needed, now)
    }

    pub(crate) fn set_listening(&mut self, listening: Listening, now: Instant) {
        if let State::Open(output) = &mut self.state {
            output.listening = listening;
            if listening == Listening::Foreground {
                self.release_at = Some(now + LINGER);
            }
        }
    }

    pub(crate) fn output(&mut self) -> Option<&mut Output> {
        if let State::Open(output) = &mut self.state { Some(output) } else { None }
    }

    /// Whether any sound has yet to leave it.
    pub(crate) fn is_sounding(&mut self) -> bool {
        self.output().is_some_and(Output::is_sounding)
    }

    /// Whether a sound could begin now.
    pub(crate) fn is_ready(&self, now: Instant) -> bool {
        matches!(self.state, State::Open(_)) && self.lead_in.is_over(now)
    }

    pub(crate) fn play(&mut self, lane: Lane, now: Instant) -> Option<Feed> {
        let (volume, is_ready) = (self.preferences.volume, self.is_ready(now));
        let output = self.output().filter(|_| is_ready)?;
        output.renew(volume);
        output.control.play(lane)
    }

    pub(crate) fn is_checking(&self) -> bool {
        !self.checks.is_empty()
    }

    /// When the device will be let go, if it is held.
    pub(crate) fn release_time(&self) -> Option<Instant> {
        self.release_at.filter(|_| !matches!(self.state, State::Released))
    }

    pub(crate) fn device(&self) -> Option<&Device> {
        if let State::Open(output) = &self.state { Some(&output.found.device) } else { None }
    }

    fn advance(&mut self, demand: Demand, needed: bool, now: Instant) -> Result<(), Loss> {
        match &mut self.state {
            State::Retrying { at } if now < *at => {}
            State::Released | State::Retrying { .. } if needed => self.find(now),
            State::Released | State::Retrying { .. } => self.release(),
            State::Finding { handle, until, .. } => match handle.event() {
                Some(Event::Found(found)) => self.found(*found, now),
                Some(Event::Failed(fault)) => return Err(Loss::Unavailable(fault)),
                _ if now >= *until => return Err(Loss::Unavailable(device::unanswered())),
                _ => {}
            },
            State::Open(output) => {
                if demand != Demand::Speaking && self.request != self.preferences.output {
                    return Err(Loss::Moved);
                }
                output.step(now)?;
                self.note_progress(now);
            }
        }
        Ok(())
    }

    fn find(&mut self, now: Instant) {
        self.request = self.preferences.output.clone();
        let until = self.recover_by.unwrap_or(now + device::OUTPUT_TIMEOUT);
        self.state = State::Finding { handle: (self.open)(&self.request), until };
    }

    fn found(&mut self, mut found: device::Found, now: Instant) {
        if let State::Finding { handle, .. } = std::mem::replace(&mut self.state, State::Released) {
            self.other_homes.files = found.files.take();
            let Device { id, host, bluetooth, .. } = &found.device;
            tracing::info!(device = id, host, bluetooth, rate = found.rate, "output opened");
            self.lead_in.arm(self.preferences.lead_in, &found.device, now);
            let output = Output::new(handle, found, self.preferences.volume, now);
            self.state = State::Open(Box::new(output));
        }
    }

    /// Notes what a healthy output has done since the last step.
    fn note_progress(&mut self, now: Instant) {
        let State::Open(output) = &mut self.state else { return };
        if output.running {
            self.lead_in.begin_if_armed(now);
        }
        if output.is_sounding() {
            self.lead_in.sounded(now);
        }
        if output.has_worked(Duration::ZERO, None) {
            self.failure = output.found.fallback.clone();
        }
        // Not sooner, or a device that opens and dies at once would be retried for ever.
        if output.has_worked(CHECK_TIME, None) {
            self.recover_by = None;
        }
        if self.request == self.preferences.output {
            let device::Found { device, fallback, .. } = &output.found;
            let has_passed =
                |(asked, _): &mut (Instant, _)| output.has_worked(CHECK_TIME, Some(*asked));
            for (_, reply) in self.checks.extract_if(.., has_passed) {
                reply.send(fallback.clone().map_or(Ok(device.clone()), Err)).ok();
            }
        }
    }

    fn recover(&mut self, loss: Loss, needed: bool, now: Instant) -> Option<OutputLost> {
        let fault = match loss {
            Loss::Moved => {
                tracing::info!("output changed");
                if needed {
                    // The old stream may hold an exclusive device for a moment longer.
                    self.recover_by = Some(now + RECOVERY);
                    self.find(now);
                }
                return Some(OutputLost::Interrupted);
            }
            Loss::Broken(fault) => {
                if self.recover_by.is_none() {
                    tracing::info!(%fault, "output lost");
                    self.recover_by = Some(now + RECOVERY);
                }
                fault
            }
            Loss::Unavailable(fault) => fault,
            Loss::Hopeless(fault) => {
                self.recover_by = None;
                fault
            }
        };
        self.failure = Some(fault.clone());
        // A last try needs time to find out why it fails.
        if needed && self.recover_by.is_some_and(|by| now + 2 * RETRY_EVERY < by) {
            self.state = State::Retrying { at: now + RETRY_EVERY };
            return Some(OutputLost::Interrupted);
        }
        self.recover_by = None;
        for (_, reply) in self.checks.drain(..) {
            reply.send(Err(fault.clone())).ok();
        }
        needed.then(|| {
            tracing::info!(%fault, "no output");
            OutputLost::Failed(fault)
        })
    }

    fn release(&mut self) {
        if let Some(device) = self.device() {
            tracing::info!(device = device.id, "output released");
        }
        self.state = State::Released;
        self.recover_by = None;
    }
}
