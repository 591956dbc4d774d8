//! Sounds to put into the microphone. Each is the same every time.

use super::Sound;
use crate::Run;
use crate::machine::{bare_command, scratch_folder};

/// espeak-ng's, so that any of these can be joined.
const RATE: usize = 22_050;

impl Sound {
    /// `words` in an unhurried voice, with no silence before or after.
    pub fn spoken(words: &str) -> Self {
        Self::in_voice("en-us", words)
    }

    /// The same, in a voice that is not the user's.
    pub fn spoken_by_another(words: &str) -> Self {
        Self::in_voice("en-us+grandma", words)
    }

    /// The user, for as long as a voiceprint takes.
    pub fn reading() -> Self {
        Self::spoken(
            "The morning train left the valley before the shops had opened. Seven people sat by the windows \
             and watched the river go by. Nobody knew just how long the journey would be, or whether \
             the bridge had been mended. A child asked for water, and her father gave her an orange.",
        )
    }

    fn in_voice(voice: &str, words: &str) -> Self {
        let folder = scratch_folder();
        let mut espeak = bare_command("espeak-ng", folder.path());
        // Even for a file it looks for a sound server, which would leave a folder in /tmp.
        espeak.env("PULSE_SERVER", "unix:/dev/null");
        espeak.args(["-v", voice, "-s", "150", "-w", "words.wav", "--stdin"]).feed(words).ok();
        let whole = Self::from_wav(&folder.path().join("words.wav"));
        Self::new(whole.trimmed().to_vec(), whole.rate)
    }

    pub fn silence(seconds: f32) -> Self {
        Self::new(vec![0.0; (seconds * RATE as f32) as usize], RATE)
    }

    /// White noise at about -30 dB.
    pub fn hiss(seconds: f32) -> Self {
        Self::noise((seconds * RATE as f32) as usize, 0.05, RATE)
    }

    /// Two low, buzzing notes that fade, which a recognizer takes for a word.
    pub fn chord() -> Self {
        let length = RATE * 6 / 10;
        let sample = |at: usize| {
            let turn = std::f32::consts::TAU * at as f32 / RATE as f32;
            let overtones = [130.8, 164.8].into_iter().flat_map(|pitch: f32| {
                (1..10_u8).map(f32::from).map(move |nth| (turn * pitch * nth).sin() / nth)
            });
            0.1 * overtones.sum::<f32>() * (2.0 - 2.0 * at as f32 / length as f32).min(1.0)
        };
        Self::new((0..length).map(sample).collect(), RATE)
    }

    /// A loud knock of 5 ms.
    pub fn click() -> Self {
        let Self { samples, rate } = Self::noise(RATE / 200, 0.9, RATE);
        let decay = |at: usize| 1.0 - at as f32 / samples.len() as f32;
        Self::new(samples.iter().enumerate().map(|(at, it)| it * decay(at)).collect(), rate)
    }

    pub(crate) fn noise(length: usize, peak: f32, rate: usize) -> Self {
        let mut state = 1_u32;
        let sample = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            peak * (state as i32 as f32 / i32::MAX as f32)
        };
        Self::new((0..length).map(sample).collect(), rate)
    }
}
