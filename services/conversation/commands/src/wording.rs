//! What Vox says to a command. It is pure.

use std::time::Duration;

use vox_proto::conversation::Receipt;

use crate::names::Found;

/// The rest are only counted.
const MOST_NAMED: usize = 5;

pub(crate) const HELP: &str = "You can say: who is waiting, or next. Approve, deny, stop or go to, with a name. \
    Tell, a name, and what to do. What is it doing, tell me more, or read the plan. \
    Start Claude in, a repo, and a task. Snooze for an hour, or pause the music.";
pub(crate) const NOT_THE_OWNER: &str = "That is not the voice that I know.";

fn listed(names: &[String], last_word: &str) -> String {
    let mut names = names.to_vec();
    if names.len() > MOST_NAMED + 1 {
        let rest = names.drain(MOST_NAMED..).count();
        names.push(format!("{rest} more"));
    }
    match &names[..] {
        [others @ .., last] if !others.is_empty() => {
            format!("{} {last_word} {last}", others.join(", "))
        }
        _ => names.concat(),
    }
}

/// The names of those that need the user, have finished and are at work, and of the boxes that did not answer.
pub(crate) fn roll_call(groups: [Vec<String>; 4]) -> String {
    let verbs = [
        ("needs you", "need you"),
        ("has finished", "have finished"),
        ("is at work", "are at work"),
        ("is out of reach", "are out of reach"),
    ];
    let told = groups.iter().zip(verbs).filter(|(names, _)| !names.is_empty());
    let told = told.map(|(names, (one, many))| {
        format!("{} {}.", listed(names, "and"), if names.len() == 1 { one } else { many })
    });
    let none = groups[0].is_empty().then(|| "Nobody needs you.".to_owned());
    Vec::from_iter(none.into_iter().chain(told)).join(" ")
}

/// Two names may sound the same, so several are numbered.
pub(crate) fn which(found: &Found, names: &[String], noun: &str) -> String {
    let heard = &found.heard.0;
    match &found.options[..] {
        [] if ["", "it"].contains(&heard.as_str()) => {
            format!("Which {noun}: {}?", listed(names, "or"))
        }
        [] => format!("No {noun} is called {heard}. Which one: {}?", listed(names, "or")),
        [(only, _)] => format!("Do you mean {}?", names[*only]),
        several => {
            let numbered = (1..=MOST_NAMED)
                .zip(several)
                .map(|(number, (at, _))| format!("Number {number}, {}.", names[*at]));
            format!("{} Which one?", Vec::from_iter(numbered).join(" "))
        }
    }
}

/// Of words for the session of this name.
pub fn receipt(receipt: Receipt, name: &str) -> String {
    match receipt {
        Receipt::Delivered => format!("Sent to {name}."),
        Receipt::Queued => format!("Queued for {name}."),
        _ => format!("Sent, but {name} has not said that it has it."),
    }
}

pub(crate) fn snoozed(length: Duration) -> String {
    match length.as_secs() / 60 {
        0 => "The snooze is over.".into(),
        1 => "Snoozed for a minute.".into(),
        60 => "Snoozed for an hour.".into(),
        minutes if minutes % 60 == 0 => format!("Snoozed for {} hours.", minutes / 60),
        minutes => format!("Snoozed for {minutes} minutes."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_roll_call_has_the_needs_first_and_stays_short() {
        let names = |list: &str| list.split_whitespace().map(String::from).collect();
        for (groups, expected) in [
            (["", "", "", ""], "Nobody needs you."),
            (
                ["", "docs", "", "devbox"],
                "Nobody needs you. docs has finished. devbox is out of reach.",
            ),
            (
                ["shop api", "", "a b c d e f g", ""],
                "shop and api need you. a, b, c, d, e and 2 more are at work.",
            ),
        ] {
            assert_eq!(roll_call(groups.map(names)), expected);
        }
    }
}
