//! How old a stored thing must be before it is deleted.
//!
//! A clock that has leapt forward may be wrong, or the machine may have been off. Only time tells
//! which, so nothing is deleted on the strength of a leap until the clock has kept to it for a day.

use std::io;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vox_runtime::Home;
use vox_settings::file;

const VERSION: u32 = 1;
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Clock {
    version: u32,
    /// The latest time that it is taken to have really been.
    believed: Timestamp,
    /// What the clock showed when a leap was first seen.
    doubted: Option<Timestamp>,
}

impl Clock {
    fn at(believed: Timestamp) -> Self {
        Self { version: VERSION, believed, doubted: None }
    }

    fn showing(self, now: Timestamp) -> Self {
        let is_near = |earlier| now.duration_since(earlier) < DAY;
        match self.doubted {
            _ if is_near(self.believed) => Self::at(now),
            // A day has passed since the leap, and no second one has followed.
            Some(leap) if (DAY..DAY * 2).contains(&now.duration_since(leap)) => Self::at(now),
            Some(leap) if !is_near(leap) => Self { doubted: Some(now), ..Self::at(leap) },
            leap => Self { doubted: Some(leap.unwrap_or(now).min(now)), ..self },
        }
    }
}

/// What is to be kept for `days`, and dates from before this, may be deleted. It blocks.
pub fn deletable_before(home: &Home, days: u32) -> Timestamp {
    let (now, mut believed) = (Timestamp::now(), Timestamp::MIN);
    // On a full disk, the time that could not be saved still serves to make room.
    let _ = file::update::<io::Error>(&home.run_file("clock.json"), file::PRIVATE, |saved| {
        let saved = serde_json::from_str::<Clock>(saved).ok().filter(|it| it.version == VERSION);
        let clock = saved.map_or(Clock::at(now), |clock| clock.showing(now));
        believed = clock.believed;
        Ok(serde_json::to_string(&clock)?)
    });
    days_before(believed, days)
}

pub(crate) fn days_before(time: Timestamp, days: u32) -> Timestamp {
    time.checked_sub(SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::MIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hour that is believed, as the clock shows each of `hours` in turn.
    fn believed<const N: usize>(hours: [i64; N]) -> [i64; N] {
        let first = r#"{"version":1,"believed":"1970-01-01T00:00:00Z","doubted":null}"#;
        let mut clock: Clock = serde_json::from_str(first).unwrap();
        hours.map(|hour| {
            clock = clock.showing(Timestamp::from_second(hour * 3600).unwrap());
            clock.believed.as_second() / 3600
        })
    }

    #[test]
    fn a_leap_that_is_put_right_within_a_day_is_never_believed() {
        assert_eq!(believed([1, 17, 9000, 9023, 40, 9030]), [1, 17, 17, 17, 40, 40]);
        assert_eq!(believed([100, 9000, 101, 9001]), [0, 100, 101, 101]);
    }

    #[test]
    fn a_long_absence_is_believed_a_day_later() {
        assert_eq!(believed([500, 501, 524, 525]), [0, 0, 524, 525]);
        assert_eq!(believed([500, 1000, 1500]), [0, 500, 1000]);
    }
}
