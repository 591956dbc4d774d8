//! What a listener is told.

use vox_runtime::Fault;

/// What was made of some sound. It is never a guess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    /// Never empty, and not yet redacted.
    Words(String),
    /// Speech that could not be made out.
    Unclear,
    /// No speech after all, such as a cough.
    Noise,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utterance {
    pub heard: Heard,
    /// Why it ended before the user did: its limit, or a lost microphone.
    pub cut_short: Option<Fault>,
    /// It was under way as listening began, so its first words may be missing.
    pub lacks_start: bool,
    /// At [`crate::RATE`]. Empty unless [`crate::Options::keep_audio`].
    pub audio: Vec<i16>,
}

impl From<Heard> for Utterance {
    fn from(heard: Heard) -> Self {
        Self { heard, cut_short: None, lacks_start: false, audio: Vec::new() }
    }
}

/// Each `Began` is followed by one `Ended` and then by one `Recognized`, unless listening fails.
/// The next utterance may begin and end before that; `Recognized` events keep their order.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The peak of the last moment, from 0 to 1, about 16 times a second.
    Level(f32),
    /// About a tenth of a second of voice has been heard.
    Began,
    /// The utterance has had about 0.4 s of voice. A shorter one never says this.
    Sustained,
    /// Its closing pause is over.
    Ended,
    Recognized(Utterance),
    /// Another listener has the microphone. Only for [`crate::Hold::Background`].
    Paused,
    Resumed,
}
