//! Snoozes and quiet hours, and the one account that follows them.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};
use vox_settings::Hours;

use crate::notice::{Notice, Topic};

/// Summaries past this are only counted. Every need and failure is told.
const MOST_RECAPPED: usize = 5;
pub(crate) const AFTER_QUIET: &str = "While it was quiet.";
pub(crate) const AFTER_ABSENCE: &str = "While you were away.";

/// When the quiet that holds now will end. A snooze may run into the quiet hours.
pub(crate) fn until(
    now: Timestamp,
    snooze: Option<Timestamp>,
    hours: Option<Hours>,
    zone: impl Fn() -> TimeZone,
) -> Option<Timestamp> {
    let snooze = snooze.filter(|end| *end > now);
    hours.and_then(|hours| end_of(hours, snooze.unwrap_or(now), &zone())).or(snooze)
}

fn end_of(hours: Hours, at: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let local = zone.to_datetime(at);
    let (hour, minute) = hours.end_after(local.hour(), local.minute())?;
    let end = civil::Time::new(hour, minute, 0, 0).ok()?;
    let day = if end > local.time() { local.date() } else { local.date().tomorrow().ok()? };
    // When clocks go back, the first time that the end comes round may have passed.
    let soon = at.checked_add(SignedDuration::from_secs(1)).ok()?;
    Some(zone.to_timestamp(civil::DateTime::from_parts(day, end)).ok()?.max(soon))
}

/// One notice for all that were held, the most pressing first.
pub(crate) fn recap(opening: &str, mut held: Vec<Notice>) -> Option<Notice> {
    held.sort_by_key(|notice| notice.topic);
    let topic = held.first()?.topic.min(Topic::Done);
    let most = held.iter().filter(|notice| notice.topic.is_pressing()).count().max(MOST_RECAPPED);
    let told: Vec<&str> =
        held.iter().filter_map(|notice| notice.words.as_deref()).take(most).collect();
    let rest = match held.len() - told.len() {
        0 => String::new(),
        1 => " One more session has news.".into(),
        count => format!(" {count} more sessions have news."),
    };
    Some(Notice {
        topic,
        words: (!told.is_empty()).then(|| format!("{opening} {}{rest}", told.join(" "))),
    })
}

#[cfg(test)]
mod tests {
    use vox_settings::Value;

    use super::*;

    fn at(time: &str) -> Timestamp {
        format!("2026-03-{time}:00+02:00").parse().unwrap()
    }

    #[test]
    fn quiet_ends_with_the_snooze_or_the_hours_that_it_runs_into() {
        let (night, zone) = (Hours::read("22:00-07:00"), || TimeZone::fixed(jiff::tz::offset(2)));
        for (now, snooze, expected) in [
            ("01T12:00", None, None),
            ("01T12:00", Some("01T11:00"), None),
            ("01T12:00", Some("01T12:30"), Some("01T12:30")),
            ("01T21:45", Some("01T22:15"), Some("02T07:00")),
            ("01T23:00", None, Some("02T07:00")),
            ("02T06:59", None, Some("02T07:00")),
        ] {
            assert_eq!(until(at(now), snooze.map(at), night, zone), expected.map(at), "{now}");
        }
    }

    #[test]
    fn the_account_puts_needs_first() {
        let notice = |topic, words: Option<&str>| Notice { topic, words: words.map(Into::into) };
        let held = vec![
            notice(Topic::Done, Some("a: Done.")),
            notice(Topic::Done, None),
            notice(Topic::Need, Some("b asks: Go?")),
        ];
        let expected = "While it was quiet. b asks: Go? a: Done. One more session has news.";
        assert_eq!(recap(AFTER_QUIET, held), Some(notice(Topic::Need, Some(expected))));
        assert_eq!(
            recap(AFTER_QUIET, vec![notice(Topic::Done, None)]),
            Some(notice(Topic::Done, None))
        );
        assert_eq!(recap(AFTER_QUIET, Vec::new()), None);
    }

    #[test]
    fn the_account_tells_every_need_and_counts_the_summaries_that_do_not_fit() {
        let notice = |topic, words: &str| Notice { topic, words: Some(words.into()) };
        let held = [vec![notice(Topic::Done, "Done."); 2], vec![notice(Topic::Need, "Go?"); 10]];
        assert_eq!(
            recap("Well.", held.concat()).unwrap().words.unwrap(),
            format!("Well.{} 2 more sessions have news.", " Go?".repeat(10))
        );
    }
}
