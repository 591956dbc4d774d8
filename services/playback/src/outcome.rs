//! How a ticket ends.

use std::time::{Duration, Instant, SystemTime};

use vox_proto::playback::{self as wire, Delivery};
use vox_proto::time::to_wire;
use vox_runtime::{Fault, Reason};

/// Why a ticket left the queue.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Heard,
    /// On purpose: cut if any of it was heard, and else dropped.
    Stopped(Stop),
    Deduped {
        original: Instant,
        remaining: Duration,
    },
    Failed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stop {
    Hushed,
    Cancelled,
    Superseded,
    Stale,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) ending: Ending,
    pub(crate) heard: Duration,
}

impl Outcome {
    pub(crate) fn delivery(&self) -> Delivery {
        match self.ending {
            Ending::Heard => Delivery::Heard,
            Ending::Stopped(_) if self.heard.is_zero() => Delivery::Dropped,
            Ending::Stopped(_) => Delivery::Cut,
            Ending::Deduped { .. } => Delivery::Deduped,
            Ending::Failed(_) => Delivery::Failed,
        }
    }

    /// Why it was dropped or failed.
    pub(crate) fn fault(&self) -> Option<Fault> {
        match &self.ending {
            Ending::Stopped(stop) if self.heard.is_zero() => Some(stop.fault()),
            Ending::Failed(fault) => Some(fault.clone()),
            _ => None,
        }
    }
}

impl Stop {
    fn fault(self) -> Fault {
        match self {
            Self::Hushed => Reason::Hushed.because("It was hushed before it began."),
            Self::Cancelled => Reason::Cancelled.because("Its caller hung up before it began."),
            Self::Superseded => Reason::Superseded.because("Something newer took its place."),
            Self::Stale => Reason::Stale.because("It waited too long to be worth hearing."),
        }
    }
}

pub(crate) fn shutting_down() -> Fault {
    Reason::ShuttingDown.because("Playback is shutting down. Try again.")
}

impl From<Outcome> for wire::Outcome {
    fn from(outcome: Outcome) -> Self {
        let duplicate = match outcome.ending {
            Ending::Deduped { original, remaining } => Some(wire::Duplicate {
                original_time: SystemTime::now().checked_sub(original.elapsed()).map(Into::into),
                remaining: Some(to_wire(remaining)),
            }),
            _ => None,
        };
        Self {
            delivery: outcome.delivery().into(),
            heard: Some(to_wire(outcome.heard)),
            failure: outcome.fault().map(Into::into),
            duplicate,
        }
    }
}
