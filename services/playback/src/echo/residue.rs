//! Replaces what the canceller leaves of an echo with the room's hiss.
//!
//! It leaves scraps of loud syllables and the ring of the room, and on a busy machine whole words.
//! A recognizer makes words of those. So while Vox sounds, a frame is kept only if it is too loud
//! to be such a scrap. That takes levels alone, and so holds when the two streams are out of step.
//!
//! It also takes out whole words of a person's. So what is too loud for any echo is kept as it was heard.

use std::collections::VecDeque;
use std::ops::Range;

use super::FRAME;

/// Of the echo's level. A canceller that is in step left at most about this in a ringing room.
const LEFT_IN_STEP: f32 = 0.1;
/// One that is out of step may leave it all. So may a new one, which gets there over these frames of sound.
const LEARNING: Range<u32> = 150..300;
/// In frames: how long an echo may take, and how long a canceller takes to find a new delay.
const LONGEST_DELAY: u32 = 40;
const SETTLING: u32 = 70;
/// For each frame. A room's ring falls by 60 dB in a second.
const RING: f32 = 0.93;
/// A sound's peak is forgotten at 4 dB a second, and the room's gain at 0.4.
const PEAK_KEPT: f32 = 0.995;
const GAIN_KEPT: f32 = 0.9995;
/// A canceller also takes out the start of a person's word, which must not pass for a louder echo.
/// So once the gain has been measured for this many frames, it rises by only 9 dB a second.
const MEASURING: u32 = 100;
const GAIN_RISE: f32 = 1.01;
/// It may leap this far, as when headphones are pulled out.
const FAINT_GAIN: f32 = 0.05;
/// Of the echo's level, and for how many frames. An echo reached 1.2 of it in a ringing room.
const OVER_THE_ECHO: f32 = 1.3;
const REST_OF_A_WORD: usize = 20;
/// What is over the echo for longer is a speaker that was turned up. A person has paused a reply by then.
const LONGEST_WORD: u32 = 100;
/// Only from a sound this loud can the room's gain be told.
const AUDIBLE: f32 = 0.01;
/// The hiss rises by 1 dB a second, so that speech does not count as hiss.
const HISS_RISE: f32 = 1.001;
const FAINTEST_HISS: f32 = 1e-5;
/// After this many loud frames in a row it is a person, whose soft sounds are then kept too.
const ONSET: u32 = 5;
const PERSON_KEPT: u32 = 80;

/// Root mean squares.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// The loudest of all that is on its way out of the speaker.
    pub(super) played: f32,
    pub(super) heard: f32,
    pub(super) clean: f32,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Keep {
    Nothing,
    Clean,
    Heard,
}

