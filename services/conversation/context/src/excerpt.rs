//! The part of a session's context that a reader asked for.

use vox_proto::conversation::ReadContextResponse;

use crate::Place;
use crate::entry::{Entry, Kind};
use crate::log::Log;

/// Who is going to see what is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reader {
    User,
    /// This agent session, or a call about it. It sees no other's unless `context.share` is on.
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

#[derive(Debug)]
pub struct Excerpt {
    pub place: Place,
    /// A line for each older turn, oldest first.
    pub digest: Vec<String>,
    entries: Vec<Entry>,
    missing: u64,
    closed: bool,
}

impl Excerpt {
    pub(crate) fn of(place: Place, log: &Log, part: &Part) -> Self {
        let mut entries = log.with_gaps();
        let missing = entries.iter().map(|entry| entry.missing).sum();
        let mut digest: Vec<String> = log.digest.iter().map(ToString::to_string).collect();
        match part {
            Part::Recent(turns) => {
                let all: Vec<&[Entry]> = crate::digest::turns(&entries).collect();
                let older = &all[..all.len().saturating_sub(*turns)];
                let lines = older.iter().filter_map(|turn| crate::digest::TurnDigest::of(turn));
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
        let closed = log.entries.last().is_some_and(|entry| entry.kind == Kind::Ended);
        Self { place, digest, entries, missing, closed }
    }

    /// The entries for a model to read, oldest first: as many of the latest as fit in `bytes`.
    pub fn entries_as_text(&self, bytes: usize) -> String {
        let mut room = bytes;
        let mut told: Vec<String> = Vec::new();
        for entry in self.entries.iter().rev() {
            let mut text = vox_proto::context::told(&entry.clone().into());
            if text.len() >= room {
                text.truncate(text.floor_char_boundary(room));
                told.extend(told.is_empty().then_some(text));
                break;
            }
            room -= text.len() + 1;
            told.push(text);
        }
        told.reverse();
        told.join("\n")
    }
}

impl From<Excerpt> for ReadContextResponse {
    fn from(Excerpt { place, digest, entries, missing, closed }: Excerpt) -> Self {
        let entries = entries.into_iter().map(Into::into).collect();
        Self { session: place.session, project: place.project, digest, entries, missing, closed }
    }
}
