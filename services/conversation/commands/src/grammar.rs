//! What some words ask for. It is pure, and knows no session.

mod phrasings;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use vox_proto::programs::Transport;

use self::phrasings::{BEFORE, COURTESIES, PHRASINGS, REST, WHO};
use crate::names;
use crate::words::{self, is_among, number, words};

/// No name begins with or holds one of these, so "stop it and come here" is only talk.
const NOT_IN_A_NAME: &str = "i im me you your we us he him his she her they them it its this that these those \
    there here is are was be not no dont wait but and or if of at by with about what when why how all everything";

/// A name is as it was heard, and is empty where none was said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    RollCall,
    Next,
    Approve(String),
    /// A name, and perhaps a reason.
    Deny(String),
    /// A name, and then the prompt.
    Tell(String),
    Describe(String),
    More(String),
    ReadPlan(String),
    Interrupt(String),
    Jump(String),
    /// The agent, if one was named. Then a folder's name, and the task.
    Start(Option<&'static str>, String),
    SendNotes(String),
    /// Zero ends it.
    Snooze(Duration),
    Player(Transport),
    Help,
    Hush,
}

/// The parts of a phrasing that vary.
#[derive(Default)]
struct Slots {
    who: String,
    /// As it was written.
    rest: String,
    other: String,
}

type Meaning = fn(Slots) -> Option<Command>;

static PATTERNS: LazyLock<Vec<(Regex, Meaning)>> = LazyLock::new(|| {
    let whole = |pattern: &str| {
        let pattern =
            pattern.replace("WHO", WHO).replace("REST", REST).replace("OTHER", "(?<other>.+?)");
        Regex::new(&format!("^(?:(?:{BEFORE}) )*(?:{pattern})(?: (?:{COURTESIES}))*$")).ok()
    };
    let each =
        PHRASINGS.iter().flat_map(|(meaning, ways)| ways.iter().map(move |way| (way, *meaning)));
    each.filter_map(|(way, meaning)| Some((whole(way)?, meaning))).collect()
});

static JOINED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i)^(deny)([a-hj-z])").expect("a pattern"));

/// `None` unless all that was said is one command.
pub fn parse(said: &str) -> Option<Command> {
    // A gap in the words could hide a "don't".
    if said.contains("[unclear]") {
        return None;
    }
    // The recognizer runs this word into the name after it.
    let said = &*JOINED.replace(said, "$1 $2");
    let all = words(said);
    let plain = words::joined(&all);
    PATTERNS.iter().find_map(|(pattern, meaning)| {
        let found = pattern.captures(&plain)?;
        let text = |name| found.name(name).map_or("", |it| it.as_str()).to_owned();
        let rest_at =
            found.name("rest").map_or(all.len(), |it| plain[..it.start()].matches(' ').count());
        let (who, first_of_rest) = (text("who"), all.get(rest_at).map_or("", |word| &word.plain));
        // "Tell it to…" is asked about, and "tell me a joke" is not.
        let mut named =
            who.split(' ').chain(Some(first_of_rest).filter(|it| !["it", "dont"].contains(it)));
        if named.any(|word| is_among(word, NOT_IN_A_NAME)) {
            return None;
        }
        meaning(Slots { who, rest: words::from(said, &all, rest_at).into(), other: text("other") })
    })
}

/// False while the speaker may be thinking of how a prompt goes on.
pub fn is_complete(said: &str) -> bool {
    !matches!(parse(said), Some(Command::Deny(_) | Command::Tell(_) | Command::Start(..)))
}

/// What follows `phrase`, if `said` begins with it. A recognizer may join words, part them or miss a
/// letter, as in "Hey, Fox" for "hey vox".
pub fn after_phrase<'a>(said: &'a str, phrase: &str) -> Option<&'a str> {
    let letters = |words: &[words::Word]| words::joined(words).replace(' ', "");
    let (all, phrase) = (words(said), letters(&words(phrase)));
    let misses = |count: &usize| strsim::levenshtein(&letters(&all[..*count]), &phrase);
    let count = (1..=all.len().min(phrase.len())).min_by_key(misses)?;
    (misses(&count) <= phrase.chars().count() / 6).then(|| words::from(said, &all, count))
}

fn start(Slots { other, rest, .. }: Slots) -> Option<Command> {
    if ["agent", "session"].contains(&other.as_str()) {
        return Some(Command::Start(None, rest));
    }
    // A near name will do, as a launch is read back.
    let is_it = |agent: &&str| {
        [other.as_str(), other.trim_end_matches(" code")].iter().any(|it| names::is_near(it, agent))
    };
    Some(Command::Start(Some(vox_hosts::agent_names().find(is_it)?), rest))
}

fn snooze(Slots { other, .. }: Slots) -> Option<Command> {
    let (length, has_half) =
        other.strip_suffix(" and a half").map_or((other.as_str(), false), |it| (it, true));
    let minutes = match length.rsplit_once(' ')? {
        ("half an" | "half" | "a half", "hour") => 30,
        ("a quarter of an" | "quarter of an", "hour") => 15,
        (count, "hours") if let Some(whole) = count.strip_suffix(" and a half") => {
            count_of(whole)?.checked_mul(60)?.checked_add(30)?
        }
        ("a", "while" | "bit") => 30,
        (count, "hour" | "hours") => {
            count_of(count)?.checked_mul(60)?.checked_add(30 * u32::from(has_half))?
        }
        (count, "minute" | "minutes" | "min" | "mins") => count_of(count)?,
        _ => return None,
    };
    Some(Command::Snooze(Duration::from_mins(minutes.into())))
}

fn count_of(words: &str) -> Option<u32> {
    match Vec::from_iter(words.split(' '))[..] {
        ["a" | "an" | "another"] | ["the", "next"] => Some(1),
        ["a", "couple"] | ["a", "couple", "of"] => Some(2),
        [one] => number(one),
        [tens, ones] => number(tens)
            .filter(|it| (20..100).contains(it) && it % 10 == 0)?
            .checked_add(number(ones).filter(|it| *it < 10)?),
        _ => None,
    }
}