pub(super) fn level(samples: &[f32]) -> f32 {
    (samples.iter().map(|it| it * it).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}

#[derive(Default)]
pub(super) struct Residue {
    peak: f32,
    /// The echo's level for that of the sound. It is zero with headphones.
    gain: f32,
    /// What the gain is rising to.
    measured_gain: f32,
    lately_heard: VecDeque<f32>,
    hiss: Option<f32>,
    loud_frames: u32,
    frames_learned: u32,
    frames_measured: u32,
    frames_over: u32,
    /// Frames that are left of each.
    echoing: u32,
    settling: u32,
    person: u32,
}

impl Residue {
    /// What to keep of the next frame.
    pub(super) fn judge(&mut self, levels: Levels, is_in_step: bool) -> Keep {
        self.follow(levels);
        self.settling = if is_in_step { self.settling.saturating_sub(1) } else { SETTLING };
        let learned = self.frames_learned.min(LEARNING.end).saturating_sub(LEARNING.start);
        let trust = if self.settling == 0 { learned as f32 / LEARNING.len() as f32 } else { 0.0 };
        let left = LEFT_IN_STEP.powf(trust);
        let is_loud = levels.clean >= left * self.gain * self.peak;
        // When nothing sounds, even the hiss is loud.
        let is_voice = is_loud && self.echoing > 0;
        self.loud_frames = if is_voice { self.loud_frames.saturating_add(1) } else { 0 };
        self.person =
            if self.loud_frames >= ONSET { PERSON_KEPT } else { self.person.saturating_sub(1) };
        if self.is_in_a_loud_word() {
            Keep::Heard
        } else if is_loud || self.person > 0 {
            Keep::Clean
        } else {
            Keep::Nothing
        }
    }

    pub(super) fn note_new_canceller(&mut self) {
        self.frames_learned = 0;
    }

    /// It may be of another loudness.
    pub(super) fn note_new_speaker(&mut self) {
        (self.frames_learned, self.frames_measured, self.measured_gain) = (0, 0, 0.0);
    }

    /// A frame of it. Zeros would make any voice seem to stand clear of the room.
    pub(super) fn hiss(&self, random: &mut fastrand::Rng) -> [f32; FRAME] {
        let height = self.hiss.unwrap_or_default() * 3f32.sqrt();
        std::array::from_fn(|_| (random.f32() * 2.0 - 1.0) * height)
    }

    fn is_in_a_loud_word(&self) -> bool {
        (1..=LONGEST_WORD).contains(&self.frames_over)
    }

    fn follow(&mut self, Levels { played, heard, clean }: Levels) {
        if played > self.peak / 2.0 && played > AUDIBLE / 10.0 {
            (self.peak, self.echoing) = (played.max(self.peak * PEAK_KEPT), LONGEST_DELAY);
            self.frames_learned = self.frames_learned.saturating_add(1);
        } else if self.echoing > 0 {
            self.echoing -= 1;
        } else {
            self.peak *= RING;
        }
        self.lately_heard.truncate(REST_OF_A_WORD);
        self.lately_heard.push_front(heard);
        let (is_sounding, is_known) =
            (self.echoing > 0 && self.peak > AUDIBLE, self.frames_measured > MEASURING);
        let over = OVER_THE_ECHO * self.gain * self.peak;
        let has_echo = is_sounding && is_known && self.gain > FAINT_GAIN;
        let is_over = has_echo && self.lately_heard.iter().any(|level| *level > over);
        self.frames_over = if is_over { self.frames_over.saturating_add(1) } else { 0 };
        if is_sounding && !self.is_in_a_loud_word() {
            let taken_out = (heard * heard - clean * clean).max(0.0).sqrt();
            self.frames_measured = self.frames_measured.saturating_add(1);
            self.measured_gain = (self.measured_gain * GAIN_KEPT).max(taken_out / self.peak);
            let most = FAINT_GAIN.max(self.gain * GAIN_RISE);
            self.gain = self.measured_gain.min(if is_known && !is_over { most } else { f32::MAX });
        }
        let risen = self.hiss.map_or(heard, |hiss| hiss.max(FAINTEST_HISS) * HISS_RISE);
        self.hiss = Some(heard.min(risen));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HISS: f32 = 0.0003;

    /// How many of `frames` are kept.
    fn kept(residue: &mut Residue, frames: usize, levels: [f32; 3], is_in_step: bool) -> usize {
        let [played, heard, clean] = levels;
        let levels = Levels { played, heard, clean };
        (0..frames).filter(|_| residue.judge(levels, is_in_step) != Keep::Nothing).count()
    }

    #[test]
    fn only_what_is_too_loud_for_an_echo_is_kept() {
        for (what, gain, levels, is_in_step, is_kept) in [
            ("a scrap", 0.5, [0.2, 0.1, 0.005], true, false),
            ("the room's ring", 0.5, [0.0, 0.004, 0.004], true, false),
            ("a whole word, out of step", 0.5, [0.2, 0.09, 0.09], false, false),
            ("a person, 15 dB under the echo", 0.5, [0.2, 0.1, 0.018], true, true),
            ("a person over the echo, out of step", 0.5, [0.2, 0.2, 0.2], false, true),
            ("a whisper, with headphones", 0.0, [0.2, 0.001, 0.001], false, true),
        ] {
            let mut residue = Residue::default();
            kept(&mut residue, 50, [0.0, HISS, HISS], true);
            kept(&mut residue, 400, [0.2, HISS + 0.2 * gain, HISS], true);
            let count = kept(&mut residue, 30, levels, is_in_step);
            assert_eq!(count, if is_kept { 30 } else { 0 }, "{what}");
        }
    }

    #[test]
    fn a_new_canceller_is_not_trusted_until_it_has_had_sound_to_learn_from() {
        let mut residue = Residue::default();
        kept(&mut residue, 400, [0.2, 0.1, HISS], true);
        residue.note_new_canceller();
        kept(&mut residue, 1000, [0.0, HISS, HISS], true);
        assert_eq!(kept(&mut residue, 150, [0.2, 0.1, 0.05], true), 0);
        kept(&mut residue, 70, [0.2, 0.1, HISS], true);
        assert_eq!(kept(&mut residue, 30, [0.2, 0.1, 0.05], true), 30);
    }

    #[test]
    fn a_word_that_the_canceller_takes_out_is_kept_as_heard_if_it_is_over_the_echo() {
        for (heard, wanted) in [(0.18, Keep::Heard), (0.11, Keep::Nothing)] {
            let mut residue = Residue::default();
            kept(&mut residue, 400, [0.2, 0.1, HISS], true);
            // The second time too.
            for _ in 0..2 {
                let word = Levels { played: 0.2, heard, clean: HISS };
                assert!((0..20).all(|_| residue.judge(word, true) == wanted));
                kept(&mut residue, REST_OF_A_WORD, [0.2, 0.1, HISS], true);
                assert_eq!(kept(&mut residue, 80, [0.2, 0.1, HISS], true), 0);
            }
        }
    }

    #[test]
    fn a_speaker_that_is_turned_up_soon_counts_as_echo_again() {
        let mut residue = Residue::default();
        kept(&mut residue, 400, [0.2, 0.02, HISS], true);
        assert_eq!(kept(&mut residue, 400, [0.2, 0.2, HISS], true), LONGEST_WORD as usize);
    }

    #[test]
    fn a_persons_soft_sounds_are_kept_and_so_is_all_once_the_room_is_still() {
        let mut residue = Residue::default();
        kept(&mut residue, 400, [0.2, 0.1, HISS], true);
        kept(&mut residue, 10, [0.2, 0.14, 0.1], true);
        assert_eq!(kept(&mut residue, 50, [0.2, 0.1, 0.002], true), 50);
        kept(&mut residue, 100, [0.0, HISS, HISS], true);
        assert_eq!(kept(&mut residue, 10, [0.0, HISS, HISS], true), 10);
    }
}
