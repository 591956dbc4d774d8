//! Sorting an agent's audio, words and interruptions into replies.
//!
//! Audio and words come in either order. One turn, with one `event_id`, may hold several
//! messages, such as those before and after a tool. Nothing reliably marks the end of the audio.

use std::time::Duration;

use super::wire::{Alignment, Correction};
use crate::engine::cloud::{Replies, Reply, letters};

/// No voice is this fast, so audio that would have to be is not all there.
const MOST_LETTERS_A_SECOND: f64 = 25.0;

#[derive(Default)]
pub(super) struct Turns {
    /// The id of the latest interruption. Its own reply is still to come.
    interrupted: u64,
}

impl Turns {
    /// Makes the reply that this audio is for the open one. Audio from before an interruption has none.
    pub(super) fn audio(&self, replies: &mut Replies, id: u64, timing: Option<Alignment>) -> bool {
        if id < self.interrupted {
            return false;
        }
        if let Some((reply, timing)) = open(replies, id).zip(timing) {
            align(reply, &timing);
        }
        true
    }

    pub(super) fn response(&self, replies: &mut Replies, id: Option<u64>, words: &str) {
        let id = id.or(replies.all.back().map(|reply| reply.id)).unwrap_or(self.interrupted);
        let is_wordless = |reply: &Reply| reply.id == id && !reply.is_complete;
        let reply = match replies.all.iter().position(is_wordless) {
            Some(at) => replies.all.get_mut(at),
            // It would never be voiced, and must not close the reply that has taken its place.
            None if id < self.interrupted => None,
            None => open(replies, id),
        };
        if let Some(reply) = reply {
            let before = if reply.is_complete { reply.text.as_str() } else { "" };
            (reply.text, reply.is_complete) = (format!("{before} {}", words.trim()), true);
        }
    }

    /// The speaker is to be cut next.
    pub(super) fn interruption(&mut self, replies: &mut Replies, id: u64) {
        self.interrupted = self.interrupted.max(id);
        close(replies);
    }
}

/// The vendor's guess at what was heard, which serves where there are no timings.
pub(super) fn correct(replies: &mut Replies, correction: &Correction) {
    let original = correction.original_agent_response.trim();
    let corrected = correction.corrected_agent_response.trim();
    let found = replies.all.iter_mut().rev().find_map(|it| Some((it.text.find(original)?, it)));
    if let Some((at, reply)) = found {
        let common = original.chars().zip(corrected.chars()).take_while(|(a, b)| a == b);
        let kept =
            letters(&reply.text[..at]) + common.filter(|(it, _)| !it.is_whitespace()).count();
        reply.at_most = Some(reply.at_most.map_or(kept, |earlier| earlier.min(kept)));
    }
}

/// The vendor says that the turn is over.
pub(super) fn complete(replies: &mut Replies, id: u64) {
    if let Some(reply) = replies.open().filter(|reply| reply.id == id) {
        reply.close(false);
    }
}

/// No more audio will be taken for the open reply.
pub(super) fn close(replies: &mut Replies) {
    if let Some(reply) = replies.open() {
        reply.close(!is_voiced(reply));
    }
}

/// Whether its words have come, and about as much audio as they take.
pub(super) fn is_voiced(reply: &Reply) -> bool {
    let voiced = match reply.timeline.0.last() {
        // The timings are of the words as they are pronounced.
        Some((_, aligned)) => *aligned as f64 / 0.9,
        None => reply.length().as_secs_f64() * MOST_LETTERS_A_SECOND,
    };
    reply.is_complete && voiced >= letters(&reply.text) as f64
}

fn open(replies: &mut Replies, id: u64) -> Option<&mut Reply> {
    if replies.open().is_none_or(|reply| reply.id != id) {
        close(replies);
        replies.begin(id);
    }
    replies.open()
}

/// For audio that is about to be added. Until its words come, its characters stand in for them.
fn align(reply: &mut Reply, timing: &Alignment) {
    if !reply.is_complete {
        reply.text.extend(timing.chars.iter().map(String::as_str));
    }
    if reply.is_stopped {
        return;
    }
    let (start, mut said) = (reply.length(), reply.timeline.end().1);
    let ends = timing.char_start_times_ms.iter().zip(&timing.char_durations_ms);
    for (character, (from, length)) in timing.chars.iter().zip(ends) {
        let end = Duration::try_from_secs_f64((from + length) / 1000.0).unwrap_or_default();
        said += letters(character);
        reply.timeline.0.push((start.saturating_add(end), said));
    }
}

#[cfg(test)]
mod tests;
