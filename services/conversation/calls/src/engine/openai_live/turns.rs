//! Finding turns in two transcripts that have none.
//!
//! The model alone decides when to speak and when to give way. This works out afterwards what it
//! did, from the transcripts' times and from when its audio and words stop coming.

use std::time::Duration;

use tokio::time::Instant;

use super::wire::Words;
use crate::engine::cloud::{Replies, Reply, letters};

/// The pauses that end an utterance and a reply.
const USERS_PAUSE: Duration = Duration::from_secs(1);
const MODELS_PAUSE: Duration = Duration::from_millis(1500);
/// With the user speaking, this pause means that the model has given way.
const GIVING_WAY: Duration = Duration::from_millis(400);
/// More than this is not played over a user whom the model has given way to.
const SHORT_QUEUE: Duration = Duration::from_millis(300);
const LONGEST_TURN: usize = 16 * 1024;

/// A stretch of the session's timeline, and when the latest of it came.
#[derive(Clone, Copy)]
struct Span {
    start: Duration,
    end: Duration,
    arrived: Instant,
}

impl Span {
    fn of(words: &Words, arrived: Instant) -> Self {
        let [start, end] =
            [words.start_ms, words.end_ms].map(|ms| Duration::from_millis(ms.into()));
        Self { start, end, arrived }
    }

    fn after(self, earlier: Option<Self>) -> Self {
        earlier.map_or(self, |it| Self { start: it.start, end: it.end.max(self.end), ..self })
    }
}

/// What the user has said in one go.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Utterance {
    pub(super) text: String,
    /// On the session's timeline.
    pub(super) start: Duration,
}

#[derive(Default)]
pub(super) struct Turns {
    /// The user's latest utterance, and its words while it lasts.
    user: Option<Span>,
    pub(super) saying: Option<String>,
    /// The latest reply's words.
    reply: Option<Span>,
    /// When its latest words or voiced audio came.
    active_at: Option<Instant>,
    was_talked_over: bool,
}

impl Turns {
    /// How long it is since the user's latest words came.
    pub(super) fn users_silence(&self, now: Instant) -> Duration {
        self.user.map_or(Duration::MAX, |user| now.saturating_duration_since(user.arrived))
    }

    /// Returns the utterance before, if these words show it to have ended.
    pub(super) fn user_words(&mut self, words: &Words, now: Instant) -> Option<Utterance> {
        let span = Span::of(words, now);
        let is_new = self.user.is_some_and(|user| span.start >= user.end + USERS_PAUSE)
            || self.saying.as_ref().is_some_and(|text| text.len() > LONGEST_TURN);
        let ended = if is_new { self.end_utterance() } else { None };
        if self.saying.is_some() || !words.delta.trim().is_empty() {
            self.user = Some(span.after(self.user.filter(|_| self.saying.is_some())));
            self.saying.get_or_insert_default().push_str(&words.delta);
        }
        ended
    }

    pub(super) fn end_utterance(&mut self) -> Option<Utterance> {
        Some(Utterance { text: self.saying.take()?.trim().into(), start: self.user?.start })
    }

    pub(super) fn end_utterance_if_due(&mut self, now: Instant) -> Option<Utterance> {
        if self.users_silence(now) >= USERS_PAUSE { self.end_utterance() } else { None }
    }

    /// Audio that is not silence has come, and is for the open reply.
    pub(super) fn voice(&mut self, replies: &mut Replies, now: Instant) {
        if replies.open().is_none() {
            replies.begin(0);
            self.reply = None;
        }
        self.active_at = Some(now);
    }

    pub(super) fn model_words(&mut self, replies: &mut Replies, words: &Words, now: Instant) {
        let span = Span::of(words, now);
        // The last words may come well after their audio.
        let is_late = replies.open().is_none()
            && self.reply.is_some_and(|reply| span.start < reply.end + GIVING_WAY);
        if !is_late {
            self.voice(replies, now);
        }
        let (span, Some(reply)) = (span.after(self.reply), replies.all.back_mut()) else { return };
        self.reply = Some(span);
        reply.text.push_str(&words.delta);
        let said = reply.timeline.end().1 + letters(&words.delta);
        reply.timeline.0.push((span.end.saturating_sub(span.start), said));
        if is_late {
            self.close(reply);
        }
    }

    /// Closes a reply that has ended. Returns whether what is queued should not be played.
    pub(super) fn advance(&mut self, replies: &mut Replies, now: Instant) -> bool {
        let pause = self.active_at.map(|at| now.saturating_duration_since(at)).unwrap_or_default();
        // Not the tail of the question, whose transcript may lag.
        let is_user_speaking = self.saying.is_some()
            && self.user.zip(self.reply).is_some_and(|(user, reply)| user.start > reply.start);
        let has_given_way = is_user_speaking && pause >= GIVING_WAY;
        if let Some(reply) = replies.open()
            && (has_given_way || pause >= MODELS_PAUSE || reply.text.len() > LONGEST_TURN)
        {
            self.was_talked_over = self.user.zip(self.reply).is_some_and(|(user, reply)| {
                user.start < reply.end + GIVING_WAY && user.end + GIVING_WAY > reply.end
            });
            self.close(reply);
        }
        has_given_way && replies.all.iter().map(Reply::backlog).sum::<Duration>() > SHORT_QUEUE
    }

    /// The call is over. A reply that was still coming is a fragment, wherever it had got to.
    pub(super) fn conclude(&mut self, replies: &mut Replies, now: Instant) {
        if let Some(reply) = replies.open() {
            let has_paused = self.active_at.is_some_and(|at| now >= at + GIVING_WAY);
            reply.is_complete = has_paused && ends_a_sentence(&reply.text);
            reply.close(!reply.is_complete);
        }
    }

    fn close(&self, reply: &mut Reply) {
        reply.is_complete = !self.was_talked_over || ends_a_sentence(&reply.text);
        reply.close(!reply.is_complete);
        // The transcript is of this very audio, though a word's time may run on into the silence.
        if !reply.is_stopped {
            let length = reply.length();
            reply.timeline.0.iter_mut().for_each(|(time, _)| *time = length.min(*time));
        }
    }
}

fn ends_a_sentence(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches(['"', '\'', '”', '’', ')']);
    text.ends_with(['.', '?', '!', '。', '？', '！', '।', '؟']) && !text.ends_with("...")
}

#[cfg(test)]
mod tests;
