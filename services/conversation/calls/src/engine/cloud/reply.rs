//! What a vendor's model has said, and how much of it has left the speaker.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use unicode_segmentation::UnicodeSegmentation;
use vox_audio::WordTimeline;
use vox_runtime::Fault;
use vox_vendor::VendorError;

use crate::journal::{Delivery, Number};

/// A little slower than any voice, for audio that comes with no timings.
const LETTERS_A_SECOND: f64 = 12.0;
/// Those that are over are kept a while, as their words may come late or be corrected.
const MOST_KEPT: usize = 8;
const MOST_WAITING: usize = 256;
const MOST_TEXT: usize = 256 * 1024;

/// Texts and their timings disagree about spaces, so only the rest is counted.
pub(crate) fn letters(text: &str) -> usize {
    text.chars().filter(|letter| !letter.is_whitespace()).count()
}

#[derive(Default)]
pub(crate) struct Reply {
    /// The vendor's, if it gives any.
    pub(crate) id: u64,
    pub(crate) text: String,
    pub(crate) is_complete: bool,
    /// How many letters have been said by each time in its audio.
    pub(crate) timeline: WordTimeline,
    /// The most letters that can have been heard, by the vendor's reckoning.
    pub(crate) at_most: Option<usize>,
    /// Where it lies on the speaker's timeline.
    audio: Option<Range<Duration>>,
    /// No more audio is to come.
    pub(super) is_closed: bool,
    /// Its audio stops before the reply does.
    is_short: bool,
    /// Audio for it is to be thrown away.
    pub(crate) is_stopped: bool,
    position: Duration,
    pub(super) failure: Option<Fault>,
    /// Its turn in the journal, and what was last written there.
    pub(super) recorded: Option<(Number, ReplyStatus)>,
    pub(super) is_recapped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ReplyStatus {
    pub(crate) text: String,
    pub(crate) is_complete: bool,
    pub(crate) delivery: Delivery,
    pub(crate) heard: String,
}

impl Reply {
    pub(crate) fn add_audio(&mut self, span: Range<Duration>) {
        self.audio.get_or_insert(span.clone()).end = span.end;
    }

    pub(crate) fn length(&self) -> Duration {
        self.audio.as_ref().map(|audio| audio.end - audio.start).unwrap_or_default()
    }

    /// How much of its audio is still to be played.
    pub(crate) fn backlog(&self) -> Duration {
        if self.is_stopped { Duration::ZERO } else { self.length() - self.played() }
    }

    fn played(&self) -> Duration {
        let played =
            |audio: &Range<Duration>| self.position.min(audio.end).saturating_sub(audio.start);
        self.audio.as_ref().map(played).unwrap_or_default()
    }

    pub(crate) fn close(&mut self, is_short: bool) {
        (self.is_closed, self.is_short) = (true, is_short || self.is_stopped);
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_stopped || (self.is_closed && self.backlog().is_zero())
    }

    pub(crate) fn status(&self) -> ReplyStatus {
        let delivery = match (self.is_over(), self.played().is_zero()) {
            (false, true) => Delivery::Queued,
            (false, false) => Delivery::Playing,
            (true, _) if self.failure.is_some() => Delivery::Failed,
            (true, true) => Delivery::Dropped,
            (true, false) if self.is_short => Delivery::Cut,
            (true, false) => Delivery::Heard,
        };
        let text = self.text.trim();
        let heard = match delivery {
            Delivery::Heard => text,
            _ => whole_words(text, self.heard_letters()),
        };
        ReplyStatus {
            text: text.into(),
            is_complete: self.is_complete,
            delivery,
            heard: heard.into(),
        }
    }

