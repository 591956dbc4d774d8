//! Durations and times, to and from the wire.

use std::time::Duration;

pub use prost_types::{Duration as WireDuration, Timestamp};

/// A length too great for the wire becomes the greatest there is.
pub fn to_wire(duration: Duration) -> WireDuration {
    duration.try_into().unwrap_or(WireDuration { seconds: i64::MAX, nanos: 0 })
}

/// A negative length counts as zero.
pub fn from_wire(duration: WireDuration) -> Duration {
    duration.try_into().unwrap_or_default()
}

/// `None` if it is out of range.
pub fn from_timestamp(time: Timestamp) -> Option<jiff::Timestamp> {
    jiff::Timestamp::new(time.seconds, time.nanos).ok()
}

pub fn to_timestamp(time: jiff::Timestamp) -> Timestamp {
    Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() }
}
