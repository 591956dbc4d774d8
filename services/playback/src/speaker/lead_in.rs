//! Silence before the first sound, for outputs that sleep and would swallow it.

use std::time::{Duration, Instant};

use vox_proto::playback::Device;
use vox_settings::keys::LeadIn as Policy;

const LENGTH: Duration = Duration::from_millis(500);
const SLEEPS_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
enum State {
    #[default]
    Awake,
    /// It begins when the stream does.
    Armed,
    Waking {
        until: Instant,
    },
}

#[derive(Default)]
pub(super) struct LeadIn {
    state: State,
    device: String,
    last_active: Option<Instant>,
}

impl LeadIn {
    /// Decides whether `device` needs waking, and holds sound back if it does.
    pub(super) fn arm(&mut self, policy: Policy, device: &Device, now: Instant) {
        if self.device != device.id {
            *self = Self { device: device.id.clone(), ..Self::default() };
        }
        let sleeps = match policy {
            Policy::Auto => device.bluetooth,
            Policy::Always => true,
            Policy::Never => false,
        };
        let rested = self.last_active.is_none_or(|active| now - active >= SLEEPS_AFTER);
        if !sleeps {
            self.state = State::Awake;
        } else if rested {
            self.state = State::Armed;
        }
    }

    /// The stream is running.
    pub(super) fn begin_if_armed(&mut self, now: Instant) {
        if matches!(self.state, State::Armed) {
            self.state = State::Waking { until: now + LENGTH };
            self.sounded(now);
        }
    }

    pub(super) fn sounded(&mut self, now: Instant) {
        self.last_active = Some(now);
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        match self.state {
            State::Awake => true,
            State::Armed => false,
            State::Waking { until } => now >= until,
        }
    }
}
