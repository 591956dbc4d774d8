//! Makes utterances of judged frames, and cuts each into passages that a recognizer can take.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use crate::RATE;
use crate::detector::{FRAME, Frame, ONSET};

pub(crate) const fn frames(length: Duration) -> usize {
    (length.as_millis() as usize * RATE as usize / 1000).div_ceil(FRAME)
}

const fn millis(length: u64) -> usize {
    frames(Duration::from_millis(length))
}

/// Unbroken voice that ends a pause.
const GOING_ON: usize = millis(48);
const SUSTAINED: usize = millis(400);
/// With the onset itself, as the detector is late on a soft first sound.
const PRE_ROLL: usize = millis(400) + ONSET;
/// Voice that comes sooner than this may go on from a word that was said before the stream began.
const LEAD_IN: usize = millis(160);
/// As much of a pause as is kept, in case it held soft words.
const KEPT_PAUSE: usize = millis(2000);
/// From each length on, a passage is cut at a gap this long. Whisper takes at most 30 s.
const CUTS: [(usize, usize); 3] =
    [(millis(12_000), millis(240)), (millis(20_000), millis(48)), (millis(29_000), 0)];

/// Lengths in frames.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    /// The quiet after which a passage is worth recognizing, in case it is over.
    pub(crate) lull: usize,
    /// The quiet that ends an utterance.
    pub(crate) pause: usize,
    pub(crate) longest: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Began,
    Sustained,
    /// More of the passage, or the start of the next. After a lull, the speech has gone on.
    Audio(Vec<i16>),
    /// The passage is whole, unless more audio comes.
    Lull,
    /// The passage is whole.
    Cut,
    Ended {
        is_at_limit: bool,
    },
}

#[derive(Default)]
pub(crate) struct Segmenter {
    rules: Rules,
    /// Frames that are in no passage so far.
    held: VecDeque<[i16; FRAME]>,
    /// Frames of unbroken voice, up to now.
    run: usize,
    utterance: Option<Progress>,
    frames_seen: usize,
    began_at_once: bool,
}

#[derive(Default)]
struct Progress {
    length: usize,
    voice: usize,
    /// Frames since the last voice that counted.
    quiet: usize,
    /// The length of the passage, or zero if it was cut.
    passage: usize,
    is_in_lull: bool,
    /// The pause that ends it, if less than the usual will do for what has been said so far.
    short_pause: Option<usize>,
}

impl Segmenter {
    pub(crate) fn new(rules: Rules) -> Self {
        Self { rules, ..Self::default() }
    }

    pub(crate) fn push(&mut self, frame: &Frame) -> Vec<Step> {
        let least = if frame.is_confirmed { ONSET } else { 0 };
        self.run = if frame.is_voice { least.max(self.run + 1) } else { 0 };
        self.frames_seen += 1;
        self.held.push_back(frame.samples);
        let room = if self.utterance.is_some() { KEPT_PAUSE } else { PRE_ROLL };
        self.held.drain(..self.held.len().saturating_sub(room));

        let mut steps = Vec::new();
        if self.utterance.is_none() && self.run >= ONSET {
            self.utterance = Some(Progress { voice: self.run - 1, ..Progress::default() });
            self.began_at_once |= self.frames_seen <= LEAD_IN + ONSET;
            steps.push(Step::Began);
        }
        let Some(now) = &mut self.utterance else { return steps };
        now.length += 1;
        now.voice += usize::from(frame.is_voice);
        if frame.is_voice && now.voice == SUSTAINED {
            steps.push(Step::Sustained);
        }
        now.quiet = if self.run >= GOING_ON { 0 } else { now.quiet + 1 };

        if now.quiet == 0 || !now.is_in_lull {
            (now.is_in_lull, now.short_pause) = (false, None);
            now.passage += self.held.len();
            steps.push(Step::Audio(self.held.drain(..).flatten().collect()));
        }
        if CUTS.iter().any(|(length, gap)| now.passage >= *length && now.quiet >= *gap) {
            (now.passage, now.is_in_lull) = (0, true);
            steps.push(Step::Cut);
        } else if !now.is_in_lull && now.quiet >= self.rules.lull {
            now.is_in_lull = true;
            steps.push(Step::Lull);
        }

        // Voice that has only just begun may yet turn out to end the pause.
        let has_paused = now.quiet >= now.short_pause.unwrap_or(usize::MAX).min(self.rules.pause)
            && !frame.is_voice;
        if has_paused || now.length >= self.rules.longest {
            steps.extend(self.end(!has_paused));
        }
        steps
    }

    /// Lets this many quiet frames end the utterance, unless it goes on first.
    pub(crate) fn shorten_pause(&mut self, pause: usize) {
        self.utterance.iter_mut().for_each(|it| it.short_pause = Some(pause));
    }

    /// Whether the utterance that has just ended was under way as the stream began. It tells once.
    pub(crate) fn take_lacks_start(&mut self) -> bool {
        std::mem::take(&mut self.began_at_once)
    }

    /// Ends any utterance now.
    pub(crate) fn finish(&mut self) -> Vec<Step> {
        self.end(false)
    }

    fn end(&mut self, is_at_limit: bool) -> Vec<Step> {
        let Some(ended) = self.utterance.take() else { return Vec::new() };
        self.run = 0;
        let cut = (ended.passage > 0).then_some(Step::Cut);
        cut.into_iter().chain([Step::Ended { is_at_limit }]).collect()
    }
}
