//! A stretch of the day, such as 22:00-07:00.

use std::fmt;

const DAY: u32 = 24 * 60;

/// From one minute of the day up to another, which may be past midnight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hours {
    from: u32,
    until: u32,
}

impl Hours {
    pub(crate) fn parse(typed: &str) -> Option<Self> {
        let typed = typed.to_lowercase().replace(" to ", "-");
        let (from, until) = typed.split_once(['-', '–', '—'])?;
        let hours = Self { from: minute_of_day(from)?, until: minute_of_day(until)? };
        // "10-7am" could begin in the morning or at night.
        let one_clock = from.contains('m') == until.contains('m');
        (one_clock && hours.from != hours.until).then_some(hours)
    }

    /// The hour and minute at which the stretch ends, if this time of day lies within it.
    pub fn end_after(self, hour: i8, minute: i8) -> Option<(i8, i8)> {
        let now = u32::try_from(i32::from(hour) * 60 + i32::from(minute)).ok()?;
        let since_start = |minute: u32| (minute + DAY - self.from) % DAY;
        (since_start(now) < since_start(self.until))
            .then_some(((self.until / 60) as i8, (self.until % 60) as i8))
    }
}

fn minute_of_day(typed: &str) -> Option<u32> {
    let typed = typed.trim();
    let half = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(word, adds)| Some((typed.strip_suffix(word)?, adds)));
    let clock = half.map_or(typed, |(clock, _)| clock.trim());
    let (hour, minute) = clock.split_once([':', '.']).unwrap_or((clock, "00"));
    let (hour, minute): (u32, u32) =
        (hour.parse().ok()?, minute.parse().ok().filter(|_| minute.len() == 2)?);
    let hour = match half {
        Some((_, adds)) if (1..=12).contains(&hour) => hour % 12 + adds,
        None if hour < 24 || (hour, minute) == (24, 0) => hour % 24,
        _ => return None,
    };
    (minute < 60).then_some(hour * 60 + minute)
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, until } = self;
        write!(f, "{:02}:{:02}-{:02}:{:02}", from / 60, from % 60, until / 60, until % 60)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_read_the_same_however_they_are_typed() {
        for typed in ["22:00-07:00", "22-7", "10pm – 7AM", "10:00 pm to 7:00 am", "22.00-07.00"] {
            assert_eq!(Hours::parse(typed).unwrap().to_string(), "22:00-07:00", "{typed}");
        }
        for typed in ["22:00", "25-7", "10-7am", "9-9", "22:5-7", "13pm-2pm"] {
            assert_eq!(Hours::parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn a_stretch_may_run_past_midnight() {
        let night = Hours::parse("22:00-07:30").unwrap();
        let ends = [(21, 59), (22, 0), (3, 0), (7, 30)]
            .map(|(hour, minute)| night.end_after(hour, minute));
        assert_eq!(ends, [None, Some((7, 30)), Some((7, 30)), None]);
    }
}
