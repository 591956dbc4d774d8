//! Why a turn failed.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use vox_proto::conversation::FailureKind;
use vox_redact::Redactor;

use super::phrase;

const LONGEST_TIME: usize = 50;
/// What hosts and vendors put before the time.
const LEAD_INS: [&str; 5] = ["resets ", "will reset ", "try again ", "retry after ", "retry in "];

/// `message` is the host's own.
pub(crate) fn failure(kind: FailureKind, message: &str, redactor: &Redactor) -> String {
    let why = match kind {
        FailureKind::RateLimit => match end_of_limit(message, TimeZone::system, redactor) {
            Some(time) => return format!(" has stopped: it hit a rate limit, which ends {time}."),
            None => ": it hit a rate limit",
        },
        FailureKind::Billing => ": there is a billing problem",
        FailureKind::Auth => ": it needs you to log in again",
        FailureKind::Overloaded => ": the model is overloaded",
        FailureKind::Died => ": its program ended in the middle of a turn",
        FailureKind::Unspecified => " with an error",
    };
    format!(" has stopped{why}.")
}

fn end_of_limit(message: &str, zone: fn() -> TimeZone, redactor: &Redactor) -> Option<String> {
    // Older releases of Claude Code give the seconds since 1970, after a bar.
    if let Some(end) = message
        .rsplit_once('|')
        .and_then(|(_, seconds)| Timestamp::from_second(seconds.trim().parse().ok()?).ok())
    {
        return Some(format!("at {}", zone().to_datetime(end).strftime("%-I:%M %p")));
    }
    let lower = message.to_ascii_lowercase();
    let rest =
        LEAD_INS.iter().find_map(|lead| Some((lead, &message[lower.find(lead)? + lead.len()..])));
    let (lead, rest) = rest?;
    let time =
        rest.split(['(', '\n', '"', '·']).next()?.split(". ").next()?.trim().trim_end_matches('.');
    let time = Some(time)
        .filter(|it| it.contains(|c: char| c.is_ascii_digit()) && it.len() <= LONGEST_TIME)?;
    let joint = match time.split(' ').next() {
        Some("at" | "in" | "on" | "tomorrow") => "",
        _ if lead.starts_with("retry") => "in ",
        _ if time.starts_with(char::is_alphabetic) => "on ",
        _ => "at ",
    };
    phrase(&format!("{joint}{time}"), 2 * LONGEST_TIME, redactor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_says_when_it_ends_if_the_host_tells() {
        for (message, wanted) in [
            ("You've hit your limit · resets 3pm (Europe/Rome)", Some("at 3pm")),
            ("Your limit will reset at 7 am.", Some("at 7 am")),
            ("Upgrade, or try again in 2 hours 5 minutes.", Some("in 2 hours 5 minutes")),
            ("Too many tokens. Please try again in 20s. Visit the site.", Some("in 20 seconds")),
            ("Usage limit reached|1767193200", Some("at 3:00 PM")),
            ("Please try again later.", None),
        ] {
            let said = end_of_limit(message, || TimeZone::UTC, &Redactor::new([]));
            assert_eq!(
                said.as_deref().map(crate::answering::squeezed),
                wanted.map(crate::answering::squeezed),
                "{said:?}"
            );
        }
    }
}
