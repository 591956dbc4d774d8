//! Pairs each frame from the microphone with one that the speaker played.
//!
//! The canceller finds the echo's delay itself, provided that it sees a sound before the echo,
//! by less than half a second, and always by the same amount. So the two go in step, however
//! unevenly they arrive, and the clocks are heeded only at the start or when they have drifted far.

use std::collections::VecDeque;
use std::ops::Range;

use super::{FRAME, RATE, level};

/// How long before it sounds a frame is given, in seconds. It covers a misreported delay.
const LEAD: f64 = 0.06;
const WORKABLE: Range<f64> = 0.02..0.15;
/// A microphone's frame that comes late makes the lead seem less, so the best of these counts.
const FRAMES_JUDGED: usize = 50;
/// With less lead than this for so many frames, an echo may be coming before its sound.
const LEAST_LEAD: f64 = 0.015;
const FRAMES_SHORT: u32 = 10;
const LONGEST_SHIFT: f64 = 2.0;

#[derive(Default)]
pub(super) struct Alignment {
    played: VecDeque<f32>,
    /// The place of the first of those in the speaker's stream.
    position: i64,
    begun: bool,
    is_dry: bool,
    has_slipped: bool,
    leads: Vec<f64>,
    frames_short: u32,
}

impl Alignment {
    pub(super) fn push(&mut self, played: &[f32]) {
        self.played.extend(played);
    }

    /// The partner of a frame that was heard while second `sounding` of the stream was played.
    pub(super) fn next(&mut self, sounding: f64) -> [f32; FRAME] {
        let lead = self.position as f64 / f64::from(RATE) - sounding;
        if self.begun {
            self.judge(lead);
        } else if !self.played.is_empty() {
            self.begun = true;
            // Any more lead than it has would have to come out of what is still to be heard.
            self.shift(lead.clamp(0.0, LEAD) - lead);
        }
        // If it has run dry then so has the speaker, and the echo is as much later.
        let mut frame = [0.0; FRAME];
        let was_dry = std::mem::replace(&mut self.is_dry, self.played.len() < FRAME);
        if !self.is_dry {
            self.has_slipped |= was_dry && self.position > 0;
            frame.iter_mut().zip(self.played.drain(..FRAME)).for_each(|(to, from)| *to = from);
            self.position += FRAME as i64;
        }
        frame
    }

    /// The level of the loudest frame that is still to be given.
    pub(super) fn loudest_to_come(&mut self) -> f32 {
        self.played.make_contiguous().chunks(FRAME).map(level).fold(0.0, f32::max)
    }

    /// Whether the last frame can be trusted to have come before its echo, by the usual amount.
    pub(super) fn is_in_step(&self) -> bool {
        !self.is_dry && !self.has_slipped && self.frames_short < FRAMES_SHORT
    }

    /// Whether the echo's delay has changed since the last call.
    pub(super) fn take_slip(&mut self) -> bool {
        std::mem::take(&mut self.has_slipped)
    }

    fn judge(&mut self, lead: f64) {
        self.frames_short = if lead < LEAST_LEAD { self.frames_short.saturating_add(1) } else { 0 };
        self.leads.push(lead);
        if self.leads.len() == FRAMES_JUDGED {
            let best = self.leads.drain(..).fold(f64::MIN, f64::max);
            if !WORKABLE.contains(&best) {
                self.has_slipped |= !self.is_dry;
                self.shift(LEAD - best);
            }
        }
    }

    /// Skips ahead by `seconds`, or holds back if that is negative.
    fn shift(&mut self, seconds: f64) {
        let count = (seconds.abs().min(LONGEST_SHIFT) * f64::from(RATE)).round() as usize;
        if seconds > 0.0 {
            self.position += self.played.drain(..count.min(self.played.len())).len() as i64;
        } else {
            (0..count).for_each(|_| self.played.push_front(0.0));
            self.position -= count as i64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample is its own time in the stream, in milliseconds.
    fn counting() -> Alignment {
        let mut alignment = Alignment::default();
        alignment.push(&(0..10 * RATE).map(|at| (at / 16) as f32).collect::<Vec<_>>());
        alignment
    }

    /// In milliseconds, after `frames` of which `sounding` gives the time.
    fn last_given(frames: u32, sounding: impl Fn(f64) -> f64) -> f32 {
        let mut alignment = counting();
        let given = (0..frames).map(|at| alignment.next(sounding(f64::from(at) / 100.0))[0]);
        given.fold(0.0, |_, latest| latest)
    }

    #[test]
    fn a_long_output_delay_is_taken_out_at_the_start() {
        assert_eq!(last_given(101, |time| time - 0.6), 400.0 + 60.0);
    }

    #[test]
    fn frames_that_come_in_bursts_change_nothing() {
        assert_eq!(last_given(501, |time| (time * 4.0).ceil() / 4.0 - 0.03), 5000.0);
    }

    #[test]
    fn after_the_microphone_loses_samples_the_sound_again_comes_before_its_echo() {
        let lost = |time| if time < 1.0 { time - 0.03 } else { time + 0.2 };
        assert_eq!(last_given(301, lost), 3200.0 + 60.0);
    }
}