    fn heard_letters(&self) -> usize {
        let played = self.played();
        if played.is_zero() {
            return 0;
        }
        if self.timeline.0.is_empty() {
            let share = letters(&self.text) as f64 * played.div_duration_f64(self.length());
            let estimate = share.min(played.as_secs_f64() * LETTERS_A_SECOND) as usize;
            return estimate.min(self.at_most.unwrap_or(usize::MAX));
        }
        self.timeline.said_by(played)
    }
}

/// The start of `text`, in whole words that come to at most `most` letters.
fn whole_words(text: &str, most: usize) -> &str {
    let mut count = 0;
    let beyond = text.split_word_bound_indices().find(|(_, word)| {
        count += letters(word);
        count > most
    });
    beyond.map_or(text, |(at, _)| text[..at].trim_end())
}

/// The latest replies, oldest first.
#[derive(Default)]
pub(crate) struct Replies {
    pub(crate) all: VecDeque<Reply>,
    /// Those that begin now are not to be played.
    pub(crate) is_muted: bool,
}

impl Replies {
    pub(crate) fn begin(&mut self, id: u64) -> &mut Reply {
        while self.all.len() >= MOST_KEPT && self.all.pop_front_if(|it| it.is_over()).is_some() {}
        let (is_stopped, is_short) = (self.is_muted, self.is_muted);
        self.all.push_back_mut(Reply { id, is_stopped, is_short, ..Reply::default() })
    }

    /// The one that more audio may come for.
    pub(crate) fn open(&mut self) -> Option<&mut Reply> {
        self.all.back_mut().filter(|reply| !reply.is_closed)
    }

    /// Whether one has ended at the vendor, but not yet at the speaker.
    pub(crate) fn is_one_ending(&self) -> bool {
        self.all.iter().any(|reply| reply.is_closed && !reply.is_over())
    }

    pub(crate) fn hear(&mut self, position: Duration) {
        self.all.iter_mut().filter(|it| !it.is_stopped).for_each(|it| it.position = position);
    }

    /// Nothing past `position` will be heard.
    pub(crate) fn stop(&mut self, position: Duration, failure: Option<&Fault>) {
        self.hear(position);
        for reply in self.all.iter_mut().filter(|reply| !reply.is_over()) {
            (reply.is_stopped, reply.is_short) = (true, true);
            reply.failure = failure.cloned();
        }
    }

    pub(super) fn check_size(&self) -> Result<(), VendorError> {
        let size: usize = self.all.iter().map(|it| it.text.len().max(it.timeline.0.len())).sum();
        if self.all.len() > MOST_WAITING || size > MOST_TEXT {
            return Err(VendorError::unavailable("it sent far more words than can be heard"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Replies {
        /// Each one's text, whether that is complete, its delivery and what was heard.
        #[track_caller]
        pub(crate) fn assert_are(&self, expected: &[(&str, bool, Delivery, &str)]) {
            let status = |&(text, is_complete, delivery, heard): &(&str, bool, Delivery, &str)| {
                ReplyStatus { text: text.into(), is_complete, delivery, heard: heard.into() }
            };
            let found: Vec<ReplyStatus> = self.all.iter().map(Reply::status).collect();
            assert_eq!(found, expected.iter().map(status).collect::<Vec<_>>());
        }
    }

    const SECOND: Duration = Duration::from_secs(1);

    fn two_seconds_of(text: &str) -> Replies {
        let mut replies = Replies::default();
        let reply = replies.begin(1);
        reply.text = text.into();
        reply.add_audio(SECOND..3 * SECOND);
        reply.close(false);
        replies
    }

    fn told(replies: &Replies) -> (Delivery, String) {
        let status = replies.all[0].status();
        (status.delivery, status.heard)
    }

    #[test]
    fn a_reply_is_heard_only_once_playback_has_passed_its_end() {
        let mut replies = two_seconds_of("one two six ten");
        let deliveries = [1, 2, 3].map(|seconds| {
            replies.hear(seconds * SECOND);
            told(&replies)
        });
        let expected = [
            (Delivery::Queued, ""),
            (Delivery::Playing, "one two"),
            (Delivery::Heard, "one two six ten"),
        ];
        assert_eq!(deliveries, expected.map(|(delivery, heard)| (delivery, heard.into())));
        replies.stop(3 * SECOND, None);
        assert_eq!(told(&replies).0, Delivery::Heard);
    }

    #[test]
    fn what_plays_after_a_cut_is_not_its_own() {
        let mut replies = two_seconds_of("一二三四五六");
        replies.stop(2 * SECOND, None);
        replies.hear(9 * SECOND);
        assert_eq!(told(&replies), (Delivery::Cut, "一二三".into()));
    }

    #[test]
    fn a_long_text_with_little_audio_is_not_taken_to_be_spoken_fast() {
        let mut replies = two_seconds_of(&"word ".repeat(100));
        replies.stop(2 * SECOND, None);
        assert_eq!(told(&replies).1, "word word word");
    }
}
