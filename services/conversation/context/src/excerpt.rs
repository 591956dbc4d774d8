//! The part of a session's context that a reader asked for.

pub use vox_proto::conversation::ReadContextResponse as Excerpt;

use crate::Place;
use crate::digest::{self, TurnDigest};
use crate::entry::Entry;
use crate::log::Log;

/// Who is going to see what is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reader {
    User,
    /// This agent session, or a call that is not the user's own. It sees no other's unless `context.share` is on.
    Session(String),
}

/// With the limit on an entry, this keeps an answer well inside a gRPC message.
const MOST_ENTRIES: usize = 200;
const MOST_FOUND: usize = 20;

#[derive(Clone, Debug)]
pub enum Part {
    /// This many of the latest turns, and the digest of those before.
    Recent(usize),
    /// The entries and digest lines that hold all these words.
    Search(String),
}

pub(crate) fn excerpt(place: Place, log: &Log, part: &Part) -> Excerpt {
    let mut entries = log.with_gaps();
    let missing = entries.iter().map(|entry| entry.missing).sum();
    let mut digest: Vec<String> = log.digest.iter().map(ToString::to_string).collect();
    match part {
        Part::Recent(turns) => {
            let all: Vec<&[Entry]> = digest::turns(&entries).collect();
            let older = &all[..all.len().saturating_sub(*turns)];
            let lines = older.iter().filter_map(|turn| TurnDigest::of(turn));
            digest.extend(lines.map(|line| line.to_string()));
            entries.drain(..older.iter().map(|turn| turn.len()).sum::<usize>());
            // Of a very long turn, what was asked matters more than its first steps.
            if entries.len() > MOST_ENTRIES {
                entries.drain(1..=entries.len() - MOST_ENTRIES);
            }
        }
        Part::Search(query) => {
            let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
            let fits = |text: &str| {
                let text = text.to_lowercase();
                words.iter().all(|word| text.contains(word))
            };
            digest.retain(|line| fits(line));
            entries.retain(|it| fits(&[&*it.tool, &it.text, &it.result].join("\n")));
            digest.drain(..digest.len().saturating_sub(MOST_FOUND));
            entries.drain(..entries.len().saturating_sub(MOST_FOUND));
        }
    }
    let entries = entries.into_iter().map(Into::into).collect();
    let Place { session, project, .. } = place;
    Excerpt { session, project, digest, entries, missing, closed: log.has_ended() }
}
